"""What a report says of the features as a whole."""

import json
from dataclasses import dataclass, field

from . import _native


@dataclass(frozen=True)
class Summary:
    """The counts and estimates of a report. `str` gives them as the command prints them.

    Attributes:
        tested: How many features took part in the fit.
        untested: How many did not; `reasons` counts them by why.
        unseen: How many weaker tests lie outside the table.
        discoveries: How many have a q-value of at most `fdr`.
        theta: The estimate of θ from all features.
        null_proportion: That of π0, with the averaged code's 95% `null_proportion_interval`.
        correlation: What the averaged code allowed for, from a `correlation_source` that is
            "measured", "stated" or "assumed"; and the number of `effective_features`.
        notes: What was read, left out and used, a sentence each.
    """

    tested: int
    untested: int
    reasons: dict[str, int]
    unseen: int
    code: str
    theta: float
    null_proportion: float
    null_proportion_interval: tuple[float, float] | None
    correlation: float | None
    correlation_source: str | None
    effective_features: float | None
    zero_p_value: float | None
    null: float | None
    min_effect: float | None
    covariate: str | None
    stopped_at_range: bool
    q_value_rule: str
    fdr: float
    discoveries: int
    notes: list[str]
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def build_summary(report: _native.Report) -> Summary:
    stored, text = report.format_summary()
    fields = json.loads(stored)
    ends, correlation = fields["null_proportion_interval"], fields["correlation"] or {}
    fields |= {
        "code": fields["code"].replace("_", "-"),
        "theta": float(fields["theta"]),
        "null_proportion_interval": ends and (ends["start"], ends["end"]),
        "correlation": correlation.get("value"),
        "correlation_source": correlation.get("source"),
        "effective_features": correlation.get("effective_features"),
    }
    return Summary(**fields, _text=text)
