//! KNF: clauses, and lines `k B l1 l2 ... 0` that say "at least B of these".

use super::reader::{ConstraintReader, Result, TRAILING_TEXT_MESSAGE};
use crate::{Constraint, Relation};

pub(super) fn read_knf(reader: &mut ConstraintReader) -> Result<()> {
    reader.scanner.skip_comments()?;
    if !reader.scanner.accept_keyword("p")? {
        return Err(reader
            .scanner
            .unexpected_token("the header `p knf VARIABLES LINES`"));
    }
    let declared_count = reader.read_header("knf")?;
    let mut first_shared_line = None;
    while reader.scanner.skip_comments()?.is_some() {
        let line = reader.scanner.line();
        if reader.scanner.accept_keyword("g")? {
            return reader.reject_line(line, "guarded constraints (`g` lines) are not supported");
        } else if reader.scanner.accept_keyword("k")? {
            let bound = reader.read_integer("the bound")?;
            reader.add_weight(&mut 0, bound)?;
            let terms = Vec::from_iter(reader.read_literals()?.into_iter().map(|l| (1, l)));
            reader.add_constraint(line, Constraint::Linear(&terms, Relation::AtLeast, bound));
        } else {
            let clause = reader.read_literals()?;
            reader.add_constraint(line, Constraint::Clause(&clause));
        }
        if reader.has_trailing_text()? {
            first_shared_line.get_or_insert(reader.scanner.line());
        }
    }
    // Constraints may share a line only if the header confirms their number.
    if let Some(line) = first_shared_line
        && declared_count < reader.set.constraint_count() as crate::Weight
    {
        return reader.reject_line(line, TRAILING_TEXT_MESSAGE);
    }
    reader.check_constraint_count(declared_count, reader.set.constraint_count())
}
