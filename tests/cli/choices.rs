//! Each flag reaches the library's choice of that name.

use mdl_fdr::reduce::{self, Alternative, RawAnalysis, Reduction, TTest, Variance};
use mdl_fdr::{Code, Coder};

use crate::*;

#[track_caller]
pub fn assert_reports(run: &Run, reduction: &Reduction, coder: &Coder) {
    let report = reduction.report(coder).unwrap();
    let rows = || report.rows().iter().map(|entry| entry.outcome.unwrap());
    assert_eq!(run.numbers("statistic"), rows().map(|row| row.statistic).collect::<Vec<_>>());
    assert_eq!(run.numbers("p_value"), rows().map(|row| row.p_value).collect::<Vec<_>>());
    assert_eq!(run.numbers("lfdr"), rows().map(|row| row.lfdr).collect::<Vec<_>>());
}

fn reduce_golub(test: &TTest, variance: Variance) -> Reduction {
    let row = |line: &'static str| line.split(',').skip(1).map(|cell| cell.parse::<f64>().unwrap());
    RawAnalysis::new(test.clone())
        .with_variance(variance)
        .reduce(EXPRESSION.lines().skip(1).map(row))
        .unwrap()
}

fn reduce_golub_by_default(test: &TTest) -> Reduction {
    reduce_golub(test, Variance::Calibrated)
}

#[test]
fn designs() {
    let (pooled, welch) = (TTest::two_groups(27..38, 0..27), TTest::welch(27..38, 0..27));
    for (flags, test, variance) in [
        ("", &pooled, Variance::Calibrated),
        ("--design welch", &welch, Variance::Calibrated),
        ("--design welch --unmoderated", &welch, Variance::Unmoderated),
        ("--unmoderated", &pooled, Variance::Unmoderated),
        ("--moderated", &pooled, Variance::Moderated),
    ] {
        let run = TestDirectory::new().run(&format!("{COMPARE} {flags}"));
        assert_reports(&run, &reduce_golub(test, variance), &Coder::default());
    }
    for (flags, samples) in [("", 0..38), ("--groups samples.csv --case AML", 27..38)] {
        let run =
            TestDirectory::new().run(&format!("compare data.csv --design one-sample {flags}"));
        assert_reports(
            &run,
            &reduce_golub_by_default(&TTest::one_sample(samples)),
            &Coder::default(),
        );
    }
}

#[test]
fn pairs_are_matched_by_their_column() {
    let sheet =
        "sample,group,subject\nS01,ALL,a\nS02,ALL,b\nS03,ALL,c\nS28,AML,c\nS29,AML,a\nS30,AML,B\n";
    let paired = format!("{COMPARE} --design paired");
    let run = TestDirectory::new().with("samples.csv", sheet).run(&paired);
    assert_reports(
        &run,
        &reduce_golub_by_default(&TTest::paired([27, 28, 29], [2, 0, 1])),
        &Coder::default(),
    );
    let broken = TestDirectory::new().with("samples.csv", sheet.replace("AML,B", "AML,a"));
    broken.refuses(&paired, &["line 7, column 3", "pair \"a\" is repeated"]);
}

#[test]
fn the_moderated_t_is_limmas() {
    let sheet = "sample,group\nS01,a\nS02,a\nS03,a\nS28,b\nS29,b\nS30,b\n";
    let directory = TestDirectory::new().with("samples.csv", sheet);
    let run =
        directory.run("compare data.csv --groups samples.csv --case b --control a --moderated");
    let limma = include_str!("../reference/limma_golub_3v3.csv");
    assert_close(&run.numbers("statistic"), &numbers(limma, "t"), 1e-6);
}

#[test]
fn codes_and_their_options() {
    let reduction = reduce_golub(&TTest::two_groups(27..38, 0..27), Variance::Unmoderated);
    let (exact, mixture) = (Coder::new(Code::Exact), Coder::new(Code::ExactMixture));
    for (flags, coder) in [
        ("approximate", Coder::new(Code::Approximate)),
        ("approximate-mixture", Coder::new(Code::ApproximateMixture)),
        ("exact", exact.clone()),
        ("exact --theta 0.25", exact.clone().theta(0.25..=0.25)),
        ("exact --theta 2..", exact.clone().theta(2.0..=f64::INFINITY)),
        ("exact --null 0.1", exact.null(0.1)),
        ("exact-mixture", mixture.clone()),
        ("exact-mixture --pi0 0.9..", mixture.clone().null_proportion(0.9..=1.0)),
        ("exact-mixture --leave-out 0.5", mixture.clone().leave_out(0.5)),
        ("exact-mixture --pool-null-proportion", mixture.pool_null_proportion()),
    ] {
        let run = TestDirectory::new().run(&format!("{COMPARE} --code {flags}"));
        assert_reports(&run, &reduction, &coder);
    }
}

#[test]
fn directions_and_level() {
    let reduction = reduce_golub_by_default(&TTest::two_groups(27..38, 0..27));
    use Alternative::{Greater, Less, Signed};
    for (flag, alternative) in [("signed", Signed), ("up", Greater), ("down", Less)] {
        let run = TestDirectory::new().run(&format!("{COMPARE} --direction {flag} --fdr 0.2"));
        assert_reports(&run, &reduction.clone().alternative(alternative), &Coder::default());
        let found = run.numbers("q_value").iter().filter(|q| **q <= 0.2).count();
        run.says(&format!("{found} at FDR 0.2"));
    }
}

#[test]
fn kinds_of_statistic() {
    let (a, b) = ([0.5, 0.001, 0.25], [4.0, 9.0, 6.0]);
    for (header, flags, reduction) in [
        ("t,df", "", reduce::t_statistics(&a, &b)),
        ("t,other", "--df 7", reduce::t_statistics(&a, &[7.0])),
        ("t,other", "--sizes 3 5", reduce::two_sample_t_statistics(&a, &[3.0], &[5.0])),
        ("Estimate,Std. Error", "", reduce::estimates(&a, &b, None)),
        ("beta,se", "--df 7", reduce::estimates(&a, &b, Some(&[7.0]))),
        ("p,z", "", reduce::p_values(&a)),
        ("p,z", "--column p=none", reduce::z_scores(&b)),
        ("p,z", "--column p=p", reduce::p_values(&a)),
        ("p,z", "--one-sided-p", reduce::one_sided_p_values(&a)),
        ("CHISQ,DF", "", reduce::chi_squares(&a, &b)),
        ("Wald,other", "--column z=wald", reduce::z_scores(&a)),
    ] {
        let directory =
            TestDirectory::new().with("x.csv", format!("{header}\n0.5,4\n0.001,9\n0.25,6\n"));
        let run = directory.run(&format!("stats x.csv {flags}"));
        assert_reports(&run, &reduction.unwrap(), &Coder::default());
    }
}

#[test]
fn a_t_keeps_its_own_degrees_of_freedom() {
    let welch = TestDirectory::new().with("x.csv", "t,df,m,n,effect\n3,4.5,5,5,large\n");
    let reduction = reduce::t_statistics(&[3.0], &[4.5]).unwrap();
    assert_reports(&welch.run("stats x.csv"), &reduction, &Coder::default());
    // Taken for normal, this estimate would have a p-value of 0.003.
    let model =
        TestDirectory::new().with("x.csv", "estimate,std.error,statistic,p.value\n3,1,3,0.04\n");
    assert_eq!(model.run("stats x.csv").numbers("p_value"), [0.04]);
}

#[test]
fn statistics_and_counts_give_the_reference_codes() {
    for (command, reference) in [
        ("stats", include_str!("../reference/codes/absolute_t.uneven_sizes.csv")),
        ("counts", include_str!("../reference/codes/conditional_binomial.nielweise2007.csv")),
    ] {
        let run = TestDirectory::new()
            .with("x.csv", reference)
            .run(&format!("{command} x.csv --code exact"));
        let bits = run
            .numbers("information_bits")
            .into_iter()
            .zip(numbers(reference, "exact_information"));
        // A table whose margins allow one outcome is not tested, and carries 0 bits in the reference.
        let (found, expected): (Vec<_>, Vec<_>) = bits
            .map(|(found, expected)| (if found.is_nan() { 0.0 } else { found }, expected))
            .unzip();
        assert_close(&found, &expected, 1e-6);
    }
}

#[test]
#[ignore = "needs ProData, in the directory that MDL_FDR_SHARED names"]
fn prodata_gives_section_iv() {
    let shared = std::env::var("MDL_FDR_SHARED").unwrap();
    let read = |name: &str| fs::read_to_string(format!("{shared}/{name}.csv")).unwrap();
    let directory = TestDirectory::new()
        .with("data.csv", read("data/prodata_abundance"))
        .with("samples.csv", read("data/prodata_samples"));
    for (case, theta) in [("her2", "θ = 0.50848"), ("erpr", "θ = 0.64736")] {
        let run = directory.run(&format!(
            "compare data.csv --groups samples.csv --case {case} --control healthy \
             --transform shifted-log --code approximate"
        ));
        run.says(theta);
        run.says("13 in \"replicate\"");
        let reference = read(&format!("reference/codes/absolute_t.prodata_{case}"));
        assert_close(&run.numbers("lfdr"), &numbers(&reference, "approximate_lfdr"), 1e-7);
    }
}

#[test]
fn the_summary_says_which_correlation_was_used() {
    let directory = TestDirectory::new();
    directory.run(COMPARE).says("(measured); effective number of features: ");
    directory.run("stats t.csv").says("Correlation: 0.250 (assumed, not measured)");
    let independent = directory.run(&format!("{COMPARE} --correlation 0"));
    independent.says("Correlation: 0 (as stated); effective number of features: 59.0");
    assert_ne!(independent.numbers("lfdr"), directory.run(COMPARE).numbers("lfdr"));
    directory.refuses("counts events.csv --correlation -0.2", &["correlation", "between 0 and 1"]);
    directory.refuses("stats t.csv --correlation 0.2 --code exact", &["independent"]);
}
