//! Campaigns on constraint files, and with user-defined encoders.

use std::sync::Arc;

use toughnut::campaign::{Campaign, Error, NamedEncoder, Schedule};
use toughnut::certify::Runner;
use toughnut::cnf::Formula;
use toughnut::encoders::{Encoder, Inequality, register_encoder};

use crate::support::{TOUGHNUT, TestDir, parse_json_lines, select_columns};

/// Writes two knapsack OPB files (maximum feasible sum 5, bounds 5 and 6) and one KNF file.
fn create_problems() -> TestDir {
    let dir = TestDir::for_solvers();
    let format_knapsack =
        |bound| format!("+2 x1 +3 x2 +4 x3 +1 x4 >= {bound} ;\n+1 ~x3 +1 ~x4 >= 2 ;\n");
    dir.write("set/yes.opb", format_knapsack(5));
    dir.write("set/no, never.opb", format_knapsack(6));
    dir.write(
        "set/more/two.knf",
        "p knf 3 2\nk 2 1 2 3 0\nk 2 -1 -2 -3 0\n",
    );
    dir
}

#[test]
fn constraint_files_run_under_each_encoding_and_resume() {
    let dir = create_problems();
    let command_line = "bench set -s cadical --with pb=bdd+adder --by pb -o runs";
    let output = dir.run(command_line, 0).stdout;
    assert!(
        output.contains("on the same 3 problems")
            && output.contains("all values give the same clauses"),
        "{output}"
    );
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(&records, &["answer", "verified"]),
        [["sat true"; 2], ["unsat true"; 2], ["unsat true"; 2]].concat()
    );
    dir.write("set/yes.opb", dir.read("set/yes.opb"));
    dir.run(command_line, 0);
    assert_eq!(dir.read_records("runs"), records);
    dir.write("set/yes.opb", "+1 x1 >= 1 ;\n");
    dir.assert_rejects(command_line, "yes.opb,pb=bdd has other clauses");
}

#[test]
fn a_malformed_file_is_rejected_before_any_run() {
    let dir = create_problems();
    dir.write("set/z.opb", "+1 x1 >= ;\n");
    dir.assert_rejects("bench set -s cadical -o runs", "z.opb");
    assert!(!dir.path("runs").exists());
}

#[test]
fn keys_apply_to_specs_dimacs_files_and_generated_directories() {
    let dir = TestDir::for_solvers();
    dir.run_ok("gen mchess:4 -o family/");
    let output = dir.run(
        "bench family sat.cnf pigeons:2 tseitin:6 -s splr --with amo=ladder --json -o runs",
        0,
    );
    assert!(
        output.stderr.contains("does not apply to 1 instance"),
        "{}",
        output.stderr
    );
    assert_eq!(parse_json_lines(&output.stdout)[0]["solved"], 3);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["instance"]),
        [
            "constraints:file=sat.cnf,amo=ladder",
            "mchess:4,amo=ladder",
            "pigeons:2,amo=ladder"
        ]
    );
}

#[test]
fn a_family_is_curated_from_a_directory_by_a_solver_without_proofs() {
    let dir = create_problems();
    std::fs::rename(dir.path("set/no, never.opb"), dir.path("set/no.opb")).unwrap();
    let proofless_solver = dir.write_solver("bare", "echo s UNSATISFIABLE");
    let output = dir.run(
        &format!(
            "curate set {proofless_solver} --verify-with cadical --between 0..60 --json -o family"
        ),
        1,
    );
    assert!(
        output.stderr.contains("yes.opb was rejected"),
        "{}",
        output.stderr
    );
    let entries = parse_json_lines(&output.stdout);
    assert_eq!(select_columns(&entries, &["expected"]), ["unsat"; 2]);
    assert!(
        entries[0]["verified"]["verified_with"]
            .as_str()
            .unwrap()
            .starts_with("cadical")
    );

    let unknown_solver = dir
        .write_solver("quitter", "echo s UNKNOWN")
        .replace("--solver", "--verify-with");
    dir.run(
        &format!("curate mchess:4 {proofless_solver} {unknown_solver} --between 0..60 -o none"),
        1,
    );
}

/// Unsoundly forces every literal true, and fails on a constraint of five or more terms.
struct UnsoundEncoder;

impl Encoder for UnsoundEncoder {
    fn encode(&self, constraints: &[Inequality], _: u32) -> Result<Formula, String> {
        if constraints
            .iter()
            .any(|constraint| constraint.terms.len() > 4)
        {
            return Err("gave up".to_owned());
        }
        let terms = constraints.iter().flat_map(|constraint| &constraint.terms);
        Ok(Formula::from_clauses(terms.map(|term| [term.1])))
    }
}

fn run_campaign(dir: &TestDir, instances: &[&str], checksum: &str) -> Result<(), Error> {
    register_encoder("strict", Arc::new(UnsoundEncoder)).unwrap();
    let mut campaign = Campaign::default();
    campaign.base = dir.path("");
    campaign.instances = instances.iter().map(Into::into).collect();
    campaign.with = Some("amo=pairwise+strict".to_owned());
    campaign.solvers = vec!["cadical".parse().unwrap()];
    campaign.encoders = vec![NamedEncoder::from_registered("strict", checksum)];
    Schedule::new(&Runner::new(TOUGHNUT), &campaign, dir.path("runs"))?.run(|_| {})
}

#[test]
fn encoder_errors_and_checksum_changes_are_reported() {
    let dir = TestDir::for_solvers();
    dir.write("one.opb", "+1 x1 +1 x2 +1 x3 = 1 ;\n");
    let instances = ["pigeons:5", "domino:4x4", "one.opb"];
    let message = run_campaign(&dir, &instances, "1").unwrap_err().to_string();
    assert!(
        message.contains("1 of 6 runs") && message.contains("`strict` gave up"),
        "{message}"
    );
    let output = dir.run("report runs --json", 1);
    assert_eq!(
        select_columns(
            &parse_json_lines(&output.stdout)[..1],
            &["solved", "wrong", "unverified", "missing"]
        ),
        ["3 0 2 1"]
    );
    assert!(
        output.stderr.contains("the encoder strict is incorrect")
            && output.stderr.contains("by a theorem"),
        "{}",
        output.stderr
    );
    assert!(!output.stderr.contains("--trust-unverified"));
    let trusted_output = dir.run("report runs --json --trust-unverified", 1);
    assert_eq!(parse_json_lines(&trusted_output.stdout)[0]["solved"], 3);

    let message = run_campaign(&dir, &instances, "2").unwrap_err().to_string();
    assert!(
        message.contains("the encoder strict has changed"),
        "{message}"
    );
}

#[test]
fn stored_results_with_sizes_and_an_encoder_are_readable() {
    let dir = TestDir::for_solvers();
    let stored_path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/results-3");
    let lines = parse_json_lines(
        &dir.run(
            &format!("report '{stored_path}' --by amo --score clauses --json -o out"),
            0,
        )
        .stdout,
    );
    // Expected clause count: 4 at-least-one clauses plus 3 holes * 6 pairwise clauses.
    assert!(select_columns(&lines, &["group", "score"]).contains(&"pairwise 22.0".to_owned()));
    let records = toughnut::records::read_directory(stored_path.as_ref()).unwrap();
    assert_eq!(records[1].encoders.len(), 1);
    assert_eq!(records[1].refutes.as_deref(), Some("clauses"));
}

/// An encoder script for "at least n - 1 of n literals": one binary clause per pair of literals.
const PAIRWISE: &str = r#"echo call >> calls
sed 's/+1 //g; s/~/-/g; s/x//g; s/>=.*//; 1d' "$1" |
    awk '{ for (i = 1; i < NF; i++) for (j = i + 1; j <= NF; j++) print $i, $j, 0 }'"#;

#[test]
fn an_external_encoder_runs_locally_and_in_a_slurm_task() {
    let dir = TestDir::for_solvers();
    dir.write("mine.sh", PAIRWISE);
    let command_line =
        "bench pigeons:3 --with amo=mine -s cadical,splr --encoder 'mine=sh mine.sh {opb}'";
    dir.run(&format!("{command_line} -o runs"), 0);
    assert_eq!(dir.read("calls"), "call\n");
    dir.write_program("scontrol", "true");
    dir.write_program("squeue", "true");
    dir.write_program(
        "sbatch",
        "cd /; job=$(cat); for task in 0 1; do SLURM_ARRAY_TASK_ID=$task sh -c \"$job\"; done",
    );
    dir.run(&format!("{command_line} -o cluster --slurm"), 0);
    for directory in ["runs", "cluster"] {
        assert_eq!(
            select_columns(&dir.read_records(directory), &["status", "clauses"]),
            ["solved 22"; 2]
        );
    }
    dir.write("mine.sh", format!("{PAIRWISE}\n"));
    dir.assert_rejects(
        &format!("{command_line} -o runs"),
        "the encoder mine has changed",
    );
}

#[test]
fn encoder_crashes_timeouts_and_invalid_output_are_reported() {
    let dir = TestDir::for_solvers();
    for (script, timeout, expected) in [
        (
            "echo oops >&2; exit 3",
            600.0,
            "`mine` exited with status 3: oops",
        ),
        ("sleep 600", 0.1, "`mine` took over 0.1 s"),
        ("echo hello world", 600.0, "`mine` printed no DIMACS"),
        ("true", 600.0, "`mine` printed nothing"),
    ] {
        dir.write("mine.sh", script);
        for command in ["certify", "gen"] {
            dir.assert_rejects(&format!("{command} pigeons:3,amo=mine --encoder 'mine=sh mine.sh {{opb}}' --encoder-timeout {timeout}"), expected);
        }
    }
}
