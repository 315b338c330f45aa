"""What each column adds to a prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workings._samples import Array, Data


@dataclass
class Contributions:
    """Shapley values, under the names that the package `shap` gives them."""

    values: Array
    """With a row for each sample, and a column for each of its columns."""
    base_values: Array
    data: Array
    feature_names: list[str]
    error_std: Array
    """The standard error of each value, which is 0 where it is exact."""
    explained: Array
    """Each row's base value plus its values."""
    units: str
    """Of those: "target", "probability" or "score"."""
    labels: Array | None
    """The class or cluster that each row's values are about."""


def cells_of(X: Data) -> Array:
    if sparse.issparse(X):
        return np.asarray(X.toarray())
    cells = np.asarray(X)
    return cells if cells.dtype.kind in "fiub" else np.asarray(X, dtype=object)


def _as_numbers(column: Array) -> Array:
    """A column of text becomes the positions of its texts in sorted order."""
    try:
        return column.astype(np.float64)
    except (TypeError, ValueError):
        return np.unique(column.astype(str), return_inverse=True)[1].astype(np.float64)


def for_shap(own: Contributions) -> Any:
    """shap's plots take only its own class, so the result is one of those if shap is installed."""
    try:
        from shap import Explanation
    except ImportError:
        return own
    # The plots compute with `data`, and print `display_data`.
    has_text = own.data.dtype == object
    explanation = Explanation(
        own.values,
        own.base_values,
        np.column_stack([_as_numbers(column) for column in own.data.T]) if has_text else own.data,
        display_data=own.data if has_text else None,
        feature_names=own.feature_names,
        error_std=own.error_std,
    )
    explanation.explained = own.explained
    explanation.units = own.units
    explanation.labels = own.labels
    return explanation
