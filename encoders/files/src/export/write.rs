//! Writes any problem in any format, in two passes: one counts for the header, and one streams.

use std::io::{self, BufWriter, Write};

use toughnut_constraints::{ConstraintSink, FileSymbols, Problem, Weight};
use toughnut_lowering::{Lowering, UserClauses};
use toughnut_puzzles::EncodingOptions;

use super::format::{ExportError, FileFormat};
use super::knf::KnfSink;
use super::lines::LineWriter;
use super::opb::{self, OpbSink};
use toughnut_families::AuxiliaryRoles;

/// Streams a problem in a format. What the format cannot represent natively is [lowered](toughnut_lowering::lower) by
/// the options.
///
/// # Errors
/// The format cannot express the problem, in which case nothing is written; or those of `output`.
pub fn write_problem(
    problem: &dyn Problem,
    options: EncodingOptions,
    format: FileFormat,
    mut output: impl Write,
) -> Result<(), ExportError> {
    if format.is_for_regions() {
        return Err(ExportError::Unsupported(format!(
            "{format} encodes only domino regions, not general constraints"
        )));
    }
    format.check_options(options)?;
    format
        .check_objective(problem)
        .map_err(ExportError::Unsupported)?;
    let make_error = |error| ExportError::Unsupported(format!("{error}"));
    let writer = ProblemWriter {
        user_clauses: &UserClauses::from_problem(problem, options).map_err(make_error)?,
        has_pb24_header: false,
        problem,
        options,
        format,
    };
    Ok(writer.write(&writer.count_totals(), std::iter::empty(), &mut output)?)
}

pub(super) struct ProblemWriter<'a> {
    pub problem: &'a dyn Problem,
    pub options: EncodingOptions,
    pub format: FileFormat,
    pub user_clauses: &'a UserClauses,
    pub has_pb24_header: bool,
}

#[derive(Default)]
pub(super) struct FileTotals {
    pub variable_count: u32,
    pub constraint_count: u64,
    pub roles: AuxiliaryRoles,
    equation_count: u64,
    max_sum: Weight,
}

impl ProblemWriter<'_> {
    fn renumbered_symbols(&self) -> Option<&FileSymbols> {
        self.problem
            .symbols()
            .filter(|symbols| symbols.is_renumbered())
    }

    pub fn count_totals(&self) -> FileTotals {
        self.write_body(&mut LineWriter::new(None, ""))
    }

    /// OPB requires its header before any comment, and the other formats after them.
    pub fn write(
        &self,
        totals: &FileTotals,
        comments: impl Iterator<Item = String>,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let FileTotals {
            variable_count,
            constraint_count,
            ..
        } = *totals;
        let mut output = BufWriter::new(output);
        if self.format == FileFormat::Opb {
            write!(
                output,
                "* #variable= {} #constraint= {constraint_count}",
                self.renumbered_symbols()
                    .map_or(variable_count, |symbols| symbols
                        .get_file_number(variable_count + 1)
                        - 1)
                    .max(1)
            )?;
            // RoundingSat needs these two fields to log a proof, and clasp 3.3 rejects them.
            if self.has_pb24_header {
                let terms = self.problem.objective().into_iter().flat_map(|o| &o.terms);
                let max_sum = totals.max_sum.max(terms.map(|term| term.0.abs()).sum());
                let bit_count = max_sum.max(1).ilog2() + 1;
                write!(
                    output,
                    " #equal= {} intsize= {bit_count}",
                    totals.equation_count
                )?;
            }
            writeln!(output)?;
        }
        for comment in comments {
            writeln!(output, "{} {comment}", self.format.comment_delimiters().0)?;
        }
        // A WCNF file with neither a clause nor a header would be read as truncated.
        let is_empty_wcnf = self.format == FileFormat::Wcnf && constraint_count == 0;
        if is_empty_wcnf || matches!(self.format, FileFormat::Dimacs | FileFormat::Knf) {
            writeln!(
                output,
                "p {} {variable_count} {constraint_count}",
                self.format.extension()
            )?;
        }
        let hard_prefix = if self.format == FileFormat::Wcnf {
            "h "
        } else {
            ""
        };
        let mut lines = LineWriter::new(Some(&mut output), hard_prefix);
        if let (FileFormat::Opb, Some(objective)) = (self.format, self.problem.objective()) {
            opb::write_objective(objective, self.renumbered_symbols(), &mut lines);
        }
        self.write_body(&mut lines);
        lines.finish()?;
        output.flush()
    }

    fn write_body(&self, lines: &mut LineWriter) -> FileTotals {
        let (input_count, mut totals) = (self.problem.variables(), FileTotals::default());
        let mut emit = |out: &mut dyn ConstraintSink| {
            totals.roles = AuxiliaryRoles::record_roles(out, |out| self.problem.emit(out));
            totals.variable_count = out.variables();
        };
        match self.format {
            FileFormat::Knf => emit(&mut KnfSink {
                lines,
                variable_count: input_count,
                options: self.options,
            }),
            FileFormat::Dimacs | FileFormat::Wcnf => {
                let mut lowering = Lowering::new(lines, input_count, self.options);
                emit(&mut lowering);
                self.user_clauses.send_to(&mut lowering);
                totals.variable_count = lowering.variables();
                drop(lowering);
                let objective = self
                    .problem
                    .objective()
                    .filter(|_| self.format == FileFormat::Wcnf);
                for &(weight, literal) in
                    objective.iter().flat_map(|o| &o.terms).filter(|t| t.0 > 0)
                {
                    lines
                        .push_number(weight)
                        .push_str(" ")
                        .write_literals([-literal]);
                }
            }
            FileFormat::Opb => {
                let mut opb = OpbSink {
                    lines,
                    variable_count: input_count,
                    symbols: self.renumbered_symbols(),
                    equation_count: 0,
                    max_sum: 0,
                };
                emit(&mut opb);
                (totals.equation_count, totals.max_sum) = (opb.equation_count, opb.max_sum);
            }
            FileFormat::Tptp | FileFormat::Pddl | FileFormat::Sdpa | FileFormat::Coq => {
                unreachable!("a format for regions gets no writer of constraints")
            }
        }
        totals.constraint_count = lines.line_count;
        totals
    }
}
