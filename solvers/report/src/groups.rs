//! Splits the records by the values of spec keys, and ranks those values against one another.

use std::collections::BTreeMap;
use std::fmt;

use alphanumeric_sort::compare_str;
use toughnut_common::{quote_input, suggest_name};
use toughnut_records::Record;

use crate::Error;
use crate::merge::PlannedRuns;
use crate::ranking::Ranking;
use crate::rules::ScoringRules;
use crate::spec::{SpecText, collect_keys};
use crate::value_ranking::{SOLVER_KEY, ValueRanking, join_values};

/// The grouping keys that are not spec keys.
static PROPERTIES: [GroupKey; 3] = [GroupKey::Family, GroupKey::Size, GroupKey::Answer];

/// One key of `--by`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum GroupKey {
    Family,
    Size,
    Answer,
    Spec(String),
}

impl GroupKey {
    pub fn name(&self) -> &str {
        match self {
            Self::Family => "family",
            Self::Size => "size",
            Self::Answer => "answer",
            Self::Spec(key) => key,
        }
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The instances that share a value of the key that a report is grouped by.
pub(crate) struct Group {
    /// The key's value: `none` for instances without the key, and `unknown` for those without a
    /// known answer. With several keys it reads `card=adder,xor=chain`.
    pub value: String,
    pub ranking: Ranking,
}

pub(crate) struct Grouping {
    pub keys: Vec<GroupKey>,
    /// The names of the `GroupKey::Spec` items in `keys`.
    pub factors: Vec<String>,
    /// Whether `solver` is a factor too. `value_rankings` is then one ranking of all pairs.
    pub by_solver: bool,
    pub groups: Vec<Group>,
    /// One ranking per solver, by solver rank. Empty unless a problem occurs under several values.
    pub value_rankings: Vec<ValueRanking>,
}

impl Grouping {
    /// `input` is a comma-separated list of keys. Returns `None` if it names only `solver`.
    pub fn new(
        input: &str,
        records: &[Record],
        plan: &BTreeMap<String, PlannedRuns>,
        overall_ranking: &Ranking,
        rules: &ScoringRules,
    ) -> Result<Option<Self>, Error> {
        let (mut keys, mut by_solver) = (Vec::new(), false);
        for input in input.split(',') {
            let name = input.trim().to_lowercase().replace('_', "-");
            if name == SOLVER_KEY {
                by_solver = true;
                continue;
            }
            let property = PROPERTIES.iter().find(|key| key.name() == name).cloned();
            let planned_specs = plan.values().filter_map(|plan| SpecText::parse(&plan.spec));
            let mut specs = records
                .iter()
                .filter_map(SpecText::from_record)
                .chain(planned_specs);
            if property.is_none() && specs.all(|spec| spec.get_value(&name).is_none()) {
                let hint = suggest_name(
                    &name,
                    PROPERTIES
                        .iter()
                        .map(GroupKey::name)
                        .chain([SOLVER_KEY])
                        .chain(collect_keys(records)),
                );
                return Err(Error::Request(format!(
                    "no instance has a key {} to group by; {hint}",
                    quote_input(input)
                )));
            }
            let key = property.unwrap_or(GroupKey::Spec(name));
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        if keys.is_empty() {
            return Ok(None);
        }
        let answers = overall_ranking.collect_answers();
        let get_group = |instance: &str, spec: Option<SpecText<'_>>| {
            let get_value = |key: &GroupKey| match (key, answers.get(instance)) {
                (GroupKey::Answer, Some(answer)) => answer.to_string(),
                (GroupKey::Answer, None) => "unknown".to_owned(),
                _ => spec
                    .as_ref()
                    .and_then(|spec| spec.get_value(key.name()))
                    .unwrap_or("none")
                    .to_owned(),
            };
            join_values(&keys, &Vec::from_iter(keys.iter().map(get_value)))
        };
        let mut members: BTreeMap<String, (Vec<&Record>, Vec<_>)> = BTreeMap::new();
        for record in records {
            let value = get_group(&record.instance, SpecText::from_record(record));
            members.entry(value).or_default().0.push(record);
        }
        for (instance, plan) in plan {
            if let Some(group) = members.get_mut(&get_group(instance, SpecText::parse(&plan.spec)))
            {
                group.1.push((instance, &plan.runs));
            }
        }
        let mut groups =
            Vec::from_iter(members.into_iter().map(|(value, (records, plan))| Group {
                value,
                ranking: Ranking::from_solvers(records, rules).with_plan(plan),
            }));
        groups.sort_by(|a, b| compare_str(&a.value, &b.value));

        let factors = keys.iter().filter(|key| matches!(key, GroupKey::Spec(_)));
        let factors = Vec::from_iter(factors.map(GroupKey::to_string));
        by_solver &= !factors.is_empty();
        let mut run_sets: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
        for record in records.iter().filter(|_| !factors.is_empty()) {
            let rank = overall_ranking.rank(&record.solver).filter(|_| !by_solver);
            run_sets.entry(rank).or_default().push(record);
        }
        let value_rankings = Vec::from_iter(
            (run_sets.values())
                .filter_map(|runs| ValueRanking::new(&factors, by_solver, runs, rules)),
        );
        if by_solver && value_rankings.is_empty() {
            return Err(Error::Request(format!(
                "no problem was run with every pair of a solver and a value of {}, so the pairs cannot be ranked",
                factors.join(",")
            )));
        }
        Ok(Some(Self {
            keys,
            factors,
            by_solver,
            groups,
            value_rankings,
        }))
    }

    /// The comma-separated key names, for a column header.
    pub fn key(&self) -> String {
        Vec::from_iter(self.keys.iter().map(GroupKey::name)).join(",")
    }

    /// Prefixes `name` with `key=` if there is exactly one factor.
    pub fn qualify_name(&self, name: &str) -> String {
        match &self.factors[..] {
            [key] if !self.by_solver => format!("{key}={name}"),
            _ => name.to_owned(),
        }
    }

    /// Resolves a `--baseline` list of `value` or `key=value` items to a group. An omitted key
    /// takes its default value, if that was run. The solver has no default.
    pub fn find_value(&self, input: &str) -> Option<&str> {
        let input = input.to_lowercase().replace(' ', "");
        let is_match = |group: &&str| {
            let qualified_name = self.qualify_name(group).to_lowercase().replace(' ', "");
            let has_term = |term: &str| {
                qualified_name
                    .split(',')
                    .any(|pair| pair == term || pair.split('=').nth(1) == Some(term))
            };
            input.split(',').all(has_term)
        };
        let combinations = self
            .value_rankings
            .iter()
            .flat_map(|ranking| ranking.values.values());
        let matches = combinations.filter(|values| is_match(&values.group.as_str()));
        let best_match = matches
            .clone()
            .min_by_key(|values| values.non_default_count);
        if self.by_solver {
            let best_match = best_match.filter(|best_match| {
                matches
                    .clone()
                    .all(|other| other.solver == best_match.solver)
            });
            return best_match.map(|values| values.group.as_str());
        }
        (best_match.map(|values| values.group.as_str())).or_else(|| {
            self.groups
                .iter()
                .map(|group| group.value.as_str())
                .find(is_match)
        })
    }

    /// Whether the value rankings cover all runs, so that per-group rankings add no information.
    pub fn groups_are_redundant(&self, overall_ranking: &Ranking) -> bool {
        let count_ranked = |values: &ValueRanking| values.ranking.rows.len() * values.values.len();
        (self.by_solver || overall_ranking.entries.len() == 1)
            && self.keys.len() == self.factors.len()
            && self.value_rankings.iter().map(count_ranked).sum::<usize>()
                == overall_ranking
                    .rows
                    .iter()
                    .map(|row| row.cells.len())
                    .sum::<usize>()
    }
}
