from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Cells: TypeAlias = _Array | tuple[_Array, list[str]]
_Samples: TypeAlias = _Array | tuple[_Array, _Array, _Array, int] | list[_Cells]

version: str
fixed_by_start: list[str]
activations: list[str]

class _Messages(Protocol):
    def option_names(self) -> dict[str, str]: ...
    def add_note(self, code: str, text: str, /) -> None: ...

class Error(ValueError): ...

class Output(Enum):
    values = 0
    classes = 1
    scores = 2
    probabilities = 3

class Model:
    def __init__(self, file: bytes, /) -> None: ...
    @staticmethod
    def load(path: str, /) -> Model: ...
    def save(self, path: str, /) -> None: ...
    @property
    def kind(self) -> str: ...
    @property
    def gives_probabilities(self) -> bool: ...
    @property
    def is_raw(self) -> bool: ...
    @property
    def has_intervals(self) -> bool: ...
    @property
    def input_widths(self) -> list[int]: ...
    def with_intervals(
        self, samples: _Samples, targets: _Array, messages: _Messages, /
    ) -> Model: ...
    def contributions(
        self, samples: _Samples, of_class: int | None, threads: int, messages: _Messages
    ) -> dict[str, Any]: ...
    def with_parameters(self, parameters: _Array, /) -> Model: ...
    def with_priors(self, priors: list[float], /) -> Model: ...
    def predict_interval(
        self, samples: _Samples, coverage: float, messages: _Messages, /
    ) -> _Array: ...
    def schema(self) -> str: ...
    def parts(self) -> tuple[str, dict[str, _Array]]: ...
    def predict(
        self, samples: _Samples, output: Output, threads: int, on_gpu: bool, messages: _Messages, /
    ) -> _Array: ...

class TrainingData:
    def __init__(
        self,
        samples: _Samples,
        names: Sequence[str] | None,
        categorical: Sequence[int],
        target_name: str,
        classes: Sequence[str],
        targets: _Array,
        weights: _Array | None,
        offsets: dict[int, float],
        groups: Sequence[int],
        times: _Array | None,
        other_outputs: Sequence[tuple[Sequence[str], _Array]],
        validation_rows: int,
    ) -> None: ...

class Epoch:
    rate: float
    @property
    def risk(self) -> float: ...
    @property
    def gradient_norm(self) -> float: ...
    @property
    def rows(self) -> int: ...
    def keep(self) -> None: ...
    def validate(self) -> tuple[_Array, _Array]: ...
    def memory(self) -> dict[str, _Array]: ...

class Sheet:
    def text(self, format: str, lang: str, /) -> str: ...
    def save(self, path: str, lang: str, paper: str, /) -> list[str]: ...

def fit(
    data: TrainingData,
    options: dict[str, str],
    start: Model | None,
    memory: dict[str, _Array] | None,
    detailed: bool,
    after_epoch: Callable[[Epoch], bool] | None,
    validation_loss: Callable[[_Array, _Array, _Array], float] | None,
    threads: int,
    bar: Callable[[float], None] | None,
    messages: _Messages,
) -> tuple[Model, str, dict[str, Any]]: ...
def compare(
    data: TrainingData,
    options: dict[str, str],
    spread: Callable[[list[dict[str, str]], int, float], list[list[bytes]]],
    workers: int,
    threads: int,
    bar: Callable[[float], None] | None,
    messages: _Messages,
) -> tuple[Model, str, str]: ...
def fit_candidate(
    data: TrainingData,
    options: dict[str, str],
    candidate: dict[str, str],
    sample_size: int,
    seconds: float,
    threads: int,
    /,
) -> list[bytes]: ...
def report(
    model: Model,
    data: TrainingData,
    ranking: str | None,
    lang: str,
    threads: int,
    messages: _Messages,
) -> str: ...
def tree_sizes(model: Model, /) -> list[int]: ...
def first_trees(model: Model, count: int, /) -> Model: ...
def one_tree(model: Model, tree: int, /) -> Model: ...
def tree_nodes(model: Model, /) -> dict[str, Any]: ...
def tree_leaves(model: Model, samples: _Samples, /) -> _Array: ...
def explain_row(
    model: Model,
    row: _Samples,
    labels: list[str],
    rate: float | None,
    block: int | None,
    head: int,
    messages: _Messages,
) -> Sheet: ...
def explain_step(
    model: Model, samples: _Samples, targets: list[str] | None, step: int, messages: _Messages
) -> Sheet: ...
def explain_text(
    document: str,
    tensors: dict[str, NDArray[Any]],
    words: list[str],
    vocabulary: list[str],
    block: int,
    head: int,
    name: str,
    text: str,
    /,
) -> Sheet: ...
def lesson(name: str, /) -> Sheet: ...
def lessons(lang: str, /) -> list[tuple[str, str]]: ...
