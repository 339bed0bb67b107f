//! Covariates and slopes, and tables as instruments write them.

use mdl_fdr::Coder;
use mdl_fdr::reduce::LinearModel;

use crate::choices::assert_reports;
use crate::*;

const THREE: &str = "--groups three_against_three.csv --case a --control b";

/// The leukaemias, with made-up ages and batches.
fn prepare_directory() -> TestDirectory {
    let added = |at: usize, cells: Vec<&str>| match at {
        0 => cells.join(",") + ",Age,batch",
        _ => format!("{},{},{}", cells.join(","), 20 + at * 17 % 41, at % 3),
    };
    TestDirectory::new().with("samples.csv", rewrite(SAMPLES, added))
}

#[test]
fn each_question_reaches_the_linear_model() {
    let model = |with_groups: bool| {
        let model = LinearModel::new()
            .numbers("age", (1..=38).map(|at| 20 + at * 17 % 41))
            .labels("batch", (1..=38).map(|at| Some((at % 3).to_string())));
        if with_groups {
            model.labels("group", (0..38).map(|j| Some(if j < 27 { "ALL" } else { "AML" })))
        } else {
            model
        }
    };
    let rows = || {
        EXPRESSION
            .lines()
            .skip(1)
            .map(|line| line.split(',').skip(1).map(|cell| cell.parse::<f64>().unwrap()))
    };
    for (flags, model, words) in [
        (
            "--test age --adjust batch --unmoderated",
            model(false).test("age"),
            "the slope of \"Age\"",
        ),
        (
            "--test batch --adjust age --moderated",
            model(false).test("batch").moderated(),
            "the 3 labels",
        ),
    ] {
        let run = prepare_directory()
            .run(&format!("compare data.csv --groups samples.csv --labels batch {flags}"));
        assert_reports(&run, &model.reduce(rows()).unwrap(), &Coder::default());
        run.says(words);
    }
    let run = prepare_directory()
        .run(&format!("{COMPARE} --adjust age,batch --labels batch --unmoderated"));
    let tests = model(true).test("group").reduce(rows()).unwrap().tests().unwrap();
    assert_close(
        &run.numbers("effect"),
        &tests.iter().map(|test| test.unwrap().effect.unwrap()).collect::<Vec<_>>(),
        1e-12,
    );
    run.says("Read as numbers: \"Age\"; as labels: \"batch\".");
    prepare_directory()
        .run(&format!("{COMPARE} --adjust age,batch"))
        .says("as numbers: \"Age\", \"batch\"");
}

#[test]
fn faults_in_the_sheets_terms_are_named() {
    let sheet = prepare_directory().read("samples.csv");
    let adjusted = format!("{COMPARE} --adjust age");
    TestDirectory::new()
        .with("samples.csv", sheet.replacen(",37,", ",NA,", 1))
        .run(&adjusted)
        .says("missing covariate: 1");
    TestDirectory::new()
        .with("samples.csv", sheet.replacen(",37,", ",3?,", 1))
        .refuses(&adjusted, &["line 2, column 3", "--labels"]);
    prepare_directory().refuses(&format!("{COMPARE} --adjust group"), &["confounded"]);
    prepare_directory()
        .refuses(&format!("{COMPARE} --adjust sex"), &["no column \"sex\"", "\"Age\""]);
    prepare_directory().refuses(&format!("{adjusted} --design welch"), &["--adjust"]);
    prepare_directory().refuses(
        "compare data.csv --groups samples.csv --test batch --labels batch --min-effect 1",
        &["least effect"],
    );
}

#[test]
fn zeros_among_intensities_wait_for_a_transform() {
    let directory = TestDirectory::new()
        .case("intensities.tsv")
        .case("intensities_samples.csv")
        .case("three_against_three.csv");
    let compare = "compare intensities.tsv --groups intensities_samples.csv --case a --control b";
    directory.refuses(compare, &["zeros", "--transform log2", "--transform none"]);
    directory
        .refuses(&format!("{compare} --transform none --normalize median"), &["not logarithms"]);
    directory.run(&format!("{compare} --transform none")).says("200 tested");
    let run = directory.run(&format!("{compare} --transform log2 --unmoderated --format json"));
    run.says("Zeros taken for missing: 35");
    let report: mdl_fdr::Report = serde_json::from_str(&run.results).unwrap();
    assert!((19..=23).contains(&report.summary().discoveries) && report.rows()[0].name == "P0;Q0");
    let absent = || report.rows().iter().filter(|row| row.status() == "absent from one group");
    assert!(absent().count() == 5 && absent().all(|row| row.direction().is_some()));
    directory.refuses(&format!("compare intensities.tsv {THREE}"), &["\"LFQ intensity a1\""]);
}

#[test]
fn rows_of_labels_are_the_groups_and_never_a_feature() {
    let directory = TestDirectory::new().case("label_row.csv").case("three_against_three.csv");
    let (table, run) = (
        directory.read("label_row.csv"),
        directory.run(&format!("compare label_row.csv {THREE} --moderated")),
    );
    assert_eq!(run.texts("feature")[0], "A");
    run.says("Rows not read as measurements: \"Label\"");
    assert_eq!(
        directory.run("compare label_row.csv --case 1 --control 0 --moderated").results,
        run.results
    );

    let names_last = |_, mut cells: Vec<&str>| {
        cells.rotate_left(1);
        cells.join("\t")
    };
    let perseus = rewrite(
        &table.replace("Label,1,1,1,0,0,0", "T,#!{Type}E,E,E,E,E,E\n,#!{C:Arm}x,x,x,y,y,y"),
        names_last,
    );
    let directory = directory
        .with("words.csv", table.replace("Label,1,1,1,0,0,0", "Arm,x,x,x,y,y,y"))
        .with("perseus.txt", perseus)
        .with("odd.csv", table.replace("Label", "Ill"));
    for name in ["words.csv", "perseus.txt"] {
        for flags in [THREE, "--case x --control y"] {
            assert_eq!(
                directory.run(&format!("compare {name} {flags} --moderated")).results,
                run.results
            );
        }
    }
    directory.refuses(&format!("compare odd.csv {THREE}"), &["line 2", "group labels"]);
}

#[test]
fn a_long_table_gives_the_wide_ones_result() {
    let directory = TestDirectory::new().case("long.csv").case("three_against_three.csv");
    directory.refuses(&format!("compare long.csv {THREE}"), &["--long"]);
    assert_eq!(
        directory.run(&format!("compare long.csv {THREE} --long")).texts("feature"),
        ["A0", "A1", "A2"]
    );

    let rows = EXPRESSION.lines().skip(1).flat_map(|line| {
        let (gene, values) = line.split_once(',').unwrap();
        values
            .split(',')
            .zip(SAMPLES.lines().skip(1))
            .map(move |(value, sample)| format!("{gene},{sample},{value}\n"))
    });
    let long = format!("gene,sample,group,value\n{}", rows.collect::<String>());
    let directory = directory
        .with("all.csv", &long)
        .with("twice.csv", format!("{long}{}\n", long.lines().nth(1).unwrap()));
    let flags = "--groups all.csv --case AML --control ALL --long";
    assert_eq!(
        directory.run(&format!("compare all.csv {flags}")).results,
        directory.run(COMPARE).results
    );
    directory.run(&format!("compare twice.csv {flags}")).says("averaged: 1 further");
    let by_time = rewrite(&directory.read("twice.csv"), |row, cells| {
        format!("{},{}", cells.join(","), ["time", "0", "1"][row.min(1) + row / 2243])
    });
    directory.with("times.csv", by_time).refuses(
        &format!("compare times.csv {flags}"),
        &["line 2244", "(\"time\")", "measured twice"],
    );
}

#[test]
fn stats_takes_an_f_with_its_two_df() {
    let directory = TestDirectory::new()
        .with("f.csv", "id,F,df1,df2\na,9,2,2\nb,1,2,2\nc,3,2,0\n")
        .with("bare.csv", "id,F\na,9\nb,1\n");
    let run = directory.run("stats f.csv");
    // With two df on either side, p is 1 / (1 + F).
    assert_close(&run.numbers("p_value")[..2], &[0.1, 0.5], 1e-14);
    assert_eq!(run.texts("status")[2], "no degrees of freedom");
    assert_eq!(
        directory.run("stats bare.csv --df1 2 --df2 2").numbers("lfdr"),
        run.numbers("lfdr")[..2]
    );
    directory.refuses("stats bare.csv", &["--df1"]);
    directory.refuses("stats f.csv --direction up", &["no sign"]);
    let checked = directory
        .with("p.csv", "id,F,NumDF,DenDF,Pr(>F)\na,9,2,2,0.1\nb,1,2,2,0.5\n")
        .run("stats p.csv");
    checked.says("F reproduces");
}

#[test]
fn what_describes_the_samples_is_never_a_feature() {
    let (directory, flags) =
        (prepare_directory(), "--case AML --control ALL --adjust batch --labels batch");
    let expected = directory.run(&format!("compare data.csv --groups samples.csv {flags}")).results;
    let rows = transpose(&directory.read("samples.csv").replacen(",1\n", ",1.0\n", 1))
        + EXPRESSION.split_once('\n').unwrap().1;
    let directory = directory.with("rows.csv", &rows).with("columns.csv", transpose(&rows));
    for data in ["rows.csv", "columns.csv --features-in-columns --groups columns.csv"] {
        let run = directory.run(&format!("compare {data} {flags}"));
        assert!(run.results == expected, "{data}");
        run.says("\"Age\"");
    }
}
