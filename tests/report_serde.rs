//! Reports through JSON.
#![cfg(feature = "serde")]

use mdl_fdr::{Code, Coder, Report, reduce};
use serde_json::{Value, json};

/// Zero cells make effects infinite, and under the approximate code θ and the log-odds too.
fn report(code: Code) -> Report {
    let tables = [[5, 9, 0, 9], [7, 9, 0, 9], [0, 9, 0, 9], [0, 9, 2, 9]];
    let reduction = reduce::counts(tables).unwrap().named(["a", "inf", "\"\n", "é"]).unwrap();
    reduction.report(&Coder::new(code)).unwrap()
}

#[test]
fn reports_survive_json_with_their_infinities() {
    let untested = reduce::p_values(&[f64::NAN]).unwrap().report(&Coder::default()).unwrap();
    for report in [report(Code::Averaged), report(Code::Approximate), untested] {
        let read: Report = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
        assert_eq!(read, report);
        assert_eq!(read.to_string(), report.to_string());
        assert!(read.regrets().is_err());
    }
    let json = serde_json::to_value(report(Code::Approximate)).unwrap();
    assert_eq!(json["summary"]["theta"], "inf");
    assert_eq!(json["rows"][3]["effect"], "-inf");
    assert_eq!(json["rows"][2]["status"], "margins allow one outcome");
}

#[test]
fn reading_refuses_what_no_report_could_hold() {
    let faults = [
        ("/rows/1/lfdr", json!(1.5), "index 1: lfdr"),
        ("/rows/0/statistic", Value::Null, "no statistic"),
        ("/rows/0/effect", json!("NaN"), "expected a number"),
        ("/rows/2/p_value", json!(0.5), "untested but has values"),
        ("/rows/2/status", json!("lost"), "status is unknown"),
        ("/version", json!(4), "format version 4"),
        ("/summary/tested", json!(4), "tested"),
        ("/summary/theta", Value::Null, "theta"),
        ("/summary/null_proportion", json!(-0.1), "null_proportion"),
        ("/summary/null_proportion_interval/start", json!(2), "null_proportion_interval"),
        ("/summary/q_value_rule", json!("benjamini_hochberg"), "q_value_rule"),
        ("/summary/fdr", json!(7), "fdr"),
        ("/summary/discoveries", json!(9), "discoveries"),
    ];
    let valid = serde_json::to_value(report(Code::Averaged)).unwrap();
    for (place, value, words) in faults {
        let mut json = valid.clone();
        *json.pointer_mut(place).unwrap() = value;
        let message = serde_json::from_value::<Report>(json).unwrap_err().to_string();
        assert!(message.contains(words), "{message:?} lacks {words:?}");
    }
}

/// Reports as earlier releases wrote them. No file here may ever be rewritten.
#[test]
fn stored_reports_open_whole() {
    let directory = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/stored");
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.filter(|path| path.extension().unwrap() == "json").collect();
    assert!(files.len() >= 8);
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap();
        let report: Report =
            serde_json::from_str(&text).unwrap_or_else(|e| panic!("{path:?}: {e}"));
        let [stored, again] = [serde_json::from_str(&text), serde_json::to_value(&report)];
        let (stored, again): (Value, Value) = (stored.unwrap(), again.unwrap());
        let rows = |json: &Value| json["rows"].as_array().unwrap().clone();
        assert_eq!(rows(&stored).len(), rows(&again).len(), "{path:?}");
        let summaries = (stored["summary"].clone(), again["summary"].clone());
        for (stored, again) in rows(&stored).into_iter().zip(rows(&again)).chain([summaries]) {
            for (field, value) in stored.as_object().unwrap() {
                assert_eq!(&again[field], value, "{field} of {path:?}");
            }
        }
    }
}

#[test]
fn the_strongest_rows_open_alone_but_are_not_counted_again() {
    let whole = report(Code::Averaged);
    for top in 0..=4 {
        let json = json!({ "summary": whole.summary(), "rows": whole.ranked()[..top] });
        let read: Report = serde_json::from_value(json).unwrap();
        assert_eq!((read.summary(), read.rows().len()), (whole.summary(), top));
        assert_eq!(read.at_fdr(0.5).is_ok(), top >= whole.summary().tested);
    }
}
