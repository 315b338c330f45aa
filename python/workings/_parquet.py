"""The command runs this file to convert Parquet, from standard input to standard output.

It imports nothing of the package, which would take a second.
"""

import json
import sys
from functools import reduce
from typing import Any

LACKS_PYARROW = 3


def _period_starts(pa: Any, ordinals: Any, field: Any) -> Any:
    import pandas as pd

    frequency = json.loads(field.metadata[b"ARROW:extension:metadata"])["freq"]
    periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(pd.NaT.value), freq=frequency)
    return pa.array(periods.to_timestamp())


def _write_csv(pa: Any, table: Any) -> None:
    """A row of nulls gets a marker, since an empty row would be skipped and get no prediction."""
    is_empty = reduce(pa.compute.and_, (cells.is_null() for cells in table.columns))
    start = 0
    for row in [*pa.compute.indices_nonzero(is_empty).to_pylist(), len(table)]:
        options = pa.csv.WriteOptions(include_header=start == 0)
        pa.csv.write_csv(table[start:row], sys.stdout.buffer, options)
        if row < len(table):
            sys.stdout.buffer.write(b"?" + b"," * (table.num_columns - 1) + b"\n")
        start = row + 1


def _parquet_to_csv(pa: Any) -> None:
    table = pa.parquet.ParquetFile(pa.py_buffer(sys.stdin.buffer.read())).read()
    columns = []
    for field, cells in zip(table.schema, table.columns, strict=True):
        if pa.types.is_nested(field.type):
            raise ValueError(f"the column {field.name!r} holds {field.type}, and not single values")
        if pa.types.is_duration(field.type):
            cells = pa.compute.divide(cells, pa.scalar(1, pa.duration("s")))
        if (field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period":
            cells = _period_starts(pa, cells, field)
        # pandas stores its row labels under such a name if they have none. Only dates are data.
        if not field.name.startswith("__index_level_"):
            columns.append((field.name, cells))
        elif pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            columns.append(("index", cells))
    if not columns:
        raise ValueError("it has no columns")
    names = [name for name, _ in columns]
    _write_csv(pa, pa.table([cells for _, cells in columns], names=names))


def _json_to_parquet(pa: Any) -> None:
    table = json.load(sys.stdin.buffer)
    columns = [pa.array(column) for column in zip(*table["rows"], strict=True)]
    pa.parquet.write_table(pa.table(columns, names=table["names"]), sys.stdout.buffer)


def main() -> None:
    try:
        import pyarrow.compute
        import pyarrow.csv
        import pyarrow.parquet
    except ImportError:
        sys.exit(LACKS_PYARROW)
    try:
        {"read": _parquet_to_csv, "write": _json_to_parquet}[sys.argv[1]](pyarrow)
    except (pyarrow.ArrowException, ImportError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
