//! Tests of `conquer`, and of `check` on its output directories.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;
use toughnut::certify::Runner;
use toughnut::cnf::{Formula, Input, Lit};
use toughnut_common::Random;
use toughnut_cubes::{Cube, CubeCover, Icnf, SplitMethod, Splitter, analyse_cover};

use crate::support::{
    TOUGHNUT, TestDir, parse_json_lines, select_columns, send_signal, wait_for_output, wait_until,
};

const VERDICT_FIELDS: [&str; 5] = ["status", "verified", "refutes", "cubes", "open_cubes"];
const FOUR_CUBES: &str = "a 1 2 0\na 1 -2 0\na -1 2 0\na -1 -2 0\n";

/// Returns a shell command that delegates a mock solver's formula to CaDiCaL.
pub fn build_solver_script() -> String {
    format!("exec '{TOUGHNUT}' worker solve cadical \"$1\" \"$2\"")
}

pub fn get_verdict(dir: &TestDir, command_line: &str, status: i32) -> String {
    let records = parse_json_lines(&dir.run(&format!("{command_line} --json"), status).stdout);
    select_columns(&records, &VERDICT_FIELDS).remove(0)
}

pub fn read_journal(dir: &TestDir) -> Vec<Value> {
    parse_json_lines(&dir.read("out/ledger.jsonl"))
}

fn assert_unverified(dir: &TestDir, command_line: &str, expected: &str) {
    let output = dir.capture_output(command_line);
    let text = output.stdout + &output.stderr;
    assert!(
        output.status != 0 && !text.contains("s VERIFIED") && text.contains(expected),
        "{command_line}: {text}"
    );
}

/// Returns one cube per assignment to the variables `1..=variable_count`.
fn list_assignments(variable_count: Lit) -> Vec<Cube> {
    let to_cube =
        |bits: u32| (1..=variable_count).map(move |v| [v, -v][(bits >> (v - 1) & 1) as usize]);
    Vec::from_iter((0..1 << variable_count).map(|bits| to_cube(bits).collect()))
}

fn draw_rows(random: &mut Random, count: usize, width: usize, variable_count: usize) -> Vec<Cube> {
    let mut draw_literal =
        || (1 + random.next_below(variable_count) as Lit) * [1, -1][random.next_below(2)];
    Vec::from_iter((0..count).map(|_| (0..width).map(|_| draw_literal()).collect()))
}

fn count_covering_cubes(cubes: &[Cube], assignment: &Cube) -> usize {
    let is_satisfied = |cube: &&Cube| cube.iter().all(|literal| assignment.contains(literal));
    cubes.iter().filter(is_satisfied).count()
}

#[test]
fn the_cover_agrees_with_brute_force() {
    let (runner, mut random) = (Runner::new(TOUGHNUT), Random::new(1, "covers"));
    let mut case_counts = [0; 2];
    for case in 0..60 {
        let mut cubes = draw_rows(&mut random, case % 20, 1 + case % 3, 4);
        if case % 2 == 0 {
            cubes.truncate(case % 4);
            cubes.extend(list_assignments(3).into_iter().skip(case % 3));
            cubes.iter_mut().for_each(|cube| random.shuffle(cube));
            random.shuffle(&mut cubes);
        }
        let is_cover = list_assignments(4)
            .iter()
            .all(|a| count_covering_cubes(&cubes, a) > 0);
        let result = runner.check_cover(&cubes).unwrap();
        assert_eq!(result.is_ok(), is_cover, "{cubes:?}");
        case_counts[usize::from(is_cover)] += 1;
        if let Err(message) = result {
            let gap = Input::from_bytes("gap", message.split('`').nth(1).unwrap());
            let gap = Icnf::read(gap, None).unwrap().cubes;
            let mut gap_assignments = list_assignments(4);
            gap_assignments.retain(|assignment| count_covering_cubes(&gap, assignment) > 0);
            assert!(
                !gap_assignments.is_empty()
                    && gap_assignments
                        .iter()
                        .all(|a| count_covering_cubes(&cubes, a) == 0)
            );
        }
    }
    assert!(
        case_counts[0] > 10 && case_counts[1] > 10,
        "{case_counts:?}"
    );
}

#[test]
fn a_tree_is_covered_with_no_solver_and_a_proof_no_longer_than_its_cubes() {
    let mut balanced_tree = list_assignments(12);
    Random::new(2, "bush").shuffle(&mut balanced_tree);
    let build_leaf = |depth: Lit| (1..depth).map(|v| -v).chain([depth]).collect();
    let skewed_tree = (1..=300)
        .map(build_leaf)
        .chain([(1..=300).map(|v| -v).collect()]);
    for cubes in [balanced_tree, skewed_tree.collect(), vec![Vec::new()]] {
        let size = cubes.iter().map(|cube| cube.len() + 4).sum::<usize>();
        assert!(matches!(analyse_cover(&cubes), CubeCover::Tree(proof) if proof.len() <= 2 * size));
        assert_eq!(Runner::new("absent").check_cover(&cubes).unwrap(), Ok(()));
    }
}

#[test]
fn each_method_partitions_the_assignments() {
    let mut random = Random::new(3, "formulas");
    for clause_count in [0, 10, 20, 30, 60] {
        let formula = Formula::from_clauses(draw_rows(&mut random, clause_count, 3, 8));
        let splitter = Splitter::new(&formula, || false).unwrap();
        for method in [SplitMethod::Lookahead, SplitMethod::Prefix] {
            let cubes = splitter.split(&[-1], 3, method).unwrap();
            assert!(cubes.len() > 1 || ![10, 20].contains(&clause_count));
            assert!(
                list_assignments(8)
                    .iter()
                    .all(|a| count_covering_cubes(&cubes, a) == 1)
            );
            assert!(cubes.iter().flatten().all(|literal| literal.abs() != 1));
        }
    }
}

#[test]
fn conquer_and_check_report_the_same_verdict() {
    let dir = TestDir::for_solvers();
    dir.write(
        "two.opb",
        "+1 x1 +1 x2 +1 x3 >= 2 ;\n-1 x1 -1 x2 -1 x3 >= -1 ;\n",
    );
    dir.write("xor.cnf", "p cnf 6 2\nx1 2 3 4 5 6 0\nx-1 2 3 4 5 6 0\n");
    dir.write("own.icnf", "p inccnf\n1 2 0\n1 -2 0\n-1 0\na 2 0\na -2 0\n");
    let cases = [
        ("mchess:6", "--split prefix", "unsat true constraints"),
        (
            "mchess:6",
            "--split lookahead -s splr",
            "unsat true constraints",
        ),
        ("two.opb", "", "unsat true constraints"),
        ("xor.cnf", "-s kissat-builtin", "unsat true clauses"),
        ("own.icnf", "", "unsat true clauses 2 0"),
        ("coins:5x8", "", "sat true"),
    ];
    for (index, (instance, flags, expected)) in cases.into_iter().enumerate() {
        let command_line = format!("conquer {instance} {flags} --depth 2 --keep-proofs -o {index}");
        let verdict = get_verdict(&dir, &command_line, 0);
        assert!(verdict.starts_with(expected), "{command_line}: {verdict}");
        assert_eq!(
            get_verdict(&dir, &format!("check {instance} {index}"), 0),
            verdict
        );
    }
    dir.run("check coins:5x8 --model 5/model.txt", 0);
    dir.write("5/model.txt", "v 1 0\n");
    assert_unverified(&dir, "check coins:5x8 5", "model is wrong");
    assert_unverified(&dir, "conquer coins:5x8 -o 5", "model is wrong");
    assert!(dir.is_clean());
}

#[test]
fn proofs_are_stored_only_with_keep_proofs() {
    let dir = TestDir::for_solvers();
    let command_line = "conquer mchess:6 --depth 2 -o out";
    dir.run(command_line, 0);
    let files = [".lock", "conquest.json", "cubes.icnf", "ledger.jsonl"];
    assert_eq!(dir.list_files("out"), files);
    assert_unverified(&dir, "check mchess:6 out", "--keep-proofs");
    dir.run(&format!("{command_line} --keep-proofs"), 0);
    fs::remove_file(dir.path("out/proofs/3.lrat.zst")).unwrap();
    dir.run(command_line, 0);
    assert_eq!(read_journal(&dir).len(), 4 + 4 + 1);
    dir.run("check mchess:6 out", 0);
}

#[test]
fn a_resumed_run_reports_the_cubes_trusted_from_the_journal() {
    let dir = TestDir::for_solvers();
    dir.write("two.icnf", "a 1 0\na -1 0\n");
    let command_line = "conquer mchess:4 --cubes two.icnf -o parts";
    assert!(!dir.run_ok(command_line).contains("journal"));
    assert!(
        dir.run_ok(command_line)
            .contains("the journal, for 2 cubes")
    );
}

#[test]
fn a_corrupt_directory_is_never_verified() {
    let dir = TestDir::for_solvers();
    dir.write("cubes", "a 1 0\na -1 9 0\na -1 -9 0\n");
    dir.run(
        "conquer mchess:6 --cubes cubes --keep-proofs -j 1 -o out",
        0,
    );
    let check_command = "check mchess:6 out";
    let read_bytes = |file: &str| fs::read(dir.path("out").join(file)).unwrap();
    let assert_corruption_rejected = |edits: &[(&str, &[u8])], expected: &str| {
        let original_files = Vec::from_iter(edits.iter().map(|(file, _)| (file, read_bytes(file))));
        for (file, content) in edits {
            dir.write(&format!("out/{file}"), content);
        }
        assert_unverified(&dir, check_command, expected);
        for (file, content) in original_files {
            dir.write(&format!("out/{file}"), content);
        }
    };
    let (first_path, second_path) = ("proofs/1.lrat.zst", "proofs/2.lrat.zst");
    let proof = read_bytes(first_path);
    assert_corruption_rejected(&[(first_path, &proof[..proof.len() / 2])], "cube 1");
    assert_corruption_rejected(&[(first_path, b"")], "cube 1");
    assert_corruption_rejected(
        &[
            (first_path, &read_bytes(second_path)),
            (second_path, &proof),
        ],
        "cube 1",
    );

    let (lines, cubes) = (dir.read("out/ledger.jsonl"), dir.read("out/cubes.icnf"));
    let assert_edit_rejected = |cubes: &str, lines: &str, expected: &str| {
        let edits = [("cubes.icnf", cubes), ("ledger.jsonl", lines)];
        assert_corruption_rejected(&edits.map(|(file, text)| (file, text.as_bytes())), expected);
    };
    let two_lines = String::from_iter(lines.split_inclusive('\n').take(2));
    assert_edit_rejected(&cubes, &two_lines, "1 open cube");
    assert_edit_rejected("a 1 0\na -1 9 0\n", &two_lines, "none covers `a -1 -9 0`");
    assert_edit_rejected(&cubes, &lines.replace("[-1,9]", "[-1]"), "line 2");
    assert_edit_rejected(
        "a 1 0\na -1 0\n",
        &two_lines.replace("[-1,9]", "[-1]"),
        "cube 2",
    );
    let refuted_entry = r#""refuted","proof":"lrat""#;
    assert_edit_rejected(
        &cubes,
        &lines.replacen(refuted_entry, r#""split","into":[]"#, 1),
        "gap",
    );
    assert_edit_rejected(
        &cubes,
        &lines.replacen(refuted_entry, r#""split","into":[[0]]"#, 1),
        "invalid literal",
    );
    assert_edit_rejected(
        &cubes,
        &lines.replacen(refuted_entry, r#""satisfied""#, 1),
        "model.txt",
    );
    dir.run(check_command, 0);

    // Soundness does not depend on the hash: with a matching hash, the proofs are still rejected.
    assert_unverified(&dir, "check domino:6x6 out", "another formula");
    dir.assert_rejects("conquer domino:6x6 -o out", "another formula");
    let get_hash = |spec| {
        parse_json_lines(&dir.run_ok(&format!("info {spec} --json")))[0]["gbd_hash"].to_string()
    };
    let (original_hash, other_hash) = (get_hash("mchess:6"), get_hash("domino:6x6"));
    for file in ["out/conquest.json", "out/ledger.jsonl"] {
        dir.write(file, dir.read(file).replace(&original_hash, &other_hash));
    }
    assert_unverified(&dir, "check domino:6x6 out", "cube 1");
    fs::remove_file(dir.path("out").join(first_path)).unwrap();
    assert_unverified(&dir, "check domino:6x6 out", "1.lrat.zst");
}

#[test]
fn a_step_that_only_the_cube_makes_invalid_is_rejected() {
    let dir = TestDir::for_solvers();
    // Variable 1 is pure, so the unit `1` is RAT in the formula, but not under the cube `-1`.
    dir.write("pure.cnf", "p cnf 2 1\n1 2 0\n");
    dir.write("cubes", "a -1 0\na 1 0\n");
    let faulty_solver =
        dir.write_solver("liar", "printf '1 0\\n0\\n' > \"$2\"; echo s UNSATISFIABLE");
    let command_line = format!("conquer pure.cnf --cubes cubes {faulty_solver} -o out");
    assert_unverified(&dir, &command_line, "2 cubes failed");
    assert_eq!(
        get_verdict(&dir, "conquer pure.cnf -j 1 -o out", 0),
        "sat true null 2 1"
    );
}

#[test]
fn cube_file_variants_are_parsed() {
    let parse_cubes = |text: &str| Icnf::read(Input::from_bytes("f", text), Some(2));
    for text in [
        "a 1 -2 0\na -1 0\n",
        "c no prefix\n 1 1 -2 0\r\n-1 0\n",
        "\u{feff}c cubes\r\n\r\np inccnf\r\n1 2 0\r\nA\t1 1 -2 0 c first\r\n a -1\r\n0",
        "p cnf 2 1\n1 2 0\na 1 -2 0 a-1 0",
    ] {
        assert_eq!(parse_cubes(text).unwrap().cubes, [vec![1, -2], vec![-1]]);
    }
    for (text, expected) in [
        (
            "a 1 0\na 3 0\n",
            "line 2: variable 3 exceeds the formula's variable count 2",
        ),
        ("a 1 0\na -1", "line 2: the file ends"),
        ("a 1\na -1 0", "line 2"),
        ("a 1 0\n-1 0\n", "line 2: a clause follows a cube"),
        (
            "1 0\n3 0\n",
            "line 2: variable 3 exceeds the formula's variable count 2",
        ),
        ("p cnf 1 2\n1 0\n-1 0\n", "must start with `a`"),
        ("s UNSATISFIABLE\n", "line 1"),
    ] {
        let message = parse_cubes(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn mismatched_cubes_incomplete_covers_and_foreign_files_are_rejected() {
    let dir = TestDir::for_solvers();
    dir.write("gap", "a 1 0\na -1 2 0\n");
    let command_line = "conquer unsat.cnf --cubes gap -o out";
    assert_eq!(get_verdict(&dir, command_line, 1), "unknown false null 2 2");
    dir.write("overlap", "a 1 0\na 2 0\na -1 -2 0\n");
    dir.run("conquer unsat.cnf --cubes overlap -o out", 0);
    dir.write("mine/cubes.icnf", FOUR_CUBES);
    dir.assert_rejects(
        "conquer unsat.cnf --cubes mine/cubes.icnf -o out",
        "other cubes",
    );
    dir.write("bare.icnf", format!("p inccnf\n{FOUR_CUBES}"));
    dir.assert_rejects("conquer bare.icnf -o bare", "has only cubes");
    dir.assert_rejects("conquer unsat.cnf -o mine", "has cubes.icnf but no");
    dir.assert_rejects("check unsat.cnf mine", "no conquest.json");
    dir.assert_rejects("check unsat.cnf out --emit p.lrat", "not a directory");
}

#[test]
fn a_cube_that_runs_out_of_time_is_split_and_a_crash_is_not() {
    let dir = TestDir::for_solvers();
    let slow_solver = format!("mkdir slept && exec sleep 600; {}", build_solver_script());
    let slow_solver = dir.write_solver("slow", &slow_solver);
    let command_line =
        format!("conquer mchess:6 --depth 0 {slow_solver} --timeout 1 --keep-proofs -o out");
    dir.run(&command_line, 0);
    assert_eq!(read_journal(&dir)[0]["outcome"], "split");
    dir.run("check mchess:6 out", 0);

    let crashing_solver = dir.write_solver("crash", "kill -SEGV $$");
    let command_line = format!("conquer mchess:8 --depth 5 {crashing_solver} -j 1 -o crashed");
    assert_unverified(
        &dir,
        &command_line,
        "10 cubes failed; on cube 1, the solver crashed",
    );
    assert!(!dir.read("crashed/ledger.jsonl").contains("split"));

    let hanging_solver = dir.write_solver("hang", "exec sleep 600");
    let command_line = format!("conquer unsat.cnf {hanging_solver} --timeout 0.05 -o hung");
    assert_unverified(&dir, &command_line, "does the solver hang");
}

#[test]
fn the_first_model_ends_the_other_solvers() {
    let dir = TestDir::for_solvers();
    dir.write("cubes", "a 1 0\na -1 0\n");
    let script = "tail -n 1 \"$1\" | grep -qx '1 0' && { echo $$ >> pids; exec sleep 600; }
        until [ -s pids ]; do sleep 0.01; done";
    let solver = dir.write_solver("s", &format!("{script}; {}", build_solver_script()));
    let command_line = format!("conquer sat.cnf --cubes cubes {solver} -j 2 --timeout 600 -o out");
    assert_eq!(get_verdict(&dir, &command_line, 0), "sat true null 2 1");
    assert!(dir.is_clean());
}

#[test]
fn kills_at_seeded_points_lose_no_finished_cube() {
    let dir = TestDir::for_solvers();
    let script = "echo >> calls
        [ $(wc -l < calls) = $(cat fatal) ] && { echo $$ >> pids; exec sleep 600; }";
    let solver = dir.write_solver("s", &format!("{script}; {}", build_solver_script()));
    let command_line = format!("conquer mchess:8 --depth 4 {solver} -j 1 --keep-proofs -o out");
    let (mut random, mut call_count, mut previous_journal) =
        (Random::new(4, "kills"), 0, String::new());
    for kill_count in 1..=4 {
        call_count += 2 + random.next_below(3);
        dir.write("fatal", call_count.to_string());
        let child = dir.spawn(&command_line);
        dir.wait_for_pids(kill_count);
        send_signal(&child, [Signal::KILL, Signal::INT][kill_count % 4 / 3]);
        assert_ne!(wait_for_output(child).status, 0);
        let text = dir.read("out/ledger.jsonl");
        assert!(
            text.starts_with(&previous_journal) && text.lines().count() == call_count - kill_count
        );
        // Appends a partial journal line to simulate a kill during a write.
        dir.write(
            "out/ledger.jsonl",
            text.clone() + &text[..random.next_below(60)],
        );
        previous_journal = text;
    }
    assert_eq!(
        get_verdict(&dir, &command_line, 0),
        "unsat true constraints 16 0"
    );
    assert_eq!(dir.read("calls").len(), 16 + 4);
    dir.run("check mchess:8 out", 0);
    wait_until("all processes and temporary files are removed", || {
        dir.is_clean()
    });
}

#[test]
fn an_estimate_extrapolates_and_records_its_sample() {
    let dir = TestDir::for_solvers();
    let command_line = "conquer mchess:8 --depth 3 -o out";
    let output = dir.run_ok(&format!("{command_line} --estimate --samples 2 --json"));
    let records = parse_json_lines(&output);
    assert_eq!(
        select_columns(&records, &VERDICT_FIELDS),
        ["unknown false null 8 6"]
    );
    let [elapsed_seconds, remaining_seconds] =
        [&records[0], &records[0]["estimate"]].map(|record| &record["core_seconds"]);
    assert!(
        (remaining_seconds.as_f64().unwrap() / elapsed_seconds.as_f64().unwrap() - 3.0).abs()
            < 1e-6
    );
    dir.run(command_line, 0);
    assert_eq!(read_journal(&dir).len(), 8);
}

#[test]
fn a_stored_directory_is_checked_and_a_later_format_is_rejected() {
    let dir = TestDir::for_solvers();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/conquest");
    let command_line = format!("check mchess:4 '{fixture}'");
    assert!(get_verdict(&dir, &command_line, 0).starts_with("unsat true constraints"));
    dir.write("later/conquest.json", r#"{"format": 99}"#);
    dir.assert_rejects("conquer mchess:4 -o later", "upgrade it");
}

#[test]
fn a_cube_with_a_corrupt_proof_is_solved_again() {
    let dir = TestDir::for_solvers();
    let command_line = "conquer mchess:4 --depth 2 --keep-proofs -o out";
    // A new directory stores proof checksums; the legacy fixture does not.
    for is_stored in [false, true] {
        if is_stored {
            fs::remove_dir_all(dir.path("out")).unwrap();
            let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/conquest");
            let mut copy_command = std::process::Command::new("cp");
            assert!(
                copy_command
                    .args(["-R", fixture])
                    .arg(dir.path("out"))
                    .status()
                    .unwrap()
                    .success()
            );
            let journal = dir.read("out/ledger.jsonl");
            dir.run(command_line, 0);
            assert_eq!(dir.read("out/ledger.jsonl"), journal);
        }
        dir.run(command_line, 0);
        let line_count = read_journal(&dir).len();
        let proof = fs::read(dir.path("out/proofs/2.lrat.zst")).unwrap();
        dir.write("out/proofs/2.lrat.zst", &proof[..proof.len() / 2]);
        for _ in 0..2 {
            dir.run(command_line, 0);
            assert_eq!(
                select_columns(&read_journal(&dir)[line_count..], &["cube"]),
                ["2"]
            );
            dir.run("check mchess:4 out", 0);
        }
    }
}

#[test]
fn an_edited_journal_line_gives_no_verdict() {
    let dir = TestDir::for_solvers();
    let command_line = "conquer sat.cnf --depth 0 -o out";
    dir.run(command_line, 0);
    let original_journal = dir.read("out/ledger.jsonl");
    let edited_journal = original_journal.replace(r#""satisfied""#, r#""refuted","proof":null"#);
    let unchecksummed_journal = edited_journal.replace("checksum", "comment");
    for journal in [&edited_journal, &unchecksummed_journal] {
        dir.write("out/ledger.jsonl", journal);
        dir.assert_rejects(command_line, "line 1: the line does not match its checksum");
    }
    // Format 1 needs no checksum, but the model still contradicts the line.
    let plan = dir.read("out/conquest.json");
    dir.write(
        "out/conquest.json",
        plan.replace(r#""format": 2"#, r#""format": 1"#),
    );
    assert_unverified(&dir, command_line, "model.txt satisfies the formula");

    dir.write("out/conquest.json", plan);
    dir.write("out/ledger.jsonl", original_journal.replace('\n', " \r\n"));
    assert_eq!(get_verdict(&dir, command_line, 0), "sat true null 1 0");
}

#[test]
fn cubes_without_the_prefix_are_solved() {
    let dir = TestDir::for_solvers();
    dir.write("bare.cubes", " 1  9 0\n 1 -9 0\n-1  5 0\n-1 -5 0\n");
    let command_line = "conquer mchess:6 --cubes bare.cubes -o out";
    assert_eq!(
        get_verdict(&dir, command_line, 0),
        "unsat true constraints 4 0"
    );
}

#[test]
fn no_command_writes_into_a_directory_of_another_kind() {
    let dir = TestDir::for_solvers();
    let commands = [
        ("bench sat.cnf -s splr", "campaign"),
        ("conquer sat.cnf --depth 0", "cubes"),
        ("curate mchess:4 --between 0..60", "family"),
        ("gen mchess:4..6/2", "family"),
        ("fuzz -s splr --small --runs 1", "bugs"),
    ];
    for (owner_command, directory) in &commands[..3] {
        dir.run(&format!("{owner_command} -o {directory}"), 0);
        let files = dir.list_files(directory);
        for (command, _) in commands
            .iter()
            .filter(|(_, owned_directory)| owned_directory != directory)
        {
            dir.assert_rejects(
                &format!("{command} -o {directory}"),
                "is an output directory of",
            );
        }
        assert_eq!(dir.list_files(directory), files);
    }
}

#[test]
fn a_run_on_the_entire_formula_supersedes_unfinished_cubes() {
    let dir = TestDir::for_solvers();
    // The solver blocks on the full formula until a cube run starts, and hangs on every cube.
    dir.run("gen mchess:6 -o whole.cnf", 0);
    let script = "grep -qx \"$(grep ^p whole.cnf)\" \"$1\" || { echo $$ >> pids; exec sleep 600; }
        until [ -s pids ]; do sleep 0.01; done";
    let solver = dir.write_solver("s", &format!("{script}; {}", build_solver_script()));
    let command_line = format!("conquer mchess:6 {solver} -j 2 --timeout 600 --keep-proofs -o out");
    for command_line in [command_line.as_str(), "check mchess:6 out"] {
        assert_eq!(
            get_verdict(&dir, command_line, 0),
            "unsat true constraints 1 0"
        );
    }
    assert!(dir.read("out/cubes.icnf").lines().count() > 1);
    assert_unverified(&dir, "check domino:6x6 out", "another formula");

    fs::remove_file(dir.path("out/proofs/0.lrat.zst")).unwrap();
    assert_unverified(&dir, "check mchess:6 out", "cube 0");
    dir.run("conquer mchess:6 -o out", 0);
    assert_eq!(
        select_columns(&read_journal(&dir)[1..], &["cube", "solver"]),
        ["0 auto"]
    );
    dir.run("check mchess:6 out", 0);
    assert!(dir.is_clean());
}

#[test]
fn a_formula_that_auto_refutes_needs_no_cube() {
    let dir = TestDir::for_solvers();
    for command_line in ["conquer mchess:30 -j 2 -o out"; 2] {
        assert_eq!(
            get_verdict(&dir, command_line, 0),
            "unsat true constraints 1 0"
        );
    }
    assert!(!dir.path("out/partial-split.icnf").exists());
}

#[test]
fn an_interrupted_split_continues_from_its_checkpoint() {
    let dir = TestDir::for_solvers();
    let command_line = "conquer mchess:6 --depth 2 -o out";
    dir.run(command_line, 0);
    for file in ["out/cubes.icnf", "out/ledger.jsonl"] {
        fs::remove_file(dir.path(file)).unwrap();
    }
    dir.write("out/partial-split.icnf", "a 17 0\na -17 0\n");
    assert_eq!(
        get_verdict(&dir, command_line, 0),
        "unsat true constraints 4 0"
    );
    let cubes = dir.read("out/cubes.icnf");
    assert!(
        cubes
            .lines()
            .all(|cube| cube.replace('-', "").starts_with("a 17 ")),
        "{cubes}"
    );
    assert!(!dir.path("out/partial-split.icnf").exists());
}

#[test]
fn easy_cubes_of_a_large_formula_get_the_formulas_answer() {
    let dir = TestDir::for_solvers();
    dir.write("cubes", FOUR_CUBES);
    let padding = String::from_iter((4..50_004).map(|v| format!("{v} {} 0\n", v + 1)));
    // Each clause excludes one assignment to three variables. Only the last cube can have a model.
    for (clause_count, expected) in [(8, "unsat true clauses 4 0"), (7, "sat true null 4 0")] {
        let clauses = list_assignments(3).into_iter().rev().take(clause_count);
        let clauses = String::from_iter(clauses.map(|c| format!("{} {} {} 0\n", c[0], c[1], c[2])));
        dir.write(
            "f.cnf",
            format!("p cnf 50004 {}\n{padding}{clauses}", 50_000 + clause_count),
        );
        let command_line = format!("conquer f.cnf --cubes cubes -j 1 -o {clause_count}");
        assert_eq!(get_verdict(&dir, &command_line, 0), expected);
    }
}
