//! WCNF. Since 2022 it has no header, and `h` opens a hard clause. Before that it had the header
//! `p wcnf VARIABLES CLAUSES TOP`, and a clause of weight TOP was hard.

use super::reader::{ConstraintReader, Result, TRAILING_TEXT_MESSAGE};
use crate::{Constraint, Weight};

pub(super) fn read_wcnf(reader: &mut ConstraintReader) -> Result<()> {
    let (mut declared_count, mut hard_weight) = (None, Weight::MAX);
    if reader.scanner.skip_comments()?.is_none() {
        return Err(reader
            .scanner
            .unexpected_token("a clause or the header `p wcnf`"));
    }
    if reader.scanner.accept_keyword("p")? {
        declared_count = Some(reader.read_header("wcnf")?);
        if reader.has_trailing_text()? {
            hard_weight = reader.read_count("the weight of a hard clause")?;
        }
    }
    let (mut soft_clauses, mut weight_sums, mut clause_count) = (Vec::new(), [0; 2], 0);
    let (mut first_wrapped_line, mut hash_separator) = (None, "");
    while reader.scanner.skip_comments()?.is_some() {
        let line = reader.scanner.line();
        let has_hard_marker = reader.scanner.accept_keyword("h")?;
        let weight = match has_hard_marker {
            true => hard_weight,
            false => reader.read_count("`h` or a weight")?,
        };
        let clause = reader.read_literals()?;
        if reader.scanner.line() > line {
            first_wrapped_line.get_or_insert(line);
        }
        if reader.has_trailing_text()? {
            return reader.reject_line(reader.scanner.line(), TRAILING_TEXT_MESSAGE);
        }
        clause_count += 1;
        match weight >= hard_weight {
            true => reader.hasher.add_text(format_args!("{hash_separator}h")),
            false => reader
                .hasher
                .add_text(format_args!("{hash_separator}{weight}")),
        }
        for literal in clause.iter().chain(&[0]) {
            reader.hasher.add_text(format_args!(" {literal}"));
        }
        // GBD puts no space between the `h` lines at the start of a file, or after them.
        if !has_hard_marker {
            hash_separator = " ";
        }
        if weight >= hard_weight {
            reader.add_constraint(line, Constraint::Clause(&clause));
            reader.symbols.clause_indices.push(clause_count);
        } else {
            reader.add_objective_weight(&mut weight_sums, weight)?;
            soft_clauses.push((clause_count, weight, clause));
        }
    }
    // A clause may span lines only if the header confirms that no 0 is missing.
    if let Some(line) = first_wrapped_line.filter(|_| declared_count != Some(clause_count.into())) {
        return reader.reject_line(line, "the clause does not end with 0 on its line");
    }
    reader.check_constraint_count(declared_count.unwrap_or(0), clause_count as usize)?;
    // Relaxation variables can be allocated only after all of the file's variables are known.
    reader.set.objective = Some(Default::default());
    for (clause_index, weight, clause) in soft_clauses {
        if clause.len() != 1 {
            reader.symbols.clause_indices.push(clause_index);
        }
        reader.set.add_soft_clause(weight, clause);
    }
    Ok(())
}
