"""A target of several columns. The estimator then holds one for each column, in `outputs_`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse

from workings._frames import as_pandas
from workings._samples import Array, Data, is_frame

Method = TypeVar("Method", bound=Callable[..., Any])


class UnavailableError(ValueError, AttributeError):
    """It is an AttributeError too, so that `hasattr` is False for a property that raises it."""


def output_columns(y: Data) -> list[Data] | None:
    """None if there are not several."""
    y = as_pandas(y)
    if is_frame(y):
        return [column for _, column in y.items()] if y.shape[1] > 1 else None
    cells = np.asarray(y.toarray() if sparse.issparse(y) else y)
    return list(cells.T) if cells.ndim == 2 and cells.shape[1] > 1 else None


def side_by_side(columns: list[Array]) -> Array:
    """Numbers stay numbers beside another output's text."""
    has_text = {column.dtype.kind in "OSU" for column in columns}
    return np.stack(columns, axis=1, dtype=object if len(has_text) > 1 else None)


def by_output(combine: Callable[[list[Any]], Any]) -> Callable[[Method], Method]:
    """With several outputs, the method runs on each, and `combine` joins the results."""

    def decorate(method: Method) -> Method:
        @wraps(method)
        def for_all(self: Any, *arguments: Any, **named: Any) -> Any:
            if (outputs := vars(self).get("outputs_")) is None:
                return method(self, *arguments, **named)
            return combine([method(output, *arguments, **named) for output in outputs])

        return cast(Method, for_all)

    return decorate
