import math
import numbers
from dataclasses import replace
from typing import Any, Self

import numpy as np
import sklearn.tree
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import Bunch

from workings import _engine
from workings._base import Estimator, RandomState
from workings._nodes import Nodes, joined_nodes, nodes_of
from workings._outputs import by_output
from workings._parameters import (
    estimator,
    one_of,
    option,
    same_words,
    unsupported,
)
from workings._samples import Array, Data, encoded_by_target
from workings._tasks import ProbabilisticClassifier, Regressor
from workings._training import Trained, Training

ALL_FEATURES = 1_000_000
CLASS_CRITERIA = same_words("gini", "entropy") | {"log_loss": "entropy"}
# Friedman's improvement ranks the splits as the squared error does.
REGRESSION_CRITERIA = same_words("squared_error", "absolute_error", "poisson") | {
    "friedman_mse": "squared_error"
}


def as_fractions(values: Array) -> Array:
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
    _takes_several_outputs = True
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

    def _learns_outputs_together(self) -> bool:
        return True

    def _blank_outputs(self, count: int) -> list[Self]:
        return [clone(self) for _ in range(count)]

    def _read_outputs(self, columns: list[Data], training: Training) -> None:
        """The outputs' class weights multiply."""
        if training.start is not None:
            raise unsupported(self, "warm_start", "only False, with several outputs")
        if places := encoded_by_target(training.samples):
            name = getattr(self, "feature_names_in_", range(self.n_features_in_))[places[0]]
            raise ValueError(
                f"the column {name!r} has dates or many texts, which are encoded for one target; "
                "use scikit-learn's MultiOutputClassifier or MultiOutputRegressor"
            )
        self.outputs_ = self._blank_outputs(len(columns))
        read, given = [], replace(training)
        counted = 1 if given.weights is None else np.where(given.weights > 0, given.weights, 1)
        for output, column in zip(self.outputs_, columns, strict=True):
            output._read_targets(column, own := replace(given))
            if own.weights is not None and own.weights is not given.weights:
                so_far = 1 if training.weights is None else training.weights
                training.weights = so_far * own.weights / counted
            read.append((own.classes, own.targets))
        (training.classes, training.targets), *training.other_outputs = read

    def _prepare(self, training: Training) -> None:
        if self.min_samples_split in (0, 1) and isinstance(
            self.min_samples_split, numbers.Integral
        ):
            raise unsupported(self, "min_samples_split", "2 or more, or a fraction")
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
        self._importances = as_fractions(np.add.reduceat(by_feature, firsts, axis=1))
        self.feature_importances_ = as_fractions(self._importances.sum(axis=0))
        if not training.other_outputs:
            return
        found = [(self._fitted.model, trained.results), *trained.results["other_outputs"]]
        for output, (model, results) in zip(self.outputs_, found, strict=True):
            output._adopt(model)
            output._statistics = results["node_statistics"].reshape(-1, 3)
            if hasattr(self, "feature_names_in_"):
                output.feature_names_in_ = self.feature_names_in_
        self._adopt_outputs(self.outputs_)

    def _adopt_outputs(self, outputs: list[Self]) -> None:
        super()._adopt_outputs(outputs)
        self.n_outputs_ = len(outputs)
        if hasattr(outputs[0], "classes_"):
            self.classes_: Any = [output.classes_ for output in outputs]

    def _adopt(self, model: _engine.Model) -> None:
        super()._adopt(model)
        self.n_outputs_ = 1


class TreeClassifier(ProbabilisticClassifier):
    _takes_one_class = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @property
    @by_output(np.array)
    def n_classes_(self) -> Any:
        return len(self.classes_)

    def _blank_outputs(self, count: int) -> list[Self]:
        given = self.class_weight
        weights = [given] * count if given is None or isinstance(given, str) else given
        if isinstance(weights, dict) or len(weights) != count:
            raise unsupported(self, "class_weight", f"a list of {count} dicts, one for each output")
        return [clone(self).set_params(class_weight=own) for own in weights]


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
    @by_output(joined_nodes)
    def tree_(self) -> Nodes:
        fitted = self._fitted
        if "nodes" not in fitted.cache:
            classes = len(getattr(self, "classes_", []))
            fitted.cache["nodes"] = nodes_of(
                fitted, self._statistics, vars(self)["criterion"], classes
            )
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
