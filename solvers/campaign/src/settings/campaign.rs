//! The settings of a campaign.

use std::path::PathBuf;
use std::time::Duration;

use toughnut_certify::{ExternalChecker, ProgramFamily, Solver};

use super::encoder::NamedEncoder;
use super::statistic::Statistic;

/// The settings of a benchmark that runs every solver on every instance, for each seed and repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Campaign {
    /// A one-line description of the campaign.
    pub description: String,
    /// Specs, files of clauses or constraints, and directories of such files.
    pub instances: Vec<PathBuf>,
    /// Keys to add to every instance, such as `pb=all,shuffle=1..3`.
    pub with: Option<String>,
    /// The user-defined encoders that the instances refer to.
    pub encoders: Vec<NamedEncoder>,
    /// The user-defined families to register, unless `encoders` has one of the same name.
    pub families: Vec<ProgramFamily>,
    /// The base directory of relative paths in `instances`.
    pub base: PathBuf,
    /// Whether to use the clauses of a file whose header is missing or wrong.
    pub relaxed: bool,
    /// The solvers, whose names must differ.
    pub solvers: Vec<Solver>,
    /// The wall-clock limit of one run.
    pub timeout: Duration,
    /// The CPU time limit of one run. [`timeout`](Self::timeout) also applies.
    pub cpu_timeout: Option<Duration>,
    /// The memory limit of one run, in bytes.
    pub memory: u64,
    /// The time limit for checking one proof. Defaults to the maximum of 5 × `timeout` and 60 s.
    pub check_timeout: Option<Duration>,
    /// The memory limit for checking one proof, in bytes. By default `memory`.
    pub check_memory: Option<u64>,
    /// Whether to request and check proofs. Models are always checked.
    pub check: bool,
    /// Whether to check every step of a proof, and not only those that its refutation needs.
    pub forward: bool,
    /// An external checker that must also accept each proof.
    pub checker: Option<ExternalChecker>,
    /// The solver that certifies, outside the ranking and once for each problem, the answers that
    /// no verified run confirms.
    pub verify_with: Option<Solver>,
    /// The statistics to extract from each solver's output.
    pub statistics: Vec<Statistic>,
    /// The random seeds. If empty, each solver uses its default seed.
    pub seeds: Vec<u32>,
    /// The number of repetitions of each run.
    pub repeats: u32,
    /// The number of parallel runs. The default is one locally, and unlimited under Slurm.
    pub jobs: Option<u32>,
}

impl Default for Campaign {
    /// Returns an empty campaign with limits of 60 seconds and 8 GiB per run.
    fn default() -> Self {
        Self {
            description: String::new(),
            instances: Vec::new(),
            with: None,
            encoders: Vec::new(),
            families: Vec::new(),
            base: PathBuf::new(),
            relaxed: false,
            solvers: Vec::new(),
            timeout: Duration::from_secs(60),
            memory: 8 << 30,
            cpu_timeout: None,
            check_timeout: None,
            check_memory: None,
            check: true,
            forward: false,
            checker: None,
            verify_with: None,
            statistics: Vec::new(),
            seeds: Vec::new(),
            repeats: 1,
            jobs: None,
        }
    }
}

impl Campaign {
    /// Raises `timeout` to at least twice `cpu_timeout`, so that it only stops a hung solver. Call
    /// this when the user has set only the CPU limit.
    pub fn extend_wall_timeout(&mut self) {
        let min_timeout = self.cpu_timeout.unwrap_or_default().saturating_mul(2);
        self.timeout = self.timeout.max(min_timeout);
    }
}
