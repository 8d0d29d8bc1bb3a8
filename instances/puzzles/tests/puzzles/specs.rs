use proptest::prelude::*;
use toughnut_puzzles::{Spec, Square};

use crate::build_puzzle;

fn expand_spec(text: &str) -> Vec<String> {
    Spec::expand(text)
        .unwrap()
        .iter()
        .map(Spec::to_string)
        .collect()
}

#[test]
fn the_canonical_text_drops_defaults_and_orders_keys() {
    for (input, canonical) in [
        (
            " MCHESS: 8 X 8 , Shuffle = 07, AMO=Bitwise,",
            "mchess:8,amo=bitwise,shuffle=7",
        ),
        ("mchess:8×10,encoding=edge", "mchess:8x10"),
        (
            "coins:8,xor=direct,odd=red,at_most=3",
            "coins:8x8,at-most=3",
        ),
        (
            "tile:8x8x1,remove=C3,piece=i3",
            "tile:8x8,piece=I3,remove=c3",
        ),
        (
            "coins:4,card=Sorter,at-most=MIN + 0,order=rows",
            "coins:4x4,at-most=min,card=sorter",
        ),
        (
            "coins:4,at-least=max + 1,symmetry=none",
            "coins:4x4,at-least=max+1",
        ),
        ("tile:4,piece=t4 + l4", "tile:4x4,piece=L4+T4"),
        ("domino:4,tatami=no", "domino:4x4"),
        ("Pigeons: 07", "pigeons:7"),
        ("matching:3", "matching:3x3"),
        ("tour:3,amo=sequential", "tour:3x3"),
        ("tour:3,amo=pairwise", "tour:3x3,amo=pairwise"),
    ] {
        assert_eq!(expand_spec(input), [canonical]);
        assert_eq!(expand_spec(canonical), [canonical]);
    }
}

#[test]
fn ranges_multiply_and_the_last_varies_fastest() {
    assert_eq!(
        expand_spec("mchess:10..15/2"),
        ["mchess:10", "mchess:12", "mchess:14"]
    );
    assert_eq!(
        expand_spec("coins:1..2x3..4"),
        ["coins:1x3", "coins:1x4", "coins:2x3", "coins:2x4"]
    );
    assert_eq!(
        expand_spec("mchess:4,shuffle=1..2"),
        ["mchess:4,shuffle=1", "mchess:4,shuffle=2"]
    );
    assert_eq!(
        expand_spec("mchess:4,shuffle=18446744073709551614..18446744073709551615").len(),
        2
    );
    assert!(
        "mchess:4..6"
            .parse::<Spec>()
            .unwrap_err()
            .to_string()
            .contains("3 instances")
    );
}

#[test]
fn choice_lists_expand_like_ranges() {
    assert_eq!(
        expand_spec("mchess:4..6/2,amo=pairwise+product"),
        [
            "mchess:4",
            "mchess:4,amo=product",
            "mchess:6",
            "mchess:6,amo=product"
        ]
    );
    assert_eq!(
        expand_spec("coins:4,at-most=3,card=ALL,order=all").len(),
        5 * 3
    );
    assert_eq!(
        expand_spec("domino:4,tatami=all"),
        ["domino:4x4", "domino:4x4,tatami=yes"]
    );
}

#[test]
fn chess_ranks_count_from_the_bottom() {
    assert_eq!(
        build_puzzle("domino:8x10,remove=d6"),
        build_puzzle("domino:8x10,remove=r3c4")
    );
    assert!(
        !build_puzzle("domino:8x20,remove=r3")
            .board()
            .unwrap()
            .contains(Square::new(5, 17))
    );
    assert_eq!(
        build_puzzle("mchess:8"),
        build_puzzle("domino:8,remove=a8+h1")
    );
}

#[test]
fn specs_are_distinguished_from_paths() {
    assert!(
        ["mchess:8", "mches:8", "mchess", "coins:"]
            .iter()
            .all(|text| Spec::is_spec(text))
    );
    assert!(
        !["-", "a.cnf", "./mchess:8", "runs/a:b.cnf", "C:a.cnf"]
            .iter()
            .any(|text| Spec::is_spec(text))
    );
}

#[test]
fn invalid_specs_are_rejected_with_their_cause() {
    for (spec, message) in [
        ("mches:8", "did you mean `mchess`?"),
        ("mchess", "the size is missing"),
        (
            "mchess:eight",
            "must be a non-negative integer, got `eight`",
        ),
        ("mchess:-8", "must be a non-negative integer"),
        ("mchess:0", "at least 1"),
        ("mchess:1", "no two corners"),
        ("mchess:4x4x4", "at most 2 sides"),
        ("mchess:99999999999", "the limit is 25000000 squares"),
        ("mchess:99999999999999999999999", "too large"),
        ("mchess:2..99999999999", "the limit is 100000 instances"),
        (
            "mchess:8,shuffle=0..18446744073709551615",
            "the limit is 100000 instances",
        ),
        ("mchess:8..4", "ends before its start"),
        ("mchess:4..8/0", "step"),
        ("mchess:8,encodng=edge", "did you mean `encoding`?"),
        ("mchess:8,xor=chain", "unknown mchess key `xor`"),
        ("mchess:8,amo=mix", "did you mean `mixed`?"),
        ("mchess:8,amo=bitwise,amo=bitwise", "specified twice"),
        ("mchess:8,amo=", "no value"),
        ("mchess:8,bitwise", "key=value"),
        ("mchess:8,seed=1", "seed= only affects"),
        ("mchess:8\np cnf", "control character"),
        ("coins:4,at-least=5,at-most=4", "exceeds at-most=4"),
        ("domino:8,remove=i1", "`i1` is off the 8x8 board"),
        ("domino:8,remove=a9", "`a9` is off the 8x8 board"),
        ("domino:8,remove=r0c1", "`r0c1` is off"),
        ("domino:8,remove=11", "`11` is not a square"),
        ("domino:8,remove=a1+r8c1", "r8c1 is removed twice"),
        ("domino:8,remove=a1,b1", "with `+`"),
        ("domino:2,holes=5", "exceeds the 4 squares"),
        ("domino:3,hole-pairs=5", "at most 4"),
        ("domino:8,file=board.txt", "not both"),
        ("domino:file=no such file", "cannot read"),
        ("tile:8", "needs a piece"),
        ("tile:8,piece=Q4", "unknown piece `Q4`"),
        ("tile:8,piece=3", "written 2x3"),
        ("tile:8,piece=999x999", "squares in a piece"),
        ("tour:4,from=a1,to=a1", "an earlier step uses that square"),
        ("tour:4,from=a1,remove=a1", "that square is removed"),
        ("tour:4,from=a1+a2", "one square"),
        ("tour:1,remove=a1", "at least one square"),
        ("mchess:8,amo=ladder+prodcut", "did you mean `product`?"),
        ("mchess:8,amo=ladder+", "unknown amo= value ``"),
        ("coins:4,card=sorter", "encodes a bound"),
        ("domino:4,tatami=yes,card=sorter", "encodes a bound"),
        ("coins:4,cut=2", "at least 3"),
        ("coins:4,cut=17", "at most 16"),
        ("coins:4,plant=2,odd=red", "odd= does not apply"),
        ("coins:4,holes=1,free=16", "exceeds the board's 15 squares"),
        ("coins:4,at-most=minimum", "or min or max"),
        ("coins:4,at-most=é", "or min or max"),
        ("coins:4,at-most=min-", "must be a non-negative integer"),
        ("coins:4,at-most=min-99", "cannot be negative"),
        ("coins:3,odd=black,at-most=min", "has no solution"),
        ("domino:2,monomers=5", "exceeds the board's 4 squares"),
        ("tile:4,piece=L4+l4", "specified twice"),
        ("pigeons:0", "at least 1 hole"),
        ("pigeons:3x4", "one number"),
        ("pigeons:99999999999", "the limit is"),
        ("matching:3x4,edges=13", "at most 12"),
        ("matching:3x4,seed=1", "seed= only affects"),
        ("tseitin:5,degree=3", "make either number even"),
        ("tseitin:4", "less than the number of vertices"),
    ] {
        let error = Spec::expand(spec).expect_err(spec).to_string();
        assert!(error.contains(message), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_accepted_spec_round_trips_and_explains(
        text in "(mchess|coins|domino|tile|tour|pigeons|matching|tseitin):[0-4](x[0-4]){0,2}(,(remove|from|to)=([a-e][0-4]|r[0-4]c[0-4]|é)|,(holes|hole-pairs|at-most|at-least|seed|free|plant|monomers|edges|degree)=[0-9]|,at-most=(min|max)-1|,(tatami|closed)=yes|,piece=(L3|T4|1x2|1x1|2x1x2|L3\\+I4)|,wrap=torus|,odd=(black|either)){0,3}"
    ) {
        if let Ok(spec) = text.parse::<Spec>() {
            let reparsed: Spec = spec.to_string().parse().unwrap();
            prop_assert_eq!(reparsed.puzzle(), spec.puzzle());
            prop_assert!(spec.puzzle().explain(None).is_ok());
        }
    }
}
