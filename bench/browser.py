"""Measures the playground in Chromium: its size, its start, its frame rate and its training."""

import base64
import sys
from pathlib import Path
from statistics import mean, median

from playwright.sync_api import Browser, Page, sync_playwright

import datasets
from compare import run_once
from workloads import LETTER_MLP, US, Workload, fit

PAGE = datasets.HOME / "playground.html"
MOST_MEGABYTES = 6
MOST_SECONDS_TO_START = 2
LEAST_FRAMES_PER_SECOND = 30

# Each frame writes the step's number once.
COUNT_FRAMES = """async (seconds) => {
  let frames = 0;
  new MutationObserver(() => frames++).observe(document.querySelector(".count"), {childList: true});
  document.querySelector("#play").click();
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return frames / seconds;
}"""

TRAIN = """async ([text, options]) => {
  const engine = new Engine();
  const file = new File([text], "train.csv");
  await engine.ask({action: "read", path: file.name, options: {}}, {file});
  const {fit_seconds, bytes} = await engine.ask({action: "train", options});
  return [fit_seconds, bytes.toBase64()];
}"""


def open_playground(browser: Browser) -> tuple[Page, float]:
    """In a new profile, so that nothing is cached. Also gives the seconds until it is ready."""
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.goto(PAGE.as_uri())
    page.wait_for_selector("body.ready")
    return page, page.evaluate("performance.getEntriesByName('ready')[0].startTime") / 1000


def train_in_browser(browser: Browser, data: str, seed: int) -> tuple[float, float]:
    """The seconds of the fit, and the accuracy that the command line finds for its model."""
    train, test = datasets.arguments(data)
    options = dict(option[2:].split("=") for option in LETTER_MLP.split())
    options |= {"seed": str(seed), "scale": "zscore", "holdout": "0"}
    page, _ = open_playground(browser)
    seconds, model = page.evaluate(TRAIN, [Path(train).read_text(), options])
    page.context.close()
    path = datasets.HOME / "browser.safetensors"
    path.write_bytes(base64.b64decode(model))
    scored = datasets.workings("eval", path, test.removeprefix("--test="))
    return seconds, scored["metrics"]["accuracy"]


def measure_page(browser: Browser) -> list[str]:
    megabytes = PAGE.stat().st_size / 1e6
    starts, rates = [], []
    for _ in range(5):
        page, seconds = open_playground(browser)
        starts.append(seconds)
        rates.append(page.evaluate(COUNT_FRAMES, 3))
        page.context.close()
    start, rate = median(starts), median(rates)
    print(f"{megabytes:.1f} MB, ready in {start:.2f} s, {rate:.0f} frames a second\n")
    goals = {
        "size": megabytes < MOST_MEGABYTES,
        "start": start < MOST_SECONDS_TO_START,
        "frame rate": rate >= LEAST_FRAMES_PER_SECOND,
    }
    return [name for name, is_met in goals.items() if not is_met]


def measure_training(browser: Browser, data: str, repeats: int) -> list[str]:
    workload = Workload(data, fit("network_peer.py", data, *LETTER_MLP.split()), {})
    others = {
        "Workings, native, 1 thread": (US, 1),
        "scikit-learn, 1 thread": ("scikit-learn", 1),
        "scikit-learn, 2 threads": ("scikit-learn", 2),
    }
    runs: dict[str, list[tuple[float, float]]] = {"Workings, browser": []}
    for seed in range(repeats):
        runs["Workings, browser"].append(train_in_browser(browser, data, seed))
        for name, (runner, threads) in others.items():
            run = run_once(workload, runner, seed, threads)
            runs.setdefault(name, []).append((run.seconds, run.score))
    seconds = {name: median(time for time, _ in own) for name, own in runs.items()}
    for name, own in runs.items():
        print(f"| {data} | {name} | {seconds[name]:.2f} | {mean(x for _, x in own):.2%} |")
    peer = min(time for name, time in seconds.items() if name.startswith("scikit-learn"))
    return [data] if seconds["Workings, browser"] >= peer else []


def main() -> None:
    datasets.workings("playground", "-o", PAGE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        missed = measure_page(browser)
        print("| data | tool | seconds | accuracy |\n|---|---|--:|--:|")
        missed += measure_training(browser, "letter", 3)
        missed += measure_training(browser, "noisy-letter" + datasets.TENFOLD, 1)
    if missed:
        sys.exit(f"These missed their goals: {missed}.")


if __name__ == "__main__":
    main()
