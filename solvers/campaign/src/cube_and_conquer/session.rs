//! The state of one `conquer` invocation: appends attempts to the journal and reports progress.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use toughnut_common::format_count;

use super::journal::{CubeJournal, CubeOutcome, JournalLine};
use super::result::CubeProgress;
use crate::Error;
use crate::directory::Appender;

/// The session stops after this many failed cubes, since the others would probably fail too.
const MAX_FAILURES: usize = 10;

pub(super) struct ConquerSession<'a> {
    pub directory: &'a Path,
    pub journal: CubeJournal,
    pub appender: Appender,
    /// The error message of each cube that failed in this session. The next session retries them.
    pub failures: BTreeMap<usize, String>,
    pub has_model: bool,
    pub progress: &'a mut (dyn FnMut(CubeProgress, &[String]) + Send),
}

impl<'a> ConquerSession<'a> {
    pub fn new(
        directory: &'a Path,
        journal: CubeJournal,
        progress: &'a mut (dyn FnMut(CubeProgress, &[String]) + Send),
    ) -> Result<Self, Error> {
        progress(CubeProgress::from_journal(&journal), &[]);
        Ok(Self {
            directory,
            appender: journal.open_appender(directory)?,
            has_model: journal.has_model(),
            journal,
            failures: BTreeMap::new(),
            progress,
        })
    }

    /// Returns the ids of the subcubes that `line` adds.
    pub fn record_line(&mut self, line: &JournalLine) -> Result<Range<usize>, Error> {
        let new_cubes = self.journal.apply_line(line).map_err(Error::Setting)?;
        self.appender.append(&line.to_bytes())?;
        match &line.outcome {
            CubeOutcome::Satisfied => self.has_model = true,
            CubeOutcome::Failed { detail } => _ = self.failures.insert(line.cube, detail.clone()),
            _ => {}
        }
        self.report_progress(&[]);
        Ok(new_cubes)
    }

    pub fn report_progress(&mut self, warnings: &[String]) {
        (self.progress)(CubeProgress::from_journal(&self.journal), warnings);
    }

    pub fn should_stop(&self) -> bool {
        self.has_model || self.failures.len() >= MAX_FAILURES
    }

    pub fn describe_failures(&self) -> Option<String> {
        let (cube, detail) = self.failures.first_key_value()?;
        let count = format_count(self.failures.len(), "cube");
        Some(format!("{count} failed; on cube {cube}, {detail}"))
    }
}
