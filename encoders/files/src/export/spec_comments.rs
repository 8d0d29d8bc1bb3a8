//! Recovers the spec that the comments of an exported file name.

use std::io::{self, BufRead, BufReader, Read};

use toughnut_cnf::Input;

use super::format::{ExportError, FileFormat};
use super::spec_file::{Export, ExportOptions, PARTIAL_COMMENT};

impl Export {
    /// Regenerates the export that an OPB, WCNF, KNF or PDDL file's comments name, and compares it
    /// with the file, ignoring comments and whitespace. Returns `None` if they name no puzzle.
    ///
    /// # Errors
    /// The file cannot be read, or differs from that spec's.
    pub fn from_comments(input: Input, format: FileFormat) -> Result<Option<Self>, ExportError> {
        let name = input.name().to_owned();
        let make_error = |cause: &dyn ToString| {
            ExportError::Unsupported(format!("{name}: {}", cause.to_string()))
        };
        let reader = input
            .into_reader()
            .map_err(|error| ExportError::Unsupported(error.to_string()))?;
        let (comments, body) =
            split_comments(reader, format).map_err(|error| make_error(&error))?;
        let Some(spec) = toughnut_families::parse_spec_comments(&comments)
            .map_err(|error| make_error(&error))?
        else {
            return Ok(None);
        };
        let mismatch_error = make_error(&format!(
            "it claims to be {spec}, but the constraints differ"
        ));
        let options = ExportOptions {
            format,
            partial: comments.iter().any(|comment| comment == PARTIAL_COMMENT),
            ..ExportOptions::default()
        };
        let export = Self::new(&spec, options)?;
        // The copy has a bounded capacity, so a short file cannot cause a large allocation.
        let capacity = 2 * body.len()
            + comments
                .iter()
                .map(|comment| comment.len() + 20)
                .sum::<usize>()
            + 1000;
        let mut copy = io::Cursor::new(vec![0; capacity].into_boxed_slice());
        if export.write(&mut copy).is_err() {
            return Err(mismatch_error);
        }
        let copy_bytes = &copy.get_ref()[..copy.position() as usize];
        if split_comments(copy_bytes, format)?.1 == body {
            Ok(Some(export))
        } else {
            Err(mismatch_error)
        }
    }
}

/// A file's comments, and its tokens outside comments, each followed by a space.
fn split_comments(file: impl Read, format: FileFormat) -> io::Result<(Vec<String>, String)> {
    let (mut comments, mut body) = (Vec::new(), String::new());
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        match line.trim().strip_prefix(format.comment_delimiters().0) {
            Some(comment) => comments.extend(comment.strip_prefix(" toughnut ").map(str::to_owned)),
            None => body.extend(line.split_whitespace().flat_map(|token| [token, " "])),
        }
    }
    Ok((comments, body))
}
