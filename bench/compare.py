"""Runs Workings and its peers in turn, and prints the medians as a Markdown table."""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import mean, median

from workloads import US, WORKLOADS, Workload

CORES = len(os.sched_getaffinity(0))


@dataclass
class Run:
    seconds: float
    accuracy: float
    megabytes: float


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
    return Run(seconds, result["metrics"]["accuracy"], int(done.stderr.split()[-1]) * 1024 / 1e6)


def measure(workload: Workload, repeats: int) -> dict[str, tuple[int, Run]]:
    """Each runner's thread count and figures. A peer gets its best count; we use the default."""
    entrants = [(US, CORES)] + [(peer, n) for peer in workload.goals for n in sorted({1, CORES})]
    runs: dict[tuple[str, int], list[Run]] = {entrant: [] for entrant in entrants}
    for seed in range(repeats):
        for runner, threads in entrants:
            runs[runner, threads].append(run_once(workload, runner, seed, threads))
    best: dict[str, tuple[int, Run]] = {}
    for (runner, threads), own in runs.items():
        typical = Run(
            median(run.seconds for run in own),
            mean(run.accuracy for run in own),
            max(run.megabytes for run in own),
        )
        if runner not in best or typical.seconds < best[runner][1].seconds:
            best[runner] = (threads, typical)
    return best


def report(workload: Workload, figures: dict[str, tuple[int, Run]]) -> bool:
    """Prints the workload's rows, and tells whether it met every goal."""
    all_met = True
    for runner, (threads, run) in figures.items():
        ratio = run.seconds / figures[US][1].seconds
        goal, met = "", True
        if runner == US and workload.most_megabytes:
            goal, met = f"{workload.most_megabytes} MB", run.megabytes < workload.most_megabytes
        elif least := workload.goals.get(runner):
            goal, met = f"{least}×", ratio >= least
        all_met &= met
        cells = [
            workload.title if runner == US else "",
            runner,
            str(threads),
            f"{run.seconds:.3f}",
            "" if runner == US else f"{ratio:.1f}×",
            f"{run.accuracy:.2%}",
            f"{run.megabytes:.0f}",
            goal and f"{goal}: {'met' if met else 'MISSED'}",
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
    print("| workload | runner | threads | seconds | ratio | accuracy | peak MB | goal |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    chosen = [WORKLOADS[name] for name in args.workloads or WORKLOADS]
    met = [report(workload, measure(workload, args.repeats)) for workload in chosen]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
