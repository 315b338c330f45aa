"""Fits a forest or boosted trees with a peer, and prints what `workings train --json` would."""

import argparse
import importlib
import json
import time
from typing import Any

import datasets
from fitting import one_row_seconds


def forest(args: argparse.Namespace) -> tuple[float, dict[str, float]]:
    package = "sklearnex" if args.peer == "oneDAL" else "sklearn"
    kind = importlib.import_module(f"{package}.ensemble").RandomForestClassifier
    data = datasets.load(args.data)

    def fit(rows: slice) -> Any:
        model = kind(args.trees, random_state=args.seed, n_jobs=args.threads)
        return model.fit(data.x[rows], data.y[rows])

    # A first call loads libraries and starts threads, which is no part of the comparison.
    fit(slice(200)).predict(data.test_x[:10])
    began = time.perf_counter()
    model = fit(slice(None))
    seconds = time.perf_counter() - began
    if args.one_row:
        seconds = one_row_seconds(model, data.test_x[:300])
    return seconds, {"accuracy": model.score(data.test_x, data.test_y)}


def boost(args: argparse.Namespace) -> tuple[float, dict[str, float]]:
    import lightgbm
    import pandas as pd

    train, test = (
        pd.read_csv(datasets.HOME / f"{args.data}-{part}.csv") for part in ("train", "test")
    )
    y, test_y = train.pop("label"), test.pop("label")
    # Coded beforehand, since Workings' time leaves out its encoding too.
    categorical = list(train.select_dtypes(exclude="number"))
    for name in categorical:
        codes = {level: code for code, level in enumerate(train[name].dropna().unique())}
        train[name], test[name] = train[name].map(codes), test[name].map(codes)
    regression = pd.api.types.is_numeric_dtype(y)
    if not regression:
        y, test_y = y == y[0], test_y == y[0]
    x, test_x = train.to_numpy("float32"), test.to_numpy("float32")
    settings = {"objective": "regression" if regression else "binary", "verbosity": -1}
    settings |= {"num_leaves": args.leaves, "num_threads": args.threads, "seed": args.seed}

    def fit(rows: slice) -> Any:
        places = [list(train).index(name) for name in categorical]
        rows_in = lightgbm.Dataset(x[rows], y.to_numpy("float32")[rows], categorical_feature=places)
        return lightgbm.train(settings, rows_in, args.trees)

    fit(slice(200))
    began = time.perf_counter()
    model = fit(slice(None))
    seconds = time.perf_counter() - began
    predicted = model.predict(test_x)
    if regression:
        return seconds, {"r2": 1 - ((predicted - test_y) ** 2).mean() / test_y.var(ddof=0)}
    return seconds, {"accuracy": ((predicted > 0.5) == test_y).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["scikit-learn", "oneDAL", "LightGBM"])
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--one-row", action="store_true", help="time one row's prediction instead")
    for name in ("--trees", "--leaves", "--seed", "--threads"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()
    seconds, metrics = (boost if args.model == "boost" else forest)(args)
    print(json.dumps({"fit_seconds": seconds, "metrics": metrics}))


if __name__ == "__main__":
    main()
