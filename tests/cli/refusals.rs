//! What is wrong or ambiguous gets a message with its place and what to do.

use crate::*;

#[track_caller]
fn stats(table: impl AsRef<[u8]>, words: &[&str]) {
    TestDirectory::new().with("x.csv", table).refuses("stats x.csv", words);
}

#[test]
fn text_in_a_number_column() {
    for end in ["\n", "\r\n", "\r"] {
        let table = "Title\n\ngene,z\na,1\n\nb,high\n".replace('\n', end);
        stats(table, &["x.csv, line 6, column 2 (\"z\")", "\"high\" is not a number", "NA"]);
    }
    for cell in ["#DIV/0!", "<0.001", "5%", "1 234", "(1.5)", "\"1,234.5\"", "0x10", "1_000"] {
        stats(format!("gene,z\na,1\nb,{cell}\n"), &["line 3, column 2", "not a number"]);
    }
}

#[test]
fn text_that_is_not_utf8() {
    stats(b"gene,z\r\na,1\r\ncaf\xe9,2\r\n", &["x.csv, line 3, column 4", "not UTF-8", "save"]);
    stats(b"\xff\xfeg\0,\0z\0", &["line 1, column 1", "not UTF-8"]);
}

#[test]
fn ambiguous_numbers_wait_for_the_decimal_mark() {
    for (table, mark) in [
        ("gene;z\na;2\nb;1,250\n", "comma"),
        ("gene,z\na,2\nb,\"1,250\"\n", "comma"),
        ("gene;z\na;2\nb;1.250\n", "point"),
    ] {
        stats(table, &["line 3, column 2", "ambiguous", &format!("--decimal {mark}")]);
        let run =
            TestDirectory::new().with("x.csv", table).run(&format!("stats x.csv --decimal {mark}"));
        assert_eq!(run.numbers("statistic"), [2.0, 1.25]);
    }
    stats("gene;z\na;0,5\nb;1.250\n", &["line 3, column 2", "decimal comma"]);
    stats("gene,z\na,1,5\nb,2,25\n", &["line 1", "decimal commas"]);
    let thousand = TestDirectory::new().with("x.csv", "x1\tn1\tx2\tn2\n1\t2.000\t0\t2.000\n");
    thousand.refuses("counts x.csv", &["line 2, column 2", "ambiguous"]);
}

#[test]
fn rows_that_do_not_fit_the_header() {
    stats("gene,z,note\na,1,x\nb,2\n", &["line 3", "3 columns", "\"b\" has 2"]);
    stats("gene,z\na,1.5\nb,c,2.5\nd,1\n", &["line 3", "2 columns", "\"b\" has 3"]);
    stats("gene,z,note\na,1,\"5 prime\nb,2,x\nc,3,y\n", &["line 2, column 3", "quote"]);
    stats("gene,z\n\"a,1\nb,2\n\"c,3\nd,4\ne,5\n", &["line 2, column 1", "quote"]);
    stats("gene,z\na,1\nb,2\nTotal,3\n", &["line 4", "totals"]);
    stats("z,p,\n7,1.5,0.13\n8,2.5,0.012\n", &["line 1, column 3", "no heading"]);
}

#[test]
fn tables_without_what_is_needed() {
    stats("", &["x.csv", "empty"]);
    stats("gene,z\n", &["line 1", "no rows"]);
    stats("gene,score\na,1\n", &["line 1", "\"score\"", "--column"]);
    stats("gene,t\na,1\n", &["line 1", "--df"]);
    stats("gene,beta,se,t\na,1,1,1\n", &["--df"]);
    stats("gene,p,P-value\na,0.1,0.2\n", &["line 1, column 3", "--column p="]);
    let headless = TestDirectory::new().with("x.csv", EXPRESSION.split_once('\n').unwrap().1);
    headless.refuses("compare x.csv --design one-sample", &["line 1", "add a header"]);
    TestDirectory::new().refuses("stats absent.csv", &["absent.csv"]);
    TestDirectory::new().refuses("counts t.csv", &["t.csv, line 1", "--column x1="]);
}

#[test]
fn values_that_the_library_refuses_get_their_place() {
    stats("gene,p\na,NA\n\nb,1.5\n", &["x.csv, line 4, column 2", "1.5"]);
    stats("gene,estimate,se\na,1,1\nb,1,-1\n", &["line 3, column 3", "standard error"]);
    stats("gene,chisq,df\na,1,5\nb,1,0.1\n", &["line 3, column 3", "df"]);
    for count in ["81", "-1", "2.5", "inf"] {
        let directory =
            TestDirectory::new().with("x.csv", EVENTS.replace("E2,8,", &format!("E2,{count},")));
        directory.refuses("counts x.csv", &["x.csv, line 3, column 2 (\"x1\")"]);
    }
}

#[test]
fn sample_sheets_that_do_not_fit_the_data() {
    let sheet = |text: String| TestDirectory::new().with("samples.csv", text);
    sheet(SAMPLES.replace("S05", "s02"))
        .refuses(COMPARE, &["samples.csv, line 6, column 1", "also on line 3"]);
    sheet(SAMPLES.replace("S05", "S99"))
        .refuses(COMPARE, &["samples.csv, line 6, column 1", "\"S99\" is not in data.csv"]);
    sheet(SAMPLES.replace("sample,group\n", "")).refuses(COMPARE, &["line 1", "header"]);
    TestDirectory::new()
        .refuses(&COMPARE.replace("AML", "CML"), &["\"CML\"", "--case", "\"ALL\", \"AML\""]);
    TestDirectory::new().refuses(&COMPARE.replace("AML", "all"), &["two groups"]);
    TestDirectory::new()
        .with("data.csv", EXPRESSION.replace("S02", "S01"))
        .refuses(COMPARE, &["data.csv, line 1, column 3", "repeated"]);
    TestDirectory::new()
        .with("data.csv", transpose(EXPRESSION))
        .refuses(COMPARE, &["--features-in-columns"]);
}

#[test]
fn flags_that_cannot_be_honoured() {
    let directory = TestDirectory::new().with("z.csv", "z\n1\n2\n");
    directory.refuses("stats z.csv --df 5", &["--df"]);
    directory.refuses("stats z.csv --fdr 5", &["between 0 and 1"]);
    directory.refuses("stats z.csv --theta 2..1", &["lower end"]);
    directory.refuses("stats z.csv --column x1=z", &["no use"]);
    directory.refuses("stats z.csv --column p=absent", &["\"absent\""]);
    directory.refuses("compare data.csv", &["--groups"]);
    directory.refuses(&format!("{COMPARE} --design paired"), &["--column pair="]);
    directory.refuses(&format!("{COMPARE} --design welch --moderated"), &["Welch"]);
}

#[test]
fn input_past_a_limit() {
    stats(format!("z\n1\n{}", "1".repeat(33 << 20)), &["line 3", "32 MiB"]);
    stats("\n".repeat(16_000_001), &["16000000 lines"]);
    let directory = TestDirectory::new();
    let sparse = fs::File::create(directory.0.path().join("huge.csv")).unwrap();
    sparse.set_len((1 << 30) + 1).unwrap();
    directory.refuses("stats huge.csv", &["huge.csv", "1 GiB"]);
}

#[test]
fn a_comparison_too_large_for_its_memory() {
    let tall = format!("gene,a,b\n{}", "g,1,2\n".repeat(4_000_001));
    let header: String = (0..100).map(|sample| format!(",s{sample}")).collect();
    let wide = format!("gene{header}\ng{}{}", ",1".repeat(100), "\n".repeat(3_000_000));
    for (table, limit) in [(tall, "4000000 features"), (wide, "300000000 cells")] {
        TestDirectory::new()
            .with("x.csv", table)
            .refuses("compare x.csv --design one-sample", &["limit", limit]);
    }
}
