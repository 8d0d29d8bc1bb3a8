//! Tests `order=` and variable names.

use toughnut_cnf::Model;
use toughnut_constraints::Problem;
use toughnut_puzzles::{Solution, Square};

use crate::encode_spec;

fn list_names(spec: &str) -> Vec<String> {
    encode_spec(spec).names().collect()
}

#[test]
fn variables_and_clauses_follow_the_order() {
    for (order, squares) in [
        ("rows", "r1c1 r1c2 r1c3 r2c1 r2c2 r2c3"),
        ("columns", "r1c1 r2c1 r1c2 r2c2 r1c3 r2c3"),
        ("diagonals", "r1c1 r1c2 r2c1 r1c3 r2c2 r2c3"),
    ] {
        let expected: Vec<_> = squares.split(' ').collect();
        assert_eq!(
            list_names(&format!("coins:2x3,order={order}"))
                .join(" ")
                .replace("coin ", ""),
            squares
        );
        // Each clause maps to the square whose constraint produced it.
        let encoding = encode_spec(&format!("coins:2x3,order={order}"));
        let clauses = 0..encoding.size().clauses as usize;
        let mut origins: Vec<_> = clauses
            .map(|clause| encoding.find_squares([clause])[0].to_string())
            .collect();
        origins.dedup();
        assert_eq!(origins, expected);
    }
}

#[test]
fn every_variable_has_a_name() {
    for (spec, last_name) in [
        ("coins:3,odd=either", "black is odd"),
        ("coins:3,xor=chain", "auxiliary xor"),
        ("coins:3,at-most=2,card=adder", "auxiliary cardinality"),
        ("mchess:4,amo=ladder", "auxiliary at-most-one"),
        ("mchess:4,amo=ladder,symmetry=lex", "auxiliary symmetry"),
        ("domino:2,encoding=mccarthy", "bare r2c2"),
        ("tour:1x2,amo=pairwise", "step 2 r1c2"),
        ("matching:2x3", "edge 2-3"),
    ] {
        let names = list_names(spec);
        assert_eq!(
            (names.len(), &names[names.len() - 1][..]),
            (encode_spec(spec).size().variables as usize, last_name)
        );
    }
}

#[test]
fn a_variable_name_matches_its_decoded_piece() {
    for spec in [
        "domino:3x4,wrap=torus",
        "domino:3x4,order=columns,shuffle=2",
        "tile:3x4,piece=L3,wrap=cylinder,order=diagonals",
    ] {
        let (encoding, names) = (encode_spec(spec), list_names(spec));
        assert_eq!(names.len(), encoding.variables() as usize);
        for (true_index, name) in names.iter().enumerate() {
            let values = names
                .iter()
                .enumerate()
                .map(|(index, name)| (index == true_index) != name.starts_with("not "));
            let Some(Solution::Tiling(mut pieces)) = encoding.decode(&Model::from_values(values))
            else {
                panic!("{spec}");
            };
            pieces[0].sort();
            let squares: Vec<_> = pieces.concat().iter().map(Square::to_string).collect();
            assert!(name.ends_with(&squares.join(" ")), "{spec}: {name}");
        }
    }
}
