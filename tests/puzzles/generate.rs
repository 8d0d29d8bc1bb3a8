use std::path::Path;

use toughnut::Satisfiability;
use toughnut::cnf::Strictness;
use toughnut_files::{FamilyDirectory, Instance, Manifest};

use super::TestDir;

/// Reads the directory's manifest, and verifies each entry against its file.
fn verify_manifest(directory: &Path) -> Manifest {
    let manifest =
        Manifest::parse(&std::fs::read_to_string(directory.join("manifest.json")).unwrap())
            .unwrap();
    for entry in &manifest.instances {
        let instance = Instance::load(directory.join(&entry.file), Strictness::Strict).unwrap();
        let size = instance.formula.size();
        assert_eq!(
            (size.variables, size.clauses, size.xors),
            (entry.variables, entry.clauses, entry.xors)
        );
        assert_eq!(instance.formula.gbd_hash(), entry.gbd_hash);
        assert_eq!(
            instance.encoding.expect(&entry.file).spec().to_string(),
            entry.spec
        );
    }
    manifest
}

fn list_answers(manifest: &Manifest) -> Vec<Option<Satisfiability>> {
    manifest
        .instances
        .iter()
        .map(|entry| entry.expected)
        .collect()
}

#[test]
fn one_instance_goes_to_standard_output_or_a_file() {
    let dir = TestDir::new();
    let dimacs = "c toughnut spec domino:1x3\np cnf 2 4\n1 0\n1 2 0\n-1 -2 0\n2 0\n";
    assert_eq!(dir.run_ok("gen domino:1x3"), dimacs);
    assert_eq!(dir.run_ok("gen domino:1x3 -o -"), dimacs);
    assert_eq!(dir.run_ok("gen domino:1x3 -o 'ä b.cnf'"), "");
    assert_eq!(dir.read("ä b.cnf"), dimacs);
    dir.run_ok("gen domino:1x3 -o a.cnf.gz");
    assert!(
        std::fs::read(dir.path("a.cnf.gz"))
            .unwrap()
            .starts_with(&[0x1f, 0x8b])
    );
}

#[test]
fn a_family_gets_a_manifest_that_later_commands_add_to() {
    let dir = TestDir::new();
    dir.run_ok("gen mchess:15..16 -o deep/family --compress zst");
    dir.run_ok("gen coins:3x3 coins:3,odd=red coins:3x3,odd=black,xor=native -o deep/family");
    dir.run_ok("gen coins:3x3 -o deep/family");
    let files = [
        "coins-3x3.cnf",
        "coins-3x3_odd-black_xor-native.cnf",
        "manifest.json",
        "mchess-15.cnf.zst",
        "mchess-16.cnf.zst",
    ];
    assert_eq!(dir.list_files("deep/family"), files);
    let manifest = verify_manifest(&dir.path("deep/family"));
    assert_eq!(
        manifest.instances[1].gbd_hash,
        "8704094951693f99fd21403a039c8131"
    );
    assert_eq!(
        list_answers(&manifest),
        [
            Satisfiability::Unsat,
            Satisfiability::Unsat,
            Satisfiability::Unsat,
            Satisfiability::Sat
        ]
        .map(Some)
    );
}

#[test]
fn boards_with_similar_names_get_files_of_their_own() {
    let dir = TestDir::new();
    dir.write("a b", "..");
    dir.write("a-b", "...");
    dir.run_ok("gen 'domino:file=a b' domino:file=a-b -o out/");
    assert_eq!(
        list_answers(&verify_manifest(&dir.path("out"))),
        [Some(Satisfiability::Sat), Some(Satisfiability::Unsat)]
    );
}

#[test]
fn the_first_releases_files_are_still_read() {
    let manifest =
        verify_manifest(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/generated"));
    let (sat, unsat) = (Some(Satisfiability::Sat), Some(Satisfiability::Unsat));
    assert_eq!(
        list_answers(&manifest),
        [unsat, sat, unsat, sat, None, unsat]
    );
}

#[test]
fn stored_curated_families_and_richer_formats_are_still_read() {
    let stored_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    let curated_manifest = verify_manifest(&stored_directory.join("curated"));
    let runs = curated_manifest
        .instances
        .iter()
        .flat_map(|entry| &entry.verified);
    assert!(
        runs.map(|run| run.answer)
            .eq([Satisfiability::Sat, Satisfiability::Unsat])
    );

    let (dir, directory) = (TestDir::new(), stored_directory.join("exported"));
    let family = FamilyDirectory::read(&directory).unwrap();
    let entries = family.manifest.instances.iter();
    let optima: Vec<_> = entries.clone().filter_map(|entry| entry.optimum).collect();
    assert_eq!(optima, [0, 0]);
    assert_eq!(family.specs.len(), 4);
    for spec in &family.specs {
        assert_eq!(spec.drawing().unwrap(), ". . X\n");
    }
    dir.write("model", "v 1 -2 -3 -4 -5 0\n");
    dir.write("plan", "(lay r1c1 r1c2)\n");
    for (entry, answer) in entries.zip(["model", "model", "model", "plan"]) {
        let mut check_command = dir.build_assert_command(&format!("check --model {answer}"));
        check_command
            .arg(directory.join(&entry.file))
            .assert()
            .success();
    }
}

#[test]
fn a_rejected_command_modifies_no_files() {
    let dir = TestDir::new();
    dir.write("board.txt", "..\n..\n");
    dir.write("ragged.txt", "..\n.\n");
    dir.write("manifest.json", "{\"mine\": true}");
    for (command_line, message) in [
        ("gen mchess:99999999999 -o board.txt", "the limit is"),
        ("gen mchess:4 tour:1000 -o out", "the limit is 500000000"),
        ("gen coins:1000,at-most=400000", "the limit is 500000000"),
        (
            "gen domino:file=board.txt -o ./board.txt",
            "also uses that file",
        ),
        ("gen domino:file=ragged.txt", "ragged.txt`: line 2"),
        ("gen board.txt", "takes a spec"),
        ("gen mchess:4..6", "-o DIR"),
        ("gen mchess:4..6 -o all.cnf", "-o DIR"),
        (
            "gen mchess:4 -o one.cnf --compress xz",
            "--compress is for a directory",
        ),
        (
            "gen mchess:4 -o missing/one.cnf",
            "cannot write missing/one.cnf",
        ),
        ("gen mchess:4..6 -o board.txt", "cannot write board.txt"),
        ("gen mchess:4 -o .", "not a toughnut manifest"),
    ] {
        dir.assert_rejects(command_line, message);
    }
    assert_eq!(
        dir.list_files(""),
        ["board.txt", "manifest.json", "ragged.txt"]
    );
    assert_eq!(dir.read("board.txt"), "..\n..\n");
}

#[cfg(target_os = "linux")]
#[test]
fn seven_million_clauses_stream_within_64_mib_and_a_full_disk_is_reported() {
    let script = r#"ulimit -d 65536 && "$0" gen mchess:1000 | tail -n 2"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_toughnut")])
        .output()
        .unwrap();
    // The last two clauses rule out the dominoes on the bottom right corner.
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "-999000 0\n-1998000 0\n"
    );
    TestDir::new().assert_rejects("gen mchess:100 -o /dev/full", "No space left");
}

#[test]
fn random_clauses_are_uniform_and_seeded() {
    let dir = TestDir::new();
    let text = dir.run_ok("gen random:5,clauses=8000,seed=1");
    let mut counts = std::collections::HashMap::new();
    for clause in text.lines().skip(2) {
        *counts.entry(clause).or_insert(0) += 1;
    }
    // There are 10 variable triples with 8 sign patterns each; a clause occurs 100 ± 10 times.
    assert!(counts.len() == 80 && counts.values().all(|count| (55..145).contains(count)));
    assert!(text.contains("\np cnf 5 8000\n"));
    assert!(
        !dir.run_ok("gen random:5,clauses=8000,seed=2")
            .ends_with(&text[100..])
    );
    let answers = dir.run_ok("certify random:30,clauses=30..330/300 --json");
    assert_eq!(
        crate::support::select_columns(&crate::support::parse_json_lines(&answers), &["status"]),
        ["sat", "unsat"]
    );
    dir.assert_rejects("gen random:2,clauses=1", "the width is 3");
    dir.assert_rejects("gen random:9", "clauses= is missing");
    dir.assert_rejects("count random:9,clauses=1", "is not a puzzle");
}
