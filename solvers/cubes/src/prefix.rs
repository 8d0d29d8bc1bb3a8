//! Proof prefixes (Battleman, Reeves and Heule, *Problem Partitioning via Proof Prefixes*): the
//! variables that the start of a CDCL proof uses most tend to be those that the whole proof does.

use toughnut_backends::{Error, Incremental, ProofEvent};
use toughnut_cnf::{IndexedClauses, Lit};

/// The occurrence count of each variable in the lemmas of some proof prefixes.
pub(crate) struct OccurrenceCounts<'a> {
    clauses: &'a IndexedClauses,
    counts: Vec<u64>,
}

impl<'a> OccurrenceCounts<'a> {
    pub fn new(clauses: &'a IndexedClauses) -> Self {
        let counts = vec![0; clauses.variable_count() + 1];
        Self { clauses, counts }
    }

    pub fn get_count(&self, variable: Lit) -> u64 {
        self.counts[variable as usize]
    }

    /// Runs CaDiCaL on `cube` for `max_conflicts` conflicts. Returns false if that limit is reached.
    pub fn add_prefix(
        &mut self,
        cube: &[Lit],
        max_conflicts: u32,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<bool, Error> {
        let mut solver = Incremental::with_listener(false, |event| {
            if let ProofEvent::Derived(_, lemma, _) = event {
                for literal in lemma {
                    self.counts[literal.unsigned_abs() as usize] += 1;
                }
            }
        })?;
        for clause in self.clauses.clauses().iter().chain(cube.chunks(1)) {
            if should_stop() {
                return Ok(true);
            }
            solver.add_clause(clause)?;
        }
        let answer = solver.solve(&[], Some(max_conflicts), should_stop)?;
        Ok(answer.is_some() || should_stop())
    }
}
