"""The benchmark's data: files for Workings, and the same rows as arrays for the peers."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build/bench"
FASHION = Path("/usr/share/datasets/fashion-mnist")
LETTER_TRAINING_ROWS = 16000


@dataclass
class Arrays:
    x: NDArray[np.float32]
    y: NDArray[np.int64]
    test_x: NDArray[np.float32]
    test_y: NDArray[np.int64]


def write_letter() -> None:
    """Letter Recognition (Slate and Frey, 1991), with its customary split."""
    import rdata

    source = HOME / "mlbench/usr/lib/R/site-library/mlbench/data/LetterRecognition.rda"
    table = rdata.read_rda(source, default_encoding="ascii")["LetterRecognition"]
    labels = table.pop("lettr")
    table = table.astype(int).assign(label=labels)
    table[:LETTER_TRAINING_ROWS].to_csv(HOME / "letter-train.csv", index=False)
    table[LETTER_TRAINING_ROWS:].to_csv(HOME / "letter-test.csv", index=False)


def arguments(name: str) -> list[str]:
    """How `workings train` is given this data."""
    if name == "fashion":
        return [
            f"{FASHION}/train-images-idx3-ubyte.gz",
            f"--labels={FASHION}/train-labels-idx1-ubyte.gz",
            f"--test={FASHION}/t10k-images-idx3-ubyte.gz",
            f"--test-labels={FASHION}/t10k-labels-idx1-ubyte.gz",
        ]
    if not (HOME / f"{name}-test.csv").exists():
        write_letter()
    return [f"{HOME}/{name}-train.csv", f"--test={HOME}/{name}-test.csv"]


def load_images(part: str) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    def read(kind: str, header: int) -> NDArray[np.uint8]:
        content = gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    images = np.divide(read("images-idx3", 16).reshape(-1, 784), 255, dtype=np.float32)
    return images, read("labels-idx1", 8).astype(np.int64)


def load(name: str) -> Arrays:
    """Tables are z-scored on their training rows; images are bytes / 255."""
    if name == "fashion":
        return Arrays(*load_images("train"), *load_images("t10k"))
    train, test = (
        np.loadtxt(HOME / f"{name}-{part}.csv", str, delimiter=",", skiprows=1)
        for part in ("train", "test")
    )
    x, test_x = train[:, :-1].astype(np.float32), test[:, :-1].astype(np.float32)
    classes = np.unique(train[:, -1])
    mean, deviation = x.mean(0), x.std(0)
    return Arrays(
        (x - mean) / deviation,
        np.searchsorted(classes, train[:, -1]),
        (test_x - mean) / deviation,
        np.searchsorted(classes, test[:, -1]),
    )
