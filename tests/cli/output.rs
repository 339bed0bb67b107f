//! Formats, files, pipes and figures.

use std::io::{BufRead, BufReader};

use crate::*;

#[test]
fn csv_gives_back_the_librarys_numbers_exactly() {
    let z = [0.1 + 0.2, -1.0 / 3.0, 5.25, 12.5, 1e-7];
    let table: String = z.iter().map(|z| format!("{z}\n")).collect();
    let run = TestDirectory::new().with("z.csv", format!("z\n{table}")).run("stats z.csv");
    let report = mdl_fdr::reduce::z_scores(&z).unwrap().report(&Default::default()).unwrap();
    let rows = || report.rows().iter().map(|entry| entry.outcome.unwrap());
    assert_eq!(run.numbers("statistic"), z);
    assert!(run.numbers("lfdr").into_iter().eq(rows().map(|row| row.lfdr)));
    assert!(run.numbers("q_value").into_iter().eq(rows().map(|row| row.q_value)));
    assert!(run.numbers("information_bits").into_iter().eq(rows().map(|row| row.information_bits)));
}

#[test]
fn json_agrees_with_csv() {
    let directory = TestDirectory::new();
    let csv = directory.run("counts events.csv");
    directory.run("counts events.csv --output out.json");
    assert_eq!(
        directory.run("counts events.csv --format json").results,
        directory.read("out.json")
    );
    let json: serde_json::Value = serde_json::from_str(&directory.read("out.json")).unwrap();
    assert_eq!(json["summary"]["tested"], 28);
    let rows = json["rows"].as_array().unwrap();
    for heading in rows[0].as_object().unwrap().keys() {
        for (row, cell) in rows.iter().zip(csv.texts(heading)) {
            match &row[heading] {
                serde_json::Value::Number(number) => assert_eq!(number.as_f64(), cell.parse().ok()),
                other => assert_eq!(other.as_str().unwrap_or_default(), cell),
            }
        }
    }
    assert_eq!(rows[5]["effect"], "inf");
}

#[test]
fn ranks_on_request() {
    let directory = TestDirectory::new();
    assert_eq!(directory.run("stats t.csv").texts("feature")[0], "alpha");
    let ranked = directory.run("stats t.csv --ranked").texts("feature");
    assert_eq!(ranked, ["beta", "delta", "omega", "alpha", "gamma"]);
    assert_eq!(directory.run("stats t.csv --top 2").texts("feature"), ranked[..2]);
    let table = directory.run("stats t.csv --format table").results;
    assert!(table.lines().skip(1).map(|line| line.split(' ').next().unwrap()).eq(ranked));
}

#[test]
fn names_stay_text() {
    let table = "gene,z\n=1+1,1\n+a,2\n-b,3\n@c,4\n\"A<B & \"\"C\"\", D\",5\n\"two\nlines\",6\n";
    let directory = TestDirectory::new().with("z.csv", table);
    let names = directory.run("stats z.csv --figures figures").texts("feature");
    assert_eq!(names, ["'=1+1", "'+a", "'-b", "'@c", "A<B & \"C\", D", "two\nlines"]);
    assert!(directory.read("figures/evidence.svg").contains("A&lt;B &amp; &quot;C&quot;, D"));
}

#[test]
fn every_subcommand_draws_its_figures() {
    for arguments in [COMPARE, "stats t.csv", "counts events.csv"] {
        let directory = TestDirectory::new();
        directory.run(&format!("{arguments} --figures new/directory"));
        for (name, words) in
            [("evidence", "LFDR"), ("histogram", "Fitted null"), ("information", "Regret")]
        {
            assert!(directory.read(&format!("new/directory/{name}.svg")).contains(words));
        }
    }
}

#[test]
fn reads_standard_input() {
    let directory = TestDirectory::new();
    let input = fs::File::open(directory.0.path().join("t.csv")).unwrap();
    let run = Run::of(directory.command("stats - --quiet").stdin(input));
    assert_eq!(run.results, directory.run("stats t.csv").results);
    assert_eq!(run.summary, "");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let table: String =
        (0..20_000).map(|row| format!("{}\n", f64::from(row % 70) / 20.0)).collect();
    let directory = TestDirectory::new().with("z.csv", format!("z\n{table}"));
    for format in ["csv", "table"] {
        let mut child =
            directory.command(&format!("stats z.csv --format {format}")).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        assert_eq!(String::from_utf8(output.stderr).unwrap(), "");
    }
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let directory = TestDirectory::new().with("out.csv", "earlier").with("bad.csv", "z\n1\nx\n");
    directory.refuses("stats bad.csv --output out.csv", &["line 3"]);
    directory.refuses("stats t.csv --output out.csv --figures t.csv/figures", &["cannot create"]);
    directory.refuses("stats t.csv --output ./t.csv", &["is an input"]);
    assert_eq!((directory.read("out.csv"), directory.read("t.csv")), ("earlier".into(), T.into()));

    assert_eq!(directory.run("stats t.csv --output out.csv").results, "");
    assert_eq!(directory.read("out.csv"), directory.run("stats t.csv").results);
    assert_eq!(fs::read_dir(directory.0.path()).unwrap().count(), 6, "a draft was left behind");
}

#[test]
fn help_has_examples() {
    for command in ["", "compare", "stats", "counts"] {
        let help = TestDirectory::new().run(&format!("{command} --help")).results;
        assert!(help.contains(&format!("Examples:\n  mdl-fdr {command}")));
    }
}

#[cfg(unix)]
#[test]
fn writing_to_an_open_stream_keeps_what_it_holds() {
    let directory = TestDirectory::new().with("log", "before\n");
    let log = fs::File::options().append(true).open(directory.0.path().join("log")).unwrap();
    Run::of(directory.command("stats t.csv -o /dev/stdout").stdout(log));
    assert_eq!(directory.read("log"), format!("before\n{}", directory.run("stats t.csv").results));
}

#[cfg(unix)]
#[test]
fn a_writable_file_in_a_read_only_directory_is_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let directory = TestDirectory::new().with("out.csv", "old");
    let (path, allow) = (directory.0.path(), fs::Permissions::from_mode);
    fs::set_permissions(path.join("out.csv"), allow(0o666)).unwrap();
    let mut command = directory.command("stats t.csv -o out.csv");
    // Permissions do not bind the superuser, so another user runs a copy.
    if fs::metadata(path).unwrap().uid() == 0 {
        assert!(
            Command::new("cp").arg(command.get_program()).arg(path).status().unwrap().success()
        );
        command = Command::new(path.join("mdl-fdr"));
        command.args(["stats", "t.csv", "-o", "out.csv"]).current_dir(path).uid(65534);
    }
    fs::set_permissions(path, allow(0o555)).unwrap();
    Run::of(&mut command);
    fs::set_permissions(path, allow(0o755)).unwrap();
    assert_eq!(directory.read("out.csv"), directory.run("stats t.csv").results);
}

#[test]
fn where_no_thread_can_start_the_work_runs_on_one() {
    let rows: String = (0..40_000).map(|i| format!("{}\n", f64::from(i % 977) / 200.0)).collect();
    let directory = TestDirectory::new().with("z.csv", format!("z\n{rows}"));
    // No machine has room for such a stack.
    let alone =
        Run::of(directory.command("stats z.csv").env("RUST_MIN_STACK", (1_u64 << 60).to_string()));
    assert!(alone.results == directory.run("stats z.csv").results);
}
