//! The spec comments in a generated file, which are verified before use.

use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_puzzles::{Spec, SpecError};

use crate::puzzle_encoders::PuzzleEncoder;
use crate::{EncodeError, Encoding};

const SPEC_PREFIX: &str = "spec ";
/// The prefix of a user-defined family's spec. It is never parsed, so no file can run a generator.
const USER_SPEC_PREFIX: &str = "family ";
/// The prefix of a comment that holds one row of a drawn board.
pub const ROW_PREFIX: &str = "row ";

/// Why a formula does not match the spec in its comments.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpecCommentError {
    /// The spec in the comments is invalid.
    #[error("declares an invalid spec ({0})")]
    InvalidSpec(#[from] SpecError),
    /// The spec in the comments cannot be encoded.
    #[error("declares a spec that cannot be encoded ({0})")]
    Unencodable(#[from] EncodeError),
    /// The spec has different clauses.
    #[error("claims to be {0}, but the clauses differ")]
    Mismatch(String),
}

impl Encoding {
    /// The `c toughnut` comments of the generated file: the spec, and the rows of a drawn board.
    pub fn spec_comments(&self) -> Vec<String> {
        let drawing = self.spec().drawing().unwrap_or_default();
        let rows = drawing.lines().map(|row| format!("{ROW_PREFIX}{row}"));
        let prefix = (self.spec().generator_call()).map_or(SPEC_PREFIX, |_| USER_SPEC_PREFIX);
        std::iter::once(format!("{prefix}{}", self.spec()))
            .chain(rows)
            .collect()
    }

    /// The encoding that a formula's comments name, once its clauses have been regenerated and
    /// compared literal by literal. `None` if the comments name no spec. Opens no file.
    ///
    /// # Errors
    /// The comments name a spec, and the formula is not that spec's.
    pub fn from_comments(formula: &Formula) -> Result<Option<Self>, SpecCommentError> {
        let Some(spec) = parse_spec_comments(formula.notes())? else {
            return Ok(None);
        };
        let encoding = Self::new(&spec)?;
        if !encoding.matches_formula(formula) {
            return Err(SpecCommentError::Mismatch(encoding.spec().to_string()));
        }
        Ok(Some(encoding))
    }

    /// Compares sizes before clauses, so that a short file cannot trigger a large encoding.
    fn matches_formula(&self, formula: &Formula) -> bool {
        let actual_size = formula.size();
        let count_used_variables = |encoder: &dyn PuzzleEncoder| {
            (encoder.variable_count() - encoder.unconstrained_count()) as u64
        };
        if self.puzzle_constraints().is_none_or(|constraints| {
            count_used_variables(&*constraints.encoder) > actual_size.literals
        }) {
            return false;
        }
        let size = self.size();
        if (size.clauses, size.xors, size.literals)
            != (actual_size.clauses, actual_size.xors, actual_size.literals)
        {
            return false;
        }
        // A shuffle and the expansion of XOR rows both depend on the number of variables.
        if size.variables != actual_size.variables && (size.xors > 0 || self.shuffle().is_some()) {
            return false;
        }
        let mut comparison = ComparingSink {
            clauses: formula.clauses(),
            xors: formula.xors(),
            is_equal: true,
        };
        self.send_to(&mut comparison);
        comparison.is_equal
    }
}

/// Parses the puzzle spec in `comments`, without verifying it. Other specs are ignored: a comment
/// must never cause another file to be opened, or a generator to run.
///
/// # Errors
/// The spec is invalid.
pub fn parse_spec_comments(comments: &[String]) -> Result<Option<Spec>, SpecError> {
    let filter_comments = |prefix| {
        comments
            .iter()
            .filter_map(move |comment| comment.strip_prefix(prefix))
    };
    let rows = Vec::from_iter(filter_comments(ROW_PREFIX)).join("\n");
    let spec = filter_comments(SPEC_PREFIX)
        .next()
        .map(|text| Spec::with_drawing(text, &rows));
    Ok(spec.transpose()?.filter(Spec::has_puzzle))
}

struct ComparingSink<C, X> {
    clauses: C,
    xors: X,
    is_equal: bool,
}

impl<'a, C: Iterator<Item = &'a [Lit]>, X: Iterator<Item = &'a [Lit]>> ClauseSink
    for ComparingSink<C, X>
{
    fn add_clause(&mut self, literals: &[Lit]) {
        self.is_equal &= self.clauses.next() == Some(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        self.is_equal &= self.xors.next() == Some(literals);
    }
}
