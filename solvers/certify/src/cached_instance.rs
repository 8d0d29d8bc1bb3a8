//! An instance in memory and on disk.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use toughnut_backends::{FormulaFiles, ScratchDir};
use toughnut_common::Satisfiability;
use toughnut_files::Instance;
use toughnut_puzzles::Spec;

use crate::Error;
use crate::spec_file::write_spec;

/// An instance with cached data that its jobs share. Its files are written on first use, and
/// deleted when this is dropped.
#[derive(Debug)]
pub struct CachedInstance {
    instance: Arc<Instance>,
    files: Mutex<Option<Arc<FormulaFiles>>>,
    /// The cached result of the derivation check.
    pub(crate) is_derived: OnceLock<Result<bool, String>>,
    gbd_hash: OnceLock<String>,
    expected: OnceLock<Option<Satisfiability>>,
}

impl CachedInstance {
    /// Wraps `instance`; the cached data is computed lazily.
    pub fn new(instance: impl Into<Arc<Instance>>) -> Self {
        Self {
            instance: instance.into(),
            files: Mutex::default(),
            is_derived: OnceLock::new(),
            gbd_hash: OnceLock::new(),
            expected: OnceLock::new(),
        }
    }

    /// The instance.
    pub fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// The formula's hash in the Global Benchmark Database.
    pub fn gbd_hash(&self) -> &str {
        self.gbd_hash
            .get_or_init(|| self.instance.formula.gbd_hash())
    }

    /// The answer that a theorem predicts for the instance.
    pub fn expected(&self) -> Option<Satisfiability> {
        *self.expected.get_or_init(|| {
            let puzzle = self.instance.puzzle()?;
            puzzle.expected().map(Satisfiability::from_bool)
        })
    }

    /// Returns the shared formula files, and rewrites them if a solver has modified them.
    pub(crate) fn get_shared_files(
        &self,
        scratch: &Arc<ScratchDir>,
    ) -> Result<Arc<FormulaFiles>, Error> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(match &*files {
            Some(cached_files) if cached_files.is_intact() => cached_files,
            _ => files.insert(Arc::new(self.write_private_files(scratch)?)),
        }))
    }

    /// Writes a private copy of the CNF, which the solver cannot have modified.
    pub(crate) fn write_private_files(
        &self,
        scratch: &Arc<ScratchDir>,
    ) -> Result<FormulaFiles, Error> {
        let instance = &self.instance;
        let files = FormulaFiles::write(&instance.formula, scratch)?.with_name(&instance.name);
        // Omit the spec if a worker would have to reread a user's file or run a user's encoder.
        let is_cheap = |spec: &Spec| spec.has_puzzle() && !spec.options().has_user_encoder();
        if let Some(encoding) = instance.encoding.as_ref().filter(|e| is_cheap(e.spec())) {
            write_spec(encoding, files.directory())?;
        }
        Ok(files)
    }
}
