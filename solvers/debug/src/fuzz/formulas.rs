//! Seeded formulas for fuzzing, from trivial ones to those that reach a solver's rarest techniques.

use toughnut_backends::{Error, Incremental};
use toughnut_cnf::{Formula, Lit};
use toughnut_common::Random;
use toughnut_families::Encoding;

const AMO_ENCODINGS: [&str; 6] = [
    "pairwise",
    "sequential",
    "commander",
    "bitwise",
    "ladder",
    "product",
];
const CARD_ENCODINGS: [&str; 5] = ["totalizer", "sequential", "sorter", "modulo", "adder"];

/// A formula under construction.
pub(super) struct FormulaBuilder<'a> {
    pub random: &'a mut Random,
    pub clauses: Vec<Vec<Lit>>,
    variable_count: Lit,
}

/// A formula's difficulty, measured by the built-in CaDiCaL since size is a poor predictor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Difficulty {
    /// Solved in about a millisecond.
    Small,
    /// Over 1,000 conflicts, which is when restarts, clause deletion and probing begin.
    Hard,
    /// From 20,000 to 100,000 conflicts. Kissat needs that many for full variable elimination.
    Long,
}

pub(super) fn generate_formula(
    random: &mut Random,
    difficulty: Difficulty,
) -> Result<Formula, Error> {
    loop {
        let formula = generate_candidate(random, difficulty);
        if difficulty == Difficulty::Small {
            return Ok(formula);
        }
        let mut solver = Incremental::new()?;
        formula
            .clauses()
            .try_for_each(|clause| solver.add_clause(clause))?;
        let mut is_decided = |max_conflicts| {
            solver
                .solve(&[], Some(max_conflicts), &|| false)
                .map(|answer| answer.is_some())
        };
        if match difficulty {
            Difficulty::Long => !is_decided(20_000)? && is_decided(80_000)?,
            _ => !is_decided(1000)?,
        } {
            return Ok(formula);
        }
    }
}

fn generate_candidate(random: &mut Random, difficulty: Difficulty) -> Formula {
    let is_hard = difficulty != Difficulty::Small;
    let mut builder = FormulaBuilder {
        random,
        clauses: Vec::new(),
        variable_count: 0,
    };
    let family = builder.random.next_below(8);
    let mut sample_size = |small_range: (usize, usize), hard_range| {
        let (min, max) = if is_hard { hard_range } else { small_range };
        builder.sample_between(min, max)
    };
    match family {
        0..=2 if difficulty == Difficulty::Long => builder.add_random_clauses(220, false),
        3 if difficulty == Difficulty::Long => builder.add_multiplier(6),
        _ if difficulty == Difficulty::Long => builder.add_xors(55 + 5 * (family - 4)),
        0 | 1 => {
            let variable_count = sample_size((3, 50), (140, 200));
            builder.add_random_clauses(variable_count, !is_hard);
        }
        2 => {
            let (input_count, gate_count) = (
                sample_size((2, 8), (20, 40)),
                sample_size((1, 25), (200, 400)),
            );
            builder.add_miter(input_count, gate_count);
        }
        3 => {
            let bit_count = sample_size((1, 2), (4, 5));
            builder.add_multiplier(bit_count);
        }
        4 => {
            let variable_count = sample_size((3, 16), (40, 60));
            builder.add_xors(variable_count);
        }
        5 | 6 => builder.add_puzzle(is_hard),
        _ if is_hard => builder.add_random_clauses(200, false),
        _ => builder.add_degenerate_clauses(),
    }
    builder.add_redundancy();
    let mut formula = Formula::from_clauses(builder.clauses);
    formula.declare_variables(builder.variable_count.unsigned_abs());
    formula
}

impl FormulaBuilder<'_> {
    pub fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count
    }

    pub fn sample_one_in(&mut self, count: usize) -> bool {
        self.random.next_below(count) == 0
    }

    pub fn sample_sign(&mut self) -> Lit {
        [1, -1][self.random.next_below(2)]
    }

    fn sample_between(&mut self, min: usize, max: usize) -> usize {
        min + self.random.next_below(max - min + 1)
    }

    /// Samples `count` literals of the existing variables, with replacement.
    fn sample_literals(&mut self, count: usize) -> Vec<Lit> {
        let variable_count = self.variable_count as usize;
        Vec::from_iter(
            (0..count).map(|_| self.sample_between(1, variable_count) as Lit * self.sample_sign()),
        )
    }

    /// Adds mostly ternary random clauses, at a density near the satisfiability threshold.
    fn add_random_clauses(&mut self, variable_count: usize, may_vary_width: bool) {
        self.variable_count = variable_count as Lit;
        let has_other_widths = may_vary_width && self.sample_one_in(2);
        for _ in 0..variable_count * self.sample_between(405, 435) / 100 {
            let width = match self.random.next_below(30) {
                0 if has_other_widths => 2,
                1..=4 if has_other_widths => self.sample_between(4, 7),
                _ => 3,
            };
            let clause = self.sample_literals(width);
            self.clauses.push(clause);
        }
    }

    /// Adds about `variable_count` random XORs in the direct encoding.
    fn add_xors(&mut self, variable_count: usize) {
        self.variable_count = variable_count as Lit;
        for _ in 0..variable_count + self.random.next_below(3) - 1 {
            let width = self.sample_between(2, 5);
            let row = self.sample_literals(width);
            for signs in (0..1u32 << width).filter(|signs| signs.count_ones() % 2 == 0) {
                let apply_sign = |(index, &literal): (usize, &Lit)| {
                    if signs >> index & 1 == 1 {
                        -literal
                    } else {
                        literal
                    }
                };
                self.clauses
                    .push(row.iter().enumerate().map(apply_sign).collect());
            }
        }
    }

    /// Adds a board or counting problem in a random encoding.
    fn add_puzzle(&mut self, is_hard: bool) {
        let (amo, card) = (
            AMO_ENCODINGS[self.random.next_below(6)],
            CARD_ENCODINGS[self.random.next_below(5)],
        );
        let (seed, n) = (self.random.next_below(1 << 20), self.random.next_below(3));
        let spec = match (self.random.next_below(6), is_hard) {
            (0, false) => format!("pigeons:{},amo={amo}", 2 + n),
            (0, true) => format!("pigeons:{},amo={amo}", 7 + n / 2),
            (1, false) => format!("domino:4x{},holes=2,seed={seed},amo={amo}", 3 + n),
            (1, true) => format!("mchess:10x{},amo={amo}", 8 + n / 2 * 2),
            (2, false) => format!(
                "coins:3x{},plant=3,at-most={},seed={seed},card={card}",
                3 + n,
                1 + seed % 3
            ),
            (2, true) => format!(
                "coins:{},plant=20,free=12,at-most={},seed={seed},card={card}",
                8 + n,
                12 + seed % 6
            ),
            (3, false) => format!("tseitin:{},seed={seed}", 5 + n),
            (3, true) => format!("tseitin:{},seed={seed}", 18 + 2 * n),
            (4, false) => format!("matching:5x{},edges=12,seed={seed},amo={amo}", 4 + n),
            (4, true) => format!("matching:12x11,edges={},seed={seed},amo={amo}", 48 + 6 * n),
            (_, false) => format!("tile:3x{},piece=L3,amo={amo}", 2 + n),
            (_, true) => format!("tour:5x{},closed=yes", 4 + n),
        };
        let spec = spec.parse().expect("the spec is valid");
        let formula = Encoding::new(&spec).expect("the spec is small").formula();
        self.clauses.extend(formula.clauses().map(<[_]>::to_vec));
        self.variable_count = formula.num_variables() as Lit;
    }

    /// Adds up to 13 clauses over up to 4 variables, which may be empty or repeat literals.
    fn add_degenerate_clauses(&mut self) {
        self.variable_count = self.sample_between(0, 4) as Lit;
        for _ in 0..self.random.next_below(3 * self.variable_count as usize + 2) {
            let width = if self.variable_count == 0 || self.sample_one_in(20) {
                0
            } else {
                self.sample_between(1, 4)
            };
            let clause = self.sample_literals(width);
            self.clauses.push(clause);
        }
    }

    /// Adds redundancy that preprocessing removes: equivalent literals, definitions, subsumed,
    /// split and repeated clauses, tautologies, units and unused variables. Then permutes the
    /// formula.
    fn add_redundancy(&mut self) {
        let clause_count = self.clauses.len();
        let change_count = if self.sample_one_in(3) {
            0
        } else {
            self.random
                .next_below(clause_count / 4 + 2)
                .min(clause_count)
        };
        for _ in 0..change_count {
            let index = self.random.next_below(clause_count);
            let mut clause = self.clauses[index].clone();
            self.random.shuffle(&mut clause);
            let Some(&first) = clause.first() else {
                continue;
            };
            match self.random.next_below(11) {
                0 | 1 => clause[0] = self.add_and(&[first]),
                2 | 3 if clause.len() > 2 => {
                    let pair = [-clause.remove(0), -clause.remove(0)];
                    clause.push(-self.add_and(&pair));
                }
                4 => {
                    let extra_count = self.random.next_below(3);
                    let subsumed_clause =
                        [clause.clone(), self.sample_literals(extra_count)].concat();
                    self.clauses.push(subsumed_clause);
                }
                5 => clause.push(first),
                6 => self.clauses.push([&clause[..], &[-first]].concat()),
                7 => clause.push(-self.add_and(&[])),
                // Split the clause into two that resolve to it on `pivot`.
                _ => {
                    let pivot = self.sample_literals(1)[0];
                    self.clauses.push([&clause[..], &[-pivot]].concat());
                    clause.push(pivot);
                }
            }
            self.clauses[index] = clause;
        }
        if self.sample_one_in(4) {
            self.variable_count += self.sample_between(1, 20) as Lit;
        }
        if self.sample_one_in(3) {
            return;
        }
        let mut permutation =
            Vec::from_iter((1..=self.variable_count).map(|variable| variable * self.sample_sign()));
        self.random.shuffle(&mut permutation);
        self.random.shuffle(&mut self.clauses);
        for clause in &mut self.clauses {
            self.random.shuffle(clause);
            for literal in clause {
                *literal = literal.signum() * permutation[literal.unsigned_abs() as usize - 1];
            }
        }
    }
}
