"""Times reading and predicting, and how they grow. Prints a Markdown table."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import openpyxl
import pandas as pd

from datasets import HOME, ROOT

REPEATS = 7
WORKINGS = f"{ROOT}/build/workings"
READ_FILE = f"{ROOT}/build/read_file"
PANDAS = """
import sys, time, pandas
began = time.perf_counter()
pandas.read_csv(sys.argv[1], engine="c")
print('{"seconds": %f}' % (time.perf_counter() - began))
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: list[str | Path], key: str | None) -> Cost:
    """The whole process's time, unless it prints its own under `key`."""
    began = time.perf_counter()
    timed = ["/usr/bin/time", "--format=%M", *command]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    seconds = json.loads(done.stdout)[key] if key else time.perf_counter() - began
    return Cost(seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)


def costs_of(
    commands: list[list[str | Path]], key: str | None = None, repeats: int = REPEATS
) -> list[Cost]:
    """They take turns, so that the machine's drift falls on all alike."""
    rounds = [[cost_of(command, key) for command in commands] for _ in range(repeats)]
    return [
        Cost(median(run.seconds for run in runs), max(run.megabytes for run in runs))
        for runs in zip(*rounds, strict=True)
    ]


def made_up_table(kind: str, rows: int) -> Path:
    path = Path(f"{HOME}/{kind}-{rows}.csv")
    if path.exists():
        return path
    random = np.random.default_rng(0)
    amounts = {"numbers": 20, "wide": 2000, "mixed": 6}[kind]
    table = pd.DataFrame(
        {
            f"x{i}": random.normal(0, 100, rows).round(2 if kind == "wide" else 5)
            for i in range(amounts)
        }
    )
    if kind == "mixed":
        words = np.array([f"category {i}" for i in range(30)])
        for i in range(4):
            table[f"count{i}"] = random.integers(0, 10 ** (i + 1), rows)
            table[f"word{i}"] = random.choice(words, rows)
        table["day"] = np.datetime64("2020-01-01") + random.integers(0, 2000, rows)
        table.loc[random.random(rows) < 0.05, "x1"] = np.nan
    table["label"] = np.where(table["x0"] > table["x2"], "yes", "no")
    table.to_csv(path, index=False)
    return path


def judge(title: str, first: Cost, second: Cost, goal: str, met: bool) -> bool:
    cells = [f"{cost.seconds:#.3g} s, {cost.megabytes:.0f} MB" for cost in (first, second)]
    print("|", " | ".join([title, *cells, goal if met else f"{goal} MISSED"]), "|", flush=True)
    return met


def measure(kind: str, rows: int) -> bool:
    large, small = made_up_table(kind, rows), made_up_table(kind, rows // 10)
    model = f"{HOME}/model.safetensors"
    train = ["--epochs=1", "--batch=128", "--json", f"--output={model}"]
    sizes = (large, small)
    peer, *reads = costs_of(
        [[sys.executable, "-c", PANDAS, large], [READ_FILE, large], [READ_FILE, small]], "seconds"
    )
    epochs = costs_of([[WORKINGS, "train", path, *train] for path in sizes], "fit_seconds")
    predictions = costs_of(
        [[WORKINGS, "predict", model, path, "--output=/dev/null"] for path in sizes]
    )
    title = f"{kind}, {large.stat().st_size / 1e6:.0f} MB: reading, and pandas"
    beats = reads[0].seconds <= peer.seconds and reads[0].megabytes < peer.megabytes
    met = [judge(title, reads[0], peer, "less of both", beats)]
    for name, (whole, tenth) in (("reading", reads), ("an epoch", epochs)):
        grows_fairly = whole.seconds <= 12 * tenth.seconds
        met.append(judge(f"… {name}, and a tenth", whole, tenth, "12× the time", grows_fairly))
    whole, tenth = predictions
    is_flat = whole.megabytes <= 1.2 * tenth.megabytes
    met.append(judge("… `predict`, and a tenth", whole, tenth, "the same memory", is_flat))
    return all(met)


def measure_wide(rows: int) -> bool:
    path = made_up_table("wide", rows)
    peer, ours = costs_of([[sys.executable, "-c", PANDAS, path], [READ_FILE, path]], "seconds")
    title = f"{rows:,} × 2,000, {path.stat().st_size / 1e6:.0f} MB: reading, and pandas"
    beats = ours.seconds <= peer.seconds and ours.megabytes < peer.megabytes
    return judge(title, ours, peer, "less of both", beats)


def measure_workbook(rows: int) -> bool:
    text = made_up_table("numbers", rows)
    book = text.with_suffix(".xlsx")
    if not book.exists():
        table, workbook = pd.read_csv(text), openpyxl.Workbook(write_only=True)
        tab = workbook.create_sheet()
        for row in (list(table), *table.itertuples(index=False)):
            tab.append(row)
        workbook.save(book)
    ours, as_text = costs_of([[WORKINGS, "inspect", path] for path in (book, text)], repeats=3)
    title = f"a workbook of {rows:,} × 20: `inspect`, and of its CSV"
    return judge(title, ours, as_text, "3× the memory", ours.megabytes <= 3 * as_text.megabytes)


if __name__ == "__main__":
    print("| table and task | first | second | goal |\n|---|--:|--:|---|")
    results = [measure("numbers", 1_050_000), measure("mixed", 1_500_000)]
    results += [measure_wide(rows) for rows in (5_000, 50_000)]
    results += [measure_workbook(rows) for rows in (50_000, 500_000)]
    sys.exit(0 if all(results) else 1)
