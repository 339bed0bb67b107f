"""Tests that were made elsewhere, and 2x2 tables."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import convert_vector, get_series_name, is_pandas
from ._options import Options, Unpack, convert_options
from ._report import Report
from ._request import DecimalMark, build_request, format_items, format_optional
from ._table import Table, is_table

Column: TypeAlias = "ArrayLike | Sequence[Any] | None"


def stats(
    table: Any = None,
    /,
    *,
    p: Column = None,
    t: Column = None,
    z: Column = None,
    chi_square: Column = None,
    f: Column = None,
    estimate: Column = None,
    se: Column = None,
    df: Column = None,
    df1: Column = None,
    df2: Column = None,
    sizes: tuple[Column, Column] | None = None,
    log10_p: Column = None,
    adjusted_p: Column = None,
    statistic: Column = None,
    ratio: Column = None,
    variance: Column = None,
    sign: Column = None,
    one_sided_p: bool = False,
    tested: SupportsIndex | None = None,
    covariate: Column = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    decimal: DecimalMark = None,
    **options: Unpack[Options],
) -> Report:
    """Ranks p-values, statistics, or estimates with standard errors.

    Give every feature that was tested, not only the significant ones. The p-values are the
    authority: a statistic beside them is fitted only if it reproduces them. Series are matched by
    their labels, which name the features.

    Args:
        table: A pandas, polars or pyarrow table, whose columns are found as the command finds them.
            With one, a keyword below may be a heading.
        p: Two-sided p-values. `log10_p` takes their logarithms, of either sign.
        t: t statistics, with `df` or the two groups' `sizes`: one value for all, or one each.
        z: z scores.
        chi_square: χ² statistics, with `df`.
        f: F statistics, with `df1` and `df2`.
        estimate: Signed effects, such as log fold changes. `ratio` takes odds or hazard ratios.
        se: The estimates' standard errors, or those of the ratios' logarithms. Or their `variance`.
        statistic: One of no stated kind, used only if it reproduces `p`.
        sign: Numbers whose signs give the directions where nothing else does.
        adjusted_p: Another tool's, which only show whether the table was cut.
        one_sided_p: The p-values are one-sided.
        tested: These are only the strongest of this many tests.
        covariate: Side information that says nothing of a null statistic, such as a mean count.
        columns: Headings by role, as in `{"feature": "Accession"}`; "none" turns a role off.
        where: Use only the rows that hold these values, as in `{"term": "age"}`.
        decimal: The decimal mark of numbers that are held as text, if it is ambiguous.
        **options: See `Options`.

    Raises:
        ValueError: If a value or an option is impossible, or no feature can be tested.
        TypeError: If a column does not hold numbers.

    >>> report = stats(p=[0.62, 0.00001, 0.34, None, 0.0004, 0.81], fdr=0.1)
    >>> (report.q_value <= 0.1).tolist()
    [False, True, False, False, True, False]
    >>> report.status[3]
    'missing'
    """
    given = {"p": p, "t": t, "z": z, "chi_square": chi_square, "f": f, "estimate": estimate}
    given |= {"se": se, "log10_p": log10_p, "statistic": statistic, "ratio": ratio, "sign": sign}
    given |= {"variance": variance, "adjusted_p": adjusted_p, "df": df, "df1": df1, "df2": df2}
    if sizes is not None:
        if not hasattr(sizes, "__len__") or len(sizes) != 2:
            raise ValueError("sizes must be the sizes of two groups")
        given["m"], given["n"] = sizes
    if table is None and all(values is None for values in given.values()):
        raise TypeError("pass p, z, t with df, estimate with se, chi_square with df, f, or a table")
    tested = None if tested is None else operator.index(tested)
    if tested is not None and not 0 <= tested < 2**31:
        raise ValueError(f"tested is {tested}, but must be a number of tests")
    keywords: dict[str, Any] = dict.fromkeys(["df", "df1", "df2", "sizes"])
    for name in ("df", "df1", "df2"):
        if _is_scalar(given[name]):
            keywords[name] = convert_vector(name, given.pop(name))[0]
    if sizes is not None and all(map(_is_scalar, sizes)):
        keywords["sizes"] = [convert_vector("sizes", given.pop(name))[0] for name in "mn"]
    keywords |= {"one_sided_p": one_sided_p, "tested": tested, "where": format_items(where)}
    data, headings = _build_table(table, given | {"covariate": covariate})
    request = build_request("stats", keywords, {**(columns or {}), **headings}, decimal)
    report = _native.run_analysis(data.blocks, None, request, convert_options(options))
    return Report(report, data.select_labels(report))


def counts(
    x1: Any,
    n1: Column = None,
    x2: Column = None,
    n2: Column = None,
    *,
    case: object = None,
    control: object = None,
    covariate: Column = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    decimal: DecimalMark = None,
    **options: Unpack[Options],
) -> Report:
    """Ranks 2x2 tables: `x1` events among `n1` subjects, against `x2` among `n2`.

    The effect is the log odds ratio, and the p-value is Fisher's. `n1` and `n2` may be one number
    for all tables, and a whole table may take the place of `x1`. The figures call the arms `case`
    and `control`. The rest is as for `stats`.

    >>> report = counts([25, 3, 9], 80, [4, 2, 10], 80)
    >>> report.direction.tolist(), report.summary.discoveries
    (['up', 'up', 'down'], 1)
    """
    table, x1 = (x1, None) if is_table(x1) else (None, x1)
    given = {"x1": x1, "n1": n1, "x2": x2, "n2": n2, "covariate": covariate}
    data, headings = _build_table(table, given)
    keywords: dict[str, Any] = {"case": format_optional(case), "control": format_optional(control)}
    keywords["where"] = format_items(where)
    request = build_request("counts", keywords, {**(columns or {}), **headings}, decimal)
    report = _native.run_analysis(data.blocks, None, request, convert_options(options))
    return Report(report, data.select_labels(report))


def _is_scalar(values: Any) -> bool:
    if values is None or isinstance(values, str):
        return False
    return not hasattr(values, "__len__") or np.shape(values) in [(), (1,)]


def _build_table(frame: Any, given: Mapping[str, Any]) -> tuple[Table, dict[str, str]]:
    """The `frame` with a column for each array in `given`, and the roles that are headings there."""
    if frame is not None and not is_table(frame):
        raise TypeError("pass a pandas, polars or pyarrow table, or a keyword for each column")
    table = Table() if frame is None else Table.from_frame(frame)
    headings = {role: it for role, it in given.items() if isinstance(it, str) and frame is not None}
    given = {role: it for role, it in given.items() if it is not None and role not in headings}
    if (
        frame is not None
        and table.index is None
        and any(is_pandas(it, "Series") for it in given.values())
    ):
        raise TypeError(
            "a Series is matched by label, so it needs a pandas table; add it as a column"
        )
    if frame is None and (index := _select_index(given)) is not None:
        table.add_index(index)
    arrays = {role: convert_vector(role, values, table.index) for role, values in given.items()}
    lengths = [len(block[2]) for block in table.blocks] or list(map(len, arrays.values()))
    for role, array in arrays.items():
        if role in ("m", "n", "n1", "n2") and len(array) == 1:
            array = array.repeat(lengths[0])
        heading = get_series_name(given[role], role) if role == "covariate" else role
        table.add_numbers([heading], array, role)
    return table, headings


def _select_index(given: Mapping[str, Any]) -> Any:
    """The index of the longest Series, so that no label is lost."""
    columns = [it for role, it in given.items() if role != "covariate" and hasattr(it, "__len__")]
    indices = [values.index for values in columns if is_pandas(values, "Series")]
    index = max(indices, key=len, default=None)
    if len(indices) < len(columns) and not all(other.equals(index) for other in indices):
        raise ValueError("the Series differ in their labels, so plain arrays match none of them")
    return index
