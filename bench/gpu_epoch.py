"""A Fashion-MNIST epoch on the GPU, beside PyTorch on the same card: eager, and as CUDA graphs."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import torch
from torch import Tensor, nn

import datasets
from workloads import TRAIN

BATCH = 128
EPOCHS = 10
GOAL = 3

Step = Callable[[Tensor], None]


def ours(device: str, seed: int) -> tuple[float, float]:
    """As for PyTorch, the start and the first epoch are not counted."""

    def fit(epochs: int) -> tuple[float, float]:
        options = f"--hidden=256,128 --batch={BATCH} --epochs={epochs} --seed={seed}"
        command = [*TRAIN, *datasets.arguments("fashion"), *options.split(), f"--device={device}"]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return result["fit_seconds"], result["metrics"]["accuracy"]

    # A long run is timed, since the start can vary by as much as ten epochs take.
    many = 10 * EPOCHS if device == "cuda" else EPOCHS
    return (fit(1 + many)[0] - fit(1)[0]) / many, fit(1 + EPOCHS)[1]


def as_graphs(step: Step) -> Step:
    """A graph for each size of batch."""
    graphs: dict[int, tuple[Tensor, torch.cuda.CUDAGraph]] = {}

    def replay(batch: Tensor) -> None:
        if len(batch) not in graphs:
            rows, graph = graphs[len(batch)] = batch.clone(), torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                step(rows)
        rows, graph = graphs[len(batch)]
        rows.copy_(batch)
        graph.replay()

    return replay


def theirs(data: datasets.Arrays, device: str, seed: int, graphed: bool) -> tuple[float, float]:
    torch.manual_seed(seed)
    x, y, test_x = (torch.from_numpy(part).to(device) for part in (data.x, data.y, data.test_x))
    layers = nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 10)
    model = nn.Sequential(*layers).to(device)
    optimizer = torch.optim.Adam(model.parameters(), fused=True, capturable=graphed)

    def step(batch: Tensor) -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
        optimizer.step()

    def epoch(take: Step) -> float:
        began = time.perf_counter()
        for batch in torch.randperm(len(x), device=device).split(BATCH):
            take(batch)
        torch.get_device_module(device).synchronize()
        return time.perf_counter() - began

    epoch(step)
    take = as_graphs(step) if graphed else step
    seconds = median(epoch(take) for _ in range(EPOCHS))
    with torch.no_grad():
        return seconds, float((model(test_x).argmax(1).cpu().numpy() == data.test_y).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cpu tries the script without a GPU")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    datasets.HOME.mkdir(parents=True, exist_ok=True)
    data = datasets.load("fashion")
    runners: dict[str, Callable[[int], tuple[float, float]]] = {
        "Workings": lambda seed: ours(args.device, seed),
        "PyTorch": lambda seed: theirs(data, args.device, seed, graphed=False),
    }
    if args.device == "cuda":
        print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
        runners["PyTorch, CUDA graphs"] = lambda seed: theirs(data, "cuda", seed, graphed=True)
    rounds = [{name: run(seed) for name, run in runners.items()} for seed in range(args.repeats)]
    seconds = {name: median(one[name][0] for one in rounds) for name in runners}
    print("| runner | seconds an epoch | ratio | test score |\n|---|--:|--:|--:|")
    for name, own in seconds.items():
        score = median(one[name][1] for one in rounds)
        print(f"| {name} | {own:#.3g} | {own / seconds['Workings']:.1f}× | {score:.2%} |")
    if seconds["PyTorch"] < GOAL * seconds["Workings"]:
        sys.exit(f"The goal of {GOAL}× eager PyTorch is missed.")


if __name__ == "__main__":
    main()
