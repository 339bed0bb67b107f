"""Every column equals the command's."""

import numpy as np
import pytest
from conftest import CASES, DATA, assert_same, command, read

import mdl_fdr

CODES = ["averaged", "approximate", "exact", "approximate-mixture", "exact-mixture"]
EXPRESSION, SAMPLES = DATA / "golub_expression.csv", DATA / "golub_samples.csv"
GROUPS = {"case": "AML", "control": "ALL"}


def flags(options):
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, tuple):
            value = "..".join("" if end is None else str(end) for end in value)
        yield flag if value is True else f"{flag}={value}"


@pytest.mark.parametrize("code", CODES)
def test_each_code_on_the_bundled_data(code, tmp_path):
    compared = mdl_fdr.compare(read(EXPRESSION, index_col=0), read(SAMPLES), **GROUPS, code=code)
    expected = command("compare", EXPRESSION, "--groups", SAMPLES, *flags(GROUPS), "--code", code)
    assert_same(compared, expected)

    t = expected.set_index("feature")["statistic"].rename("t")
    t.to_csv(tmp_path / "t.csv")
    expected = command("stats", tmp_path / "t.csv", "--df=36", "--code", code)
    assert_same(mdl_fdr.stats(t=t, df=36, code=code), expected)

    for name in ["adverse_events.csv", "cdisc_adverse_events.csv"]:
        table = read(DATA / name, index_col=0)
        counted = mdl_fdr.counts(table.x1, table.n1, table.x2, table.n2, code=code)
        assert_same(counted, command("counts", DATA / name, "--code", code))


@pytest.mark.parametrize(
    "options",
    [
        GROUPS | {"moderated": True, "direction": "signed", "correlation": 0.3},
        GROUPS | {"design": "welch", "direction": "up", "null_proportion": (0.6, None)},
        GROUPS | {"min_effect": 0.3, "normalize": "median"},
        GROUPS | {"code": "exact", "leave_out": 0.5, "pool_null_proportion": True, "theta": 1.0},
        GROUPS | {"null": 0.1, "adjust": "age,batch", "labels": "batch"},
        {"case": "AML", "design": "one-sample"},
        {"case": "late", "control": "early", "design": "paired"},
        {"test": "age", "adjust": "group"},
        {"test": "batch", "labels": "batch", "moderated": True},
    ],
    ids=str,
)
def test_each_option(options, tmp_path):
    sheet, at = read(SAMPLES), np.arange(38)
    sheet = sheet.assign(
        age=np.where(at == 3, np.nan, 20 + at * 7 % 31), batch=at % 3, pair=at // 2
    )
    if options.get("design") == "paired":
        sheet["group"] = ["early", "late"] * 19
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    expected = command("compare", EXPRESSION, "--groups", tmp_path / "sheet.csv", *flags(options))
    assert_same(mdl_fdr.compare(read(EXPRESSION), sheet, **options), expected)


def test_another_tools_columns(tmp_path):
    rng = np.random.default_rng(1)
    table = read(CASES / "estimate_se_p.csv", index_col=0).set_axis(["estimate", "se", "p"], axis=1)
    table["baseMean"] = rng.lognormal(size=len(table))
    table.to_csv(tmp_path / "x.csv")
    report = mdl_fdr.stats(
        estimate=table.estimate, se=table.se, p=table.p, covariate=table.baseMean
    )
    assert_same(report, command("stats", tmp_path / "x.csv"))
    assert report.summary.covariate == "baseMean"

    top = table.p.nsmallest(10)
    top.to_csv(tmp_path / "top.csv")
    expected = command("stats", tmp_path / "top.csv", "--tested=500", "--one-sided-p", "--top=4")
    assert_same(mdl_fdr.stats(p=top, tested=500, one_sided_p=True).to_pandas(top=4), expected)


def test_the_figures(tmp_path):
    command("compare", EXPRESSION, "--groups", SAMPLES, *flags(GROUPS), "--figures", tmp_path)
    report = mdl_fdr.compare(read(EXPRESSION), read(SAMPLES), **GROUPS)
    assert len(list(tmp_path.iterdir())) == 5
    for path in tmp_path.iterdir():
        assert report.figure(path.stem)._repr_svg_() == path.read_text(encoding="utf-8")
