"""The keywords that every function takes."""

import sys
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

import numpy as np

from . import _native

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack
else:
    Unpack = type

__all__ = ["Options", "Unpack", "convert_options"]

Range = float | tuple[float | None, float | None]


class Options(TypedDict, total=False):
    """The keywords of `stats`, `compare` and `counts` that choose the fit.

    Attributes:
        code: "averaged", the default, for deciding, or one of the paper's four.
        direction: The effects to look for. "signed" is both, modelled with their signs.
        fdr: The false discovery rate at which discoveries are counted; 0.05 by default.
        correlation: The features' root-mean-square correlation; 0 declares them independent. By
            default `compare` measures it, and the others take 0.25.
        min_effect: Test whether an effect's size exceeds this.
        theta: Fix θ, or keep it between two ends, either of which may be None.
        null_proportion: Likewise for π0.
        null: The one value of θ under the null; 0 by default.
        leave_out: Exact codes: the share of each feature left out of its own code.
        pool_null_proportion: Exact codes: refit θ alone, and keep π0 from all features.
    """

    code: Literal["averaged", "approximate", "exact", "approximate-mixture", "exact-mixture"]
    direction: Literal["both", "signed", "up", "down"] | None
    fdr: float
    correlation: float | None
    min_effect: float | None
    theta: Range | None
    null_proportion: Range | None
    null: float | None
    leave_out: float | None
    pool_null_proportion: bool


def convert_options(options: Options) -> _native.Options:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    for name in ("theta", "null_proportion"):
        ends = options.get(name)
        if not (ends is None or isinstance(ends, Real) or np.shape(cast(Any, ends)) == (2,)):
            raise TypeError(f"{name} must be a number or a pair of ends, not {ends!r}")
    try:
        return _native.Options(**options)
    except OverflowError as error:
        raise ValueError(f"an option is out of range: {error}") from None
