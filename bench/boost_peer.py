"""Boosts 100 trees of 31 leaves on made-up arrays, and prints what `workings train --json` would.

All three libraries are called from Python, so that they start from the same rows in memory.
"""

import argparse
import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitting import seconds_of

TREES, LEAVES, RATE = 100, 31, 0.1
LEVELS = (2, 3, 5, 10, 20, 30, 50, 100, 150, 250)


def numbers(rows: int, columns: int, random: np.random.Generator) -> tuple[Any, NDArray[Any]]:
    """Gaussian columns. The logit is made of sines and products of the first 12."""
    x = random.standard_normal((rows, columns), dtype=np.float32)
    return x, np.sin(2 * x[:, :6]).sum(1) + (x[:, 6:9] * (1 + x[:, 9:12])).sum(1)


def mixed(rows: int, columns: int, random: np.random.Generator) -> tuple[Any, NDArray[Any]]:
    """Half of the columns are categories, in which some levels are far commoner than others."""
    x, logit = numbers(rows, columns // 2, random)
    frame = pd.DataFrame(x).add_prefix("number")
    for c in range(columns // 2):
        levels = LEVELS[c % len(LEVELS)]
        codes = (levels * random.random(rows) ** 2).astype(np.int16)
        if c < len(LEVELS):
            logit += 0.5 * np.random.default_rng(c).standard_normal(levels)[codes]
        frame[f"category{c}"] = pd.Categorical.from_codes(codes, pd.RangeIndex(levels))
    return frame, logit


def make_data(args: argparse.Namespace, rows: int, part: int) -> tuple[Any, NDArray[Any]]:
    random = np.random.default_rng([args.seed, part])
    if args.classes > 2:
        centres = np.random.default_rng(0).standard_normal((args.classes, args.columns))
        y = random.integers(args.classes, size=rows)
        return (centres[y] + random.standard_normal((rows, args.columns))).astype(np.float32), y
    x, logit = (mixed if args.categorical else numbers)(rows, args.columns, random)
    return x, (logit + 2 * random.standard_normal(rows) > 0).astype(np.int32)


def make_model(args: argparse.Namespace) -> Any:
    """Each library gets λ = 1 and its own default for the size of a leaf."""
    if args.runner == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(
            num_leaves=LEAVES, learning_rate=RATE, n_estimators=TREES, reg_lambda=1, verbose=-1
        )
    if args.runner == "XGBoost":
        from xgboost import XGBClassifier

        return XGBClassifier(
            tree_method="hist",
            grow_policy="lossguide",
            max_depth=0,
            max_leaves=LEAVES,
            learning_rate=RATE,
            n_estimators=TREES,
            enable_categorical=True,
        )
    from workings import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(
        max_leaf_nodes=LEAVES,
        learning_rate=RATE,
        max_iter=TREES,
        l2_regularization=1,
        early_stopping=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", choices=["Workings", "LightGBM", "XGBoost"])
    for name in ("--rows", "--test-rows", "--columns", "--seed"):
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--categorical", action="store_true")
    args = parser.parse_args()
    x, y = make_data(args, args.rows, 0)
    # A first call loads libraries and starts threads, which is no part of the comparison.
    make_model(args).fit(x[:100], np.arange(100) % 2).predict(x[:100])
    model = make_model(args)
    fit_seconds = seconds_of(model.fit, x, y)
    del x, y
    x, y = make_data(args, args.test_rows, 1)
    times = {"fit_seconds": fit_seconds, "predict_seconds": seconds_of(model.predict, x)}
    print(json.dumps(times | {"metrics": {"accuracy": model.score(x, y)}}))


if __name__ == "__main__":
    main()
