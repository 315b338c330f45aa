"""Changes one part of the defaults at a time, and measures how the arena's test losses change."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from public_tables import FOLDER, TABLES, Split, run_workings, split

# The arena's own split is 0. `compare` takes long, so it gets fewer splits.
SEEDS = {"train": (9, 10, 11), "compare": (9,)}
# The tuned network's settings, under the preset that does not train again on all the rows.
ONE_RUN = (
    "--preset textbook --embedding 16 --max-categories 20 --init small --average-weights "
    "--schedule constant --lr 0.002 --weight-decay 0.5 --batch 128"
)
CHANGES = {
    "train --holdout 0 --threads 1 --preset tuned": {
        "no embedding of numbers": "--embedding 0",
        "no target encoding": "--max-categories 255",
        "no weight decay": "--weight-decay 0",
        "no moving average": "--average-weights=false",
        "the usual initialization": "--init auto",
        "no training on the validation rows": ONE_RUN,
        "dropout": "--dropout 0.2",
        "five members": "--members 5",
        "the textbook network": "--preset textbook",
    },
    "train --holdout 0 --threads 1 --model boost --preset tuned": {
        "every feature at every split": "--feature-fraction 1",
        "no noise in the gains": "--split-noise 0",
        "no penalty on categorical splits": "--category-penalty 0",
        "100 rounds at a rate of 0.1": "--trees 100 --lr 0.1",
        "a sample of the rows": "--subsample 0.7",
        "textbook boosting": "--preset textbook",
    },
    "compare --budget 3": {
        "the best single model": "--models tree,boost,mlp,forest",
        "a blend without boosting": "--models tree,mlp,forest,ensemble",
        "a blend without networks": "--models tree,boost,forest,ensemble",
        "a blend without forests": "--models tree,boost,mlp,ensemble",
    },
}


def log_losses(command: str) -> NDArray[np.float64]:
    """The logarithm of the test loss on each split of each table."""

    def run(part: Split) -> float:
        return run_workings(command, part, FOLDER / f"{part.train_file.stem}.safetensors")[0]

    parts = [split(table, seed) for table in TABLES for seed in SEEDS[command.split()[0]]]
    parts.sort(key=lambda part: -part.train.size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) if "--threads" in command else 1) as pool:
        return np.asarray(np.log(list(pool.map(run, parts))))


def main() -> None:
    """An argument picks the commands that contain it."""
    for command, changes in CHANGES.items():
        if not all(word in command for word in sys.argv[1:]):
            continue
        print(f"\n| `{command}` | options | loss | standard error |\n|---|---|--:|--:|")
        usual = log_losses(command)
        for name, options in changes.items():
            start = command.removesuffix("--preset tuned") if "--preset" in options else command
            rises = log_losses(f"{start} {options}") - usual
            if not rises.any():
                sys.exit(f"{options} changed nothing at all, so it cannot have been applied.")
            error = rises.std(ddof=1) / np.sqrt(len(rises))
            change = np.expm1(rises.mean())
            print(f"| {name} | `{options}` | {change:+.1%} | {error:.1%} |", flush=True)


if __name__ == "__main__":
    main()
