//! The options of a fit: ranges, another null, progress, cancellation and threads.

mod common;

use std::f64::consts::LN_2;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use common::{ALL_CODES, PAPER_CODES, Shape, assert_close, seeded};
use mdl_fdr::{AbsoluteT, Code, Coder, Error, Fit, Normal};

const Z: [f64; 10] = [0.3, -1.1, 4.9, 0.7, 5.6, 0.2, -0.4, 4.5, 1.0, -0.8];

fn fit(coder: Coder) -> Fit {
    coder.fit(&Z, &Normal::new(1.0).unwrap()).unwrap()
}

#[test]
fn fixing_both_parameters_gives_equation_1() {
    for code in ALL_CODES {
        let fit = fit(Coder::new(code).theta(2.0..=2.0).null_proportion(0.8..=0.8));
        assert!(!fit.stopped_at_range(), "{code}");
        for (row, z) in fit.rows().iter().zip(Z) {
            let ratio = 2.0 * z - 2.0;
            assert_eq!([row.theta, row.null_proportion], [2.0, 0.8], "{code}");
            assert_close(row.information_bits, -ratio / LN_2, 1e-10, code);
            assert_close(row.lfdr, 0.8 / (0.8 + 0.2 * ratio.exp()), 1e-10, code);
        }
    }
}

#[test]
fn a_range_that_binds_is_reported() {
    for coder in PAPER_CODES.map(Coder::new) {
        let capped = fit(coder.clone().theta(0.0..=3.0));
        assert!(capped.stopped_at_range() && capped.rows().iter().all(|row| row.theta == 3.0));
        let floored = fit(coder.null_proportion(0.9..=1.0));
        assert!(floored.stopped_at_range());
        assert!(floored.rows().iter().all(|row| row.null_proportion == 0.9));
    }
}

#[test]
fn a_range_that_does_not_bind_changes_nothing() {
    for coder in PAPER_CODES.map(Coder::new) {
        let (free, ranged) =
            (fit(coder.clone()), fit(coder.theta(1.0..=9.0).null_proportion(0.2..=0.95)));
        assert!(!free.stopped_at_range() && !ranged.stopped_at_range());
        for (row, expected) in ranged.rows().iter().zip(free.rows()) {
            assert_close(row.theta, expected.theta, 1e-8, free.code());
            assert_close(row.lfdr, expected.lfdr, 1e-8, free.code());
        }
    }
}

#[test]
fn a_one_sided_range_ignores_the_other_side() {
    for code in ALL_CODES {
        let fit = fit(Coder::new(code).theta(f64::NEG_INFINITY..=0.0));
        assert!(fit.rows().iter().all(|row| row.theta <= 0.0), "{code}");
        assert!([2, 4, 7].iter().all(|&j| fit.rows()[j].lfdr > 0.95), "{code}");
    }
}

#[test]
fn another_null_is_a_shift_of_a_location_family() {
    let family = Normal::new(1.0).unwrap();
    for coder in ALL_CODES.map(Coder::new) {
        let (code, centred) = (coder.code(), fit(coder.clone()));
        let shifted = coder.null(7.0).fit(&Z.map(|z| z + 7.0), &family).unwrap();
        let regrets = [&shifted, &centred].map(|fit| fit.regrets().unwrap());
        for (j, (row, expected)) in shifted.rows().iter().zip(centred.rows()).enumerate() {
            assert_close(row.theta, expected.theta + 7.0, 1e-8, code);
            assert_close(row.information_bits, expected.information_bits, 1e-7, code);
            assert_close(row.lfdr, expected.lfdr, 1e-8, code);
            assert_close(regrets[0][j].null_bits, regrets[1][j].null_bits, 1e-8, code);
        }
    }
}

#[test]
fn leaving_nothing_out_is_the_approximate_code() {
    let pairs = [(Code::Exact, Code::Approximate), (Code::ExactMixture, Code::ApproximateMixture)];
    for (exact, approximate) in pairs {
        assert_eq!(
            fit(Coder::new(exact).leave_out(0.0)).rows(),
            fit(Coder::new(approximate)).rows()
        );
    }
}

fn large_panel() -> (Vec<f64>, AbsoluteT) {
    (Shape::Outliers.t(50_000, 18.0, &mut seeded(1)), AbsoluteT::new(18.0, 1.0).unwrap())
}

#[test]
fn progress_runs_from_0_to_1_and_changes_nothing() {
    let (t, family) = large_panel();
    for coder in ALL_CODES.map(Coder::new) {
        let log = Arc::new(Mutex::new(Vec::new()));
        let writer = Arc::clone(&log);
        let watched = coder.clone().progress(move |done| {
            writer.lock().unwrap().push(done);
            ControlFlow::Continue(())
        });
        assert_eq!(
            watched.fit(&t, &family).unwrap().rows(),
            coder.fit(&t, &family).unwrap().rows()
        );
        let log = log.lock().unwrap();
        assert_eq!([log[0], log[log.len() - 1]], [0.0, 1.0]);
        assert!(log.iter().any(|&done| 0.0 < done && done < 1.0), "{coder:?}");
        // Threads may report out of turn.
        assert!(cfg!(feature = "rayon") || log.is_sorted(), "{coder:?}");
    }
}

#[test]
fn a_fit_can_be_cancelled_at_any_call() {
    let (t, family) = large_panel();
    for code in ALL_CODES {
        let run = |last_call| {
            let calls = Arc::new(AtomicUsize::new(0));
            let counter = Arc::clone(&calls);
            let coder = Coder::new(code).progress(move |_| match counter.fetch_add(1, Relaxed) {
                call if call == last_call => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            });
            (coder.fit(&t, &family).err(), calls.load(Relaxed))
        };
        let (_, calls) = run(usize::MAX);
        for last_call in (0..=20).map(|k| k * (calls - 1) / 20) {
            assert_eq!(run(last_call).0, Some(Error::Cancelled), "{code}, call {last_call}");
        }
    }
}

#[cfg(feature = "rayon")]
#[test]
fn the_number_of_threads_changes_no_bit() {
    fn check(stats: &[f64], designs: &(impl mdl_fdr::Designs + ?Sized)) {
        for coder in ALL_CODES.map(Coder::new) {
            let results = || {
                let fit = coder.fit(stats, designs).unwrap();
                (fit.rows().to_vec(), fit.regrets().unwrap(), fit.effects().ok())
            };
            let [one, two] = [1, 2].map(|threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap()
                    .install(results)
            });
            assert!(one == two, "{coder:?}");
        }
    }
    let (t, family) = large_panel();
    check(&t, &family);
    check(&t[3..5000], &common::OWN_NORMAL);
    let (x1, tables) = Shape::Standard.tables(5000, 200, &mut seeded(2));
    check(&x1, &tables);
}
