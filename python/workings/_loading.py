import json
import os
from typing import Any

from workings import (
    _auto,
    _boosting,
    _clusters,
    _engine,
    _forests,
    _linear,
    _networks,
    _svm,
    _trees,
)
from workings._base import Estimator
from workings._fitted import Fitted
from workings._parameters import Options, parameters_from
from workings._worksheet import Path

# For classification, and for regression.
BY_KIND: dict[str, tuple[type[Estimator], type[Estimator]]] = {
    "mlp": (_networks.MLPClassifier, _networks.MLPRegressor),
    "cnn": (_networks.MLPClassifier, _networks.MLPRegressor),
    "kan": (_networks.KANClassifier, _networks.KANRegressor),
    "moe": (_networks.MoEClassifier, _networks.MoERegressor),
    "transformer": (_networks.TransformerClassifier, _networks.TransformerRegressor),
    "ensemble": (_auto.AutoClassifier, _auto.AutoRegressor),
    "tree": (_trees.DecisionTreeClassifier, _trees.DecisionTreeRegressor),
    "forest": (_forests.RandomForestClassifier, _forests.RandomForestRegressor),
    "boost": (_boosting.HistGradientBoostingClassifier, _boosting.HistGradientBoostingRegressor),
}
BY_TYPE: dict[str, type[Estimator]] = {
    "c_svc": _svm.SVC,
    "nu_svc": _svm.NuSVC,
    "epsilon_svr": _svm.SVR,
    "nu_svr": _svm.NuSVR,
    "one_class": _svm.OneClassSVM,
    "perceptron": _linear.Perceptron,
    "logistic": _linear.LogisticRegression,
    "linear-svm": _linear.LinearSVC,
    "kmeans": _clusters.KMeans,
}


def _least_squares(options: Options, rows: int) -> tuple[type[Estimator], dict[str, Any]]:
    l1, l2 = (float(options.get(name, 0)) for name in ("l1", "l2"))
    if l1 and l2:
        return _linear.ElasticNet, {"alpha": l1 + l2, "l1_ratio": l1 / (l1 + l2)}
    if l2:
        return _linear.Ridge, {"alpha": l2 * rows}
    return _linear.Lasso if l1 else _linear.LinearRegression, {}


def load(path: Path) -> Any:
    """A fitted estimator, from a file that `save` or the command line wrote, or a LIBSVM model.

    It has the parameters that the file records, and defaults for the rest.
    """
    os.stat(path)  # for Python's own error
    model = _engine.Model.load(os.fspath(path))
    document = Fitted(model).document
    training = document.get("training", {})
    options = training.get("options", {})
    more: dict[str, Any] = {}
    if model.kind == "linear":
        cls, more = _least_squares(options, training.get("rows", 0))
    elif model.kind in BY_KIND:
        cls = BY_KIND[model.kind][json.loads(model.schema())["target"]["task"] == "regression"]
    else:
        cls = BY_TYPE[document.get("type", model.kind)]
    if model.kind == "svm":
        options = options | {"kernel": document["kernel"]}
        more = {"probability": True} if model.gives_probabilities else {}
    if training and "scale" not in options:
        # The command line's default, which in format 1 was the z-score.
        options = options | {"scale": "zscore" if "textbook" in options else "robust"}
    if model.kind == "linear-svm" and float(options.get("l1-ratio", 0)) == 0:
        more["penalty"] = "l2"
    if options.get("max-features") == str(_trees.ALL_FEATURES):
        more["max_features"] = None
    parameters: dict[str, Any] = parameters_from(cls, options) | more
    loaded = cls(**parameters)
    loaded._adopt(model)
    return loaded
