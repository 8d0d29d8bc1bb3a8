//! `toughnut bench` with solvers that answer wrongly, hang, fork or exhaust memory.

use crate::support::{
    SATISFIABLE_CNF, TOUGHNUT, TestDir, find_installed_presets, preset_writes_proofs,
    select_columns,
};
use serde_json::Value;

/// Runs one script on one instance, and returns its record.
#[track_caller]
pub fn run_script(
    dir: &TestDir,
    instance: &str,
    script: &str,
    flags: &str,
    exit_status: i32,
) -> Value {
    dir.run(
        &format!(
            "bench {instance} {} {flags} -o runs",
            dir.write_solver("s", script)
        ),
        exit_status,
    );
    assert!(dir.is_clean() && !dir.path("runs/.toughnut-scratch").exists());
    let [record] = <[Value; 1]>::try_from(dir.read_records("runs")).unwrap();
    assert_eq!(record["verified"], record["status"] == "solved");
    record
}

fn list_artifacts(dir: &TestDir, record: &Value) -> Vec<String> {
    dir.list_files(&format!("runs/{}", record["kept"].as_str().unwrap()))
}

#[test]
fn a_record_has_the_command_and_resource_usage() {
    let dir = TestDir::for_solvers();
    let proof = "1 0\n0\n";
    let record = run_script(
        &dir,
        "unsat.cnf",
        &format!("printf '{proof}' > \"$2\"; sleep 0.2; exit 20"),
        "--memory 1G",
        0,
    );
    let fields = [
        "format", "instance", "solver", "status", "answer", "command",
    ];
    assert_eq!(
        select_columns(std::slice::from_ref(&record), &fields),
        ["2 unsat.cnf s solved unsat sh s.sh {cnf} {proof} {seed}"]
    );
    assert_eq!(record["proof_bytes"], proof.len());
    assert_eq!(record["limits"]["memory_bytes"], 1 << 30);
    // The expected hash is the output of `printf '1 2 0 1 -2 0 -1 2 0 -1 -2 0' | md5sum`.
    assert_eq!(record["gbd_hash"], "be39f2084c79d25d665a49ef1074d78a");
    assert!(record["wall_seconds"].as_f64().unwrap() >= 0.2);
    for field in ["cpu_seconds", "check_seconds", "peak_memory_bytes"] {
        assert!(record[field].as_f64().unwrap() > 0.0, "{field}");
    }
    assert!(record["host"]["name"].is_string() && record["solver_version"].is_string());
}

#[test]
fn an_answer_that_contradicts_a_theorem_is_wrong() {
    for (instance, script) in [
        ("mchess:4", "echo s SATISFIABLE"),
        ("coins:2x3", "echo s UNSATISFIABLE"),
    ] {
        let dir = TestDir::for_solvers();
        let record = run_script(&dir, instance, script, "", 1);
        assert_eq!(record["status"], "wrong");
        assert!(
            record["detail"].as_str().unwrap().contains("theorem"),
            "{record}"
        );
    }
}

#[test]
fn an_invalid_model_is_reported_as_wrong() {
    let dir = TestDir::for_solvers();
    let output = dir.run(
        &format!(
            "bench sat.cnf {} -o runs",
            dir.write_solver("s", "echo s SATISFIABLE; echo v 1 2 0")
        ),
        1,
    );
    assert!(
        output.stderr.contains("WRONG ANSWER from s on sat.cnf")
            && output.stdout.contains("WRONG: s on sat.cnf")
    );
    assert!(dir.read("runs/report.html").contains("Wrong answers"));
    assert_eq!(
        list_artifacts(&dir, &dir.read_records("runs")[0]),
        ["answer.txt", "formula.cnf", "solver.log"]
    );
    dir.run("report runs", 1);
}

#[test]
fn an_invalid_proof_is_wrong_and_its_artifacts_reproduce_the_error() {
    let dir = TestDir::for_solvers();
    let record = run_script(&dir, "unsat.cnf", "echo 0 > \"$2\"; exit 20", "", 1);
    assert_eq!(record["status"], "wrong");
    let directory = record["kept"].as_str().unwrap();
    dir.run(
        &format!("check runs/{directory}/formula.cnf runs/{directory}/proof.drat"),
        1,
    );
}

#[test]
fn an_answer_without_proof_is_unverified_until_disproved() {
    let dir = TestDir::for_solvers();
    let proofless_solver = dir.write_solver("bare", "echo s UNSATISFIABLE");
    dir.run(
        &format!("bench sat.cnf unsat.cnf {proofless_solver} --solver splr -o runs"),
        1,
    );
    // The journal is append-only, so the `wrong` record supersedes the `unverified` record.
    let records = dir.read_records("runs");
    let expected = [
        "bare sat.cnf unverified",
        "bare sat.cnf wrong",
        "bare unsat.cnf unverified",
        "splr sat.cnf solved",
        "splr unsat.cnf solved",
    ];
    assert_eq!(
        select_columns(&records, &["solver", "instance", "status"]),
        expected
    );
    assert_eq!(
        list_artifacts(&dir, &records[4]),
        ["answer.txt", "formula.cnf", "solver.log"]
    );
    assert_eq!(
        dir.read(&format!(
            "runs/{}/formula.cnf",
            records[4]["kept"].as_str().unwrap()
        )),
        SATISFIABLE_CNF
    );
}

#[test]
fn contradictory_unverified_answers_fail_the_campaign() {
    let dir = TestDir::for_solvers();
    let stdout = dir
        .run(
            &format!(
                "bench sat.cnf {} {} -o runs",
                dir.write_solver("yes", "exit 10"),
                dir.write_solver("no", "exit 20")
            ),
            1,
        )
        .stdout;
    assert!(stdout.contains("sat.cnf: the solvers disagree"), "{stdout}");
}

#[test]
fn a_crash_differs_from_an_unknown_answer() {
    let dir = TestDir::for_solvers();
    let crash_record = run_script(
        &dir,
        "sat.cnf",
        "echo 'out of luck' >&2; kill -SEGV $$",
        "",
        0,
    );
    assert_eq!(crash_record["status"], "crash");
    assert_eq!(list_artifacts(&dir, &crash_record), ["solver.log"]);
    assert_eq!(
        run_script(&TestDir::for_solvers(), "sat.cnf", "echo s UNKNOWN", "", 0)["status"],
        "unknown"
    );
}

#[test]
fn a_hang_is_a_timeout_even_if_it_ignores_sigterm_or_answers_late() {
    let scripts = [
        "echo $$ >> pids; exec sleep 600",
        "trap '' TERM; echo $$ >> pids; while :; do sleep 1; done",
        "trap 'echo s SATISFIABLE; echo v -1 2 0; exit 10' TERM; sleep 600 & echo $! >> pids; wait",
        "echo $$ >> pids; exec >&- 2>&-; kill -STOP $$",
    ];
    for script in scripts {
        assert_eq!(
            run_script(
                &TestDir::for_solvers(),
                "sat.cnf",
                script,
                "--timeout 0.5",
                0
            )["status"],
            "timeout",
            "{script}"
        );
    }
}

#[test]
fn a_forked_child_ends_with_its_run() {
    let mut launchers = vec![""];
    if cfg!(target_os = "linux") {
        launchers.push("setsid");
    }
    for launcher in launchers {
        let dir = TestDir::for_solvers();
        dir.write("child.sh", "echo $$ >> pids; exec sleep 600");
        let script = format!(
            "({launcher} sh child.sh &); until [ -s pids ]; do sleep 0.01; done; echo s SATISFIABLE; echo v -1 2 0"
        );
        assert_eq!(
            run_script(&dir, "sat.cnf", &script, "", 0)["status"],
            "solved"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_limit_applies_to_orphan_processes() {
    let allocation_script =
        "awk 'BEGIN { s = \"x\"; for (i = 0; i < 27; i++) s = s s; system(\"sleep 600\") }'";
    for script in [
        format!("exec {allocation_script}"),
        format!("(setsid {allocation_script} &); sleep 600"),
    ] {
        let record = run_script(
            &TestDir::for_solvers(),
            "sat.cnf",
            &script,
            "--memory 64M",
            0,
        );
        assert_eq!(record["status"], "memout");
        assert!(record["peak_memory_bytes"].as_u64().unwrap() > 64 << 20);
    }
}

#[test]
fn infinite_output_times_out_and_large_output_is_accepted() {
    for script in ["yes", "yes 'v 1 2 3' & yes >&2", "cat /dev/zero"] {
        assert_eq!(
            run_script(
                &TestDir::for_solvers(),
                "sat.cnf",
                script,
                "--timeout 0.3",
                0
            )["status"],
            "timeout"
        );
    }
    let verbose_script = "yes c chatter | head -n 500000; echo s SATISFIABLE; echo v -1 2 0";
    assert_eq!(
        run_script(&TestDir::for_solvers(), "sat.cnf", verbose_script, "", 0)["status"],
        "solved"
    );
}

#[test]
fn a_check_that_runs_out_of_time_leaves_the_answer_unverified() {
    let dir = TestDir::for_solvers();
    let script = "yes '1 2 0' | head -n 3000000 > \"$2\"; printf '1 0\\n0\\n' >> \"$2\"; exit 20";
    assert_eq!(
        run_script(&dir, "unsat.cnf", script, "--check-timeout 0.001", 0)["status"],
        "unverified"
    );
}

#[test]
fn jobs_run_in_parallel() {
    let dir = TestDir::for_solvers();
    // The script is a barrier: each run blocks until both runs have started.
    let barrier_solver = dir.write_solver(
        "meet",
        "touch $3.here; until [ -e 1.here -a -e 2.here ]; do sleep 0.01; done; echo s UNKNOWN",
    );
    dir.run(
        &format!("bench sat.cnf {barrier_solver} --seeds 1,2 --jobs 2 -o runs"),
        0,
    );
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["seed", "status"]),
        ["1 unknown", "2 unknown"]
    );
}

#[test]
fn real_solvers_are_checked() {
    let dir = TestDir::for_solvers();
    let command = format!(
        "{} solve {{cnf}} --proof {{proof}}",
        shlex::try_quote(TOUGHNUT).unwrap()
    );
    dir.write("c.toml", format!("instances = ['mchess:6', 'coins:4x5,xor=native']\nseeds = 0\n[[solver]]\ncommand = '''{command}'''"));
    dir.run("bench c.toml -o runs", 0);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["solved", "solved"]
    );
    for name in find_installed_presets() {
        dir.run(&format!("bench c.toml --solver {name} -o {name}"), 0);
        let expected_row = if preset_writes_proofs(name) {
            "unsat solved"
        } else {
            "unsat unverified"
        };
        assert_eq!(
            select_columns(&dir.read_records(name), &["answer", "status"]),
            ["sat solved", expected_row]
        );
    }
}
