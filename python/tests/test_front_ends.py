"""Every table in the command's tests gives the same report, or the same error, from Python."""

import csv
import gzip
import io
import json
import os
import re
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import BINARY, ROOT

import mdl_fdr

OUTPUT_FLAGS = {"output", "format", "ranked", "top", "figures", "quiet"}
SWITCHES = {
    "moderated",
    "unmoderated",
    "all_pairs",
    "features_in_columns",
    "long",
    "one_sided_p",
    "pool_null_proportion",
}
NUMBERS = {"df", "df1", "df2", "fdr", "correlation", "min_effect", "null", "leave_out"}
# Faults of a file's bytes or of the command line, which no data frame can have.
FILE_ERRORS = re.compile(
    "cannot open|cannot read|not UTF-8|workbook|is empty$|the limit of|a quote opens|"
    "the row that starts|is ambiguous|decimal comma|Usage:|--help|standard input"
)


def parse_arguments(arguments):
    """The function, the paths and the keywords that a command line stands for."""
    (function, *rest), paths, keywords = arguments, {}, {}
    while rest:
        if not rest[0].startswith("-") or rest[0] == "-":
            paths["data"] = rest.pop(0)
            continue
        name, _, value = rest.pop(0).lstrip("-").partition("=")
        name = {"o": "output", "q": "quiet", "pi0": "null-proportion"}.get(name, name)
        name = name.replace("-", "_")
        if name not in SWITCHES | {"ranked", "quiet"} and not value and rest:
            value = rest.pop(0)
        if name == "groups":
            paths["groups"] = value
        elif name in ("column", "where"):
            key, _, value = value.partition("=")
            keywords.setdefault("columns" if name == "column" else name, {})[key] = value
        elif name == "sizes":
            keywords[name] = (value, rest.pop(0))
        elif name not in OUTPUT_FLAGS:
            keywords[name] = value
    return function, paths, keywords


def format_flags(keywords):
    for name, value in keywords.items():
        flag = "--column" if name == "columns" else "--" + name.replace("_", "-")
        if isinstance(value, dict):
            yield from (f"{flag}={key}={item}" for key, item in value.items())
        elif isinstance(value, tuple):
            yield from [flag, *value]
        else:
            yield flag if name in SWITCHES else f"{flag}={value}"


def convert_keyword(name, text):
    if name in ("theta", "null_proportion"):
        ends = [float(end) if end else None for end in text.split("..")]
        return (ends[0], ends[-1])
    if name == "sizes":
        return tuple(map(float, text))
    if name in SWITCHES:
        return True
    return float(text) if name in NUMBERS else int(text) if name == "tested" else text


def split_rows(lines, separator):
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    rows = [[cell.strip() for cell in row] for row in reader]
    return [row for row in rows if any(row)]


def count_filled(row):
    return sum(map(bool, row))


def read_columns(path):
    """The headings and typed cells of a file, as a careful user of `read_csv` would get them."""
    data = path.read_bytes()
    text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig")
    lines = io.StringIO(text.replace('\\"', '""'), newline=None).readlines()
    while re.match("(A t|T)itle|Results|# |##|sep=|\\W*$", lines[0]):
        del lines[0]
    # R's header over one column has no separator, and neither has a column of decimal commas.
    probe = (
        lines[0]
        if re.search("[\t;, ]", lines[0])
        else re.sub(r"^\d+,\d+$", "", "".join(lines[1:2]))
    )
    separator = next((separator for separator in "\t;, " if separator in probe.strip(" \n")), "\t")
    rows = split_rows(lines, separator)
    header, *body = rows
    if body and all(len(row) == len(header) + 1 and any(row[-2:]) for row in body):
        header = ["", *header] if any(row[count_filled(header)] for row in body) else header
    cells = [[(row + [""] * len(header))[index] for row in body] for index in range(len(header))]
    return header, list(map(convert_cells, cells))


def convert_cells(cells):
    try:
        numbers = [float(cell) if cell not in ("", "NA") else None for cell in cells]
    except ValueError:
        return cells
    return cells if any("_" in cell or re.match(r"0\d", cell) for cell in cells) else numbers


def build_frame(library, headings, columns):
    if library == "pandas":
        return pd.DataFrame(dict(enumerate(columns))).set_axis(headings, axis=1)
    if library == "polars" and len(set(headings)) == len(headings):
        return pl.DataFrame(dict(zip(headings, columns)))
    return pa.table(list(map(pa.array, columns)), names=headings)


def normalize_message(message, paths):
    """The words of a message, without its location or the syntax of its options."""
    message = re.sub(
        r"^(error: )?((the labels in )?(\S+\.\S+|data|groups)(, .*?)?: )?", "", message
    )
    for role, path in paths.items():
        message = message.replace(path, role)
    message = re.sub(
        r"(line|row|at index) \d+|=True|.*below a title.|Names are from .*|^sample \S+(?= is not in)",
        "",
        message,
    )
    return re.findall(r"[^\W_]+", message.replace("columns", "column"))


@pytest.fixture(scope="module")
def recorded_runs(tmp_path_factory):
    """Each run of the command's tests that reads tables, with what the command gives for it."""
    root, runs = tmp_path_factory.mktemp("runs"), []
    test = ["cargo", "test", "--all-features", "--test", "cli"]
    subprocess.run(test, cwd=ROOT, env=os.environ | {"MDL_FDR_RECORD": str(root)}, check=True)
    for directory in sorted(root.iterdir()):
        function, paths, keywords = parse_arguments((directory / "arguments").read_text().split())
        if "data" not in paths or not all((directory / path).is_file() for path in paths.values()):
            continue
        groups = ["--groups", paths["groups"]] if "groups" in paths else []
        arguments = [function, paths["data"], *groups, *format_flags(keywords), "--format=json"]
        run = subprocess.run(
            [BINARY, *arguments, "-q"], cwd=directory, capture_output=True, text=True, check=False
        )
        if not FILE_ERRORS.search(run.stderr.strip()):
            tables = [
                read_columns(directory / paths[key]) for key in ("data", "groups") if key in paths
            ]
            runs.append((arguments, paths, keywords, tables, run))
    return runs


def assert_same_report(report, expected):
    for name in expected["rows"][0].keys() - {"feature"}:
        cells, found = [row[name] for row in expected["rows"]], getattr(report, name)
        np.testing.assert_array_equal(found, np.array(cells, dtype=found.dtype), err_msg=name)
    if not any("from row numbers" in note for note in expected["summary"]["notes"]):
        assert report.feature.tolist() == [row["feature"] for row in expected["rows"]]
    assert report.summary.discoveries == expected["summary"]["discoveries"]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_both_front_ends_agree_on_every_table(library, recorded_runs, subtests):
    for arguments, paths, keywords, tables, run in recorded_runs:
        with subtests.test(" ".join(arguments)):
            frames = [build_frame(library, *table) for table in tables]
            options = {name: convert_keyword(name, text) for name, text in keywords.items()}
            function = getattr(mdl_fdr, arguments[0])
            if run.returncode == 0:
                assert_same_report(function(*frames, **options), json.loads(run.stdout))
            else:
                with pytest.raises(ValueError) as caught:
                    function(*frames, **options)
                assert normalize_message(str(caught.value), {}) == normalize_message(
                    run.stderr, paths
                )
    exit_codes = [run.returncode for *_, run in recorded_runs]
    assert exit_codes.count(0) > 250 and exit_codes.count(1) > 50
