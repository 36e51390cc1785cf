"""Values between pandas and R.

This uses rpy2's low-level interface, which needs no converter context (new threads inherit none)
and leaves names such as `wavelet-HHH_glcm_Idn` alone.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from rpy2 import rinterface


def to_r(value: Any) -> Any:
    """A frame or matrix as a data frame, None as NULL, anything else as a vector."""
    if value is None:
        return rinterface.NULL
    if np.ndim(value) == 2:
        return _frame_to_r(pd.DataFrame(value))
    return _vector_to_r(pd.Series(value))


def named_list(values: Mapping[str, Any]) -> Any:
    """An R list of values that are already R's."""
    result = rinterface.ListSexpVector(list(values.values()))
    result.names = rinterface.StrSexpVector(list(values))
    return result


def frame_from_r(frame: Any) -> pd.DataFrame:
    """An R data frame of numbers, flags, text and factors."""
    columns = zip(frame.names, frame, strict=True)
    return pd.DataFrame({name: _vector_from_r(column) for name, column in columns})


def _frame_to_r(frame: pd.DataFrame) -> Any:
    base = rinterface.baseenv
    if frame.size and (frame.dtypes == np.float64).all():
        # One crossing for a wide feature table, not one a column.
        values = _doubles(frame.to_numpy().ravel(order="F"))
        result = base["as.data.frame"](base["matrix"](values, nrow=len(frame)))
    else:
        columns = [_vector_to_r(column) for _, column in frame.items()]
        result = base["list2DF"](rinterface.ListSexpVector(columns), nrow=len(frame))
    result.names = rinterface.StrSexpVector([str(name) for name in frame.columns])
    return result


def _doubles(values: np.ndarray) -> Any:
    return rinterface.FloatSexpVector.from_memoryview(np.ascontiguousarray(values).data)


def _vector_to_r(values: pd.Series) -> Any:
    kind = pd.api.types.infer_dtype(values)
    if kind in ("floating", "integer", "mixed-integer-float", "empty"):
        return _doubles(values.to_numpy(dtype=np.float64, na_value=np.nan))
    if kind == "boolean":
        return rinterface.baseenv["as.logical"](_vector_to_r(values.astype("Float64")))
    text = [rinterface.NA_Character if pd.isna(value) else str(value) for value in values]
    return rinterface.StrSexpVector(text)


def _vector_from_r(column: Any) -> pd.Series:
    base = rinterface.baseenv
    if column.typeof == rinterface.RTYPES.STRSXP or "factor" in column.rclass:
        text = base["as.character"](column)
        return pd.Series([None if v is rinterface.NA_Character else v for v in text], dtype="str")
    # R's NA is a signalling NaN, over which NumPy warns; masking puts a quiet one in its place.
    numbers = pd.Series(np.fromiter(base["as.double"](column), dtype=np.float64))
    numbers = numbers.mask(numbers.isna())
    if column.typeof == rinterface.RTYPES.LGLSXP:
        return numbers.astype("boolean" if numbers.hasnans else "bool")
    if column.typeof == rinterface.RTYPES.INTSXP and not numbers.hasnans:
        return numbers.astype("int64")
    return numbers
