"""The bundled data, and the command that the package must agree with."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]
DATA, CASES = ROOT / "data", ROOT / "tests" / "cases"
BINARY = os.environ.get("MDL_FDR", ROOT / "target" / "debug" / "mdl-fdr")


def read(path, **options):
    # Older pandas rounds the last bit of a number unless told not to.
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"
    return pd.read_csv(path, **options)


def command(*arguments):
    """Runs the binary that `MDL_FDR` names, or else the one that `cargo test` builds."""
    run = subprocess.run([BINARY, *map(str, arguments), "-q"], capture_output=True, check=True)
    return read(io.BytesIO(run.stdout), dtype={"feature": str})


def assert_same(report, expected):
    """Every column is equal, to the last bit."""
    frame = report.to_pandas() if hasattr(report, "to_pandas") else report
    expected = expected.to_pandas() if hasattr(expected, "to_pandas") else expected
    assert list(frame.columns) == list(expected.columns)
    for name in frame.columns:
        if frame[name].dtype.kind == "f":
            np.testing.assert_array_equal(frame[name], expected[name], err_msg=name)
        else:
            texts = [
                [x if isinstance(x, str) else "" for x in it[name]] for it in (frame, expected)
            ]
            assert texts[0] == texts[1], name
