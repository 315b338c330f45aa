"""Fits an estimator of Workings or scikit-learn, and prints what `workings train --json` would."""

import argparse
import json
import warnings
from typing import Any

import datasets
from fitting import mlp_for_all_epochs, one_row_seconds, seconds_of, whole_numbers

ROWS_TIMED = 2000


def make(args: argparse.Namespace) -> Any:
    import workings

    if args.model == "svm":
        return workings.SVC(C=args.C, gamma=args.gamma, cache_size=400)
    if args.model == "forest":
        # The command line always scores out of bag.
        return workings.RandomForestClassifier(args.trees, oob_score=True, random_state=args.seed)
    if args.model == "logistic":
        return workings.LogisticRegression(C=args.C, tol=1e-6, max_iter=10_000)
    from sklearn import neural_network

    package = neural_network if args.runner == "scikit-learn" else workings
    return mlp_for_all_epochs(package.MLPClassifier, args)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner")
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--hidden", type=whole_numbers)
    for name in ("--batch", "--epochs", "--trees", "--seed", "--threads"):
        parser.add_argument(name, type=int)
    for name in ("--C", "--gamma"):
        parser.add_argument(name, type=float)
    parser.add_argument("--one-row", action="store_true", help="time a prediction, not the fit")
    args = parser.parse_args()
    data, model = datasets.load(args.data), make(args)
    warnings.simplefilter("ignore")  # stopping at max_iter is intended
    seconds = seconds_of(model.fit, data.x, data.y)
    if args.one_row:
        seconds = one_row_seconds(model, data.test_x[:ROWS_TIMED])
    accuracy = model.score(data.test_x, data.test_y)
    print(json.dumps({"fit_seconds": seconds, "metrics": {"accuracy": accuracy}}))


if __name__ == "__main__":
    main()
