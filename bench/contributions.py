"""Times TreeSHAP beside LightGBM's, and `explain` for one row of each default model."""

import sys
from functools import partial

import numpy as np
from lightgbm import LGBMRegressor

from boost_peer import LEAVES, RATE, TREES, numbers
from datasets import workings
from fitting import seconds_of
from public_tables import FOLDER, TABLES, split
from workings import HistGradientBoostingRegressor

LEAST_SPEEDUP = 2
MOST_SECONDS = 1
# The tables with the most columns, with free text, and with the most rows.
EXPLAINED = ("ames", "birds", "diamonds")
KINDS = ("mlp", "kan", "moe", "svm", "linear", "tree", "forest", "boost", "ensemble")


def least_seconds(work: "partial[object]", repeats: int = 3) -> float:
    return min(seconds_of(work) for _ in range(repeats))


def time_tree_shap() -> list[str]:
    random = np.random.default_rng(0)
    x, y = numbers(100_000, 28, random)
    ours = HistGradientBoostingRegressor(
        max_iter=TREES, max_leaf_nodes=LEAVES, learning_rate=RATE, early_stopping=False
    ).fit(x, y)
    theirs = LGBMRegressor(n_estimators=TREES, num_leaves=LEAVES, learning_rate=RATE, verbose=-1)
    theirs.fit(x, y)
    print("| rows | Workings | LightGBM | speed-up |\n|--:|--:|--:|--:|")
    missed = []
    for rows, repeats in ((10_000, 3), (100_000, 1)):
        own = least_seconds(partial(ours.contributions, x[:rows]), repeats)
        peer = least_seconds(partial(theirs.booster_.predict, x[:rows], pred_contrib=True), repeats)
        print(f"| {rows:,} | {own:.2f} s | {peer:.2f} s | {peer / own:.1f}× |", flush=True)
        if peer / own < LEAST_SPEEDUP:
            missed.append(f"TreeSHAP on {rows} rows")
    return missed


def time_one_row() -> list[str]:
    print("\n| table |", *(f"{kind} |" for kind in KINDS))
    print("|---|" + "--:|" * len(KINDS))
    missed = []
    for table in (table for table in TABLES if table.name in EXPLAINED):
        part = split(table)
        print(f"| {table.name} |", end="")
        for kind in KINDS:
            model = FOLDER / f"explained-{table.name}-{kind}.safetensors"
            own = "logistic" if kind == "linear" and not table.is_regression else kind
            workings(
                "train", part.train_file, "--target", table.target, "--model", own, "-o", model
            )
            seconds = least_seconds(partial(workings, "explain", model, part.test_file, "--row", 1))
            print(f" {seconds:.2f} |", end="", flush=True)
            if seconds > MOST_SECONDS:
                missed.append(f"{kind} on {table.name}")
        print()
    return missed


if __name__ == "__main__":
    if too_slow := time_tree_shap() + time_one_row():
        sys.exit(f"These missed their goals: {too_slow}.")
