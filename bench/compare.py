"""Runs Workings and its peers in turn, and prints the medians as a Markdown table."""

import argparse
import json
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
SCORE_FORMATS = {"accuracy": "{:.2%}", "r2": "R² {:.3f}", "rmse": "RMSE {:.1e}"}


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
    command = ["/usr/bin/time", "--format=%M", *workload.command(runner, seed, threads)]
    began = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - began
    if done.returncode != 0:
        sys.exit(f"{runner} failed:\n{done.stderr}")
    result = json.loads(done.stdout)
    seconds = elapsed if workload.whole_process else result["fit_seconds"] / workload.per
    megabytes = int(done.stderr.split()[-1]) * 1024 / 1e6
    score = result["metrics"][workload.metric]
    return Run(seconds, score, megabytes, result.get("predict_seconds", 0))


def measure(workload: Workload, repeats: int) -> dict[tuple[str, int], Run]:
    """Typical figures for each runner and thread count. Workings runs only with its default."""
    entrants = [(US, CORES)] + [(peer, n) for peer in workload.goals for n in sorted({1, CORES})]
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


def own_goals(workload: Workload, run: Run) -> dict[str, bool]:
    """Those that need no peer, and whether each was met."""
    goals = {}
    if most := workload.most_megabytes:
        goals[f"{most} MB"] = run.megabytes < most
    if most := workload.most_seconds:
        goals[f"{1e6 * most:g} µs"] = run.seconds <= most
    if least := workload.least_accuracy:
        goals[f"{least:.1%}"] = run.score >= least
    if most := workload.most_rmse:
        goals[f"{most:.0e}"] = run.score <= most
    return goals


def report(workload: Workload, figures: dict[tuple[str, int], Run], predicting: bool) -> bool:
    """Prints each runner at its best thread count, and tells whether all goals were met."""

    def seconds(run: Run) -> float:
        return run.predict_seconds if predicting else run.seconds

    goals = workload.predict_goals if predicting else workload.goals
    ours = figures[US, CORES]
    all_met = True
    for runner in (US, *goals):
        threads = min(
            (n for name, n in figures if name == runner), key=lambda n: seconds(figures[runner, n])
        )
        run = figures[runner, threads]
        ratio = seconds(run) / seconds(ours)
        verdicts = own_goals(workload, run) if runner == US else {}
        if least := goals.get(runner):
            verdicts[f"{least}×"] = ratio >= least
        if runner != US and not predicting and (most := workload.most_accuracy_lost):
            verdicts[f"−{100 * most:g} point"] = run.score - ours.score <= most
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
            "" if predicting else f"{run.megabytes:.0f}",
            ", ".join(goal if met else f"{goal} MISSED" for goal, met in verdicts.items()),
        ]
        print("|", " | ".join(cells), "|", flush=True)
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    print(f"One core's FMA limit is {fma_limit():.0f} GFLOP/s.\n")
    print("| workload | runner | threads | seconds | ratio | FMA | test score | peak MB | goal |")
    print("|---|---|--:|--:|--:|--:|--:|--:|---|")
    chosen = [WORKLOADS[name] for name in args.workloads or WORKLOADS]
    met = []
    for workload in chosen:
        figures = measure(workload, args.repeats)
        met.append(report(workload, figures, predicting=False))
        if workload.predict_goals:
            met.append(report(workload, figures, predicting=True))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
