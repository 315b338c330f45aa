"""Writes pytorch_steps.json: a small network after each of three steps of each optimizer.

PyTorch is too large to install for every test run, so its answers are kept.
"""

import copy
import json
from pathlib import Path

import torch

RATE, L2, BATCH = 0.05, 0.01, 4
OPTIMIZERS = {
    "sgd": (torch.optim.SGD, {}),
    "momentum": (torch.optim.SGD, {"momentum": 0.9}),
    "adagrad": (torch.optim.Adagrad, {"eps": 1e-8}),
    "rmsprop": (torch.optim.RMSprop, {"alpha": 0.9}),
    "adam": (torch.optim.Adam, {}),
}


def rounded(tensor):
    return tensor.detach().double().round(decimals=7).tolist()


def as_model(network):
    first, last = (
        {"type": "dense", "weights": rounded(layer.weight), "bias": rounded(layer.bias)}
        for layer in network[::2]
    )
    return {"model": "network", "loss": "cross_entropy", "layers": [first, {"type": "tanh"}, last]}


torch.manual_seed(0)
x, y = torch.randn(3 * BATCH, 3), torch.arange(3 * BATCH) % 3
start = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 3))
fixture = {"torch": torch.__version__, "rate": RATE, "l2": L2, "batch": BATCH}
fixture |= {"x": rounded(x), "y": y.tolist(), "start": as_model(start)}
for name, (kind, options) in OPTIMIZERS.items():
    network = copy.deepcopy(start)
    groups = [
        {"params": [layer.weight for layer in network[::2]], "weight_decay": L2},
        {"params": [layer.bias for layer in network[::2]]},
    ]
    optimizer = kind(groups, lr=RATE, **options)
    for inputs, labels in zip(x.split(BATCH), y.split(BATCH), strict=True):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs), labels).backward()
        optimizer.step()
        fixture.setdefault(name, []).append(as_model(network))

lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items())
Path(__file__).with_suffix(".json").write_text("{" + ",\n".join(lines) + "}\n")
