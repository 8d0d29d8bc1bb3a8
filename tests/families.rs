//! Tests of `--family`, which generates a spec's constraints with a user-defined command.

use crate::support::{TestDir, parse_json_lines, select_columns};

/// Prints "at least `$2` and at most 2 of `$1` variables", and logs its arguments.
const GENERATOR: &str = r#"echo "$*" >> calls.log
sum=$(seq -f '+1 x%g' -s ' ' "$1")
echo "$sum >= $2 ;"; echo "$sum <= 2 ;""#;
const FAMILY: &str = "--family 'count2=sh count.sh {n} {min} {seed}'";

fn create_directory() -> TestDir {
    let dir = TestDir::for_solvers();
    dir.write("count.sh", GENERATOR);
    dir
}

#[test]
fn ranges_seeds_and_encoding_keys_apply() {
    let dir = create_directory();
    let command =
        format!("certify count2:5,card=sorter,MIN=2..3,seed=7 count2:4,min=1 {FAMILY} --json");
    assert_eq!(
        select_columns(
            &parse_json_lines(&dir.run_ok(&command)),
            &["instance", "status", "verified"]
        ),
        [
            "count2:4,min=1,seed=0 sat true",
            "count2:5,min=2,card=sorter,seed=7 sat true",
            "count2:5,min=3,card=sorter,seed=7 unsat true",
        ]
    );
    assert_eq!(dir.read("calls.log"), "5 2 7\n5 3 7\n4 1 0\n");
}

#[test]
fn each_output_format_is_detected() {
    let dir = TestDir::for_solvers();
    for (text, status) in [
        ("p cnf 1 2\n1 0\n-1 0\n", "unsat"),
        ("p knf 2 2\nk 2 1 2 0\n-1 0\n", "unsat"),
        ("3 1 0\nh -1 0\n", "sat"),
        ("+2 a +1 b >= 3 ;\n", "sat"),
    ] {
        dir.write("input", text);
        let output = dir.run_ok("certify copy:path=input --family 'copy=cat {path}' --json");
        assert_eq!(parse_json_lines(&output)[0]["status"], status, "{text}");
    }
}

#[test]
fn parameter_values_stay_text() {
    let dir = TestDir::for_solvers();
    dir.write("echo.sh", "printf '%s|' \"$@\" > arguments; echo p cnf 0 0");
    let family = "--family 'echo=sh echo.sh -v={value} {n}'";
    let value = "A b; $(touch x) {n} {cnf} ../*";
    dir.run_ok(&format!("gen 'echo:3,value={value}' {family}"));
    assert_eq!(dir.read("arguments"), format!("-v={value}|3|"));
    dir.run_ok(&format!("gen echo:3,value=0.5+0-5 {family} -o out"));
    assert_eq!(dir.list_files("out").len(), 3);
}

#[test]
fn generated_files_never_run_the_command() {
    let dir = create_directory();
    dir.run_ok(&format!("gen count2:4..5,min=3 {FAMILY} -o out"));
    assert!(
        dir.read("out/manifest.json")
            .contains("count2:5,min=3,seed=0")
    );
    dir.write("calls.log", "");
    dir.write(
        "claim.cnf",
        "c toughnut spec count2:4,min=3\np cnf 1 1\n1 0\n",
    );
    dir.run_ok("certify out");
    dir.run_ok(&format!("certify out claim.cnf {FAMILY}"));
    dir.assert_rejects("gen out -o copy", "unknown family `count2`");
    assert_eq!(dir.read("calls.log"), "");
    dir.run_ok(&format!("gen out --with card=adder {FAMILY} -o copy"));
}

#[test]
fn campaigns_resume_only_with_the_same_generator() {
    let dir = create_directory();
    std::fs::create_dir(dir.path("study")).unwrap();
    dir.write("study/count.txt", GENERATOR);
    dir.write(
        "study/plan.toml",
        "family = 'count2=sh count.txt {n} {min}'\ninstances = 'count2:4..6,min=3'\nsolvers = 'cadical'",
    );
    dir.run("bench study/plan.toml -o runs", 0);
    assert!(
        !dir.run("bench study/plan.toml -o runs", 0)
            .stdout
            .contains("XOR")
    );
    assert_eq!(dir.read("study/calls.log").lines().count(), 3);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["answer", "verified"]),
        ["unsat true"; 3]
    );
    dir.write("study/count.txt", GENERATOR.replace("<= 2", "<= 3"));
    dir.assert_rejects(
        "bench study/plan.toml -o runs",
        "the family count2 has changed",
    );
}

#[test]
fn invalid_families_are_rejected() {
    let dir = create_directory();
    dir.write("clock.sh", "echo >> calls; echo p cnf $(wc -l < calls) 0");
    for (arguments, expected) in [
        (
            "ab:3 --family 'ab=sh count.sh {n} {min}'",
            "min= is missing",
        ),
        (
            "ab:3,max=1 --family 'ab=sh count.sh {n} 1'",
            "unknown ab key",
        ),
        ("ab:3 --family 'ab=sh count.sh 3 1'", "has no {n}"),
        (
            "ab:3 --family 'ab=sh count.sh {n} {order}'",
            "{order} is reserved",
        ),
        (
            "mchess:3 --family 'mchess=sh count.sh {n}'",
            "a built-in family",
        ),
        ("ab:3 --family 'ab=./absent {n}'", "absent"),
        ("ab:3 --family 'ab=false {n}'", "exited with status 1"),
        (
            "ab:3 --family 'ab=echo text {n}'",
            "the generator's output for `ab:3`",
        ),
        (
            "ab:3 --family 'ab=sh clock.sh {n}' -o out/",
            "different constraints",
        ),
    ] {
        dir.assert_rejects(&format!("gen {arguments}"), expected);
    }
}

#[test]
#[ignore = "needs CNFgen"]
fn peers_cnfgen_families_have_their_known_answers() {
    let dir = TestDir::for_solvers();
    for (spec, command, status) in [
        ("4,holes=3", "cnfgen php {n} {holes}", "unsat"),
        ("4,holes=4", "cnfgen -of opb php {n} {holes}", "sat"),
        ("5", "cnfgen op {n}", "unsat"),
        ("6", "cnfgen ram 3 3 {n}", "unsat"),
        ("8", "cnfgen vdw {n} 3 3", "sat"),
        (
            "8,seed=2",
            "cnfgen --seed {seed} tseitin randomodd gnd {n} 3",
            "unsat",
        ),
    ] {
        let output = dir.run_ok(&format!(
            "certify peer:{spec} --family 'peer={command}' --json"
        ));
        assert_eq!(parse_json_lines(&output)[0]["status"], status, "{command}");
    }
}
