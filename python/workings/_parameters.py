"""An estimator is a dataclass, and each field says which of the engine's options it sets."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from types import UnionType
from typing import Any, TypeVar, Union, dataclass_transform, get_args, get_origin

import numpy as np

from workings import _engine

T = TypeVar("T")
Options = dict[str, str]

# Spellings for a flag that is set by True, and for one that is set by False.
FLAG: Mapping[object, str | None] = {False: None, True: "true"}
FLAG_OF_ITS_ABSENCE: Mapping[object, str | None] = {True: None, False: "true"}


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(dataclasses.field,))
def estimator(cls: type[T]) -> type[T]:
    """Gives the class the constructor that scikit-learn expects."""
    return dataclasses.dataclass(eq=False, repr=False, kw_only=True)(cls)


@dataclass_transform(eq_default=False)
def positional_estimator(cls: type[T]) -> type[T]:
    """The same, where the fields before a `KW_ONLY` may also be given by position."""
    return dataclasses.dataclass(eq=False, repr=False)(cls)


def option(name: str, default: T, choices: Mapping[Any, str | None] | None = None) -> T:
    """A parameter that sets an option. With `choices`, those are its values and their spellings."""
    return dataclasses.field(default=default, metadata={"option": name, "choices": choices})


def one_of(default: T, *others: object) -> T:
    """A parameter that sets none. Any other value is one that Workings cannot honour."""
    return option("", default, dict.fromkeys((default, *others)))


def same_words(*words: str) -> dict[object, str | None]:
    return {word: word for word in words}


LOSSES = {"squared_error": "squared", "absolute_error": "absolute"} | same_words(
    "poisson", "gamma", "quantile"
)


def format_option(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value)) or "0"
    return str(value)


def _declared(owner: Any) -> list[tuple[str, str, Mapping[object, str | None] | None]]:
    return [
        (field.name, field.metadata["option"], field.metadata["choices"])
        for field in dataclasses.fields(owner)
        if field.metadata
    ]


def unsupported(owner: object, name: str, wanted: str) -> ValueError:
    value = getattr(owner, name)
    return ValueError(f"{type(owner).__name__} does not take {name}={value!r}; it takes {wanted}")


def _suits(value: object, annotation: Any) -> bool:
    if get_origin(annotation) in (UnionType, Union):
        return any(_suits(value, one) for one in get_args(annotation))
    wanted = get_origin(annotation) or annotation
    if wanted is Sequence:
        return isinstance(value, Iterable) and not isinstance(value, str)
    wider: dict[Any, Any] = {float: Real, int: Integral, bool: (bool, np.bool_)}
    return isinstance(value, wider.get(wanted, wanted))


def options_of(owner: Any) -> Options:
    """Raises for a parameter of the wrong type, or one that is not among its choices."""
    for field in dataclasses.fields(owner):
        if not field.metadata.get("choices") and not _suits(getattr(owner, field.name), field.type):
            raise unsupported(owner, field.name, getattr(field.type, "__name__", str(field.type)))
    options = {}
    for name, option_name, choices in _declared(owner):
        value = getattr(owner, name)
        if choices is not None:
            try:
                value = choices[value]
            except (KeyError, TypeError):
                raise unsupported(owner, name, " or ".join(map(repr, choices))) from None
        if value is not None:
            options[option_name] = format_option(value)
    return options


def settled_parameters(owner: Any) -> dict[str, str]:
    """Those that shape a model, which further training cannot change."""
    return {
        name: format_option(getattr(owner, name))
        for name, option_name, _ in _declared(owner)
        if option_name in _engine.fixed_by_start
    }


def _parsed(text: str, default: object) -> object:
    if isinstance(default, tuple):
        return tuple(int(part) for part in text.split(",") if part != "0")
    if "," in text:
        return _parsed(text, ())
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text


def parameters_from(cls: type, options: Options) -> dict[str, object]:
    """Those of an estimator that a model file's options tell."""
    parameters = {}
    for name, option_name, choices in _declared(cls):
        if (text := options.get(option_name)) is None:
            continue
        values = [value for value, spelling in (choices or {}).items() if spelling == text]
        parameters[name] = values[0] if values else _parsed(text, getattr(cls, name))
    return parameters


def option_names(owner: Any) -> dict[str, str]:
    """The parameter that stands for each of the engine's options, alone and with each choice."""
    names = {}
    for name, option_name, choices in _declared(owner):
        names[option_name] = name
        for value, spelling in (choices or {}).items():
            names[f"{option_name} {spelling}"] = f"{name}={value!r}"
    return names
