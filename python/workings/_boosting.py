from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY
from itertools import combinations
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from sklearn.metrics import check_scoring
from sklearn.utils import check_consistent_length

from workings import _engine
from workings._base import Estimator, RandomState
from workings._parameters import (
    LOSSES,
    estimator,
    format_option,
    one_of,
    option,
    positional_estimator,
    unsupported,
)
from workings._samples import Array, Data, is_frame
from workings._tasks import ProbabilisticClassifier, Regressor
from workings._training import Trained, Training, checked_weights
from workings._validation import loss_by_scorer, stacked

MOST_ROWS_WITHOUT_STOPPING = 10_000
MOST_LEAVES = 1_000_000
GROUP_SIZES = {"no_interactions": 1, "pairwise": 2}
LARGEST = float(np.finfo(np.float32).max)


@estimator
class Boosting(Estimator):
    learning_rate: float = option("lr", 0.1)
    max_iter: int = option("trees", 100)
    max_leaf_nodes: int | None = option("leaves", 31)
    max_depth: int | None = option("max-depth", None)
    min_samples_leaf: int = option("min-leaf", 20)
    l2_regularization: float = option("l2", 0.0)
    max_features: float = option("feature-fraction", 1.0)
    max_bins: int = option("max-bins", 255)
    categorical_features: Sequence[bool | int | str] | str | None = "from_dtype"
    monotonic_cst: Mapping[str, int] | Sequence[int] | None = None
    interaction_cst: Sequence[Collection[int]] | str | None = None
    warm_start: bool = one_of(False)
    early_stopping: bool | str = one_of("auto", True, False)
    scoring: str | Callable[..., float] | None = "loss"
    validation_fraction: float | None = option("validation-share", 0.1)
    n_iter_no_change: int = option("patience", 10)
    tol: float = option("least-gain", 1e-7)
    random_state: RandomState = option("seed", None)

    _kind = "boost"
    _takes_nan = True

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "time": False}

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        X_val: Data = None,
        y_val: Data = None,
        sample_weight_val: Data = None,
        groups: Data = None,
        time: Data = None,
    ) -> Self:
        """As for any estimator. Early stopping watches `X_val` and `y_val`, if they are given."""
        if X_val is None and y_val is None:
            return self._fit(X, y, sample_weight, groups=groups, time=time)
        if X_val is None or y_val is None or groups is not None or time is not None:
            raise ValueError("X_val and y_val go together, and not with groups or time")
        if not self.early_stopping:
            raise unsupported(self, "early_stopping", "True or 'auto', with X_val")
        check_consistent_length(X_val, y_val)
        weights = [
            checked_weights(1.0 if own is None else own, len(targets))
            for own, targets in ((sample_weight, y), (sample_weight_val, y_val))
        ]
        is_weighted = sample_weight is not None or sample_weight_val is not None
        return self._fit(
            stacked(X, X_val),
            stacked(y, y_val),
            stacked(*weights) if is_weighted else None,
            validation_rows=len(y_val),
        )

    def _standardized(self, X: Data) -> Data:
        """An infinity becomes the largest number, which lies on the same side of any split."""
        X = super()._standardized(X)
        if is_frame(X):
            is_infinite = np.isinf(X.select_dtypes([np.float32, np.float64])).to_numpy().any()
            return X.replace({np.inf: LARGEST, -np.inf: -LARGEST}) if is_infinite else X
        cells = np.asarray(X) if isinstance(X, list) else X
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f" and np.isinf(cells).any():
            return np.nan_to_num(cells, nan=np.nan, posinf=LARGEST, neginf=-LARGEST)
        return X

    def _declared_categories(self, X: Data) -> list[bool] | None:
        given = self.categorical_features
        if given is None or (isinstance(given, str) and given == "from_dtype"):
            return None
        width, chosen = np.shape(X)[-1], np.asarray(given)
        if chosen.dtype == bool and chosen.shape == (width,):
            return list(chosen.tolist())
        known = np.arange(width) if chosen.dtype.kind in "iu" else getattr(X, "columns", [])
        if chosen.ndim != 1 or chosen.dtype == bool or not set(chosen.tolist()) <= set(known):
            wanted = "'from_dtype', a flag for each column, or the positions or names of some"
            raise unsupported(self, "categorical_features", wanted)
        return [own in chosen.tolist() for own in known]

    def _stages(self) -> Iterator[Self]:
        """The estimator as it was after each round."""
        for rounds in range(1, self.n_iter_ + 1):
            stage = copy(self)
            trees = rounds * self.n_trees_per_iteration_
            stage._adopt(_engine.first_trees(self._fitted.model, trees))
            yield stage

    def _prepare_stopping(self, training: Training) -> None:
        options = training.options
        if isinstance(self.validation_fraction, Integral):
            del options["validation-share"]
        is_wanted = training.rows > MOST_ROWS_WITHOUT_STOPPING or training.validation_rows > 0
        self.do_early_stopping_ = (
            is_wanted if self.early_stopping == "auto" else self.early_stopping
        )
        if self.scoring != "loss":
            check_scoring(self, self.scoring)
        if not self.do_early_stopping_:
            return
        options |= {"early-stopping": "true", "keep-last": "true"}
        if training.validation_rows or self.validation_fraction is None:
            options["validate-on"] = "held_out" if training.validation_rows else "training"
        elif isinstance(self.validation_fraction, Integral):
            wanted = f"a fraction, or fewer rows than the {training.rows} of X"
            self._require("validation_fraction", lambda count: 0 < count < training.rows, wanted)
            options["validation-share"] = str(self.validation_fraction / training.rows)
        if self.scoring != "loss":
            training.validation_loss = loss_by_scorer(self, training)

    def _prepare(self, training: Training) -> None:
        self._prepare_stopping(training)
        training.options.setdefault("leaves", str(MOST_LEAVES))
        training.detailed = True
        directions = self._monotonic_directions()
        for name, direction in (("increasing", 1), ("decreasing", -1)):
            if (places := np.flatnonzero(directions == direction)).size:
                training.options[name] = format_option(places + 1)
        if groups := self._interaction_groups():
            numbers = (" ".join(str(column + 1) for column in group) for group in groups)
            training.options["interactions"] = format_option(numbers)

    def _interaction_groups(self) -> list[Collection[int]]:
        """The columns that no group lists make one more."""
        given, columns = self.interaction_cst, range(self.n_features_in_)
        if given is None:
            return []
        if isinstance(given, str) and given in GROUP_SIZES:
            return list(combinations(columns, GROUP_SIZES[given]))
        if not all(
            isinstance(group, Collection)
            and all(isinstance(own, Integral) and own in columns for own in group)
            for group in given
        ):
            wanted = "'pairwise', 'no_interactions', or lists of the positions of columns"
            raise unsupported(self, "interaction_cst", wanted)
        return [group for group in (*given, set(columns).difference(*given)) if len(group)]

    def _monotonic_directions(self) -> Array:
        given = self.monotonic_cst
        if given is None:
            return np.zeros(self.n_features_in_)
        if isinstance(given, Mapping):
            names = list(getattr(self, "feature_names_in_", []))
            if not given.keys() <= set(names):
                raise unsupported(self, "monotonic_cst", "only names of the frame's columns")
            given = [given.get(name, 0) for name in names]
        directions = np.asarray(given)
        if directions.shape != (self.n_features_in_,) or not np.isin(directions, (-1, 0, 1)).all():
            raise unsupported(self, "monotonic_cst", "-1, 0 or 1 for each column")
        return directions

    def _finish(self, trained: Trained, training: Training) -> None:
        self.train_score_ = -trained.results["training_losses"]
        self.validation_score_ = -trained.results["validation_losses"]
        if training.options.get("validate-on") == "training":
            self.validation_score_ = np.empty(0)

    @property
    def n_trees_per_iteration_(self) -> int:
        return len(self._fitted.document["start"])

    @property
    def n_iter_(self) -> int:
        return len(_engine.tree_sizes(self._fitted.model)) // self.n_trees_per_iteration_

    @property
    def is_categorical_(self) -> Array | None:
        inputs = self._fitted.inputs
        return np.array(inputs.is_category) if inputs.has_categories else None


@positional_estimator
class HistGradientBoostingClassifier(ProbabilisticClassifier, Boosting):
    """Gradient-boosted trees for classes, with the parameters of scikit-learn's.

    It asks about a frame's text columns as categories, with no encoding.
    """

    loss: str = one_of("log_loss")

    _balances_weights = False
    fit = Boosting.fit

    def decision_function(self, X: Data) -> Array:
        """A score for each class or, for two, the log-odds of the second."""
        return self._scores(X)

    def staged_predict(self, X: Data) -> Iterator[Array]:
        """`predict` after each round."""
        return (stage.predict(X) for stage in self._stages())

    def staged_predict_proba(self, X: Data) -> Iterator[Array]:
        """`predict_proba` after each round."""
        return (stage.predict_proba(X) for stage in self._stages())

    def staged_decision_function(self, X: Data) -> Iterator[Array]:
        """`decision_function` after each round."""
        return (stage.decision_function(X) for stage in self._stages())


@positional_estimator
class HistGradientBoostingRegressor(Regressor, Boosting):
    """Gradient-boosted trees for regression. See `HistGradientBoostingClassifier`."""

    loss: str = option("loss", "squared_error", LOSSES)
    _: KW_ONLY
    quantile: float | None = option("quantile", None)

    fit = Boosting.fit

    def staged_predict(self, X: Data) -> Iterator[Array]:
        """`predict` after each round."""
        return (stage.predict(X) for stage in self._stages())
