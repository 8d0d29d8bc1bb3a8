//! The solver's flags and the runner, for the commands that run solvers.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::anyhow;
use signal_hook::consts::{SIGINT, SIGTERM};
use toughnut::backends::Limits;
use toughnut::certify::{CachedInstance, ExecutionMode, Job, Runner, Solver};
use toughnut::cnf::Strictness;
use toughnut::encoders::Source;
use toughnut_common::{parse_memory, parse_time};

/// The choice of one solver, and its limits.
#[derive(clap::Args)]
pub struct SolverArgs {
    /// auto, structural, kissat-builtin, cadical, splr or varisat; a preset (kissat,
    /// cadical-installed, cryptominisat, cryptominisat-xor, minisat, picosat); either with options; or
    /// a command such as './mine {cnf} {proof}'
    #[arg(short, long, default_value = "auto")]
    pub solver: Solver,
    /// Stop the solver after this wall-clock time
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Stop the solver after this much CPU time, summed over its processes
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    cpu_timeout: Option<Duration>,
    /// Stop the solver at this resident memory, such as 512M or 8G
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// A seed, for solvers that take one
    #[arg(long)]
    pub seed: Option<u32>,
    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long)]
    relaxed: bool,
}

impl SolverArgs {
    pub fn build_job<'a>(&'a self, instance: &'a CachedInstance) -> Job<'a> {
        let mut job = Job::new(instance, ExecutionMode::Subprocess(&self.solver));
        (job.limits, job.request.seed) = (self.limits(), self.seed);
        job
    }

    pub fn limits(&self) -> Limits {
        let mut limits = Limits::new(self.timeout, self.memory);
        limits.cpu_time = self.cpu_timeout;
        limits
    }

    /// Loads the instance and shows its warnings. Returns `None` if interrupted.
    pub fn load_instance(
        &self,
        source: &Source,
        runner: &Runner,
    ) -> anyhow::Result<Option<CachedInstance>> {
        let strictness = if self.relaxed {
            Strictness::Relaxed
        } else {
            Strictness::Strict
        };
        let (spinner, source) = (
            super::spinner::start_spinner(format!("loading {source}"), None),
            source.clone(),
        );
        let instance = runner
            .run_interruptible(move || source.load(strictness))
            .transpose()?;
        drop(spinner);
        if let Some(instance) = &instance {
            super::print_warnings(&instance.warnings);
        }
        Ok(instance.map(CachedInstance::new))
    }
}

/// Creates a runner that spawns the current executable and stops on SIGINT or SIGTERM.
pub fn create_runner() -> anyhow::Result<Runner> {
    let stop_flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop_flag))?;
    }
    let program = std::env::current_exe()
        .map_err(|error| anyhow!("cannot find the current executable: {error}"))?;
    Ok(Runner::new(program).with_stop_flag(stop_flag))
}
