"""Estimators for classification and for regression."""

import json
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from workings import _engine
from workings._base import Estimator, format_label
from workings._engine import Output
from workings._outputs import by_output, side_by_side
from workings._parameters import estimator, unsupported
from workings._samples import Array, Data, count_rows
from workings._training import Training
from workings._worksheet import Path


def _one_for_each_row(owner: Estimator, y: Data, rows: int, dtype: type | None) -> Array:
    if y is None:
        name = type(owner).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None")
    column: Array = column_or_1d(y, warn=True)
    check_consistent_length(np.empty(rows), column)
    return np.asarray(check_array(column, ensure_2d=False, dtype=dtype, input_name="y"))


def _labels_from(spellings: list[str]) -> Array:
    """A file holds them as text."""
    if spellings == ["False", "True"]:
        return np.array([False, True])
    for kind in (int, float):
        try:
            labels = [kind(spelling) for spelling in spellings]
        except ValueError:
            continue
        is_spelt_plainly = kind is float or [str(label) for label in labels] == spellings
        if is_spelt_plainly and all(low < high for low, high in pairwise(labels)):
            return np.array(labels)
        break  # names, such as 007, or 1.1 beside 1.10
    return np.array(spellings, dtype=object)


@estimator
class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    class_weight: dict[Any, float] | list[dict[Any, float]] | str | None = None

    # Whether "balanced" counts a class by its rows' weights. scikit-learn's estimators differ.
    _balances_weights: ClassVar[bool] = True
    _takes_one_class: ClassVar[bool] = False

    # With metadata routing, groups that are meant for a splitter must not be an error here.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "time": False}

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        time: Data = None,
    ) -> Self:
        """Learns the classes `y` from an array, a sparse matrix or a frame.

        Early stopping and target encoding keep each of the `groups` together, or score only rows
        whose `time` is later than those that they train on.
        """
        return self._fit(X, y, sample_weight, groups=groups, time=time)

    @by_output(side_by_side)
    def predict(self, X: Data) -> Array:
        """Each row's class."""
        places = self._predict(X, Output.classes)
        return self.classes_[places]

    @property
    def threshold_(self) -> float | None:
        """The probability of the positive class from which a loaded model answers it, if set."""
        decision = self._fitted.document.get("schema", {}).get("decision", {})
        return None if "threshold" not in decision else float(decision["threshold"])

    def save(self, path: Path) -> None:
        """Writes the model with its preprocessing, for `workings.load` or the command line.

        The extension picks the format: .safetensors, .json, .onnx or .libsvm.
        """
        stored = json.loads(self._sole_model.schema())["target"]["classes"]
        is_as_trained = [format_label(label) for label in self.classes_] == stored
        if not is_as_trained and list(self.classes_) != _labels_from(stored).tolist():
            raise ValueError(
                "a model file cannot hold a single class, or classes_ that were assigned; "
                "pickle stores them"
            )
        super().save(path)

    def _adopt(self, model: _engine.Model) -> None:
        super()._adopt(model)
        if not hasattr(self, "classes_"):
            self.classes_: Array = _labels_from(json.loads(model.schema())["target"]["classes"])

    def _read_targets(self, y: Data, training: Training) -> None:
        y = _one_for_each_row(self, y, training.rows, None)
        check_classification_targets(y)
        labels, places = np.unique(y, return_inverse=True)
        if not hasattr(self, "classes_"):
            self.classes_ = np.unique(y[training.learnt]) if training.validation_rows else labels
        place_of = {label: place for place, label in enumerate(self.classes_.tolist())}
        if strangers := [label for label in labels.tolist() if label not in place_of]:
            raise ValueError(f"y has the classes {strangers}, which are not in {list(place_of)}")
        if len(self.classes_) < 2 and not self._takes_one_class:
            raise ValueError("y has 1 class, and a classifier needs at least two")
        training.classes = [format_label(label) for label in self.classes_]
        if len(self.classes_) < 2:  # the engine needs two, so it gets one that no row has
            training.classes.append(f"not {training.classes[0]}")
        training.targets = np.array([place_of[own] for own in labels.tolist()], np.float64)[places]
        if self.class_weight is None:
            return
        if isinstance(self.class_weight, list):
            raise unsupported(self, "class_weight", "a list only for a tree's several outputs")
        weights = np.ones(training.rows) if training.weights is None else training.weights
        by_class, learnt = np.ones(len(self.classes_)), training.learnt
        present = [place_of[label] for label in labels.tolist()]
        by_class[present] = self._class_weights(labels, y[learnt], weights[learnt])
        combined = weights.copy()
        combined[learnt] *= by_class[present][places[learnt]]
        if not combined.any() or (by_class < 0).any():
            raise ValueError("class weights must not be negative, nor all zero")
        self._apply_class_weights(training, by_class, combined)

    def _apply_class_weights(self, training: Training, by_class: Array, combined: Array) -> None:
        """`combined` is each row's sample weight times the weight of its class."""
        training.weights = combined

    def _class_weights(self, labels: Array, y: Array, weights: Array) -> Array:
        if isinstance(self.class_weight, dict) and len(labels) < len(self.classes_):
            return np.array([self.class_weight.get(label, 1.0) for label in labels.tolist()])
        counted = weights if self._balances_weights else None
        return np.asarray(
            compute_class_weight(self.class_weight, classes=labels, y=y, sample_weight=counted)
        )

    def _partial_fit(self, X: Data, y: Data, classes: Data, sample_weight: Data) -> Self:
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit")
            classes = np.unique(classes)
        elif classes is not None and set(np.unique(classes)) != set(self.classes_):
            raise ValueError(f"classes={classes!r} is not the same as on the first call")
        return self._fit(X, y, sample_weight, partial=True, classes=classes)

    def _scores(self, X: Data) -> Array:
        scores = self._predict(X, Output.scores)
        return scores[:, 0] if scores.shape[1] == 1 else scores


class ProbabilisticClassifier(Classifier):
    @by_output(list)
    def predict_proba(self, X: Data) -> Array:
        """Each row's probability of each of `classes_`."""
        return self._predict(X, Output.probabilities)[:, : len(self.classes_)]

    def predict_log_proba(self, X: Data) -> Any:
        """The logarithm of `predict_proba`."""
        found = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return list(map(np.log, found)) if isinstance(found, list) else np.log(found)


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "time": False}

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        time: Data = None,
    ) -> Self:
        """Learns the targets `y`. The other arguments are those of a classifier's `fit`."""
        return self._fit(X, y, sample_weight, groups=groups, time=time)

    def fit_intervals(self, X: Data, y: Data) -> Self:
        """Prepares `predict_interval` from rows that the model was not trained on."""
        model, samples = self._sole_model, self._samples(X)
        targets = _one_for_each_row(self, y, count_rows(samples), np.float64)
        with self._messages() as messages:
            model = model.with_intervals(samples, np.ascontiguousarray(targets), messages)
        self._adopt(model)
        return self

    def predict_interval(self, X: Data, coverage: float = 0.9) -> Array:
        """Each row's `[low, high]`, which hold about this fraction of the true values."""
        if not self._sole_model.has_intervals:
            raise ValueError(
                "call fit_intervals first, with rows that the model was not trained on"
            )
        with self._messages() as messages:
            return self._fitted.model.predict_interval(self._samples(X), coverage, messages)

    @by_output(side_by_side)
    def predict(self, X: Data) -> Array:
        """Each row's predicted value."""
        return self._predict(X, Output.values)

    def _read_targets(self, y: Data, training: Training) -> None:
        training.targets = np.ascontiguousarray(
            _one_for_each_row(self, y, training.rows, np.float64)
        )
        if np.abs(training.targets).max() > np.finfo(np.float32).max:
            raise ValueError("y has a value too large for float32")
