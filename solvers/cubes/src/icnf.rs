//! iCNF: clauses, and then a line `a LITERAL... 0` for each cube. march_cu writes only the latter.
//! In a file with no header and no `a`, every line of literals is a cube.

use std::io::{self, Write};

use rustc_hash::FxHashSet;
use toughnut_cnf::{ClauseSink, Formula, Input, Lit, Location, MAX_VARIABLE, ReadError, Scanner};

use crate::{Cube, MAX_CUBES};

const EXPECTED_CUBE: &str = "a cube such as `a 1 -2 0`";

/// The contents of an iCNF file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Icnf {
    /// The file's clauses, possibly none. The cubes' variables are also declared in it.
    pub formula: Formula,
    /// The file's cubes: at least one, each without duplicate literals.
    pub cubes: Vec<Cube>,
}

impl Icnf {
    /// Whether the input starts, after any comments, with the header `p inccnf`.
    pub fn has_header(input: Input) -> bool {
        let scan_header = || {
            let mut scanner = Scanner::new(input)?;
            scanner.skip_comments()?;
            Ok::<_, Box<ReadError>>(
                scanner.accept_keyword("p")? && accept_icnf_keyword(&mut scanner)?,
            )
        };
        scan_header().unwrap_or(false)
    }

    /// Reads an iCNF file. `max_variable` is the variable count of the formula that the cubes
    /// split, or `None` if the file contains that formula.
    ///
    /// # Errors
    ///
    /// If the input cannot be read, is malformed, or has no cube.
    pub fn read(input: Input, max_variable: Option<u32>) -> Result<Self, ReadError> {
        Ok(read_icnf(
            &mut Scanner::new(input)?,
            max_variable.unwrap_or(MAX_VARIABLE),
        )?)
    }
}

fn accept_icnf_keyword(scanner: &mut Scanner) -> Result<bool, Box<ReadError>> {
    scanner.skip_blanks()?;
    Ok(scanner.accept_keyword("inccnf")? || scanner.accept_keyword("icnf")?)
}

fn read_icnf(scanner: &mut Scanner, max_variable: u32) -> Result<Icnf, Box<ReadError>> {
    let mut file = Icnf::default();
    scanner.skip_comments()?;
    // Cubes are often appended to a DIMACS file, so the header's counts are ignored.
    let has_header = scanner.accept_keyword("p")?;
    if has_header {
        if !accept_icnf_keyword(scanner)? && !scanner.accept_keyword("cnf")? {
            return Err(scanner.unexpected_token("`inccnf`"));
        }
        while scanner.skip_blanks()?.is_some_and(|b| b.is_ascii_digit()) {
            scanner.read_integer("a count", i64::MAX as u64)?;
        }
    }
    let (mut literals, mut seen_literals) = (Vec::new(), FxHashSet::default());
    let mut add_cube = |file: &mut Icnf, literals: &[Lit]| {
        seen_literals.clear();
        let cube = Vec::from_iter(
            literals
                .iter()
                .copied()
                .filter(|&l| seen_literals.insert(l)),
        );
        let variable = cube.iter().map(|l| l.unsigned_abs()).max().unwrap_or(0);
        if variable > max_variable {
            return Err(format!(
                "variable {variable} exceeds the formula's variable count {max_variable}; the cubes may belong to another formula"
            ));
        }
        if file.cubes.len() == MAX_CUBES {
            return Err(format!(
                "there are more than {MAX_CUBES} cubes, which is the limit"
            ));
        }
        file.formula.declare_variables(variable);
        file.cubes.push(cube);
        Ok(())
    };
    let mut clause_lines = Vec::new();
    while let Some(first_byte) = scanner.skip_comments()? {
        let line = Location::Line(scanner.line());
        literals.clear();
        match first_byte {
            b'a' | b'A' => scanner.advance(1),
            b'-' | b'0'..=b'9' if file.cubes.is_empty() => {
                scanner.read_literals(&mut literals)?;
                file.formula.add_clause(&literals);
                clause_lines.extend((!has_header).then_some(line));
                continue;
            }
            b'-' | b'0'..=b'9' => {
                let message = "a clause follows a cube; put all clauses first, or if this is a cube, start it with `a`";
                return Err(scanner.syntax_error(message));
            }
            _ => return Err(scanner.unexpected_token(EXPECTED_CUBE)),
        }
        scanner.read_literals(&mut literals)?;
        add_cube(&mut file, &literals).map_err(|message| scanner.error_at(line, message))?;
    }
    if file.cubes.is_empty() && !has_header {
        for (cube, line) in std::mem::take(&mut file.formula)
            .clauses()
            .zip(clause_lines)
        {
            add_cube(&mut file, cube).map_err(|message| scanner.error_at(line, message))?;
        }
    }
    if file.cubes.is_empty() {
        let message = format!("the file ends without {EXPECTED_CUBE}; each must start with `a`");
        return Err(scanner.syntax_error(message));
    }
    Ok(file)
}

/// Writes cubes as march_cu does.
///
/// # Errors
///
/// If writing to `output` fails.
pub fn write_cubes(cubes: &[Cube], output: &mut dyn Write) -> io::Result<()> {
    cubes.iter().try_for_each(|cube| {
        write!(output, "a ")?;
        cube.iter().try_for_each(|l: &Lit| write!(output, "{l} "))?;
        writeln!(output, "0")
    })
}
