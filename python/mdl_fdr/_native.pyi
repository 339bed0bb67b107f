from collections.abc import Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Numbers: TypeAlias = NDArray[np.float64]
_Blocks: TypeAlias = list[tuple[list[str], str, _Numbers | list[str], list[str]]]
_Range: TypeAlias = float | tuple[float | None, float | None] | None

__all__ = ["VERSION", "Options", "Report", "run_analysis"]

VERSION: str

@final
class Options:
    def __new__(
        cls,
        *,
        code: str = "averaged",
        direction: str | None = None,
        fdr: float = 0.05,
        correlation: float | None = None,
        theta: _Range = None,
        null_proportion: _Range = None,
        min_effect: float | None = None,
        null: float | None = None,
        leave_out: float | None = None,
        pool_null_proportion: bool = False,
    ) -> Options: ...

@final
class Report:
    def __new__(cls, json: str) -> Report: ...
    def __len__(self) -> int: ...
    @staticmethod
    def list_columns() -> list[tuple[str, bool]]: ...
    def to_json(self) -> str: ...
    def get_feature_source(self) -> tuple[int | None, Any]: ...
    def list_names(self) -> list[str]: ...
    def read_numbers(self, names: Sequence[str]) -> _Numbers: ...
    def read_categories(self, name: str) -> tuple[list[str | None], bytes]: ...
    def rename_features(self, names: Sequence[str]) -> Report: ...
    def rank_rows(self) -> NDArray[np.intp]: ...
    def format_table(self, row_count: int) -> str: ...
    def format_summary(self) -> tuple[str, str]: ...
    def draw_figure(self, name: str) -> str: ...

def run_analysis(
    data: _Blocks, sheet: _Blocks | None, request: dict[str, Any], options: Options
) -> Report: ...
