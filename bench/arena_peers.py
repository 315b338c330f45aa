"""The peers of the arena. Each gives its test loss, and the seconds that its fit alone took."""

import tempfile
import time
from typing import Any

import pandas as pd
from autogluon.tabular import TabularPredictor
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor

from public_tables import Split


def inputs_of(part: Split) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Text becomes categories, and dates become days."""
    rows = pd.concat([part.train, part.test]).drop(columns=part.table.target)
    for name in rows.select_dtypes(exclude=["number", "bool"]):
        if rows[name].dropna().str.match(r"\d+[-/]\d+[-/]\d+").all():
            dates = pd.to_datetime(rows[name])
            rows[name] = (dates - dates.min()) / pd.Timedelta(days=1)
        else:
            rows[name] = rows[name].fillna("missing").astype(str).astype("category")
    return rows[: len(part.train)], rows[len(part.train) :]


def run_estimator(model: Any, part: Split, names_categories: bool = False) -> tuple[float, float]:
    train, test = inputs_of(part)
    if names_categories:
        model.set_params(cat_features=list(train.select_dtypes("category")))
    began = time.perf_counter()
    model.fit(train, part.train[part.table.target])
    seconds = time.perf_counter() - began
    if part.table.is_regression:
        return part.loss(model.predict(test)), seconds
    return part.loss(model.predict_proba(test), model.classes_), seconds


def lightgbm(part: Split) -> tuple[float, float]:
    kind = LGBMRegressor if part.table.is_regression else LGBMClassifier
    return run_estimator(kind(verbose=-1), part)


def catboost(part: Split) -> tuple[float, float]:
    kind = CatBoostRegressor if part.table.is_regression else CatBoostClassifier
    return run_estimator(kind(silent=True, allow_writing_files=False), part, names_categories=True)


def autogluon(part: Split) -> tuple[float, float]:
    table = part.table
    if table.is_regression:
        problem, metric = "regression", "root_mean_squared_error"
    elif part.train[table.target].nunique() == 2:
        problem, metric = "binary", "roc_auc"
    else:
        problem, metric = "multiclass", "log_loss"
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(table.target, problem, metric, path=f"{folder}/m", verbosity=0)
        began = time.perf_counter()
        model.fit(part.train, time_limit=60, excluded_model_types=["FASTAI"])
        seconds = time.perf_counter() - began
        # It goes on without a model that fails, which would make it an easier peer.
        failures = model.model_failures()
        if len(failures) and (failures["exc_type"] != "TimeLimitExceeded").any():
            raise RuntimeError(f"Some of AutoGluon's models failed:\n{failures}")
        if table.is_regression:
            return part.loss(model.predict(part.test)), seconds
        probabilities = model.predict_proba(part.test)
        return part.loss(probabilities, probabilities.columns), seconds


PEERS = {"LightGBM": lightgbm, "CatBoost": catboost, "AutoGluon": autogluon}
