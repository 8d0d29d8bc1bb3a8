//! Tests of `curate` and of the bundled benchmark sets.

use std::io::{BufRead, BufReader};

use toughnut::Satisfiability::{Sat, Unsat};
use toughnut::curation::{bundled_set, bundled_set_names};
use toughnut::encoders::{Encoding, Manifest};

use super::TestDir;

fn read_manifest(dir: &TestDir, directory: &str) -> Manifest {
    Manifest::parse(&dir.read(&format!("{directory}/manifest.json"))).unwrap()
}

#[test]
fn a_curated_family_has_both_answers_verified_and_resumes() {
    let dir = TestDir::new();
    // Dominoes tile a square board exactly when its side is even.
    dir.run_ok("curate domino:2..7 --between 0..60 --count 4 -o set");
    let entries = read_manifest(&dir, "set").instances;
    let runs = Vec::from_iter(entries.iter().map(|entry| entry.verified.as_ref().unwrap()));
    let count_answers = |answer| runs.iter().filter(|run| run.answer == answer).count();
    assert_eq!([Sat, Unsat].map(count_answers), [2, 2]);
    assert!(runs.is_sorted_by_key(|run| run.time));
    for entry in &entries {
        let is_even = entry.spec.ends_with(['2', '4', '6']);
        assert_eq!(entry.expected, Some(if is_even { Sat } else { Unsat }));
    }
    let runs = dir.read("set/runs/results.jsonl");
    assert_eq!(runs.lines().count(), 6);

    dir.run_ok("gen mchess:4 -o set");
    dir.run_ok("curate domino:2..8 --between 0..60 --count 2 -o set");
    let resumed_runs = dir.read("set/runs/results.jsonl");
    assert!(resumed_runs.starts_with(&runs) && resumed_runs.lines().count() == 7);
    let mut files: Vec<_> = read_manifest(&dir, "set")
        .instances
        .into_iter()
        .map(|entry| entry.file)
        .collect();
    assert!(files.len() == 3 && files[0] == "mchess-4.cnf");
    files.extend(["manifest.json".to_owned(), "runs".to_owned()]);
    files.sort();
    assert_eq!(dir.list_files("set"), files);
}

#[test]
fn unverified_and_out_of_range_runs_are_not_selected() {
    let dir = TestDir::new();
    let output = dir.run("curate domino:2..3 --between 50..60 -o slow", 1);
    assert!(
        output.stderr.contains("only 0 took from 50 to 60 s"),
        "{}",
        output.stderr
    );
    let faulty_solver = dir.write_solver("liar", "echo s UNSATISFIABLE; exit 20");
    let output = dir.run(
        &format!("curate domino:2 {faulty_solver} --between 0..60 -o lies"),
        1,
    );
    assert!(output.stderr.contains("was rejected"), "{}", output.stderr);
    assert_eq!(read_manifest(&dir, "lies").instances, []);
    dir.assert_rejects(
        "curate domino:2 --between 9..1 -o set",
        "minimum above its maximum",
    );
    dir.assert_rejects("curate domino:2 --between 60 -o set", "such as 1..60");
}

#[test]
fn bundled_sets_keep_their_clauses_and_agree_with_mathematics() {
    for name in bundled_set_names() {
        let entries = bundled_set(name).unwrap().instances;
        assert!(entries.len() >= 20, "{name}");
        for entry in &entries {
            let encoding = Encoding::new(&entry.spec.parse().unwrap()).unwrap();
            assert_eq!(
                encoding.formula().gbd_hash(),
                entry.gbd_hash,
                "{}",
                entry.spec
            );
            let answer = entry.verified.as_ref().unwrap().answer;
            assert_eq!(entry.expected, Some(answer));
            assert_ne!(
                encoding.puzzle().unwrap().expected(),
                Some(answer == Unsat),
                "{}",
                entry.spec
            );
        }
    }
}

#[test]
fn gen_writes_a_bundled_set_with_its_verified_answers() {
    let dir = TestDir::new();
    dir.run_ok("gen coins-hard -o set");
    assert_eq!(
        read_manifest(&dir, "set"),
        bundled_set("coins-hard").unwrap()
    );
    dir.assert_rejects("gen coins-hard", "-o DIR");
}

#[test]
fn a_curated_directory_is_encoded_again_and_benchmarked() {
    let dir = TestDir::new();
    dir.write("a,b.txt", "..\n.X\n");
    dir.run_ok("curate domino:file=a,b.txt coins:3,at-most=min,card=adder --between 0..60 --count 2 -o set");
    std::fs::remove_file(dir.path("a,b.txt")).unwrap();
    dir.run_ok("gen set -o copy");
    assert_eq!(read_manifest(&dir, "copy"), read_manifest(&dir, "set"));
    assert!(dir.run_ok("count set").contains("a,b.txt: 0 solutions"));

    let output = dir.run("gen set --with card=sorter+modulo -o cards", 0);
    assert!(output.stderr.contains("does not apply to 1 of the 2"));
    dir.run_ok("gen coins:3,at-most=min,card=sorter+modulo -o typed");
    assert_eq!(read_manifest(&dir, "cards"), read_manifest(&dir, "typed"));
    dir.run_ok("gen coins:3 --with at-most=min --with card=sorter+modulo -o repeated");
    assert_eq!(
        read_manifest(&dir, "repeated"),
        read_manifest(&dir, "typed")
    );
    dir.assert_rejects("gen set --with crad=all -o never", "did you mean `card`?");
    dir.assert_rejects("gen set --with file=other -o never", "cannot be added");

    // `run_ok` asserts that the files in set/runs cause no warning.
    dir.run_ok("bench set --solver cadical -o runs");
    assert_eq!(dir.read_records("runs").len(), 2);
}

#[test]
fn info_tabulates_a_directory_and_trusts_no_run_on_other_clauses() {
    let dir = TestDir::new();
    dir.run_ok("curate domino:2..3 --between 0..60 --count 2 -o set");
    dir.run_ok("gen mchess:4 -o set");
    dir.write("set/domino-3x3.cnf", "p cnf 1 1\n1 0\n");
    let csv = dir.run_ok("info set --table csv");
    let prefixes = [
        "instance,variables,clauses,xors,answer,basis,solver,seconds,gbd_hash",
        "domino-2x2.cnf,4,8,0,sat,verified,cadical",
        "domino-3x3.cnf,1,1,0,sat,structure,,,",
        "mchess-4.cnf,24,60,0,unsat,mathematics,,,",
    ];
    assert!(
        csv.lines().count() == 4
            && csv
                .lines()
                .zip(prefixes)
                .all(|(line, prefix)| line.starts_with(prefix)),
        "{csv}"
    );
    assert_eq!(dir.run_ok("info set").lines().count(), 4);
    assert_eq!(
        dir.run_ok("info set --json")
            .matches(r#""basis":"verified""#)
            .count(),
        1
    );
    assert!(dir.run_ok("info set --table latex").contains(r"gbd\_hash"));
}

#[test]
fn info_continues_after_a_malformed_file() {
    let dir = TestDir::new();
    dir.run_ok("gen mchess:4 -o set/");
    dir.write("set/a.cnf", "p cnf 1 1\nword 0\n");
    dir.write("set/b.opb", "+1 x1 x2 >= 1 ;\n");
    let output = dir.run("info set", 2);
    assert!(output.stdout.contains("mchess-4.cnf"));
    assert!(output.stderr.contains("a.cnf") && output.stderr.contains("b.opb"));
}

#[test]
fn info_lists_a_bundled_set_unless_a_file_has_its_name() {
    let dir = TestDir::new();
    // Generating the entire set is slow, and closing the pipe ends the command.
    let (mut child, mut first_line) = (dir.spawn("info coins-hard --json"), String::new());
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut first_line).unwrap();
    drop(output);
    child.wait().unwrap();
    assert!(first_line.contains(r#""basis":"verified""#), "{first_line}");
    dir.write("coins-hard", "p cnf 1 1\n1 0\n");
    assert!(
        dir.run_ok("info coins-hard --json")
            .contains(r#""clauses":1,"#)
    );
}

const BUSY_LOOP: &str = "while :; do :; done";

fn list_specs(dir: &TestDir, directory: &str) -> Vec<String> {
    let entries = read_manifest(dir, directory).instances.into_iter();
    entries.map(|entry| entry.spec).collect()
}

#[test]
fn an_open_range_keeps_verified_timeouts_of_every_family() {
    let dir = TestDir::new();
    let solver = dir.write_solver("slow", BUSY_LOOP);
    let command = format!("curate pigeons:2..5 mchess:4..6/2 {solver} --between 0.05.. --count 4");
    let output = dir.run(&format!("{command} -o set"), 0);
    assert!(output.stdout.contains(">0.05 s"));
    let mut specs = list_specs(&dir, "set");
    specs.sort();
    assert_eq!(specs, ["mchess:4", "mchess:6", "pigeons:2", "pigeons:5"]);
    for entry in read_manifest(&dir, "set").instances {
        let run = entry.verified.unwrap();
        assert!(run.timed_out && run.answer == Unsat && run.verified_with.is_some());
    }
    let verifier = dir
        .write_solver("v", "exit 20")
        .replace("--solver", "--verify-with");
    dir.run(
        &format!("curate mchess:4 {solver} {verifier} --between 0.05.. -o none"),
        1,
    );
    assert_eq!(read_manifest(&dir, "none").instances, []);
    dir.assert_rejects(
        "curate mchess:4 --between 9.. --timeout 1 -o bad",
        "below the minimum",
    );
}

#[test]
fn unsolved_by_keeps_only_instances_on_which_the_filter_times_out() {
    let dir = TestDir::new();
    // The filter solver answers UNSAT on the 6-variable formula and crashes on the 12-variable one.
    dir.write(
        "filter.sh",
        format!("grep -q 'p cnf 6 ' \"$1\" && exit 20; grep -q 'p cnf 12 ' \"$1\" && exit 3; {BUSY_LOOP}"),
    );
    let command = "curate pigeons:2..5 --between 0..60 --count 2 --unsolved-by 'f=sh filter.sh {cnf}=0.2' -o set";
    for _ in 0..2 {
        dir.run(command, 0);
        let mut specs = list_specs(&dir, "set");
        specs.sort();
        assert_eq!(specs, ["pigeons:4", "pigeons:5"]);
        assert!(dir.read_records("set/runs/filter-f").len() <= 4);
    }
    dir.assert_rejects(
        "curate pigeons:2 --unsolved-by splr -o bad",
        "has no time limit",
    );
}

#[test]
fn a_shuffled_copy_keeps_its_answer_unless_the_source_has_changed() {
    let dir = TestDir::for_solvers();
    dir.run_ok("curate unsat.cnf random:9,clauses=9 --between 0..60 --count 2 -o set");
    let count_verified_rows = |directory: &str| {
        dir.run_ok(&format!("gen set --with shuffle=1..2 -o {directory}"));
        let table = dir.run_ok(&format!("info {directory} --table csv"));
        table.matches(",verified,").count()
    };
    assert_eq!(count_verified_rows("shuffled"), 4);
    for entry in read_manifest(&dir, "shuffled").instances {
        let run = entry.verified.unwrap();
        assert_eq!(run.answer == Unsat, entry.spec.contains("unsat.cnf"));
        assert!(entry.spec.starts_with(&run.measured_on.unwrap()));
    }
    dir.write("unsat.cnf", dir.read("sat.cnf"));
    assert_eq!(count_verified_rows("changed"), 2);
}

#[test]
fn info_sorts_its_table_by_measured_time() {
    let dir = TestDir::new();
    dir.run("curate pigeons:2..4 --between 0..60 --count 3 -o set", 0);
    let mut manifest = read_manifest(&dir, "set");
    manifest.instances.sort_by(|a, b| a.file.cmp(&b.file));
    for (entry, seconds) in manifest.instances.iter_mut().zip([30, 10, 20]) {
        entry.verified.as_mut().unwrap().time = std::time::Duration::from_secs(seconds);
    }
    dir.write(
        "set/manifest.json",
        serde_json::to_string(&manifest).unwrap(),
    );
    let table = dir.run_ok("info set --table csv");
    let files = Vec::from_iter(
        table
            .lines()
            .skip(1)
            .filter_map(|row| row.split(',').next()),
    );
    assert_eq!(files, ["pigeons-3.cnf", "pigeons-4.cnf", "pigeons-2.cnf"]);
}
