//! Each way of saving a table gives the clean file's result.

use crate::*;

/// The ways in which R, pandas, Excel and people save `table`.
fn forms(table: &str) -> Vec<(&'static str, String)> {
    let width = table.lines().next().unwrap().split(',').count();
    let bare = ",".repeat(width - 1);
    let (header, body) = table.split_once('\n').unwrap();
    let quoted = |cells: &[&str], separator| format!("\"{}\"", cells.join(separator));
    let short = |at: usize| usize::from(at == 0);
    let index = |at: usize| at.checked_sub(1).map(|at| at.to_string()).unwrap_or_default();
    vec![
        ("tabs", table.replace(',', "\t")),
        ("semicolons", table.replace(',', ";")),
        ("decimal commas", table.replace(',', ";").replace('.', ",")),
        ("tabs and decimal commas", table.replace(',', "\t").replace('.', ",")),
        ("aligned with spaces", rewrite(table, |_, cells| format!("  {}", cells.join("   ")))),
        ("byte-order mark", format!("\u{feff}{table}")),
        ("CRLF", table.replace('\n', "\r\n")),
        ("CR", table.replace('\n', "\r")),
        ("no last line end", table.trim_end().into()),
        ("quotes", rewrite(table, |_, cells| quoted(&cells, "\",\""))),
        ("mark and quotes", format!("\u{feff}{}", rewrite(table, |_, c| quoted(&c, "\",\"")))),
        ("spaces before quotes", rewrite(table, |_, cells| quoted(&cells, "\", \""))),
        ("stray spaces", table.replace(',', " ,\u{a0}")),
        ("blank rows", format!("\n{header}\n\n{bare}\n  \n{body}{bare}\n\n")),
        ("title", format!("Results of the trial, 2024\n\n{table}")),
        ("padded title", format!("Results{bare}\n{bare}\n{table}")),
        ("comments", format!("# Exported: today\n# Source: t test\n{table}")),
        ("Excel's separator line", format!("sep=;\n{}", table.replace(',', ";"))),
        ("upper-case header", format!("{}\n{body}", header.to_uppercase())),
        ("lower-case header", format!("{}\n{body}", header.to_lowercase())),
        ("empty last column", table.replace('\n', ",\n")),
        ("separator after each row", format!("{header}\n{}", body.replace('\n', ",\n"))),
        ("remarks", format!("{header},Remarks\n{}", body.replace('\n', ",checked\n"))),
        ("write.csv", format!("\"\",{}\n{body}", header.split_once(',').unwrap().1)),
        ("write.table", rewrite(table, |at, cells| quoted(&cells[short(at)..], "\" \""))),
        ("write.table with tabs", rewrite(table, |at, cells| cells[short(at)..].join("\t"))),
        ("write.table with commas", rewrite(table, |at, cells| cells[short(at)..].join(","))),
        ("write.table and a last tab", rewrite(table, |at, c| c[short(at)..].join("\t") + "\t")),
        ("pandas' index", rewrite(table, |at, cells| format!("{},{}", index(at), cells.join(",")))),
        ("reversed", rewrite(table, |_, c| c.into_iter().rev().collect::<Vec<_>>().join(","))),
    ]
}

fn check_forms(file: &str, table: &str, arguments: &str) {
    let clean = TestDirectory::new().run(arguments).results;
    for (form, text) in forms(table) {
        println!("{form}");
        assert_eq!(TestDirectory::new().with(file, text).run(arguments).results, clean, "{form}");
    }
}

#[test]
fn forms_of_the_data() {
    check_forms("data.csv", EXPRESSION, COMPARE);
}

#[test]
fn forms_of_the_sample_sheet() {
    check_forms("samples.csv", SAMPLES, COMPARE);
}

#[test]
fn forms_of_statistics() {
    check_forms("t.csv", T, "stats t.csv");
}

#[test]
fn forms_of_counts() {
    check_forms("events.csv", EVENTS, "counts events.csv");
}

#[test]
fn forms_with_features_in_columns() {
    let clean = TestDirectory::new().run(COMPARE).results;
    for (form, text) in forms(&transpose(EXPRESSION).replacen("gene", "sample", 1)) {
        // These forms change the features' names or order.
        if !["upper-case header", "lower-case header", "reversed"].contains(&form) {
            let directory = TestDirectory::new().with("data.csv", text);
            let run = directory.run(&format!("{COMPARE} --features-in-columns"));
            assert_eq!(run.results, clean, "{form}");
        }
    }
}

#[test]
fn data_can_be_their_own_sample_sheet() {
    let groups: Vec<&str> = SAMPLES.lines().collect();
    let data =
        rewrite(&transpose(EXPRESSION), |at, c| format!("{},{}", groups[at], c[1..].join(",")));
    let directory = TestDirectory::new().with("all.csv", data);
    let own = "compare all.csv --groups all.csv --case AML --control ALL --features-in-columns";
    assert_eq!(directory.run(own).results, directory.run(COMPARE).results);
}

#[test]
fn every_spelling_of_missing_keeps_its_row() {
    let clean = TestDirectory::new().run("stats t.csv");
    assert_eq!(clean.texts("status"), ["tested", "tested", "missing", "tested", "tested"]);
    for missing in ["", "NaN", "nan", "#N/A", "n/a", "<NA>", "NULL", " NA "] {
        let run = TestDirectory::new().with("t.csv", T.replace("NA", missing)).run("stats t.csv");
        assert_eq!(run.results, clean.results, "{missing}");
    }
}

#[test]
fn labels_match_in_any_case_spacing_and_order() {
    let clean = TestDirectory::new().run(COMPARE);
    let (header, body) = SAMPLES.split_once('\n').unwrap();
    let body: Vec<&str> = body.lines().rev().collect();
    let sheet = format!("{header}\n{}", body.join("\n"))
        .replace("S03,ALL", "s03, all ")
        .replace("S04,ALL", "S04,ALL.")
        .replace("S30,AML", "S30,ＡＭＬ");
    let run = TestDirectory::new().with("samples.csv", sheet).run(&COMPARE.replace("AML", "aml"));
    assert_eq!(run.results, clean.results);
}

#[test]
fn signs_keep_groups_apart() {
    let directory =
        TestDirectory::new().with("signs.csv", SAMPLES.replace("AML", "ER+").replace("ALL", "ER-"));
    let run = directory.run("compare data.csv --groups signs.csv --case ER+ --control ER-");
    assert_eq!(run.results, directory.run(COMPARE).results);
}

#[test]
fn the_groups_are_found_by_heading_before_content() {
    let clean = TestDirectory::new().run(COMPARE).results;
    let unknown = SAMPLES.replace("sample,group", "array,diagnosis");
    let first = |at, row: &str| ["suspected", "AML"].get(at).unwrap_or(&"").to_string() + row;
    let decoy = rewrite(SAMPLES, |at, cells| first(at, &format!(",{}", cells.join(","))));
    for sheet in [unknown, decoy] {
        assert_eq!(TestDirectory::new().with("samples.csv", sheet).run(COMPARE).results, clean);
    }
}

#[test]
fn samples_left_out_are_counted() {
    let sheet = SAMPLES.replace("S01,ALL\n", "").replace("S02,ALL", "S02,replicate");
    let run = TestDirectory::new().with("samples.csv", sheet).run(COMPARE);
    run.says("11 in \"AML\", 25 in \"ALL\"");
    run.says("1 in other groups (1 in \"replicate\")");
    run.says("1 not in the sample sheet (\"S01\")");
}

#[test]
fn a_lone_column_with_decimal_commas_has_no_row_names() {
    let run = TestDirectory::new().with("z.csv", "z\n1,5\n−2,25\n3\n").run("stats z.csv");
    assert_eq!(run.numbers("statistic"), [1.5, -2.25, 3.0]);
    assert_eq!(run.texts("feature"), ["1", "2", "3"]);
}

#[test]
fn a_feature_may_be_named_like_a_heading() {
    let run = TestDirectory::new()
        .with("z.csv", "name,z\na,1.5\nt,2.5\nz,3.5\np,0.5\n")
        .run("stats z.csv");
    assert_eq!(run.texts("feature"), ["a", "t", "z", "p"]);
}

#[test]
fn reads_limma_top_tables() {
    // Two rows of a real topTable, as write.csv saves them, adjusted as if they were all.
    let csv = r#""","logFC","AveExpr","t","P.Value","adj.P.Val","B"
"M83652_s_at",-1.95477666666667,-0.0793416666666666,-5.55085893794144,0.000594428009114642,0.00118885601822928,0.138303262674015
"X55989_rna1_at",0.0156633333333331,-1.092005,0.0454214722155647,0.96491473059897,0.96491473059897,-6.57278545516543
"#;
    let directory = TestDirectory::new()
        .with("top.csv", csv)
        .with("top.txt", csv.replacen("\"\",", "", 1).replace(',', " "));
    let run = directory.run("stats top.csv");
    assert_eq!(run.texts("feature")[0], "M83652_s_at");
    assert_eq!(run.numbers("p_value"), numbers(csv, "P.Value"));
    assert_eq!(run.numbers("effect"), numbers(csv, "logFC"));
    assert_eq!(run.texts("direction")[0], "down");
    assert_eq!(directory.run("stats top.txt").results, run.results);

    let with_df = directory.run("stats top.csv --df 7.78551126472039");
    assert_eq!(with_df.numbers("statistic"), numbers(csv, "t"));
    assert_close(&with_df.numbers("p_value"), &numbers(csv, "P.Value"), 1e-10);
}
