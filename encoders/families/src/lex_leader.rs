//! `symmetry=lex`: the lex-leader clauses of Crawford, Ginsberg, Luks and Roy, three to a variable
//! as in BreakID (Devriendt, Bogaerts, Bruynooghe and Denecker).
//!
//! For each symmetry they say that an assignment, read in the order of the variables, is at most
//! its image. The least solution of each class is at most every image, so each class keeps one.
//! Where the symmetries are the entire group, exactly one remains.

use std::collections::HashMap;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_puzzles::Symmetry;

use crate::variable_role::VariableRole;

/// Emits lex-leader clauses. `roles[i]` describes variable i + 1. Variables without a square come
/// last, so omitting them only shortens the comparison.
pub(crate) fn emit_lex_leader(
    roles: &[VariableRole],
    symmetries: &[Symmetry],
    out: &mut dyn ConstraintSink,
) {
    let variables: HashMap<_, Lit> = roles.iter().zip(1..).collect();
    for symmetry in symmetries {
        let images: Vec<_> = roles
            .iter()
            .map(|role| variables[&role.image(symmetry)])
            .collect();
        // For a transposition, the second comparison is implied once the first pair is equal.
        let is_significant = |&(variable, image): &(Lit, Lit)| {
            variable < image || images[image as usize - 1] != variable
        };
        let mut pairs = (1..)
            .zip(images.iter().copied())
            .filter(is_significant)
            .peekable();
        // Empty, or the negation of "all pairs so far are equal".
        let mut prefix_differs = Vec::new();
        while let Some((variable, image)) = pairs.next() {
            let add_clause = |out: &mut dyn ConstraintSink, pair: [Lit; 2]| {
                out.add(Constraint::Clause(&[&prefix_differs[..], &pair].concat()));
            };
            add_clause(out, [-variable, image]);
            if pairs.peek().is_some() {
                let prefix_equal = out.new_variable();
                add_clause(out, [-variable, prefix_equal]);
                add_clause(out, [image, prefix_equal]);
                prefix_differs = vec![-prefix_equal];
            }
        }
    }
}
