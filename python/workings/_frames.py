"""The data frames of polars, Arrow and their like."""

from importlib.util import find_spec
from typing import Any

import narwhals as nw
from narwhals.dependencies import is_into_dataframe, is_pandas_like_dataframe


def _pandas_column(series: "nw.Series[Any]") -> Any:
    """Narwhals' own conversion would need pyarrow."""
    import pandas as pd

    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        is_exact = dtype != nw.Decimal and series.null_count() == 0
        return (series if is_exact else series.cast(nw.Float64)).to_numpy()
    if dtype == nw.Categorical:
        return pd.Categorical(series.to_list())
    return pd.Series(series.to_list())


def as_pandas(X: Any) -> Any:
    """Anything else stays as it is. So does a frame without pandas, to be read as an array."""
    if not is_into_dataframe(X) or is_pandas_like_dataframe(X) or find_spec("pandas") is None:
        return X
    import pandas as pd

    frame = nw.from_native(X, eager_only=True)
    return pd.DataFrame({name: _pandas_column(frame[name]) for name in frame.columns}, copy=False)
