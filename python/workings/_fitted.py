"""A trained model's parameters, as the estimators' fitted attributes read them."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from workings import _engine
from workings._samples import Array, Inputs


def read_only(values: Array) -> Array:
    """Changing a fitted attribute would not change the model, so that must not pass unnoticed."""
    values.flags.writeable = False
    return values


class Fitted:
    """The engine's model, and what is read from it when first needed."""

    def __init__(self, model: _engine.Model) -> None:
        self.model = model
        self.inputs = Inputs.of(model)
        self.width = len(self.inputs.is_category)
        self.cache: dict[str, Any] = {}  # for attributes that are slow to make

    def __reduce__(self) -> tuple[type, tuple[_engine.Model]]:
        return Fitted, (self.model,)

    @cached_property
    def _parts(self) -> tuple[dict[str, Any], dict[str, Array]]:
        document, tensors = self.model.parts()
        return json.loads(document), tensors

    @property
    def document(self) -> dict[str, Any]:
        """As in the model's file."""
        return self._parts[0]

    def tensor(self, entry: object) -> Array:
        """One of the document's."""
        is_named = isinstance(entry, str)
        return read_only(self._parts[1][str(entry)] if is_named else np.array(entry, ndmin=1))

    @cached_property
    def offsets(self) -> Array | None:
        """What an unscaled model takes from each feature, so that float32 does not blur it."""
        # A model that went on from another does not record its scale again.
        training = self.document.get("training", {})
        if training.get("options", {}).get("scale") != "none" and not training.get("start_hash"):
            return None
        schema = self.document["schema"]
        numbered = schema.get("numbered_inputs", {})
        centres, spreads = list(numbered.get("centres", [])), list(numbered.get("spreads", []))
        for column, width in zip(schema.get("inputs", []), self.model.input_widths, strict=False):
            centres += [column.get("centre", 0.0)] + [0.0] * (width - 1)
            spreads.append(column.get("spread", 1))
        return np.array(centres, np.float64) if any(centres) and set(spreads) == {1} else None

    def raw_points(self, points: Array) -> Array:
        """Rows of features, with any offsets put back."""
        return points if self.offsets is None else read_only(np.asarray(points + self.offsets))

    def bias_for_raw_inputs(self, bias: Array, weights: Array) -> Array:
        """The bias that goes with these rows of weights when no offsets are taken."""
        return bias if self.offsets is None else read_only(bias - weights @ self.offsets)
