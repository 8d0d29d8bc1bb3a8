//! One spec's constraints and clauses, and the decoding of its models.

use std::sync::{Arc, OnceLock};

use toughnut_cnf::{ClauseSink, Formula, FormulaSize, Input, Lit, Model, ReadError};
use toughnut_constraints::{
    Constraint, ConstraintSet, ConstraintSink, FileSymbols, Grid, Objective, PremiseSink, Problem,
    ProblemFormat, Relation,
};
use toughnut_lowering::{
    ClauseMismatch, DerivedFormula, EncoderError, Lowering, Shuffle, UserClauses, estimate_clauses,
};
use toughnut_puzzles::{Puzzle, Solution, Spec, SymmetryBreaking};

use crate::auxiliary_names::AuxiliaryRoles;
use crate::limit::{MAX_ENCODED_CLAUSES, TooLarge};
use crate::puzzle_constraints::{PuzzleConstraints, RenamingSink};
use crate::puzzle_encoders::{self, Goal};
use crate::random;

/// An error in encoding a spec.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// The formula would exceed the clause limit.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The file of constraints cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A user-defined encoder failed on this spec.
    #[error("`{0}`: {1}")]
    Encoder(String, EncoderError),
    /// The generator of a user-defined family failed on this spec.
    #[error("`{0}`: the generator {1}")]
    Generator(String, String),
    /// This spec has `cost-at-most=`, and its constraints have no objective.
    #[error("`{0}`: cost-at-most= bounds the objective, and there is none")]
    NoObjective(String),
}

#[derive(Debug)]
enum ConstraintSource {
    Puzzle(Puzzle, PuzzleConstraints),
    Input(ConstraintSet),
}

/// A spec's constraints together with their clauses, which are generated on demand, not stored.
#[derive(Debug, Clone)]
pub struct Encoding {
    spec: Spec,
    source: Arc<ConstraintSource>,
    /// The output of the user-defined encoders.
    pub user_clauses: Arc<UserClauses>,
    size: OnceLock<FormulaSize>,
    shuffle: OnceLock<Option<Arc<Shuffle>>>,
}

impl Encoding {
    /// Builds the spec's puzzle or reads its file, and runs any user-defined encoder that it names.
    ///
    /// # Errors
    /// The formula would be too large, the file cannot be read, or the encoder fails.
    pub fn new(spec: &Spec) -> Result<Self, EncodeError> {
        Self::with_goal(spec, |_| Goal::Decide)
    }

    /// Like [`new`](Self::new), with the puzzle's objective, if it has one. A tiling may then leave squares uncovered.
    /// A file with sparse variable numbers is [compacted](ConstraintSet::compact).
    ///
    /// # Errors
    /// Returns the same errors as [`new`](Self::new).
    pub fn with_objective(spec: &Spec) -> Result<Self, EncodeError> {
        if let Some(mut set) = read_constraints(spec)? {
            set.compact();
            return Self::from_constraints(spec, set);
        }
        Self::with_goal(spec, |puzzle| {
            puzzle.objective().map_or(Goal::Decide, |_| Goal::Optimise)
        })
    }

    /// Rejects a puzzle whose formula would be too large, with less work than [`new`](Self::new).
    ///
    /// # Errors
    /// The estimated size exceeds the limit.
    pub fn check_size(spec: &Spec) -> Result<(), TooLarge> {
        let encoder = spec
            .has_puzzle()
            .then(|| puzzle_encoders::create_encoder(&spec.puzzle(), spec.options(), Goal::Decide));
        encoder
            .transpose()
            .map(drop)
            .map_err(|error| error.with_spec(spec))
    }

    /// Like [`new`](Self::new), with the goal that `choose_goal` returns for the puzzle.
    ///
    /// # Errors
    /// Returns the same errors as [`new`](Self::new).
    pub fn with_goal(
        spec: &Spec,
        choose_goal: impl Fn(&Puzzle) -> Goal,
    ) -> Result<Self, EncodeError> {
        if let Some(set) = read_constraints(spec)? {
            return Self::from_constraints(spec, set);
        }
        if let Some(formula) = spec.random_formula() {
            return Self::from_constraints(
                spec,
                random::generate_clauses(formula, spec.options().seed),
            );
        }
        let puzzle = spec.puzzle();
        let constraints = PuzzleConstraints::new(&puzzle, spec.options(), choose_goal(&puzzle));
        Self::from_source(
            spec,
            ConstraintSource::Puzzle(puzzle, constraints.map_err(|error| error.with_spec(spec))?),
        )
    }

    /// Uses `set` instead of the constraints in the file of a `constraints:` spec.
    ///
    /// # Errors
    /// Returns the same errors as [`new`](Self::new).
    pub fn from_constraints(spec: &Spec, mut set: ConstraintSet) -> Result<Self, EncodeError> {
        if let Some(cost) = spec.cost_at_most() {
            let objective = set
                .objective
                .clone()
                .ok_or(EncodeError::NoObjective(spec.to_string()))?;
            let input_objective = if objective.is_negated {
                objective.to_negated()
            } else {
                objective
            };
            set.add(Constraint::Linear(
                &input_objective.terms,
                Relation::AtMost,
                cost.into(),
            ));
        }
        let clause_count = estimate_clauses(&set, spec.options(), MAX_ENCODED_CLAUSES as f64);
        TooLarge::check_clause_count(clause_count).map_err(|error| error.with_spec(spec))?;
        Self::from_source(spec, ConstraintSource::Input(set))
    }

    fn from_source(spec: &Spec, source: ConstraintSource) -> Result<Self, EncodeError> {
        let mut encoding = Self {
            spec: spec.clone(),
            source: Arc::new(source),
            user_clauses: Arc::default(),
            size: OnceLock::new(),
            shuffle: OnceLock::new(),
        };
        let clauses = UserClauses::from_problem(encoding.problem(), spec.options());
        encoding.user_clauses = clauses
            .map_err(|e| EncodeError::Encoder(spec.to_string(), e))?
            .into();
        Ok(encoding)
    }

    /// The spec.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The puzzle, or `None` for user-defined constraints.
    pub fn puzzle(&self) -> Option<&Puzzle> {
        match &*self.source {
            ConstraintSource::Puzzle(puzzle, _) => Some(puzzle),
            ConstraintSource::Input(_) => None,
        }
    }

    /// The user-defined constraints, or `None` for a puzzle.
    pub fn input_constraints(&self) -> Option<&ConstraintSet> {
        match &*self.source {
            ConstraintSource::Puzzle(..) => None,
            ConstraintSource::Input(set) => Some(set),
        }
    }

    pub(crate) fn puzzle_constraints(&self) -> Option<&PuzzleConstraints> {
        match &*self.source {
            ConstraintSource::Puzzle(_, constraints) => Some(constraints),
            ConstraintSource::Input(_) => None,
        }
    }

    /// The constraints before `shuffle=`, as exported to OPB, KNF and WCNF.
    pub fn problem(&self) -> &dyn Problem {
        match &*self.source {
            ConstraintSource::Puzzle(_, constraints) => constraints,
            ConstraintSource::Input(set) => set,
        }
    }

    /// Returns the formula's size. The first call computes it, in constant memory.
    pub fn size(&self) -> FormulaSize {
        *self.size.get_or_init(|| {
            let mut size = FormulaSize::default();
            size.variables = self.send_unshuffled(&mut size);
            size
        })
    }

    /// Streams the clauses to `sink`. They are buffered in memory only under `shuffle=`.
    pub fn send_to(&self, sink: &mut impl ClauseSink) {
        let Some(shuffle) = self.shuffle() else {
            self.send_unshuffled(sink);
            return;
        };
        let mut formula = Formula::new();
        self.send_unshuffled(&mut formula);
        shuffle.send_formula(&formula, sink);
    }

    /// The complete formula, with the [`Self::spec_comments`] of a generated file.
    pub fn formula(&self) -> Formula {
        let mut formula = Formula::new();
        self.spec_comments()
            .iter()
            .for_each(|comment| formula.add_note(comment));
        let has_gaps = self.spec.options().has_user_encoder();
        formula.declare_variables(if has_gaps {
            self.size().variables
        } else {
            self.variables()
        });
        self.send_to(&mut formula);
        formula
    }

    /// Returns a copy with the objective of the OPB export: for coin puzzles, the coin count.
    pub fn with_opb_objective(&self) -> Self {
        let has_objective =
            self.puzzle().and_then(Puzzle::objective) == Some(toughnut_puzzles::Objective::Coins);
        let with_objective =
            has_objective.then(|| Self::with_goal(&self.spec, |_| Goal::Optimise).ok());
        with_objective.flatten().unwrap_or_else(|| self.clone())
    }

    /// Whether the clauses can be derived from the constraints. Those of a user-defined encoder cannot,
    /// and nor can lex-leader clauses, which rule out solutions.
    pub fn has_derivation(&self) -> bool {
        let options = self.spec.options();
        !options.has_user_encoder() && options.symmetry == SymmetryBreaking::None
    }

    /// [Derives](toughnut_lowering::derive_formula) each clause of the formula from the
    /// constraints.
    ///
    /// # Errors
    /// The formula is not this encoding's, there is no derivation, or `should_stop` returned true.
    pub fn derive_clauses(
        &self,
        formula: &Formula,
        prover: &mut dyn PremiseSink,
        keeps_clauses: bool,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<DerivedFormula, ClauseMismatch> {
        self.has_derivation().then_some(()).ok_or(ClauseMismatch)?;
        toughnut_lowering::derive_formula(
            self.problem(),
            self.spec.options(),
            formula,
            prover,
            keeps_clauses,
            should_stop,
        )
    }

    /// Projects `model` onto the problem's input variables, numbered as before `shuffle=`.
    /// Unassigned variables are false.
    pub fn project_model(&self, model: &Model) -> Model {
        let input_count = self.input_constraints().map_or(
            self.problem().variables(),
            ConstraintSet::primary_variable_count,
        );
        Model::from_values(
            (1..=input_count as Lit).map(|variable| model.is_true(self.map_literal(variable))),
        )
    }

    /// Decodes `model` to a solution, or returns `None` if there is no puzzle. Unassigned variables
    /// mean "no coin, piece or step here".
    ///
    /// Any model decodes; [`Puzzle::validate`] checks the result.
    pub fn decode(&self, model: &Model) -> Option<Solution> {
        Some(
            self.puzzle_constraints()?
                .decode(|variable| model.is_true(self.map_literal(variable))),
        )
    }

    /// The name of each input variable.
    pub fn input_names(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match &*self.source {
            ConstraintSource::Puzzle(_, constraints) => {
                Box::new(constraints.roles().map(|role| role.to_string()))
            }
            ConstraintSource::Input(set) => {
                Box::new((1..=Problem::variables(set)).map(|variable| {
                    match set.names.get(variable as usize - 1) {
                        Some(name) => name.clone(),
                        None if variable > set.primary_variable_count() => {
                            "soft clause is false".to_owned()
                        }
                        None => set.symbols().map_or_else(
                            || format!("x{variable}"),
                            |symbols| symbols.get_name(variable),
                        ),
                    }
                }))
            }
        }
    }

    /// Returns the variable names in order, such as `coin r3c4` or `auxiliary cardinality`. A name
    /// begins with `not` where `shuffle=` has flipped the sign.
    pub fn names(&self) -> Box<dyn Iterator<Item = String> + '_> {
        let mut discarded_size = FormulaSize::default();
        let mut roles =
            AuxiliaryRoles::record_roles(&mut self.create_lowering(&mut discarded_size), |out| {
                self.problem().emit(out)
            });
        if self.spec.options().has_user_encoder() {
            roles.push_range(self.size().variables, "encoder");
        }
        let names = self
            .input_names()
            .chain(roles.into_names(self.problem().variables()));
        let Some(shuffle) = self.shuffle() else {
            return Box::new(names);
        };
        let mut shuffled_names = vec![String::new(); self.size().variables as usize];
        for (variable, name) in (1..).zip(names) {
            let literal = shuffle.rename(variable);
            shuffled_names[literal.unsigned_abs() as usize - 1] = if literal < 0 {
                format!("not {name}")
            } else {
                name
            };
        }
        Box::new(shuffled_names.into_iter())
    }

    /// Returns the number of variables.
    fn send_unshuffled(&self, sink: &mut dyn ClauseSink) -> u32 {
        let mut lowering = self.create_lowering(sink);
        self.problem().emit(&mut lowering);
        self.user_clauses.send_to(&mut lowering);
        lowering.variables()
    }

    pub(crate) fn create_lowering<'a>(&self, sink: &'a mut dyn ClauseSink) -> Lowering<'a> {
        Lowering::new(sink, self.problem().variables(), self.spec.options())
    }

    pub(crate) fn shuffle(&self) -> Option<&Shuffle> {
        let create_shuffle = |seed| Arc::new(Shuffle::new(seed, self.size().variables));
        self.shuffle
            .get_or_init(|| self.spec.options().shuffle.map(create_shuffle))
            .as_deref()
    }

    /// Maps a literal of the problem to its literal in the shuffled formula.
    pub fn map_literal(&self, literal: Lit) -> Lit {
        self.shuffle()
            .map_or(literal, |shuffle| shuffle.rename(literal))
    }
}

/// Reads the spec's constraint file or its generator's output, if it has either.
fn read_constraints(spec: &Spec) -> Result<Option<ConstraintSet>, EncodeError> {
    let Some(call) = spec.generator_call() else {
        let path = spec.file().filter(|_| !spec.has_puzzle());
        return Ok(path.map(ConstraintSet::open).transpose()?);
    };
    let output =
        (call.run_generator()).map_err(|cause| EncodeError::Generator(spec.to_string(), cause))?;
    let mut input = Input::from_bytes(format!("the generator's output for `{spec}`"), output);
    let format = ProblemFormat::detect(&mut input)?;
    Ok(Some(ConstraintSet::read(input, format)?))
}

/// The constraints in the variables of the formula, for a solver.
impl Problem for Encoding {
    /// Under `shuffle=`, any variable of the formula may be an input variable.
    fn variables(&self) -> u32 {
        self.shuffle()
            .map_or(self.problem().variables(), |_| self.size().variables)
    }

    fn emit(&self, out: &mut dyn ConstraintSink) {
        if self.shuffle().is_none() {
            return self.problem().emit(out);
        }
        let map_literal = |literal| self.map_literal(literal);
        self.problem().emit(&mut RenamingSink {
            out,
            map_literal,
            sorts_literals: false,
        });
    }

    fn objective(&self) -> Option<&Objective> {
        self.problem()
            .objective()
            .filter(|_| self.shuffle().is_none())
    }

    fn symbols(&self) -> Option<&FileSymbols> {
        self.problem()
            .symbols()
            .filter(|_| self.shuffle().is_none())
    }

    fn grid(&self) -> Option<&dyn Grid> {
        self.flat_region().map(|_| self as &dyn Grid)
    }
}
