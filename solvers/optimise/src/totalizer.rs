//! A totalizer that grows one output at a time (Martins, Joshi, Manquinho and Lynce), with the
//! derivation of each clause. True inputs force outputs, and nothing forces them to be false.

use toughnut_backends::Error;
use toughnut_cnf::Lit;
use toughnut_constraints::{ConstraintId, Operation, Prover, Term, Weight};

use super::log::Oracle;

pub struct Totalizer {
    inputs: Vec<Term>,
    children: Option<Box<[Totalizer; 2]>>,
    /// Output `k - 1` means that at least `k` inputs are true, and is paired with the ids of its
    /// two defining implications. A leaf's only output is its input, which needs no definition.
    outputs: Vec<(Lit, Option<[ConstraintId; 2]>)>,
}

impl Totalizer {
    pub fn new(literals: &[Lit]) -> Self {
        let (left, right) = literals.split_at(literals.len() / 2);
        let is_leaf = literals.len() == 1;
        Self {
            inputs: literals.iter().map(|&literal| (1, literal)).collect(),
            children: (!is_leaf).then(|| Box::new([Self::new(left), Self::new(right)])),
            outputs: Vec::from_iter(is_leaf.then(|| (literals[0], None))),
        }
    }

    /// The output "at least `count` inputs are true", for `count` ≥ 2, and the id of the
    /// implication from the output to that bound. `None` if there are fewer inputs.
    pub fn get_output(
        &mut self,
        count: usize,
        oracle: &mut Oracle,
    ) -> Result<Option<(Lit, ConstraintId)>, Error> {
        self.extend_outputs(count, oracle)?;
        let output = self.outputs.get(count - 1);
        Ok(output.and_then(|&(literal, definition_ids)| Some((literal, definition_ids?[0]))))
    }

    fn extend_outputs(&mut self, count: usize, oracle: &mut Oracle) -> Result<(), Error> {
        let Some([left, right]) = self.children.as_deref_mut() else {
            return Ok(());
        };
        left.extend_outputs(count, oracle)?;
        right.extend_outputs(count, oracle)?;
        for sum in self.outputs.len() + 1..=count.min(self.inputs.len()) {
            let log = oracle.log;
            let (output, definition_ids) = log
                .borrow_mut()
                .define_variable(&self.inputs, sum as Weight);
            self.outputs.push((output, Some(definition_ids)));
            oracle.solver.freeze(output)?;
            for left_count in sum.saturating_sub(right.outputs.len())..=sum.min(left.outputs.len())
            {
                let (mut clause, mut summands) = (vec![output], vec![(1, definition_ids[1])]);
                for (child, count) in [(&*left, left_count), (&*right, sum - left_count)] {
                    if let Some(&(literal, definition_ids)) = child.outputs[..count].last() {
                        clause.push(-literal);
                        summands
                            .extend(definition_ids.map(|definition_ids| (1, definition_ids[0])));
                    }
                }
                let id = {
                    let mut log = log.borrow_mut();
                    let hint = log.derive_sum(&summands, Some(Operation::Saturate));
                    let id = log.propagate(&clause, &[hint]);
                    log.delete(&[hint]);
                    id
                };
                oracle.add_clause(&clause, id)?;
            }
        }
        Ok(())
    }
}
