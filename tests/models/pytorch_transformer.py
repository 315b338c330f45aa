"""Writes pytorch_transformer.json: Transformers, before and after each of three steps.

Their blocks are PyTorch's own TransformerEncoderLayer, on all the tokens.
"""

import json
from pathlib import Path

import torch
from torch import nn

RATE, BATCH, WIDTH, HEADS = 0.1, 4, 4, 2


def rounded(tensor):
    return tensor.detach().double().round(decimals=7).tolist()


def weighted(weights, bias):
    return {"weights": rounded(weights), "bias": rounded(bias)}


def dense(module):
    return {"type": "dense"} | weighted(module.weight, module.bias)


def scales(norm):
    return {"scale": rounded(norm.weight), "shift": rounded(norm.bias)}


def as_block(layer):
    attention = layer.self_attn
    parts = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
    return {
        "norm": scales(layer.norm1),
        **{
            name: weighted(*part)
            for name, part in zip(("query", "key", "value"), parts, strict=True)
        },
        "output": weighted(attention.out_proj.weight, attention.out_proj.bias),
        "feed_forward": [
            {"type": "layer_norm"} | scales(layer.norm2),
            dense(layer.linear1),
            {"type": "gelu"},
            dense(layer.linear2),
        ],
    }


class Model(nn.Module):
    def __init__(self, shape, terms, tokens):
        super().__init__()
        self.shape = shape
        self.embeddings = nn.Parameter(torch.randn(terms, WIDTH) / 2)
        self.positions = nn.Parameter(torch.randn(tokens, WIDTH))
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, HEADS, 3, 0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(2)
        )
        self.norm, self.head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2)

    def tokens(self, x):
        if "columns" in self.shape:
            parts = (x[:, :, None] * self.embeddings).split(self.shape["columns"], 1)
            return torch.stack([part.sum(1) for part in parts], 1)
        size = self.shape["patch"]
        height, width, channels = self.shape["image"]
        planes = x.view(-1, height, width, channels).permute(0, 3, 1, 2)
        filters = self.embeddings.view(size, size, channels, WIDTH).permute(3, 2, 0, 1)
        planes = nn.functional.pad(planes, (0, -width % size, 0, -height % size))
        maps = nn.functional.conv2d(planes, filters, stride=size)
        return nn.functional.pad(maps.flatten(2), (0, 1)).transpose(1, 2)

    def forward(self, x):
        x = self.tokens(x) + self.positions
        mask = nn.Transformer.generate_square_subsequent_mask(x.shape[1])
        for block in self.blocks:
            x = block(x, mask if self.shape.get("causal") else None)
        return self.head(self.norm(x[:, -1]))

    def snapshot(self, x):
        first = {"type": "transformer", "heads": HEADS, **self.shape}
        first |= {"embeddings": rounded(self.embeddings), "positions": rounded(self.positions)}
        first["blocks"] = [as_block(block) for block in self.blocks]
        layers = [first, {"type": "layer_norm"} | scales(self.norm), dense(self.head)]
        model = {"model": "network", "loss": "cross_entropy", "layers": layers}
        return {"model": model, "scores": rounded(self(x))}


def run(inputs, model):
    x, y = torch.randn(3 * BATCH, inputs).round(decimals=2), torch.arange(3 * BATCH) % 2
    states = [model.snapshot(x)]
    optimizer = torch.optim.SGD(model.parameters(), lr=RATE)
    for rows, labels in zip(x.split(BATCH), y.split(BATCH), strict=True):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(rows), labels).backward()
        optimizer.step()
        states.append(model.snapshot(x))
    return {"x": x.double().round(decimals=2).tolist(), "y": y.tolist(), "states": states}


torch.manual_seed(0)
fixture = {"torch": torch.__version__, "rate": RATE, "batch": BATCH}
fixture["columns"] = run(4, Model({"columns": [1, 2, 1, 0]}, 4, 4))
fixture["patches"] = run(24, Model({"image": [3, 4, 2], "patch": 2, "causal": True}, 8, 5))

lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items())
Path(__file__).with_suffix(".json").write_text("{" + ",\n".join(lines) + "}\n")
