//! Ranks the values of spec keys on common problems, under one solver or paired with the solvers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use toughnut_records::{Record, is_encoding_key};

use crate::ranking::{RankedRun, Ranking};
use crate::rules::ScoringRules;
use crate::spec::{EXPANDED_XOR_LABEL, SpecText, has_expanded_xors};

/// The name of the factor whose values are the solvers.
pub(crate) const SOLVER_KEY: &str = "solver";

/// One value for each of the spec keys that a report is grouped by.
pub(crate) struct Combination {
    pub solver: String,
    /// The values of the ranking's `keys`, formatted as `Group::value`.
    pub group: String,
    /// The display name of the spec keys' values.
    pub label: String,
    /// The value of each of the ranking's `keys`.
    pub levels: Vec<String>,
    /// The number of values that differ from their key's default.
    pub non_default_count: usize,
}

/// A ranking of combinations of key values. Its instances are specs without those keys.
pub(crate) struct ValueRanking {
    /// `None` if the solver is a factor, so that each configuration is a solver with key values.
    pub solver: Option<String>,
    /// The factors: `solver` if it is one, and then the spec keys.
    pub keys: Vec<String>,
    pub ranking: Ranking,
    /// The combination of key values of each configuration, by name.
    pub values: BTreeMap<String, Combination>,
    /// The number of problems that were run with several values, but not with all.
    pub incomplete_count: usize,
    /// The number of problems on which all values give the same clauses.
    pub unchanged_count: usize,
}

/// Formats a single value alone, and several as comma-separated `key=value` pairs.
pub(crate) fn join_values(keys: &[impl fmt::Display], values: &[impl AsRef<str>]) -> String {
    let pairs = keys
        .iter()
        .zip(values)
        .map(|(key, value)| format!("{key}={}", value.as_ref()));
    match values {
        [value] => value.as_ref().to_owned(),
        _ => Vec::from_iter(pairs).join(","),
    }
}

impl ValueRanking {
    /// Includes only problems that were run with every value, so that the values are comparable.
    /// Unless `by_solver` is set, all `records` must have the same solver.
    pub fn new(
        keys: &[String],
        by_solver: bool,
        records: &[&Record],
        rules: &ScoringRules,
    ) -> Option<Self> {
        let specs = records
            .iter()
            .filter_map(|&record| Some((SpecText::from_record(record)?, record)));
        let specs: Vec<_> = specs.collect();
        let get_value = |index: usize| {
            Vec::from_iter(
                keys.iter()
                    .map(|key| specs[index].0.get_value(key).unwrap_or("none")),
            )
        };
        let group_values = |problems: &[String]| {
            let mut values: HashMap<String, BTreeSet<_>> = HashMap::new();
            for (index, problem) in problems.iter().enumerate() {
                values
                    .entry(problem.clone())
                    .or_default()
                    .insert((get_value(index), &specs[index].1.solver));
            }
            values
        };

        // `amo=mixed` takes a seed, which the other values reject. So an instance without
        // counterparts for its seed is paired with the unseeded problem.
        let omitted_keys = Vec::from_iter(keys.iter().map(String::as_str));
        let mut problems: Vec<_> = specs
            .iter()
            .map(|(spec, _)| spec.format_without(&omitted_keys))
            .collect();
        let values = group_values(&problems);
        for (problem, (spec, _)) in problems.iter_mut().zip(&specs) {
            let unseeded_spec = spec.format_without(&[&omitted_keys[..], &["seed"]].concat());
            if values
                .get(&unseeded_spec)
                .is_some_and(|others| others.is_disjoint(&values[problem]))
            {
                *problem = unseeded_spec;
            }
        }
        let mut values = group_values(&problems);
        let varies_keys = |values: &BTreeSet<(Vec<&str>, _)>| {
            values.first().map(|value| &value.0) != values.last().map(|value| &value.0)
        };
        // If the keys never vary, the pairs differ only in their solvers.
        let any_varies = values.values().any(varies_keys);
        values.retain(|_, values| values.len() > 1 && varies_keys(values) == any_varies);
        let value_count = BTreeSet::from_iter(values.values().flatten()).len();
        let shared_count = values.len();
        values.retain(|_, values| values.len() == value_count);

        let included_indices =
            (0..specs.len()).filter(|&index| values.contains_key(&problems[index]));
        let expanded_solvers = HashSet::<_>::from_iter(
            (included_indices.clone().map(|index| specs[index].1))
                .filter(|record| has_expanded_xors(record))
                .map(|record| &record.solver),
        );
        let factors = by_solver.then(|| SOLVER_KEY.to_owned()).into_iter();
        let factors = Vec::from_iter(factors.chain(keys.iter().cloned()));
        let (mut names, mut combinations) = (Vec::new(), BTreeMap::new());
        for index in included_indices.clone() {
            let (spec, Record { solver, .. }) = &specs[index];
            let labels = Vec::from_iter(get_value(index).into_iter().map(|value| match value {
                "native" if expanded_solvers.contains(solver) => EXPANDED_XOR_LABEL,
                _ => value,
            }));
            let label = join_values(keys, &labels);
            let (name, levels, values) = if by_solver {
                let values = [vec![solver.as_str()], get_value(index)].concat();
                (format!("{solver} with {label}"), values.clone(), values)
            } else {
                (label.clone(), labels, get_value(index))
            };
            let explicit_keys = spec
                .keys
                .iter()
                .filter(|(key, _)| omitted_keys.contains(key));
            combinations
                .entry(name.clone())
                .or_insert_with(|| Combination {
                    solver: solver.clone(),
                    group: join_values(&factors, &values),
                    label,
                    levels: levels.into_iter().map(str::to_owned).collect(),
                    non_default_count: explicit_keys.count(),
                });
            names.push(name);
        }
        let runs = Vec::from_iter(included_indices.zip(&names).map(|(index, name)| RankedRun {
            config: name,
            instance: &problems[index],
            record: specs[index].1,
        }));
        let mut hashes: HashMap<_, BTreeSet<_>> = HashMap::new();
        for run in &runs {
            hashes
                .entry(run.instance)
                .or_default()
                .insert(&run.record.gbd_hash);
        }
        Some(Self {
            unchanged_count: hashes
                .values()
                .filter(|hashes| any_varies && hashes.len() == 1 && !hashes.contains(&None))
                .count(),
            solver: (!by_solver).then_some(runs.first()?.record.solver.clone()),
            keys: factors,
            ranking: Ranking::new(&runs, rules),
            values: combinations,
            incomplete_count: shared_count - values.len(),
        })
    }

    /// Names the factors, and the solver if it is fixed.
    pub fn title(&self) -> String {
        match &self.solver {
            Some(solver) => format!("{} under {solver}", self.keys.join(",")),
            None => self.keys.join(","),
        }
    }

    /// The number of records in the ranking.
    pub fn count_runs(&self) -> usize {
        let cells = self.ranking.rows.iter().flat_map(|row| row.cells.values());
        cells.map(|cell| cell.run_count).sum()
    }

    /// The rank of the configuration with this value.
    pub fn rank(&self, value: &str) -> Option<usize> {
        let (name, _) = self.values.iter().find(|(_, other)| other.group == value)?;
        self.ranking.rank(name)
    }
}

/// Returns each maximal set of keys in which the encodings of one problem differ. Shuffles are
/// repetitions, and do not count as encodings.
pub(crate) fn find_varied_keys(records: &[Record]) -> Vec<Vec<String>> {
    let mut specs_by_problem: HashMap<_, Vec<_>> = HashMap::new();
    let mut instances = HashSet::new();
    let distinct_runs = records.iter().filter(|run| instances.insert(&run.instance));
    for spec in distinct_runs.filter_map(SpecText::from_record) {
        specs_by_problem
            .entry(spec.problem())
            .or_default()
            .push(spec);
    }
    let key_sets = BTreeSet::from_iter(specs_by_problem.values().map(|specs| {
        let keys = specs
            .iter()
            .flat_map(|spec| &spec.keys)
            .map(|&(key, _)| key);
        let mut keys = BTreeSet::from_iter(keys);
        keys.retain(|&key| {
            key != "shuffle"
                && is_encoding_key(specs[0].family, key)
                && specs
                    .iter()
                    .any(|spec| spec.get_value(key) != specs[0].get_value(key))
        });
        keys
    }));
    let is_maximal = |keys: &&BTreeSet<&str>| {
        !keys.is_empty()
            && key_sets
                .iter()
                .all(|other| other == *keys || !keys.is_subset(other))
    };
    let to_names = |keys: &BTreeSet<&str>| keys.iter().map(|&key| key.to_owned()).collect();
    key_sets.iter().filter(is_maximal).map(to_names).collect()
}
