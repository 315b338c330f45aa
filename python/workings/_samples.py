"""Arrays, sparse matrices and frames, in the forms that the engine takes."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from workings import _engine

Array: TypeAlias = NDArray[Any]
Data: TypeAlias = Any  # anything with a row for each sample
Cells: TypeAlias = Array | tuple[Array, list[str]]
Samples: TypeAlias = Array | tuple[Array, Array, Array, int] | list[Cells]

ROWS_TO_JUDGE = 1000
MOST_LEVELS = 255  # that a tree splits without target encoding
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?")


@dataclass(frozen=True)
class Inputs:
    """What a fitted model takes."""

    names: list[str] | None
    is_category: list[bool]  # or free text
    has_categories: bool
    takes_sparse: bool
    takes_nan: bool  # in an array
    is_plain: bool  # with neither names nor categories

    @staticmethod
    def of(model: _engine.Model) -> "Inputs":
        schema = json.loads(model.schema())
        if numbered := schema.get("numbered_inputs"):
            is_centred = any(numbered["centres"]) or "steps" in numbered
            return Inputs(
                None, [False] * numbered["width"], False, not is_centred, model.is_raw, True
            )
        names = [column["name"] for column in schema["inputs"]] if schema["header"] else None
        is_category = [column["type"] != "numeric" for column in schema["inputs"]]
        return Inputs(
            names, is_category, any(is_category), False, True, not (names or any(is_category))
        )


def is_frame(X: Data) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def in_order(frame: Any, names: Iterable[str] | None) -> Any:
    """Only the named columns, in that order, if the frame has them all."""
    wanted = list(frame.columns if names is None else names)
    is_other = wanted != list(frame.columns) and set(wanted) <= set(frame.columns)
    return frame[wanted] if is_other else frame


def count_rows(samples: Samples) -> int:
    if isinstance(samples, tuple):
        return len(samples[0]) - 1
    if isinstance(samples, list):
        return len(samples[0][0] if isinstance(samples[0], tuple) else samples[0])
    return len(samples)


def _holds_numbers(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    numbers = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
    return series.dtype.kind in "biuf" or infer_dtype(series) in numbers


def _holds_times(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    kind = infer_dtype(series)
    if kind != "string":
        return kind in ("date", "datetime", "datetime64")
    texts = [text for text in series.dropna().unique() if text]
    return bool(texts) and all(map(ISO_DATE.fullmatch, texts))


def category_columns(frame: Any) -> list[bool]:
    return [
        series.dtype.kind != "m" and not _holds_numbers(series) and not _holds_times(series)
        for _, series in frame.items()
    ]


class _Times(tuple[Array, list[str]]):
    """The codes and spellings of a column of dates, which the engine counts in days."""

    def days(self, rows: slice) -> Array:
        from pandas import Timestamp

        codes, levels = self
        texts = (levels[c] if c >= 0 else "" for c in codes[rows])
        seconds = [Timestamp(text).timestamp() if text else np.nan for text in texts]
        return np.asarray(np.divide(seconds, 86_400))


def _coded_cells(series: Any) -> tuple[Array, list[str]]:
    # A categorical has codes already. But a few rows of a large frame still list all its levels.
    if series.dtype.name == "category" and len(series.dtype.categories) <= len(series):
        used = series.unique().dropna()
        texts = [""] * len(series.dtype.categories)
        for code, level in zip(used.codes, used, strict=True):
            texts[code] = str(level)
        return np.ascontiguousarray(series.array.codes), texts
    codes, levels = series.factorize()
    return codes.astype(np.min_scalar_type(-len(levels) - 1)), [str(level) for level in levels]


def _series_cells(series: Any, is_category: bool) -> Cells:
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if not is_category and _holds_numbers(series):
        dtype = np.float32 if series.dtype == np.float32 else np.float64
        return np.ascontiguousarray(series.to_numpy(dtype=dtype, na_value=np.nan))
    cells = _coded_cells(series)
    return _Times(cells) if not is_category and _holds_times(series) else cells


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (timedelta, np.timedelta64)):
        value = np.timedelta64(value) / np.timedelta64(1, "s")
    return "" if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)


def _object_cells(values: Array) -> Cells:
    return np.arange(len(values), dtype=np.int32), list(map(_as_text, values))


def _compressed(matrix: Any) -> Samples:
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    starts, indices = (part.astype(np.int64) for part in (matrix.indptr, matrix.indices))
    return starts, indices, matrix.data.astype(np.float64), matrix.shape[1]


def as_numbers(X: Data, owner: object, *, takes_nan: bool, takes_sparse: bool = True) -> Samples:
    """With scikit-learn's own checks and messages."""
    X = check_array(
        X,
        accept_sparse="csr",
        dtype=(np.float64, np.float32),
        order="C",
        ensure_all_finite="allow-nan" if takes_nan else True,
        estimator=owner,
        input_name="X",
    )
    if not sparse.issparse(X):
        return np.asarray(X)
    return _compressed(X) if takes_sparse else np.asarray(X.toarray())


def array_columns(numbers: Array, is_category: Sequence[bool]) -> Samples:
    """For an array in which some columns hold the codes of categories."""

    def coded(column: Array) -> Cells:
        levels, codes = np.unique(column, return_inverse=True)
        return codes.astype(np.int32), [_as_text(level) for level in levels.tolist()]

    return [
        coded(column) if own else np.ascontiguousarray(column)
        for column, own in zip(numbers.T, is_category, strict=True)
    ]


def frame_samples(frame: Any, is_category: Sequence[bool]) -> Samples:
    if 0 in frame.shape:
        raise ValueError(f"X has the shape {frame.shape}, and needs at least one row and column")
    return [
        _series_cells(series, own)
        for (_, series), own in zip(frame.items(), is_category, strict=True)
    ]


def encoded_by_target(samples: Samples) -> list[int]:
    """The columns whose features may be chosen by the target: dates, and many different texts."""
    return [
        place
        for place, cells in enumerate(samples if isinstance(samples, list) else [])
        if isinstance(cells, _Times)
        or (isinstance(cells, tuple) and len(set(cells[1])) > MOST_LEVELS)
    ]


def _numbers_of(cells: Cells, rows: slice) -> Array:
    if isinstance(cells, _Times):
        return cells.days(rows)
    return (cells[0] if isinstance(cells, tuple) else cells)[rows]


def blurred_columns(samples: Samples) -> dict[int, float]:
    """The middle of each column whose differences float32 would blur, as it does Unix times."""
    some = slice(None, None, 1 + count_rows(samples) // ROWS_TO_JUDGE)
    if isinstance(samples, list):
        rows = np.stack([_numbers_of(cells, some) for cells in samples], axis=1, dtype=np.float64)
    elif isinstance(samples, np.ndarray) and samples.dtype == np.float64:
        rows = samples[some]
    else:
        return {}
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
        rounding = np.fmax.reduce(np.abs(rows - rows.astype(np.float32)))
        # Either whole numbers are lost, or a good part of the range is.
        loses_units = (rounding >= 1) & (np.minimum(np.abs(low), np.abs(high)) > high - low)
        is_blurred = (high > low) & np.isfinite(rounding)
        is_blurred &= loses_units | (rounding > (high - low) / 100_000)
    return {int(c): float(low[c] / 2 + high[c] / 2) for c in np.flatnonzero(is_blurred)}


def _one_for_each_row(values: Data, rows: int, name: str) -> Array:
    column = np.asarray(values)
    if column.shape != (rows,):
        raise ValueError(f"{name}.shape == {column.shape}, expected {(rows,)}")
    return column


def first_rows_of_groups(groups: Data, rows: int) -> list[int]:
    """For each row, the first row of its group. A row with no group stands alone."""
    firsts: dict[object, int] = {}
    names = map(_as_text, _one_for_each_row(groups, rows, "groups").tolist())
    return [firsts.setdefault(name or row, row) for row, name in enumerate(names)]


def as_times(time: Data, rows: int) -> Array:
    """Numbers that keep the order of these dates or numbers."""
    column = _one_for_each_row(time, rows, "time")
    if column.dtype.kind not in "biufmM":
        from pandas import to_datetime

        column = to_datetime(column, utc=True, format="ISO8601").tz_localize(None).to_numpy()
    if np.isnan(column).any():
        raise ValueError("time has a missing value")
    return np.unique(column, return_inverse=True)[1].astype(np.float64)


def is_plain(frame: Any) -> bool:
    """Whether it is only an array with labels."""
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes)


def samples_for(inputs: Inputs, X: Data, owner: object) -> Samples:
    """`X` must have the inputs' columns, in their order."""
    if is_frame(X) and (inputs.has_categories or not is_plain(X)):
        return frame_samples(X, inputs.is_category)
    is_numeric = isinstance(X, np.ndarray) and X.dtype.kind == "f"
    if inputs.has_categories and is_numeric and X.shape[1:] == (len(inputs.is_category),):
        return array_columns(X.astype(np.float64), inputs.is_category)
    if inputs.has_categories:
        cells = check_array(X, dtype=object, ensure_all_finite=False, input_name="X")
        return [_object_cells(column) for column in cells.T]
    return as_numbers(X, owner, takes_nan=inputs.takes_nan, takes_sparse=inputs.takes_sparse)


def one_row(inputs: Inputs, row: Data) -> Samples:
    """From a list, dict, Series or table of one row. Names pick the cells if both have them."""
    if is_frame(row) and len(row) == 1:
        row = row.astype(object).iloc[0]
    elif inputs.names and hasattr(row, "columns") and len(row) == 1:  # without pandas
        row = {name: row[name][0] for name in row.columns}
    if inputs.names and hasattr(row, "keys"):
        if lacking := [name for name in inputs.names if name not in row]:
            raise ValueError(f"the row lacks {', '.join(map(repr, lacking))}")
        row = [row[name] for name in inputs.names]
    elif isinstance(row, Mapping):
        raise ValueError("the model's inputs have no names, so give the row as a list")
    cells = np.array(row.toarray() if sparse.issparse(row) else row, dtype=object, ndmin=2)
    if cells.shape != (1, len(inputs.is_category)):
        raise ValueError(
            f"expected one row of {len(inputs.is_category)} values, but the shape is {cells.shape}"
        )
    return [
        column.astype(np.float64)
        if not is_category and np.array(column[0]).dtype.kind in "biuf"
        else _object_cells(column)
        for column, is_category in zip(cells.T, inputs.is_category, strict=True)
    ]
