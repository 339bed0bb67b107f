"""pandas, polars and pyarrow tables as blocks of typed columns."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native
from ._arrays import Numbers, format_label, format_labels, is_pandas

# Larger integers are identifiers that a float would round.
MAX_EXACT_INTEGER = 2**53


def is_table(value: object) -> bool:
    return hasattr(value, "columns") or isinstance(value, Mapping)


@dataclass
class Table:
    """The native module's input, and the pandas objects that label its rows and columns."""

    blocks: list[tuple[list[str], str, Numbers | list[str], list[str]]] = field(
        default_factory=list
    )
    frame: Any = None
    index: Any = None
    index_column_count: int = 0

    @staticmethod
    def from_frame(frame: Any) -> "Table":
        table = Table()
        if is_pandas(frame, "DataFrame"):
            table.frame = frame
            table.add_index(frame.index)
            table._add_pandas_columns(frame)
        elif isinstance(frame, Mapping):
            if any(is_pandas(values, "Series") for values in frame.values()):
                raise TypeError("make a DataFrame of those Series, so that their labels match")
            for heading, values in frame.items():
                table.add_column(format_label(heading), values)
        elif hasattr(frame, "column_names"):
            for heading, values in zip(frame.column_names, frame.columns, strict=True):
                table.add_column(heading, values)
        else:
            for heading in list(frame.columns):
                table.add_column(heading, frame[heading])
        return table

    def add_index(self, index: Any) -> None:
        """Adds a pandas index as the first columns, unless it only numbers the rows."""
        self.index = index
        if index.name is not None or index.dtype.kind not in "iu":
            self.index_column_count = 1
            self.add_column(format_label(index.name), index.to_flat_index(), "row-names")

    def add_row_numbers(self) -> None:
        """Adds an index of row numbers, which names the rows only if no column does."""
        if self.index is not None and not self.index_column_count:
            self.add_column("", self.index, "row-numbers")

    def add_numbers(self, headings: list[str], values: Numbers, kind: str = "plain") -> None:
        matrix = values[:, np.newaxis] if values.ndim == 1 else values
        self.blocks.append((headings, kind, matrix if matrix.flags.forc else matrix.copy(), []))

    def add_column(self, heading: str, values: Any, kind: str = "plain") -> None:
        dtype = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
        is_categorical = re.match("categor|enum|dictionary|bool|date|time|duration", dtype)
        levels = _list_ordered_levels(values) if is_categorical else []
        # NumPy would round integers among nulls to floats.
        if is_categorical or re.match("u?int", dtype) and np.asarray(values).dtype.kind == "f":
            values = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim != 1:
            raise TypeError(f"column {heading!r} must have one dimension, not {array.ndim}")
        if np.ma.is_masked(values):
            array = np.where(values.mask, np.array(None), array)
        if _fits_in_floats(array):
            self.add_numbers([heading], array.astype(float), kind)
        else:
            kind = "categorical" if is_categorical and kind == "plain" else kind
            self.blocks.append(([heading], kind, format_labels(array), levels))

    def _add_pandas_columns(self, frame: Any) -> None:
        """Adjacent columns of one NumPy dtype form one block, usually without a copy."""
        # read_csv names a column whose heading is empty.
        headings = [re.sub(r"^Unnamed: \d+$", "", text) for text in format_labels(frame.columns)]
        if frame.shape[1] and all(dtype.kind == "b" for dtype in frame.dtypes):
            frame = frame.astype(float)
        start = 0
        for dtype, run in itertools.groupby(frame.dtypes.tolist()):
            end = start + len(list(run))
            is_numeric = isinstance(dtype, np.dtype) and dtype.kind in "fiu"
            if is_numeric and _fits_in_floats(array := frame.iloc[:, start:end].to_numpy()):
                self.add_numbers(headings[start:end], array.astype(float, copy=False))
            else:
                for position in range(start, end):
                    self.add_column(headings[position], frame.iloc[:, position])
            start = end

    def select_labels(self, report: _native.Report, features_in_columns: bool = False) -> Any:
        """The pandas labels of the `report`'s features, if the input had any."""
        id_column, indices = report.get_feature_source()
        offset, labels = self.index_column_count, self.index
        if features_in_columns:
            return None if self.frame is None else self.frame.columns[np.subtract(indices, offset)]
        if self.frame is not None and id_column in range(offset, offset + self.frame.shape[1]):
            import pandas

            labels = pandas.Index(self.frame.iloc[:, (id_column or 0) - offset])
        return labels if labels is None or indices is None else labels[indices]


def _list_ordered_levels(values: Any) -> list[str]:
    """Those of an ordered pandas Categorical, a polars Enum or an ordered Arrow dictionary."""
    dtype: Any = getattr(values, "dtype", getattr(values, "type", None))
    if not getattr(dtype, "ordered", str(dtype).startswith("Enum")):
        return []
    if hasattr(dtype, "categories"):
        return format_labels(dtype.categories)
    array = values.combine_chunks() if hasattr(values, "combine_chunks") else values
    return format_labels(array.dictionary.to_pylist())


def _fits_in_floats(array: Any) -> bool:
    if array.dtype.kind in "iu":
        return bool(array.max(initial=0) <= MAX_EXACT_INTEGER)
    return bool(array.dtype.kind == "f")
