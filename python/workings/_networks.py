import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score
from sklearn.utils.metaestimators import available_if

from workings import _engine
from workings._base import DEVICES, SCALED, RandomState, ScalingEstimator, explain_row
from workings._epochs import Judge, Record
from workings._fitted import read_only
from workings._parameters import (
    FLAG,
    FLAG_OF_ITS_ABSENCE,
    LOSSES,
    estimator,
    one_of,
    option,
    positional_estimator,
    same_words,
    unsupported,
)
from workings._samples import Array, Data
from workings._tasks import Classifier, ProbabilisticClassifier, Regressor
from workings._training import Trained, Training
from workings._worksheet import Language, Worksheet

ACTIVATIONS = {"logistic": "sigmoid"} | same_words(*_engine.activations)
SOLVERS = {"sgd": "momentum"} | same_words("adam", "lbfgs", "adagrad", "rmsprop")
AUTO_BATCH = 200


def _learns_in_steps(network: "Network") -> bool:
    return network.solver != "lbfgs"


@estimator
class Network(ScalingEstimator):
    solver: str = option("optimizer", "adam", SOLVERS)
    alpha: float = option("alpha", 1e-4)
    batch_size: int | str = option("batch", "auto")
    learning_rate: str = one_of("constant", "invscaling", "adaptive")
    learning_rate_init: float = option("lr", 1e-3)
    power_t: float = 0.5
    max_iter: int = option("epochs", 200)
    shuffle: bool = option("no-shuffle", True, FLAG_OF_ITS_ABSENCE)
    random_state: RandomState = option("seed", None)
    tol: float = 1e-4
    warm_start: bool = one_of(False, True)
    momentum: float = 0.9
    nesterovs_momentum: bool = option("nesterov", True, FLAG)
    early_stopping: bool = one_of(False, True)
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = option("adam-decay", 0.999)
    epsilon: float = option("adam-epsilon", 1e-8)
    n_iter_no_change: float = 10
    max_fun: int = 15000
    l1: float = option("l1", 0.0)

    def _warm_up(self) -> int:
        return 0

    def _prepare(self, training: Training) -> None:
        for name in ("momentum", "beta_1", "validation_fraction"):
            self._require(name, lambda fraction: 0 <= fraction < 1, "0 or more, and less than 1")
        for name in ("tol", "power_t", "n_iter_no_change"):
            self._require(name, lambda number: number >= 0, "0 or more")
        if 0 in np.ravel(vars(self)["hidden_layer_sizes"]):
            raise unsupported(self, "hidden_layer_sizes", "sizes of 1 or more, or () for no layer")
        options = training.options
        options["momentum"] = str(self.beta_1 if self.solver == "adam" else self.momentum)
        if self.batch_size == "auto":
            options["batch"] = str(AUTO_BATCH)
        exact = self.solver == "lbfgs"
        if exact:
            del options["lr"], options["batch"]
            self._require("max_fun", lambda count: count >= 1, "1 or more")
            options["epochs"] = str(min(self.max_iter, self.max_fun))
        validates = self.early_stopping and not exact
        if validates:
            if training.partial:
                raise ValueError("partial_fit does not support early_stopping=True")
            options["holdout"] = str(self.validation_fraction)
        record = vars(self).get("_record") if training.start is not None else None
        self._record: Record = record or Record()
        if training.partial:
            training.memory = self._record.memory_for(
                [options.get(name) for name in ("optimizer", "lr", "grid")]
            )
            options["epochs"] = str(2**53)
        else:
            self._record = Record(self._record.losses, rows_seen=self._record.rows_seen)
        training.after_epoch = Judge(
            record=self._record,
            tol=self.tol,
            patience=self.n_iter_no_change,
            schedule=self.learning_rate if self.solver == "sgd" else "constant",
            first_rate=self.learning_rate_init,
            power=self.power_t,
            exact=exact,
            partial=training.partial,
            warm_up=self._warm_up(),
            score=(lambda *found: self._validation_score(training, *found)) if validates else None,
        )

    def _validation_score(self, training: Training, rows: Array, predictions: Array) -> float:
        if len(rows) < 2:
            raise unsupported(self, "validation_fraction", "one that sets at least two rows aside")
        targets = training.targets[rows]
        weights = None if training.weights is None else training.weights[rows]
        if training.classes:
            return float(np.average(targets == predictions, weights=weights))
        return float(r2_score(targets, predictions, sample_weight=weights))

    def _finish(self, trained: Trained, training: Training) -> None:
        judge, record = training.after_epoch, self._record
        assert isinstance(judge, Judge)
        self.n_iter_ = judge.epochs
        self.t_ = record.rows_seen
        self.loss_curve_ = record.losses
        self.loss_ = record.losses[-1]
        self.best_loss_ = None if record.scores else min(record.losses)
        self.validation_scores_ = record.scores or None
        self.best_validation_score_ = max(record.scores, default=None)
        if judge.epochs == int(training.options["epochs"]) and not judge.has_converged:
            message = f"Maximum iterations ({judge.epochs}) reached, and the loss is still falling"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)


# These two are no Networks: a dataclass would take Network's defaults from them, over a Kan's own.


class NetworkClassifier(ProbabilisticClassifier):
    _takes_several_outputs = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.target_tags.multi_output = False  # each of several columns must be 0 or 1
        return tags

    def _fit_each(self, X: Data, columns: list[Data], sample_weight: Data, **more: Any) -> Self:
        if not np.isin(columns, (0, 1)).all():
            raise ValueError("a network takes several columns of y only if each is 0 or 1")
        super()._fit_each(X, columns, sample_weight, classes=np.array([0, 1]), **more)
        self.classes_ = np.arange(len(columns))
        return self

    def predict_proba(self, X: Data) -> Array:
        """Each row's probability of each of `classes_`, or of each label if `y` had several."""
        found = np.asarray(super().predict_proba(X))
        return found[:, :, 1].T if "outputs_" in vars(self) else found

    @available_if(_learns_in_steps)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Data, y: Data, sample_weight: Data = None, classes: Data = None
    ) -> Self:
        """One more epoch, on these rows. The first call must list all the `classes`."""
        return self._partial_fit(X, y, classes, sample_weight)


class NetworkRegressor(Regressor):
    _takes_several_outputs = True

    def predict(self, X: Data) -> Array:
        """Each row's predicted value, as a float32 if `X` is an array of those."""
        values = super().predict(X)
        return values.astype(np.float32) if getattr(X, "dtype", None) == np.float32 else values

    @available_if(_learns_in_steps)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """One more epoch, on these rows."""
        return self._fit(X, y, sample_weight, partial=True)


@estimator
class Mlp(Network):
    init: str = option("init", "xavier", same_words("xavier", "auto", "fan_in", "kaiming", "lecun"))
    dropout: float = option("dropout", 0.0)
    batch_norm: bool = option("batch-norm", False, FLAG)
    residual: bool = option("residual", False, FLAG)
    device: str = option("device", "cpu", DEVICES)

    _kind = "mlp"

    def _prepare(self, training: Training) -> None:
        super()._prepare(training)
        if len(training.classes) == 2:  # scikit-learn has one output for them, and we have two
            training.options["double-output-l2"] = "true"

    def _dense_layers(self) -> list[tuple[Array, Array]]:
        """As scikit-learn has them: any batch norm folded in, and one output for two classes."""
        _ = self._sole_model
        tensor = self._fitted.tensor
        layers: list[tuple[Array, Array]] = []
        for layer in self._fitted.document["layers"]:
            if layer["type"] == "dense":
                weights = tensor(layer["weights"]).T
                layers.append((weights, tensor(layer.get("bias", [0.0] * weights.shape[1]))))
            elif layer["type"] == "batch_norm":
                factors = tensor(layer["scale"]) / np.sqrt(tensor(layer["variance"]) + 1e-5)
                weights, bias = layers.pop()
                shift = (bias - tensor(layer["mean"])) * factors + tensor(layer["shift"])
                layers.append((weights * factors, shift))
        weights, bias = layers[0]
        layers[0] = weights, self._fitted.bias_for_raw_inputs(bias, weights.T)
        weights, bias = layers[-1]
        if len(bias) == 2:
            layers[-1] = np.diff(weights), np.diff(bias)
        dtype = np.float32 if self._is_single_precision else np.float64
        return [(read_only(w.astype(dtype)), read_only(b.astype(dtype))) for w, b in layers]

    @property
    def coefs_(self) -> tuple[Array, ...]:
        """Each layer's weights, with a row for each of its inputs."""
        return tuple(weights for weights, _ in self._dense_layers())

    @property
    def intercepts_(self) -> tuple[Array, ...]:
        """Each layer's biases."""
        return tuple(bias for _, bias in self._dense_layers())

    @property
    def n_layers_(self) -> int:
        return len(self.coefs_) + 1

    @property
    def n_outputs_(self) -> int:
        return len(vars(self).get("outputs_") or self.intercepts_[-1])

    @property
    def out_activation_(self) -> str:
        if not isinstance(self, Classifier):
            return "exp" if getattr(self, "loss", "") in ("poisson", "gamma") else "identity"
        return "logistic" if self.n_outputs_ == 1 else "softmax"


@positional_estimator
class MLPClassifier(NetworkClassifier, Mlp):
    """A multi-layer perceptron for classes, with the parameters of scikit-learn's.

    It also takes `dropout`, `batch_norm`, `residual`, `l1`, `init`, `class_weight`, `scale` and
    `device`, and more activations and solvers.
    """

    hidden_layer_sizes: Sequence[int] | int = option("hidden", (100,))
    activation: str = option("activation", "relu", ACTIVATIONS)


@positional_estimator
class MLPRegressor(NetworkRegressor, Mlp):
    """A multi-layer perceptron for regression. See `MLPClassifier`."""

    loss: str = option("loss", "squared_error", LOSSES)
    hidden_layer_sizes: Sequence[int] | int = option("hidden", (100,))
    activation: str = option("activation", "relu", ACTIVATIONS)
    _: KW_ONLY
    quantile: float | None = option("quantile", None)


@positional_estimator
class Kan(Network):
    hidden_layer_sizes: Sequence[int] | int = option("hidden", (32,))
    _: KW_ONLY
    grid: Sequence[int] | int = option("grid", 5)
    order: int = option("order", 3)
    prune: float = option("prune", 0.0)
    dropout: float = option("dropout", 0.0)
    learning_rate_init: float = option("lr", 0.01)
    scale: str | None = option("scale", "robust", SCALED)

    _kind = "kan"

    def _warm_up(self) -> int:
        grids = np.size(self.grid)
        return self.max_iter * (grids - 1) // max(grids, 1)

    def _prepare(self, training: Training) -> None:
        if training.partial and np.size(self.grid) > 1:
            raise unsupported(self, "grid", "one size at a time in partial_fit")
        if training.partial and self.prune > 0:
            raise unsupported(self, "prune", "only 0 in partial_fit")
        super()._prepare(training)


@estimator
class KANClassifier(NetworkClassifier, Kan):
    """A Kolmogorov-Arnold network for classes: each edge is a learned curve.

    `grid` is the number of a curve's intervals, or several such in turn, which share `max_iter`.
    `order` is the splines' degree. `prune` removes the edges that vary less than this fraction of
    their layer's strongest. It trains as `MLPClassifier` does, but scales its inputs by default.
    """


@estimator
class KANRegressor(NetworkRegressor, Kan):
    """A Kolmogorov-Arnold network for regression. See `KANClassifier`."""

    loss: str = option("loss", "squared_error", LOSSES)
    quantile: float | None = option("quantile", None)


@positional_estimator
class Mixture(Network):
    hidden_layer_sizes: Sequence[int] | int = option("hidden", (100,))
    activation: str = option("activation", "relu", ACTIVATIONS)
    _: KW_ONLY
    n_experts: int = option("experts", 8)
    top_k: int = option("top-k", 2)
    balance: float = option("balance", 0.1)
    scale: str | None = option("scale", "robust", SCALED)

    _kind = "moe"


@estimator
class MoEClassifier(NetworkClassifier, Mixture):
    """A mixture of experts for classes.

    A gate routes each row to the `top_k` best of `n_experts` networks. `balance` weighs the loss
    that evens their load. It trains as `MLPClassifier` does, but scales its inputs by default.
    """


@estimator
class MoERegressor(NetworkRegressor, Mixture):
    """A mixture of experts for regression. See `MoEClassifier`."""

    loss: str = option("loss", "squared_error", LOSSES)
    quantile: float | None = option("quantile", None)


@estimator
class Transformer(Network):
    n_blocks: int = option("blocks", 3)
    n_heads: int = option("heads", 4)
    width: int = option("width", 32)
    feed_forward: str = option("feed-forward", "mlp", same_words("mlp", "kan", "moe"))
    hidden_layer_sizes: Sequence[int] | int | None = option("hidden", None)
    activation: str = option("activation", "relu", ACTIVATIONS)
    dropout: float = option("dropout", 0.0)
    grid: int = option("grid", 5)
    order: int = option("order", 3)
    n_experts: int = option("experts", 4)
    top_k: int = option("top-k", 2)
    balance: float = option("balance", 0.1)
    scale: str | None = option("scale", "robust", SCALED)

    _kind = "transformer"

    def _prepare(self, training: Training) -> None:
        super()._prepare(training)
        training.options["average-weights"] = "false"  # the stopping rules judge the last weights

    def explain(
        self,
        row: Data,
        *,
        label: object = None,
        rate: float | None = None,
        lang: Language = "en",
        block: int | None = None,
        head: int = 1,
    ) -> Worksheet:
        """As for any estimator. It shows one attention `head`, of one `block` or of all."""
        if head < 1 or (block is not None and block < 1):
            raise ValueError("block and head count from 1")
        place = None if block is None else block - 1
        model, cells = self._sole_model, self._one_row(row)
        return explain_row(model, cells, label, rate, lang, place, head - 1)


@estimator
class TransformerClassifier(NetworkClassifier, Transformer):
    """A Transformer for classes, in which each column is a token of `width` numbers.

    Each of its `n_blocks` has self-attention with `n_heads`, and then the `feed_forward` network:
    "mlp", "kan" or "moe". For "kan", `grid` and `order` are as in `KANClassifier`. For "moe",
    `n_experts`, `top_k` and `balance` are as in `MoEClassifier`. It trains as `MLPClassifier` does,
    but scales its inputs by default.
    """


@estimator
class TransformerRegressor(NetworkRegressor, Transformer):
    """A Transformer for regression. See `TransformerClassifier`."""

    loss: str = option("loss", "squared_error", LOSSES)
    quantile: float | None = option("quantile", None)
