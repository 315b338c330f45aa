"""The command runs this file to convert Parquet, from standard input to standard output.

It imports nothing of the package, which would take a second.
"""

import json
import sys
from typing import Any

LACKS_PYARROW = 3


def _parquet_to_csv(pa: Any) -> None:
    table = pa.parquet.read_table(pa.py_buffer(sys.stdin.buffer.read()))
    # pandas stores its row labels under such a name if they have none.
    table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")])
    for place, field in enumerate(table.schema):
        if pa.types.is_nested(field.type):
            raise ValueError(f"the column {field.name!r} holds {field.type}, and not single values")
        if pa.types.is_duration(field.type):
            seconds = pa.compute.divide(table[place], pa.scalar(1, pa.duration("s")))
            table = table.set_column(place, field.name, seconds)
    pa.csv.write_csv(table, sys.stdout.buffer)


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
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
