//! The computed data from which a report's tables and plots are built.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use toughnut_common::Satisfiability::{Sat, Unsat};
use toughnut_records::{Record, Status, crosscheck};

use crate::Error;
use crate::comparison::{Baseline, Comparison};
use crate::effects::Effects;
use crate::groups::Grouping;
use crate::growth::{self, Series};
use crate::merge::{MergedResults, PlannedRuns};
use crate::options::ReportOptions;
use crate::ranking::Ranking;
use crate::rules::ScoringRules;
use crate::spec::SpecText;
use crate::value_ranking::{ValueRanking, find_varied_keys};

/// The fields shared with [`MergedResults`] are documented there.
pub(crate) struct ReportData {
    pub descriptions: Vec<String>,
    pub records: Vec<Record>,
    pub inputs: Vec<PathBuf>,
    pub superseded_count: usize,
    pub plan: BTreeMap<String, PlannedRuns>,
    pub warnings: Vec<String>,
    pub renamings: Vec<String>,
    /// A message for each contradiction that cannot be attributed to a solver.
    pub conflicts: Vec<String>,
    pub rules: ScoringRules,
    pub ranking: Ranking,
    pub series: Vec<Series>,
    /// Whether some problem occurs in several encodings, which `ranking` then pools.
    pub varies_encodings: bool,
    /// The rankings of those encodings, paired with the solvers if there are several.
    encoding_rankings: Vec<ValueRanking>,
    pub grouping: Option<Grouping>,
    /// Empty unless the grouping has several factors.
    pub effects: Effects,
    pub baseline: Option<Baseline>,
}

impl ReportData {
    pub fn new(mut results: MergedResults, options: &ReportOptions) -> Result<Self, Error> {
        let records = &mut results.records;
        let conflicts = crosscheck(records).disputed;
        let mut conflicts = Vec::from_iter(conflicts.iter().map(|instance| {
            format!("{instance}: the solvers disagree, and none gave a model or proof")
        }));
        conflicts.append(&mut results.conflicts);
        conflicts.extend(find_encoder_errors(records));
        // The unchecked answers of a solver with any wrong answer are not trusted.
        let wrong_runs = records.iter().filter(|run| run.status == Status::Wrong);
        let unsound_solvers = HashSet::<_>::from_iter(wrong_runs.map(|run| run.solver.clone()));
        for run in records.iter_mut() {
            run.unchecked &= !unsound_solvers.contains(&run.solver);
        }
        let mut rules = ScoringRules::new(
            records,
            &results.limits,
            options.time_metric,
            options.trust_unverified,
        )?;
        rules.trust_unchecked = !results.has_checks;
        let mut data = Self {
            varies_encodings: false,
            encoding_rankings: Vec::new(),
            ranking: rank_solvers(records, &results.plan, &rules),
            series: growth::build_series(records, &rules),
            descriptions: results.descriptions,
            records: results.records,
            inputs: results.inputs,
            superseded_count: results.superseded_count,
            plan: results.plan,
            warnings: results.warnings,
            renamings: results.renamings,
            conflicts,
            rules,
            grouping: None,
            effects: Effects::default(),
            baseline: None,
        };
        data.rank_encodings();
        Ok(data)
    }

    /// Ranks the encodings under the current `rules`.
    pub fn rank_encodings(&mut self) {
        let (key_sets, runs) = (
            find_varied_keys(&self.records),
            Vec::from_iter(&self.records),
        );
        let by_solver = self.ranking.entries.len() > 1;
        self.varies_encodings = !key_sets.is_empty();
        self.encoding_rankings = (key_sets.iter())
            .filter_map(|keys| ValueRanking::new(keys, by_solver, &runs, &self.rules))
            .collect();
    }

    /// The rankings of the `--by` keys' values, if there are any.
    pub fn requested_rankings(&self) -> &[ValueRanking] {
        (self.grouping.as_ref()).map_or(&[], |grouping| &grouping.value_rankings)
    }

    /// The rankings that precede `ranking`: the requested ones, or else those of the encodings.
    pub fn value_rankings(&self) -> &[ValueRanking] {
        match self.requested_rankings() {
            [] => &self.encoding_rankings,
            rankings => rankings,
        }
    }

    /// The ranking of `--by solver,KEY`.
    pub fn pair_ranking(&self) -> Option<&ValueRanking> {
        (self.requested_rankings().first()).filter(|values| values.solver.is_none())
    }

    /// Whether the ranking of solvers adds nothing to the pair ranking, which has every run.
    pub fn is_ranking_redundant(&self) -> bool {
        (self.pair_ranking()).is_some_and(|pairs| pairs.count_runs() == self.records.len())
    }

    pub fn comparisons(&self) -> &[Comparison] {
        let baseline = self.baseline.as_ref();
        baseline.map_or(&[], |baseline| &baseline.comparisons)
    }

    pub fn count_runs(&self, status: Status) -> usize {
        self.records
            .iter()
            .filter(|run| run.status == status)
            .count()
    }
}

/// Finds refutations of a user-defined encoding whose problem has a verified model under another
/// encoding. Marks those runs as unverified encoder errors, and returns a message for each.
fn find_encoder_errors(records: &mut [Record]) -> BTreeSet<String> {
    let get_problem = |run: &Record| SpecText::from_record(run).map(|spec| spec.problem());
    let is_encoder_refutation =
        |run: &Record| !run.encoders.is_empty() && run.verified && run.answer == Some(Unsat);
    let has_refutations = records.iter().any(is_encoder_refutation);
    let sat_runs = records
        .iter()
        .filter(|run| has_refutations && run.verified && run.answer == Some(Sat));
    let witnesses: HashMap<_, _> = sat_runs
        .filter_map(|run| Some((get_problem(run)?, run.instance.clone())))
        .collect();
    let mut errors = BTreeSet::new();
    for run in records.iter_mut().filter(|run| is_encoder_refutation(run)) {
        if let Some(other) = get_problem(run).and_then(|problem| witnesses.get(&problem)) {
            let names = Vec::from_iter(run.encoders.keys().map(String::as_str)).join(" or ");
            let detail = format!(
                "the encoder {names} is incorrect: its clauses are refuted, but {other} has a checked solution"
            );
            errors.insert(format!("{}: {detail}", run.instance));
            (run.status, run.verified, run.detail) = (Status::Unverified, false, Some(detail));
            run.encoder_error = Some(true);
        }
    }
    errors
}

pub(crate) fn rank_solvers(
    records: &[Record],
    plan: &BTreeMap<String, PlannedRuns>,
    rules: &ScoringRules,
) -> Ranking {
    Ranking::from_solvers(records, rules).with_plan(
        plan.iter()
            .map(|(instance, planned_runs)| (instance, &planned_runs.runs)),
    )
}
