//! The user's `sbatch` options, and the memory and cluster settings parsed from them.

use std::env;

/// The options for submitting a campaign to Slurm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slurm {
    /// Options for `sbatch`, such as `--partition=long`. They override the computed time and
    /// memory.
    pub sbatch_options: Vec<String>,
    /// The number of runs that one task executes sequentially.
    pub runs_per_task: usize,
    /// Whether to wait for the jobs to end.
    pub wait: bool,
}

impl Default for Slurm {
    /// One run per task, with `wait` enabled.
    fn default() -> Self {
        Self {
            sbatch_options: Vec::new(),
            runs_per_task: 1,
            wait: true,
        }
    }
}

pub(super) fn is_variable_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

impl Slurm {
    /// Whether the options or the environment request an amount of memory. `--mem`, `--mem-per-cpu`
    /// and `--mem-per-gpu` are mutually exclusive, and `--mem-bind` does not set an amount.
    pub(super) fn has_memory_option(&self) -> bool {
        let variables = [
            "SBATCH_MEM_PER_NODE",
            "SBATCH_MEM_PER_CPU",
            "SBATCH_MEM_PER_GPU",
        ];
        let mut names = self
            .sbatch_options
            .iter()
            .filter_map(|option| option.split('=').next());
        names.any(|name| name == "--mem" || name.starts_with("--mem-p"))
            || variables.into_iter().any(is_variable_set)
    }

    /// The target clusters, or `None` for the local cluster.
    pub(super) fn clusters(&self) -> Option<String> {
        // `sbatch` applies `SLURM_CLUSTERS` after `SBATCH_CLUSTERS`, and its options after both.
        let mut clusters = ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"]
            .into_iter()
            .find_map(|name| env::var(name).ok());
        let mut options = self.sbatch_options.iter().map(String::as_str);
        while let Some(option) = options.next() {
            let value = match option.split_once('=') {
                Some(("--clusters" | "--cluster", value)) => Some(value),
                _ if matches!(option, "-M" | "--clusters" | "--cluster") => options.next(),
                _ => option.strip_prefix("-M"),
            };
            clusters = value.map(str::to_owned).or(clusters);
        }
        clusters.filter(|clusters| !clusters.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_options(options: &str) -> Slurm {
        let sbatch_options = shlex::split(options).unwrap();
        Slurm {
            sbatch_options,
            ..Slurm::default()
        }
    }

    #[test]
    fn each_spelling_of_the_clusters_is_found() {
        for options in [
            "--clusters=a,b",
            "--clusters a,b",
            "-Ma,b",
            "-M c --hold -M a,b",
            "--cluster=a,b --cluster-constraint=x",
        ] {
            assert_eq!(
                parse_options(options).clusters().as_deref(),
                Some("a,b"),
                "{options}"
            );
        }
    }

    #[test]
    fn only_an_amount_replaces_the_request_for_memory() {
        for options in ["--mem=4G", "--mem 4G", "--mem-per-cpu=1G"] {
            assert!(parse_options(options).has_memory_option(), "{options}");
        }
        assert!(!parse_options("--mem-bind=local --comment=--mem").has_memory_option());
    }
}
