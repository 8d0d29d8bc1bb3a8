//! `bench` and `conquer` on Slurm. `scripts/slurm-test.sh` starts a cluster for the ignored tests.

use std::process::Command;

use crate::conquer::{build_solver_script, get_verdict};
use crate::support::{
    TestDir, find_installed_presets, parse_json_lines, select_columns, send_signal,
    wait_for_output, wait_until,
};
use rustix::process::Signal;

const VERDICT_FIELDS: [&str; 8] = [
    "instance", "solver", "seed", "repeat", "status", "answer", "verified", "gbd_hash",
];

fn run_slurm(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn count_submitted_runs(dir: &TestDir, command_line: &str) -> u64 {
    parse_json_lines(&dir.run(&format!("{command_line} --json"), 0).stdout)[0]["submitted"]
        .as_u64()
        .unwrap()
}

/// Returns the names of the queued Slurm jobs of the campaign in `runs`.
fn list_jobs(dir: &TestDir) -> Vec<String> {
    dir.list_files("runs/slurm")
        .iter()
        .filter_map(|file| Some(file.strip_suffix(".batch")?.to_owned()))
        .collect()
}

#[test]
#[ignore = "needs Slurm"]
fn the_verdicts_are_those_of_a_local_campaign() {
    let dir = TestDir::for_solvers();
    let faulty_solver = dir.write_solver("liar", "echo s UNSATISFIABLE");
    let solvers = [find_installed_presets(), vec!["cadical", "structural"]]
        .concat()
        .join(",");
    let campaign =
        format!("bench mchess:6 coins:5x8 sat.cnf --solver {solvers} {faulty_solver} --seeds 7");
    dir.run(&format!("{campaign} -o local"), 1);
    dir.run(&format!("{campaign} -o runs --slurm --runs-per-task 2"), 1);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &VERDICT_FIELDS),
        select_columns(&dir.read_records("local"), &VERDICT_FIELDS)
    );
    assert_eq!(
        dir.list_files("runs/kept").len(),
        dir.list_files("local/kept").len()
    );
    assert!(
        dir.path("runs/report.html").exists()
            && dir.list_files("runs/slurm").is_empty()
            && dir.is_clean()
    );
}

#[test]
#[ignore = "needs Slurm"]
fn only_missing_runs_are_submitted_within_max_array_size() {
    let configuration = run_slurm("scontrol", &["show", "config"]);
    let limit = configuration
        .lines()
        .find_map(|line| line.strip_prefix("MaxArraySize"))
        .unwrap();
    let run_count = limit.trim_start_matches([' ', '=']).parse::<u64>().unwrap() + 1;
    let dir = TestDir::for_solvers();
    let local_command = format!(
        "bench sat.cnf {} --seeds 1..{run_count} -o runs",
        dir.write_solver("s", "echo $3 >> calls; echo s UNKNOWN")
    );
    let command_line = format!("{local_command} --slurm");

    assert_eq!(
        count_submitted_runs(
            &dir,
            &format!("{command_line} --no-wait --account lab --sbatch='--hold --no-requeue'")
        ),
        run_count
    );
    assert_eq!(
        count_submitted_runs(&dir, &format!("{command_line} --no-wait")),
        0
    );
    dir.assert_rejects(&local_command, "in Slurm's queue");
    let [cancelled_job, released_job] = <[String; 2]>::try_from(list_jobs(&dir)).unwrap();
    let list_accounts = |job: &str| {
        run_slurm(
            "squeue",
            &[
                "--noheader",
                "--array",
                "--format=%a",
                &format!("--name={job}"),
            ],
        )
    };
    assert!(
        list_accounts(&released_job)
            .lines()
            .all(|account| account == "lab")
    );
    let cancelled_count = list_accounts(&cancelled_job).lines().count() as u64;
    run_slurm("scancel", &[&format!("--name={cancelled_job}")]);
    run_slurm("scontrol", &["release", &format!("jobname={released_job}")]);

    assert_eq!(count_submitted_runs(&dir, &command_line), cancelled_count);
    assert_eq!(count_submitted_runs(&dir, &command_line), 0);
    assert_eq!(
        (
            dir.read_records("runs").len() as u64,
            dir.read("calls").lines().count() as u64
        ),
        (run_count, run_count)
    );
}

#[test]
#[ignore = "needs Slurm"]
fn a_cancelled_task_leaves_no_record_and_is_submitted_again() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver(
        "s",
        "[ -e go ] || { echo $$ >> pids; exec sleep 600; }; echo s SATISFIABLE; echo v -1 2 0",
    );
    let command_line = format!("bench sat.cnf {solver} --timeout 600 -o runs --slurm");
    let child = dir.spawn(&command_line);
    dir.wait_for_pids(1);
    send_signal(&child, Signal::INT);
    let (stderr, job) = (wait_for_output(child).stderr, list_jobs(&dir).remove(0));
    assert!(
        stderr.contains("the jobs keep running") && stderr.contains(&job),
        "{stderr}"
    );

    let name_filter = format!("--name={job}");
    run_slurm("scancel", &[&name_filter]);
    wait_until("the task is gone", || {
        run_slurm("squeue", &["--noheader", &name_filter]).is_empty() && dir.is_clean()
    });
    dir.write("go", "");
    assert_eq!(count_submitted_runs(&dir, &command_line), 1);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["solved"]
    );
}

#[test]
#[ignore = "needs Slurm"]
fn a_campaign_resumes_with_more_solvers_instances_and_time() {
    let dir = TestDir::for_solvers();
    let slow_solver = dir.write_solver("slow", "sleep 1.5; echo s SATISFIABLE; echo v -1 2 0");
    let build_command = |arguments: &str| {
        format!("bench sat.cnf {slow_solver} {arguments} --stat 'lines=^s (.*)' --slurm -o runs")
    };
    assert_eq!(count_submitted_runs(&dir, &build_command("-t 1")), 1);
    let initial_results = dir.read("runs/results.jsonl");

    dir.write("other.cnf", "p cnf 2 1\n2 0\n");
    let extra_arguments = "other.cnf -s cadical";
    assert_eq!(
        count_submitted_runs(
            &dir,
            &build_command(&format!("{extra_arguments} -t 1 --no-wait --sbatch=--hold"))
        ),
        3
    );
    dir.assert_rejects(
        &build_command(&format!("{extra_arguments} -t 30")),
        "under other limits",
    );
    run_slurm(
        "scontrol",
        &["release", &format!("jobname={}", list_jobs(&dir)[0])],
    );
    assert_eq!(
        count_submitted_runs(&dir, &build_command(&format!("{extra_arguments} -t 1"))),
        0
    );

    assert_eq!(
        count_submitted_runs(&dir, &build_command(&format!("{extra_arguments} -t 30"))),
        2
    );
    assert!(dir.read("runs/results.jsonl").starts_with(&initial_results));
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(&records, &["solver", "instance", "status"]),
        [
            "cadical other.cnf solved",
            "cadical sat.cnf solved",
            "slow other.cnf solved",
            "slow other.cnf timeout",
            "slow sat.cnf solved",
            "slow sat.cnf timeout"
        ]
    );
    assert_eq!(records[5]["statistics"]["lines"], "SATISFIABLE");
}

#[test]
#[ignore = "needs Slurm"]
fn a_run_suspended_past_its_timeout_is_retried() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver(
        "s",
        "[ -e pids ] || { echo $$ >> pids; exec sleep 600; }; echo s SATISFIABLE; echo v -1 2 0",
    );
    let child = dir.spawn(&format!(
        "bench sat.cnf {solver} --timeout 6 -o runs --slurm"
    ));
    dir.wait_for_pids(1);
    let job = run_slurm(
        "squeue",
        &[
            "--noheader",
            "--format=%A",
            &format!("--name={}", list_jobs(&dir)[0]),
        ],
    );
    run_slurm("scontrol", &["suspend", job.trim()]);
    std::thread::sleep(std::time::Duration::from_secs(7));
    run_slurm("scontrol", &["resume", job.trim()]);
    assert_eq!(wait_for_output(child).status, 0);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["solved"]
    );
}

#[test]
#[ignore = "needs Slurm"]
fn an_sbatch_error_is_propagated() {
    let dir = TestDir::for_solvers();
    dir.assert_rejects(
        "bench sat.cnf -s splr -o runs --slurm --partition absent",
        "invalid partition",
    );
    assert!(list_jobs(&dir).is_empty());
}

#[test]
#[ignore = "needs Slurm"]
fn conquer_splits_again_in_a_later_round_and_resumes() {
    let dir = TestDir::for_solvers();
    let slow_solver = format!("mkdir slept && exec sleep 600; {}", build_solver_script());
    let local_command = format!(
        "conquer mchess:6 --depth 1 {} --timeout 3 --keep-proofs -o runs",
        dir.write_solver("slow", &slow_solver)
    );
    let command_line = format!("{local_command} --slurm");
    let held_command = format!("{command_line} --no-wait --sbatch=--hold");
    for _ in 0..2 {
        assert_eq!(
            get_verdict(&dir, &held_command, 1),
            "unknown false null 2 2"
        );
    }
    dir.assert_rejects(&local_command, "2 cubes in Slurm's queue");
    let [job] = <[String; 1]>::try_from(list_jobs(&dir)).unwrap();
    run_slurm("scontrol", &["release", &format!("jobname={job}")]);
    let verdict = get_verdict(&dir, &format!("{command_line} --runs-per-task 3"), 0);
    assert!(verdict.starts_with("unsat true constraints"));
    assert!(dir.read("runs/ledger.jsonl").contains("split"));
    assert_eq!(get_verdict(&dir, "check mchess:6 runs", 0), verdict);
}

#[test]
#[ignore = "needs Slurm"]
fn a_model_cancels_the_queued_cubes_though_no_command_waits() {
    let dir = TestDir::for_solvers();
    dir.write("cubes", format!("a -1 0\n{}", "a 1 0\n".repeat(9)));
    let script = "tail -n 1 \"$1\" | grep -qx '1 0' && exec sleep 600";
    let solver = dir.write_solver("s", &format!("{script}; {}", build_solver_script()));
    let command_line =
        format!("conquer sat.cnf --cubes cubes {solver} -t 600 -j 1 -o runs --slurm");
    dir.run(&format!("{command_line} --no-wait --sbatch=--hold"), 1);
    let names = list_jobs(&dir);
    let has_model_cube =
        |job: &&String| dir.read(&format!("runs/slurm/{job}.batch")).contains("-1");
    let first_job = names.iter().find(has_model_cube).unwrap();
    run_slurm("scontrol", &["release", &format!("jobname={first_job}")]);
    let name_filter = format!("--name={}", names.join(","));
    wait_until("the tasks are gone", || {
        run_slurm("squeue", &["--noheader", &name_filter]).is_empty()
    });
    assert_eq!(get_verdict(&dir, &command_line, 0), "sat true null 10 9");
}

#[test]
fn missing_slurm_is_reported_and_the_directory_stays_usable() {
    let dir = TestDir::for_solvers();
    let command_line = "bench sat.cnf -s splr -o runs";
    let output = wait_for_output(
        dir.build_command(&format!("{command_line} --slurm"))
            .env("PATH", dir.path("tmp"))
            .spawn()
            .unwrap(),
    );
    assert!(
        output.status == 2 && output.stderr.contains("is Slurm installed"),
        "{}",
        output.stderr
    );
    dir.run(command_line, 0);
}

/// A second cluster needs an accounting database, so this test mocks Slurm.
#[test]
fn squeue_queries_the_selected_cluster() {
    let dir = TestDir::for_solvers();
    dir.write_program(
        "scontrol",
        "[ \"$1 $2\" = '-M other' ] && echo SelectTypeParameters = CR_CORE_MEMORY",
    );
    dir.write_program("sbatch", "printf '%s\\n' \"$@\" > submitted");
    let list_script = "echo CLUSTER: other; echo $(sed -n s/--job-name=//p submitted) 0";
    dir.write_program(
        "squeue",
        &format!("if [ \"$1 $2\" = '-M other' ]; then {list_script}; fi"),
    );
    let local_command = "bench sat.cnf -s splr --memory 1G -o runs";
    let command_line =
        format!("{local_command} --slurm --no-wait --sbatch='--clusters=other --mem-bind=local'");
    assert_eq!(count_submitted_runs(&dir, &command_line), 1);
    assert!(dir.read("submitted").contains("--mem=1536M"));
    assert_eq!(
        (
            count_submitted_runs(&dir, &command_line),
            list_jobs(&dir).len()
        ),
        (0, 1)
    );
    dir.assert_rejects(local_command, "1 run in Slurm's queue");
}

#[test]
#[ignore = "needs Slurm"]
fn a_task_that_slurm_kills_for_memory_is_a_memory_out() {
    let dir = TestDir::for_solvers();
    // `tail` buffers all 300 MB, because its input contains no newline.
    let solver = dir.write_solver("s", "(head -c 300M /dev/zero; sleep 600) | tail -n 1");
    dir.run(
        &format!("bench sat.cnf {solver} -o runs --slurm --sbatch=--mem=150M"),
        0,
    );
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["memout"]
    );
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_that_can_never_start_is_cancelled_with_its_reason() {
    let dir = TestDir::for_solvers();
    let command_line = "bench sat.cnf -s splr -o runs --slurm";
    dir.assert_rejects(
        &format!("{command_line} --partition brief"),
        "for the reason Partition",
    );
    assert_eq!(count_submitted_runs(&dir, command_line), 1);
}

/// Mocks Slurm with one task, which is pending for the reason in the file `reason`, if it exists.
fn mock_slurm() -> TestDir {
    let dir = TestDir::for_solvers();
    dir.write_program("scontrol", "echo SelectTypeParameters = CR_CORE_MEMORY");
    dir.write_program(
        "sbatch",
        "printf '%s\\n' \"$@\" | sed -n s/--job-name=//p > job",
    );
    dir.write_program(
        "squeue",
        "[ ! -e reason ] || echo $(cat job) 0 $(cat reason)",
    );
    dir.write_program("scancel", "rm reason");
    dir
}

#[test]
fn a_failing_scontrol_is_an_error_unless_the_memory_is_stated() {
    let dir = mock_slurm();
    dir.write_program("scontrol", "echo Access denied >&2; exit 1");
    let command_line = "bench sat.cnf -s splr -o runs --slurm --no-wait";
    dir.assert_rejects(command_line, "scontrol: Access denied");
    assert!(!dir.path("job").exists());
    assert_eq!(
        count_submitted_runs(&dir, &format!("{command_line} --sbatch=--mem=9G")),
        1
    );
}

#[test]
fn the_reason_for_waiting_is_shown_and_a_final_one_ends_the_wait() {
    let dir = mock_slurm();
    let command_line = "bench sat.cnf -s splr -o runs --slurm";
    for reason in [
        "Priority|long",
        "PartitionTimeLimit|brief,long",
        "PartitionNodeLimit|long",
    ] {
        dir.write("reason", reason);
        let stderr = dir.run(&format!("{command_line} --no-wait"), 0).stderr;
        assert!(stderr.contains("Slurm's reason is P") && dir.path("reason").exists());
    }
    for reason in [
        "QOSMaxWallDurationPerJobLimit",
        "PartitionCpuLimit",
        "Job's QOS not permitted to use this partition (long allows a,b not c)",
        "Job's QOS not known, so it can't use this partition (long allows a)",
        "Job's account not permitted to use this partition (long denies a including a)",
        "uid 7 not in group permitted to use this partition (long). groups allowed: a",
    ] {
        dir.write("reason", format!("{reason}|long"));
        let expected = format!("can never start, for the reason {reason}");
        dir.assert_rejects(&format!("{command_line} --no-wait"), &expected);
        assert!(!dir.path("reason").exists());
    }
    dir.write("reason", "PartitionCpuLimit|long");
    dir.assert_rejects(command_line, "can never start");
}

#[test]
fn environment_variables_have_the_precedence_that_sbatch_gives_them() {
    for memory_variable in ["SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU"] {
        let dir = mock_slurm();
        dir.write_program(
            "sbatch",
            "printf '%s\\n' \"$@\" | tee options | sed -n s/--job-name=//p > job",
        );
        dir.write_program("scancel", "echo \"$1 $2 $SCANCEL_PARTITION\" > cancelled");
        dir.write("reason", "PartitionTimeLimit|long");
        let mut bench_command = dir.build_command("bench sat.cnf -s splr -o runs --slurm");
        bench_command.envs([
            ("SBATCH_CLUSTERS", "first"),
            ("SLURM_CLUSTERS", "second"),
            ("SCANCEL_PARTITION", "other"),
            ("SBATCH_TIMELIMIT", "90"),
            (memory_variable, "3G"),
        ]);
        assert_eq!(wait_for_output(bench_command.spawn().unwrap()).status, 2);
        assert_eq!(dir.read("cancelled"), "-M second \n");
        let options = dir.read("options");
        assert!(options.contains("--clusters=second"), "{options}");
        assert!(
            !options.contains("--mem") && !options.contains("--time"),
            "{options}"
        );
    }
}

#[test]
fn an_oom_kill_in_the_log_is_recorded_as_memout() {
    let dir = mock_slurm();
    let command_line = "bench sat.cnf -s splr -o runs --slurm";
    dir.write("reason", "None");
    dir.run(&format!("{command_line} --no-wait"), 0);
    let log_path = format!("runs/slurm/{}-0.log", list_jobs(&dir)[0]);
    dir.write(
        &log_path,
        "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.",
    );
    std::fs::remove_file(dir.path("reason")).unwrap();
    assert_eq!(count_submitted_runs(&dir, command_line), 0);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["memout"]
    );
}

#[test]
fn conquer_stops_resubmitting_tasks_without_results() {
    let dir = mock_slurm();
    let output = dir.run("conquer unsat.cnf -o runs --slurm", 1);
    assert!(output.stdout.contains("their tasks ended early"));
}
