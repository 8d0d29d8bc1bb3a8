//! Writes a trimmed proof in a form that strict external checkers accept.

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_cnf::Lit;
use toughnut_formats::{Addition, Format, FratStep, Notation, ProofWriter, Step};
use toughnut_hints::{ClauseId, Literal};

use super::groups::{HintGroups, get_modified_literals};
use super::hint_log::HintedLemma;
use super::trimmed::{TrimmedProof, TrimmedStep};
use crate::shared::clause_index::ClauseHash;
use crate::shared::step_buffer::{StepBuffer, to_kernel_id};

impl TrimmedProof {
    /// Writes the proof, with hints if `format` supports them. A proof without hints refutes the
    /// [core](Self::core_formula) as well as the full formula.
    ///
    /// # Errors
    /// I/O errors of `output`, and [`io::ErrorKind::InvalidInput`] if `format` lacks witnesses.
    pub fn write(&self, output: impl Write, format: Format, notation: Notation) -> io::Result<()> {
        if format == Format::VeriPb && notation == Notation::Text {
            return self.write_veripb(output);
        }
        if format == Format::Xlrup && self.lemmas().any(|lemma| lemma.pivot.is_some()) {
            let message = "XLRUP cannot represent this proof's RAT, PR or SR steps; name the file .lrat, .lpr or .lsr";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let mut writer = ProofWriter::new(output, format, notation)
            .with_formula_clause_count(self.clauses.formula_clause_count as u64);
        if format.is_hinted() || format == Format::Frat {
            self.write_with_hints(&mut writer)?;
        } else {
            self.write_without_hints(&mut writer)?;
        }
        writer.finish().map(drop)
    }

    fn write_with_hints(&self, writer: &mut ProofWriter<impl Write>) -> io::Result<()> {
        let is_frat = writer.format() == Format::Frat;
        if is_frat {
            for id in self.original_ids() {
                writer.write_frat(&FratStep::Original(
                    to_kernel_id(id),
                    &self.get_input_clause(id),
                ))?;
            }
        }
        let non_core_ids: Vec<_> = self
            .original_ids()
            .filter(|&id| !self.is_needed(id))
            .collect();
        write_deletions(writer, &non_core_ids, to_kernel_id, |id| {
            self.get_input_clause(id)
        })?;

        // cake_lpr counts a repeated literal twice, and so would never find its clause unit.
        // As in CaDiCaL's LRAT, a copy without the repeat is derived first.
        let copied_ids: Vec<_> = self
            .core_ids()
            .filter(|id| self.clauses_with_duplicates.contains_key(id))
            .collect();
        let mut output_ids: Vec<u32> = (1..=self.clauses.store.len() as u32).collect();
        let added_ids = copied_ids
            .iter()
            .copied()
            .chain(self.lemmas().map(|lemma| lemma.id));
        for (output_id, id) in (self.clauses.formula_clause_count as u32 + 1..).zip(added_ids) {
            output_ids[id.index()] = output_id;
        }
        let to_output_id = |id: ClauseId| u64::from(output_ids[id.index()]);
        for &id in &copied_ids {
            let (clause, hints) = (&self.export_clause(id), &[to_kernel_id(id) as i64]);
            writer.write(&Step::Add(Addition {
                id: to_output_id(id),
                clause,
                hints,
                ..Addition::default()
            }))?;
        }
        write_deletions(writer, &copied_ids, to_kernel_id, |id| {
            self.get_input_clause(id)
        })?;

        let mut groups = HintGroups::new(&self.clauses.store, self.collect_modified_literals());
        self.core_ids().for_each(|id| groups.add_clause(id));
        let mut buffer = StepBuffer::default();
        self.for_each_step(|step| match step {
            TrimmedStep::Add(HintedLemma { id, pivot, hints }) => {
                let hints = pivot.map_or(hints, |pivot| {
                    groups.complete_groups(id, pivot, hints, to_output_id)
                });
                let lemma = self.lemma(id, pivot.is_some());
                let addition = buffer.build_addition(
                    self.literals.exporter(),
                    to_output_id(id),
                    &lemma,
                    pivot,
                    hints,
                    to_output_id,
                );
                groups.add_clause(id);
                writer.write(&Step::Add(addition))
            }
            TrimmedStep::Delete(ids) => {
                ids.iter().for_each(|&id| groups.delete_clause(id));
                write_deletions(writer, ids, to_output_id, |id| self.export_clause(id))
            }
        })?;
        if is_frat {
            for id in groups.live_ids() {
                writer.write_frat(&FratStep::Finalize(
                    to_output_id(id),
                    &self.export_clause(id),
                ))?;
            }
        }
        Ok(())
    }

    /// Deletions match by literals, so when checking against the core, deleting a non-core
    /// duplicate would remove the core's copy. A non-core clause is therefore deleted only if a
    /// witness modifies it, and no earlier than its copy in the core.
    fn write_without_hints(&self, writer: &mut ProofWriter<impl Write>) -> io::Result<()> {
        let modified_literals = self.collect_modified_literals();
        let get_clause = |id| self.clauses.store.get(id).clause;
        let is_candidate = |&id: &ClauseId| {
            get_clause(id)
                .iter()
                .any(|literal| modified_literals.contains(literal))
        };
        let (mut core, non_core_ids): (Vec<_>, Vec<_>) = self
            .original_ids()
            .filter(is_candidate)
            .partition(|&id| self.is_needed(id));
        core.sort_by_key(|&id| self.last_use(id));
        let last_copy: FxHashMap<_, _> = core
            .into_iter()
            .map(|id| (ClauseHash::from_literals(get_clause(id)), id))
            .collect();
        let mut duplicate_counts: FxHashMap<ClauseId, usize> = FxHashMap::default();
        for id in non_core_ids {
            match last_copy.get(&ClauseHash::from_literals(get_clause(id))) {
                Some(&copy_id) => *duplicate_counts.entry(copy_id).or_default() += 1,
                None => writer.write(&Step::Delete(&self.export_clause(id)))?,
            }
        }

        let mut buffer = StepBuffer::default();
        self.for_each_step(|step| match step {
            TrimmedStep::Add(HintedLemma { id, pivot, .. }) => {
                let lemma = self.lemma(id, pivot.is_some());
                writer.write(&Step::Add(buffer.build_addition(
                    self.literals.exporter(),
                    0,
                    &lemma,
                    pivot,
                    &[],
                    to_kernel_id,
                )))
            }
            TrimmedStep::Delete(ids) => ids.iter().try_for_each(|&id| {
                let (clause, duplicate_count) = (
                    self.export_clause(id),
                    duplicate_counts.get(&id).map_or(0, |&count| count),
                );
                (0..=duplicate_count).try_for_each(|_| writer.write(&Step::Delete(&clause)))
            }),
        })
    }

    fn collect_modified_literals(&self) -> FxHashSet<Literal> {
        let non_rup_lemmas = self
            .lemmas()
            .filter_map(|lemma| Some((lemma.id, lemma.pivot?)));
        non_rup_lemmas
            .flat_map(|(id, pivot)| get_modified_literals(self.clauses.store.get(id), pivot))
            .collect()
    }

    /// Returns the clause as DIMACS literals, without duplicates.
    fn export_clause(&self, id: ClauseId) -> Vec<Lit> {
        self.literals.export_all(self.clauses.store.get(id).clause)
    }

    fn get_input_clause(&self, id: ClauseId) -> Vec<Lit> {
        self.clauses_with_duplicates
            .get(&id)
            .cloned()
            .unwrap_or_else(|| self.export_clause(id))
    }
}

fn write_deletions(
    writer: &mut ProofWriter<impl Write>,
    ids: &[ClauseId],
    to_output_id: impl Fn(ClauseId) -> u64,
    get_literals: impl Fn(ClauseId) -> Vec<Lit>,
) -> io::Result<()> {
    if writer.format() == Format::Frat {
        return ids.iter().try_for_each(|&id| {
            writer.write_frat(&FratStep::Delete(to_output_id(id), &get_literals(id)))
        });
    }
    let output_ids: Vec<_> = ids.iter().map(|&id| to_output_id(id) as i64).collect();
    writer.write(&Step::DeleteIds(&output_ids))
}
