//! All clauses of a formula and its proof, by index, for checks that take lemmas in any order.

use std::ops::Range;

use crate::assignment::Assignment;
use crate::lemma::KernelError;
use crate::numbering::{Code, Numbering};

/// A formula's clauses, then lemmas that are yet to be checked. No clause ever changes.
pub struct ClauseTable {
    /// The concatenated literal codes: 16-bit up to the first clause that needs more, then 32-bit.
    /// So a proof with few variables takes less memory here than in its file.
    narrow_codes: Vec<u16>,
    wide_codes: Vec<Code>,
    /// The start offset of each clause, followed by the end offset of the last clause.
    offsets: Vec<usize>,
    formula_clause_count: usize,
    /// An even upper bound on all codes, exclusive.
    code_count: usize,
}

impl ClauseTable {
    /// Stores the clauses of `formula` without duplicate literals. Also returns their numbering.
    ///
    /// # Errors
    /// [`KernelError::NotALiteral`] or [`KernelError::TooLarge`].
    pub fn new<'a>(
        formula: impl IntoIterator<Item = &'a [i32]>,
    ) -> Result<(Self, Numbering), KernelError> {
        let mut table = Self {
            narrow_codes: Vec::new(),
            wide_codes: Vec::new(),
            offsets: vec![0],
            formula_clause_count: 0,
            code_count: 2,
        };
        let (mut numbering, mut assignment) = (Numbering::default(), Assignment::default());
        for clause in formula {
            let codes = assignment.encode_distinct(clause, &mut numbering)?;
            table.push(codes.iter().copied())?;
            table.formula_clause_count += 1;
        }
        Ok((table, numbering))
    }

    /// Appends a lemma.
    ///
    /// # Errors
    /// [`KernelError::TooLarge`] at 2^31 clauses, or as many literals in one.
    #[inline]
    pub fn push(
        &mut self,
        lemma: impl ExactSizeIterator<Item = Code> + Clone,
    ) -> Result<(), KernelError> {
        i32::try_from(self.offsets.len().max(lemma.len())).map_err(|_| KernelError::TooLarge)?;
        let max_code = lemma.clone().max().unwrap_or(0);
        self.code_count = self.code_count.max(max_code as usize / 2 * 2 + 2);
        if self.code_count <= usize::from(u16::MAX) {
            self.narrow_codes.extend(lemma.map(|code| code as u16));
        } else {
            self.wide_codes.extend(lemma);
        }
        self.offsets
            .push(self.narrow_codes.len() + self.wide_codes.len());
        Ok(())
    }

    /// The number of clauses, including the lemmas.
    #[inline]
    pub fn clause_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of clauses of the formula.
    #[inline]
    pub fn formula_clause_count(&self) -> usize {
        self.formula_clause_count
    }

    /// The literals of a clause. Panics if there is none with this index.
    #[inline]
    pub fn clause(&self, index: u32) -> impl Iterator<Item = Code> + Clone {
        let (narrow_codes, wide_codes) = self.literals(self.range(index));
        let narrow_codes = narrow_codes.iter().map(|&code| Code::from(code));
        narrow_codes.chain(wide_codes.iter().copied())
    }

    pub(crate) fn code_count(&self) -> usize {
        self.code_count
    }

    #[inline]
    pub(crate) fn range(&self, index: u32) -> Range<usize> {
        self.offsets[index as usize]..self.offsets[index as usize + 1]
    }

    #[inline]
    pub(crate) fn literals(&self, range: Range<usize>) -> (&[u16], &[Code]) {
        match range.start.checked_sub(self.narrow_codes.len()) {
            None => (&self.narrow_codes[range], &[]),
            Some(start) => (&[], &self.wide_codes[start..][..range.len()]),
        }
    }
}
