//! The journal: one line for each cube attempt, and the cube states derived from those lines.
//!
//! Cubes are numbered from 1: first those in `cubes.icnf`, then the subcubes of each split in line
//! order. Cube 0 is the entire formula, and a line for it supersedes all other cubes.
//! Each line includes the formula's hash and the cube's literals, so that it cannot be
//! applied to another cube. Its checksum detects modification.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::Path;

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use toughnut_cnf::{Input, Lit};
use toughnut_cubes::{Cube, Icnf, MAX_CUBES};
use toughnut_formats::Format;

use super::plan::{CUBES_FILE, ConquerPlan, JOURNAL_FILE};
use crate::Error;
use crate::directory::Appender;

/// The id of the empty cube, which is the parent of the initial cubes.
pub(super) const ROOT_CUBE: usize = 0;

#[derive(Serialize, Deserialize)]
pub(super) struct JournalLine {
    pub cube: usize,
    pub literals: Cube,
    #[serde(flatten)]
    pub outcome: CubeOutcome,
    /// The wall time of solving, checking and splitting.
    pub seconds: f64,
    pub solver: String,
    pub gbd_hash: String,
    /// The checksum of the other fields. Format 1 has none.
    pub checksum: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub(super) enum CubeOutcome {
    /// The kernel accepted a proof. `proof` is its format, if the proof is stored.
    Refuted {
        proof: Option<String>,
        /// The checksum of the proof's file. Format 1 has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        proof_checksum: Option<String>,
    },
    /// A verified model is stored in `model.txt`.
    Satisfied,
    /// The solver timed out. Each item of `into` lists the literals that a subcube adds.
    Split { into: Vec<Cube> },
    /// The attempt failed with the error `detail`, and the cube stays open.
    Failed { detail: String },
}

/// Returns the MD5 of the input, in hexadecimal.
fn compute_checksum(mut input: impl BufRead) -> io::Result<String> {
    let mut digest = Md5::new();
    while let bytes @ [_, ..] = input.fill_buf()? {
        digest.update(bytes);
        let length = bytes.len();
        input.consume(length);
    }
    Ok(format!(
        "{:032x}",
        u128::from_be_bytes(digest.finalize().into())
    ))
}

pub(super) fn compute_file_checksum(path: &Path) -> io::Result<String> {
    compute_checksum(BufReader::new(File::open(path)?))
}

impl JournalLine {
    /// Hashes the field values, not their JSON text, so whitespace and line endings may change.
    pub fn compute_checksum(&self) -> String {
        let fields = (
            self.cube,
            &self.literals,
            &self.outcome,
            self.seconds,
            &self.solver,
            &self.gbd_hash,
        );
        let bytes = serde_json::to_vec(&fields).expect("a line has only plain values");
        compute_checksum(&bytes[..]).expect("a slice can be read")
    }

    /// Whether the stored checksum matches. Only a directory of format 1 may omit checksums.
    pub fn is_intact(&self, format: u32) -> bool {
        (self.checksum.as_ref()).map_or(format == 1, |stored_checksum| {
            *stored_checksum == self.compute_checksum()
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(self).expect("a line has only plain values");
        bytes.push(b'\n');
        bytes
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CubeState {
    Open,
    Refuted(Option<Format>),
    Satisfied,
    Split,
}

struct CubeNode {
    literals: Cube,
    state: CubeState,
    proof_checksum: Option<String>,
    /// The node's estimated fraction of the search space. Siblings get equal fractions.
    fraction: f64,
}

#[derive(Default)]
pub(super) struct CubeJournal {
    nodes: Vec<CubeNode>,
    gbd_hash: String,
    /// The number of cubes in the initial split.
    initial_count: usize,
    pub leaf_count: usize,
    pub open_count: usize,
    /// The sum of `fraction` over the refuted and satisfied cubes.
    pub fraction: f64,
    pub seconds: f64,
    /// The number of the first line that does not match its checksum.
    pub first_edited_line: Option<usize>,
    /// The version of the directory's format.
    pub format: u32,
    complete_bytes: u64,
    lacks_newline: bool,
}

impl CubeJournal {
    /// Reads the initial cubes and replays the journal, ignoring a truncated last line.
    pub fn read(directory: &Path, plan: &ConquerPlan) -> Result<Self, Error> {
        let cubes =
            Input::open(directory.join(CUBES_FILE)).and_then(|input| Icnf::read(input, None));
        let cubes = cubes.map_err(Error::from_instance)?.cubes;
        let mut journal = Self {
            gbd_hash: plan.gbd_hash.clone(),
            initial_count: cubes.len(),
            format: plan.format,
            ..Self::default()
        };
        journal.add_cubes(vec![Cube::new()], 1.0);
        journal.set_state(ROOT_CUBE, CubeState::Split);
        journal.add_cubes(cubes, 1.0);

        let path = directory.join(JOURNAL_FILE);
        let mut file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(journal),
            file => BufReader::new(file.map_err(Error::from_read(&path))?),
        };
        for line_number in 1.. {
            let mut text = Vec::new();
            let length = file.read_until(b'\n', &mut text);
            let (length, is_complete) = (
                length.map_err(Error::from_read(&path))?,
                text.ends_with(b"\n"),
            );
            let result = match serde_json::from_slice::<JournalLine>(&text) {
                Ok(line) => {
                    if !line.is_intact(plan.format) {
                        journal.first_edited_line.get_or_insert(line_number);
                    }
                    journal.apply_line(&line).map(drop)
                }
                Err(_) if !is_complete => break,
                Err(_) if text.trim_ascii().is_empty() => Ok(()),
                Err(error) => {
                    return Err(
                        toughnut_records::Error::from_json(&path, line_number, &error).into(),
                    );
                }
            };
            result.map_err(|reason| {
                Error::Setting(format!("{}, line {line_number}: {reason}", path.display()))
            })?;
            journal.complete_bytes += length as u64;
            journal.lacks_newline = !is_complete;
        }
        Ok(journal)
    }

    pub fn open_appender(&self, directory: &Path) -> Result<Appender, Error> {
        let path = directory.join(JOURNAL_FILE);
        Appender::open(path, self.complete_bytes, self.lacks_newline)
    }

    fn add_cubes(&mut self, cubes: Vec<Cube>, fraction: f64) {
        let fraction = fraction / cubes.len() as f64;
        self.leaf_count += cubes.len();
        self.open_count += cubes.len();
        self.nodes
            .extend(cubes.into_iter().map(|literals| CubeNode {
                literals,
                state: CubeState::Open,
                proof_checksum: None,
                fraction,
            }));
    }

    /// Returns the state of `line.cube`. Fails if the line's hash or literals do not match.
    pub fn get_state(&self, line: &JournalLine) -> Result<CubeState, String> {
        if line.gbd_hash != self.gbd_hash {
            return Err("gbd_hash belongs to another formula".to_owned());
        }
        let node = self.nodes.get(line.cube);
        match node.filter(|node| node.literals == line.literals) {
            Some(node) => Ok(node.state),
            None => Err(format!(
                "the literals of cube {} do not match {CUBES_FILE} and the preceding lines",
                line.cube
            )),
        }
    }

    /// Returns the ids of the subcubes that `line` adds.
    pub fn apply_line(&mut self, line: &JournalLine) -> Result<Range<usize>, String> {
        if self.get_state(line)? == CubeState::Split {
            if line.cube != ROOT_CUBE {
                return Err(format!("cube {} is split already", line.cube));
            }
            (0..self.nodes.len()).for_each(|cube| self.set_state(cube, CubeState::Split));
        }
        let first_new_id = self.nodes.len();
        let state = match &line.outcome {
            CubeOutcome::Failed { .. } => CubeState::Open,
            CubeOutcome::Satisfied => CubeState::Satisfied,
            CubeOutcome::Refuted {
                proof,
                proof_checksum,
            } => {
                self.nodes[line.cube]
                    .proof_checksum
                    .clone_from(proof_checksum);
                let format = proof.as_deref().map(str::parse::<Format>).transpose();
                CubeState::Refuted(format.map_err(|error| error.to_string())?)
            }
            CubeOutcome::Split { into } => {
                if into.iter().flatten().any(|&l| l == 0 || l == Lit::MIN) {
                    return Err("a subcube of the split has an invalid literal".to_owned());
                }
                if self.leaf_count + into.len() > MAX_CUBES {
                    return Err(format!(
                        "the split exceeds the limit of {MAX_CUBES} cubes; raise --timeout"
                    ));
                }
                let subcubes = into
                    .iter()
                    .map(|subcube| [&line.literals[..], subcube].concat());
                self.add_cubes(subcubes.collect(), self.nodes[line.cube].fraction);
                CubeState::Split
            }
        };
        self.set_state(line.cube, state);
        self.seconds += line.seconds;
        Ok(first_new_id..self.nodes.len())
    }

    pub fn set_state(&mut self, cube: usize, state: CubeState) {
        let node = &mut self.nodes[cube];
        let count_decided = |state| {
            f64::from(matches!(
                state,
                CubeState::Refuted(_) | CubeState::Satisfied
            ))
        };
        self.fraction += node.fraction * (count_decided(state) - count_decided(node.state));
        self.open_count += usize::from(state == CubeState::Open);
        self.open_count -= usize::from(node.state == CubeState::Open);
        self.leaf_count += usize::from(state != CubeState::Split);
        self.leaf_count -= usize::from(node.state != CubeState::Split);
        node.state = state;
    }

    pub fn literals(&self, cube: usize) -> &[Lit] {
        &self.nodes[cube].literals
    }

    pub fn proof_checksum(&self, cube: usize) -> Option<&str> {
        self.nodes[cube].proof_checksum.as_deref()
    }

    /// Iterates over each cube's id and state.
    pub fn states(&self) -> impl Iterator<Item = (usize, CubeState)> {
        self.nodes.iter().map(|node| node.state).enumerate()
    }

    pub fn has_initial_cubes(&self, cubes: &[Cube]) -> bool {
        let initial_cubes = self.nodes[1..=self.initial_count].iter();
        initial_cubes.map(|node| &node.literals).eq(cubes)
    }

    pub fn has_model(&self) -> bool {
        self.states()
            .any(|(_, state)| state == CubeState::Satisfied)
    }

    /// The open cubes in solving order: subcubes of the latest splits, then the initial cubes in
    /// input order. Depth-first order keeps the number of open cubes small.
    pub fn open_cubes(&self) -> Vec<usize> {
        let open_cubes = self.states().filter(|&(_, state)| state == CubeState::Open);
        let (initial_cubes, subcubes): (Vec<_>, Vec<_>) = open_cubes
            .map(|(n, _)| n)
            .partition(|&n| n <= self.initial_count);
        subcubes.into_iter().rev().chain(initial_cubes).collect()
    }

    pub fn into_refuted(self) -> Vec<Cube> {
        let get_refuted =
            |node: CubeNode| matches!(node.state, CubeState::Refuted(_)).then_some(node.literals);
        self.nodes.into_iter().filter_map(get_refuted).collect()
    }
}
