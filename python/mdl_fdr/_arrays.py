"""Lists, arrays and Series as float arrays and strings."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]


def is_pandas(value: object, class_name: str) -> bool:
    """Does not import pandas: a caller who has such an object has done so."""
    return isinstance(value, getattr(sys.modules.get("pandas"), class_name, ()))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    markers = (None, np.ma.masked, getattr(pandas, "NA", None), getattr(pandas, "NaT", None))
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return bool(is_nan) or any(value is marker for marker in markers)


def format_label(label: Any) -> str:
    """A label as text. 1.0 is 1, since one missing value turns integers into floats."""
    if isinstance(label, str):
        return label
    if isinstance(label, bytes):
        return label.decode()
    if is_missing(label):
        return ""
    if isinstance(label, float | np.floating):
        return np.format_float_positional(label, trim="-")
    return str(label)


def format_labels(labels: Any) -> list[str]:
    cells = list(labels.tolist() if hasattr(labels, "tolist") else labels)
    return cells if set(map(type, cells)) <= {str} else list(map(format_label, cells))


def convert_numbers(name: str, values: Any) -> Numbers:
    """An array of any shape, with NaN for every missing value."""
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {float, int}:
        values = [
            convert_numbers(f"row {index} of {name}", item)
            if np.ndim(item)
            else _convert_number(name, item, index)
            for index, item in enumerate(values)
        ]
        if len(set(map(np.shape, values))) > 1:
            raise ValueError(f"the rows of {name} differ in length")
    elif isinstance(values, np.ma.MaskedArray):
        data = values.data if values.dtype == object else convert_numbers(name, values.data)
        values = np.where(np.ma.getmaskarray(values), np.nan, data)
    array = np.asarray(values)
    if array.dtype == object:
        cells = [_convert_number(name, cell, index) for index, cell in np.ndenumerate(array)]
        return np.reshape(np.array(cells, dtype=float), array.shape)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return np.require(array, np.float64, "A")


def _convert_number(name: str, cell: Any, index: Any) -> float:
    if is_missing(cell):
        return np.nan
    index = index[0] if isinstance(index, tuple) and len(index) == 1 else index
    if isinstance(cell, str | bytes | np.complexfloating) or not hasattr(cell, "__float__"):
        raise TypeError(f"{name} at index {index} is {cell!r:.60}, but must be a real number")
    try:
        return float(cell)
    except OverflowError:
        raise ValueError(f"{name} at index {index} is too large for a float") from None


def convert_vector(name: str, values: Any, index: Any = None) -> Numbers:
    """A one-dimensional array. A Series is first aligned to the pandas `index`, if there is one."""
    if is_pandas(values, "Series") and index is not None and not values.index.equals(index):
        if not (values.index.is_unique and index.is_unique):
            raise ValueError(f"{name} has other labels than the features, and some are repeated")
        position_of = {label: position for position, label in enumerate(values.index)}
        positions = np.array([position_of.get(label, -1) for label in index], dtype=int)
        if (positions < 0).any():
            raise ValueError(f"{name} has no value for feature {index[positions.argmin()]!r}")
        values = values.iloc[positions]
    array = convert_numbers(name, values)
    if array.ndim > 1:
        raise ValueError(f"{name} must have one dimension, but has the shape {array.shape}")
    return np.atleast_1d(array)


def get_series_name(values: Any, default: str) -> str:
    return format_label(getattr(values, "name", None)) or default
