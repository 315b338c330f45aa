import math
import numbers
import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from workings import _engine
from workings._base import Estimator, RandomState, Trained, Training
from workings._parameters import (
    FLAG_OF_ITS_ABSENCE,
    estimator,
    one_of,
    option,
    positional_estimator,
    same_words,
    unsupported,
)
from workings._samples import Array, Data
from workings._tasks import ProbabilisticClassifier, Regressor

ALL_FEATURES = 1_000_000
CLASS_CRITERIA = same_words("gini", "entropy") | {"log_loss": "entropy"}


@dataclass(frozen=True)
class Nodes:
    """A tree's nodes, under the names of scikit-learn's `tree_`.

    `value` is NaN except at the leaves, and `threshold` is NaN for a categorical split.
    """

    node_count: int
    max_depth: int
    n_leaves: int
    children_left: Array
    children_right: Array
    feature: Array
    threshold: Array
    n_node_samples: Array
    value: Array


def _as_fractions(values: Array) -> Array:
    totals = values.sum(axis=-1, keepdims=True)
    return np.asarray(values / np.where(totals > 0, totals, 1))


@estimator
class ExactTrees(Estimator):
    max_depth: int | None = option("max-depth", None)
    min_samples_split: float = option("min-split", 2)
    min_samples_leaf: float = option("min-leaf", 1)
    min_weight_fraction_leaf: float = option("leaf-share", 0.0)
    max_features: float | str | None = option("max-features", None)
    max_leaf_nodes: None = one_of(None)
    min_impurity_decrease: float = option("least-decrease", 0.0)
    ccp_alpha: float = one_of(0.0)
    monotonic_cst: None = one_of(None)
    random_state: RandomState = option("seed", None)

    _takes_nan = True

    def _count(self, name: str, whole: float, rounding: Any = math.ceil) -> int:
        """A parameter that is a count, or a fraction of the `whole`."""
        value = getattr(self, name)
        if isinstance(value, numbers.Integral):
            return int(value)
        self._require(
            name, lambda fraction: 0 < fraction <= 1, "a whole number, or a fraction up to 1"
        )
        return max(1, int(rounding(value * whole)))

    def _features_to_try(self) -> int:
        width = self.n_features_in_
        named: dict[object, int] = {
            None: width,
            "sqrt": math.isqrt(width),
            "log2": max(1, width.bit_length() - 1),
        }
        return named.get(self.max_features) or self._count("max_features", width, math.floor)

    def _prepare(self, training: Training) -> None:
        training.options |= {
            "min-split": str(self._count("min_samples_split", training.rows)),
            "min-leaf": str(self._count("min_samples_leaf", training.rows)),
            "max-features": str(self._features_to_try()),
        }
        # A frame's dates and text become several features each.
        if isinstance(training.samples, list) and self._features_to_try() >= self.n_features_in_:
            training.options["max-features"] = str(ALL_FEATURES)

    def _finish(self, trained: Trained, training: Training) -> None:
        widths = self._fitted.model.input_widths
        by_feature = trained.results["impurity_decreases"].reshape(-1, sum(widths))
        firsts = np.cumsum([0, *widths[:-1]])
        self._importances = _as_fractions(np.add.reduceat(by_feature, firsts, axis=1))
        self.feature_importances_ = _as_fractions(self._importances.sum(axis=0))

    def _adopt(self, model: _engine.Model) -> None:
        super()._adopt(model)
        self.n_outputs_ = 1


class TreeClassifier(ProbabilisticClassifier):
    @property
    def n_classes_(self) -> int:
        return len(self.classes_)


@estimator
class Tree(ExactTrees):
    splitter: str = one_of("best")

    _kind = "tree"

    def apply(self, X: Data) -> Array:
        """The leaf that each row reaches, by its place in `tree_`."""
        return _engine.tree_leaves(self._fitted.model, self._samples(X))[:, 0]

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """How many leaves it has."""
        return self.tree_.n_leaves

    @property
    def max_features_(self) -> int:
        return self._features_to_try()

    @property
    def tree_(self) -> Nodes:
        nodes = _engine.tree_nodes(self._fitted.model)
        is_leaf = nodes["left"] < 0
        return Nodes(
            node_count=len(is_leaf),
            max_depth=nodes["depth"],
            n_leaves=int(is_leaf.sum()),
            children_left=nodes["left"],
            children_right=np.where(is_leaf, -1, nodes["left"] + 1),
            feature=nodes["features"],
            threshold=nodes["thresholds"],
            n_node_samples=nodes["rows"],
            value=np.where(is_leaf[:, np.newaxis, np.newaxis], nodes["values"], np.nan),
        )


@estimator
class DecisionTreeClassifier(TreeClassifier, Tree):
    """A decision tree for classes, with the parameters of scikit-learn's.

    It asks about a frame's text columns as categories, with no encoding.
    """

    criterion: str = option("criterion", "gini", CLASS_CRITERIA)

    _balances_weights = False


@estimator
class DecisionTreeRegressor(Regressor, Tree):
    """A decision tree for regression. See `DecisionTreeClassifier`."""

    criterion: str = one_of("squared_error")


@positional_estimator
class Forest(ExactTrees):
    n_estimators: int = option("trees", 100)
    _: KW_ONLY
    bootstrap: bool = option("no-bootstrap", True, FLAG_OF_ITS_ABSENCE)
    oob_score: bool = one_of(False, True)
    warm_start: bool = one_of(False)
    max_samples: float | None = option("draws", None)

    _kind = "forest"
    _tree: ClassVar[type[Tree]]

    def apply(self, X: Data) -> Array:
        """The leaf that each row reaches in each tree."""
        return _engine.tree_leaves(self._fitted.model, self._samples(X))

    @property
    def estimator_(self) -> Tree:
        """A tree with the forest's parameters, not fitted."""
        check_is_fitted(self)
        shared = self._tree().get_params().keys() - {"random_state"}
        return self._tree(**{name: getattr(self, name) for name in shared if hasattr(self, name)})

    @property
    def estimators_(self) -> list[Tree]:
        """A copy of each tree."""
        model, pattern = self._fitted.model, self.estimator_
        trees = [clone(pattern) for _ in range(_engine.count_trees(model))]
        for number, tree in enumerate(trees):
            tree._adopt(_engine.one_tree(model, number))
            if hasattr(self, "feature_importances_"):
                tree.feature_importances_ = self._importances[number]
        return trees

    def _bootstrap_size(self, training: Training) -> int:
        if self.max_samples is None:
            return training.rows
        if isinstance(self.max_samples, numbers.Integral):
            return int(self.max_samples)
        total = training.rows if training.weights is None else float(training.weights.sum())
        self._require(
            "max_samples",
            lambda fraction: 0 < fraction * total < 2**31,
            f"a whole number, or a fraction above 0 that draws under 2**31 of {total:g} samples",
        )
        size = max(1, int(self.max_samples * total))
        if size < max(10, training.rows ** (1 / 3)):
            warnings.warn(
                f"max_samples={self.max_samples} of a total sample weight of {total:g} gives each "
                f"tree a bootstrap sample of only {size}; pass a whole number",
                stacklevel=5,
            )
        return size

    def _prepare(self, training: Training) -> None:
        super()._prepare(training)
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise unsupported(self, "bootstrap", "True, with oob_score or max_samples")
        if self.bootstrap and training.weights is not None:
            training.options["weighted-bootstrap"] = "true"
        if self.max_samples is not None or "weighted-bootstrap" in training.options:
            training.options["draws"] = str(self._bootstrap_size(training))
        training.options["textbook"] = "true"  # copies of a row are drawn one by one
        training.detailed = self.oob_score

    def _finish(self, trained: Trained, training: Training) -> None:
        super()._finish(trained, training)
        if not self.oob_score:
            return
        scores = trained.results["out_of_bag_scores"].reshape(training.rows, -1)
        known = ~np.isnan(scores[:, 0])
        if training.classes:
            self.oob_decision_function_ = scores
            self.oob_score_ = float(np.mean(scores.argmax(1) == training.targets, where=known))
        else:
            self.oob_prediction_ = scores[:, 0]
            self.oob_score_ = float(r2_score(training.targets[known], scores[known, 0]))


@estimator
class RandomForestClassifier(TreeClassifier, Forest):
    """A random forest for classes, with the parameters of scikit-learn's.

    It asks about a frame's text columns as categories, with no encoding.
    """

    criterion: str = option("criterion", "gini", CLASS_CRITERIA)
    max_features: float | str | None = option("max-features", "sqrt")

    _tree = DecisionTreeClassifier


@estimator
class RandomForestRegressor(Regressor, Forest):
    """A random forest for regression. See `RandomForestClassifier`."""

    criterion: str = one_of("squared_error")
    max_features: float | str | None = option("max-features", 1.0)

    _tree = DecisionTreeRegressor
