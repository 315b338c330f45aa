"""An SVM whose kernel is a precomputed matrix, or a function that computes one."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from workings import _engine
from workings._base import ScalingEstimator
from workings._engine import Output
from workings._outputs import UnavailableError
from workings._parameters import Options, unsupported
from workings._samples import Array, Data, Samples
from workings._training import Trained, Training


class KernelMatrix(ScalingEstimator):
    kernel: Any
    _matrix_width = 0  # the number of training rows, if it was fitted to a kernel matrix
    _function: tuple[Any, Data] | None = None  # a kernel function, and the training data
    _column_offsets: Array | None = None  # what is subtracted from each column of the matrix
    _centres_rows: ClassVar[bool] = True  # which needs dual coefficients that sum to 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @property
    def _sole_model(self) -> _engine.Model:
        if self._matrix_width:
            raise UnavailableError(
                "this needs a built-in kernel; pickle stores an SVM that has a kernel of your own"
            )
        return super()._sole_model

    def _options(self) -> Options:
        if not callable(self.kernel) and self.kernel != "precomputed":
            return super()._options()
        if self.scale is not None:
            raise unsupported(self, "scale", "only None, with a kernel of your own")
        named = type(self)(**self.get_params() | {"kernel": "linear"})
        return named._options() | {"kernel": "precomputed", "serial-numbers": "true"}

    def _numbered_matrix(self, X: Data) -> Array:
        """As in LIBSVM, each row of kernel values starts with its serial number.

        The values are centred, so that float32 does not blur their differences. That changes only
        the intercept.
        """
        values = X if self._function is None else self._function[0](X, self._function[1])
        values = values.toarray() if sparse.issparse(values) else values
        matrix = check_array(values, dtype=np.float64, estimator=self, input_name="X")
        rows, columns = matrix.shape
        if columns != (wanted := self._matrix_width or rows):
            raise ValueError(
                f"the kernel matrix has {columns} columns, and needs one for each of the "
                f"{wanted} training rows"
            )
        if self._column_offsets is None:
            means = matrix.mean(axis=0)
            self._column_offsets = means if self._centres_rows else np.full(columns, means.mean())
        centred = matrix - self._column_offsets
        if self._centres_rows:
            centred -= centred.mean(axis=1, keepdims=True)
        return np.hstack([np.arange(1, rows + 1)[:, np.newaxis], centred], dtype=np.float32)

    def _training_samples(self, X: Data) -> tuple[Samples, list[bool]]:
        self._matrix_width, self._column_offsets = 0, None
        self._function = (self.kernel, X) if callable(self.kernel) else None
        if self._function is None and self.kernel != "precomputed":
            return super()._training_samples(X)
        samples = self._numbered_matrix(X)
        self._matrix_width = len(samples)
        return samples, []

    def _finish(self, trained: Trained, training: Training) -> None:
        if self._function is not None:
            del self.n_features_in_
            if np.ndim(X := self._function[1]) == 2:
                validate_data(self, X, skip_check_array=True)
        elif self._matrix_width:
            self.n_features_in_ = self._matrix_width

    def _predict(self, X: Data, output: Output) -> Array:
        if not self._matrix_width:
            return super()._predict(X, output)
        with self._messages() as messages:
            matrix = self._numbered_matrix(X)
            return self._fitted.model.predict(matrix, output, self._threads(), False, messages)
