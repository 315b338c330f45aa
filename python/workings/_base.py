"""What all the estimators share."""

import json
import numbers
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeAlias

import joblib
import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import validate_data

from workings import _engine, _samples
from workings._contributions import Contributions, cells_of, for_shap
from workings._engine import Output
from workings._fitted import Fitted, read_only  # pickles of 0.1.0 look for Fitted in this module
from workings._frames import as_pandas
from workings._messages import Messages
from workings._outputs import UnavailableError, output_columns
from workings._parameters import (
    Options,
    estimator,
    option,
    options_of,
    same_words,
    settled_parameters,
    unsupported,
)
from workings._progress import progress_bar
from workings._samples import Array, Data, Samples
from workings._training import Trained, Training, checked_weights
from workings._worksheet import Language, Path, Worksheet

RandomState: TypeAlias = int | np.random.RandomState | None
Arguments: TypeAlias = tuple[Any, ...]  # of _engine.TrainingData, in a form that can be pickled
SCALED = same_words("robust", "zscore", "minmax") | {None: "none"}
DEVICES = same_words("cpu", "cuda")
# The engine takes no tolerance of 0.
LEAST_TOLERANCE = 1e-300
# Nor an infinite C. This one's penalty changes no digit of a float.
ENDLESS_C = 1e15


def worker_threads() -> int:
    """The share that joblib or Dask gives a worker through this variable, or else 0 for all."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() else 0


@estimator
class Estimator(BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None = None
    verbose: bool | int = False

    _kind: ClassVar[str]
    _takes_nan: ClassVar[bool] = False
    _takes_several_outputs: ClassVar[bool] = False
    _is_single_precision = False  # whether it was fitted to an array of float32

    def save(self, path: Path) -> None:
        """Writes the model with its preprocessing, for `workings.load` or the command line.

        The extension picks the format: .safetensors, .json, .onnx or .libsvm.
        """
        self._sole_model.save(os.fspath(path))

    def explain(
        self, row: Data, *, label: object = None, rate: float | None = None, lang: Language = "en"
    ) -> Worksheet:
        """The prediction for one row, worked by hand.

        The row is a list, a dict, a Series or a table of one row. Given its `label`, a network or
        a perceptron goes on to one step of SGD, at this `rate`.
        """
        return explain_row(self._sole_model, self._one_row(row), label, rate, lang)

    def _one_row(self, row: Data) -> Any:
        inputs = self._fitted.inputs
        if hasattr(self, "feature_names_in_"):  # the engine renames a column with an empty name
            inputs = replace(inputs, names=list(self.feature_names_in_))
        return _samples.one_row(inputs, as_pandas(row))

    def contributions(self, X: Data, *, label: object = None) -> Any:
        """What each column adds to each row's prediction, as Shapley values.

        They are about each row's predicted class, unless `label` names one class for all the rows,
        as a plot of many rows needs. The result has `values`, `base_values`, `feature_names` and
        `data`, and the plots of the package `shap` take it.
        """
        model, X = self._sole_model, as_pandas(X)
        labels = self._engine_labels()
        known = [] if labels is None else labels.tolist()
        if label is not None and label not in known:
            raise ValueError(f"label={label!r} is not among this model's classes, {known}")
        with self._messages() as messages:
            found = model.contributions(
                self._samples(X),
                None if label is None else known.index(label),
                self._threads(),
                messages,
            )
        names = getattr(self, "feature_names_in_", None)
        if _samples.is_frame(X):
            X = _samples.in_order(X, names)
        own = Contributions(
            values=found["values"],
            base_values=found["base"],
            data=cells_of(X),
            feature_names=[f"x{c}" for c in range(self._fitted.width)]
            if names is None
            else list(names),
            error_std=found["errors"],
            explained=found["explained"],
            units=found["units"],
            labels=None if labels is None else labels[found["classes"]],
        )
        return for_shap(own)

    def _engine_labels(self) -> Array | None:
        """What `predict` gives for each of the engine's classes, or None for a regression."""
        labels: Array | None = getattr(self, "classes_", None)
        classes = json.loads(self._fitted.model.schema())["target"].get("classes")
        return np.arange(len(classes)) if labels is None and classes else labels

    def explain_step(
        self, X: Data, y: Data = None, *, step: int, lang: Language = "en"
    ) -> Worksheet:
        """A step of the training, counted from 1, which is run again on the same `X` and `y`."""
        if step < 1:
            raise ValueError("steps count from 1")
        targets = None if y is None else [format_label(value) for value in np.ravel(y)]
        if y is not None:
            check_consistent_length(X, y)
        with self._messages() as messages:
            sheet = _engine.explain_step(
                self._sole_model, self._samples(X), targets, step, messages
            )
        return Worksheet(sheet, lang)

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._takes_nan
        tags.target_tags.multi_output = self._takes_several_outputs
        return tags

    @property
    def _fitted(self) -> Fitted:
        try:
            return self._state
        except AttributeError:
            name = type(self).__name__
            raise NotFittedError(f"This {name} is not fitted yet; call 'fit' first") from None

    @property
    def _sole_model(self) -> _engine.Model:
        """For whatever is about a single model, such as a file or a worksheet."""
        if "outputs_" in vars(self):
            raise UnavailableError(
                f"this {type(self).__name__} has several outputs; ask one of its outputs_, or "
                "store them all with pickle"
            )
        return self._fitted.model

    def _adopt(self, model: _engine.Model) -> None:
        self._state = Fitted(model)
        self._settled = settled_parameters(self)
        self.n_features_in_ = self._state.width
        if (names := self._state.inputs.names) and not hasattr(self, "feature_names_in_"):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _in_fitted_precision(self, values: Array) -> Array:
        return read_only(values.astype(np.float32)) if self._is_single_precision else values

    def _threads(self) -> int:
        """0 is all."""
        if self.n_jobs is None:
            return worker_threads()
        if self.n_jobs == 0:
            raise unsupported(self, "n_jobs", "None, or a whole number other than 0")
        if self.n_jobs == -1:  # joblib takes longer to count the cores than a few rows to predict
            return 0
        return self.n_jobs if self.n_jobs > 0 else max(1, int(joblib.cpu_count()) + 1 + self.n_jobs)

    @contextmanager
    def _messages(self) -> Iterator[Messages]:
        """Collects the engine's notes, which become warnings at the end."""
        messages = Messages(self)
        try:
            yield messages
        except _engine.Error as error:
            raise ValueError(str(error)) from None
        messages.warn(stacklevel=5)

    # Fitting

    def _require(self, name: str, holds: Callable[[Any], bool], wanted: str) -> None:
        value = getattr(self, name)
        if not isinstance(value, numbers.Real) or not holds(value):
            raise unsupported(self, name, wanted)

    def _read_targets(self, y: Data, training: Training) -> None:
        """Fills in the targets, and any classes."""

    def _read_outputs(self, columns: list[Data], training: Training) -> None:
        """The same for several columns, if the estimator learns them together."""

    def _prepare(self, training: Training) -> None:
        """Does what a field cannot say by itself."""

    def _finish(self, trained: Trained, training: Training) -> None:
        """Sets the attributes that the model's file does not hold."""

    @staticmethod
    def _is_learnt(name: str) -> bool:
        return name == "_state" or (name.endswith("_") and not name.startswith("_"))

    def _standardized(self, X: Data) -> Data:
        return as_pandas(X)

    def _declared_categories(self, X: Data) -> list[bool] | None:
        """Whether a parameter makes each column categorical, or None if no parameter says."""
        return None

    def _training_samples(self, X: Data) -> tuple[Samples, list[bool]]:
        X = self._standardized(X)
        is_frame = _samples.is_frame(X)
        is_category = self._declared_categories(X) or []
        if is_frame and (any(is_category) or not _samples.is_plain(X) or X.isna().to_numpy().any()):
            by_type = _samples.category_columns(X)
            is_category = np.logical_or(by_type, is_category or False).tolist()
            samples = _samples.frame_samples(X, is_category)
        else:
            samples = _samples.as_numbers(
                X, self, takes_nan=self._takes_nan, takes_sparse=not any(is_category)
            )
            self._is_single_precision = getattr(X, "dtype", None) == np.float32
        if isinstance(samples, np.ndarray) and any(is_category):
            X, samples = samples, _samples.array_columns(samples, is_category)
        validate_data(self, X if hasattr(X, "shape") else samples, skip_check_array=True)
        return samples, is_category

    def _may_shift_inputs(self) -> bool:
        """Whether the model can learn the same functions once a column is centred."""
        return True

    def _offsets_for(self, samples: Samples) -> dict[int, float]:
        offsets = _samples.blurred_columns(samples) if getattr(self, "scale", "") is None else {}
        if not offsets or self._may_shift_inputs():
            return offsets
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        warnings.warn(
            f"float32 blurs the values of column {names[min(offsets)]!r}, and centring it would "
            "change this model; pass scale='zscore'",
            stacklevel=4,
        )
        return {}

    def _further_samples(self, X: Data) -> tuple[Samples, list[bool]]:
        for name, spelling in settled_parameters(self).items():
            if spelling != self._settled.get(name, spelling):
                wanted = f"{self._settled[name]} to go on from its fitted model"
                raise unsupported(self, name, wanted)
        return self._samples(X), []

    def _options(self) -> Options:
        options = {"model": self._kind, "holdout": "0"} | options_of(self)
        seed = getattr(self, "random_state", 0)
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        options["seed"] = str(seed)
        if options.get("tol") in ("0", "0.0"):
            options["tol"] = str(LEAST_TOLERANCE)
        if options.get("C") == "inf":
            options["C"] = str(ENDLESS_C)
        return options

    def _forget(self) -> None:
        for name in [name for name in vars(self) if self._is_learnt(name)]:
            delattr(self, name)

    def _fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data,
        *,
        partial: bool = False,
        groups: Data = None,
        time: Data = None,
        classes: Array | None = None,
        validation_rows: int = 0,
    ) -> Self:
        if groups is not None and time is not None:
            raise ValueError("groups cannot go with time")
        options = self._options()
        goes_on = (partial or getattr(self, "warm_start", False)) and self.__sklearn_is_fitted__()
        columns = output_columns(y) if self._takes_several_outputs else None
        if goes_on and len(columns or []) != len(vars(self).get("outputs_", [])):
            raise ValueError("y must have as many columns as it had in the first fit")
        if not goes_on:
            # A fit that fails must not leave the old model under the new classes.
            self._forget()
            if classes is not None:
                self.classes_ = classes
        if columns and not self._learns_outputs_together():
            return self._fit_each(
                X, columns, sample_weight, partial=partial, groups=groups, time=time
            )
        samples, is_category = self._further_samples(X) if goes_on else self._training_samples(X)
        rows = _samples.count_rows(samples)
        training = Training(options, samples, np.ones(rows), checked_weights(sample_weight, rows))
        training.start = self._fitted.model if goes_on else None
        training.partial, training.given, training.validation_rows = (
            partial,
            (X, y),
            validation_rows,
        )
        training.offsets = {} if goes_on else self._offsets_for(samples)
        self._read_outputs(columns, training) if columns else self._read_targets(y, training)
        self._prepare(training)
        self._train(self._data_of(training, is_category, y, groups, time), training)
        return self

    def _learns_outputs_together(self) -> bool:
        return False

    def _fit_each(self, X: Data, columns: list[Data], sample_weight: Data, **more: Any) -> Self:
        """Fits a model of its own to each column of the target."""
        outputs = vars(self).get("outputs_") or [clone(self) for _ in columns]
        for output, column in zip(outputs, columns, strict=True):
            output.set_params(**self.get_params())._fit(X, column, sample_weight, **more)
        self._adopt_outputs(outputs)
        if all(counts := [getattr(output, "n_iter_", 0) for output in outputs]):
            self.n_iter_: Any = np.max(counts).item()
        return self

    def _adopt_outputs(self, outputs: list[Self]) -> None:
        """The first one's model reads the inputs for them all."""
        self.outputs_ = outputs
        for name in ("_state", "_settled", "n_features_in_", "feature_names_in_"):
            if name in vars(outputs[0]):
                setattr(self, name, vars(outputs[0])[name])

    def _data_of(
        self, training: Training, is_category: list[bool], y: Data, groups: Data, time: Data
    ) -> Arguments:
        return (
            training.samples,
            list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None,
            [column for column, own in enumerate(is_category) if own],
            title if isinstance(title := getattr(y, "name", None), str) and title else "target",
            training.classes,
            training.targets,
            training.weights,
            training.offsets,
            [] if groups is None else _samples.first_rows_of_groups(groups, training.rows),
            None if time is None else _samples.as_times(time, training.rows),
            training.other_outputs,
            training.validation_rows,
        )

    def _train(self, data: Arguments, training: Training) -> None:
        with (
            self._messages() as messages,
            progress_bar(type(self).__name__, bool(self.verbose)) as bar,
        ):
            model, stopped, results = _engine.fit(
                _engine.TrainingData(*data),
                training.options,
                training.start,
                training.memory,
                training.detailed,
                training.after_epoch,
                training.validation_loss,
                self._threads(),
                bar,
                messages,
            )
            self._adopt(model)
            self._finish(Trained(stopped, results), training)

    # Predicting

    def _samples(self, X: Data) -> Samples:
        inputs = self._fitted.inputs
        X = self._standardized(X)
        if _samples.is_frame(X):
            X = _samples.in_order(X, getattr(self, "feature_names_in_", None))
            validate_data(self, X, reset=False, skip_check_array=True)
            return _samples.samples_for(inputs, X, self)
        samples = _samples.samples_for(inputs, X, self)
        shaped = X if hasattr(X, "shape") or isinstance(samples, list) else samples
        validate_data(self, shaped, reset=False, skip_check_array=True)
        return samples

    def _is_on_gpu(self) -> bool:
        device = getattr(self, "device", "cpu")
        if device not in DEVICES:
            raise unsupported(self, "device", "'cpu' or 'cuda'")
        return device == "cuda"

    def _predict(self, X: Data, output: Output) -> Array:
        fitted = self._fitted
        on_gpu = self._is_on_gpu()
        # scikit-learn's checks take several times as long as one row's prediction, so a plain
        # array meets them only if the engine refuses it.
        if type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f" and fitted.inputs.is_plain:
            try:
                if rows := len(X):
                    threads = self._threads() if rows > 1 else 0
                    return fitted.model.predict(X, output, threads, on_gpu, Messages())
            except (ValueError, TypeError):
                pass
        with self._messages() as messages:
            return fitted.model.predict(self._samples(X), output, self._threads(), on_gpu, messages)


@estimator
class ScalingEstimator(Estimator):
    scale: str | None = option("scale", None, SCALED)


def format_label(label: object) -> str:
    """A float32 is spelt as the double that training saw."""
    return str(float(label) if isinstance(label, np.floating) else label)


def explain_row(
    model: _engine.Model,
    row: Samples,
    label: object,
    rate: float | None,
    lang: Language,
    block: int | None = None,
    head: int = 0,
) -> Worksheet:
    if rate is not None and (label is None or not rate > 0):
        raise ValueError("rate must be more than 0, and needs a label")
    messages = Messages()
    labels = [] if label is None else [format_label(label)]
    sheet = _engine.explain_row(model, row, labels, rate, block, head, messages)
    messages.warn(stacklevel=3)
    return Worksheet(sheet, lang)
