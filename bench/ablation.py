"""Changes one part of the defaults at a time, and measures how the arena's test losses change."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from public_tables import FOLDER, TABLES, Split, geometric_mean, run_workings, split

SEED = 4  # no default was chosen on this split
CHANGES = {
    "train --holdout 0 --threads 1 --preset tuned": {
        "no embedding of numbers": "--embedding 0",
        "no target encoding": "--max-categories 255",
        "no dropout": "--dropout 0",
        "no weight decay": "--weight-decay 0",
        "no moving average": "--average-weights=false",
        "the usual initialization": "--init auto",
        "no training on the validation rows": "--early-stopping",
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
        "textbook boosting on a sample of the rows": "--preset textbook --subsample 0.7",
    },
    "compare --budget 3": {
        "the best single model": "--models tree,boost,mlp,forest",
        "a blend without boosting": "--models tree,mlp,forest,ensemble",
        "a blend without networks": "--models tree,boost,forest,ensemble",
        "a blend without forests": "--models tree,boost,mlp,ensemble",
    },
}


def mean_loss(command: str) -> float:
    def run(part: Split) -> float:
        return run_workings(command, part, FOLDER / f"{part.train_file.stem}.safetensors")[0]

    parts = [split(table, SEED) for table in TABLES]
    parts.sort(key=lambda part: -part.train.size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) if "--threads" in command else 1) as pool:
        return geometric_mean(pool.map(run, parts))


def main() -> None:
    """An argument picks the commands that contain it."""
    for command, changes in CHANGES.items():
        if not all(word in command for word in sys.argv[1:]):
            continue
        print(f"\n| `{command}` | options | loss |\n|---|---|--:|")
        usual = mean_loss(command)
        for name, options in changes.items():
            start = command.removesuffix("--preset tuned") if "--preset" in options else command
            change = mean_loss(f"{start} {options}") / usual - 1
            print(f"| {name} | `{options}` | {change:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
