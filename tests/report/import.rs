//! Importing external results from CSV.

use super::*;

const LONG_TABLE: &str =
    "Benchmark,Solver,Result,Time (s)\nx,a,SAT,1.5\nx,b,SAT,4\ny,a,TIMEOUT,100\ny,b,UNSAT,20\n";
const WIDE_TABLE: &str = "instance,family,a,b\nx,f,1.5,4\ny,f,timeout,20\n";

fn get_scores(table: &str, flags: &str) -> Vec<String> {
    let dir = TestDir::for_solvers();
    dir.write("theirs.csv", table);
    get_ranking(
        &dir,
        &format!("theirs.csv {flags}"),
        &["solver", "solved", "par2_seconds"],
    )
}

#[test]
fn both_shapes_give_par2_by_its_definition() {
    let expected = ["b 2 12.0", "a 1 100.75", "virtual best 2 10.75"];
    let spreadsheet = format!(
        "\u{feff}Results;;;\r\n\r\n{}",
        LONG_TABLE
            .replace(',', ";")
            .replace('.', ",")
            .replace('\n', "\r\n")
    );
    for table in [
        LONG_TABLE,
        &spreadsheet,
        WIDE_TABLE,
        &WIDE_TABLE.replace("timeout", "200"),
    ] {
        assert_eq!(get_scores(table, "--timeout 100"), expected, "{table}");
    }
    for table in [
        "instance,solver,time,limit\nx,a,1.5,100\nx,b,4,100\ny,a,100.2,100\ny,b,20,100\n",
        "instance,limit,a,b\nx,100,1.5,4\ny,100,timeout,20\n",
    ] {
        assert_eq!(get_scores(table, ""), expected, "{table}");
    }
    assert_eq!(
        get_scores("hash,a,b\nx,100,100\ny,100,20\n", "-t 100")[0],
        "b 1 110.0"
    );
}

fn assert_rejected(table: &str, flags: &str, message: &str) {
    let dir = TestDir::new();
    dir.write("theirs.csv", table);
    dir.assert_rejects(&format!("report theirs.csv {flags}"), message);
}

#[test]
fn the_time_limit_is_never_inferred() {
    let capped_table =
        "instance,kissat,cadical\na.cnf,1,900\nb.cnf,5000.02,950\nc.cnf,5000.31,5000.11\n";
    let untimed_table =
        "instance,fast,steady\na.cnf,1,20\nb.cnf,2,30\nc.cnf,timeout,40\nd.cnf,1,35\n";
    for table in [
        capped_table,
        untimed_table,
        LONG_TABLE,
        "instance,a,limit\nx,1,100\ny,2,\n",
    ] {
        assert_rejected(table, "", "--timeout");
    }
    assert_eq!(
        get_scores(capped_table, "-t 5000")[..2],
        ["cadical 2 3950.0", "kissat 1 6667.0"]
    );
    assert_eq!(
        get_scores(untimed_table, "-t 5000")[..2],
        ["steady 4 31.25", "fast 3 2501.0"]
    );
}

#[test]
fn the_competition_format_is_read_plain_and_compressed() {
    let table = "solverid,instanceid,runtime,status,score,vresult
a[main],x,2,sat-verified,2,sat
a[main],y,100.05,solver-timeout,200,unsat
a[main],z,7,solver-memout,200,unknown
b[exp],x,3,unknown,200,sat
b[exp],y,5,checker-timeout,200,unsat
b[exp],z,5,unsat,5,unknown
";
    let dir = TestDir::new();
    for name in ["t.csv", "t.csv.xz", "t.CSV.gz"] {
        toughnut_cnf::OutputFile::write_with(dir.path(name), |file| {
            file.write_all(table.as_bytes())
        })
        .unwrap();
        let fields = ["solver", "solved", "par2_seconds"];
        assert_eq!(
            get_ranking(&dir, &format!("{name} -t 100"), &fields),
            ["a[main] 1 134.0", "b[exp] 1 135.0", "virtual best 2 69.0"]
        );
        std::fs::remove_dir_all(dir.path("t-report")).unwrap();
    }
}

#[test]
fn an_ambiguous_shape_is_rejected_until_a_flag_determines_it() {
    let expected = ["b 2 12.0", "a 1 100.75", "virtual best 2 10.75"];
    let rows = "x,a,1.5\nx,b,4\ny,a,100\ny,b,20\n";
    for (table, message, flags) in [
        (
            format!("instance,Program,time\n{rows}"),
            "--column solver=",
            "--column solver=Program",
        ),
        (
            format!("instance,p,t\n{rows}"),
            "line 3 repeats the instance `x`",
            "--column solver=p --column time=t",
        ),
        (
            format!("task,solver,time\n{rows}"),
            "--column instance=",
            "--column instance=task",
        ),
        (
            format!("instance,solver,t\n{rows}"),
            "--column time=",
            "--column time=t",
        ),
        (
            "task,a,b\nx,1.5,4\ny,100,20\n".to_owned(),
            "--wide",
            "--wide",
        ),
        (
            "instance,a,b,score\nx,1.5,4,1\ny,100,20,2\n".to_owned(),
            "`score`",
            "--wide",
        ),
    ] {
        assert_rejected(&table, "-t 100", message);
        assert_eq!(
            get_scores(&table, &format!("-t 100 {flags}")),
            expected,
            "{table}"
        );
    }
    assert_rejected(
        "instance,p,t\nx,a,1\ny,b,2\n",
        "-t 100",
        "`p` may name solvers",
    );
    assert_rejected(
        "instance,solver,time,Time\nx,a,1,2\n",
        "-t 100",
        "same meaning as `Time`",
    );
    assert_rejected(
        LONG_TABLE,
        "-t 100 --column solver=absent",
        "`absent`, which is not a header",
    );
}

#[test]
fn configurations_of_one_solver_are_not_repeats() {
    let table = "instance,solver,configuration,time\nx,a,sat,1\nx,a,unsat,3\n";
    assert_rejected(table, "-t 100", "the column `configuration` differs");
    let flags = "-t 100 --column solver=solver --column solver=configuration";
    assert_eq!(
        get_scores(table, flags)[..2],
        ["a sat 1 1.0", "a unsat 1 3.0"]
    );
}

#[test]
fn two_spellings_of_one_name_are_rejected() {
    let table = "instance,solver,time\nx,KISSAT,1\nx,b,2\ny,kissat,3\ny,b,4\n";
    assert_rejected(table, "", "line 4: `kissat` is spelled `KISSAT` on line 2");
    assert_rejected(&LONG_TABLE.replace("x,b", "X,b"), "", "`x` is spelled `X`");
    assert_rejected(
        &table.replace("KISSAT", "kissat."),
        "",
        "`kissat.` is spelled `kissat`",
    );
    let misspelled_table = table.replace("KISSAT", "kisat") + "z,kissat,5\nz,b,6\n";
    assert_rejected(&misspelled_table, "-t 100", "`kisat` lacks 2 runs");
    let distinct_table = "instance,s -x,s -X\nx,1,2\n";
    assert_eq!(
        get_scores(distinct_table, "-t 100")[..2],
        ["s -x 1 1.0", "s -X 1 2.0"]
    );
}

#[test]
fn an_answer_that_contradicts_the_expected_one_is_wrong() {
    let dir = TestDir::new();
    dir.write(
        "t.csv",
        "instance,solver,result,expected,time\nx,a,SAT,UNSAT,1\n",
    );
    assert!(
        dir.run("report t.csv -t 100", 1)
            .stdout
            .contains("WRONG: a on x")
    );
}

#[test]
fn imported_results_are_unchecked_and_never_overwritten() {
    let dir = create_results([build_run("x", "ours", 50.0), build_run("y", "ours", 50.0)]);
    dir.write("runs.csv", LONG_TABLE);
    assert!(
        dir.run("report runs.csv -t 100", 0)
            .stdout
            .contains("are unchecked")
    );
    assert!(
        parse_csv(&dir.read("runs-report/runs.csv"))
            .iter()
            .all(|row| row["verified"] == "false")
    );
    dir.assert_rejects("report runs.csv -t 100 -o .", "would overwrite");
    assert_eq!(
        get_ranking(&dir, "runs runs.csv -t 100", &["solver", "solved"])[0],
        "ours 2"
    );
}

#[test]
fn an_invalid_cell_is_reported_with_its_position() {
    let dir = TestDir::for_solvers();
    for (table, expected) in [
        (
            WIDE_TABLE.replace("20", "#DIV/0!"),
            "line 3: in the column `b`",
        ),
        (
            WIDE_TABLE.replace("20", "\"1,234\""),
            "a time such as 1234.5",
        ),
        (
            LONG_TABLE.replace("UNSAT", "maybe"),
            "line 5: in the column `Result`",
        ),
        (LONG_TABLE.replace("1.5", "-1"), "line 2"),
        (LONG_TABLE.replace("UNSAT", ""), "the result of this run"),
        ("x,1.5,4\ny,2,3\n".to_owned(), "expected a header"),
    ] {
        dir.write("t.csv", table);
        dir.assert_rejects("report t.csv -t 100", expected);
    }
}
