"""Other libraries' models, written out as the JSON of a model typed by hand."""

import json
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from workings import _engine, _torch
from workings._base import Estimator, explain_row, format_label
from workings._fitted import Fitted
from workings._samples import Data, in_order, is_frame, one_row
from workings._worksheet import Language, Worksheet

Document = dict[str, Any]


def _network(mlp: Any) -> Document:
    classifies = hasattr(mlp, "classes_")
    if mlp.out_activation_ == "exp" or (mlp.out_activation_ != "softmax" and mlp.n_outputs_ > 1):
        raise ValueError("only a network that gives one class, or one value, can be explained")
    layers: list[Document] = []
    for weights, bias in zip(mlp.coefs_, mlp.intercepts_, strict=True):
        if layers:
            layers.append({"type": "sigmoid" if mlp.activation == "logistic" else mlp.activation})
        layers.append({"type": "dense", "weights": weights.T.tolist(), "bias": bias.tolist()})
    if mlp.out_activation_ == "logistic":
        # sigmoid(z) is the second of softmax(0, z).
        layers[-1]["weights"].insert(0, [0] * len(mlp.coefs_[-1]))
        layers[-1]["bias"].insert(0, 0)
    return {
        "model": "network",
        "loss": "cross_entropy" if classifies else "squared",
        "layers": layers,
    }


def _machine(svm: Any) -> Document:
    if svm.kernel not in ("linear", "poly", "rbf", "sigmoid"):
        raise ValueError(f"an SVM with the kernel {svm.kernel!r} cannot be explained")
    vectors, dual = (
        part.toarray() if sparse.issparse(part) else part
        for part in (svm.support_vectors_, svm.dual_coef_)
    )
    document = {"model": "svm", "kernel": svm.kernel, "vectors": vectors.tolist()}
    if svm.kernel != "linear":
        document["gamma"] = float(svm._gamma)  # what "scale" came to has no public name
    if svm.kernel in ("poly", "sigmoid"):
        document["coef0"] = float(svm.coef0)
    if svm.kernel == "poly":
        document["degree"] = int(svm.degree)
    if len(svm.intercept_) > 1:
        return document | {
            "order": list(range(len(svm.classes_))),
            "counts": svm.n_support_.tolist(),
            "coefficients": dual.tolist(),
            "bias": svm.intercept_.tolist(),
        }
    document["bias"] = float(svm.intercept_[0])
    if not hasattr(svm, "classes_"):
        return document | {"type": "epsilon_svr", "coefficients": dual[0].tolist()}
    labels = np.where(dual[0] > 0, 1, -1)
    return document | {"labels": labels.tolist(), "coefficients": np.abs(dual[0]).tolist()}


def _schema(model: Any) -> Document:
    target: Document = {"name": "(target)", "task": "regression"}
    if hasattr(model, "classes_"):
        target |= {"task": "classification", "classes": list(map(format_label, model.classes_))}
    if not (names := list(getattr(model, "feature_names_in_", []))):
        numbered = {"width": model.n_features_in_, "first_index": 1, "centres": [0], "spreads": [1]}
        return {"columns": [], "header": False, "numbered_inputs": numbered, "target": target}
    inputs = [{"name": name, "type": "numeric", "fill": 0} for name in names]
    return {"columns": names, "header": True, "inputs": inputs, "target": target}


def _from_scikit_learn(model: Any) -> Document:
    from sklearn import neural_network, svm

    is_network = isinstance(model, (neural_network.MLPClassifier, neural_network.MLPRegressor))
    if not is_network and not isinstance(model, (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR)):
        raise TypeError(
            f"a {type(model).__name__} cannot be explained. A Workings estimator can, and so can "
            "scikit-learn's MLPs and SVMs, and PyTorch's nn.Sequential"
        )
    check_is_fitted(model)
    return (_network if is_network else _machine)(model) | {"schema": _schema(model)}


def _as_table(row: Data, names: Data) -> Data:
    if isinstance(row, Mapping):
        import pandas as pd

        row = pd.DataFrame([row])
    elif hasattr(row, "to_frame"):
        row = row.to_frame().T.infer_objects()
    if is_frame(row):
        return in_order(row, names)
    return row if sparse.issparse(row) else np.atleast_2d(row)


def _innermost(model: Any, row: Data, label: object) -> tuple[Any, Data, object]:
    """The model inside scikit-learn's wrappers, with the row and the label as it sees them."""
    if isinstance(model, FrozenEstimator):
        return _innermost(model.estimator, row, label)
    if hasattr(model, "named_steps"):
        if len(model) > 1:
            row = model[:-1].transform(_as_table(row, getattr(model, "feature_names_in_", None)))
        return _innermost(model[-1], row, label)
    if hasattr(model, "best_estimator_"):
        return _innermost(model.best_estimator_, row, label)
    if hasattr(model, "regressor_"):
        warnings.warn("the worksheet predicts the transformed target", stacklevel=3)
        if label is not None:
            label = float(np.ravel(model.transformer_.transform(np.array([[label]])))[0])
        return _innermost(model.regressor_, row, label)
    if hasattr(model, "calibrated_classifiers_"):
        count = len(model.calibrated_classifiers_)
        which = "the classifier" if count == 1 else f"the first of the {count} classifiers"
        warnings.warn(f"the worksheet shows {which} before calibration", stacklevel=3)
        return _innermost(model.calibrated_classifiers_[0].estimator, row, label)
    return model, row, label


def explain(
    model: Any, row: Data, *, label: object = None, rate: float | None = None, lang: Language = "en"
) -> Worksheet:
    """A model's prediction for one row, worked by hand. See an estimator's own `explain`.

    The model may also be one of scikit-learn's MLPs or SVMs, or a PyTorch `nn.Sequential`. Workings
    then computes with a copy of its weights. It looks inside a `Pipeline`, a fitted search, a
    `CalibratedClassifierCV` and a `TransformedTargetRegressor`.
    """
    model, row, label = _innermost(model, row, label)
    if isinstance(model, Estimator):
        return model.explain(row, label=label, rate=rate, lang=lang)
    if hasattr(model, "named_modules"):
        document, row = _torch.translate(model, row)
    else:
        document = _from_scikit_learn(model)
    fitted = Fitted(_engine.Model(json.dumps(document).encode()))
    cells = one_row(fitted.inputs, row)
    if not all(isinstance(cell, np.ndarray) and np.isfinite(cell) for cell in cells):
        raise ValueError("this model takes only numbers, and none may be missing")
    return explain_row(fitted.model, cells, label, rate, lang)
