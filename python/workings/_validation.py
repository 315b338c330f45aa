"""The rows and the score by which boosting stops early."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import check_scoring
from sklearn.utils import _safe_indexing

from workings._engine import Output
from workings._frames import as_pandas
from workings._samples import Array, Data, in_order, is_frame
from workings._training import Training

MOST_SCORED_TRAINING_ROWS = 10_000


def stacked(first: Data, second: Data) -> Data:
    """The rows of one table, and then those of the other."""
    first, second = as_pandas(first), as_pandas(second)
    if np.shape(first)[1:] != np.shape(second)[1:]:
        raise ValueError(
            f"the validation data has the shape {np.shape(second)}, and the training data "
            f"{np.shape(first)}"
        )
    if sparse.issparse(first):
        return sparse.vstack([first, sparse.csr_array(second)])
    if not hasattr(first, "iloc"):
        return np.concatenate([first, second])
    import pandas as pd

    if not is_frame(first):
        return pd.concat([first, pd.Series(np.asarray(second), name=first.name)])
    second = in_order(second, first.columns) if is_frame(second) else pd.DataFrame(second)
    if not isinstance(second.columns, pd.RangeIndex) and list(second) != list(first):
        raise ValueError(f"X_val has the columns {list(second)}, and X has {list(first)}")
    joined = pd.concat([first, second.set_axis(first.columns, axis=1)], ignore_index=True)
    return joined.astype(dict.fromkeys(first.select_dtypes("category"), "category"))


def loss_by_scorer(owner: Any, training: Training) -> Callable[[Array, Array, Array], float]:
    """Minus the owner's `scoring`, from the predictions that the engine has for some rows."""
    scorer = check_scoring(owner, owner.scoring)
    X, y = as_pandas(training.given[0]), np.ravel(training.given[1])

    def loss(rows: Array, values: Array, probabilities: Array) -> float:
        probabilities = probabilities.reshape(len(rows), -1)
        if 2 * len(rows) > training.rows:
            some = slice(None, None, 1 + len(rows) // MOST_SCORED_TRAINING_ROWS)
            rows, values, probabilities = rows[some], values[some], probabilities[some]
        rows = rows.astype(np.intp)
        scored = _safe_indexing(X, rows)

        def predict(asked: Data, output: Output) -> Array:
            if asked is not scored:
                raise ValueError("during training, scoring may only predict the X that it is given")
            if output == Output.probabilities:
                return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))
            if output == Output.scores:
                logits = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
                return np.diff(logits) if logits.shape[1] == 2 else logits
            return values.astype(np.intp) if output == Output.classes else values

        so_far = copy(owner)
        so_far._predict = predict
        weights = {} if training.weights is None else {"sample_weight": training.weights[rows]}
        return -float(scorer(so_far, scored, y[rows], **weights))

    return loss
