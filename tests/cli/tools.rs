//! Other tools' tables: their own p-values, names and signs, or a refusal that says what to do.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::*;

/// The run on a file of `tests/cases`, and that file as CSV with a heading over every column.
fn case(name: &str, flags: &str) -> (Run, String) {
    let directory = TestDirectory::new().case(name);
    let text = directory
        .read(name)
        .replace(if name.ends_with("txt") { ' ' } else { '\t' }, ",")
        .replace("#NA", "")
        .replace("NA,", ",");
    let text: String = text
        .lines()
        .filter(|line| !line.starts_with("##"))
        .map(|line| format!("{line}\n"))
        .collect();
    let corner = if name.ends_with("edger.tsv") { "," } else { "" };
    (
        directory.run(&format!("stats {name} {flags}")),
        format!("{corner}{text}").replace("NA\n", "\n"),
    )
}

#[track_caller]
fn assert_same_p(run: &Run, expected: Vec<f64>) {
    assert_eq!(run.numbers("p_value").len(), expected.len());
    for (found, expected) in run.numbers("p_value").into_iter().zip(expected) {
        assert!(
            (found / expected - 1.0).abs() < 1e-9 || found.is_nan() && expected.is_nan(),
            "{found} for {expected}"
        );
    }
}

fn directions(signs: Vec<f64>) -> Vec<&'static str> {
    signs
        .into_iter()
        .map(|sign| {
            if sign > 0.0 {
                "up"
            } else if sign < 0.0 {
                "down"
            } else {
                ""
            }
        })
        .collect()
}

#[test]
fn whole_tables_keep_their_p_values_names_and_signs() {
    for (name, names, p, effect) in [
        ("tools/limma.csv", "", "P.Value", "logFC"),
        ("tools/edger.tsv", "", "PValue", "logFC"),
        ("tools/deseq2.csv", "", "pvalue", "log2FoldChange"),
        ("tools/statsmodels.csv", "", "P>|t|", "Coef."),
        ("statsmodels_ols.csv", "", "P>|t|", "Coef."),
        ("estimate_se_p.csv", "", "pvalue", "beta"),
        ("hash_na.tsv", "variant_id", "p_value", "beta"),
    ] {
        let (run, table) = case(name, "");
        assert_same_p(&run, numbers(&table, p));
        assert_eq!(run.texts("feature"), column(&table, names), "{name}");
        assert_eq!(run.texts("direction"), directions(numbers(&table, effect)), "{name}");
    }
    case("estimate_se_p.csv", "").0.says("Discoveries: 0");
    case("hash_na.tsv", "").0.says("1 not tested (missing: 1)");
}

#[test]
fn limmas_table_implies_its_df_and_so_gives_treats_p_values() {
    let run = case("tools/limma.csv", "--min-effect 0.5").0;
    run.says("df that they imply");
    assert_same_p(&run, numbers(include_str!("../cases/tools/limma_treat.csv"), "p"));
}

#[test]
fn a_statistic_that_does_not_give_the_tables_p_is_not_used() {
    for name in ["penalised_se.txt", "no_estimate.txt"] {
        let (run, table) = case(name, "");
        assert_same_p(&run, numbers(&table, "LOG10P").iter().map(|x| 10_f64.powf(-x)).collect());
        run.says("The table's p-values are used");
    }
    let (run, table) = case("empty_estimates.tsv", "");
    assert_same_p(&run, numbers(&table, "p_value"));
    let run =
        TestDirectory::new().with("x.csv", "id,t,p\na,-3.1,0.02\nb,0.4,0.5\n").run("stats x.csv");
    assert_eq!(
        (run.numbers("p_value"), run.texts("direction")),
        (vec![0.02, 0.5], vec!["down".into(), "up".into()])
    );
}

#[test]
fn ratios_are_read_in_logs() {
    for (name, ratio) in [
        ("ratios_with_z.csv", "estimate"),
        ("ratios_as_estimates.csv", "estimate"),
        ("odds_ratios.tsv", "odds_ratio"),
    ] {
        let (run, table) = case(name, "");
        let logs: Vec<f64> = numbers(&table, ratio).iter().map(|ratio| ratio.ln()).collect();
        assert_close(&run.numbers("effect"), &logs, 1e-12);
        assert_eq!(run.texts("direction"), directions(logs));
        run.says("Discoveries: 0");
    }
    case("odds_ratios.tsv", "--column estimate=odds_ratio --column p=neg_log_10_p_value")
        .0
        .says("logarithms");
    let bare = rewrite(&case("ratios_as_estimates.csv", "").1, |_, cells| {
        [cells[0], cells[1], cells[3]].join(",")
    });
    let run = TestDirectory::new().with("x.csv", bare).run("stats x.csv");
    assert!(run.texts("direction").iter().all(String::is_empty));
    run.says("not signed effects");
}

#[test]
fn p_values_too_small_for_a_number_keep_their_order() {
    let run =
        TestDirectory::new().with("x.csv", "id,LOG10P\na,400\nb,5000\nc,0.3\n").run("stats x.csv");
    // By mpmath.
    assert_close(&run.numbers("statistic")[..2], &[42.8264064911712, 151.708125502395], 1e-12);
}

#[test]
fn variances_are_taken_for_normal_and_the_summary_says_so() {
    let (run, table) = case("variances.csv", "");
    let z = numbers(&table, "yi").into_iter().zip(numbers(&table, "vi")).map(|(y, v)| y / v.sqrt());
    assert_close(&run.numbers("statistic"), &z.collect::<Vec<_>>(), 1e-12);
    run.says("normality is assumed");
}

#[test]
fn contradictory_signs_are_refused() {
    TestDirectory::new()
        .case("signs_disagree.csv")
        .refuses("stats signs_disagree.csv", &["line 2", "direction"]);
}

#[test]
fn a_cut_table_needs_the_number_of_tests() {
    for (name, too_few, tests) in [("top_ten.csv", 100, 1000), ("markers_filtered.csv", 1000, 5000)]
    {
        let directory = TestDirectory::new().case(name);
        directory.refuses(&format!("stats {name}"), &["cut", "n = Inf", "--tested"]);
        directory.refuses(
            &format!("stats {name} --tested {too_few}"),
            &[&format!("more than {too_few} tests")],
        );
        directory.refuses(&format!("stats {name} --tested 5"), &["at least"]);
        let run = directory.run(&format!("stats {name} --tested {tests}"));
        run.says("Discoveries: 0");
        assert!(run.numbers("lfdr").iter().all(|&lfdr| lfdr > 0.8));
    }
}

#[test]
fn several_families_of_tests_are_taken_one_at_a_time() {
    for (name, choice, other, first, rows) in [
        ("covariate_rows.tsv", "TEST=ADD", "AGE", "snp0", 200),
        ("several_terms.csv", "term=x", "(Intercept)", "P1", 40),
        ("tools/broom.csv", "term=gb", "(Intercept)", "gene1", 40),
        ("two_clusters.csv", "group=0", "1", "G0", 100),
    ] {
        let directory = TestDirectory::new().case(name);
        directory.refuses(
            &format!("stats {name}"),
            &[&format!("--where {choice}"), &format!("{other:?}")],
        );
        directory.refuses(
            &format!("stats {name} --where {choice}y"),
            &["no row", &format!("{other:?}")],
        );
        let run = directory.run(&format!("stats {name} --where {}", choice.to_lowercase()));
        assert_eq!((run.texts("feature")[0].as_str(), run.texts("feature").len()), (first, rows));
        assert!(
            run.texts("status")
                .iter()
                .zip(run.texts("direction"))
                .all(|(status, way)| (status == "tested") != way.is_empty())
        );
    }
    let (run, table) = case("tools/broom.csv", "--where term=gb");
    assert_same_p(&run, numbers(&table, "p.value").into_iter().skip(1).step_by(2).collect());
}

#[test]
fn repeats_are_found_under_any_heading_and_behind_unique_row_names() {
    let visits: String =
        EVENTS.lines().skip(1).map(|row| format!("{row},early\n{row},late\n")).collect();
    let directory = TestDirectory::new()
        .with("x.csv", format!("{},visit\n{visits}", EVENTS.lines().next().unwrap()));
    directory.refuses("counts x.csv", &["--where visit=early"]);
    assert_eq!(
        directory.run("counts x.csv --where visit=late").results,
        directory.run("counts events.csv").results
    );
    let markers = ",p_val,cluster,gene\nA,0.1,0,A\nB,0.2,0,B\nA.1,0.3,1,A\nC,0.4,1,C\n";
    TestDirectory::new().with("x.csv", markers).refuses("stats x.csv", &["--where cluster=0"]);
}

#[test]
fn names_come_from_the_column_that_tells_rows_apart() {
    let (run, table) = case("anova_terms.csv", "");
    assert_eq!(run.texts("feature"), column(&table, "Assay"));
    run.says("Names are from \"Assay\"");
    let probes = "gene,probe,label,p\nA,p1,up,0.1\nA,p2,down,0.2\nB,p3,up,0.3\nC,p4,up,0.4\n";
    assert_eq!(
        TestDirectory::new().with("x.csv", probes).run("stats x.csv").texts("feature"),
        ["p1", "p2", "p3", "p4"]
    );
}

#[test]
fn untested_rows_are_counted_by_reason_and_may_not_be_all() {
    case("zero_df.csv", "")
        .0
        .says("28 tested, 2 not tested (missing: 1; no degrees of freedom: 1)");
    TestDirectory::new()
        .with("x.csv", "id,p\na,NA\nb,NA\n")
        .refuses("stats x.csv", &["no feature could be tested", "missing: 2"]);
    TestDirectory::new()
        .with("x.csv", "x1,n1,x2,n2\n0,9,0,9\n")
        .refuses("counts x.csv", &["one outcome"]);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_within_the_limits_and_a_workbook_is_named() {
    let (first, second) = T.as_bytes().split_at(20);
    let whole = [gzip(first), gzip(second)].concat();
    let directory =
        TestDirectory::new().with("t.gz", &whole).with("short.gz", &whole[..whole.len() - 9]);
    assert_eq!(directory.run("stats t.gz").results, directory.run("stats t.csv").results);
    directory.refuses("stats short.gz", &["cannot read short.gz"]);
    TestDirectory::new()
        .with("x.gz", gzip(&vec![b'1'; 1 << 20]).repeat(40))
        .refuses("stats x.gz", &["32 MiB"]);
    TestDirectory::new()
        .with("x.xlsx", b"PK\x03\x04\x14\x00")
        .refuses("stats x.xlsx", &["workbook", "CSV"]);
}

#[test]
fn advice_and_flags_do_not_lead_to_a_wrong_answer() {
    let directory = TestDirectory::new().case("tools/limma.csv");
    directory.refuses("stats tools/limma.csv --column p=adj.P.Val", &["adjusted already"]);
    directory.refuses("stats tools/limma.csv --column covariate=t", &["part of it"]);
    assert_eq!(
        directory.run("stats tools/limma.csv --df 500").results,
        directory.run("stats tools/limma.csv").results
    );
    let bounded = TestDirectory::new()
        .with("p.csv", "id,p\na,<0.001\nb,0.5\n")
        .with("z.csv", "id,z,p\na,4,<0.001\nb,0.5,0.617\n");
    bounded.refuses("stats p.csv", &["line 2", "all its digits"]);
    assert_eq!(bounded.run("stats z.csv").numbers("statistic"), [4.0, 0.5]);
}

#[test]
fn coarse_p_values_do_not_make_a_t_pass_for_normal() {
    let limma = include_str!("../cases/tools/limma.csv");
    let rounded = |at: usize, cells: Vec<&str>| {
        let round = |cell: &&str| {
            cell.parse::<f64>()
                .ok()
                .filter(|_| at > 0)
                .map_or(cell.to_string(), |x| format!("{x:.2}"))
        };
        cells.iter().map(round).collect::<Vec<_>>().join(",")
    };
    let directory = TestDirectory::new().with("x.csv", rewrite(limma, rounded));
    let least = |p: Vec<f64>| p.into_iter().fold(1.0, f64::min);
    let excess =
        least(directory.run("stats x.csv").numbers("p_value")) / least(numbers(limma, "P.Value"));
    assert!((1.0..1e3).contains(&excess), "{excess}");
    let zeros = "id,t,p,padj\na,15.0,0.000,0.522\nb,14.1,0.000,0.522\nc,-13.2,0.000,0.522\n";
    TestDirectory::new().with("x.csv", zeros).refuses("stats x.csv", &["cut"]);
}

#[test]
fn doubtful_tables_are_asked_about() {
    let table = |heading: &str, row: &dyn Fn(f64) -> String| {
        format!("{heading}\n{}", (0..12).map(|i| row(f64::from(i)) + "\n").collect::<String>())
    };
    for (table, words) in [
        (table("id,beta,se,p_wald", &|i| format!("g{i},-2,0.5,0.0{i}1")), "--column p="),
        (table("id,estimate,se", &|i| format!("g{i},{},0.1", 0.9 + i / 50.0)), "--column ratio="),
        (table("id,p,FDR_BH", &|i| format!("g{i},{}e-4,0.8", i + 1.0)), "cut"),
        (table("gene,p", &|i| format!("g{},0.5", i % 6.0)), "only 6 names"),
        (
            table("variable,p", &|i| format!("{},0.5", if i % 2.0 == 0.0 { "const" } else { "x" })),
            "--where variable=x",
        ),
    ] {
        TestDirectory::new().with("x.csv", table).refuses("stats x.csv", &[words]);
    }
    let sizes =
        TestDirectory::new().with("x.csv", table("id,z", &|i| format!("g{i},{}", 0.05 + i / 12.0)));
    assert!(sizes.run("stats x.csv").texts("direction").iter().all(String::is_empty));
    sizes.refuses("stats x.csv --direction up", &["no sign"]);
}
