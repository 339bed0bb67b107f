"""The forms that data come in, and those that are refused."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import CASES, DATA, assert_same, read

import mdl_fdr

Z = [0, -1, 5, None, 4, 1, -6, 2]
FLOATS = np.array(Z, dtype=float)
MASKED = np.ma.array([0, -1, 5, 99, 4, 1, -6, 2], mask=np.isnan(FLOATS), dtype=np.int8)
EXPRESSION = read(DATA / "golub_expression.csv", index_col=0)
SHEET = read(DATA / "golub_samples.csv")
GROUPS = SHEET.set_index("sample")["group"]


def golub(data=EXPRESSION, groups=GROUPS, **options):
    return mdl_fdr.compare(data, groups, case="AML", control="ALL", **options)


@pytest.mark.parametrize(
    "z",
    [
        Z,
        tuple(pd.NA if z is None else Decimal(z) for z in Z),
        MASKED,
        list(MASKED),
        MASKED.astype(object),
        *(FLOATS.astype(kind) for kind in ["f2", "f4", ">f8", np.longdouble, object]),
        FLOATS[::-1].copy()[::-1],
        np.repeat(FLOATS, 3)[::3],
        np.frombuffer(b"\0" + FLOATS.tobytes(), offset=1),
        *(pd.Series(Z, dtype=kind) for kind in ["Int16", "Float32", object, "category"]),
    ],
)
def test_every_form_of_a_column(z):
    report = mdl_fdr.stats(z=z)
    assert_same(report, mdl_fdr.stats(z=FLOATS))
    assert report.status[3] == "missing" and report.summary.tested == 7


def test_every_form_of_a_table():
    holed = EXPRESSION.mask(EXPRESSION > 2.5)
    expected = golub(holed).lfdr
    values, labels = holed.to_numpy(), GROUPS[holed.columns].tolist()
    masked = np.ma.array(np.nan_to_num(values, nan=7), mask=np.isnan(values))
    turned = holed.T.assign(group=labels, age=40, remark="fine")
    long = holed.stack().rename_axis(["feature", "sample"]).rename("value").reset_index()
    reports = [
        *(golub(data, labels) for data in [values, np.asfortranarray(values), masked, [*masked]]),
        golub(holed.astype("Float64")),
        golub(holed.assign(remark="fine").reset_index(), SHEET.rename(columns=str.upper)),
        golub(holed, GROUPS.to_dict()),
        golub(holed, SHEET.rename(columns={"group": "arm", "sample": "id"})),
        golub(holed, {"sample": list(holed), "group": labels}),
        golub(values.T, np.array(labels), features_in_columns=True),
        golub(turned, None, features_in_columns=True),
        golub(turned.rename(columns={"group": "arm"}), "arm", features_in_columns=True),
        golub(turned, turned["group"], features_in_columns=True),
        golub(long, long=True),
        golub(long.assign(group=GROUPS[long["sample"]].to_numpy()), None, long=True),
    ]
    for report in reports:
        np.testing.assert_allclose(report.lfdr, expected, rtol=1e-9)


def test_samples_are_matched_by_label():
    shuffled = EXPRESSION.sample(frac=1, axis=1, random_state=1)
    assert_same(golub(shuffled, GROUPS.sample(frac=1, random_state=2)), golub())
    numbered = GROUPS.reset_index(drop=True)
    by_number = golub(EXPRESSION[GROUPS.index].set_axis(range(38), axis=1), numbered[::-1])
    np.testing.assert_allclose(by_number.effect, golub().effect, rtol=1e-12)
    with pytest.raises(ValueError, match="never matched by position"):
        golub(groups=numbered)
    assert "Left out: 2 not in the sample sheet" in str(golub(groups=GROUPS[2:]).summary)


def test_features_are_matched_by_label():
    t = pd.Series([4.0, 0.3, -1.2], index=["a", "b", "c"])
    df = pd.Series([3, 30, 300], index=["a", "b", "c"])
    assert_same(mdl_fdr.stats(t=t, df=df[::-1]), mdl_fdr.stats(t=t, df=[3, 30, 300]))
    with pytest.raises(ValueError, match="t has no value for feature 'c'"):
        mdl_fdr.stats(t=t[:2], df=df)


def test_numbers_as_text_are_not_taken_for_labels():
    sheet = SHEET.assign(age=[str(20 + at % 9) for at in range(38)])
    assert_same(
        golub(groups=sheet, adjust="age"), golub(groups=sheet.astype({"age": int}), adjust="age")
    )
    categorical = sheet.assign(age=sheet.age.astype(int).astype("category"))
    assert_same(
        golub(groups=categorical, adjust=["age"]), golub(groups=sheet, adjust="age", labels="age")
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: mdl_fdr.stats(p=[0.1, 1.5]), ValueError, "p-value at index 1 is 1.5"),
        (lambda: mdl_fdr.stats(p=[]), ValueError, "too few features"),
        (lambda: mdl_fdr.stats(p=[None]), ValueError, "no feature could be tested"),
        (lambda: mdl_fdr.stats(p=[0.1, "0.2"]), TypeError, "index 1"),
        (lambda: mdl_fdr.stats(p=np.array([1j])), TypeError, "real numbers"),
        (lambda: mdl_fdr.stats(p=[[0.1], [0.2]]), ValueError, "one dimension"),
        (lambda: mdl_fdr.stats(z=[10**400]), ValueError, "too large"),
        (lambda: mdl_fdr.stats(), TypeError, "pass p"),
        (lambda: mdl_fdr.stats(t=[1, 2]), ValueError, "df"),
        (lambda: mdl_fdr.stats(t=[1, 2, 3], df=[4, 5]), ValueError, "found 2, expected 3"),
        (lambda: mdl_fdr.stats(z=Z, code="best"), ValueError, 'code: "best" is not one of'),
        (lambda: mdl_fdr.stats(z=Z, fdr=5), ValueError, "between 0 and 1"),
        (lambda: mdl_fdr.stats(z=Z, fdr="low"), TypeError, "real number"),
        (lambda: mdl_fdr.stats(z=Z, alpha=0.1), TypeError, "'alpha'"),
        (lambda: mdl_fdr.stats(z=Z, tested=-1), ValueError, "tested"),
        (lambda: mdl_fdr.stats(z=Z, covariate=[1]), ValueError, "covariate values"),
        (lambda: mdl_fdr.stats(z=Z).figure("forest"), ValueError, "not offered"),
        (lambda: mdl_fdr.counts([1, 2.5], 9, [1, 2], 9), ValueError, "x1 at index 1 is 2.5"),
        (lambda: mdl_fdr.counts([1, 20], 9, [1, 2], 9), ValueError, "at most n1"),
        (lambda: mdl_fdr.counts([1, 2], 9, [1], 9), ValueError, "wrong number of x2"),
        (lambda: golub(groups=None), ValueError, "groups"),
        (lambda: golub(groups=["AML", "ALL"]), ValueError, "38 samples and the groups 2"),
        (lambda: golub(groups=GROUPS.replace("AML", "CML")), ValueError, '"ALL", "CML"'),
        (lambda: golub(groups=pd.concat([GROUPS, GROUPS])), ValueError, "also on row 0"),
        (lambda: golub([[1, 2, 3], [1, 2]], ["AML", "ALL", "ALL"]), ValueError, "differ in length"),
        (lambda: golub(adjust="age"), ValueError, 'no column "age"'),
        (lambda: golub(test="age"), ValueError, "takes the place of"),
        (lambda: golub((EXPRESSION.clip(0) * 1e6) + 0.0), ValueError, 'transform="log2"'),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_sheets_are_matched_by_their_column_of_names():
    shuffled, expected = SHEET.sample(frac=1, random_state=1), golub().effect
    numbered = {name: at for at, name in enumerate(EXPRESSION)}
    turned = EXPRESSION.T.reset_index(names="id").assign(sex=["f", "m"] * 19)
    turned = turned[["sex", *turned.columns.drop("sex")]]
    beside = turned.assign(group=GROUPS[turned["id"]].to_numpy(), when=pd.Timestamp(2020, 1, 1))
    reports = [
        golub(groups=shuffled.rename(columns={"sample": "barcode"}).to_dict("list")),
        golub(
            EXPRESSION.rename(columns=numbered),
            shuffled.assign(sample=shuffled["sample"].map(numbered)),
        ),
        golub(EXPRESSION.to_numpy(), {numbered[name]: GROUPS[name] for name in shuffled["sample"]}),
        golub(EXPRESSION.reset_index(drop=True).assign(Entrez=range(59))),
        golub(turned, shuffled.reset_index(drop=True), features_in_columns=True),
        golub(beside, beside["group"], features_in_columns=True),
        golub(beside.assign(id=range(38)), None, features_in_columns=True),
    ]
    for report in reports:
        np.testing.assert_allclose(report.effect, expected, rtol=1e-12)


def test_labels_are_never_lost_on_the_way():
    long = EXPRESSION.stack().rename_axis(["feature", "sample"]).rename("value").reset_index()
    with pytest.raises(ValueError, match="must name them"):
        golub(long, GROUPS.tolist(), long=True)
    with pytest.raises(TypeError, match="would be lost"):
        golub([EXPRESSION.iloc[0], EXPRESSION.iloc[1][::-1]])
    spelt = GROUPS.mask(GROUPS.index == GROUPS.index[-1], "aml")
    assert 'Taken for one group: "AML", "aml".' in golub(groups=spelt).summary.notes


def test_numeric_identifiers_name_the_features():
    identifiers = pd.Index(range(7157, 7157 + 59), name="EntrezGene")
    data = EXPRESSION.set_axis(identifiers).reset_index()
    for frame in [data, pl.from_pandas(data), pa.Table.from_pandas(data)]:
        report = golub(frame, SHEET)
        assert report.feature.tolist() == list(map(str, identifiers))
        np.testing.assert_array_equal(report.lfdr, golub().lfdr)
    assert golub(data, SHEET).to_pandas().index.equals(identifiers)


def test_the_group_column_is_the_one_that_holds_the_case():
    sheet = SHEET.rename(columns={"group": "treatment"}).assign(condition=["fed", "fasted"] * 19)
    assert_same(golub(groups=sheet), golub())


def test_two_candidate_pair_columns_are_an_error():
    positions = np.arange(38)
    sheet = SHEET.assign(group=["AML", "ALL"] * 19, subject=positions // 2, patient=positions % 19)
    with pytest.raises(ValueError, match='could both be pair.*columns={"pair": HEADING}'):
        golub(groups=sheet, design="paired")
    assert_same(
        golub(groups=sheet, design="paired", columns={"pair": "subject"}),
        golub(groups=sheet.drop(columns="patient"), design="paired"),
    )


def test_series_that_pool_several_terms_are_an_error():
    table = read(CASES / "several_terms.csv")
    series = pd.Series(np.linspace(0.01, 0.99, 60), index=[f"g{index // 3}" for index in range(60)])
    with pytest.raises(ValueError, match="60 rows have only 20 names"):
        mdl_fdr.stats(p=series)
    with pytest.raises(ValueError, match='must not be pooled.*where={"term": "(\\w+)"}') as caught:
        mdl_fdr.stats(table)
    term = str(caught.value).split('"')[-2]
    assert_same(
        mdl_fdr.stats(table, where={"term": term}), mdl_fdr.stats(table[table.term == term])
    )


def test_dictionary_encoded_numbers_are_labels():
    sheet = SHEET.assign(batch=np.arange(38) % 3)
    table = pa.Table.from_pandas(sheet)
    encoded = table.set_column(2, "batch", table["batch"].dictionary_encode())
    expected = golub(groups=sheet, adjust="batch", labels="batch")
    assert_same(golub(groups=encoded, adjust="batch"), expected)
    assert not np.array_equal(golub(groups=table, adjust="batch").lfdr, expected.lfdr)


def test_single_precision_z_is_used_beside_double_precision_p():
    z = np.random.default_rng(1).normal(scale=2, size=200)
    report = mdl_fdr.stats(pl.DataFrame({"z": z.astype("f4"), "p": mdl_fdr.stats(z=z).p_value}))
    np.testing.assert_array_equal(report.statistic, z.astype("f4"))
    assert any("z reproduces" in note for note in report.summary.notes)


def test_a_covariate_series_is_matched_by_feature_name():
    mean = EXPRESSION.mean(axis=1).rename("mean")
    expected = golub(covariate=mean.to_numpy()).lfdr
    for data, options in [
        (EXPRESSION.reset_index(), {}),
        (EXPRESSION.T, {"features_in_columns": True}),
    ]:
        np.testing.assert_array_equal(golub(data, covariate=mean[::-1], **options).lfdr, expected)
    with pytest.raises(ValueError, match="no value for feature"):
        golub(covariate=mean[1:])


def test_a_first_column_of_integers_is_data_unless_names_confirm_it():
    values, groups = np.random.default_rng(0).integers(5, 50, (30, 6)), list("aaabbb")
    options = {"case": "a", "control": "b", "transform": "none"}
    expected = mdl_fdr.compare(values, groups, **options)
    assert_same(
        mdl_fdr.compare(pd.DataFrame(values.T), groups, features_in_columns=True, **options),
        expected,
    )
    for first in [[5, 4, 3, 2, 1, 0], [30, 41, 52, 63, 74, 85]]:
        sheet = {"order": first, "group": groups}
        assert_same(mdl_fdr.compare(pd.DataFrame(values), sheet, **options), expected)
    means = mdl_fdr.compare(pd.DataFrame(values), design="one-sample", transform="none").effect
    np.testing.assert_allclose(means, values.mean(axis=1))
    barcodes = [101, 102, 103, 104, 105, 106]
    sheet = pl.DataFrame({"array": barcodes[::-1], "group": groups[::-1]})
    assert_same(mdl_fdr.compare(pd.DataFrame(values, columns=barcodes), sheet, **options), expected)


def test_a_multi_index_names_the_features():
    p = pd.DataFrame(np.linspace(0.01, 0.99, 30).reshape(5, 6)).stack()
    assert mdl_fdr.stats(p=p).to_pandas().index.equals(p.index)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_float_labels_match_their_keywords(dtype):
    groups = np.where(GROUPS[EXPRESSION.columns] == "AML", 1e-5, 0.1).astype(dtype)
    report = mdl_fdr.compare(EXPRESSION, groups, case=1e-5, control=0.1)
    np.testing.assert_allclose(report.effect, golub().effect)


def test_an_ordered_categorical_sets_the_direction():
    data = read(CASES / "designs" / "numbered_subjects.csv")
    sheet = read(CASES / "designs" / "numbered_subjects_samples.csv")
    ordered = sheet.assign(time=pd.Categorical(sheet.time, ["pre", "post"], ordered=True))
    enum = pl.from_pandas(sheet).cast({"time": pl.Enum(["pre", "post"])})
    for groups, sign in [(sheet, -1), (ordered, 1), (pa.Table.from_pandas(ordered), 1), (enum, 1)]:
        table = mdl_fdr.compare(data, groups, test="time", adjust="patient").to_pandas()
        assert table.effect["hit001"] == pytest.approx(sign * 0.907, abs=1e-3)


def test_all_pairs_repeat_the_index_and_survive_pickling():
    report = mdl_fdr.compare(EXPRESSION, list("abc" * 12 + "ab"), all_pairs=True)
    table = pickle.loads(pickle.dumps(report)).to_pandas()
    assert table.index.tolist() == EXPRESSION.index.tolist() * 3
    assert table.contrast.unique().tolist() == ["b - a", "c - a", "c - b"]
