"""A tree's nodes, as scikit-learn's `tree_` shows them."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse, special

from workings import _engine
from workings._fitted import Fitted
from workings._frames import as_pandas
from workings._samples import Array, Data, Inputs, samples_for


@dataclass(frozen=True)
class Nodes:
    """In pre-order. `threshold` is NaN for a categorical split."""

    node_count: int
    max_depth: int
    n_leaves: int
    n_features: int
    n_classes: Array
    children_left: Array
    children_right: Array
    feature: Array
    threshold: Array
    missing_go_to_left: Array
    n_node_samples: Array
    weighted_n_node_samples: Array
    impurity: Array
    value: Array
    _model: _engine.Model = field(repr=False)
    _inputs: Inputs = field(repr=False)
    n_outputs: int = 1

    def apply(self, X: Data) -> Array:
        """The leaf that each row reaches."""
        return _engine.tree_leaves(self._model, samples_for(self._inputs, as_pandas(X), None))[:, 0]

    def paths_to(self, leaves: Array) -> sparse.csr_matrix:
        """A row for each leaf, with a 1 for every node on the way to it."""
        parents = self._parents()
        rows, nodes = [np.arange(len(leaves))], [leaves]
        while (has_parent := nodes[-1] > 0).any():
            rows.append(rows[-1][has_parent])
            nodes.append(parents[nodes[-1][has_parent]])
        places = np.concatenate(rows), np.concatenate(nodes)
        ones = np.ones(len(places[0]), np.int64)
        return sparse.csr_matrix((ones, places), (len(leaves), self.node_count))

    def pruning_path(self) -> tuple[Array, Array]:
        """Each `ccp_alpha` at which the weakest link is cut, and the leaves' impurity after it."""
        risks = self.impurity * self.weighted_n_node_samples / self.weighted_n_node_samples[0]
        is_split = self.children_left >= 0
        paths = self.paths_to(np.flatnonzero(~is_split))
        leaves, below = np.ravel(paths.sum(axis=0)), paths.T @ risks[~is_split]
        sizes, parents = 2 * leaves - 1, self._parents()
        alphas, impurities = [0.0], [below[0]]
        while is_split[0]:
            strengths = np.where(is_split, (risks - below) / np.maximum(leaves - 1, 1), np.inf)
            node = int(strengths.argmin())
            is_split[node : node + sizes[node]] = False
            alphas.append(strengths[node])
            added, removed = risks[node] - below[node], leaves[node] - 1
            while node >= 0:
                below[node] += added
                leaves[node] -= removed
                node = parents[node]
            impurities.append(below[0])
        return np.array(alphas), np.array(impurities)

    def mean_given(self, features: list[int], values: Array) -> Array:
        """Each output's mean for each row of values, over the other features' training samples."""
        shares = np.zeros((self.node_count, len(values)))
        shares[0] = 1
        weights = self.weighted_n_node_samples
        for node in np.flatnonzero(self.children_left >= 0):
            left, feature = self.children_left[node], self.feature[node]
            goes_left = weights[left] / weights[node]
            if feature in features:
                goes_left = values[:, features.index(feature)] <= self.threshold[node]
            shares[left] = shares[node] * goes_left
            shares[self.children_right[node]] = shares[node] - shares[left]
        is_leaf = self.children_left < 0
        return np.asarray(self.value[is_leaf, :, 0].T @ shares[is_leaf])

    def _parents(self) -> Array:
        parents = np.full(self.node_count, -1)
        splits = np.flatnonzero(self.children_left >= 0)
        parents[self.children_left[splits]] = parents[self.children_right[splits]] = splits
        return parents


def _fill_in_means(values: Array, weights: Array, left: Array, right: Array) -> None:
    """Gives each internal node the weighted mean of its children's values, deepest first."""
    levels = [np.array([0])]
    while (splits := levels[-1][left[levels[-1]] >= 0]).size:
        levels[-1:] = splits, np.concatenate([left[splits], right[splits]])
    for splits in reversed(levels[:-1]):
        share = (weights[left[splits]] / weights[splits])[:, np.newaxis]
        values[splits] = share * values[left[splits]] + (1 - share) * values[right[splits]]


def joined_nodes(outputs: list[Nodes]) -> Nodes:
    """The outputs share their splits, and the first has the mean of their impurities."""
    counts = np.concatenate([own.n_classes for own in outputs])
    values = np.zeros((outputs[0].node_count, len(outputs), counts.max()))
    for output, own in enumerate(outputs):
        values[:, output, : counts[output]] = own.value[:, 0]
    return replace(outputs[0], n_outputs=len(outputs), n_classes=counts, value=values)


def nodes_of(fitted: Fitted, statistics: Array | None, criterion: str, classes: int) -> Nodes:
    """`statistics` has each node's weight, impurity and regression value, which no file holds.

    A regression has 0 `classes`.
    """
    nodes = _engine.tree_nodes(fitted.model)
    left, right, values = nodes["left"], nodes["right"], nodes["values"][:, 0, : classes or 1]
    weights = nodes["rows"].astype(np.float64) if statistics is None else statistics[:, 0]
    _fill_in_means(values, weights, left, right)
    is_regression = classes == 0
    if statistics is not None:
        impurity = statistics[:, 1]
        values = statistics[:, 2:] if is_regression else values
    elif is_regression:
        impurity = np.full(len(left), np.nan)
    else:
        terms = values * (1 - values) if criterion == "gini" else special.entr(values) / np.log(2)
        impurity = terms.sum(axis=1)
    return Nodes(
        node_count=len(left),
        max_depth=nodes["depth"],
        n_leaves=int((left < 0).sum()),
        n_features=sum(fitted.model.input_widths),
        n_classes=np.array([values.shape[1]]),
        children_left=left,
        children_right=right,
        feature=nodes["features"],
        threshold=nodes["thresholds"],
        missing_go_to_left=nodes["missing_left"],
        n_node_samples=nodes["rows"],
        weighted_n_node_samples=weights,
        impurity=impurity,
        value=values[:, np.newaxis],
        _model=fitted.model,
        _inputs=fitted.inputs,
    )
