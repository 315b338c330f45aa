"""Fits one network with a peer, and prints what `workings train --json` would."""

import argparse
import contextlib
import json
import math
import sys
import time
import warnings

import datasets
from fitting import mlp_for_all_epochs, seconds_of, whole_numbers

PYKAN_STEPS = 50  # on each grid


def fit_sklearn(data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    from sklearn.neural_network import MLPClassifier

    model = mlp_for_all_epochs(MLPClassifier, args)
    warnings.simplefilter("ignore")  # stopping at max_iter is intended
    return seconds_of(model.fit, data.x, data.y), model.score(data.test_x, data.test_y)


def fit_torch(data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    from torch import channels_last, nn

    import torch_training
    from torch_transformer import Transformer

    torch_training.start(args)
    inputs, outputs = data.x.shape[1], int(data.y.max()) + 1
    if args.model == "transformer":
        shape = args.blocks, args.heads, args.width, args.patch
        return torch_training.fit(Transformer(inputs, outputs, *shape), data, args)
    model = nn.Sequential()
    if args.filters:
        side, channels = math.isqrt(inputs), 1
        model.append(nn.Unflatten(1, (1, side, side)))
        for filters in args.filters:
            model.append(nn.Conv2d(channels, filters, 3, padding=1))
            model.extend([nn.ReLU(inplace=True), nn.MaxPool2d(2)])
            side, channels = side // 2, filters
        model.append(nn.Flatten()).to(memory_format=channels_last)
        inputs = side * side * channels
    for width in args.hidden:
        model.extend([nn.Linear(inputs, width), nn.ReLU(inplace=True)])
        if args.dropout:
            model.append(nn.Dropout(args.dropout))
        inputs = width
    model.append(nn.Linear(inputs, outputs))
    return torch_training.fit(model, data, args)


def fit_pykan(data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    """Its accuracy or, for a function, its RMSE."""
    import torch
    from kan import KAN

    import torch_training

    torch_training.start(args)
    settings = {"grid": args.grid[0], "seed": args.seed, "auto_save": False}
    if args.optimizer != "lbfgs":
        widths = [data.x.shape[1], *args.hidden, int(data.y.max()) + 1]
        # Its default range of ±1 loses three points on z-scored features.
        return torch_training.fit(KAN(widths, grid_range=[-3, 3], **settings).speed(), data, args)

    rows = {
        "train_input": torch.from_numpy(data.x),
        "train_label": torch.from_numpy(data.y)[:, None],
        "test_input": torch.from_numpy(data.test_x),
        "test_label": torch.from_numpy(data.test_y)[:, None],
    }
    model = KAN([data.x.shape[1], *args.hidden, 1], **settings)
    began = time.perf_counter()
    for grid in args.grid:
        if grid != args.grid[0]:
            model = model.refine(grid)
            model.auto_save = False
        history = model.fit(rows, opt="LBFGS", steps=PYKAN_STEPS)
    return time.perf_counter() - began, float(history["test_loss"][-1])


def main() -> None:
    peers = {"scikit-learn": fit_sklearn, "PyTorch": fit_torch, "pykan": fit_pykan}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("data")
    for name in ("--hidden", "--filters", "--grid"):
        parser.add_argument(name, type=whole_numbers)
    for name in ("--batch", "--epochs", "--seed", "--threads"):
        parser.add_argument(name, type=int)
    for name in ("--blocks", "--heads", "--width", "--patch"):
        parser.add_argument(name, type=int)
    for name in ("--model", "--optimizer"):
        parser.add_argument(name)
    parser.add_argument("--average-weights", choices=["false"])
    parser.add_argument("--dropout", type=float)
    parser.add_argument("--lr", type=float, default=1e-3)
    args = parser.parse_args()
    data = datasets.load(args.data)
    with contextlib.redirect_stdout(sys.stderr):
        seconds, score = peers[args.peer](data, args)
    metric = "rmse" if data.y.dtype.kind == "f" else "accuracy"
    print(json.dumps({"fit_seconds": seconds, "metrics": {metric: score}}))


if __name__ == "__main__":
    main()
