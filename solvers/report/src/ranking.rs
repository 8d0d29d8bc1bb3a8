//! Ranks configurations on their common runs. A configuration is a solver, or a combination of spec
//! key values under one solver.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use alphanumeric_sort::compare_str;
use toughnut_common::Satisfiability;
use toughnut_records::Record;

use crate::ranking_row::RankingRow;
use crate::rules::{RunSummary, ScoringRules};
use crate::spec::SpecText;
use crate::statistics::compute_mean;

pub(crate) const VIRTUAL_BEST: &str = "virtual best";

/// A record with the configuration and instance names under which it is ranked.
#[derive(Clone, Copy)]
pub(crate) struct RankedRun<'a> {
    pub config: &'a str,
    pub instance: &'a str,
    pub record: &'a Record,
}

/// All runs on one instance.
pub(crate) struct InstanceResults {
    pub instance: String,
    /// The spec shared by all shuffles and encodings of the instance.
    pub problem: String,
    /// The instance's answer: a verified or known one, or else the one on which all trusted runs
    /// agree.
    pub answer: Option<Satisfiability>,
    /// The run summary of each configuration, by rank.
    pub cells: BTreeMap<usize, RunSummary>,
}

pub(crate) struct Ranking {
    /// One row per configuration, sorted by rank.
    pub entries: Vec<RankingRow>,
    pub virtual_best: RankingRow,
    /// The numbers of instances and of trials that all configurations have in common.
    pub instance_count: usize,
    pub trial_count: usize,
    /// The number of trials included in the mean score.
    pub scored_count: usize,
    /// Planned configurations without any record, with their numbers of missing runs.
    pub absent_counts: BTreeMap<String, usize>,
    /// The number of duplicate runs, which count in medians but not in the ranking.
    pub duplicate_count: usize,
    /// The results of each instance, in natural sort order of the instance names.
    pub rows: Vec<InstanceResults>,
    ranks: HashMap<String, usize>,
}

impl Ranking {
    pub fn from_solvers<'a>(
        records: impl IntoIterator<Item = &'a Record>,
        rules: &ScoringRules,
    ) -> Self {
        let to_run = |record: &'a Record| RankedRun {
            config: &record.solver,
            instance: &record.instance,
            record,
        };
        Self::new(&Vec::from_iter(records.into_iter().map(to_run)), rules)
    }

    pub fn new(runs: &[RankedRun<'_>], rules: &ScoringRules) -> Self {
        let mut runs_by_config: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
        for run in runs {
            runs_by_config
                .entry(run.config)
                .or_default()
                .push(run.record);
        }
        let (runs_by_instance, duplicate_count) = drop_duplicates(runs);
        // A trial has one run of each configuration, in the order of their names.
        let mut trials: Vec<Vec<&Record>> = Vec::new();
        let (mut instance_count, mut expected_count, mut run_counts) =
            (0, 0, HashMap::<_, usize>::new());
        for cells in runs_by_instance.into_values() {
            expected_count += cells.values().map(Vec::len).max().unwrap_or(0);
            for (config, runs) in &cells {
                *run_counts.entry(*config).or_default() += runs.len();
            }
            if cells.len() == runs_by_config.len() {
                instance_count += 1;
                trials.extend(match_trials(cells));
            }
        }
        let get_column = |index: usize| trials.iter().map(move |trial| trial[index]);
        let count_unscored = |index| {
            get_column(index)
                .filter(|run| rules.get_score(run).is_none())
                .count()
        };
        // A configuration that never reports the score is excluded, so the others still get one.
        let scored_columns = Vec::from_iter(
            (0..runs_by_config.len()).filter(|&index| count_unscored(index) < trials.len()),
        );
        let scores = Vec::from_iter(trials.iter().filter_map(|trial| {
            let scores = scored_columns
                .iter()
                .map(|&index| rules.get_score(trial[index]));
            scores
                .collect::<Option<Vec<_>>>()
                .filter(|scores| !scores.is_empty())
        }));

        let mut entries = Vec::from_iter(runs_by_config.iter().enumerate().map(
            |(index, (name, all_runs))| {
                let mut entry =
                    RankingRow::new(name, &Vec::from_iter(get_column(index)), all_runs, rules);
                entry.missing = expected_count - run_counts[name];
                entry.score = (scored_columns.binary_search(&index).ok()).and_then(|position| {
                    compute_mean(&Vec::from_iter(scores.iter().map(|trial| trial[position])))
                });
                (count_unscored(index), entry)
            },
        ));
        entries.sort_by(|a, b| {
            let get_score = |entry: &RankingRow| entry.score.unwrap_or(entry.par2_seconds);
            a.0.cmp(&b.0)
                .then(get_score(&a.1).total_cmp(&get_score(&b.1)))
        });
        let entries = Vec::from_iter(entries.into_iter().map(|(_, entry)| entry));
        let ranks = entries
            .iter()
            .map(|entry| entry.solver.clone())
            .zip(0..)
            .collect();

        let get_time = |run: &Record| rules.get_time(run).unwrap_or(f64::INFINITY);
        let fastest_runs = (trials.iter()).filter_map(|trial| {
            trial
                .iter()
                .copied()
                .min_by(|a, b| get_time(a).total_cmp(&get_time(b)))
        });
        let mut virtual_best =
            RankingRow::new(VIRTUAL_BEST, &Vec::from_iter(fastest_runs), &[], rules);
        let min_scores = scores
            .iter()
            .filter_map(|trial| trial.iter().copied().reduce(f64::min));
        (virtual_best.score, virtual_best.xors_expanded) =
            (compute_mean(&Vec::from_iter(min_scores)), 0);
        virtual_best.par2_if_trusted = None;
        Self {
            entries,
            virtual_best,
            instance_count,
            trial_count: trials.len(),
            scored_count: scores.len(),
            absent_counts: BTreeMap::new(),
            duplicate_count,
            rows: build_rows(runs, &ranks, rules),
            ranks,
        }
    }

    /// Counts as missing the planned runs that no configuration has executed. Each item of `plan`
    /// is an instance with the planned run count of each solver.
    pub fn with_plan<'a>(
        mut self,
        plan: impl IntoIterator<Item = (&'a String, &'a BTreeMap<String, usize>)>,
    ) -> Self {
        let get_max_runs = |row: &InstanceResults| {
            row.cells
                .values()
                .map(|cell| cell.run_count)
                .max()
                .unwrap_or(0)
        };
        let run_counts: HashMap<_, _> = self
            .rows
            .iter()
            .map(|row| (&row.instance, get_max_runs(row)))
            .collect();
        for (instance, solvers) in plan {
            for (solver, &run_count) in solvers {
                match self.ranks.get(solver) {
                    Some(&rank) => {
                        self.entries[rank].missing +=
                            run_count.saturating_sub(*run_counts.get(instance).unwrap_or(&0))
                    }
                    None => *self.absent_counts.entry(solver.clone()).or_default() += run_count,
                }
            }
        }
        self
    }

    /// Returns the zero-based rank of `config`.
    pub fn rank(&self, config: &str) -> Option<usize> {
        self.ranks.get(config).copied()
    }

    pub fn name(&self, rank: usize) -> &str {
        &self.entries[rank].solver
    }

    /// The total number of missing runs over all configurations.
    pub fn missing_count(&self) -> usize {
        let missing_counts = self.entries.iter().map(|entry| &entry.missing);
        missing_counts.chain(self.absent_counts.values()).sum()
    }

    /// Whether there are both satisfiable and unsatisfiable instances among the solved.
    pub fn has_both_answers(&self) -> bool {
        let has_answer = |answer| !self.virtual_best.list_times(Some(answer)).is_empty();
        has_answer(Satisfiability::Sat) && has_answer(Satisfiability::Unsat)
    }

    /// Iterates over the instances that both `ranks` have run, with their two run summaries.
    pub fn pair_runs(
        &self,
        ranks: [usize; 2],
    ) -> impl Iterator<Item = (&InstanceResults, [&RunSummary; 2])> + Clone {
        let rows = self.rows.iter();
        rows.filter_map(move |row| {
            Some((row, [row.cells.get(&ranks[0])?, row.cells.get(&ranks[1])?]))
        })
    }

    pub fn collect_answers(&self) -> HashMap<&str, Satisfiability> {
        let rows = self.rows.iter();
        rows.filter_map(|row| Some((row.instance.as_str(), row.answer?)))
            .collect()
    }
}

/// Each configuration's runs on one instance. The index distinguishes runs with the same seed and
/// repeat from different directories.
type Cells<'a> = BTreeMap<&'a str, Vec<(usize, &'a Record)>>;

/// Returns the runs by instance, and the number dropped. A run may occur in several directories.
/// Each run keeps only the minimum copy count over all runs, since extra copies would give its
/// instance more weight.
fn drop_duplicates<'a>(runs: &[RankedRun<'a>]) -> (BTreeMap<&'a str, Cells<'a>>, usize) {
    let mut copies: HashMap<_, Vec<&Record>> = HashMap::new();
    for run in runs {
        let key = (run.instance, run.config, run.record.seed, run.record.repeat);
        copies.entry(key).or_default().push(run.record);
    }
    let min_copies = copies.values().map(Vec::len).min().unwrap_or(0);
    let duplicate_count = runs.len() - min_copies * copies.len();
    let mut runs_by_instance: BTreeMap<_, Cells<'_>> = BTreeMap::new();
    for ((instance, config, ..), copies) in copies {
        let cell = runs_by_instance
            .entry(instance)
            .or_default()
            .entry(config)
            .or_default();
        cell.extend(copies.into_iter().take(min_copies).enumerate());
    }
    (runs_by_instance, duplicate_count)
}

/// Groups the runs into trials with one run of each configuration. Equal seeds and repeats are
/// matched first, and the rest in order, so that seeded and unseeded campaigns are comparable.
fn match_trials<'a>(mut cells: Cells<'a>) -> Vec<Vec<&'a Record>> {
    let get_trial_key = |&(copy, run): &(usize, &Record)| (copy, run.repeat, run.seed);
    let mut config_counts: HashMap<_, usize> = HashMap::new();
    for run in cells.values().flatten() {
        *config_counts.entry(get_trial_key(run)).or_default() += 1;
    }
    for runs in cells.values_mut() {
        runs.sort_by_key(|run| {
            (
                Reverse(config_counts[&get_trial_key(run)]),
                get_trial_key(run),
            )
        });
    }
    let trial_count = cells.values().map(Vec::len).min().unwrap_or(0);
    (0..trial_count)
        .map(|index| cells.values().map(|runs| runs[index].1).collect())
        .collect()
}

fn build_rows(
    runs: &[RankedRun<'_>],
    ranks: &HashMap<String, usize>,
    rules: &ScoringRules,
) -> Vec<InstanceResults> {
    let mut runs_by_instance: HashMap<&str, BTreeMap<usize, Vec<&Record>>> = HashMap::new();
    for run in runs {
        let cells = runs_by_instance.entry(run.instance).or_default();
        cells.entry(ranks[run.config]).or_default().push(run.record);
    }
    let build_row = |(instance, cells): (&str, BTreeMap<usize, Vec<&Record>>)| {
        let iter_runs = || cells.values().flatten();
        let known_answers =
            iter_runs().filter_map(|run| run.answer.filter(|_| run.verified).or(run.expected));
        let claimed_answers = iter_runs().filter_map(|run| rules.get_time(run).and(run.answer));
        let spec = SpecText::parse(instance).or_else(|| SpecText::from_record(iter_runs().next()?));
        InstanceResults {
            instance: instance.to_owned(),
            problem: spec.map_or_else(|| instance.to_owned(), |spec| spec.problem()),
            answer: find_common_answer(known_answers)
                .or_else(|| find_common_answer(claimed_answers)),
            cells: cells
                .iter()
                .map(|(&rank, runs)| (rank, rules.summarise_runs(runs)))
                .collect(),
        }
    };
    let mut rows: Vec<_> = runs_by_instance.into_iter().map(build_row).collect();
    rows.sort_by(|a, b| {
        compare_str(&a.instance, &b.instance).then_with(|| a.instance.cmp(&b.instance))
    });
    rows
}

fn find_common_answer(mut answers: impl Iterator<Item = Satisfiability>) -> Option<Satisfiability> {
    answers
        .next()
        .filter(|&first| answers.all(|answer| answer == first))
}
