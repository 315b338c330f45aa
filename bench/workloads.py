"""What is measured, against whom, and the goals."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import datasets
from datasets import HOME, ROOT

US = "Workings"
TRAIN = [f"{ROOT}/build/workings", "train", "--json", f"--output={HOME}/model.safetensors"]


@dataclass
class Workload:
    title: str
    # (runner, seed, threads) -> a command that prints what `workings train --json` does
    command: Callable[[str, int, int], list[str]]
    goals: dict[str, float | None]  # each peer, and how many times faster we must be
    per: int = 1  # the time is divided by this many epochs
    whole_process: bool = False
    most_megabytes: float | None = None


def mlp(data: str, *options: str) -> Callable[[str, int, int], list[str]]:
    def command(runner: str, seed: int, threads: int) -> list[str]:
        shared = [*options, f"--seed={seed}", f"--threads={threads}"]
        if runner == US:
            return [*TRAIN, *datasets.arguments(data), *shared]
        python = f"{HOME}/torch/bin/python" if runner == "PyTorch" else sys.executable
        return [python, f"{ROOT}/bench/mlp_peer.py", runner, data, *shared]

    return command


def iris(runner: str, seed: int, threads: int) -> list[str]:
    table = f"{ROOT}/examples/iris.csv"
    if runner == US:
        return [*TRAIN, table, f"--seed={seed}", f"--threads={threads}"]
    return [sys.executable, f"{ROOT}/bench/iris_peer.py", table, str(seed)]


WORKLOADS = {
    "mlp-letter": Workload(
        "MLP, letter",
        mlp("letter", "--hidden=128,128", "--batch=64", "--epochs=30"),
        {"PyTorch": 3, "scikit-learn": 5},
    ),
    "mlp-fashion": Workload(
        "MLP, Fashion-MNIST, per epoch",
        mlp("fashion", "--hidden=256,128", "--batch=128", "--epochs=5"),
        {"PyTorch": 1.5, "scikit-learn": None},
        per=5,
        most_megabytes=400,
    ),
    "iris": Workload("iris, whole process", iris, {"scikit-learn": 20}, whole_process=True),
}
