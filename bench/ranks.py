"""What a step's exchanges cost two ranks on this machine, and what the second rank gains."""

import json
import math
import subprocess
from statistics import median

import datasets
from workloads import TRAIN

MPIRUN = "mpirun --allow-run-as-root --oversubscribe -n 2 --mca pml ob1 --mca oob_tcp_if_include lo"
LINKS = {
    "shared memory": f"{MPIRUN} --mca btl self,vader".split(),
    "TCP": f"{MPIRUN} --mca btl self,tcp --mca btl_tcp_if_include lo".split(),
}
REPEATS = 3
# The data, its rows, the layers' widths, and the epochs to time.
NETWORKS = [("letter", 16000, [16, 128, 128, 26], 20), ("fashion", 60000, [784, 256, 128, 10], 2)]


def output(command: list[str]) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def exchange_seconds(mpirun: list[str], floats: int) -> float:
    command = [*mpirun, f"{datasets.ROOT}/build/exchange", str(floats)]
    return median(float(output(command)) for _ in range(REPEATS))


def main() -> None:
    print("| parameters |", " | ".join(f"{link}, µs" for link in LINKS), "|\n|--:|--:|--:|")
    for floats in (1_000, 23_000, 236_000, 2_000_000):
        costs = (f"{1e6 * exchange_seconds(mpirun, floats):,.0f}" for mpirun in LINKS.values())
        print(f"| {floats:,} |", " | ".join(costs), "|", flush=True)
    print("\n| network | batch | one rank, µs a step |", " | ".join(LINKS), "|")
    print("|---|--:|--:|--:|--:|")
    for data, rows, widths, epochs in NETWORKS:
        for batch in (64, 256, 1024, 4096):
            options = f"--hidden={widths[1]},{widths[2]} --batch={batch} --epochs={epochs}"
            command = [
                *TRAIN,
                *datasets.arguments(data),
                *options.split(),
                "--threads=1",
                "--quiet",
            ]
            rounds = [
                [json.loads(output(run + command))["fit_seconds"] for run in ([], *LINKS.values())]
                for _ in range(REPEATS)
            ]
            alone, *shared = (median(times) for times in zip(*rounds, strict=True))
            step = 1e6 * alone / (epochs * math.ceil(rows / batch))
            gains = " | ".join(f"{alone / seconds:.2f}×" for seconds in shared)
            print(f"| {'-'.join(map(str, widths))} | {batch} | {step:,.0f} | {gains} |", flush=True)


if __name__ == "__main__":
    main()
