"""Measurements of features in samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import convert_numbers, convert_vector, format_labels, get_series_name, is_pandas
from ._options import Options, Unpack, convert_options
from ._report import Report
from ._request import DecimalMark, build_request, format_optional
from ._table import Table, is_table


def compare(
    data: Any,
    groups: Any = None,
    *,
    case: object = None,
    control: object = None,
    test: str | None = None,
    adjust: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    all_pairs: bool = False,
    subject: str | None = None,
    design: Literal["pooled", "welch", "paired", "one-sample", "rank"] = "pooled",
    moderated: bool | None = None,
    unmoderated: bool = False,
    transform: Literal["none", "log2", "counts", "shifted-log"] | None = None,
    normalize: Literal["none", "median"] | None = None,
    features_in_columns: bool = False,
    long: bool = False,
    columns: Mapping[str, str] | None = None,
    decimal: DecimalMark = None,
    covariate: Any = None,
    **options: Unpack[Options],
) -> Report:
    """Compares groups of samples, feature by feature.

    Args:
        data: One row a feature and one column a sample: a matrix, or a pandas, polars or pyarrow
            table, whose columns are found as the command finds them.
        groups: Each sample's group, as a list, a Series or a dict. Or a sample sheet, as such a table
            or a dict of lists: columns `group`, `pair` and any to adjust for, and the samples' names
            in the index or a column `sample`. Samples are matched by label if the data have labels
            too, and else by position. Data with one row a sample or measurement may be their own sheet.
        case: The group of interest. Effects are `case` less `control`.
        control: The group to compare it with.
        test: In their place, a column of the sheet: its slope, or any difference among its labels.
            Here and in `adjust`, "group:day" is an interaction.
        adjust: Columns of the sheet to adjust for.
        labels: Those whose numbers are labels, as batches 1, 2 and 3 are. Categoricals always are.
        all_pairs: Compare every pair of the groups, or of the labels in `test`, in one report.
        subject: The column of subjects, whose samples are correlated, or "none". By default it is
            a column `pair`, `subject`, `patient` or `donor` that has repeated values.
        design: The kind of t test, or "rank" for Wilcoxon's.
        moderated: Run exactly limma's test in place of the default analysis. False is `unmoderated`.
        unmoderated: Run exactly the textbook test, as the paper's codes do by default.
        transform: "log2" takes zeros for missing, and "counts" is for sequencing counts. By default,
            a table whose scale is in doubt is refused.
        normalize: "median" removes each sample's median log ratio. By default, a table whose groups
            differ by one offset is refused.
        features_in_columns: The data have one row a sample.
        long: The data have one row a measurement, with columns `feature`, `sample` and `value`.
        columns: Other headings for those roles, as in `{"pair": "patient"}`.
        decimal: The decimal mark of numbers that are held as text, if it is ambiguous.
        covariate: Side information on each feature, as for `stats`.
        **options: See `Options`.

    Raises:
        ValueError: If the samples do not match, the design cannot be tested, or no feature can be.
        TypeError: If a matrix does not hold numbers.

    >>> data = [[9.1, 8.7, 9.4, 5.0, 5.3, 4.8], [2.0, None, 2.6, 2.2, 2.5, 1.9]]
    >>> report = compare(data, list("aaabbb"), case="a", control="b")
    >>> report.effect.round(2).tolist(), report.summary.discoveries
    ([4.03, 0.1], 1)
    """
    if long and features_in_columns:
        raise ValueError("pass long or features_in_columns, not both")
    if moderated and unmoderated:
        raise ValueError("pass moderated or unmoderated, not both")
    if isinstance(groups, str) and (long or features_in_columns):
        columns, groups = {**(columns or {}), "group": groups}, None
    table = Table.from_frame(data) if is_table(data) else _convert_matrix(data)
    if not is_table(data) and _maps_names_to_groups(groups):
        _number_samples(table, features_in_columns)
    table.add_row_numbers()
    sheet = None
    if groups is not None:
        sample_index = table.index if features_in_columns else None
        sheet = _convert_groups(groups, format_optional(test) or "group", sample_index).blocks
    keywords = {
        "case": format_optional(case),
        "control": format_optional(control),
        "test": format_optional(test),
        "adjust": _split_headings(adjust),
        "labels": _split_headings(labels),
        "all_pairs": all_pairs,
        "subject": format_optional(subject),
        "design": design,
        "moderated": False if unmoderated else moderated,
        "transform": transform,
        "normalize": normalize,
        "features_in_columns": features_in_columns,
        "long": long,
        "covariate": _convert_covariate(covariate, None if features_in_columns else table.index),
    }
    request = build_request("compare", keywords, columns, decimal)
    report = _native.run_analysis(table.blocks, sheet, request, convert_options(options))
    return Report(report, table.select_labels(report, features_in_columns))


def _split_headings(headings: str | Sequence[str] | None) -> list[str]:
    if headings is None:
        return []
    return format_labels(headings.split(",") if isinstance(headings, str) else headings)


def _convert_matrix(data: Any) -> Table:
    rows = data if isinstance(data, list | tuple) else []
    if hasattr(data, "coords") or any(is_pandas(row, "Series") for row in rows):
        raise TypeError("data with labels must be a DataFrame, or the labels would be lost")
    matrix, table = convert_numbers("data", data), Table()
    if matrix.ndim != 2:
        raise ValueError(f"data must have two dimensions, but has the shape {matrix.shape}")
    table.add_numbers([""] * matrix.shape[1], matrix)
    return table


def _maps_names_to_groups(groups: Any) -> bool:
    return isinstance(groups, Mapping) and not any(map(np.ndim, groups.values()))


def _number_samples(table: Table, features_in_columns: bool) -> None:
    """Labels the samples of a matrix by position, for the keys of a dict to match."""
    headings, _, cells, _ = table.blocks[0]
    if features_in_columns:
        table.add_column("", np.arange(len(cells)), "row-numbers")
    else:
        headings[:] = map(str, range(len(headings)))


def _convert_groups(groups: Any, heading: str, sample_index: Any) -> Table:
    """A sample sheet. A single column with no name gets the `heading`."""
    sheet = Table()
    if _maps_names_to_groups(groups):
        sheet.add_column("", list(groups), "row-names")
        groups = list(groups.values())
    elif is_table(groups):
        sheet = Table.from_frame(groups)
        sheet.add_row_numbers()
        return sheet
    elif np.ndim(groups) != 1 or hasattr(groups, "coords"):
        raise TypeError("groups must be a list, Series or dict of labels, or a sample sheet")
    # A column of the data's own frame goes with its rows, whichever column names them.
    elif is_pandas(groups, "Series") and not groups.index.equals(sample_index):
        sheet.add_column("", groups.index.to_flat_index(), "row-names")
    is_float32 = getattr(groups, "dtype", None) == "float32"
    cells = list(np.asarray(groups)) if is_float32 else groups
    sheet.add_column(get_series_name(groups, heading), cells)
    return sheet


def _convert_covariate(values: Any, index: Any) -> tuple[str, Any, list[str] | None] | None:
    if values is None:
        return None
    has_other_labels = is_pandas(values, "Series") and not values.index.equals(index)
    return (
        get_series_name(values, "covariate"),
        convert_vector("covariate", values).tolist(),
        format_labels(values.index) if has_other_labels else None,
    )
