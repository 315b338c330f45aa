import json
import warnings
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from workings import _engine
from workings._base import ENDLESS_C, RandomState, ScalingEstimator
from workings._engine import Output
from workings._fitted import read_only
from workings._outputs import by_output
from workings._parameters import (
    FLAG,
    FLAG_OF_ITS_ABSENCE,
    LOSSES,
    estimator,
    one_of,
    option,
    positional_estimator,
    unsupported,
)
from workings._samples import Array, Data
from workings._tasks import Classifier, ProbabilisticClassifier, Regressor
from workings._training import Trained, Training, checked_parameters

L1_RATIOS = {"l1": 1, "l2": 0, None: 0}


class Linear(ScalingEstimator):
    """A row of weights and a bias for each score."""

    def _weights(self) -> Array:
        return self._fitted.tensor(self._fitted.document["weights"])

    def _biases(self) -> Array:
        stored = self._fitted.tensor(self._fitted.document["bias"])
        return self._fitted.bias_for_raw_inputs(stored, self._weights())

    def _assign(self, weights: Data, biases: Data) -> None:
        shape = self._weights().shape
        weights = checked_parameters(np.atleast_2d(weights), shape, "coef_")
        biases = checked_parameters(biases, shape[:1], "intercept_")
        if (offsets := self._fitted.offsets) is not None:
            biases = biases + weights @ offsets
        self._adopt(self._sole_model.with_parameters(np.column_stack([weights, biases]).ravel()))

    def _assign_weights(self, weights: Data) -> None:
        weights = weights.toarray() if sparse.issparse(weights) else weights
        if not self.__sklearn_is_fitted__():
            zeros = np.zeros(np.atleast_2d(weights).shape)
            blank = {"model": self._kind, "weights": zeros.tolist(), "bias": zeros[:, 0].tolist()}
            self._adopt(_engine.Model(json.dumps(blank).encode()))
        self._assign(weights, self._biases())


class LinearClassifier(Classifier, Linear):
    _shows_sparse = False

    def decision_function(self, X: Data) -> Array:
        """A score for each class or, for two, one that is positive for the second."""
        return self._scores(X)

    def sparsify(self) -> Self:
        """Makes `coef_` a sparse matrix."""
        check_is_fitted(self)
        self._shows_sparse = True
        return self

    def densify(self) -> Self:
        """Makes `coef_` an array again."""
        check_is_fitted(self)
        self._shows_sparse = False
        return self

    @property
    def coef_(self) -> Any:
        """The weights of the features, after any encoding and scaling."""
        weights = self._in_fitted_precision(self._weights())
        if not self._shows_sparse:
            return weights
        matrix = sparse.csr_array(weights)
        read_only(matrix.data)
        return matrix

    @coef_.setter
    def coef_(self, weights: Data) -> None:
        self._assign_weights(weights)

    @property
    def intercept_(self) -> Array:
        return self._in_fitted_precision(self._biases())

    @intercept_.setter
    def intercept_(self, biases: Data) -> None:
        self._assign(self._weights(), biases)

    def _forget(self) -> None:
        super()._forget()
        self._shows_sparse = False


class OneAgainstRest(LinearClassifier):
    def _apply_class_weights(self, training: Training, by_class: Array, combined: Array) -> None:
        if len(by_class) == 2:
            training.weights = combined
        else:  # each one-vs-rest unit weights only the rows of its own class
            training.options["positive-weights"] = ",".join(map(str, by_class.tolist()))


def _is_calibrated(model: "Perceptron") -> bool:
    return model.__sklearn_is_fitted__() and model._fitted.model.gives_probabilities


@estimator
class Perceptron(OneAgainstRest):
    """Rosenblatt's perceptron, with the parameters of scikit-learn's. It also takes `scale`."""

    penalty: None = one_of(None)
    alpha: float = one_of(1e-4)
    l1_ratio: float = one_of(0.15)
    fit_intercept: bool = option("no-bias", True, FLAG_OF_ITS_ABSENCE)
    max_iter: int = option("epochs", 1000)
    tol: float | None = option("least-gain", 1e-3)
    shuffle: bool = option("no-shuffle", True, FLAG_OF_ITS_ABSENCE)
    eta0: float = option("lr", 1.0)
    random_state: RandomState = option("seed", 0)
    early_stopping: bool = one_of(False)
    validation_fraction: float = one_of(0.1)
    n_iter_no_change: int = option("patience", 5)
    warm_start: bool = one_of(False, True)

    _kind = "perceptron"
    _balances_weights = False

    @available_if(_is_calibrated)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Array:
        """Only for a loaded model that the command line has calibrated."""
        return self._predict(X, Output.probabilities)

    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """One more epoch, on these rows. The first call must list all the `classes`."""
        return self._partial_fit(X, y, classes, sample_weight)

    def _may_shift_inputs(self) -> bool:
        return self.fit_intercept

    def _prepare(self, training: Training) -> None:
        training.options["keep-last"] = "true"
        if self.tol is None:
            del training.options["patience"]
        if training.partial:
            training.options["epochs"] = "1"

    def _finish(self, trained: Trained, training: Training) -> None:
        self.n_iter_ = trained.results["epochs"]
        earlier = getattr(self, "t_", 1.0) if training.partial else 1.0
        self.t_: float = earlier + self.n_iter_ * training.rows
        is_cut_short = self.n_iter_ == self.max_iter and trained.stopped != "converged"
        if is_cut_short and self.tol is not None and not training.partial:
            message = f"Maximum iterations ({self.max_iter}) reached, and mistakes remain"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)


@estimator
class Solved(ScalingEstimator):
    fit_intercept: bool = option("no-bias", True, FLAG_OF_ITS_ABSENCE)
    tol: float = option("tol", 1e-4)

    def _may_shift_inputs(self) -> bool:
        return self.fit_intercept


@positional_estimator
class LogisticRegression(ProbabilisticClassifier, LinearClassifier, Solved):
    """Logistic regression, with the parameters of scikit-learn's. It also takes `scale`.

    Every `solver` is the same one here, except that "liblinear" also regularizes the intercept.
    """

    penalty: str | None = one_of("deprecated", "l1", "l2", "elasticnet", None)
    _: KW_ONLY
    C: float = option("C", 1.0)
    l1_ratio: float | None = option("l1-ratio", 0.0)
    dual: bool = one_of(False, True)
    intercept_scaling: float = 1
    random_state: RandomState = None
    solver: str = one_of("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")
    max_iter: int = option("most-iterations", 100)
    warm_start: bool = one_of(False, True)

    _kind = "logistic"

    def _may_shift_inputs(self) -> bool:
        return self.solver != "liblinear" and super()._may_shift_inputs()

    def _prepare(self, training: Training) -> None:
        options = training.options
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise unsupported(self, "l1_ratio", "0 to 1, with penalty='elasticnet'")
        # As in scikit-learn, `penalty` overrules the other two.
        if self.penalty in L1_RATIOS:
            options["l1-ratio"] = str(L1_RATIOS[self.penalty])
        if self.penalty is None:
            options["C"] = str(ENDLESS_C)
        for name, option_name, default in (("l1_ratio", "l1-ratio", 0), ("C", "C", 1)):
            value = getattr(self, name)
            if value not in (None, default, np.inf) and value != float(options[option_name]):
                message = f"{name}={value} has no effect with penalty={self.penalty!r}"
                warnings.warn(message, stacklevel=4)
        if self.solver != "liblinear":
            return
        if len(training.classes) > 2:
            raise unsupported(self, "solver", "any other for more than two classes")
        if self.fit_intercept:
            self._require("intercept_scaling", lambda value: value > 0, "more than 0")
            options["bias-feature"] = str(self.intercept_scaling)

    def _finish(self, trained: Trained, training: Training) -> None:
        self.n_iter_ = np.array([trained.results["iterations"]], np.int32)
        self._is_single_precision &= self.solver != "liblinear"


@positional_estimator
class LinearSVC(OneAgainstRest, Solved):
    """A linear SVM for each class against the rest, with the parameters of scikit-learn's.

    It also takes `scale`.
    """

    penalty: str = option("l1-ratio", "l2", {"l2": None, "l1": "1"})
    loss: str = option("plain-hinge", "squared_hinge", {"squared_hinge": None, "hinge": "true"})
    _: KW_ONLY
    dual: bool | str = one_of("auto", False, True)
    C: float = option("C", 1.0)
    multi_class: str = one_of("ovr")
    intercept_scaling: float = option("bias-feature", 1)
    random_state: RandomState = option("seed", None)
    max_iter: int = option("most-iterations", 1000)

    _kind = "linear-svm"

    def _may_shift_inputs(self) -> bool:
        """The intercept is regularized."""
        return False

    def _prepare(self, training: Training) -> None:
        if self.loss == "hinge" and self.penalty == "l1":
            raise unsupported(self, "penalty", "only 'l2', with loss='hinge'")
        if not self.fit_intercept:
            del training.options["bias-feature"]

    def _finish(self, trained: Trained, training: Training) -> None:
        self.n_iter_ = trained.results["iterations"]
        self._is_single_precision = False


@estimator
class LeastSquares(Regressor, Solved, Linear):
    copy_X: bool = one_of(True, False)  # X is never written to
    positive: bool = option("nonnegative", False, FLAG)

    _kind = "linear"
    _takes_several_outputs = True

    @property
    @by_output(lambda rows: read_only(np.array(rows)))
    def coef_(self) -> Array:
        """The weights of the features, after any encoding and scaling."""
        return np.asarray(self._weights()[0])

    @coef_.setter
    def coef_(self, weights: Data) -> None:
        weights = weights.toarray() if sparse.issparse(weights) else weights
        if not self.__sklearn_is_fitted__() and len(np.atleast_2d(weights)) > 1:
            self._assign_to_outputs("coef_", [clone(self) for _ in weights], weights)
        elif "outputs_" in vars(self):
            weights = checked_parameters(weights, self.coef_.shape, "coef_")
            self._assign_to_outputs("coef_", self.outputs_, weights)
        else:
            self._assign_weights(weights)

    def _assign_to_outputs(self, name: str, outputs: list[Self], values: Data) -> None:
        for output, own in zip(outputs, values, strict=True):
            setattr(output, name, own)
        self._adopt_outputs(outputs)

    @property
    @by_output(lambda biases: read_only(np.array(biases)))
    def intercept_(self) -> Any:
        return float(self._biases()[0])

    @intercept_.setter
    def intercept_(self, bias: Data) -> None:
        if "outputs_" in vars(self):
            biases = checked_parameters(bias, self.intercept_.shape, "intercept_")
            self._assign_to_outputs("intercept_", self.outputs_, biases)
        else:
            self._assign(self._weights(), bias)


@estimator
class LinearRegression(LeastSquares):
    """Least squares, with the parameters of scikit-learn's. It also takes `scale`.

    With another `loss` it is Poisson, gamma or quantile regression.
    """

    tol: float = option("tol", 1e-6)
    loss: str = option("loss", "squared_error", LOSSES)
    quantile: float | None = option("quantile", None)


@positional_estimator
class Ridge(LeastSquares):
    """Least squares with the penalty `alpha` × ‖w‖² on their sum. See `LinearRegression`."""

    alpha: float = 1.0
    _: KW_ONLY
    max_iter: int | None = option("most-iterations", None)
    solver: str = one_of("auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga")
    loss: str = option("loss", "squared_error", LOSSES)
    quantile: float | None = option("quantile", None)
    random_state: RandomState = None

    def _prepare(self, training: Training) -> None:
        self._require("alpha", lambda alpha: alpha >= 0, "0 or more")
        weight = training.rows if training.weights is None else training.weights.sum()
        training.options["l2"] = str(self.alpha / weight)

    def _finish(self, trained: Trained, training: Training) -> None:
        self.n_iter_ = trained.results["iterations"] or None


@positional_estimator
class Lasso(LeastSquares):
    """Least squares with the penalty `alpha` × ‖w‖₁ on half their mean. See `LinearRegression`."""

    alpha: float = option("l1", 1.0)
    _: KW_ONLY
    precompute: bool = one_of(False, True)
    max_iter: int = option("most-iterations", 1000)
    warm_start: bool = one_of(False)
    random_state: RandomState = None
    selection: str = one_of("cyclic", "random")

    def _finish(self, trained: Trained, training: Training) -> None:
        self.n_iter_ = trained.results["iterations"]


@estimator
class ElasticNet(Lasso):
    """`Lasso` where only the fraction `l1_ratio` of `alpha` is on ‖w‖₁, and the rest on ½‖w‖²."""

    l1_ratio: float = 0.5

    def _prepare(self, training: Training) -> None:
        self._require("alpha", lambda alpha: alpha >= 0, "0 or more")
        self._require("l1_ratio", lambda fraction: 0 <= fraction <= 1, "0 to 1")
        training.options["l1"] = str(self.alpha * self.l1_ratio)
        training.options["l2"] = str(self.alpha * (1 - self.l1_ratio))
