"""The training loop of every peer that runs on PyTorch."""

import argparse
import time

import torch
from torch import nn

import datasets


def start(args: argparse.Namespace) -> None:
    torch.set_flush_denormal(True)  # before any thread starts, so that all inherit it
    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)


def fit(model: nn.Module, data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    """The seconds that it took, and the test accuracy."""
    x, y = torch.from_numpy(data.x), torch.from_numpy(data.y)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(trained, lr=args.lr, fused=True)
    began = time.perf_counter()
    for _ in range(args.epochs):
        for batch in torch.randperm(len(x)).split(args.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x.index_select(0, batch)), y[batch]).backward()
            optimizer.step()
    seconds = time.perf_counter() - began
    model.eval()
    with torch.no_grad():
        scores = torch.cat([model(part) for part in torch.from_numpy(data.test_x).split(500)])
    return seconds, float((scores.argmax(1).numpy() == data.test_y).mean())
