//! Wrappers for Slurm's commands. None requires the accounting database.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::Error;

/// The task limit under Slurm's default `MaxArraySize` of 1001.
const DEFAULT_ARRAY_LIMIT: usize = 1000;

/// Pending reasons that are independent of cluster load. `PartitionNodeLimit` is excluded, since it
/// can also mean that nodes are down or drained.
const PERMANENT_REASONS: [&str; 11] = [
    "PartitionTimeLimit",
    "PartitionCpuLimit",
    "PartitionConfig",
    "BadConstraints",
    "DependencyNeverSatisfied",
    "InvalidAccount",
    "InvalidQOS",
    "AccountNotAllowed",
    "QOSNotAllowed",
    "MaxMemPerLimit",
    "JobHoldMaxRequeue",
];

/// `squeue` prints a description in place of `QOSNotAllowed` and `AccountNotAllowed`. Each of those
/// descriptions contains this text (Slurm's `partition_mgr.c` and `node_scheduler.c`).
const PARTITION_ACCESS_DENIED: &str = "use this partition";

/// Prefixes of the environment variables that no Slurm command inherits. They filter the tasks
/// that `squeue` lists and `scancel` cancels.
const IGNORED_VARIABLE_PREFIXES: [&str; 2] = ["SQUEUE_", "SCANCEL_"];

/// The cluster settings that affect a job array.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct ClusterConfig {
    pub array_limit: usize,
    /// Whether memory is a consumable resource. If not, the cluster may reject `--mem`.
    pub allocates_memory: bool,
}

impl ClusterConfig {
    /// Queries the first of `clusters`. Some sites deny access to `scontrol`, so its failure is
    /// ignored if `has_memory_option`.
    pub fn query(clusters: Option<&str>, has_memory_option: bool) -> Result<Self, Error> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        if !std::env::split_paths(&path).any(|directory| directory.join("sbatch").exists()) {
            let problem = "it is not on PATH; is Slurm installed on this machine?".to_owned();
            return Err(Error::Slurm {
                command: "sbatch",
                problem,
            });
        }
        let first_cluster = clusters.and_then(|clusters| clusters.split(',').next());
        let arguments = [build_cluster_options(first_cluster), vec!["show", "config"]].concat();
        match run_command("scontrol", &arguments, "") {
            Err(Error::Slurm { command, problem }) if !has_memory_option => Err(Error::Slurm {
                command,
                problem: format!(
                    "{problem}; without it, toughnut cannot determine whether to request memory, so specify the amount, as in --sbatch=--mem=9G"
                ),
            }),
            text => Ok(Self::from_configuration(&text.unwrap_or_default())),
        }
    }

    fn from_configuration(text: &str) -> Self {
        let get_value = |key: &str| {
            let mut pairs = text.lines().filter_map(|line| line.split_once('='));
            pairs
                .find(|(name, _)| name.trim() == key)
                .map_or("", |(_, value)| value.trim())
        };
        let max_tasks = get_value("SchedulerParameters")
            .split(',')
            .find_map(|item| item.strip_prefix("max_array_tasks="));
        let limits = [get_value("MaxArraySize"), max_tasks.unwrap_or_default()];
        Self {
            array_limit: limits
                .into_iter()
                .filter_map(|limit| limit.parse().ok())
                .min()
                .unwrap_or(DEFAULT_ARRAY_LIMIT)
                .max(1),
            allocates_memory: get_value("SelectTypeParameters")
                .to_uppercase()
                .contains("MEMORY"),
        }
    }
}

/// A task that is waiting or running.
pub(super) struct QueuedTask {
    pub job: String,
    pub index: usize,
    /// Slurm's reason code for a pending task.
    pub reason: String,
    partitions: String,
}

impl QueuedTask {
    /// Whether the job's resource request can never be granted. False with several partitions,
    /// since the reason may apply to only one of them.
    pub fn is_unschedulable(&self) -> bool {
        let reason = self.reason.as_str();
        let is_size_limit = ["PerJobLimit", "PerJob", "PerNode"]
            .iter()
            .any(|suffix| reason.ends_with(suffix));
        !self.partitions.contains(',')
            && (PERMANENT_REASONS.contains(&reason)
                || reason.contains(PARTITION_ACCESS_DENIED)
                || is_size_limit
                || reason.starts_with("QOSMin"))
    }
}

pub(super) fn list_queued_tasks(
    names: &[&str],
    clusters: Option<&str>,
) -> Result<Vec<QueuedTask>, Error> {
    let name_filter = format!("--name={}", names.join(","));
    let options = vec![
        "--noheader",
        "--all",
        "--array",
        "--format=%j %K %r|%P",
        &name_filter,
    ];
    let output = run_command(
        "squeue",
        &[build_cluster_options(clusters), options].concat(),
        "",
    )?;
    let parse_task = |line: &str| {
        let (line, partitions) = line.rsplit_once('|').unwrap_or((line, ""));
        let mut fields = line.trim().splitn(3, ' ');
        Some(QueuedTask {
            job: fields.next()?.to_owned(),
            index: fields.next()?.parse().ok()?,
            reason: fields.next().unwrap_or_default().to_owned(),
            partitions: partitions.to_owned(),
        })
    };
    Ok(output.lines().filter_map(parse_task).collect())
}

/// Cancels the tasks of `job` that match the `scancel` options in `filters`.
pub(super) fn cancel_job(job: &str, clusters: Option<&str>, filters: &[&str]) -> Result<(), Error> {
    let name = format!("--name={job}");
    let arguments = [&build_cluster_options(clusters), filters, &[name.as_str()]].concat();
    run_command("scancel", &arguments, "").map(drop)
}

pub(super) fn run_sbatch(options: &[String], script: &str) -> Result<(), Error> {
    run_command(
        "sbatch",
        &Vec::from_iter(options.iter().map(String::as_str)),
        script,
    )
    .map(drop)
}

fn build_cluster_options(clusters: Option<&str>) -> Vec<&str> {
    clusters.map_or(Vec::new(), |clusters| vec!["-M", clusters])
}

fn run_command(program: &'static str, arguments: &[&str], input: &str) -> Result<String, Error> {
    let to_error = |problem| Error::Slurm {
        command: program,
        problem,
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    for (name, _) in std::env::vars_os() {
        let has_prefix = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if IGNORED_VARIABLE_PREFIXES.into_iter().any(has_prefix) {
            command.env_remove(name);
        }
    }
    // Only `-M` selects clusters, since these variables may have changed since submission.
    command
        .env_remove("SLURM_CLUSTERS")
        .env_remove("SBATCH_CLUSTERS");
    let mut child = command
        .spawn()
        .map_err(|error| to_error(error.to_string()))?;
    // Write errors are ignored: a command that exits early reports the cause on stderr.
    let _ = child
        .stdin
        .take()
        .map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child
        .wait_with_output()
        .map_err(|error| to_error(error.to_string()))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let message = String::from_utf8_lossy(&output.stderr).replace(&format!("{program}: "), "");
    Err(to_error(format!(
        "{} ({})",
        message.trim().replace('\n', "; "),
        output.status
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_array_limit_applies() {
        let text = "MaxArraySize            = 4001\n\
                    SchedulerParameters     = bf_continue,max_array_tasks=250\n\
                    SelectTypeParameters    = CR_CORE_MEMORY\n";
        assert_eq!(
            ClusterConfig::from_configuration(text),
            ClusterConfig {
                array_limit: 250,
                allocates_memory: true
            }
        );
        assert_eq!(
            ClusterConfig::from_configuration(""),
            ClusterConfig {
                array_limit: 1000,
                allocates_memory: false
            }
        );
    }
}
