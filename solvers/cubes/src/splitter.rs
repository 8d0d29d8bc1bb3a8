//! Builds a decision tree of cubes, and selects the splitting method.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{panic, thread};

use serde::{Deserialize, Serialize};
use toughnut_backends::Error;
use toughnut_cnf::{Formula, IndexedClauses, Lit};
use toughnut_common::Random;

use crate::assignment::Assignment;
use crate::prefix::OccurrenceCounts;
use crate::{Cube, lookahead};

/// The number of proof prefixes per tree layer, and the conflict limit of each.
const PREFIXES_PER_LAYER: usize = 4;
const PREFIX_CONFLICTS: u32 = 10_000;
/// Above this literal count, loading and conflicts are expensive. There is then no dive, a layer
/// has one prefix, and its conflict limit decreases with the size, down to `EASY_CONFLICTS`.
const MAX_SMALL_LITERALS: usize = 250_000;
/// A dive ends at cubes that are solved within `EASY_CONFLICTS`, or else at `MAX_DIVE_DEPTH`.
const EASY_CONFLICTS: u32 = 2_000;
const MAX_DIVE_DEPTH: u32 = 50;

/// How the variable of a split is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitMethod {
    /// Selects the variable by unit propagation of both polarities.
    Lookahead,
    /// Selects the variable that occurs most often in a CDCL proof prefix.
    Prefix,
}

/// Splits the cubes of one formula. Work is counted in conflicts, so the same call always gives the
/// same result.
pub struct Splitter<'a> {
    clauses: IndexedClauses,
    max_split_variable: u32,
    suits_lookahead: bool,
    should_stop: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

impl<'a> Splitter<'a> {
    /// Once `should_stop` returns true, each call returns early with a partial result.
    ///
    /// # Errors
    ///
    /// If expanding the formula's XOR rows exceeds the variable limit.
    pub fn new(
        formula: &Formula,
        should_stop: impl Fn() -> bool + Send + Sync + 'a,
    ) -> Result<Self, Error> {
        Ok(Self {
            clauses: formula.expanded()?.clauses().collect(),
            max_split_variable: formula.num_variables(),
            suits_lookahead: suits_lookahead(formula),
            should_stop: Box::new(should_stop),
        })
    }

    /// The leaves of a tree of at most `depth` levels below `cube`, each without the literals of
    /// `cube`. A branch ends early where unit propagation decides it.
    ///
    /// # Errors
    ///
    /// If memory runs out.
    pub fn split(&self, cube: &[Lit], depth: u32, method: SplitMethod) -> Result<Vec<Cube>, Error> {
        (0..depth).try_fold(vec![Cube::new()], |leaves, layer| {
            self.split_layer(cube, leaves, layer, method)
        })
    }

    /// One step of [`split`](Self::split): splits those of the `leaves` below `root` that have
    /// `depth` literals, and keeps the others.
    ///
    /// # Errors
    ///
    /// If memory runs out.
    pub fn split_layer(
        &self,
        root: &[Lit],
        leaves: Vec<Cube>,
        depth: u32,
        method: SplitMethod,
    ) -> Result<Vec<Cube>, Error> {
        let (mut layer, mut leaves): (Vec<_>, Vec<_>) =
            (leaves.into_iter()).partition(|leaf| leaf.len() == depth as usize);
        let import_path = |leaf: &Cube| self.import_cube(&[root, leaf].concat());
        // Prefixes are expensive, so a layer shares the counts from a sample of its cubes.
        let mut occurrences = OccurrenceCounts::new(&self.clauses);
        if method == SplitMethod::Prefix {
            Random::new(depth.into(), "cubes").shuffle(&mut layer);
            let (prefix_count, max_conflicts) = match self.size_factor() {
                ..=1 => (PREFIXES_PER_LAYER, PREFIX_CONFLICTS),
                factor => (1, EASY_CONFLICTS.max(2 * PREFIX_CONFLICTS / factor)),
            };
            let open_cubes =
                (layer.iter().map(import_path)).filter(|cube| self.propagate_cube(cube).is_some());
            for cube in open_cubes.take(prefix_count) {
                occurrences.add_prefix(&cube, max_conflicts, &self.should_stop)?;
            }
        }
        for leaf in layer {
            match self.choose_variable(&import_path(&leaf), method, &occurrences) {
                Some(variable) => {
                    leaves.extend(extend_cube(&leaf, self.clauses.export_literal(variable)))
                }
                None => leaves.push(leaf),
            }
        }
        Ok(leaves)
    }

    /// The literal count, in multiples of `MAX_SMALL_LITERALS`.
    fn size_factor(&self) -> u32 {
        self.clauses
            .clauses()
            .item_count()
            .div_ceil(MAX_SMALL_LITERALS) as u32
    }

    /// Unless the formula's size or [`suits_lookahead`] decides, runs both methods in parallel, each
    /// following the harder branch until the cubes are easy.
    /// Look-ahead wins near ties: it is cheaper, and needs far more levels where it is unsuitable.
    ///
    /// # Errors
    ///
    /// If memory runs out.
    pub fn choose_method(&self, cube: &[Lit]) -> Result<SplitMethod, Error> {
        if self.size_factor() > 1 {
            return Ok(SplitMethod::Prefix);
        } else if self.suits_lookahead {
            return Ok(SplitMethod::Lookahead);
        }
        let (cube, max_depth) = (self.import_cube(cube), AtomicU32::new(MAX_DIVE_DEPTH));
        let lookahead_depth = thread::scope(|scope| {
            let lookahead_thread =
                scope.spawn(|| self.measure_depth(&cube, SplitMethod::Lookahead, &max_depth));
            if let Some(depth) = self.measure_depth(&cube, SplitMethod::Prefix, &max_depth)? {
                max_depth.fetch_min(depth + depth / 5 + 1, Relaxed);
            }
            lookahead_thread
                .join()
                .unwrap_or_else(|p| panic::resume_unwind(p))
        })?;
        Ok(match lookahead_depth {
            Some(depth) if depth <= max_depth.into_inner() => SplitMethod::Lookahead,
            _ => SplitMethod::Prefix,
        })
    }

    /// The depth at which both branches of a split are easy, or `None` above `max_depth`.
    fn measure_depth(
        &self,
        cube: &[Lit],
        method: SplitMethod,
        max_depth: &AtomicU32,
    ) -> Result<Option<u32>, Error> {
        let (mut cubes, mut depth) = (vec![cube.to_vec()], 0);
        while let Some(cube) = cubes.pop() {
            let mut occurrences = OccurrenceCounts::new(&self.clauses);
            if !occurrences.add_prefix(&cube, EASY_CONFLICTS, &self.should_stop)? {
                depth += 1;
                if depth > max_depth.load(Relaxed) {
                    return Ok(None);
                }
                let variable = self.choose_variable(&cube, method, &occurrences);
                cubes = variable.map_or(Vec::new(), |variable| extend_cube(&cube, variable).into());
                // The branch with fewer implied literals is assumed to be harder, and is popped
                // first.
                let count_implied_literals = |child: &Cube| {
                    self.propagate_cube(child)
                        .map(|assignment| assignment.propagator.trail().len())
                };
                cubes.sort_by_cached_key(|child| {
                    count_implied_literals(child).map(std::cmp::Reverse)
                });
            }
        }
        Ok(Some(depth))
    }

    /// The cube in internal literals, without the variables that occur in no clause.
    fn import_cube(&self, cube: &[Lit]) -> Cube {
        cube.iter()
            .filter_map(|&l| self.clauses.find_literal(l))
            .collect()
    }

    fn propagate_cube(&self, cube: &[Lit]) -> Option<Assignment<'_>> {
        (!(self.should_stop)())
            .then(|| Assignment::new(&self.clauses, self.max_split_variable, cube))?
    }

    fn choose_variable(
        &self,
        cube: &[Lit],
        method: SplitMethod,
        counts: &OccurrenceCounts<'_>,
    ) -> Option<Lit> {
        let mut assignment = self.propagate_cube(cube)?;
        match method {
            SplitMethod::Lookahead => lookahead::choose_variable(&mut assignment),
            SplitMethod::Prefix => assignment
                .iter_candidates()
                .max_by_key(|&v| counts.get_count(v)),
        }
    }
}

fn extend_cube(cube: &[Lit], variable: Lit) -> [Cube; 2] {
    [variable, -variable].map(|literal| [cube, &[literal]].concat())
}

/// Whether `formula` is small and has almost no binary clauses, as random k-SAT and Ramsey-type
/// formulas do. Circuits and at-most-one encodings have many.
pub fn suits_lookahead(formula: &Formula) -> bool {
    let binary_count = formula.clauses().filter(|clause| clause.len() == 2).count();
    let size = formula.size();
    size.literals <= MAX_SMALL_LITERALS as u64
        && size.xors == 0
        && 20 * binary_count < formula.num_clauses()
}
