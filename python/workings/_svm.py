from collections.abc import Callable
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import OutlierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from workings._base import DEVICES, RandomState
from workings._engine import Output
from workings._fitted import read_only
from workings._kernel_matrix import KernelMatrix
from workings._parameters import (
    FLAG,
    FLAG_OF_ITS_ABSENCE,
    estimator,
    one_of,
    option,
    same_words,
    unsupported,
)
from workings._samples import Array, Data
from workings._tasks import Classifier, ProbabilisticClassifier, Regressor
from workings._training import Trained, Training
from workings._worksheet import Path

KERNELS = same_words("linear", "poly", "rbf", "sigmoid", "exponential", "precomputed")
KERNELS_OF = {
    "gamma": ("poly", "rbf", "sigmoid", "exponential"),
    "degree": ("poly",),
    "coef0": ("poly", "sigmoid"),
}


@estimator
class Svm(KernelMatrix):
    kernel: str | Callable[..., Data] = option("kernel", "rbf", KERNELS)
    degree: int = option("degree", 3)
    gamma: float | str = option("gamma", "scale")
    coef0: float = option("coef0", 0.0)
    tol: float = option("tol", 1e-3)
    shrinking: bool = option("no-shrinking", True, FLAG_OF_ITS_ABSENCE)
    cache_size: float = option("cache-mb", 200)
    max_iter: int = option("most-iterations", -1)
    device: str = option("device", "cpu", DEVICES)

    _kind = "svm"
    _is_sparse = False  # whether it was fitted to a sparse matrix

    def _prepare(self, training: Training) -> None:
        options = training.options
        if self.max_iter == -1:
            del options["most-iterations"]
        for name, kernels in KERNELS_OF.items():
            if self.kernel not in kernels:
                del options[name]

    def _may_shift_inputs(self) -> bool:
        return self.kernel in ("linear", "rbf", "exponential")

    def _finish(self, trained: Trained, training: Training) -> None:
        self.support_ = trained.results["support"].astype(np.int32)[self._vector_order()]
        iterations = trained.results["pair_iterations"].astype(np.int32)
        self.n_iter_ = iterations if isinstance(self, Classifier) else int(iterations[0])
        self.fit_status_ = int(trained.stopped != "converged")
        self._is_sparse = isinstance(training.samples, tuple)
        self.shape_fit_ = (training.rows, self._matrix_width or self.n_features_in_)
        super()._finish(trained, training)

    def _as_fitted(self, values: Any) -> Any:
        """Sparse if the training data was, and read-only."""
        if not self._is_sparse and not sparse.issparse(values):
            return read_only(values)
        matrix = sparse.csr_array(values)
        read_only(matrix.data)
        return matrix

    def _vector_order(self) -> Array | slice:
        """From the model's to scikit-learn's."""
        return slice(None)

    def _decision_weights(self) -> Array:
        """A row for each decision, with each support vector's part in it."""
        return self._dual_coefficients()

    @property
    def support_vectors_(self) -> Any:
        """After any encoding and scaling. Empty for a kernel of your own; see `support_`."""
        if self._matrix_width:
            return np.empty((0, 0))
        return self._as_fitted(self._fitted.raw_points(self._vectors()))

    def _vectors(self) -> Any:
        """As the kernel sees them."""
        document, tensor = self._fitted.document, self._fitted.tensor
        if isinstance(vectors := document["vectors"], str):
            return tensor(vectors).astype(np.float64)[self._vector_order()]
        lists = tuple(tensor(vectors[name]) for name in ("values", "indices", "starts"))
        shape = (len(lists[2]) - 1, document["width"])
        return sparse.csr_array(lists, shape, dtype=np.float64)[self._vector_order()]

    @property
    def dual_coef_(self) -> Any:
        return self._as_fitted(self._dual_coefficients())

    def _dual_coefficients(self) -> Array:
        return self._fitted.tensor(self._fitted.document["coefficients"])[np.newaxis]

    def _biases(self) -> Array:
        return self._fitted.tensor(self._fitted.document["bias"])

    @property
    def intercept_(self) -> Array:
        if self._column_offsets is not None:
            shifts = self._decision_weights() @ self._column_offsets[self.support_]
            return read_only(self._biases() - shifts)
        if self._fitted.document["kernel"] != "linear" or self._fitted.offsets is None:
            return read_only(self._biases())
        return self._fitted.bias_for_raw_inputs(self._biases(), self.coef_)

    @property
    def n_support_(self) -> Array:
        return np.array([self.dual_coef_.shape[1]], np.int32)

    @property
    def coef_(self) -> Any:
        """A linear kernel's weights."""
        if self._fitted.document["kernel"] != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._as_fitted(np.asarray(self._decision_weights() @ self._vectors()))


def _gives_probabilities(svm: "SvmClassifier") -> bool:
    if svm.probability in (False, "deprecated"):
        raise AttributeError("predict_proba needs probability=True")
    return True


@estimator
class SvmClassifier(Classifier, Svm):
    probability: bool | str = option("probability", False, {**FLAG, "deprecated": None})
    decision_function_shape: str = one_of("ovr", "ovo")
    break_ties: bool = one_of(False, True)
    random_state: RandomState = option("seed", None)

    _balances_weights = False

    def save(self, path: Path) -> None:
        """Writes the model with its preprocessing; see `SVR.save`. No file holds `break_ties`."""
        if self._breaks_ties():
            raise unsupported(self, "break_ties", "only False into a file; a pickle keeps it")
        super().save(path)

    def _breaks_ties(self) -> bool:
        has_votes = not self._fitted.model.gives_probabilities and len(self.classes_) > 2
        return self.break_ties and has_votes

    def decision_function(self, X: Data) -> Array:
        """For two classes, a score that is positive for the second.

        For more, a score for each pair ("ovo"), or each class's votes and a fraction for their
        strength ("ovr").
        """
        scores = self._scores(X)
        if scores.ndim == 1:
            return scores
        places, signs = self._duels()
        scores = scores[:, places] * signs
        if self.decision_function_shape == "ovo":
            return scores
        first, second = np.eye(len(self.classes_))[np.array(self._pairs()).T]
        strengths = scores @ (first - second)
        votes = (scores > 0) @ first + (scores <= 0) @ second
        return np.asarray(votes + strengths / (3 * (np.abs(strengths) + 1)))

    def predict(self, X: Data) -> Array:
        """Each row's class: the likeliest if there are probabilities, and else by the votes."""
        if not self._breaks_ties():
            return super().predict(X)
        if self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        return np.asarray(self.classes_[self.decision_function(X).argmax(axis=1)])

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Array:
        """Each row's probability of each of `classes_`."""
        if not self._fitted.model.gives_probabilities:
            raise NotFittedError("the model was fitted with probability=False")
        return self._predict(X, Output.probabilities)

    predict_log_proba = available_if(_gives_probabilities)(
        ProbabilisticClassifier.predict_log_proba
    )

    def _class_weights(self, labels: Array, y: Array, weights: Array) -> Array:
        self.class_weight_ = super()._class_weights(labels, y, weights)
        return self.class_weight_

    def _finish(self, trained: Trained, training: Training) -> None:
        super()._finish(trained, training)
        if self.class_weight is None:
            self.class_weight_ = np.ones(len(self.classes_))

    # The model pairs the classes in an order of its own, and scikit-learn in sorted order.

    def _order(self) -> list[int]:
        return list(self._fitted.document.get("order", [1, 0]))

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _duels(self) -> tuple[Array, Array]:
        """For each sorted pair, its place among the model's, and whether that is turned round."""
        place_of = {pair: place for place, pair in enumerate(combinations(self._order(), 2))}
        places = [place_of.get(pair, place_of.get(pair[::-1])) for pair in self._pairs()]
        signs = np.array([1 if pair in place_of else -1 for pair in self._pairs()])
        return np.array(places), -signs if len(places) == 1 else signs

    def _vector_classes(self) -> Array:
        document = self._fitted.document
        if "counts" in document:
            return np.repeat(self._order(), document["counts"])
        return np.where(self._fitted.tensor(document["labels"]) > 0, *self._order())

    def _vector_order(self) -> Array:
        return np.argsort(self._vector_classes(), kind="stable")

    def _decision_weights(self) -> Array:
        classes = np.sort(self._vector_classes())
        dual = self._dual_coefficients()
        return np.array(
            [dual[j - 1] * (classes == i) + dual[i] * (classes == j) for i, j in self._pairs()]
        )

    def _dual_coefficients(self) -> Array:
        sizes = np.abs(np.atleast_2d(self._fitted.tensor(self._fitted.document["coefficients"])))
        classes = self._vector_classes()
        side_of = np.argsort(self._order())
        rows = np.arange(len(sizes))[:, np.newaxis]
        rivals = rows + (rows >= classes)
        own_rows = side_of[rivals] - (side_of[rivals] > side_of[classes])
        signs = np.where(classes < rivals, 1, -1) * (-1 if len(sizes) == 1 else 1)
        return np.asarray(signs * np.take_along_axis(sizes, own_rows, 0))[:, self._vector_order()]

    def _biases(self) -> Array:
        places, signs = self._duels()
        return np.asarray(super()._biases()[places] * signs)

    @property
    def n_support_(self) -> Array:
        return np.bincount(self._vector_classes(), minlength=len(self.classes_)).astype(np.int32)


@estimator
class SVC(SvmClassifier):
    """A support vector machine for classes, with the parameters of scikit-learn's.

    It also takes `scale`, and the kernel "exponential".
    """

    C: float = option("C", 1.0)


@estimator
class NuSVC(SvmClassifier):
    """`SVC` where, in place of `C`, at least the fraction `nu` of the rows are support vectors."""

    nu: float = option("nu", 0.5)


@estimator
class SVR(Regressor, Svm):
    """A support vector machine for regression, which ignores errors up to `epsilon`. See `SVC`."""

    C: float = option("C", 1.0)
    epsilon: float = option("epsilon", 0.1)


@estimator
class NuSVR(Regressor, Svm):
    """`SVR` with `nu`, the least fraction of support vectors, in place of `epsilon`."""

    C: float = option("C", 1.0)
    nu: float = option("nu", 0.5)


@estimator
class OneClassSVM(OutlierMixin, Svm):  # type: ignore[misc]
    """Learns what is normal. At most the fraction `nu` of the rows are outliers. See `SVC`."""

    nu: float = option("nu", 0.5)

    _centres_rows = False

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Takes every row of `X` as normal."""
        return self._fit(X, None, sample_weight)

    def predict(self, X: Data) -> Array:
        """1 for a normal row, and −1 for an outlier."""
        return np.where(self._predict(X, Output.classes) == 1, 1, -1)

    def decision_function(self, X: Data) -> Array:
        """Positive for a normal row."""
        return self._predict(X, Output.scores)[:, 0]

    def score_samples(self, X: Data) -> Array:
        """`decision_function` before `offset_` is taken away."""
        return np.asarray(self.decision_function(X) + self.offset_)

    def _engine_labels(self) -> Array:
        return np.array([-1, 1])

    @property
    def offset_(self) -> Array:
        return -self.intercept_

    def _may_shift_inputs(self) -> bool:
        """A linear kernel separates the rows from the origin."""
        return self.kernel != "linear" and super()._may_shift_inputs()

    def _prepare(self, training: Training) -> None:
        super()._prepare(training)
        training.options["one-class"] = "true"
        training.classes = ["-1", "1"]
