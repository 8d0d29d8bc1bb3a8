use toughnut_cnf::{Lit, Location};

use crate::{RedundancyRule, VeriPbStatement};

/// The largest clause id in a hinted proof.
pub const MAX_CLAUSE_ID: u64 = i64::MAX as u64;
/// The maximum number of hints, or deleted ids, in one step.
pub const MAX_HINTS: usize = 1_000_000_000;

/// One step of a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// Adds a clause.
    Add(Addition<'a>),
    /// Deletes one copy of a clause, in a format without hints.
    Delete(&'a [Lit]),
    /// Deletes the clauses with these ids, in a hinted format.
    DeleteIds(&'a [i64]),
}

/// A clause that a proof adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Addition<'a> {
    /// The clause id, or 0 in a format without hints.
    pub id: u64,
    /// The clause's literals.
    pub clause: &'a [Lit],
    /// The literals that the witness makes true, starting with the pivot. Empty for RAT.
    pub witness: &'a [Lit],
    /// The rest of an SR witness: each literal is followed by its image.
    pub substitution: &'a [Lit],
    /// Ids of clauses that become unit in turn. A negated id starts the hints for that clause.
    pub hints: &'a [i64],
}

impl Addition<'_> {
    /// The weakest rule whose formats can represent this step.
    pub fn rule(&self) -> RedundancyRule {
        match (self.witness, self.substitution) {
            ([], []) => RedundancyRule::Rat,
            (_, []) => RedundancyRule::Pr,
            _ => RedundancyRule::Sr,
        }
    }
}

/// One step of a FRAT proof. A clause is given by its id and its literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FratStep<'a> {
    /// `o`: assigns an id to a clause of the formula.
    Original(u64, &'a [Lit]),
    /// `a`: adds a clause. Its hints may be missing, incomplete or out of order.
    Add(Addition<'a>),
    /// `d`: deletes a clause.
    Delete(u64, &'a [Lit]),
    /// `f`: states that a clause is live at the end.
    Finalize(u64, &'a [Lit]),
    /// `r`: renames clauses. Each old id is followed by the new one.
    Relocate(&'a [i64]),
    /// `i`, in CryptoMiniSat's FRAT-XOR: adds a clause that XOR constraints imply. The text is
    /// the rest of its line, which names them.
    ImpliedByXors(u64, &'a [Lit], &'a [u8]),
    /// A line of FRAT-XOR that adds, deletes or finalizes a constraint that is not a clause.
    Xor(&'a [u8]),
}

/// One step of an XLRUP proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XlrupStep<'a> {
    /// Adds a clause by RUP, or deletes clauses by id.
    Clausal(Step<'a>),
    /// Adds an XOR, or a clause that XORs imply.
    Xor(XorStep<'a>),
    /// `x d`: deletes the XORs with these ids.
    DeleteXors(&'a [i64]),
}

/// An addition that involves XORs. An XOR says that an odd number of its literals are true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct XorStep<'a> {
    /// The inference rule of the step.
    pub kind: XorStepKind,
    /// The id of the new XOR or clause. Clauses and XORs have separate ids.
    pub id: u64,
    /// The literals of the new XOR or clause.
    pub literals: &'a [Lit],
    /// The ids of the antecedent XORs or clauses.
    pub hints: &'a [i64],
    /// The ids of unit clauses that are substituted in a sum.
    pub unit_hints: &'a [i64],
}

/// The rule of an [`XorStep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XorStepKind {
    /// `o x`: gives an id to an XOR of the formula.
    Original,
    /// `x`: adds the sum of XORs.
    Sum,
    /// `i cx`: adds a clause of the encoding of a sum of XORs.
    ClauseFromXors,
    /// `i x`: adds an XOR whose encoding is subsumed by clauses.
    XorFromClauses,
}

#[derive(Clone, Copy)]
pub(crate) enum StepKind {
    Add {
        clause_length: u32,
        witness_length: u32,
    },
    Delete,
    DeleteIds,
    Original,
    Finalize,
    Relocate,
    /// Holds an index into `Batch::texts`.
    ImpliedByXors(u32),
    Xor(u32),
    /// Holds the rule and the number of unit hints at the end of the step's ids.
    XorAddition(XorStepKind, u32),
    DeleteXors,
}

struct StepRecord {
    kind: StepKind,
    id: u64,
    position: Location,
    literals_end: usize,
    ids_end: usize,
}

/// Consecutive steps, stored contiguously so that reading needs no allocation per step.
#[derive(Default)]
pub struct Batch {
    records: Vec<StepRecord>,
    pub(crate) literals: Vec<Lit>,
    pub(crate) ids: Vec<i64>,
    texts: Vec<Vec<u8>>,
    pub(crate) is_xlrup: bool,
    /// The statements of a VeriPB proof, each with its line number. Empty for other formats.
    pub statements: Vec<(VeriPbStatement, Location)>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The steps, each with its start position. For FRAT and XLRUP, this yields only the clause
    /// additions and deletions.
    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = (Step<'_>, Location)> {
        self.iterate_records().filter_map(
            #[inline(always)]
            |(record, literals, ids)| {
                let step = match record.kind {
                    StepKind::Delete => Step::Delete(literals),
                    StepKind::DeleteIds => Step::DeleteIds(ids),
                    StepKind::Add { .. } | StepKind::ImpliedByXors(_) => {
                        Step::Add(record.to_addition(literals, ids))
                    }
                    StepKind::Original
                    | StepKind::Finalize
                    | StepKind::Relocate
                    | StepKind::Xor(_) => return None,
                    StepKind::XorAddition(XorStepKind::ClauseFromXors, _) => {
                        Step::Add(record.to_addition(literals, &[]))
                    }
                    StepKind::XorAddition(..) | StepKind::DeleteXors => return None,
                };
                Some((step, record.position))
            },
        )
    }

    /// All steps of a batch that was read from FRAT, each with its start position.
    #[inline]
    pub fn frat_steps(&self) -> impl Iterator<Item = (FratStep<'_>, Location)> {
        self.iterate_records()
            .filter_map(|(record, literals, ids)| {
                let step = match record.kind {
                    StepKind::Original => FratStep::Original(record.id, literals),
                    StepKind::Add { .. } => FratStep::Add(record.to_addition(literals, ids)),
                    StepKind::Delete => FratStep::Delete(record.id, literals),
                    StepKind::Finalize => FratStep::Finalize(record.id, literals),
                    StepKind::Relocate => FratStep::Relocate(ids),
                    StepKind::ImpliedByXors(text_index) => FratStep::ImpliedByXors(
                        record.id,
                        literals,
                        &self.texts[text_index as usize],
                    ),
                    StepKind::Xor(text_index) => FratStep::Xor(&self.texts[text_index as usize]),
                    StepKind::DeleteIds | StepKind::XorAddition(..) | StepKind::DeleteXors => {
                        return None;
                    }
                };
                Some((step, record.position))
            })
    }

    /// Whether the steps were read as XLRUP. Earlier batches of that proof may have been read as LRAT.
    pub fn is_xlrup(&self) -> bool {
        self.is_xlrup
    }

    /// The number of steps of any kind, without the statements of VeriPB.
    pub fn step_count(&self) -> usize {
        self.records.len()
    }

    /// The number of hints and deleted ids.
    pub fn id_count(&self) -> usize {
        self.ids.len()
    }

    /// All steps of a batch that was read from XLRUP or LRAT, each with its position in the file.
    #[inline]
    pub fn xlrup_steps(&self) -> impl Iterator<Item = (XlrupStep<'_>, Location)> {
        self.iterate_records()
            .filter_map(|(record, literals, ids)| {
                let step = match record.kind {
                    StepKind::Add { .. } => {
                        XlrupStep::Clausal(Step::Add(record.to_addition(literals, ids)))
                    }
                    StepKind::DeleteIds => XlrupStep::Clausal(Step::DeleteIds(ids)),
                    StepKind::DeleteXors => XlrupStep::DeleteXors(ids),
                    StepKind::XorAddition(kind, unit_count) => {
                        let (hints, unit_hints) = ids.split_at(ids.len() - unit_count as usize);
                        XlrupStep::Xor(XorStep {
                            kind,
                            id: record.id,
                            literals,
                            hints,
                            unit_hints,
                        })
                    }
                    _ => return None,
                };
                Some((step, record.position))
            })
    }

    #[inline]
    fn iterate_records(&self) -> impl Iterator<Item = (&StepRecord, &[Lit], &[i64])> {
        let (mut literals_start, mut ids_start) = (0, 0);
        self.records.iter().map(
            #[inline(always)]
            move |record| {
                let literals = &self.literals[literals_start..record.literals_end];
                let ids = &self.ids[ids_start..record.ids_end];
                (literals_start, ids_start) = (record.literals_end, record.ids_end);
                (record, literals, ids)
            },
        )
    }

    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.literals.clear();
        self.ids.clear();
        self.texts.clear();
        self.is_xlrup = false;
        self.statements.clear();
    }

    /// The literals and ids that were appended since the last step.
    #[inline]
    pub(crate) fn pending_step(&self) -> (&[Lit], &[i64]) {
        let last = self.records.last();
        let (literals, ids) = last.map_or((0, 0), |last| (last.literals_end, last.ids_end));
        (&self.literals[literals..], &self.ids[ids..])
    }

    /// Records the literals and ids that were appended since the last step as a new step.
    #[inline]
    pub(crate) fn finish_step(&mut self, kind: StepKind, id: u64, position: Location) {
        let (literals_end, ids_end) = (self.literals.len(), self.ids.len());
        self.records.push(StepRecord {
            kind,
            id,
            position,
            literals_end,
            ids_end,
        });
    }

    pub(crate) fn store_text(&mut self, text: Vec<u8>) -> u32 {
        self.texts.push(text);
        self.texts.len() as u32 - 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.records.is_empty() && self.statements.is_empty()
    }

    #[inline]
    pub(crate) fn ends_in_empty_clause(&self) -> bool {
        match &self.records[..] {
            [
                ..,
                StepRecord {
                    kind: StepKind::Add { clause_length, .. },
                    ..
                },
            ] => *clause_length == 0,
            [earlier @ .., last]
                if matches!(
                    last.kind,
                    StepKind::XorAddition(XorStepKind::ClauseFromXors, _)
                ) =>
            {
                last.literals_end == earlier.last().map_or(0, |record| record.literals_end)
            }
            _ => false,
        }
    }

    /// Whether the batch has reached its size limit, which amortizes a transfer between threads and
    /// fits in the cache.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        10 * self.records.len() + self.literals.len() + 2 * self.ids.len() >= 1 << 15
            || self.statements.len() >= 256
    }
}

impl StepRecord {
    #[inline]
    fn to_addition<'a>(&self, literals: &'a [Lit], hints: &'a [i64]) -> Addition<'a> {
        let (clause_length, witness_length) = match self.kind {
            StepKind::Add {
                clause_length,
                witness_length,
            } => (clause_length as usize, witness_length as usize),
            _ => (literals.len(), 0),
        };
        let (clause, rest) = literals.split_at(clause_length);
        let (witness, rest) = rest.split_at(witness_length);
        Addition {
            id: self.id,
            clause,
            witness,
            // The first literal occurs once more before the substitution.
            substitution: rest.get(1..).unwrap_or_default(),
            hints,
        }
    }
}
