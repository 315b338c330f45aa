"""Compares the textbook models with scikit-learn's on any tables, over five seeded splits.

Scores are accuracy or R².
"""

import argparse
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_svmlight_file
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from datasets import workings

SEEDS = range(5)
MEAN_SHORTFALL, WORST_SHORTFALL = 0.01, 0.04
PEERS: dict[str, tuple[str, ...]] = {
    "mlp": ("early stopping", "300 epochs"),
    "forest": ("RandomForest",),
    "boost": ("HistGradientBoosting",),
}


def read_frame(path: Path, layout: Any) -> pd.DataFrame:
    if layout["format"] == "libsvm":
        x, y = load_svmlight_file(path)
        return pd.DataFrame(x.toarray()).rename(columns=str).assign(label=y)
    return pd.read_csv(
        path,
        sep=layout["delimiter"],
        header=0 if layout["header"] else None,
        names=[column["name"] for column in layout["columns"]],
        skipinitialspace=True,
        na_values="?",
    )


def peer(name: str, x: pd.DataFrame, task: str, seed: int) -> Any:
    ending = "Classifier" if task == "classification" else "Regressor"
    if name == "HistGradientBoosting":  # it takes categories and missing cells as they are
        return getattr(ensemble, name + ending)(random_state=seed)
    numeric = list(x.select_dtypes("number"))
    encode = make_column_transformer(
        (SimpleImputer(strategy="median"), numeric),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    if name == "RandomForest":
        return make_pipeline(encode, getattr(ensemble, name + ending)(random_state=seed, n_jobs=-1))
    options = {"max_iter": 300, "random_state": seed, "early_stopping": name == "early stopping"}
    if task == "classification":
        model = MLPClassifier(**options)
    else:
        model = TransformedTargetRegressor(MLPRegressor(**options), transformer=StandardScaler())
    return make_pipeline(encode, StandardScaler(), model)


def scores(peers: dict[str, tuple[str, ...]], path: Path, target: str, *task: str) -> list[float]:
    """Means for each of our kinds, followed by its peers."""
    layout = workings("inspect", path)
    x = read_frame(path, layout)
    y = x.pop(target)
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    if not pd.api.types.is_numeric_dtype(y):
        y = pd.Series(pd.factorize(y)[0])
    lines = [line for line in path.read_text().splitlines() if line.strip()]
    head, rows = lines[: -len(x)], np.array(lines[-len(x) :])
    results: list[list[float]] = []
    for seed in SEEDS:
        is_test = np.random.default_rng(seed).permutation(len(x)) < len(x) / 5
        options = [f"--target={target}", f"--seed={seed}", *(f"--task={t}" for t in task)]
        results.append([])
        with TemporaryDirectory() as folder:
            train, test, saved = (Path(folder, name) for name in ("train", "test", "m"))
            train.write_text("\n".join([*head, *rows[~is_test]]))
            test.write_text("\n".join([*head, *rows[is_test]]))
            for kind, names in peers.items():
                preset = [] if kind == "forest" else ["--preset=textbook"]
                ours = workings(
                    "train", "--model", kind, *preset, train, "--test", test, "-o", saved, *options
                )
                results[-1].append(ours["metrics"].get("accuracy", ours["metrics"].get("r2")))
                for name in names:
                    model = peer(name, x, ours["task"], seed).fit(x[~is_test], y[~is_test])
                    results[-1].append(model.score(x[is_test], y[is_test]))
    return list(np.mean(results, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="FILE:TARGET[:TASK]")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # the peer's notes on reaching max_iter
    columns = [name for kind, names in PEERS.items() for name in (kind, *names)]
    print("| table |", " | ".join(f"`{c}`" if c in PEERS else c for c in columns), "|")
    print("|---|" + "--:|" * len(columns))
    rows = []
    for argument in args.tables:
        file, *rest = argument.split(":")
        rows.append(scores(PEERS, Path(file), *rest))
        title = ", ".join([Path(file).stem, *rest[1:]])
        print(f"| {title} |", " | ".join(f"{score:.3f}" for score in rows[-1]), "|", flush=True)
    table = pd.DataFrame(rows, columns=columns)
    print("| mean |", " | ".join(f"{score:.3f}" for score in table.mean()), "|")
    shortfalls = [table[list(names)].max(axis=1) - table[kind] for kind, names in PEERS.items()]
    met = all(s.mean() <= MEAN_SHORTFALL and s.max() <= WORST_SHORTFALL for s in shortfalls)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
