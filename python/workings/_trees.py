import math
import numbers
import warnings
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
import sklearn.tree
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from workings import _engine
from workings._base import Estimator, RandomState, Trained, Training
from workings._nodes import Nodes, nodes_of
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
# Friedman's improvement ranks the splits as the squared error does.
REGRESSION_CRITERIA = same_words("squared_error", "absolute_error", "poisson") | {
    "friedman_mse": "squared_error"
}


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
    max_leaf_nodes: int | None = option("most-leaves", None)
    min_impurity_decrease: float = option("least-decrease", 0.0)
    ccp_alpha: float = option("ccp-alpha", 0.0)
    monotonic_cst: None = one_of(None)
    random_state: RandomState = option("seed", None)

    _takes_nan = True
    _statistics = None  # of every node; a loaded model has none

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
            "node-statistics": "true",
        }
        # A frame's dates and text become several features each.
        if isinstance(training.samples, list) and self._features_to_try() >= self.n_features_in_:
            training.options["max-features"] = str(ALL_FEATURES)

    def _finish(self, trained: Trained, training: Training) -> None:
        self._statistics = trained.results["node_statistics"].reshape(-1, 3)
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
    splitter: str = option("random-thresholds", "best", {"best": None, "random": "true"})

    _kind = "tree"

    def apply(self, X: Data) -> Array:
        """The leaf that each row reaches, by its place in `tree_`."""
        return _engine.tree_leaves(self._fitted.model, self._samples(X))[:, 0]

    def decision_path(self, X: Data) -> sparse.csr_matrix:
        """A row for each sample, with a 1 for every node that it passes through."""
        return self.tree_.paths_to(self.apply(X))

    def cost_complexity_pruning_path(self, X: Data, y: Data, sample_weight: Data = None) -> Bunch:
        """The `ccp_alphas` at which the tree loses a branch, and its leaves' `impurities` there."""
        whole = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        alphas, impurities = whole.tree_.pruning_path()
        return Bunch(ccp_alphas=alphas, impurities=impurities)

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
        fitted = self._fitted
        if "nodes" not in fitted.cache:
            fitted.cache["nodes"] = nodes_of(fitted, self._statistics, vars(self)["criterion"])
        nodes: Nodes = fitted.cache["nodes"]
        return nodes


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

    criterion: str = option("criterion", "squared_error", REGRESSION_CRITERIA)

    def _compute_partial_dependence_recursion(self, grid: Array, features: Array) -> Array:
        """scikit-learn's `partial_dependence` calls this on what it takes for one of its trees."""
        if self._fitted.inputs.has_categories or self.tree_.n_features != self.n_features_in_:
            raise ValueError("for a tree of categories, text or dates, pass method='brute'")
        return self.tree_.mean_given(np.ravel(features).tolist(), np.asarray(grid, np.float64))


# scikit-learn's plot_tree and export_text take only instances of its own classes.
sklearn.tree.DecisionTreeClassifier.register(DecisionTreeClassifier)
sklearn.tree.DecisionTreeRegressor.register(DecisionTreeRegressor)


@positional_estimator
class Forest(ExactTrees):
    n_estimators: int = option("trees", 100)
    _: KW_ONLY
    bootstrap: bool = option("no-bootstrap", True, FLAG_OF_ITS_ABSENCE)
    oob_score: bool | Callable[..., float] = False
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
        fitted, pattern = self._fitted, self.estimator_
        if "trees" in fitted.cache:
            return list(fitted.cache["trees"])
        sizes = _engine.tree_sizes(fitted.model)
        trees = fitted.cache["trees"] = [clone(pattern) for _ in sizes]
        for number, (tree, end) in enumerate(zip(trees, np.cumsum(sizes), strict=True)):
            tree._adopt(_engine.one_tree(fitted.model, number))
            if hasattr(self, "feature_importances_"):
                tree.feature_importances_ = self._importances[number]
            if self._statistics is not None:
                tree._statistics = self._statistics[end - sizes[number] : end]
        return list(trees)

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

    def _finish(self, trained: Trained, training: Training) -> None:
        super()._finish(trained, training)
        if not self.oob_score:
            return
        scores = trained.results["out_of_bag_scores"].reshape(training.rows, -1)
        known = ~np.isnan(scores[:, 0])
        if not known.all():
            warnings.warn(
                f"every tree drew {np.sum(~known)} of the rows, so they have no out-of-bag "
                "prediction and oob_score_ leaves them out; raise n_estimators",
                stacklevel=5,
            )
        if training.classes:
            self.oob_decision_function_ = scores
            metric, predictions = accuracy_score, scores.argmax(1)
        else:
            self.oob_prediction_ = scores[:, 0]
            metric, predictions = r2_score, scores[:, 0]
        metric = self.oob_score if callable(self.oob_score) else metric
        scored = training.targets[known].astype(predictions.dtype), predictions[known]
        self.oob_score_ = float(metric(*scored)) if known.any() else math.nan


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

    criterion: str = option("criterion", "squared_error", REGRESSION_CRITERIA)
    max_features: float | str | None = option("max-features", 1.0)

    _tree = DecisionTreeRegressor
