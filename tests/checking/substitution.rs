//! SR steps whose witness remaps the pivot, as satsuma writes them.

use super::TestDir;

#[test]
fn a_remapped_pivot_is_verified_in_every_mode() {
    let dir = TestDir::with_fixtures();
    for flags in ["", "--forward", "--threads 3"] {
        assert_eq!(
            dir.run_check(&format!("check php4.cnf pivot-remapped.dsr {flags}")),
            0
        );
    }
    assert!(
        dir.run_ok("check swap.cnf swap.dsr --derivation")
            .ends_with("s DERIVATION\n")
    );
    for proof_name in ["p.lsr", "p.dsr", "p.pbp"] {
        dir.run_ok(&format!(
            "check php4.cnf pivot-remapped.dsr --emit {proof_name}"
        ));
        assert_eq!(dir.run_check(&format!("check php4.cnf {proof_name}")), 0);
    }
}

#[test]
fn the_image_of_the_lemma_must_be_implied() {
    let dir = TestDir::with_fixtures();
    // The swap maps the lemma `1 2` to itself, and the negated lemma does not imply that image.
    dir.write("symmetric.cnf", "p cnf 2 1\n-1 -2 0\n");
    dir.write("invalid.dsr", "1 2 1 1 1 2 2 1 0\n");
    dir.write("invalid.lsr", "2 1 2 1 1 1 2 2 1 0 -1 1 -2 0\n");
    for proof in ["invalid.dsr", "invalid.lsr"] {
        let report = dir.run_json(&format!("check symmetric.cnf {proof} --derivation"));
        assert_eq!(report["derivation"], false);
        assert_eq!(
            report["rejection"]["against"],
            serde_json::json!([1, 2]),
            "{report}"
        );
    }
}

#[test]
fn a_trimmed_proof_has_no_group_for_a_clause_that_an_identity_pair_leaves_unchanged() {
    let dir = TestDir::with_fixtures();
    dir.write("f.cnf", "p cnf 3 4\n1 2 0\n1 -2 0\n-1 3 0\n-1 -3 0\n");
    dir.write("p.lsr", "5 1 1 1 1 1 0 -1 3 4 -5 1 2 0\n6 0 5 3 4 0\n");
    dir.run_ok("check f.cnf p.lsr --emit q.lsr");
    assert!(dir.read("q.lsr").starts_with("5 1 1 1 1 1 0 -5 1 2 0\n"));
}

#[test]
fn a_hint_group_may_name_the_lemma() {
    let dir = TestDir::with_fixtures();
    dir.write("symmetric.cnf", "p cnf 2 1\n1 2 0\n");
    dir.write("valid.lsr", "2 1 1 1 1 2 2 1 0 -1 1 -2 1 0\n");
    assert!(
        dir.run_ok("check symmetric.cnf valid.lsr --derivation")
            .ends_with("s DERIVATION\n")
    );
}
