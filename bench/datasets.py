"""The benchmark's data: files for Workings, and the same rows as arrays for the peers."""

import gzip
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build/bench"
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
# How many training images each data set has. Beyond 60,000, they are repeated.
IMAGES = {"fashion-first": 10_000, "fashion-x10": 600_000}
# The file in an R package, the target, and how many rows are for training.
TABLES = {
    "letter": ("mlbench/**/LetterRecognition.rda", "lettr", 16000),
    "shuttle": ("mlbench/**/Shuttle.rda", "Class", 43500),
    "spam": ("kernlab/**/spam.rda", "type", 3450),
    "adult": ("r/**/AdultUCI.rda", "income", 26049),
    "housing": ("r/**/california_housing.rds", "median_house_value", 16512),
}
SORTED = ("spam", "housing")
TENFOLD = "-x10"  # ends the name of a data set with ten times the training rows


@dataclass
class Arrays:
    x: NDArray[np.float32]
    y: NDArray[Any]  # classes from 0, or float32 values
    test_x: NDArray[np.float32]
    test_y: NDArray[Any]


def workings(*arguments: object) -> Any:
    command = [f"{ROOT}/build/workings", *map(str, arguments), "--json", "--quiet"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def write_table(name: str) -> None:
    import rdata

    pattern, label, training_rows = TABLES[name]
    source = next(HOME.glob(pattern))
    if source.suffix == ".rda":
        table = rdata.read_rda(source, default_encoding="ascii")[source.stem]
    else:
        table = rdata.read_rds(source, default_encoding="ascii")
    labels = table.pop(label)
    table = table.assign(label=labels).dropna(subset="label")
    if name in SORTED:
        table = table.iloc[np.random.default_rng(0).permutation(len(table))]
    table[:training_rows].to_csv(HOME / f"{name}-train.csv", index=False, float_format="%g")
    table[training_rows:].to_csv(HOME / f"{name}-test.csv", index=False, float_format="%g")


def write_sparse(rows: int = 100_000, columns: int = 1_000_000, filled: int = 50) -> None:
    """Made-up documents: word frequencies fall with rank, and a noisy plane gives the label."""
    random = np.random.default_rng(0)
    plane = random.normal(size=columns + 1)
    for part, count in (("train", rows), ("test", rows // 10)):
        with (HOME / f"sparse-{part}").open("w") as file:
            for _ in range(count):
                drawn = np.rint(columns ** random.random(2 * filled)).astype(int)
                words = np.sort(random.permutation(np.unique(drawn))[:filled])
                label = 1 if plane[words].sum() + random.normal() > 0 else -1
                print(label, *(f"{word}:{filled**-0.5:.4f}" for word in words), file=file)


def write_noise(name: str, rows: int = 50_000) -> None:
    """Ten columns, of three values each or all different, and a label of their noisy sum."""
    random = np.random.default_rng(0)
    for part in ("train", "test"):
        x = random.uniform(0, 3, (rows, 10))
        x = np.floor(x) + 0.5 if name == "three-values" else x
        label = x.sum(1) + random.normal(size=rows) > 15
        np.savetxt(HOME / f"{name}-{part}.csv", np.column_stack([x, label]), "%.9g", ",")


def write_noisy_letter(name: str) -> None:
    """One or ten copies of each training row, in which a third of the cells are moved by 1."""
    arguments("letter")
    random = np.random.default_rng(0)
    header, *rows = np.loadtxt(HOME / "letter-train.csv", str, delimiter=",")
    copies = np.tile(rows, (10 if name.endswith(TENFOLD) else 1, 1))
    steps = random.choice([-1, 0, 1], copies[:, :-1].shape, p=[1 / 6, 2 / 3, 1 / 6])
    copies[:, :-1] = np.clip(copies[:, :-1].astype(int) + steps, 0, 15)
    np.savetxt(HOME / f"{name}-train.csv", np.vstack([header, copies]), "%s", ",")
    shutil.copy(HOME / "letter-test.csv", HOME / f"{name}-test.csv")


def write_plane(name: str) -> None:
    """A regression on 50 Gaussian columns, whose target is a noisy plane."""
    random = np.random.default_rng(0)
    plane = random.normal(size=50)
    header = ",".join([*(f"x{c}" for c in range(len(plane))), "label"])
    for part, rows in (("train", 200_000 if name.endswith(TENFOLD) else 20_000), ("test", 5000)):
        x = random.normal(size=(rows, len(plane)))
        table = np.column_stack([x, x @ plane + random.normal(size=rows)])
        np.savetxt(HOME / f"{name}-{part}.csv", table, "%.5f", ",", header=header, comments="")


def write_csv(name: str) -> None:
    if name.startswith("noisy-letter"):
        write_noisy_letter(name)
    elif name.startswith("plane"):
        write_plane(name)
    else:
        (write_table if name in TABLES else write_noise)(name)


def function_rows(part: str) -> NDArray[np.float64]:
    """The KAN paper's example: x, y and exp(sin πx + y²)."""
    x, y = np.random.default_rng(int(part == "test")).uniform(-1, 1, (2, 1000))
    return np.column_stack([x, y, np.exp(np.sin(np.pi * x) + y**2)])


def write_images(name: str) -> None:
    for kind, header, size in (("images-idx3", 16, 784), ("labels-idx1", 8, 1)):
        content = gzip.decompress((FASHION / f"train-{kind}-ubyte.gz").read_bytes())
        cells = np.resize(np.frombuffer(content, np.uint8, offset=header), IMAGES[name] * size)
        start = content[:4] + IMAGES[name].to_bytes(4) + content[8:header]
        (HOME / f"{name}-{kind}").write_bytes(start + cells.tobytes())


def arguments(name: str) -> list[str]:
    """How `workings train` is given this data."""
    fashion_test = [
        f"--test={FASHION}/t10k-images-idx3-ubyte.gz",
        f"--test-labels={FASHION}/t10k-labels-idx1-ubyte.gz",
    ]
    if name == "fashion":
        labels = f"--labels={FASHION}/train-labels-idx1-ubyte.gz"
        return [f"{FASHION}/train-images-idx3-ubyte.gz", labels, *fashion_test]
    if name in IMAGES:
        if not (HOME / f"{name}-labels-idx1").exists():
            write_images(name)
        return [f"{HOME}/{name}-images-idx3", f"--labels={HOME}/{name}-labels-idx1", *fashion_test]
    if name == "sparse":
        if not (HOME / "sparse-test").exists():
            write_sparse()
        return [f"{HOME}/sparse-train", f"--test={HOME}/sparse-test"]
    if name == "function":
        for part in ("train", "test"):
            np.savetxt(HOME / f"function-{part}.csv", function_rows(part), delimiter=",")
    if not (HOME / f"{name}-test.csv").exists():
        write_csv(name)
    return [f"{HOME}/{name}-train.csv", f"--test={HOME}/{name}-test.csv"]


def load_images(part: str) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    def read(kind: str, header: int) -> NDArray[np.uint8]:
        content = gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    images = np.divide(read("images-idx3", 16).reshape(-1, 784), 255, dtype=np.float32)
    return images, read("labels-idx1", 8).astype(np.int64)


def load(name: str) -> Arrays:
    """Tables are z-scored on their training rows; images are bytes / 255."""
    if name.startswith("fashion"):
        images, labels = load_images("train")
        if name in IMAGES:
            rows = np.arange(IMAGES[name]) % len(labels)
            images, labels = images[rows], labels[rows]
        return Arrays(images, labels, *load_images("t10k"))
    if name == "function":
        train, test = (function_rows(part).astype(np.float32) for part in ("train", "test"))
        return Arrays(train[:, :-1], train[:, -1], test[:, :-1], test[:, -1])
    train, test = (
        np.loadtxt(HOME / f"{name}-{part}.csv", str, delimiter=",", skiprows=1)
        for part in ("train", "test")
    )
    x, test_x = train[:, :-1].astype(np.float32), test[:, :-1].astype(np.float32)
    classes = np.unique(train[:, -1])
    y, test_y = (
        labels.astype(np.float32) if name.startswith("plane") else np.searchsorted(classes, labels)
        for labels in (train[:, -1], test[:, -1])
    )
    mean, deviation = x.mean(0), x.std(0)
    return Arrays((x - mean) / deviation, y, (test_x - mean) / deviation, test_y)
