//! The report: its rows, order, summary, text and figures' data.

use approx::assert_relative_eq;
use mdl_fdr::reduce::{self, Alternative, Direction, Reason, Reduction, TTest};
use mdl_fdr::report::{Evidence, QValueRule, SampleSpace};
use mdl_fdr::{AbsoluteT, Code, Coder, NoncentralT, Report};

const NAN: f64 = f64::NAN;
const T: [f64; 10] = [0.3, -4.5, 1.0, 5.0, -0.7, 3.9, 0.1, -1.3, 6.0, 0.6];
const CODES: [Code; 5] =
    [Code::Averaged, Code::Approximate, Code::Exact, Code::ApproximateMixture, Code::ExactMixture];

fn report(reduction: mdl_fdr::Result<Reduction>) -> Report {
    reduction.unwrap().report(&Coder::default()).unwrap()
}

fn evidence(report: &Report) -> Vec<Evidence> {
    report.rows().iter().flat_map(|row| row.outcome).collect()
}

fn order(report: &Report) -> Vec<usize> {
    report.ranked().iter().map(|row| row.index).collect()
}

fn t_statistics() -> Reduction {
    reduce::two_sample_t_statistics(&T, &[6.0], &[5.0]).unwrap()
}

#[test]
fn rows_hold_the_fit_of_any_code_and_the_q_values_of_its_rule() {
    for code in CODES {
        let report = t_statistics().report(&Coder::new(code)).unwrap();
        let fit = Coder::new(code).fit(&T, &AbsoluteT::two_sample(6, 5).unwrap()).unwrap();
        let (rule, q) = match code {
            Code::Averaged => (QValueRule::Adaptive, fit.q_values().unwrap()),
            _ => (
                QValueRule::BenjaminiHochberg,
                evidence(&report).iter().map(|e| e.adjusted_p).collect(),
            ),
        };
        for ((found, row), q) in evidence(&report).iter().zip(fit.rows()).zip(&q) {
            let found = [found.information_bits, found.lfdr, found.q_value];
            assert_relative_eq!(
                found[..],
                [row.information_bits, row.lfdr, *q],
                max_relative = 1e-9
            );
        }
        let summary = report.summary();
        assert_eq!((summary.code, summary.q_value_rule, summary.tested), (code, rule, 10));
        assert_eq!(summary.null_proportion_interval.is_some(), code == Code::Averaged);
        assert_eq!(summary.discoveries, 4, "{code}");
        assert_eq!(report.at_fdr(1.0).unwrap().summary().discoveries, 10);
    }
    assert!(report(Ok(t_statistics())).at_fdr(NAN).is_err());
}

#[test]
fn adjusted_p_values_count_the_tested_features_only() {
    let found = evidence(&report(reduce::p_values(&[0.04, NAN, 0.01, 0.03, 0.8])));
    let adjusted: Vec<f64> = found.iter().map(|e| e.adjusted_p).collect();
    assert_relative_eq!(adjusted[..], [0.16 / 3.0, 0.04, 0.16 / 3.0, 0.8]);
}

#[test]
fn an_untested_feature_keeps_its_row_and_changes_no_other() {
    let with = report(reduce::t_statistics(&[&[NAN], &T[..]].concat(), &[9.0]));
    assert_eq!(evidence(&with), evidence(&report(reduce::t_statistics(&T, &[9.0]))));
    assert_eq!((with.rows()[0].status(), with.summary().untested), ("missing", 1));
    assert_eq!(order(&with), [9, 4, 2, 6, 8, 3, 5, 10, 1, 7, 0]);
}

#[test]
fn a_table_with_nothing_to_test_still_gives_its_reasons() {
    let report = report(TTest::two_groups(0..2, 2..4).moderated().reduce([[NAN; 4], [1.0; 4]]));
    let reasons: Vec<_> = report.ranked().iter().map(|row| row.outcome.unwrap_err()).collect();
    assert_eq!(reasons, [Reason::Missing, Reason::Constant]);
    assert!(report.fit().is_none() && report.regrets().is_err());
    let text = "feature\n#0       not tested: missing\n#1       not tested: constant\n\n\
                Features: 0 tested, 2 not tested (constant: 1; missing: 1)";
    assert_eq!(report.to_string(), text);
}

#[test]
fn p_values_that_break_other_tools_are_ranked_by_size() {
    let panels: [&[f64]; 5] = [
        &[1e-4, 0.01, 0.2, 0.4, 0.6, 0.9],
        &[1e-8, 1e-5, 1e-3],
        &[0.001, 0.3, 1.0],
        &[0.001, 0.3, 0.7, NAN],
        &[0.0, 5e-324, 1e-300, 0.02, 0.5, 1.0],
    ];
    for p in panels {
        for reduction in [reduce::p_values(p).unwrap(), reduce::one_sided_p_values(p).unwrap()] {
            assert!(order(&report(Ok(reduction.clone()))).is_sorted(), "{p:?}");
            for code in CODES {
                let report = reduction.report(&Coder::new(code)).unwrap();
                assert!(p[0] > 0.0 || order(&report)[0] == 0);
                for (found, p) in evidence(&report).iter().zip(p) {
                    assert_eq!(found.p_value, *p);
                    assert!(found.statistic.is_finite() && (0.0..=1.0).contains(&found.lfdr));
                    assert!(!found.information_bits.is_nan() && !found.log_odds_bits.is_nan());
                }
            }
        }
    }
    assert_eq!(report(reduce::p_values(panels[1])).summary().discoveries, 3);
}

#[test]
fn features_whose_lfdrs_underflow_are_still_in_order() {
    let report = report(reduce::z_scores(&[0.2, 50.0, -70.0, 60.0, 1.0]));
    assert_eq!(evidence(&report)[1].lfdr, 0.0);
    assert_eq!(order(&report), [2, 3, 1, 4, 0]);
}

#[test]
fn extreme_input_reaches_a_report() {
    let (huge, tiny) = (f64::MAX, 5e-324);
    for reduction in [
        reduce::t_statistics(&[huge, tiny, -1e300, 2.0], &[0.5, 1e9, 3.0, f64::INFINITY]),
        reduce::z_scores(&[huge, tiny, -1e300, 2.0]),
        reduce::chi_squares(&[huge, tiny, 0.0, 2.0], &[1.0]),
        reduce::chi_squares(&[huge, tiny, 0.0, 2.0], &[0.5, 1e4, 3.0, 2.0]),
        reduce::estimates(&[huge, 1.0, tiny, 2.0], &[1e-149, 1e149, 1e-149, 1.0], None),
        reduce::estimates(&[1e149, 5e149, 1e-149, 0.0], &[1e149, 1e149, 1e-149, 1.0], Some(&[4.0])),
        reduce::counts([
            [0, 9, 9, 9],
            [1, 1_000_000_000, 0, 1],
            [500_000_000, 1_000_000_000, 499_000_000, 1_000_000_000],
            [3, 9, 0, 9],
        ]),
    ] {
        for code in CODES {
            let report = reduction.as_ref().unwrap().report(&Coder::new(code)).unwrap();
            assert_eq!(report.summary().tested, 4);
            assert!(!report.to_string().contains("NaN"), "{report}");
        }
    }
}

#[test]
fn one_direction_limits_theta_without_counting_as_the_users_range() {
    let family = NoncentralT::two_sample(6, 5).unwrap();
    let with = |alternative, coder: &Coder| t_statistics().alternative(alternative).report(coder);
    for code in CODES {
        let coder = Coder::new(code);
        let less = with(Alternative::Less, &coder).unwrap();
        let fit = coder.clone().theta(f64::NEG_INFINITY..=0.0).fit(&T, &family).unwrap();
        assert_relative_eq!(less.summary().theta.unwrap(), fit.theta(), max_relative = 1e-9);
        assert!(!less.summary().stopped_at_range, "{code}");
        assert!(code != Code::Averaged || order(&less)[0] == 1);
        let signed = with(Alternative::Signed, &coder).unwrap().summary().theta.unwrap();
        assert_relative_eq!(signed, coder.fit(&T, &family).unwrap().theta(), max_relative = 1e-9);

        let all_down = reduce::z_scores(&[-1.0, -2.0, -3.0]).unwrap();
        let wrong_way = all_down.alternative(Alternative::Greater).report(&coder).unwrap();
        assert!(!wrong_way.summary().stopped_at_range, "{code}");
    }
    let coder = Coder::new(Code::ApproximateMixture);
    for narrow in [coder.clone().theta(-1.0..=1.0), coder.clone().null_proportion(0.9..=1.0)] {
        let report = with(Alternative::Greater, &narrow).unwrap();
        assert!(report.summary().stopped_at_range && report.to_string().contains("stopped"));
    }
    assert!(with(Alternative::Less, &coder.theta(1.0..=2.0)).is_err());
}

#[test]
fn fitted_densities_have_mass_one() {
    let grid = |step: f64| (-3000..3000).map(|i| (f64::from(i) + 0.5) * step).collect::<Vec<_>>();
    let counts = (-2..40).map(|i| f64::from(i) / 2.0).collect();
    let df: Vec<f64> = (20..30).map(f64::from).collect();
    let cases = [
        (reduce::t_statistics(&T, &df), SampleSpace::NonNegative, grid(0.05), 0.05),
        (
            reduce::z_scores(&T).map(|r| r.alternative(Alternative::Signed)),
            SampleSpace::Real,
            grid(0.05),
            0.05,
        ),
        (reduce::chi_squares(&T.map(|t| t * t), &[4.0]), SampleSpace::NonNegative, grid(0.1), 0.1),
        (
            reduce::counts([[8, 9, 1, 9], [2, 12, 3, 9], [9, 9, 2, 7]]),
            SampleSpace::Counts,
            counts,
            1.0,
        ),
    ];
    for (reduction, space, points, step) in cases {
        for code in CODES {
            let report = reduction.as_ref().unwrap().report(&Coder::new(code)).unwrap();
            let densities = report.densities(&points).unwrap();
            let null: f64 = densities.iter().map(|density| density.null * step).sum();
            let mixture: f64 = densities.iter().map(|density| density.mixture * step).sum();
            assert_relative_eq!([null, mixture][..], [1.0, 1.0], epsilon = 0.01);
            assert!(densities.iter().any(|density| density.mixture > 2.0 * density.null));
            assert_eq!(report.sample_space(), Some(space));
            assert_eq!(report.regrets().unwrap().len(), report.rows().len());
        }
    }
}

#[test]
fn the_table_is_aligned_whatever_the_names() {
    let names = ["a", "遺伝子名前", "tab\there\u{1b}[2J", "e\u{301}"];
    let reduction = reduce::estimates(&[-0.5, 12.0, 1.0, 2.0], &[1.0, 2.0, 1.0, 0.0], None);
    let report = report(reduction.unwrap().named(names));
    assert_eq!(evidence(&report)[0].direction, Some(Direction::Down));
    let text = report.table().to_string();
    let starts = [
        "feature             effect   dir  statistic        p     BH p",
        "遺伝子名前              12    up          6  1.97e-9  5.92e-9",
        r"tab\there\u{1b}[2J       1    up          1    0.317    0.476",
        "a                   -0.500  down     -0.500    0.617    0.617",
        "e\u{301}                   not tested: zero standard error",
    ];
    assert_eq!(text.lines().count(), starts.len());
    for (line, start) in text.lines().zip(starts) {
        assert!(line.starts_with(start), "\n{text}");
    }
    let top = format!("{:#.1}", report.table());
    assert!(top.lines().nth(1).unwrap().starts_with("a ") && top.ends_with("… and 3 more"));
}

#[test]
#[ignore = "needs ProData in the directory that MDL_FDR_SHARED names"]
fn prodata_goes_from_raw_abundances_to_the_papers_numbers() -> Result<(), Box<dyn std::error::Error>>
{
    let shared = std::env::var("MDL_FDR_SHARED")?;
    let open = |name| csv::Reader::from_path(format!("{shared}/data/prodata_{name}.csv"));
    let samples: Vec<(String, String)> =
        open("samples")?.deserialize().collect::<Result<_, _>>()?;
    let (proteins, abundances): (Vec<String>, Vec<Vec<f64>>) =
        open("abundance")?.deserialize::<(String, Vec<f64>)>().collect::<Result<_, _>>()?;
    let group = |name| (0..samples.len()).filter(|&j| samples[j].1 == name).collect::<Vec<_>>();
    for (cancer, theta, favoured) in [("HER2", 0.50848, 15), ("ERPR", 0.64736, 5)] {
        let test = TTest::two_groups(group(cancer), group("healthy")).log_transform();
        let reduction = test.reduce(&abundances)?.named(&proteins)?;
        let report = reduction.report(&Coder::new(Code::Approximate))?;
        assert_relative_eq!(report.summary().theta.unwrap(), theta, epsilon = 5e-6);
        assert_eq!(evidence(&report).iter().filter(|e| e.information_bits < 0.0).count(), favoured);
    }
    Ok(())
}
