"""Prints the seconds that a Python job takes: jobs.py JOB INPUT PARAMETER BUDGET."""

# The peers need not be installed where this is checked, and most ship no types.
# mypy: disable-error-code="import-untyped, import-not-found"

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

NOT_INSTALLED = 3


def best(budget: float, work: Callable[[], object]) -> float:
    """The least time of repeated calls, by the rule of the Rust side."""
    times: list[float] = []
    spent = 0.0
    while spent < budget or (len(times) < 5 and spent < 10 * budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times)


def of_p(p: Any) -> tuple[Any, Any, Any]:
    """z, LFDRs and adjusted p-values, as people get them from statsmodels and SciPy."""
    from scipy import special, stats
    from statsmodels.stats.multitest import local_fdr

    z = special.ndtri(p)
    return z, local_fdr(z), stats.false_discovery_control(p)


def polars_to_csv(path: str, directory: str) -> None:
    """Writes as many filled columns as `mdl-fdr stats` does, to a new file in the `directory`."""
    import numpy as np
    import polars as pl

    table = pl.read_csv(path)
    z, lfdr, adjusted = of_p(table["p"].to_numpy())
    odds = np.log2(lfdr / (1 + 1e-9 - lfdr))
    more = {
        "bits": odds - 2,
        "odds": odds,
        "q": 0.8 * adjusted,
        "pi0": 0.8 + lfdr / 1e6,
    }
    table = table.with_columns(z=z, lfdr=lfdr, adjusted=adjusted, **more)
    output = f"{directory}/{time.perf_counter_ns()}.csv"
    table.with_columns(status=pl.lit("tested")).write_csv(output)


def on_a_frame(job: str, values: Any, width: int) -> Callable[[], object]:
    """From a data frame to a ranked one, by the moderated t."""
    import numpy as np
    import pandas as pd

    frame = pd.DataFrame(values.reshape(-1, width)).rename("gene{}".format)
    is_case = np.arange(width) < width / 2
    if job == "pylimma":
        from pylimma import e_bayes, lm_fit, top_table

        design = np.column_stack([np.ones(width), is_case])
        return lambda: top_table(e_bayes(lm_fit(frame, design)), 1, len(frame))

    from mdl_fdr import compare

    options: Any = {"case": True, "control": False, "moderated": True}
    if job == "ours-arrays":
        return lambda: (
            (report := compare(frame, is_case, **options)).lfdr,
            report.q_value,
        )
    return lambda: compare(frame, is_case, **options).to_pandas(ranked=True)


def prepare(job: str, path: str, parameter: float) -> Callable[[], object]:
    """Loads a job's input, off the clock. The first call does its imports."""
    import numpy as np

    if job == "polars":
        directory = TemporaryDirectory(dir=Path(path).parent)
        return lambda: polars_to_csv(path, directory.name)
    values = np.fromfile(path, "<f8")
    if job in ("pylimma", "ours-frame", "ours-arrays"):
        return on_a_frame(job, values, int(parameter))
    if job in ("ours-p", "ours-t"):
        from mdl_fdr import stats as ours

        given: Any = (
            {"p": values} if job == "ours-p" else {"t": values, "df": parameter}
        )
        return lambda: ((report := ours(**given)).lfdr, report.q_value)

    from scipy import special, stats

    if job == "scipy":
        return lambda: stats.nct.logpdf(values, parameter, 3.0)
    if job == "statsmodels-p":
        return lambda: of_p(values)

    from statsmodels.stats.multitest import local_fdr

    tail = partial(special.stdtr, parameter)
    return lambda: local_fdr(np.copysign(special.ndtri(tail(-np.abs(values))), values))


def main() -> None:
    job, path, parameter, budget = sys.argv[1:]
    warnings.simplefilter("ignore")
    try:
        print(best(float(budget), prepare(job, path, float(parameter))))
    except ModuleNotFoundError:
        sys.exit(NOT_INSTALLED)


if __name__ == "__main__":
    main()
