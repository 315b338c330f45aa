"""Fits one SVM or logistic model with a peer, and prints what `workings train --json` would."""

import argparse
import importlib
import json
import time
from typing import Any

import datasets


def make_model(args: argparse.Namespace) -> Any:
    package = "sklearnex" if args.peer == "oneDAL" else "sklearn"
    if args.model == "logistic":
        return importlib.import_module(f"{package}.linear_model").LogisticRegression(C=args.C)
    svm = importlib.import_module(f"{package}.svm")
    if args.model == "linear-svm" or (args.kernel == "linear" and package == "sklearn"):
        return svm.LinearSVC(C=args.C)  # its fastest linear SVM, which is one against the rest
    return svm.SVC(C=args.C, kernel=args.kernel, gamma=args.gamma or "scale", cache_size=400)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["scikit-learn", "oneDAL"])
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--kernel", default="rbf")
    for name in ("--C", "--gamma", "--seed", "--threads"):
        parser.add_argument(name, type=float)
    args = parser.parse_args()
    data = datasets.load(args.data)

    def fit(rows: slice) -> Any:
        model = make_model(args)
        if args.peer == "oneDAL":
            model.set_params(n_jobs=int(args.threads))
        return model.fit(data.x[rows], data.y[rows])

    # A first call loads libraries and starts threads, which is no part of the comparison.
    fit(slice(500)).predict(data.test_x[:100])
    began = time.perf_counter()
    model = fit(slice(None))
    fitted = time.perf_counter()
    predicted = model.predict(data.test_x)
    times = {"fit_seconds": fitted - began, "predict_seconds": time.perf_counter() - fitted}
    print(json.dumps(times | {"metrics": {"accuracy": float((predicted == data.test_y).mean())}}))


if __name__ == "__main__":
    main()
