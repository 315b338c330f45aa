"""A PyTorch `nn.Sequential` as the JSON of a model typed by hand. It never imports PyTorch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from workings._samples import Array

# Each class's layer here, and the settings that it must have.
PLAIN: dict[str, tuple[str, dict[str, object]]] = {
    "ReLU": ("relu", {}),
    "Sigmoid": ("sigmoid", {}),
    "Tanh": ("tanh", {}),
    "SELU": ("selu", {}),
    "SiLU": ("swish", {}),
    "GELU": ("gelu", {"approximate": "none"}),
    "ELU": ("elu", {"alpha": 1}),
    "LeakyReLU": ("leaky_relu", {"negative_slope": 0.01}),
    "Softplus": ("softplus", {"beta": 1}),
    "Softmax": ("softmax", {}),
}
BATCH_NORM_EPSILON = 1e-5


def _array(tensor: Any) -> Array:
    return np.array(tensor.tolist() if hasattr(tensor, "tolist") else tensor, dtype=np.float64)


def _leaves(module: Any) -> Iterator[Any]:
    if type(module).__name__ != "Sequential":
        yield module
        return
    for child in module:
        yield from _leaves(child)


def _require(module: Any, **settings: object) -> None:
    for name, wanted in settings.items():
        if getattr(module, name) not in (wanted, (wanted, wanted)):
            raise ValueError(
                f"{type(module).__name__} can be explained only with {name}={wanted!r}"
            )


def _side(size: Any) -> Any:
    return size[0] if isinstance(size, tuple) else size


class _Translation:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.layers: list[dict[str, Any]] = []
        # While the values are an image: its channels, height and width. Ours has the channels last.
        self.image = shape if len(shape) == 3 else None

    def add(self, module: Any) -> None:
        name = type(module).__name__
        if name in PLAIN:
            _require(module, **PLAIN[name][1])
            self.layers.append({"type": PLAIN[name][0]})
        elif name == "Dropout":
            self.layers.append({"type": "dropout", "chance": module.p})
        elif name == "Linear":
            self._linear(module)
        elif name == "BatchNorm1d":
            self._batch_norm(module)
        elif name in ("Conv2d", "MaxPool2d"):
            if self.image is None:
                raise ValueError(f"{name} needs a row of the shape (channels, height, width)")
            (self._convolution if name == "Conv2d" else self._pool)(module, *self.image)
        elif name not in ("Identity", "Flatten"):
            raise ValueError(f"Workings has no layer like {name}")

    def _weighted(self, layer: dict[str, Any], weights: Array, bias: Any) -> None:
        layer["weights"] = weights.reshape(len(weights), -1).tolist()
        if bias is not None:
            layer["bias"] = _array(bias).tolist()
        self.layers.append(layer)

    def _linear(self, module: Any) -> None:
        weights = _array(module.weight)
        if self.image is not None:
            weights = weights.reshape(len(weights), *self.image).transpose(0, 2, 3, 1)
            self.image = None
        self._weighted({"type": "dense"}, weights, module.bias)

    def _batch_norm(self, module: Any) -> None:
        _require(module, track_running_stats=True)
        variance = _array(module.running_var) + (module.eps - BATCH_NORM_EPSILON)
        lists = {"mean": _array(module.running_mean), "variance": variance}
        if module.affine:
            lists |= {"scale": _array(module.weight), "shift": _array(module.bias)}
        self.layers.append(
            {"type": "batch_norm"} | {key: own.tolist() for key, own in lists.items()}
        )

    def _convolution(self, module: Any, channels: int, height: int, width: int) -> None:
        size = _side(module.kernel_size)
        padding = {"valid": 0, "same": size // 2}.get(module.padding, _side(module.padding))
        stride = _side(module.stride)
        _require(
            module, kernel_size=size, stride=stride, dilation=1, groups=1, padding_mode="zeros"
        )
        if module.padding != "valid" and (module.padding != "same" or size % 2 == 0):
            _require(module, padding=padding)
        weights = _array(module.weight).transpose(0, 2, 3, 1)
        layer = {"type": "convolution", "image": [height, width, channels]}
        shape = {"size": size, "padding": padding, "stride": stride}
        self._weighted(layer | shape, weights, module.bias)
        height, width = ((side + 2 * padding - size) // stride + 1 for side in (height, width))
        self.image = (len(weights), height, width)

    def _pool(self, module: Any, channels: int, height: int, width: int) -> None:
        size = _side(module.kernel_size)
        _require(module, kernel_size=size, stride=size, padding=0, dilation=1, ceil_mode=False)
        self.layers.append({"type": "max_pool", "size": size})
        self.image = (channels, height // size, width // size)


def translate(model: Any, row: Any) -> tuple[dict[str, Any], Array]:
    """The model's document, and the row in the order that it takes."""
    values = _array(row)
    if values.ndim in (2, 4) and len(values) == 1:
        values = values[0]  # a batch of one
    translation = _Translation(values.shape)
    for module in _leaves(model):
        translation.add(module)
    if values.ndim == 3:
        values = values.transpose(1, 2, 0).ravel()
    last = translation.layers[-1] if translation.layers else {}
    ends_in_scores = len(last.get("weights", [])) > 1
    # Such a network is trained with CrossEntropyLoss, which holds the softmax.
    softmax = [{"type": "softmax"}] if ends_in_scores else []
    return {"model": "network", "layers": translation.layers + softmax}, values
