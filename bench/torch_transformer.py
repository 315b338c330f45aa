"""Our Transformer in PyTorch, for the benchmark and for the tests' stored answers.

It does the same work as ours: in the last block, only the last token has a query and a
feed-forward pass.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, width),
        )

    def forward(self, x: Tensor, is_last: bool) -> Tensor:
        u = self.norm(x)
        q, k, v = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(u[:, -1:] if is_last else u), self.key(u), self.value(u))
        )
        context = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        x = (x[:, -1:] if is_last else x) + self.output(context)
        return x + self.feed_forward(x)


class Transformer(nn.Module):  # type: ignore[misc]
    """A token for each input, or with `patch`, for each patch of a square picture."""

    def __init__(
        self, inputs: int, outputs: int, blocks: int, heads: int, width: int, patch: int | None
    ) -> None:
        super().__init__()
        self.patch = patch
        terms = patch**2 if patch else inputs
        tokens = 1 + (inputs // terms if patch else inputs)
        bound = 1 / math.sqrt(terms if patch else width)
        self.embeddings = nn.Parameter(torch.empty(terms, width).uniform_(-bound, bound))
        self.positions = nn.Parameter(torch.empty(tokens, width).uniform_(-bound, bound))
        self.blocks = nn.ModuleList(Block(width, heads, 2 * width) for _ in range(blocks))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)

    def forward(self, x: Tensor) -> Tensor:
        if self.patch:
            across = math.isqrt(x.shape[1]) // self.patch
            lines = x.view(len(x), across, self.patch, across, self.patch)
            x = lines.transpose(2, 3).reshape(len(x), across**2, -1) @ self.embeddings
        else:
            x = x[:, :, None] * self.embeddings
        x = functional.pad(x, (0, 0, 0, 1)) + self.positions
        for block in self.blocks:
            x = block(x, block is self.blocks[-1])
        return self.head(x[:, 0])
