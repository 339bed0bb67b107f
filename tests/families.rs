//! Families of a user's own, behind pointers and enums, and on the way to a report.

mod common;

use std::ops::RangeInclusive;
use std::sync::Arc;

use common::{ALL_CODES, OWN_NORMAL, Shape, assert_close, seeded};
use mdl_fdr::reduce::{self, Alternative};
use mdl_fdr::report::SampleSpace;
use mdl_fdr::{
    AbsoluteNormal, AbsoluteT, Code, Coder, ConditionalBinomial, Error, Family, Fit,
    NoncentralChiSquare, NoncentralT, Normal,
};

fn assert_same_results(found: &Fit, expected: &Fit) {
    assert_eq!(found.statistics(), expected.statistics());
    assert_eq!(found.rows(), expected.rows());
    assert_eq!(found.regrets(), expected.regrets());
    assert_eq!(found.codelengths(), expected.codelengths());
    assert_eq!(found.effects(), expected.effects());
}

#[test]
fn arcs_and_boxes_are_families() {
    let (t, family) =
        (Shape::Standard.t(400, 9.0, &mut seeded(1)), AbsoluteT::new(9.0, 2.0).unwrap());
    let boxed = || Box::new(family) as Box<dyn Family>;
    for coder in ALL_CODES.map(Coder::new) {
        let expected = coder.fit(&t, &family).unwrap();
        assert_same_results(&coder.fit(&t, &Arc::new(family)).unwrap(), &expected);
        let [one, each] = [
            coder.fit(&t, &boxed()),
            coder.fit(&t, &t.iter().map(|_| boxed()).collect::<Vec<_>>()),
        ];
        assert_same_results(&one.unwrap(), &expected);
        assert_same_results(&each.unwrap(), &expected);
    }
}

/// Two families behind one type, which passes on every promise that they make.
#[derive(Clone)]
enum Either<A, B> {
    First(A),
    Second(B),
}

impl<A: Family, B: Family> Either<A, B> {
    fn inner(&self) -> &dyn Family {
        match self {
            Self::First(family) => family,
            Self::Second(family) => family,
        }
    }
}

impl<A: Family + Clone, B: Family + Clone> Family for Either<A, B> {
    fn ln_density(&self, stat: f64, theta: f64) -> f64 {
        self.inner().ln_density(stat, theta)
    }
    fn range(&self) -> RangeInclusive<f64> {
        self.inner().range()
    }
    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        self.inner().theta_at(standard_errors)
    }
    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        self.inner().ln_ratios(stats, thetas, out);
    }
    fn fold(&self, stat: f64) -> f64 {
        self.inner().fold(stat)
    }
    fn normal_score(&self, stat: f64) -> Option<f64> {
        self.inner().normal_score(stat)
    }
    fn shape(&self) -> Option<mdl_fdr::FamilyShape> {
        self.inner().shape()
    }
}

#[test]
fn two_built_in_families_behind_one_enum_give_their_own_answers() {
    let kinds: [Arc<dyn Family>; 6] = [
        Arc::new(AbsoluteT::new(1.0, 1.0).unwrap()),
        Arc::new(NoncentralT::new(1.0, 1.0).unwrap()),
        Arc::new(NoncentralChiSquare::new(1.0).unwrap()),
        Arc::new(AbsoluteNormal::new(1.0).unwrap()),
        Arc::new(Normal::new(1.0).unwrap()),
        Arc::new(ConditionalBinomial::new(9, 9, 8).unwrap()),
    ];
    let stats = [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 7.0, 7.0, 8.0, 8.0];
    for (a, b) in (0..6).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let pair = |_| [Either::First(kinds[a].clone()), Either::Second(kinds[b].clone())];
        let families: Vec<_> = (0..5).flat_map(pair).collect();
        for coder in ALL_CODES.map(|code| Coder::new(code).theta(0.0..=f64::INFINITY)) {
            let fit = coder.fit(&stats, &families).unwrap();
            let plain = coder.plain().fit(&stats, &families).unwrap();
            for (i, together) in fit.score(&stats, &families).unwrap().iter().enumerate() {
                let apart = fit.score(&stats[i..=i], &kinds[[a, b][i % 2]]).unwrap()[0];
                assert_close(together.information_bits, apart.information_bits, 1e-10, fit.code());
                assert_close(fit.rows()[i].lfdr, plain.rows()[i].lfdr, 1e-7, fit.code());
            }
        }
    }
}

#[test]
fn the_plain_path_shows_up_a_false_promise() {
    #[derive(Clone)]
    struct Misfolded;
    impl Family for Misfolded {
        fn ln_density(&self, z: f64, theta: f64) -> f64 {
            OWN_NORMAL.ln_density(z, theta)
        }
        fn fold(&self, z: f64) -> f64 {
            z.abs()
        }
    }
    let z = [-4.0, -4.5, 0.2, 1.0];
    for coder in ALL_CODES.map(Coder::new) {
        let right = coder.fit(&z, &OWN_NORMAL).unwrap().theta();
        assert!(coder.fit(&z, &Misfolded).unwrap().theta() > 0.0 && right < 0.0);
        assert_close(coder.plain().fit(&z, &Misfolded).unwrap().theta(), right, 1e-8, "θ");
    }
}

/// A waiting time whose mean is e^θ.
#[derive(Clone)]
struct Waiting {
    knows_its_tails: bool,
}

impl Family for Waiting {
    fn ln_density(&self, time: f64, theta: f64) -> f64 {
        -theta - time * (-theta).exp()
    }
    fn admits(&self, time: f64) -> bool {
        time >= 0.0
    }
    fn p_value(&self, time: f64, _: Alternative) -> Option<f64> {
        self.knows_its_tails.then(|| (-time).exp())
    }
}

#[test]
fn a_users_family_reaches_a_named_report_and_its_figures() {
    let (times, names) = ([0.9, f64::NAN, 25.0, 0.4, 31.5], ["a", "b", "c", "d", "e"]);
    for knows_its_tails in [true, false] {
        let reduction = reduce::statistics(&times, Waiting { knows_its_tails }).unwrap();
        let report = reduction.named(names).unwrap().report(&Coder::default()).unwrap();
        let ranked: Vec<_> = report.ranked().iter().map(|row| row.name.as_str()).collect();
        assert_eq!(
            (&ranked[..2], ranked[4], report.summary().discoveries),
            (&["e", "c"][..], "b", 2)
        );
        assert_eq!(report.sample_space(), Some(SampleSpace::NonNegative));

        let fit = Coder::averaged(&[0.9, 25.0, 0.4, 31.5], &Waiting { knows_its_tails }).unwrap();
        for ((_, evidence), row) in report.tested().zip(fit.rows()) {
            assert_eq!(evidence.lfdr, row.lfdr);
            let exact = (-evidence.statistic).exp();
            assert!(evidence.p_value >= exact && (!knows_its_tails || evidence.p_value == exact));
        }
        assert_eq!(report.fit().unwrap().effects(), fit.effects());
        #[cfg(feature = "plot")]
        {
            use mdl_fdr::plot;
            let study = plot::Study::new("", &report).unwrap();
            assert!(plot::histogram(&study).unwrap().contains("Fitted mixture"));
            assert!(plot::information_and_regret(&study).unwrap().contains("<circle"));
        }
    }
}

#[test]
fn a_report_keeps_each_family_with_its_feature() {
    let families = [1.0, 2.0, 4.0].map(|scale| Normal::new(scale).unwrap());
    let report = reduce::statistics(&[f64::NAN, 40.0, -40.0], families).unwrap();
    let effects = report.report(&Coder::default()).unwrap().fit().unwrap().effects().unwrap();
    assert_close(effects[0].mean, 20.0, 0.01, "the second effect");
    assert_close(effects[1].mean, -10.0, 0.01, "the third effect");

    let impossible = reduce::statistics(&[f64::NAN, 1.0, -1.0], Waiting { knows_its_tails: true });
    let error = impossible.unwrap().report(&Coder::new(Code::Exact)).unwrap_err();
    assert!(matches!(error, Error::Feature { index: 2, .. }), "{error}");
}
