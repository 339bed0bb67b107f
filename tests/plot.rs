//! The figures, read back from their SVG text.
#![cfg(feature = "plot")]

use approx::assert_abs_diff_eq;
use mdl_fdr::plot::{self, Study};
use mdl_fdr::{Code, Coder, Error, Report, reduce};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};

/// Normal statistics, a fifth of them with mean 3.
fn simulate(features: usize) -> Vec<f64> {
    let noise = StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(1));
    noise.zip(0..features).map(|(z, i): (f64, _)| if i % 5 == 0 { z + 3.0 } else { z }).collect()
}

fn report(z: &[f64], code: Code) -> Report {
    reduce::z_scores(z).unwrap().report(&Coder::new(code)).unwrap()
}

fn figures(study: &Study) -> [String; 6] {
    [
        plot::volcano(study),
        plot::evidence(study),
        plot::histogram(study).unwrap(),
        plot::information_and_regret(study).unwrap(),
        plot::approximate_against_exact(&[(study, study)]).unwrap(),
        plot::log_odds(&[study]).unwrap(),
    ]
}

/// The attribute `name` of each `element`.
fn attributes<'a>(svg: &'a str, element: &str, name: &str) -> Vec<&'a str> {
    let (start, key) = (format!("<{element} "), format!(" {name}=\""));
    let value = |line: &'a str| line.split_once(&key).unwrap().1.split('"').next().unwrap();
    svg.lines().filter(|line| line.starts_with(&start)).map(value).collect()
}

fn numbers(svg: &str, element: &str, name: &str) -> Vec<f64> {
    attributes(svg, element, name).iter().map(|value| value.parse().unwrap()).collect()
}

/// The coordinate `name` of each text that reads `words`.
fn places(svg: &str, words: &str, name: &str) -> Vec<f64> {
    let texts = svg.lines().zip(svg.lines().skip(1)).filter(|(_, text)| *text == words);
    texts.flat_map(|(tag, _)| numbers(tag, "text", name)).collect()
}

#[test]
fn points_lie_at_their_values() {
    let report = report(&[-5.5, 0.5, 1.0, 2.0, 5.0], Code::Averaged);
    let svg = plot::log_odds(&[&Study::new("", &report).unwrap()]).unwrap();
    let (x, y) = (numbers(&svg, "circle", "cx"), numbers(&svg, "circle", "cy"));
    let (origin, tick) = (places(&svg, "0", "x")[0], places(&svg, "2", "x")[0]);
    let (level, step) = (places(&svg, "0", "y")[1], places(&svg, "−5", "y")[0]);
    assert_eq!(x.len(), 5 + 1, "five features and the legend");
    for ((entry, x), y) in report.rows().iter().zip(x).zip(y) {
        let row = entry.outcome.unwrap();
        assert_abs_diff_eq!(2.0 * (x - origin) / (tick - origin), row.statistic, epsilon = 0.02);
        assert_abs_diff_eq!(-5.0 * (y - level) / (step - level), row.log_odds_bits, epsilon = 0.05);
    }
}

#[test]
fn files_stay_small_at_any_size() {
    for features in [1, 10, 100_000] {
        let report = report(&simulate(features), Code::Averaged);
        for svg in figures(&Study::new("Simulated", &report).unwrap()) {
            assert!(svg.len() < 200_000, "{} bytes at {features} features", svg.len());
            assert!(svg.contains("Simulated") && !svg.contains("NaN"));
        }
    }
}

#[test]
fn extreme_statistics_stay_on_the_canvas() {
    for z in [&[0.0, 0.0][..], &[1e-320, 0.0], &[1e6, 0.5, 1.0], &[1e300, -1.7e308, 1.7e308, 2.0]] {
        for code in [Code::Averaged, Code::Approximate, Code::ApproximateMixture] {
            let report = report(z, code);
            for svg in figures(&Study::new("", &report).unwrap()) {
                let (width, height) =
                    (numbers(&svg, "svg", "width"), numbers(&svg, "svg", "height"));
                assert!(numbers(&svg, "circle", "cx").iter().all(|x| 0.0 < *x && *x < width[1]));
                assert!(numbers(&svg, "circle", "cy").iter().all(|y| 0.0 < *y && *y < height[1]));
                assert!(!svg.contains("NaN") && !svg.contains("inf\n"));
            }
        }
    }
}

#[test]
fn infinite_values_sit_at_their_own_tick() {
    let tables = reduce::counts([[5, 20, 0, 20], [0, 20, 3, 20], [9, 20, 4, 20]]).unwrap();
    let report = tables.report(&Coder::default()).unwrap();
    let svg = plot::log_odds(&[&Study::new("", &report).unwrap()]).unwrap();
    let x = numbers(&svg, "circle", "cx");
    assert_eq!([x[0], x[1]], [places(&svg, "∞", "x")[0], places(&svg, "−∞", "x")[0]]);
}

#[test]
fn names_stay_text_and_long_ones_keep_both_ends() {
    let long = format!("start{}end", "-".repeat(500));
    let names = ["A<B & \"C\"", "</text><script>", "bell\u{7}\u{ffff}", &long];
    let reduction = reduce::z_scores(&[1.0, 2.0, 3.0, 4.0]).unwrap().named(names).unwrap();
    let report = reduction.report(&Coder::default()).unwrap();
    let svg = plot::evidence(&Study::new("<b>", &report).unwrap());
    assert!(
        svg.contains("A&lt;B &amp; &quot;C&quot;") && svg.contains("&lt;/text&gt;&lt;script&gt;")
    );
    assert!(
        !svg.contains("<script>") && !svg.contains("<b>") && !svg.contains(['\u{7}', '\u{ffff}'])
    );
    let short = svg.lines().find(|line| line.starts_with("start")).unwrap();
    assert!(short.contains('…') && short.ends_with("end") && short.len() < 80);
}

#[test]
fn the_mixture_follows_the_histogram() {
    let independent = Coder::default().correlation(0.0);
    let report = reduce::z_scores(&simulate(100_000)).unwrap().report(&independent).unwrap();
    let svg = plot::histogram(&Study::new("", &report).unwrap()).unwrap();
    let curve =
        attributes(&svg, "polyline", "points").into_iter().max_by_key(|points| points.len());
    let point = |(x, y): (&str, &str)| (x.parse::<f64>().unwrap(), y.parse::<f64>().unwrap());
    let curve: Vec<_> =
        curve.unwrap().split(' ').filter_map(|p| p.split_once(',')).map(point).collect();
    let [x, y, width] = ["x", "y", "width"].map(|name| numbers(&svg, "rect", name));
    // The first rectangle is the background, and the last is the legend's.
    assert!(x.len() > 30);
    for bar in 1..x.len() - 1 {
        let over: Vec<_> =
            curve.iter().filter(|p| (x[bar]..x[bar] + width[bar]).contains(&p.0)).collect();
        let height = over.iter().map(|point| point.1).sum::<f64>() / over.len() as f64;
        assert_abs_diff_eq!(height, y[bar], epsilon = 0.03 * numbers(&svg, "svg", "height")[1]);
    }
}

#[test]
fn the_histogram_counts_what_is_off_its_axis() {
    let report = report(&[simulate(50), vec![240.0, -1e6]].concat(), Code::Averaged);
    let svg = plot::histogram(&Study::new("", &report).unwrap()).unwrap();
    assert!(svg.contains("2 off the axis, out to 1.00e6"));
}

#[test]
fn overlaying_a_fit_on_itself_puts_triangles_on_circles() {
    let report = report(&[0.3, f64::NAN, -1.2, 2.9, 3.4, 0.8], Code::ApproximateMixture);
    let lfdr = report.rows().iter().map(|entry| entry.outcome.map_or(f64::NAN, |row| row.lfdr));
    let (lfdr, null_proportion) = (lfdr.collect::<Vec<_>>(), report.summary().null_proportion);
    let study = Study::new("", &report).unwrap();
    let study = study.overlay("itself", &lfdr, null_proportion.unwrap()).unwrap();
    for svg in [plot::information_and_regret(&study), plot::log_odds(&[&study])].map(Result::unwrap)
    {
        let apex = |points: &&str| points.split([',', ' ']).nth(1).unwrap().parse::<f64>().unwrap();
        let apexes: Vec<f64> = attributes(&svg, "polygon", "points").iter().map(apex).collect();
        let centres = numbers(&svg, "circle", "cy");
        assert!(apexes.len() == centres.len() && centres.len() >= 5);
        for (apex, centre) in apexes.iter().zip(&centres) {
            assert_abs_diff_eq!(apex - centre, apexes[0] - centres[0], epsilon = 2.0);
        }
    }
}

#[test]
fn refuses_what_cannot_be_drawn() {
    assert!(Study::new("", &report(&[f64::NAN], Code::Averaged)).is_err());
    assert!(plot::log_odds(&[]).is_err());
    let (two, three) = (report(&[1.0, 2.0], Code::Exact), report(&[1.0, 2.0, 3.0], Code::Exact));
    let study = || Study::new("", &two).unwrap();
    assert!(
        plot::approximate_against_exact(&[(&study(), &Study::new("", &three).unwrap())]).is_err()
    );
    assert!(matches!(study().effects(&[1.0]), Err(Error::Length { .. })));
    assert!(matches!(study().overlay("", &[0.5, 1.5], 0.9), Err(Error::Feature { index: 1, .. })));
    assert!(matches!(study().overlay("", &[0.5, 1.0], 3.97), Err(Error::Parameter { .. })));
}

fn estimated(z: &[f64]) -> Report {
    let estimates: Vec<f64> = z.iter().map(|z| z / 2.0).collect();
    let reduction = reduce::estimates(&estimates, &vec![0.5; z.len()], None).unwrap();
    reduction
        .named((0..z.len()).map(|i| format!("gene{i}")))
        .unwrap()
        .report(&Coder::default())
        .unwrap()
}

#[test]
fn a_volcano_has_its_discoveries_on_top_coloured_and_named() {
    let svg = plot::volcano(&Study::new("", &estimated(&[0.3, -0.8, 6.0, -5.0, 0.1])).unwrap());
    let (fills, heights) = (attributes(&svg, "circle", "fill"), numbers(&svg, "circle", "cy"));
    // The three others are drawn first, and heights count downward.
    assert!(fills[..3] == [fills[0]; 3] && fills[3] == fills[4] && fills[3] != fills[0]);
    assert!(heights[3] < heights[4] && heights[4] < heights[1] && heights[1] < heights[0]);
    assert_eq!([2, 3, 1].map(|i| svg.contains(&format!("gene{i}"))), [true, true, false]);
}

#[test]
fn a_forest_puts_each_posterior_mean_at_its_value() {
    let report = estimated(&[0.3, -0.8, 6.0, -5.0, 2.1]);
    let svg = plot::forest(&Study::new("", &report).unwrap()).unwrap();
    let tick = |label| places(&svg, label, "x").into_iter().fold(f64::MAX, f64::min);
    for (entry, x) in report.ranked().iter().zip(numbers(&svg, "circle", "cx")) {
        let mean = entry.outcome.unwrap().posterior_effect.unwrap();
        assert_abs_diff_eq!(2.0 * (x - tick("0")) / (tick("2") - tick("0")), mean, epsilon = 0.01);
    }
    let bare = self::report(&[0.3, 4.0], Code::Averaged);
    assert!(matches!(plot::forest(&Study::new("", &bare).unwrap()), Err(Error::NotOffered { .. })));
}

#[test]
fn a_histogram_of_tables_holds_the_strongest() {
    // The last is 29 standard errors from its null mean, and its count is 200 times the usual one.
    let tables = (0..60).map(|i| [3 + i % 5, 5000, 3 + i % 4, 5000]).chain([[900, 5000, 40, 5000]]);
    let report = reduce::counts(tables).unwrap().report(&Coder::default()).unwrap();
    let svg = plot::histogram(&Study::new("", &report).unwrap()).unwrap();
    assert!(
        !svg.contains("off the axis")
            && places(&svg, "25", "x").len() + places(&svg, "30", "x").len() > 1
    );
}
