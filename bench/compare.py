"""Runs Workings and its peers in turn, and prints the medians as a Markdown table."""

import argparse
import fnmatch
import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from statistics import mean, median

from datasets import ROOT
from workloads import US, WORKLOADS, Workload

CORES = len(os.sched_getaffinity(0))
SCORE_FORMATS = {
    "accuracy": "{:.2%}",
    "r2": "R² {:.3f}",
    "rmse": "RMSE {:.1e}",
    "inertia": "inertia {:.0f}",
    "": "",
}


@dataclass
class Run:
    seconds: float
    score: float  # by the workload's metric
    megabytes: float
    predict_seconds: float


def run_once(workload: Workload, runner: str, seed: int, threads: int) -> Run:
    # Variables that pin OpenBLAS to an older kernel would slow a peer.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    environment |= {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    command = workload.command(runner, seed, threads)
    # Measuring the memory takes another process, whose start would be timed too.
    is_whole = runner in workload.whole_process
    measured = command if is_whole else ["/usr/bin/time", "--format=%M", *command]
    began = time.perf_counter()
    done = subprocess.run(measured, env=environment, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - began
    if done.returncode != 0:
        sys.exit(f"{runner} failed:\n{done.stderr}")
    result = json.loads(done.stdout) if workload.metric or not is_whole else {}
    seconds = elapsed if is_whole else result["fit_seconds"] / workload.per
    megabytes = 0 if is_whole else int(done.stderr.split()[-1]) * 1024 / 1e6
    score = result["metrics"][workload.metric] if workload.metric else 0
    return Run(seconds, score, megabytes, result.get("predict_seconds", 0))


@cache
def measure(name: str, repeats: int) -> dict[tuple[str, int], Run]:
    """Typical figures for each runner and thread count. Workings runs only with its default."""
    workload = WORKLOADS[name]
    counts = [CORES] if workload.all_cores else sorted({1, CORES})
    entrants = [(US, CORES)] + [(peer, n) for peer in workload.goals for n in counts]
    runs: dict[tuple[str, int], list[Run]] = {entrant: [] for entrant in entrants}
    for seed in range(repeats):
        for runner, threads in entrants:
            runs[runner, threads].append(run_once(workload, runner, seed, threads))
    return {
        entrant: Run(
            median(run.seconds for run in own),
            mean(run.score for run in own),
            max(run.megabytes for run in own),
            median(run.predict_seconds for run in own),
        )
        for entrant, own in runs.items()
    }


@cache
def fma_limit() -> float:
    """In GFLOP/s, of one core."""
    return float(subprocess.run(f"{ROOT}/build/fma_limit", capture_output=True, check=True).stdout)


def own_goals(workload: Workload, run: Run, repeats: int) -> dict[str, bool]:
    """Those that need no peer, and whether each was met."""
    goals = {}
    if most := workload.most_megabytes:
        goals[f"{most} MB"] = run.megabytes < most
    if most := workload.most_seconds:
        goals[f"{1e6 * most:g} µs" if most < 1e-3 else f"{1e3 * most:g} ms"] = run.seconds <= most
    if least := workload.least_accuracy:
        goals[f"{least:.1%}"] = run.score >= least
    if most := workload.most_rmse:
        goals[f"{most:.0e}"] = run.score <= most
    if workload.grows_from:
        tenth, rows = workload.grows_from
        growth = run.seconds / measure(tenth, repeats)[US, CORES].seconds
        most = 10 * math.log(10 * rows) / math.log(rows)
        limit = "" if workload.may_be_quadratic else f", at most {most:.1f}"
        goals[f"grows {growth:.1f}-fold{limit}"] = workload.may_be_quadratic or growth <= most
    return goals


def report(name: str, repeats: int, predicting: bool) -> bool:
    """Prints each runner at its best thread count, and tells whether all goals were met."""
    workload, figures = WORKLOADS[name], measure(name, repeats)

    def seconds(run: Run) -> float:
        return run.predict_seconds if predicting else run.seconds

    goals = workload.predict_goals if predicting else workload.goals
    ours = figures[US, CORES]
    all_met = True
    for runner in (US, *goals):
        threads = min(
            (n for own, n in figures if own == runner), key=lambda n: seconds(figures[runner, n])
        )
        run = figures[runner, threads]
        ratio = seconds(run) / seconds(ours)
        verdicts = own_goals(workload, run, repeats) if runner == US and not predicting else {}
        if least := goals.get(runner):
            verdicts[f"{least}×"] = ratio >= least
        if runner != US and not predicting and (most := workload.most_accuracy_lost):
            verdicts[f"−{100 * most:g} point"] = run.score - ours.score <= most
        if runner != US and not predicting and workload.no_more_memory:
            verdicts["memory"] = ours.megabytes <= run.megabytes
        all_met &= all(verdicts.values())
        score = SCORE_FORMATS[workload.metric].format(run.score)
        work = None if predicting else workload.gigaflop
        cells = [
            ("… predicting" if predicting else workload.title) if runner == US else "",
            runner,
            str(threads),
            f"{seconds(run):#.3g}",
            "" if runner == US else f"{ratio:.{1 if ratio >= 1.5 else 2}f}×",
            f"{work / run.seconds / threads / fma_limit():.0%}" if work else "",
            "" if predicting else score,
            "" if predicting or workload.whole_process else f"{run.megabytes:.0f}",
            ", ".join(goal if met else f"{goal} MISSED" for goal, met in verdicts.items()),
        ]
        print("|", " | ".join(cells), "|", flush=True)
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}; a * matches any text"
    )
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    matches = {own: fnmatch.filter(WORKLOADS, own) for own in args.workloads or ["*"]}
    if unknown := [own for own, names in matches.items() if not names]:
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    print(f"One core's FMA limit is {fma_limit():.0f} GFLOP/s.\n")
    print("| workload | runner | threads | seconds | ratio | FMA | test score | peak MB | goal |")
    print("|---|---|--:|--:|--:|--:|--:|--:|---|")
    met = []
    for name in (name for names in matches.values() for name in names):
        met.append(report(name, args.repeats, predicting=False))
        if WORKLOADS[name].predict_goals:
            met.append(report(name, args.repeats, predicting=True))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
