//! Seeded random tables: good ones come back as written, and damaged ones never crash.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::*;

const DAMAGE: [&[u8]; 14] = [
    b",", b";", b"\t", b" ", b"\n", b"\r", b"\"", b"\xff", b"\0", b"-", b"e99", b"NA", b"1,234",
    b"",
];

fn config() -> ProptestConfig {
    let seeded = ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(100) };
    ProptestConfig { failure_persistence: None, ..seeded }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn written_tables_are_read_back(
        rows in prop::collection::vec(("g[a-zé漢,;\t \"<&]{0,8}x", -50.0..50.0_f64), 1..30),
        (separator, mark) in select(&[(b',', "."), (b'\t', "."), (b'\t', ","), (b';', ",")]),
        preamble in select(&["", "\u{feff}", "Results\n\n"]),
        crlf: bool,
    ) {
        let end = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder.delimiter(separator).terminator(end).from_writer(Vec::from(preamble));
        writer.write_record(["gene", "z"]).unwrap();
        for (name, z) in &rows {
            writer.write_record([name, &z.to_string().replace('.', mark)]).unwrap();
        }
        let run = TestDirectory::new().with("z.csv", writer.into_inner().unwrap()).run("stats z.csv");
        let (names, z): (Vec<String>, Vec<f64>) = rows.into_iter().unzip();
        prop_assert_eq!((run.texts("feature"), run.numbers("statistic")), (names, z));
    }

    #[test]
    fn damaged_tables_give_results_or_a_message(
        (file, table, arguments) in select(&[
            ("t.csv", T, "stats t.csv"),
            ("events.csv", EVENTS, "counts events.csv"),
            ("samples.csv", SAMPLES, COMPARE),
            ("data.csv", EXPRESSION, COMPARE),
        ]),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(&DAMAGE)), 1..4),
    ) {
        let mut bytes = Vec::from(table);
        for (at, cut, insert) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + cut), insert.iter().copied());
        }
        let output = TestDirectory::new().with(file, bytes).command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        if output.status.success() {
            let results = String::from_utf8(output.stdout).unwrap();
            for (lfdr, status) in numbers(&results, "lfdr").iter().zip(column(&results, "status")) {
                prop_assert_eq!((0.0..=1.0).contains(lfdr), status == "tested");
            }
        } else {
            prop_assert_eq!(output.status.code(), Some(1), "{}", message);
            prop_assert!(message.contains(".csv, line "), "{}", message);
        }
    }
}

/// Threads read a large table in parts, which must not show.
#[test]
fn a_large_table_is_read_as_in_one_piece() {
    let z = |row: usize| (row % 997) as f64 / 128.0 - 4.0;
    let table = |name: &dyn Fn(usize) -> String, end: &str| {
        let line =
            |row: usize| format!("\"{}\";{}{end}", name(row), z(row).to_string().replace('.', ","));
        format!("A title{end}gene;z{end}") + &(0..40_000).map(line).collect::<String>()
    };
    // A part that starts inside the second kind of name would find a row there.
    let names: [&dyn Fn(usize) -> String; 2] =
        [&|row| format!("g{row}"), &|row| format!("g{row}\nx\ny")];
    for (name, end) in
        names.into_iter().flat_map(|name| ["\n", "\r\n\r\n", "\n;\n"].map(|end| (name, end)))
    {
        let run = TestDirectory::new().with("z.csv", table(name, end)).run("stats z.csv");
        assert_eq!(run.texts("feature"), (0..40_000).map(name).collect::<Vec<_>>());
        assert_eq!(run.numbers("statistic"), (0..40_000).map(z).collect::<Vec<_>>());
    }
    let whole_numbers: String = (0..40_000).map(|row| format!("h{row};1\n")).collect();
    let faulty =
        table(names[0], "\n") + &whole_numbers + "late;0.5\n" + &whole_numbers + "last;?\n";
    TestDirectory::new()
        .with("z.csv", faulty)
        .refuses("stats z.csv", &["line 80003", "decimal comma"]);
}
