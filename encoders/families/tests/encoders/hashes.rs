//! The same spec gives the same clauses in every release. No line of `pinned.tsv` may ever change.

use crate::encode_spec;

#[test]
fn mutilated_boards_are_the_sat_competitions_files() {
    assert_eq!(
        encode_spec("mchess:15").formula().gbd_hash(),
        "ec84eecb124c63d4757e083dd0e5a9ff"
    );
    assert_eq!(
        encode_spec("mchess:16").formula().gbd_hash(),
        "8704094951693f99fd21403a039c8131"
    );
}

#[test]
fn released_formulas_keep_their_hashes() {
    for line in include_str!("pinned.tsv").lines() {
        let (hash, spec) = line.split_once('\t').unwrap();
        assert_eq!(encode_spec(spec).formula().gbd_hash(), hash, "{spec}");
    }
}
