"""Fits one of scikit-learn's simpler models, and prints what `workings train --json` would."""

import argparse
import json
from typing import Any

from sklearn import cluster, linear_model, tree

import datasets
from fitting import seconds_of


def make_model(args: argparse.Namespace) -> Any:
    if args.model == "perceptron":
        return linear_model.Perceptron(
            max_iter=args.epochs, tol=None, random_state=args.seed, n_jobs=args.threads
        )
    if args.model == "kmeans":
        return cluster.KMeans(args.clusters, n_init=args.starts, random_state=args.seed)
    if args.model == "tree":
        return tree.DecisionTreeClassifier(random_state=args.seed)
    return linear_model.LinearRegression()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["scikit-learn"])
    parser.add_argument("data")
    for name in ("--model", "--target"):
        parser.add_argument(name)
    for name in ("--epochs", "--clusters", "--starts", "--seed", "--threads"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()
    data = datasets.load(args.data)
    # A first call loads libraries and starts threads, which is no part of the comparison.
    make_model(args).fit(data.x[:200], data.y[:200])
    model = make_model(args)
    seconds = seconds_of(model.fit, data.x, data.y)
    score = float(model.score(data.test_x, data.test_y))
    metrics = {"kmeans": {"inertia": -score}, "linear": {"r2": score}}.get(
        args.model, {"accuracy": score}
    )
    print(json.dumps({"fit_seconds": seconds, "metrics": metrics}))


if __name__ == "__main__":
    main()
