"""Measures the test loss and the training time of Workings and its peers on twelve tables."""

import argparse
import csv
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import make_friedman1

from arena_peers import PEERS
from datasets import HOME, ROOT, workings
from public_tables import FOLDER, TABLES, Split, geometric_mean, run_workings, split

MLP, BOOST = "train --holdout 0", "train --model boost --holdout 0"
BUDGETS = {"compare --budget 1": 1, "compare --budget 3": 3, "compare --budget 10": 10}
BUDGETS["compare"] = 60
CONTESTANTS = [*PEERS, MLP, BOOST, *BUDGETS]
FIGURES = HOME / "arena.json"

Figures = dict[str, list[tuple[float, float]]]  # each contestant's loss and seconds on each table
Goal = tuple[str, float, float]  # what is measured, its value, and the most that it may be


def model_file(contestant: str, table: str) -> Path:
    return FOLDER / f"{table}-{CONTESTANTS.index(contestant)}.safetensors"


def measure(contestant: str) -> list[tuple[float, float]]:
    print(f"Running {contestant}", file=sys.stderr)
    if contestant in PEERS:
        return [PEERS[contestant](split(table)) for table in TABLES]
    return [
        run_workings(contestant, split(own), model_file(contestant, own.name)) for own in TABLES
    ]


def loss_ratios(figures: Figures, contestant: str, peer: str = "CatBoost") -> list[float]:
    return [a[0] / b[0] for a, b in zip(figures[contestant], figures[peer], strict=True)]


def total_seconds(figures: Figures, contestant: str) -> float:
    return sum(seconds for _, seconds in figures[contestant])


def goals_against_peers(figures: Figures) -> list[Goal]:
    def loss(own: str, peer: str, most: float) -> Goal:
        return f"`{own}`: loss over {peer}'s", geometric_mean(loss_ratios(figures, own, peer)), most

    def duration(own: str, peer: str, most: float) -> Goal:
        ratio = total_seconds(figures, own) / total_seconds(figures, peer)
        return f"`{own}`: time over {peer}'s", ratio, most

    return [
        loss("compare", "CatBoost", 0.93),
        loss("compare", "AutoGluon", 0.97),
        ("`compare`: the worst loss over CatBoost's", max(loss_ratios(figures, "compare")), 1.05),
        duration("compare", "AutoGluon", 1 / 3),
        loss("compare --budget 3", "CatBoost", 0.96),
        loss(BOOST, "CatBoost", 1),
        duration(BOOST, "CatBoost", 0.2),
        loss(MLP, "CatBoost", 1.05),
        duration(MLP, "CatBoost", 0.2),
    ]


def row_seconds(model: Path, part: Split) -> float:
    rows = FOLDER / "rows.tsv"
    plain = part.test.replace(r"[\t\r\n]", " ", regex=True)
    plain.to_csv(rows, sep="\t", index=False, quoting=csv.QUOTE_NONE, quotechar=None)
    done = subprocess.run([ROOT / "build/saved_row", model, rows], capture_output=True, check=True)
    return float(done.stdout)


def own_goals(figures: Figures) -> list[Goal]:
    size = max(model_file("compare", table.name).stat().st_size for table in TABLES)
    latencies = {
        own: [row_seconds(model_file(own, table.name), split(table)) for table in TABLES]
        for own in (MLP, BOOST, "compare")
    }
    for own, seconds in latencies.items():
        print(f"`{own}` predicts a row in these µs:", *(f"{1e6 * each:.0f}" for each in seconds))
    return [
        *(
            (f"`{own}`: the longest run, in budgets", max(s for _, s in figures[own]) / budget, 1.1)
            for own, budget in BUDGETS.items()
        ),
        ("`compare --budget 10`: the run on 400,000 rows, in budgets", large_run(10) / 10, 1.1),
        ("`compare`: the largest model, in MB", size / 1e6, 20),
        (
            "`compare`: the slowest model's time for a row from C++, in ms",
            1e3 * max(latencies["compare"]),
            1,
        ),
        (
            "`compare`: AUC that it reports for coin tosses, less 2 standard errors",
            coin_toss(),
            0.5,
        ),
    ]


def large_run(budget: float, rows: int = 400_000) -> float:
    """The seconds that `compare` takes on ten times the rows of the largest table."""
    path = FOLDER / "large.csv"
    np.savetxt(
        path, np.column_stack(make_friedman1(rows, 20, noise=1, random_state=0)), "%.4f", ","
    )
    began = time.perf_counter()
    found = workings("compare", path, "--budget", budget, "-o", FOLDER / "large.safetensors")
    if found["trained_rows"] != rows:
        sys.exit(f"The model was trained on only {found['trained_rows']} of {rows} rows.")
    return time.perf_counter() - began


def coin_toss(tables: int = 20) -> float:
    """Tables with few rows leave the most room for luck in the selection."""
    rows = split(next(table for table in TABLES if table.name == "credit_data")).train[:200]
    path, model = FOLDER / "coin.csv", FOLDER / "coin.safetensors"
    scores = []
    for seed in range(tables):
        tosses = np.random.default_rng(seed).choice(["heads", "tails"], len(rows))
        rows.assign(toss=tosses).to_csv(path, index=False)
        scores.append(workings("compare", path, "--metric", "auc", "-o", model)["metrics"]["auc"])
    print(f"The mean AUC for coin tosses is {np.mean(scores):.3f}.", file=sys.stderr)
    return float(np.mean(scores) - 2 * np.std(scores, ddof=1) / np.sqrt(tables))


def print_losses(figures: Figures) -> None:
    shown = [*PEERS, MLP, BOOST, "compare --budget 3", "compare"]
    print("| table |", *(f"{own} |" for own in shown))
    print("|---|" + "--:|" * len(shown))
    for row, table in enumerate(TABLES):
        losses = (figures[own][row][0] for own in shown)
        print(f"| {table.name} |", *(f"{own:.{5 if own > 1e4 else 4}g} |" for own in losses))
    ratios = (geometric_mean(loss_ratios(figures, own)) for own in shown)
    print("| **loss over CatBoost's** |", *(f"{ratio:.3f} |" for ratio in ratios))
    print("| **seconds in all** |", *(f"{total_seconds(figures, own):.0f} |" for own in shown))


def plot(figures: Figures, path: Path) -> None:
    points = {
        own: (total_seconds(figures, own), geometric_mean(loss_ratios(figures, own)))
        for own in CONTESTANTS
    }
    figure = Figure(figsize=(8.5, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*(points[own] for own in BUDGETS), strict=True), color="#1f63b5")
    write = partial(axes.annotate, textcoords="offset points")
    for own, point in points.items():
        colour, marker = ("#6b6b6b", "s") if own in PEERS else ("#1f63b5", "o")
        axes.plot(*point, marker, color=colour)
        if own in BUDGETS:
            write(f"{BUDGETS[own]} s", point, (0, 7), ha="center", color=colour)
        else:
            write(own.removesuffix(" --holdout 0"), point, (-7, -3), ha="right", color=colour)
    shortest = points[min(BUDGETS, key=lambda own: BUDGETS[own])]
    write("compare, by its budget", shortest, (-7, -3), ha="right", color="#1f63b5")
    axes.set(
        xscale="log",
        xlabel="seconds to train on all 12 tables",
        ylabel="test loss over CatBoost's (lower is better)",
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "contestants", nargs="*", help="run only these again, and keep the others' last figures"
    )
    chosen = parser.parse_args().contestants
    if unknown := set(chosen) - set(CONTESTANTS):
        parser.error(f"{unknown} is not among {CONTESTANTS}")
    figures: Figures = json.loads(FIGURES.read_text()) if chosen and FIGURES.exists() else {}
    for contestant in CONTESTANTS:
        if contestant in chosen or contestant not in figures:
            figures[contestant] = measure(contestant)
            FIGURES.write_text(json.dumps(figures))
    print_losses(figures)
    plot(figures, HOME / "arena.png")
    goals = goals_against_peers(figures) + own_goals(figures)
    print("\n| goal | measured | at most |\n|---|--:|--:|")
    for name, value, most in goals:
        print(f"| {name} | {value:.3f}{' MISSED' if value > most else ''} | {most:.3g} |")
    sys.exit(any(value > most for _, value, most in goals))


if __name__ == "__main__":
    main()
