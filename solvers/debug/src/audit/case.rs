//! The constraints that an audit tests, and their semantics, independent of any encoding.

use std::fmt;

use toughnut_cnf::Lit;
use toughnut_common::Random;
use toughnut_constraints::{Inequality, Weight};

/// The key of a spec that chooses the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingKey {
    Amo,
    Card,
    Pb,
    Xor,
}

impl EncodingKey {
    /// The number of series that [`AuditCase::from_series`] generates for this key.
    pub fn series_count(self) -> usize {
        match self {
            Self::Amo | Self::Xor => 2,
            Self::Card => 5,
            Self::Pb => 3,
        }
    }
}

/// The constraints of one call of an encoder. They share no variable.
pub struct AuditCase {
    pub key: EncodingKey,
    /// For an XOR, the degree is the parity of the number of true literals.
    pub rows: Vec<Inequality>,
    pub max_variable: u32,
}

impl AuditCase {
    /// With `is_plain`, the case uses x1, x2 and so on. Otherwise it has literals of both signs
    /// over shuffled, non-contiguous variables below `max_variable`.
    fn new(
        key: EncodingKey,
        weights: &[Weight],
        degree: Weight,
        is_plain: bool,
        random: &mut Random,
    ) -> Self {
        let max_variable = weights.len() as Lit + if is_plain { 0 } else { 2 };
        let sign = if key == EncodingKey::Amo { -1 } else { 1 };
        let mut literals = Vec::from_iter((1..=max_variable).map(|variable| sign * variable));
        if !is_plain {
            literals.pop();
            random.shuffle(&mut literals);
            literals.iter_mut().step_by(2).for_each(|l| *l = -*l);
        }
        let terms = weights.iter().copied().zip(literals).collect();
        Self {
            key,
            rows: vec![Inequality { terms, degree }],
            max_variable: max_variable as u32,
        }
    }

    /// Generates a case of `length` literals per bound. For `pb`, weights and bounds are sampled.
    pub fn generate_all(key: EncodingKey, length: usize, random: &mut Random) -> Vec<Self> {
        let (unit_weights, n) = (vec![1; length], length as Weight);
        let weight_bound_pairs: Vec<_> = match key {
            EncodingKey::Amo if length < 2 => Vec::new(),
            EncodingKey::Amo => vec![(unit_weights, n - 1)],
            EncodingKey::Card => (1..=n).map(|bound| (unit_weights.clone(), bound)).collect(),
            EncodingKey::Xor => vec![(unit_weights.clone(), 1), (unit_weights, 0)],
            EncodingKey::Pb if length < 3 => Vec::new(),
            EncodingKey::Pb => {
                let mut weight_bound_pairs = Vec::new();
                for max_weight in [2, 3, 5, 9, 40, 1000] {
                    let (weights, bounds) = generate_weights(length, max_weight, random);
                    let random_bound = bounds[random.next_below(bounds.len())];
                    let mut selected_bounds =
                        vec![bounds[0], random_bound, bounds[bounds.len() - 1]];
                    selected_bounds.dedup();
                    weight_bound_pairs.extend(
                        selected_bounds
                            .into_iter()
                            .map(|bound| (weights.clone(), bound)),
                    );
                }
                let cases = weight_bound_pairs.iter().enumerate();
                return cases
                    .map(|(i, (w, k))| Self::new(key, w, *k, i % 2 == 0, random))
                    .collect();
            }
        };
        let variants = [true, false]
            .map(|is_plain| weight_bound_pairs.iter().map(move |pair| (pair, is_plain)));
        (variants.into_iter().flatten())
            .map(|((weights, bound), is_plain)| Self::new(key, weights, *bound, is_plain, random))
            .collect()
    }

    /// Generates the case of `length` literals in `series`. Series 0 has the median bound.
    pub fn from_series(
        key: EncodingKey,
        series: usize,
        length: usize,
        random: &mut Random,
    ) -> Self {
        let (unit_weights, n) = (vec![1; length], length as Weight);
        let (weights, bound) = match key {
            EncodingKey::Amo => (unit_weights, n - 1),
            EncodingKey::Card => (unit_weights, [(n + 1) / 2, 2, n - 1, n - 3, n / 3][series]),
            EncodingKey::Xor => (unit_weights, 1 - series as Weight),
            EncodingKey::Pb => {
                let (weights, bounds) = generate_weights(length, [10, 3, 30][series], random);
                let last_index = bounds.len() - 1;
                (
                    weights,
                    bounds[[
                        last_index / 2,
                        last_index.min(1),
                        last_index - last_index / 8,
                    ][series]],
                )
            }
        };
        Self::new(key, &weights, bound, series == 0, random)
    }

    /// Generates a case with two variable-disjoint constraints of `length` literals each.
    pub fn generate_pair(key: EncodingKey, length: usize, random: &mut Random) -> Self {
        let [mut first, mut second] = [(); 2].map(|()| Self::from_series(key, 0, length, random));
        for term in &mut second.rows[0].terms {
            term.1 += term.1.signum() * first.max_variable as Lit;
        }
        first.rows.append(&mut second.rows);
        first.max_variable += second.max_variable;
        first
    }

    pub fn literals(&self) -> impl Iterator<Item = Lit> {
        self.rows
            .iter()
            .flat_map(|row| &row.terms)
            .map(|term| term.1)
    }

    /// Whether some extension of `assignment` satisfies the constraints.
    pub fn can_hold(&self, assignment: &[Lit]) -> bool {
        self.rows.iter().all(|row| {
            let iter_non_false_terms = || {
                row.terms
                    .iter()
                    .filter(|term| !assignment.contains(&-term.1))
            };
            let max_sum: Weight = iter_non_false_terms().map(|term| term.0).sum();
            match self.key {
                EncodingKey::Xor => {
                    max_sum % 2 == row.degree
                        || iter_non_false_terms().any(|t| !assignment.contains(&t.1))
                }
                _ => max_sum >= row.degree,
            }
        })
    }

    /// The unassigned literals that follow from a partial assignment under which the first
    /// constraint can still hold.
    pub fn find_implied_literals(&self, assignment: &[Lit]) -> Vec<Lit> {
        let row = &self.rows[0];
        let mut terms = row.terms.clone();
        terms.retain(|term| !assignment.contains(&-term.1));
        let slack = terms.iter().map(|term| term.0).sum::<Weight>() - row.degree;
        terms.retain(|term| !assignment.contains(&term.1));
        match (self.key, &terms[..]) {
            (EncodingKey::Xor, &[(_, last_literal)]) => vec![if slack % 2 == 0 {
                last_literal
            } else {
                -last_literal
            }],
            (EncodingKey::Xor, _) => Vec::new(),
            _ => terms
                .iter()
                .filter(|term| term.0 > slack)
                .map(|term| term.1)
                .collect(),
        }
    }

    pub fn enumerate_assignments(&self) -> Vec<Vec<Lit>> {
        let decode_assignment = |bits: u32| {
            let literals = self.literals().enumerate();
            literals
                .map(|(i, l)| if bits >> i & 1 == 1 { l } else { -l })
                .collect()
        };
        (0..1 << self.literals().count())
            .map(decode_assignment)
            .collect()
    }

    /// By `index` mod 3: an assignment that barely satisfies the bound, one that barely violates
    /// it, or one of random density. Literals are falsified from the left, then the right, then
    /// randomly.
    pub fn sample_assignment(&self, index: usize, random: &mut Random) -> Vec<Lit> {
        let mut assignment = Vec::new();
        for row in &self.rows {
            let mut terms = row.terms.clone();
            match index / 3 {
                0 => {}
                1 => terms.reverse(),
                _ => random.shuffle(&mut terms),
            }
            let (mut slack, mut may_exceed) = (row.weight_sum() - row.degree, index % 3 == 1);
            if index % 3 == 2 || self.key == EncodingKey::Xor {
                slack = random.next_below(row.weight_sum() as usize + 1) as Weight;
            }
            for (weight, literal) in terms {
                let is_false = weight <= slack || std::mem::take(&mut may_exceed);
                slack -= if is_false { weight } else { 0 };
                assignment.push(if is_false { -literal } else { literal });
            }
        }
        assignment
    }
}

/// Generates descending weights, and the bounds for which they are in normal form. Any other
/// constraint would be simplified first, or passed to the encoder of another key.
fn generate_weights(
    length: usize,
    max_weight: usize,
    random: &mut Random,
) -> (Vec<Weight>, Vec<Weight>) {
    loop {
        let mut weights =
            Vec::from_iter((0..length).map(|_| 1 + random.next_below(max_weight) as Weight));
        weights.sort_by_key(|weight| -weight);
        let (largest_weight, weight_sum) = (weights[0], weights.iter().sum::<Weight>());
        let bounds = Vec::from_iter((largest_weight..=weight_sum - largest_weight + 1).filter(
            |bound| {
                let slack = weight_sum - bound;
                weights
                    .iter()
                    .filter(|&&weight| weight <= slack)
                    .sum::<Weight>()
                    > slack
            },
        ));
        let has_factor = (2..=largest_weight).any(|factor| weights.iter().all(|w| w % factor == 0));
        if largest_weight > 1 && !has_factor && !bounds.is_empty() {
            return (weights, bounds);
        }
    }
}

impl fmt::Display for AuditCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_literal = |l: Lit| format!("{}x{}", if l < 0 { "~" } else { "" }, l.abs());
        let format_row = |row: &Inequality| {
            let terms = row.terms.iter();
            if self.key == EncodingKey::Xor {
                let names = Vec::from_iter(terms.map(|term| format_literal(term.1)));
                return format!("{} = {}", names.join(" xor "), row.degree);
            }
            let sum =
                String::from_iter(terms.map(|&(w, l)| format!("+{w} {} ", format_literal(l))));
            format!("{sum}>= {} ;", row.degree)
        };
        f.write_str(&Vec::from_iter(self.rows.iter().map(format_row)).join("  "))
    }
}
