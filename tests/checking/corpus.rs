//! Third-party formulas and proofs, from the directory that `TOUGHNUT_CORPUS` names.
//! Except in `veripb`, each formula is unsatisfiable and is refuted by the proofs with its stem.

use std::fs;
use std::io::Read;

use toughnut::cnf::{Input, Strictness};
use toughnut::encoders::Source;
use toughnut_checker::check_instance_proof;
use toughnut_common::Random;
use toughnut_verifier::{Options, Verdict};

use super::TestDir;
use super::veripb_rules::mutate_proof;

fn list_corpus(directory: &str) -> Vec<String> {
    let corpus = std::env::var("TOUGHNUT_CORPUS").expect("TOUGHNUT_CORPUS names the corpus");
    let entries = fs::read_dir(fs::canonicalize(corpus).unwrap().join(directory)).unwrap();
    let paths: Vec<_> = entries
        .map(|entry| entry.unwrap().path().display().to_string())
        .collect();
    assert!(!paths.is_empty());
    paths
}

#[test]
#[ignore = "needs the corpus"]
fn every_proof_verifies_and_so_does_its_trimmed_form() {
    let dir = TestDir::new();
    let files = ["drat", "lrat", "pr", "sr"].map(list_corpus).concat();
    for formula in files.iter().filter(|file| file.ends_with(".cnf")) {
        let stem = formula.trim_end_matches("cnf");
        let is_proof = |file: &&String| file.starts_with(stem) && *file != formula;
        assert!(files.iter().any(|file| is_proof(&file)));
        for proof in files.iter().filter(is_proof) {
            // Skips `--forward` for proofs with invalid non-core steps, which dpr-trim rejects.
            let first_mode = usize::from(proof.contains("/pr/mchess"));
            for flags in &["--forward", "--threads 1", "--emit hinted"][first_mode..] {
                let status = dir.run_check(&format!("check '{formula}' '{proof}' {flags}"));
                assert_eq!(status, 0, "{proof} {flags}");
            }
            dir.run_ok(&format!("check '{formula}' hinted"));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_sr_proofs_of_satsuma_verify_and_so_do_their_trimmed_forms() {
    let (dir, files) = (TestDir::new(), list_corpus("satsuma"));
    let proofs = files.iter().filter_map(|file| {
        let (stem, _) = file.rsplit_once(".dsr").or(file.rsplit_once(".lsr"))?;
        let formula = files
            .iter()
            .find(|file| file.starts_with(&format!("{stem}.cnf")));
        Some((formula.unwrap(), file))
    });
    let proofs = Vec::from_iter(proofs);
    assert!(proofs.len() > 5);
    for (formula, proof) in proofs {
        for flags in ["", "--forward", "--emit hinted"] {
            let status = dir.run_check(&format!("check '{formula}' '{proof}' {flags}"));
            assert_eq!(status, 0, "{proof} {flags}");
        }
        dir.run_ok(&format!("check '{formula}' hinted"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_formulas_are_refuted_and_checked() {
    for (directory, solver) in [
        ("speed", "cadical"),
        ("competition", "structural"),
        ("pr", "structural"),
    ] {
        for formula in list_corpus(directory)
            .iter()
            .filter(|file| file.ends_with(".cnf"))
        {
            let report = TestDir::new().run_json(&format!("certify '{formula}' --solver {solver}"));
            assert_eq!(report["status"], "unsat", "{report}");
            assert_eq!(report["verified"], true, "{report}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn third_party_boards_are_refuted_without_new_variables() {
    let mut boards = ["competition", "pr"].map(list_corpus).concat();
    // The mixed boards require only one colour to be covered, so they have no staircases.
    boards.retain(|file| {
        file.contains("/mchess") && file.ends_with(".cnf") && !file.contains("-mixed-")
    });
    assert!(!boards.is_empty());
    for board in boards {
        TestDir::new().run_ok(&format!(
            "certify '{board}' --solver 'structural --no-new-variables'"
        ));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_xlrup_proofs_of_cryptominisat_refute_the_constraints() {
    let (directory, files) = (TestDir::new(), list_corpus("xor"));
    let proofs = Vec::from_iter(files.iter().filter(|file| file.contains(".xlrup")));
    assert!(proofs.len() > 10);
    for proof in proofs {
        let (stem, _) = proof.rsplit_once(".xlrup").unwrap();
        let formula = format!("{}.cnf.xz", stem.trim_end_matches(".elaborated"));
        // The copy has no extension, so the format must be detected from the content.
        fs::copy(proof, directory.path("proof")).unwrap();
        let report = directory.run_json(&format!("check '{formula}' proof"));
        assert_eq!(report["refutes"], "constraints", "{proof}: {report}");
        assert_eq!(report["format"], "xlrup", "{proof}");
    }
}

/// Returns each VeriPB proof of the corpus that is at most `max_bytes` long, with its formula's path.
fn read_veripb_proofs(max_bytes: u64) -> Vec<(String, String)> {
    let paths = ["veripb", "satsuma"].map(list_corpus).concat();
    let mut proofs = Vec::from_iter(paths.iter().filter_map(|path| {
        let formula = match path.rsplit_once(".pbp")? {
            (stem, "") => format!("{stem}.opb"),
            (stem, _) => format!("{stem}.cnf"),
        };
        let mut proof = String::new();
        let input = Input::open(path).unwrap().into_reader().unwrap();
        input.take(max_bytes).read_to_string(&mut proof).unwrap();
        ((proof.len() as u64) < max_bytes).then_some((formula, proof))
    }));
    proofs.sort();
    proofs
}

#[test]
#[ignore = "needs the corpus"]
fn veripb_proofs_have_the_recorded_verdicts() {
    let dir = TestDir::new();
    let answers = list_corpus("veripb")
        .into_iter()
        .find(|path| path.ends_with("answers.tsv"));
    let answers = fs::read_to_string(answers.unwrap()).unwrap();
    for (formula, proof) in read_veripb_proofs(u64::MAX) {
        let name = formula.rsplit('/').next().unwrap().replace(".opb", "\t");
        let answer = answers.lines().find_map(|line| line.strip_prefix(&name));
        dir.write("p.pbp", proof);
        let output = dir.capture_output(&format!("check '{formula}' p.pbp --derivation"));
        let expected_lines: &[_] = match answer.unwrap_or("s VERIFIED UNSATISFIABLE") {
            "rejected" => &["s NOT VERIFIED"],
            "s VERIFIED UNSATISFIABLE" => &["s VERIFIED"],
            "s VERIFIED SATISFIABLE" => &["s VERIFIED SATISFIABLE"],
            "s VERIFIED NO CONCLUSION" => &["s DERIVATION", "s VERIFIED"],
            answer if answer.contains("BOUNDS") => &["s VERIFIED BOUNDS"],
            _ => {
                assert!(output.stderr.contains("an output guarantee"), "{formula}");
                continue;
            }
        };
        let status_line = output.stdout.lines().last().unwrap_or_default();
        assert!(
            expected_lines.contains(&status_line),
            "{formula}: {}{}",
            output.stdout,
            output.stderr
        );
    }
}

#[test]
#[ignore = "needs the corpus and veripb"]
fn veripb_agrees_on_corrupt_proofs() {
    let mutant_count = std::env::var("TOUGHNUT_SEEDS").map_or(1000, |count| count.parse().unwrap());
    let (dir, mut random) = (TestDir::new(), Random::new(1, "corrupt proofs"));
    let (mut proofs, mut verdict_counts, mut disagreements) =
        (read_veripb_proofs(290_000), [0; 2], Vec::new());
    proofs.retain(|(_, proof)| proof.contains("output NONE"));
    let mut options = Options::default();
    (options.derivation, options.threads) = (true, 1.try_into().ok());
    for (formula, proof) in &proofs {
        let source = Source::File(formula.into());
        let instance = source
            .load_lenient_opb()
            .unwrap_or_else(|| source.load(Strictness::Strict).unwrap());
        for _ in 0..usize::div_ceil(mutant_count, proofs.len()) {
            let mutant = mutate_proof(proof, &mut random);
            dir.write("p.pbp", &mutant);
            let report = check_instance_proof(
                &instance,
                Input::from_bytes("p.pbp", mutant.clone()),
                &options,
            );
            let verdict = report.map(|report| report.verdict);
            let is_valid = !matches!(verdict, Err(_) | Ok(Verdict::Rejected(_)));
            let (is_accepted, output) = dir.try_checker(&format!("veripb {formula} p.pbp"));
            verdict_counts[usize::from(is_valid)] += 1;
            if is_valid != is_accepted {
                let changed_line = mutant
                    .lines()
                    .zip(proof.lines())
                    .find(|(new, old)| new != old);
                disagreements.push(format!(
                    "{formula}: {changed_line:?}\n{verdict:?}\n{output}"
                ));
            }
        }
    }
    println!("{verdict_counts:?} mutants were rejected and accepted");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(
        verdict_counts
            .iter()
            .all(|&count| count > mutant_count / 20)
    );
}
