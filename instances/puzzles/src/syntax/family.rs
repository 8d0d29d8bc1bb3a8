//! A family of specs: its syntax, and the parser that builds its puzzles.

use std::fmt;
use std::sync::Arc;

use super::error::SpecProblem;
use super::fields::FamilySyntax;
use super::values::SpecValues;
use crate::Size;

/// A spec family's syntax and parser. `P` is the enum of all puzzles; it is a type parameter so
/// that puzzle modules do not depend on that enum.
pub(crate) struct Family<P> {
    pub syntax: FamilySyntax,
    pub parse_spec: fn(&mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem>,
}

/// The validated parameters of a puzzle. Large allocations are deferred to `build`.
#[derive(Clone)]
pub(crate) struct PuzzleBuilder<P> {
    pub size: Size,
    /// The size as the canonical spec writes it.
    pub size_text: String,
    /// Whether the puzzle has a cardinality constraint for `card=` to encode.
    pub has_bound: bool,
    pub build: Arc<dyn Fn() -> P + Send + Sync>,
}

impl<P> PuzzleBuilder<P> {
    pub fn new<T: Into<P>>(size: Size, build: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self {
            size,
            size_text: size.to_string(),
            has_bound: false,
            build: Arc::new(move || build().into()),
        }
    }
}

impl<P> fmt::Debug for PuzzleBuilder<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PuzzleBuilder");
        fields.field("size", &self.size).finish_non_exhaustive()
    }
}
