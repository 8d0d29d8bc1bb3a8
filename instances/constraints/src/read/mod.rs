//! Reads problems from files, with one module for each format and a shared reader.

mod knf;
mod opb;
mod reader;
mod wcnf;

use std::path::Path;
use std::sync::Arc;

use toughnut_cnf::{Formula, GbdHasher, Input, Location, ReadError, Scanner};

use crate::{Constraint, ConstraintSet, ConstraintSink, FileSymbols, ProblemFormat};
use reader::{ConstraintReader, MAX_FILE_VARIABLE, Result, format_variable_limit};

impl ConstraintSet {
    /// Reads a file, or standard input for `-`, in the [detected](ProblemFormat::detect) format.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn open(path: impl AsRef<Path>) -> std::result::Result<Self, ReadError> {
        let mut input = Input::open(path)?;
        let format = ProblemFormat::detect(&mut input)?;
        Self::read(input, format)
    }

    /// Reads a file. Each of its hard constraints becomes one of the set, in the same order.
    ///
    /// # Errors
    /// If the input is unreadable or malformed, exceeds a limit, or uses an unsupported feature.
    pub fn read(input: Input, format: ProblemFormat) -> std::result::Result<Self, ReadError> {
        let (set, truncation_error) = Self::read_lenient(input, format)?;
        truncation_error.map_or(Ok(set), Err)
    }

    /// Like [`read`](Self::read), but accepts an OPB file that is empty, or has fewer constraints
    /// than its header declares. That error is returned beside the set.
    ///
    /// # Errors
    /// As for [`read`](Self::read), except for the truncation error.
    pub fn read_lenient(
        input: Input,
        format: ProblemFormat,
    ) -> std::result::Result<(Self, Option<ReadError>), ReadError> {
        let read_format = match format {
            ProblemFormat::Dimacs => return Ok((read_dimacs(input)?, None)),
            ProblemFormat::Opb => opb::read_opb,
            ProblemFormat::Wcnf => wcnf::read_wcnf,
            ProblemFormat::Knf => knf::read_knf,
        };
        let mut reader = ConstraintReader {
            scanner: Scanner::new(input)?,
            set: Self::default(),
            symbols: FileSymbols::default(),
            hasher: GbdHasher::new(),
            truncation_error: None,
        };
        read_format(&mut reader)?;
        reader.symbols.format = format;
        reader.symbols.gbd_hash = (format != ProblemFormat::Knf).then(|| reader.hasher.finish());
        reader.set.symbols = Some(Arc::new(reader.symbols));
        Ok((reader.set, reader.truncation_error.map(|error| *error)))
    }
}

fn read_dimacs(input: Input) -> Result<ConstraintSet> {
    let name = input.name().to_owned();
    let (formula, mut set) = (Formula::read(input)?, ConstraintSet::default());
    if formula.num_variables() > MAX_FILE_VARIABLE {
        let (location, message) = (Location::Line(1), format_variable_limit());
        return Err(Box::new(ReadError::Malformed {
            name,
            location,
            message,
        }));
    }
    set.declare_variables(formula.num_variables());
    formula
        .clauses()
        .for_each(|c| set.add(Constraint::Clause(c)));
    formula.xors().for_each(|row| set.add(Constraint::Odd(row)));
    Ok(set)
}
