"""A report and its figures."""

from __future__ import annotations

import html
import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Numbers, format_labels
from ._summary import Summary, build_summary

if TYPE_CHECKING:
    from os import PathLike

    import pandas

IS_NUMERIC = dict(_native.Report.list_columns())
SHOWN_ROWS = 10
PICKLE_VERSION = 2


class Figure(str):
    """The text of an SVG file, which a notebook displays."""

    def _repr_svg_(self) -> str:
        return str(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it to a file."""
        Path(path).write_text(self, encoding="utf-8")


class Report:
    """One row for every feature, in the input's order, with each column as a read-only array.

    A number is NaN, and a direction None, where a feature was not tested or the input cannot say.

    Attributes:
        feature: Its label as text or, if the input has none, its position from 0.
        effect: Case less control, the estimate, or the log odds ratio; its `direction` is up or down.
        statistic: t, z, χ², F or `x1`.
        p_value: For comparison, with Benjamini and Hochberg's `adjusted_p`.
        information_bits: Negative bits favour an effect. `log_odds_bits` adds the odds of the null.
        lfdr: The local false discovery rate.
        q_value: The least false discovery rate at which it is a discovery.
        status: "tested", or why not.
        null_proportion: The feature's own π0.
        posterior_effect: The shrunken effect, with a 95% interval from `effect_low` to `effect_high`.
        false_sign_rate: The chance that the effect is null or opposite to the observed one.
        contrast: Under `all_pairs`, the two groups that the row compares.

    >>> import mdl_fdr
    >>> report = mdl_fdr.stats(z=[0.3, -1.1, 4.2, 0.8, -3.6])
    >>> report.feature[report.ranking()[:2]].tolist()
    ['2', '4']
    >>> report.figure("volcano").startswith("<svg")
    True
    """

    effect: Numbers
    direction: NDArray[np.object_]
    statistic: Numbers
    p_value: Numbers
    adjusted_p: Numbers
    information_bits: Numbers
    log_odds_bits: Numbers
    lfdr: Numbers
    q_value: Numbers
    status: NDArray[np.object_]
    null_proportion: Numbers
    posterior_effect: Numbers
    effect_low: Numbers
    effect_high: Numbers
    false_sign_rate: Numbers
    contrast: NDArray[np.object_]

    def __init__(self, native: _native.Report, labels: Any) -> None:
        self._native, self._labels = native, None if labels is None else labels.copy()
        self._drawn: dict[str, str] = {}

    @cached_property
    def feature(self) -> NDArray[np.object_]:
        labels = self._labels
        if labels is None:
            labels = self._native.list_names()
            labels = labels if any(labels) else map(str, range(len(self)))
        return _make_read_only(np.array(format_labels(labels), dtype=object))

    @cached_property
    def summary(self) -> Summary:
        """What was tested, and what the fit found."""
        return build_summary(self._native)

    def ranking(self) -> NDArray[np.intp]:
        """The rows' positions from the strongest evidence to the weakest, then the untested."""
        return self._native.rank_rows()

    def to_pandas(self, *, ranked: bool = False, top: int | None = None) -> pandas.DataFrame:
        """The command's columns, indexed as the input was: `ranked`, or only the `top` so many."""
        import pandas

        if top is not None and top < 0:
            raise ValueError(f"top is {top}, but must be 0 or more")
        names = [name for name, is_numeric in IS_NUMERIC.items() if is_numeric]
        cells = self._native.read_numbers(names).reshape(len(self), len(names))
        index = None if self._labels is None else self._labels.copy()
        frame = pandas.DataFrame(cells, index=index, columns=names, copy=False)
        for position, name in enumerate(IS_NUMERIC):
            if name not in names:
                frame.insert(position, name, getattr(self, name))
        if "feature" in frame.index.names:
            # pandas cannot tell an index from a column of the same name.
            frame.index = frame.index.set_names([None] * frame.index.nlevels)
        return frame.iloc[self.ranking()[:top]] if ranked or top is not None else frame

    def figure(
        self,
        name: Literal["evidence", "volcano", "forest", "histogram", "information"] = "evidence",
    ) -> Figure:
        """One of the command's figures. The forest needs posterior effects."""
        return Figure(self._drawn.get(name) or self._named.draw_figure(name))

    @cached_property
    def _named(self) -> _native.Report:
        """The report with the names of `feature`, which are computed only on request."""
        return self._native.rename_features(self.feature.tolist())

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name not in IS_NUMERIC:
                raise AttributeError(f"a report has no {name!r}")
            if IS_NUMERIC[name]:
                column = self._native.read_numbers([name])
            else:
                categories, codes = self._native.read_categories(name)
                column = np.array(categories, dtype=object)[np.frombuffer(codes, np.uint8)]
            return self.__dict__.setdefault(name, _make_read_only(column))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *IS_NUMERIC})

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"{self._named.format_table(SHOWN_ROWS)}\n\n{self.summary}"

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(repr(self))}</pre>'

    def __getstate__(self) -> dict[str, Any]:
        # The fit itself is not stored, so the figures that need it are drawn now.
        names: Any = () if self.contrast[0] else ("histogram", "information")
        drawn = {name: str(self.figure(name)) for name in names}
        state = {"report": self._native.to_json(), "labels": self._labels, "drawn": drawn}
        return state | {"version": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("version", 1)
        if version > PICKLE_VERSION:
            raise ValueError(f"the pickle has format version {version}; upgrade mdl_fdr")
        text = _migrate_version_1(*state["report"]) if version == 1 else state["report"]
        self._native = _native.Report(text)
        self._labels, self._drawn = state["labels"], state["drawn"]


def _migrate_version_1(text: str, labels: list[str], notes: list[str]) -> str:
    """Moves the figure labels and the notes on reading into the report's JSON."""
    report = json.loads(text)
    report["labels"] = dict(zip(["title", "statistic", "effect"], labels, strict=True))
    report["summary"]["notes"][:0] = notes
    return json.dumps(report)


def _make_read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
