"""Writes pytorch_layers.json: batch norm and convolutions, before and after each of three steps.

PyTorch is too large to install for every test run, so its answers are kept.
"""

import json
from pathlib import Path

import torch
from torch import nn

RATE, BATCH = 0.5, 4


class ChannelsFirst(nn.Module):
    """From a row that has each pixel's channels together, to PyTorch's planes."""

    def __init__(self, *image):
        super().__init__()
        self.image = image

    def forward(self, x):
        return x.reshape(-1, *self.image).permute(0, 3, 1, 2)


class ChannelsLast(nn.Module):
    def forward(self, x):
        return x.permute(0, 2, 3, 1).flatten(1)


def rounded(tensor):
    return tensor.detach().double().round(decimals=7).tolist()


def as_part(module, x):
    match module:
        case nn.Linear():
            bias = {} if module.bias is None else {"bias": rounded(module.bias)}
            return {"type": "dense", "weights": rounded(module.weight), **bias}
        case nn.Conv2d():
            return {
                "type": "convolution",
                "image": [*x.shape[2:], x.shape[1]],
                "size": module.kernel_size[0],
                "padding": module.padding[0],
                "weights": rounded(ChannelsLast()(module.weight)),
                "bias": rounded(module.bias),
            }
        case nn.BatchNorm1d():
            return {
                "type": "batch_norm",
                "scale": rounded(module.weight),
                "shift": rounded(module.bias),
                "mean": rounded(module.running_mean),
                "variance": rounded(module.running_var),
            }
        case nn.MaxPool2d():
            return {"type": "max_pool", "size": module.kernel_size}
        case nn.ReLU() | nn.Tanh():
            return {"type": type(module).__name__.lower()}


def snapshot(network, x):
    """The model file, and its scores for x in prediction."""
    parts = []
    for module in network.eval():
        parts.append(as_part(module, x))
        x = module(x)
    layers = [part for part in parts if part]
    model = {"model": "network", "loss": "cross_entropy", "layers": layers}
    return {"model": model, "scores": rounded(x)}


def run(width, *modules):
    network = nn.Sequential(*modules)
    x, y = torch.randn(3 * BATCH, width).round(decimals=2), torch.arange(3 * BATCH) % 2
    states = [snapshot(network, x)]
    optimizer = torch.optim.SGD(network.parameters(), lr=RATE)
    for inputs, labels in zip(x.split(BATCH), y.split(BATCH), strict=True):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network.train()(inputs), labels).backward()
        optimizer.step()
        states.append(snapshot(network, x))
    return {"x": x.double().round(decimals=2).tolist(), "y": y.tolist(), "states": states}


torch.manual_seed(0)
fixture = {"torch": torch.__version__, "rate": RATE, "batch": BATCH}
fixture["batch_norm"] = run(
    3,
    *(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4), nn.Tanh()),
    *(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU()),
    nn.Linear(3, 2),
)
fixture["convolution"] = run(
    5 * 6 * 2,
    ChannelsFirst(5, 6, 2),
    *(nn.Conv2d(2, 3, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Conv2d(3, 2, 2), nn.Tanh()),
    ChannelsLast(),
    nn.Linear(4, 2),
)

lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items())
Path(__file__).with_suffix(".json").write_text("{" + ",\n".join(lines) + "}\n")
