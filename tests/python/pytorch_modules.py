"""Writes pytorch_modules.json: small nn.Sequential models, a row for each, and PyTorch's answer.

PyTorch is too large to install for every test run, so each module's attributes are kept.
"""

import json
from pathlib import Path

import torch
from torch import nn


def describe(module):
    if isinstance(module, nn.Sequential):
        return [describe(child) for child in module]
    settings = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    tensors = module._parameters | module._buffers
    lists = {name: None if own is None else own.tolist() for name, own in tensors.items()}
    return {"class": type(module).__name__, **settings, **lists}


def case(shape, *modules):
    model = nn.Sequential(*modules)
    model(3 * torch.randn(9, *shape) + 1)  # moves batch norm's statistics
    row = torch.randn(1, *shape)
    return {"model": describe(model), "row": row.tolist(), "answer": model.eval()(row)[0].tolist()}


torch.manual_seed(0)
activations = [nn.Sigmoid, nn.Tanh, nn.SELU, nn.SiLU, nn.GELU, nn.ELU, nn.LeakyReLU, nn.Softplus]
cases = [
    case([2], *(nn.Sequential(nn.Linear(2, 2), own()) for own in activations), nn.Linear(2, 1)),
    case(
        [3],
        *(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4, eps=0.1), nn.ReLU(), nn.Dropout(0.3)),
        *(nn.Linear(4, 3), nn.Softmax(dim=1)),
    ),
    case(
        [2, 5, 6],
        *(nn.Conv2d(2, 3, 3, padding="same"), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(3, 2, 2)),
        *(nn.Tanh(), nn.Flatten(), nn.Linear(4, 1)),
    ),
]
Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
