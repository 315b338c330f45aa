"""GPT-2's published weights in our own layers, for the worksheet of one prediction."""

import json
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from workings import _engine
from workings._worksheet import Language, Path, Worksheet

# The settings of GPT-2 that our layers can follow. The first of each is the library's default.
SETTINGS: dict[str, tuple[object, ...]] = {
    "activation_function": ("gelu_new", "gelu_pytorch_tanh", "gelu", "relu"),
    "layer_norm_epsilon": (1e-5,),
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
    "add_cross_attention": (False,),
}
MOST_TOKENS = 1024
ACTIVATIONS = {"gelu_new": "gelu_tanh", "gelu_pytorch_tanh": "gelu_tanh"}


def _file(model: str, name: str) -> str:
    """In a folder, or else from the hub and its cache."""
    if not os.path.isdir(model):
        from huggingface_hub import hf_hub_download

        return str(hf_hub_download(model, name))
    path = os.path.join(model, name)
    os.stat(path)  # for Python's own error
    return path


def _read_config(model: str) -> dict[str, Any]:
    with open(_file(model, "config.json"), encoding="utf-8") as file:
        config: dict[str, Any] = json.load(file)
    if (kind := config.get("model_type")) != "gpt2":
        raise ValueError(f"{model} has the architecture {kind!r}; explain_text takes only 'gpt2'")
    for name, allowed in SETTINGS.items():
        if config.setdefault(name, allowed[0]) not in allowed:
            raise ValueError(f"{model} has {name}={config[name]!r}, which Workings does not have")
    for name in config.get("architectures") or ():
        if name != "GPT2LMHeadModel":
            raise ValueError(f"{model} is a {name}; explain_text takes only a GPT2LMHeadModel")
    return config


def _read_vocabulary(path: str, size: int) -> list[str]:
    """Each token's text. One that holds only part of a character shows its bytes, as in \\xe7."""
    with open(path, encoding="utf-8") as file:
        document = json.load(file)
    # GPT-2 writes each printable byte as itself, and the others as the characters from 256 on.
    others = [*range(33), *range(127, 161), 173]
    to_bytes = dict(enumerate(others, 256))
    vocabulary = [f"#{i}" for i in range(size)]
    for token, i in document["model"]["vocab"].items():
        content = token.translate(to_bytes).encode("latin-1", "backslashreplace")
        vocabulary[i] = content.decode("utf-8", "backslashreplace")
    for added in document.get("added_tokens", ()):
        vocabulary[added["id"]] = added["content"]
    return vocabulary


def _require_number(name: str, number: int, most: int) -> None:
    if not isinstance(number, int | np.integer) or not 1 <= number <= most:
        raise ValueError(f"{name} must be a whole number from 1 to {most}, not {number!r}")


class _Layers:
    """A model file's layers. They name their tensors, which are gathered in `tensors`."""

    def __init__(self, read: Callable[[str], Any], config: dict[str, Any]) -> None:
        self._read = read
        self._config = config
        self.tensors: dict[str, Any] = {}

    def _keep(self, tensor: Any) -> str:
        name = str(len(self.tensors))
        self.tensors[name] = np.ascontiguousarray(tensor, dtype=np.float32)
        return name

    def _norm(self, name: str) -> dict[str, str]:
        scale, shift = (self._keep(self._read(f"{name}.{part}")) for part in ("weight", "bias"))
        return {"scale": scale, "shift": shift}

    def _dense(self, name: str, parts: int = 1) -> list[dict[str, str]]:
        """GPT-2 has a row for each input, and keeps the queries, keys and values side by side."""
        weights = np.split(self._read(f"{name}.weight").T, parts)
        biases = np.split(self._read(f"{name}.bias"), parts)
        return [
            {"weights": self._keep(own), "bias": self._keep(bias)}
            for own, bias in zip(weights, biases, strict=True)
        ]

    def _block(self, name: str) -> dict[str, Any]:
        query, key, value = self._dense(f"{name}.attn.c_attn", 3)
        activation = self._config["activation_function"]
        return {
            "norm": self._norm(f"{name}.ln_1"),
            "query": query,
            "key": key,
            "value": value,
            "output": self._dense(f"{name}.attn.c_proj")[0],
            "feed_forward": [
                {"type": "layer_norm"} | self._norm(f"{name}.ln_2"),
                {"type": "dense"} | self._dense(f"{name}.mlp.c_fc")[0],
                {"type": ACTIVATIONS.get(activation, activation)},
                {"type": "dense"} | self._dense(f"{name}.mlp.c_proj")[0],
            ],
        }

    def for_tokens(self, ids: list[int]) -> list[dict[str, Any]]:
        """A token is one-hot, so only its own embedding is needed, with an input of 1."""
        embeddings = self._read("wte.weight")
        is_tied = self._config.get("tie_word_embeddings", True)
        transformer = {
            "type": "transformer",
            "heads": self._config["n_head"],
            "causal": True,
            "columns": [1] * len(ids),
            "embeddings": self._keep(embeddings[ids]),
            "positions": self._keep(self._read("wpe.weight")[: len(ids)]),
            "blocks": [self._block(f"h.{b}") for b in range(self._config["n_layer"])],
        }
        output = self._keep(embeddings if is_tied else self._read("lm_head.weight"))
        return [
            transformer,
            {"type": "layer_norm"} | self._norm("ln_f"),
            {"type": "dense", "weights": output},
        ]


def explain_text(
    model: Path, text: str, *, block: int = 1, head: int = 1, lang: Language = "en"
) -> Worksheet:
    """How a GPT-2 model predicts the token that follows `text`, as a worksheet.

    `model` is a name on the Hugging Face hub, or a folder with config.json, tokenizer.json and
    model.safetensors. The sheet shows one `head` of one `block`; both count from 1. It needs the
    packages huggingface_hub, safetensors and tokenizers.
    """
    from safetensors import safe_open
    from tokenizers import Tokenizer

    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not a {type(text).__name__}")
    name = os.fspath(model)
    config = _read_config(name)
    _require_number("block", block, config["n_layer"])
    _require_number("head", head, config["n_head"])
    tokenizer = _file(name, "tokenizer.json")
    ids = list(Tokenizer.from_file(tokenizer).compile().encode(text).ids)
    most = min(config["n_positions"], MOST_TOKENS)
    if not 1 <= len(ids) <= most:
        raise ValueError(f"the text must have from 1 to {most} tokens, but has {len(ids)}")
    with safe_open(_file(name, "model.safetensors"), framework="numpy") as file:
        keys = {key.removeprefix("transformer."): key for key in file.keys()}  # noqa: SIM118
        layers = _Layers(lambda key: file.get_tensor(keys[key]), config)
        document = {"model": "network", "loss": "cross_entropy", "layers": layers.for_tokens(ids)}
    vocabulary = _read_vocabulary(tokenizer, config["vocab_size"])
    words = [vocabulary[i] for i in ids]
    title = os.path.basename(os.path.abspath(name)) if os.path.isdir(name) else name
    sheet = _engine.explain_text(
        json.dumps(document), layers.tensors, words, vocabulary, block - 1, head - 1, title, text
    )
    return Worksheet(sheet, lang)
