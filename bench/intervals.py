"""How many test rows lie within the 90% prediction intervals, on public regressions."""

import sys

import numpy as np

from datasets import workings
from public_tables import FOLDER, TABLES, PublicTable, split

GOAL = (0.87, 0.93)
COMMANDS = (["train"], ["train", "--model", "boost"], ["compare"])


def measure(table: PublicTable) -> tuple[list[float], float]:
    """The coverage after each command, and how far the last one's widths differ."""
    part, model = split(table), FOLDER / "intervals.safetensors"
    truth = part.test[table.target].to_numpy()
    coverages = []
    for command in COMMANDS:
        workings(*command, part.train_file, "--target", table.target, "--time", "none", "-o", model)
        found = workings("predict", model, part.test_file, "--interval", 0.9)
        low, high = np.array(found["low"]), np.array(found["high"])
        coverages.append(float(np.mean((low <= truth) & (truth <= high))))
    return coverages, float(np.quantile(high - low, 0.9) / np.quantile(high - low, 0.1))


def main() -> None:
    print("| table |", *(f"`{' '.join(command)}` |" for command in COMMANDS), "widths |")
    print("|---|" + "--:|" * (len(COMMANDS) + 1))
    missed = []
    for table in (table for table in TABLES if table.is_regression):
        coverages, ratio = measure(table)
        print(f"| {table.name} |", *(f"{own:.1%} |" for own in coverages), f"{ratio:.1f}× |")
        missed += [table.name for own in coverages if not GOAL[0] <= own <= GOAL[1]]
    if missed:
        sys.exit(f"The coverage is not between {GOAL[0]:.0%} and {GOAL[1]:.0%} on {missed}.")


if __name__ == "__main__":
    main()
