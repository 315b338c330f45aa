import math
import numbers
import warnings
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from workings import _engine
from workings._parameters import (
    FLAG_OF_ITS_ABSENCE,
    estimator,
    one_of,
    option,
    positional_estimator,
    unsupported,
)
from workings._samples import Array, Data
from workings._tasks import Regressor
from workings._training import Trained, Training
from workings._trees import (
    CLASS_CRITERIA,
    REGRESSION_CRITERIA,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExactTrees,
    Tree,
    TreeClassifier,
    as_fractions,
)


@positional_estimator
class Forest(ExactTrees):
    n_estimators: int = option("trees", 100)
    _: KW_ONLY
    bootstrap: bool = option("no-bootstrap", True, FLAG_OF_ITS_ABSENCE)
    oob_score: bool | Callable[..., float] = False
    warm_start: bool = one_of(False, True)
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
        if getattr(self, "class_weight", None) == "balanced_subsample":
            shared.remove("class_weight")
        return self._tree(**{name: getattr(self, name) for name in shared if hasattr(self, name)})

    @property
    def estimators_(self) -> list[Tree]:
        """A copy of each tree."""
        fitted, pattern = self._fitted, self.estimator_
        if "outputs_" in vars(self):
            return self._trees_of_all_outputs()
        if "trees" in fitted.cache:
            return list(fitted.cache["trees"])
        sizes = _engine.tree_sizes(fitted.model)
        trees = fitted.cache["trees"] = [clone(pattern) for _ in sizes]
        for number, (tree, end) in enumerate(zip(trees, np.cumsum(sizes), strict=True)):
            if hasattr(self, "classes_"):
                tree.classes_ = self.classes_
            tree._adopt(_engine.one_tree(fitted.model, number))
            if hasattr(self, "feature_importances_"):
                tree.feature_importances_ = self._importances[number]
            if self._statistics is not None:
                tree._statistics = self._statistics[end - sizes[number] : end]
        return list(trees)

    def _trees_of_all_outputs(self) -> list[Tree]:
        trees = []
        for number, outputs in enumerate(
            zip(*(own.estimators_ for own in self.outputs_), strict=True)
        ):
            trees.append(tree := self.estimator_)
            tree._adopt_outputs(list(outputs))
            tree.feature_importances_ = self._importances[number]
        return trees

    def __len__(self) -> int:
        return len(_engine.tree_sizes(self._fitted.model))

    def __bool__(self) -> bool:
        """Without this, `if forest` would ask for the length of one that is not fitted."""
        return True

    def __getitem__(self, number: int) -> Tree:
        return self.estimators_[number]

    def __iter__(self) -> Iterator[Tree]:
        return iter(self.estimators_)

    def decision_path(self, X: Data) -> tuple[sparse.csr_matrix, Array]:
        """The trees' decision paths side by side, and the column at which each tree's begin."""
        paths = [tree.tree_.paths_to(own) for tree, own in zip(self, self.apply(X).T, strict=True)]
        return sparse.hstack(paths, "csr"), np.cumsum([0, *(own.shape[1] for own in paths)])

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
        training.detailed = bool(self.oob_score)
        if getattr(self, "class_weight", None) == "balanced_subsample":
            training.options["balanced-samples"] = "true"
        if training.start is None:
            return
        if self.n_estimators < len(self):
            raise unsupported(self, "n_estimators", f"{len(self)} or more, with warm_start=True")
        if self.n_estimators == len(self):
            warnings.warn("with warm_start=True, raise n_estimators to add trees", stacklevel=4)
        # The out-of-bag rows of the earlier trees follow from their seed.
        earlier = self._fitted.document.get("training", {}).get("options", {})
        training.options["seed"] = earlier.get("seed", "0")

    def _finish(self, trained: Trained, training: Training) -> None:
        statistics, importances = self._statistics, getattr(self, "_importances", None)
        super()._finish(trained, training)
        if training.start is not None:
            self._join_earlier_trees(statistics, importances)
        if self.oob_score:
            self._score_out_of_bag(trained, training)

    def _join_earlier_trees(self, statistics: Array | None, importances: Array | None) -> None:
        """The engine reports only on the trees that it has just grown."""
        if statistics is None or importances is None:  # a file holds neither
            del self._statistics, self._importances, self.feature_importances_
            return
        self._statistics = np.concatenate([statistics, self._statistics])
        self._importances[: len(importances)] = importances
        self.feature_importances_ = as_fractions(self._importances.sum(axis=0))

    def _score_out_of_bag(self, trained: Trained, training: Training) -> None:
        found = [trained.results, *(results for _, results in trained.results["other_outputs"])]
        scores = [own["out_of_bag_scores"].reshape(training.rows, -1) for own in found]
        known = ~np.isnan(scores[0][:, 0])
        if not known.all():
            warnings.warn(
                f"every tree drew {np.sum(~known)} of the rows, so they have no out-of-bag "
                "prediction and oob_score_ leaves them out; raise n_estimators",
                stacklevel=6,
            )
        if len({own.shape for own in scores}) > 1:
            raise unsupported(
                self, "oob_score", "only False, if the outputs' classes differ in number"
            )
        outputs = slice(None) if training.other_outputs else 0
        joined = np.stack(scores, axis=2)[:, :, outputs]
        targets = np.column_stack([training.targets, *(own for _, own in training.other_outputs)])
        if training.classes:
            self.oob_decision_function_ = joined
            metric, predictions = accuracy_score, joined.argmax(1)
        else:
            self.oob_prediction_ = joined[:, 0]
            metric, predictions = r2_score, joined[:, 0]
        metric = self.oob_score if callable(self.oob_score) else metric
        scored = targets[known][:, outputs].astype(predictions.dtype), predictions[known]
        self.oob_score_ = float(metric(*scored)) if known.any() else math.nan


@estimator
class RandomForestClassifier(TreeClassifier, Forest):
    """A random forest for classes, with the parameters of scikit-learn's.

    It asks about a frame's text columns as categories, with no encoding.
    """

    criterion: str = option("criterion", "gini", CLASS_CRITERIA)
    max_features: float | str | None = option("max-features", "sqrt")

    _tree = DecisionTreeClassifier

    def _class_weights(self, labels: Array, y: Array, weights: Array) -> Array:
        if self.class_weight == "balanced_subsample":  # the engine weights each tree's sample
            return np.ones(len(labels))
        return super()._class_weights(labels, y, weights)


@estimator
class RandomForestRegressor(Regressor, Forest):
    """A random forest for regression. See `RandomForestClassifier`."""

    criterion: str = option("criterion", "squared_error", REGRESSION_CRITERIA)
    max_features: float | str | None = option("max-features", 1.0)

    _tree = DecisionTreeRegressor
