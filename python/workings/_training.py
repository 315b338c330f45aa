"""What goes into one call of the engine's training, and what comes out."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.utils import check_array

from workings import _engine
from workings._parameters import Options
from workings._samples import Array, Data, Samples


@dataclass
class Training:
    """One call of the engine, as an estimator prepares it."""

    options: Options
    samples: Samples
    targets: Array
    weights: Array | None
    classes: list[str] = field(default_factory=list)
    class_weights: Array | None = None  # to apply after the training
    partial: bool = False
    start: _engine.Model | None = None
    memory: dict[str, Array] | None = None
    offsets: dict[int, float] = field(default_factory=dict)
    detailed: bool = False
    after_epoch: Callable[[_engine.Epoch], bool] | None = None
    given: tuple[Data, Data] = (None, None)  # X and y, as `fit` got them
    other_outputs: list[tuple[list[str], Array]] = field(default_factory=list)  # classes, targets
    validation_rows: int = 0  # the last so many rows are only for early stopping
    validation_loss: Callable[[Array, Array, Array], float] | None = None

    @property
    def rows(self) -> int:
        return len(self.targets)

    @property
    def learnt(self) -> slice:
        """All the rows but those for validation."""
        return slice(self.rows - self.validation_rows)


@dataclass
class Trained:
    """What the engine reports beside the model."""

    stopped: str
    results: dict[str, Any]  # the fields of the family's result, by name


def checked_weights(sample_weight: Data, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real):
        sample_weight = np.full(rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected {(rows,)}")
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample weights must not be negative, nor all zero")
    return weights


def checked_parameters(values: Data, shape: tuple[int, ...], name: str) -> Array:
    """For an assignment to a fitted attribute."""
    array: Array = check_array(
        np.atleast_1d(values), ensure_2d=False, dtype=np.float64, input_name=name
    )
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, and not {array.shape}")
    return array
