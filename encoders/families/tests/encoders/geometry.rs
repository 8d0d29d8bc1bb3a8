//! Tests the mapping of variables and clauses to squares.

use std::collections::BTreeSet;

use toughnut_cnf::Model;
use toughnut_constraints::Problem;
use toughnut_puzzles::{RuleViolation, Solution, Square};

use crate::encode_spec;

#[test]
fn a_coin_is_the_variable_of_its_position() {
    let model = Model::from_literals([(3 - 1) * 13 + 4]).unwrap();
    assert_eq!(
        encode_spec("coins:8x13").decode(&model).unwrap(),
        Solution::Coins(vec![Square::new(2, 3)])
    );
}

#[test]
fn domino_literals_are_true_exactly_for_the_placed_dominoes() {
    for keys in [
        "amo=pairwise",
        "encoding=mccarthy",
        "shuffle=1",
        "encoding=mccarthy,amo=bitwise,shuffle=2",
    ] {
        let encoding = encode_spec(&format!("mchess:3x4,{keys}"));
        let board = encoding.grid().unwrap();
        let models = toughnut_oracle::enumerate_models(&encoding.formula(), u32::MAX);
        assert!(!models.is_empty());
        for model in models {
            let Solution::Tiling(dominoes) = encoding.decode(&model).unwrap() else {
                panic!("not a tiling")
            };
            for (row, col) in (0..=board.row_count())
                .flat_map(|row| (0..=board.column_count()).map(move |col| (row, col)))
            {
                for (literal, other) in [
                    (board.right_literal(row, col), (row, col + 1)),
                    (board.down_literal(row, col), (row + 1, col)),
                ] {
                    assert_eq!(
                        literal.is_some(),
                        board.has_square(row, col) && board.has_square(other.0, other.1)
                    );
                    let domino = vec![Square::new(row, col), Square::new(other.0, other.1)];
                    assert_eq!(
                        literal.is_some_and(|literal| model.is_true(literal)),
                        dominoes.contains(&domino)
                    );
                }
            }
        }
    }
    assert!(encode_spec("domino:4x4,wrap=cylinder").grid().is_none());
    assert!(encode_spec("coins:4x4").grid().is_none());
}

#[test]
fn the_clauses_of_a_square_are_those_on_its_neighbours_coins() {
    for keys in [
        "xor=direct",
        "xor=native",
        "shuffle=4",
        "xor=native,shuffle=5",
    ] {
        let encoding = encode_spec(&format!("coins:4x5,{keys}"));
        for (index, clause) in encoding.formula().expanded().unwrap().clauses().enumerate() {
            let both_signs =
                [1, -1].map(|sign| Model::from_literals(clause.iter().map(|l| sign * l)).unwrap());
            let coins = both_signs
                .iter()
                .flat_map(|model| match encoding.decode(model).unwrap() {
                    Solution::Coins(coins) => coins,
                    other => panic!("{other:?}"),
                });
            let [square] = encoding.find_squares([index])[..] else {
                panic!("clause {index} has no one square")
            };
            assert_eq!(
                coins.collect::<BTreeSet<_>>(),
                encoding
                    .puzzle()
                    .unwrap()
                    .board()
                    .unwrap()
                    .neighbours(square)
                    .collect()
            );
        }
    }
}

#[test]
fn a_bound_and_an_absent_clause_belong_to_no_square() {
    let encoding = encode_spec("coins:4x4,at-most=2");
    assert_eq!(
        encoding.find_squares([encoding.formula().num_clauses() - 1, usize::MAX]),
        []
    );
}

#[test]
fn an_invalid_model_decodes_to_a_rule_violation() {
    let validate_model = |spec, literals: &[i32]| {
        let encoding = encode_spec(spec);
        encoding.puzzle().unwrap().validate(
            &encoding
                .decode(&Model::from_literals(literals.to_vec()).unwrap())
                .unwrap(),
        )
    };
    assert_eq!(
        validate_model("domino:1x4", &[1, 2]),
        Err(RuleViolation::CoveredTwice(Square::new(0, 1)))
    );
    assert_eq!(
        validate_model("mchess:1x4", &[1, 3]),
        Err(RuleViolation::OffBoard(Square::new(0, 0)))
    );
    assert!(matches!(
        validate_model("domino:1x2,encoding=mccarthy", &[1]),
        Err(RuleViolation::WrongShape { .. })
    ));
    assert_eq!(
        validate_model("tour:1x2", &[1, 2]),
        Err(RuleViolation::VisitedTwice(Square::new(0, 0)))
    );
}
