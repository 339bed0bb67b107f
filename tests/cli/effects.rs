//! Posterior effects, a least effect and side information.

use super::*;

const EFFECT_COLUMNS: [&str; 4] =
    ["posterior_effect", "effect_low", "effect_high", "false_sign_rate"];

#[test]
fn the_columns_of_effects_are_filled_as_far_as_the_input_allows() {
    let directory = TestDirectory::new()
        .with("p.csv", "id,p\na,0.001\nb,0.4\n")
        .with("fc.csv", "id,logFC,p\na,-2,0.001\nb,0.1,0.4\n");
    let filled = |arguments: &str| {
        let run = directory.run(arguments);
        EFFECT_COLUMNS.map(|heading| !run.numbers(heading)[1].is_nan())
    };
    for arguments in [COMPARE, "counts events.csv", "stats fc.csv", "stats fc.csv --direction down"]
    {
        assert_eq!(filled(arguments), [true; 4], "{arguments}");
    }
    assert_eq!(filled("stats t.csv"), [false, false, false, true]);
    assert_eq!(filled("stats p.csv"), [false; 4]);
    assert_eq!(filled("stats fc.csv --code exact"), [false; 4]);
}

#[test]
fn effects_of_three_are_found_near_three_whatever_their_standard_error() {
    let directory = TestDirectory::new().case("unequal_se.csv");
    let (run, truths) = (
        directory.run("stats unequal_se.csv"),
        numbers(&directory.read("unequal_se.csv"), "truth"),
    );
    let means = run.numbers("posterior_effect");
    assert!(means.iter().all(|mean| mean.abs() < 4.0));
    let error = means.iter().zip(&truths).map(|(mean, truth)| (mean - truth).powi(2)).sum::<f64>();
    assert!(error < 0.45 * truths.iter().map(|truth| truth * truth).sum::<f64>(), "{error}");
    run.says("Side information: the precision");
}

#[test]
fn one_more_event_lowers_a_tables_lfdr_a_little() {
    let directory = TestDirectory::new().case("tables_47.csv").case("tables_48.csv");
    let [before, after] =
        [47, 48].map(|x| directory.run(&format!("counts tables_{x}.csv")).numbers("lfdr")[200]);
    assert!(0.6 * before < after && after < before, "{before} and then {after}");
}

#[test]
fn features_with_few_values_get_their_own_null_proportion() {
    let directory = TestDirectory::new().case("missing.csv").case("missing_samples.csv");
    let run = directory
        .run("compare missing.csv --groups missing_samples.csv --case A --control B --unmoderated");
    let [pi0, bits, lfdr, q] =
        ["null_proportion", "information_bits", "lfdr", "q_value"].map(|h| run.numbers(h));
    let implied: Vec<f64> = pi0
        .iter()
        .zip(bits)
        .map(|(pi0, bits)| pi0 / (pi0 + (1.0 - pi0) * (-bits).exp2()))
        .collect();
    assert_close(&implied, &lfdr, 1e-12);
    let is_sparse: Vec<bool> =
        directory.read("missing.csv").lines().skip(1).map(|row| row.contains("NA")).collect();
    assert!(pi0.iter().zip(&is_sparse).all(|(&pi0, &is_sparse)| (pi0 > 0.8) == is_sparse));
    assert!(
        q.iter().zip(&is_sparse).filter(|(q, is_sparse)| **q <= 0.05 && **is_sparse).count() <= 5
    );
}

#[test]
fn a_tools_mean_level_is_the_covariate_unless_the_user_says_otherwise() {
    let table = |heading: &str| {
        let row = |i: u32| {
            format!("g{i},{i},{},{}\n", i % 7, if i > 30 { 1e-4 } else { f64::from(i) / 31.7 })
        };
        format!("gene,{heading},length,pvalue\n{}", (1..=40).map(row).collect::<String>())
    };
    for heading in ["baseMean", "logCPM", "AveExpr"] {
        let directory = TestDirectory::new().with("table.csv", table(heading));
        let run = directory.run("stats table.csv");
        run.says(&format!("the covariate \"{heading}\""));
        assert!(run.numbers("null_proportion")[0] > run.numbers("null_proportion")[39] + 0.3);
        directory.run("stats table.csv --column covariate=length").says("the covariate \"length\"");
        for other in ["--column covariate=none", "--code exact"] {
            assert!(!directory.run(&format!("stats table.csv {other}")).summary.contains("Side"));
        }
        directory.refuses(
            "stats table.csv --column covariate=length --code exact",
            &["covariate", "averaged"],
        );
        directory.refuses("stats table.csv --column covariate=depth", &["no column \"depth\""]);
    }
}

#[test]
fn every_subcommand_takes_a_covariate() {
    let added = |at: usize, cells: Vec<&str>| match at {
        0 => cells.join(",") + ",level",
        3 => cells.join(",") + ",NA",
        _ => format!("{},{}.5", cells.join(","), at % 9),
    };
    let (plain, directory) = (
        TestDirectory::new(),
        TestDirectory::new()
            .with("data.csv", rewrite(EXPRESSION, added))
            .with("events.csv", rewrite(EVENTS, added)),
    );
    for arguments in [COMPARE, "counts events.csv"] {
        let run = directory.run(&format!("{arguments} --column covariate=level"));
        run.says("the covariate \"level\"");
        run.says("middle rank: 1");
        assert_eq!(run.texts("p_value"), plain.run(arguments).texts("p_value"));
    }
}

#[test]
fn a_least_effect_shortens_the_list_and_needs_effects() {
    let directory = TestDirectory::new();
    let listed = |flag: &str| {
        let run = directory.run(&format!("{COMPARE} {flag}"));
        let rows = run.numbers("q_value").into_iter().zip(run.numbers("effect"));
        rows.filter(|&(q, _)| q <= 0.05).map(|(_, effect)| effect.abs()).collect::<Vec<_>>()
    };
    let (all, large) = (listed(""), listed("--min-effect 0.4"));
    assert!(!large.is_empty() && large.len() < all.len() && large.iter().all(|&size| size > 0.4));
    assert_eq!(listed("--min-effect 0"), all);
    directory.refuses("stats t.csv --min-effect 1", &["least effect", "own effect"]);
    directory.refuses("counts events.csv --min-effect -1", &["least effect", "0 or more"]);
    let help = directory.run("stats --help").results;
    assert!(help[help.find("--null <").unwrap()..].contains("--min-effect"));
}

#[test]
fn figures_of_counts_carry_the_users_labels() {
    let directory = TestDirectory::new()
        .with("named.csv", EVENTS.replacen("x1", "Drug", 1).replacen("x2", "Placebo", 1));
    directory.run("counts named.csv --column x1=Drug --column x2=Placebo --figures a");
    directory.run("counts events.csv --case Drug --control Placebo --figures b");
    for name in ["volcano", "forest", "histogram"] {
        let svg = directory.read(&format!("a/{name}.svg"));
        assert!(
            svg.contains("Drug against Placebo") && svg == directory.read(&format!("b/{name}.svg"))
        );
    }
}
