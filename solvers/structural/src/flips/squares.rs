//! The subformula that encodes "exactly one domino covers each square".

use std::borrow::Cow;

use toughnut_cnf::{ClauseSink, Formula, Lists, Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use crate::compact::collect_sorted_set;
use crate::graph::ImplicationGraph;
use crate::linear::{EquationSource, Prober, recover_exactly_ones};
use crate::propagator::FormulaPropagator;

pub struct Squares {
    /// Holds the fixed variables, each square's clause, and the binary clauses through which a
    /// square's dominoes exclude each other.
    pub propagator: FormulaPropagator<'static>,
    /// The indices of the unsatisfied clauses outside `propagator`. A flip may falsify them
    /// (lex-leader clauses, for example), so the proof deletes them first.
    pub other_clauses: Vec<u32>,
    /// The literals of the squares. Equivalent ones, such as the two halves of a domino in
    /// McCarthy's encoding, have one representative.
    pub dominoes: Vec<Lit>,
    /// By literal, the dominoes that share a square with it, ascending.
    overlaps: Lists<Lit>,
}

impl Squares {
    pub fn recover(
        input_propagator: &FormulaPropagator,
        budget: &mut Budget,
    ) -> Result<Self, BudgetExhausted> {
        let (squares, is_needed) = find_exactly_one_clauses(input_propagator, budget)?;
        let mut subformula = Formula::new();
        subformula.declare_variables(input_propagator.formula().num_variables());
        for &(literal, _) in input_propagator.trail() {
            subformula.add_clause(&[literal]);
        }
        let mut other_clauses = Vec::new();
        for (index, clause, _) in input_propagator.unsatisfied_clauses() {
            match is_needed[index as usize] {
                true => subformula.add_clause(clause),
                false => other_clauses.push(index),
            }
        }
        let mut propagator = FormulaPropagator::new(Cow::Owned(subformula));
        propagator.start();

        let mut graph = ImplicationGraph::new(&propagator);
        graph.merge_equivalent_literals();
        let get_representative = |literal: Lit| graph.representatives[literal_index(literal)];
        let pairs = squares.iter().flat_map(|square| {
            let pairs = square
                .iter()
                .flat_map(move |&a| square.iter().map(move |&b| (a, b)));
            pairs.map(|(a, b)| (literal_index(get_representative(a)), get_representative(b)))
        });
        budget.consume_steps(squares.iter().map(|square| square.len().pow(2)).sum())?;
        let pairs =
            collect_sorted_set(pairs.filter(|&(first, second)| first != literal_index(second)));
        Ok(Self {
            other_clauses,
            dominoes: collect_sorted_set(
                squares
                    .entries()
                    .map(|(_, literal)| get_representative(literal)),
            ),
            overlaps: Lists::from_pairs(propagator.literal_table_len(), pairs.iter().copied()),
            propagator,
        })
    }

    pub fn get_overlapping(&self, domino: Lit) -> &[Lit] {
        &self.overlaps[literal_index(domino)]
    }
}

/// Returns each exactly-one constraint's unassigned literals, and a mask of the encoding clauses.
fn find_exactly_one_clauses(
    propagator: &FormulaPropagator,
    budget: &mut Budget,
) -> Result<(Lists<Lit>, Vec<bool>), BudgetExhausted> {
    let equations = recover_exactly_ones(propagator, budget)?;
    let (graph, edge_clauses) = (
        ImplicationGraph::new(propagator),
        ImplicationGraph::build_edge_clauses(propagator),
    );
    let mut prober = Prober::new(&graph);
    let (mut squares, mut is_needed) = (
        Lists::default(),
        vec![false; propagator.formula().num_clauses()],
    );
    for equation in 0..equations.len() {
        let EquationSource::ExactlyOne { clause } = equations.source(equation) else {
            continue;
        };
        is_needed[clause as usize] = true;
        let literals = propagator.formula().clause(clause as usize).iter().copied();
        let square: Vec<Lit> = literals
            .filter(|&literal| propagator.is_unassigned(literal))
            .collect();
        for (index, &domino) in square.iter().enumerate() {
            let others = &square[index + 1..];
            let is_exclusive = prober.excludes_all(domino, others, budget)?;
            debug_assert!(is_exclusive, "recovery has found these paths before");
            for (from, edge, _) in others.iter().flat_map(|&other| prober.trace_path(-other)) {
                is_needed[edge_clauses[literal_index(from)][edge] as usize] = true;
            }
        }
        squares.push(square);
    }
    Ok((squares, is_needed))
}
