//! Unsatisfiable cores of easy cubes. Loading a large formula into a solver and a checker takes
//! longer than refuting such a cube, so one incremental solver finds the few clauses that each needs.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use toughnut_backends::{Incremental, ProofEvent};
use toughnut_cnf::{Formula, Lit};
use toughnut_common::Satisfiability;

/// The minimum clause count for core extraction. Smaller formulas load quickly enough.
const MIN_CLAUSES: usize = 50_000;
/// The timeout for one cube, as a multiple of the time to load the formula.
const TIMEOUT_FACTOR: u32 = 2;
/// The solver is discarded once its proof has more hints than this, which bounds the memory.
const MAX_HINTS: usize = 1 << 24;

/// Finds the cores of one formula's cubes, for as long as at least half of them are easy.
pub struct CoreFinder<'a> {
    formula: &'a Formula,
    /// The incremental solver, created on first use.
    solver: Option<TracedSolver>,
    /// The number of cores found, minus the number of failures. The search ends below 0.
    success_balance: isize,
}

struct TracedSolver {
    solver: Incremental<'static>,
    proof: Rc<RefCell<ProofGraph>>,
    timeout: Duration,
}

#[derive(Clone)]
enum ClauseOrigin {
    /// The clause's index in the formula.
    Original(usize),
    /// A range of [`ProofGraph::hints`].
    Derived(Range<usize>),
}

#[derive(Default)]
struct ProofGraph {
    /// The origin of each clause, indexed by clause id.
    origins: Vec<ClauseOrigin>,
    hints: Vec<u64>,
    original_count: usize,
    last_lemma: u64,
}

impl<'a> CoreFinder<'a> {
    /// Returns `None` if `formula` is small, or has XOR rows or sparse variables.
    pub fn new(formula: &'a Formula) -> Option<Self> {
        let size = formula.size();
        let is_dense = u64::from(size.variables) <= size.literals;
        (formula.num_clauses() >= MIN_CLAUSES && size.xors == 0 && is_dense).then_some(Self {
            formula,
            solver: None,
            success_balance: 0,
        })
    }

    /// The ascending indices of some clauses that contradict `cube`, if they are found quickly. The
    /// result is unverified.
    pub fn find_core(
        &mut self,
        cube: &[Lit],
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<usize>> {
        if self.success_balance < 0 {
            return None;
        }
        if self.solver.is_none() {
            self.solver = TracedSolver::from_formula(self.formula);
        }
        let core = (self.solver.as_mut()).and_then(|solver| solver.refute_cube(cube, should_stop));
        self.success_balance += if core.is_some() { 1 } else { -1 };
        (self.solver).take_if(|solver| {
            self.success_balance < 0 || solver.proof.borrow().hints.len() > MAX_HINTS
        });
        core
    }
}

impl TracedSolver {
    /// Returns `None` if memory runs out.
    fn from_formula(formula: &Formula) -> Option<Self> {
        let (start, proof) = (Instant::now(), Rc::new(RefCell::new(ProofGraph::default())));
        let listener = Rc::clone(&proof);
        let mut solver =
            Incremental::with_proof(move |event| listener.borrow_mut().record_event(event)).ok()?;
        (formula
            .clauses()
            .try_for_each(|clause| solver.add_clause(clause)))
        .ok()?;
        Some(Self {
            solver,
            proof,
            timeout: start.elapsed() * TIMEOUT_FACTOR,
        })
    }

    fn refute_cube(&mut self, cube: &[Lit], should_stop: &dyn Fn() -> bool) -> Option<Vec<usize>> {
        let deadline = Instant::now() + self.timeout;
        let answer =
            (self.solver).solve(cube, None, &|| should_stop() || Instant::now() > deadline);
        (answer.ok()?? == Satisfiability::Unsat).then(|| self.proof.borrow().collect_core())
    }
}

impl ProofGraph {
    fn record_event(&mut self, event: ProofEvent<'_>) {
        let (id, origin) = match event {
            ProofEvent::Original(id, _) => {
                self.original_count += 1;
                (id, ClauseOrigin::Original(self.original_count - 1))
            }
            ProofEvent::Derived(id, _, hints) => {
                let start = self.hints.len();
                self.hints.extend(hints);
                self.last_lemma = id;
                (id, ClauseOrigin::Derived(start..self.hints.len()))
            }
            ProofEvent::Deleted(_) => return,
        };
        let length = self.origins.len().max(id as usize + 1);
        self.origins.resize(length, ClauseOrigin::Derived(0..0));
        self.origins[id as usize] = origin;
    }

    /// The original clauses on which the last lemma depends.
    fn collect_core(&self) -> Vec<usize> {
        let (mut core, mut stack) = (Vec::new(), vec![self.last_lemma]);
        let mut visited = FxHashSet::default();
        while let Some(id) = stack.pop() {
            match self.origins.get(id as usize) {
                Some(ClauseOrigin::Original(index)) => core.push(*index),
                Some(ClauseOrigin::Derived(range)) => {
                    stack.extend(
                        self.hints[range.clone()]
                            .iter()
                            .filter(|&&hint| visited.insert(hint)),
                    );
                }
                None => {}
            }
        }
        core.sort_unstable();
        core
    }
}
