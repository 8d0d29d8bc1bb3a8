//! Exports a spec in one file format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toughnut_cnf::{
    ClauseSink, DimacsWriter, FormulaSize, GbdHasher, Model, OutputFile, WriteError,
};
use toughnut_common::Satisfiability;
use toughnut_constraints::ConstraintSet;
use toughnut_puzzles::{Objective, Puzzle, Spec, XorEncoding};

use super::format::{ExportError, FileFormat};
use super::region::{self, RegionFile};
use super::write::ProblemWriter;
use crate::manifest::ManifestEntry;
use toughnut_families::Goal;
use toughnut_families::{EncodeError, Encoding};

/// The comment of a tiling that may leave squares uncovered.
pub(super) const PARTIAL_COMMENT: &str = "partial";

/// Options for exporting a spec.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The format.
    pub format: FileFormat,
    /// Whether to write a comment with each variable's name.
    pub names: bool,
    /// Whether a tiling may leave squares uncovered, whose number is then minimised. WCNF implies it.
    pub partial: bool,
    /// Whether DIMACS lists the problem's input variables in a `c p show` line, for model counters.
    pub show: bool,
    /// Whether OPB's header has the fields that the competition added in 2024.
    pub pb24: bool,
}

/// A spec paired with an output format that can express all of its constraints.
#[derive(Debug, Clone)]
pub struct Export {
    encoding: Encoding,
    /// In a format for regions, this is written instead of the constraints.
    region: Option<Arc<RegionFile>>,
    options: ExportOptions,
}

impl Export {
    /// Creates the export. Coin puzzles include their objective in OPB and WCNF, which does not
    /// change the set of solutions.
    ///
    /// # Errors
    /// The format cannot express the problem, a key of the spec would have no effect in it, or the
    /// formula would be too large.
    pub fn new(spec: &Spec, options: ExportOptions) -> Result<Self, ExportError> {
        let format = options.format;
        let choose_goal = |puzzle: &Puzzle| match (puzzle.objective(), format) {
            (Some(Objective::Coins), FileFormat::Opb) | (Some(_), FileFormat::Wcnf) => {
                Goal::Optimise
            }
            (Some(_), _) if options.partial => Goal::Optimise,
            _ => Goal::Decide,
        };
        Self::build(spec, options, || Encoding::with_goal(spec, choose_goal))
    }

    /// Takes `set` in place of the constraints in the file of a `constraints:` spec.
    ///
    /// # Errors
    /// Returns the same errors as [`new`](Self::new).
    pub fn from_constraints(
        spec: &Spec,
        set: ConstraintSet,
        options: ExportOptions,
    ) -> Result<Self, ExportError> {
        Self::build(spec, options, || Encoding::from_constraints(spec, set))
    }

    fn build(
        spec: &Spec,
        mut options: ExportOptions,
        encode: impl FnOnce() -> Result<Encoding, EncodeError>,
    ) -> Result<Self, ExportError> {
        let format = options.format;
        let make_error = |cause| ExportError::Unsupported(format!("`{spec}`: {cause}"));
        check_keys(spec, options).map_err(make_error)?;
        let encoding = encode()?;
        let objective = encoding.puzzle().and_then(Puzzle::objective);
        options.partial |=
            format == FileFormat::Wcnf && objective == Some(Objective::UncoveredSquares);
        let region = encoding
            .puzzle()
            .map(|puzzle| RegionFile::new(spec, puzzle, format, options.names));
        let region = region
            .transpose()
            .map_err(make_error)?
            .flatten()
            .map(Arc::new);
        check_objective(&encoding, options).map_err(make_error)?;
        Ok(Self {
            encoding,
            region,
            options,
        })
    }

    /// The spec and its puzzle.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// Whether the file has an objective.
    pub fn has_objective(&self) -> bool {
        matches!(self.options.format, FileFormat::Opb | FileFormat::Wcnf)
            && self.encoding.problem().objective().is_some()
    }

    /// The second file that the format needs next to `path`: PDDL's `NAME-domain.pddl`.
    pub fn companion_path(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        (self.options.format == FileFormat::Pddl).then(|| region::domain_path(path.as_ref()))
    }

    /// Writes the file, compressed according to its extension, and its
    /// [companion](Self::companion_path).
    ///
    /// # Errors
    /// The file or its companion cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), WriteError> {
        self.save_with(path.as_ref(), |file| self.write(file))
    }

    /// The companion is written first, so that `path` never exists without it.
    pub(crate) fn save_with(
        &self,
        path: &Path,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        if let Some(domain) = self.companion_path(path) {
            OutputFile::write_with(domain, |file| {
                file.write_all(crate::region_exports::PDDL_DOMAIN.as_bytes())
            })?;
        }
        OutputFile::write_with(path, write_content)
    }

    /// Streams the file, without its [companion](Self::companion_path).
    ///
    /// # Errors
    /// Writing to `output` fails.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        match self.options.format {
            FileFormat::Dimacs => self.write_dimacs(&mut output, &mut FormulaSize::default()),
            _ => self.write_constraints(&mut output).map(drop),
        }
    }

    /// Streams the file, and describes it for a manifest under the name `file`.
    ///
    /// # Errors
    /// Writing to `output` fails.
    pub fn generate(&self, file: &str, mut output: impl Write) -> io::Result<ManifestEntry> {
        let puzzle = self.encoding.puzzle();
        let mut entry = ManifestEntry::new(file, self.encoding.spec());
        if self.options.format == FileFormat::Dimacs {
            let (size, mut hasher) = (self.encoding.size(), GbdHasher::new());
            self.write_dimacs(&mut output, &mut hasher)?;
            (entry.variables, entry.clauses, entry.xors) =
                (size.variables, size.clauses, size.xors);
            entry.gbd_hash = hasher.finish();
        } else {
            (entry.variables, entry.clauses) = self.write_constraints(&mut output)?;
            entry.optimum = puzzle
                .filter(|_| self.has_objective())
                .and_then(Puzzle::min_cost);
        }
        let has_model = if self.options.partial {
            Some(true)
        } else {
            puzzle.and_then(Puzzle::expected)
        };
        entry.expected = has_model.map(Satisfiability::from_bool);
        Ok(entry)
    }

    fn list_comments(&self) -> impl Iterator<Item = String> {
        let comments = self
            .encoding
            .spec_comments()
            .into_iter()
            .chain(self.options.partial.then(|| PARTIAL_COMMENT.into()));
        comments.map(|comment| format!("toughnut {comment}"))
    }

    /// Writes DIMACS to `output`, and also sends each clause to `observer`.
    fn write_dimacs(
        &self,
        output: &mut dyn Write,
        observer: &mut impl ClauseSink,
    ) -> io::Result<()> {
        let (encoding, mut output) = (&self.encoding, io::BufWriter::new(output));
        let names = self.options.names.then(|| encoding.names());
        for comment in self
            .list_comments()
            .chain(number_names(names.into_iter().flatten()))
        {
            writeln!(output, "c {comment}")?;
        }
        let mut sinks = (DimacsWriter::new(output, &[], encoding.size()), observer);
        encoding.send_to(&mut sinks);
        let mut output = sinks.0.finish()?;
        if self.options.show {
            write!(output, "c p show ")?;
            let input_model = encoding.project_model(&Model::default());
            input_model
                .literals()
                .iter()
                .try_for_each(|&l| write!(output, "{} ", encoding.map_literal(l).abs()))?;
            writeln!(output, "0")?;
        }
        output.flush()
    }

    /// Returns the numbers of variables and of constraints. A format for regions has neither.
    fn write_constraints(&self, output: &mut dyn Write) -> io::Result<(u32, u64)> {
        if let Some(region) = &self.region {
            return region.write(self.list_comments(), output).map(|()| (0, 0));
        }
        let (problem, mut options) = (self.encoding.problem(), self.encoding.spec().options());
        // `xor=native` is the default for constraint files, but these formats have no `x` lines.
        if options.xor == XorEncoding::Native {
            options.xor = XorEncoding::Direct;
        }
        let writer = ProblemWriter {
            problem,
            options,
            user_clauses: &self.encoding.user_clauses,
            has_pb24_header: self.options.pb24,
            format: self.options.format,
        };
        let mut totals = writer.count_totals();
        let auxiliary_names = std::mem::take(&mut totals.roles).into_names(problem.variables());
        let names = self
            .options
            .names
            .then(|| self.encoding.input_names().chain(auxiliary_names));
        writer.write(
            &totals,
            self.list_comments()
                .chain(number_names(names.into_iter().flatten())),
            output,
        )?;
        Ok((totals.variable_count, totals.constraint_count))
    }
}

fn number_names(names: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    (1_u32..)
        .zip(names)
        .map(|(variable, name)| format!("var {variable} {name}"))
}

/// Rejects options that the format does not support, and spec keys that have no effect in it.
fn check_keys(spec: &Spec, options: ExportOptions) -> Result<(), String> {
    use FileFormat::{Dimacs, Knf, Opb};
    let (format, text) = (options.format, spec.to_string());
    // The canonical text has only the keys that differ from their defaults.
    let is_set = |key: &&&str| {
        spec.explicit_keys().any(|input_key| input_key == **key)
            && text.contains(&format!(",{key}="))
    };
    let unused_keys: &[&str] = match format {
        Opb if spec.options().xor == XorEncoding::Native => &["amo", "card", "pb", "cut"],
        Opb => &["amo", "card", "pb", "xor", "cut"],
        Knf if spec.has_puzzle() => &["amo", "card"],
        _ => &[],
    };
    if spec.has_puzzle() {
        format
            .check_options(spec.options())
            .map_err(|error| error.to_string())?;
    }
    Err(match unused_keys.iter().find(is_set) {
        Some(key) => {
            format!("{format} represents that constraint natively, so {key}= does not apply")
        }
        _ if format.is_for_regions() && !spec.has_puzzle() => {
            format!("{format} encodes only domino regions, not general constraints")
        }
        _ if format.is_for_regions() && !options.show && !options.pb24 => return Ok(()),
        _ if format == Knf && spec.options().has_user_encoder() => {
            "KNF does not support user-defined encoders".into()
        }
        _ if format != Dimacs && spec.options().shuffle.is_some() => {
            format!("shuffle= permutes DIMACS only, so it does not apply to {format}")
        }
        _ if format != Dimacs && options.show => format!("{format} has no `c p show` line"),
        _ if format != Opb && options.pb24 => {
            format!("the 2024 header applies only to OPB, but the format is {format}")
        }
        _ => return Ok(()),
    })
}

fn check_objective(encoding: &Encoding, options: ExportOptions) -> Result<(), String> {
    let (format, objective) = (
        options.format,
        encoding.puzzle().and_then(Puzzle::objective),
    );
    if format == FileFormat::Wcnf && encoding.problem().objective().is_none() {
        Err("WCNF needs an objective, which only coins, tilings with no tatami= or monomers=, and files with an objective have".into())
    } else if options.partial && objective != Some(Objective::UncoveredSquares) {
        Err("only a tiling with no tatami= or monomers= can be partial".into())
    } else if options.partial && !matches!(format, FileFormat::Opb | FileFormat::Wcnf) {
        Err(format!(
            "{format} has no objective, so it cannot express the largest partial tiling; choose OPB or WCNF"
        ))
    } else {
        format.check_objective(encoding.problem())
    }
}
