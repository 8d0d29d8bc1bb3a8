//! Dispatches statements, and checks those that derive constraints.

use std::rc::Rc;

use toughnut_formats::{ConstraintReference, ParsedConstraint, PolToken, VeriPbStatement, Witness};
use toughnut_kernel::pseudo_boolean::{
    Configuration, Constraint, Goal, GoalId, RuleError, Substitution,
};
use toughnut_kernel::{Operation, RedundancyKind};

use super::search::{GoalSearch, justify_by_antecedent};
use super::{StatementError, StatementResult, VeripbPass, ensure};

impl VeripbPass<'_> {
    #[inline]
    pub(super) fn apply_rule(&mut self, statement: VeriPbStatement) -> StatementResult {
        use VeriPbStatement::*;
        let found_id = self.found_id.take();
        match statement {
            ConstraintCount(count) => {
                let live_count = self.kernel.database().constraint_count() as u64;
                let is_expected = count == live_count || self.options.ignore_deletions;
                ensure(
                    is_expected,
                    &format!("it counts {count} premises, and there are {live_count}"),
                )?;
            }
            Resolve(ids) => {
                self.record_lemma(RedundancyKind::Implied, ids.len());
                self.kernel.add_resolvent(&ids)?;
            }
            Combine(tokens) => self.add_combination(&tokens)?,
            Rup(lemma, hints) => {
                let lemma = self.import_constraint(lemma)?;
                self.add_rup(lemma, hints)?;
            }
            Redundance(lemma, witness) => self.add_redundant_lemma(lemma, &witness)?,
            Dominance(lemma, witness) => {
                let (lemma, images) = (
                    self.import_constraint(lemma)?,
                    self.import_witness(&witness),
                );
                self.record_lemma(RedundancyKind::Witness, 0);
                self.kernel.begin_dominance(lemma, images)?;
                self.end_unless_subproof(witness.has_subproof)?;
            }
            Contradiction(lemma, has_subproof) => {
                let lemma = self.import_constraint(lemma)?;
                self.record_lemma(RedundancyKind::Implied, 0);
                if !has_subproof
                    && let Some(id) = self.search.find_equal(self.kernel.database(), &lemma)
                {
                    return Ok(self.kernel.add_implied(lemma, &justify_by_antecedent(id))?);
                }
                self.kernel.begin_contradiction(lemma)?;
                self.end_unless_subproof(has_subproof)?;
            }
            AddImplied(lemma, hint) => {
                let lemma = self.import_constraint(lemma)?;
                let id = self.find_antecedent(&lemma, hint)?;
                self.record_lemma(RedundancyKind::Implied, 1);
                self.kernel.add_implied(lemma, &justify_by_antecedent(id))?;
            }
            AssertImplied(constraint, hint) => {
                let constraint = self.import_constraint(constraint)?;
                self.found_id = Some(self.find_antecedent(&constraint, hint)?);
            }
            AssertEqual(constraint, hint) => {
                let constraint = self.import_constraint(constraint)?;
                self.found_id = Some(match hint {
                    Some(hint) => self.check_hint(hint, "equals", |live_constraint| {
                        *live_constraint == constraint
                    })?,
                    None => (self.search.find_equal(self.kernel.database(), &constraint)).ok_or(
                        StatementError::Invalid("no live constraint equals it".to_owned()),
                    )?,
                });
            }
            AssertDeleted(constraint) => {
                let constraint = self.import_constraint(constraint)?;
                let id = self.search.find_equal(self.kernel.database(), &constraint);
                ensure(
                    id.is_none() || self.options.ignore_deletions,
                    "the constraint is live",
                )?;
            }
            Delete {
                selection,
                expects_core,
                witness,
            } => self.delete_selection(selection, expects_core, &witness)?,
            MoveToCore(selection) => {
                for id in self.select_ids(selection)? {
                    self.move_to_core(id)?;
                }
            }
            SetLevel(level) => {
                self.current_level = Some(level);
                self.ids_by_level.entry(level).or_default();
            }
            StrengthenToCore(is_enabled) => self.kernel.set_strengthening_to_core(is_enabled)?,
            Solution {
                literals,
                cost,
                adds_cutoff,
            } => self.log_solution(literals, cost, adds_cutoff)?,
            Cutoff(cost) => {
                self.record_lemma(RedundancyKind::Implied, 0);
                self.kernel.add_cutoff(cost)?;
            }
            UpdateObjective {
                objective,
                is_difference,
                has_subproof,
            } => {
                let mut objective = self.import_constraint(objective)?.to_linear().into_owned();
                if is_difference && let Some(current_objective) = self.kernel.objective() {
                    objective = objective.add_multiple(1, current_objective)?;
                }
                self.kernel.begin_objective_update(objective)?;
                self.end_unless_subproof(has_subproof)?;
            }
            AssertObjective(objective) => {
                let objective = self.import_constraint(objective)?;
                let is_equal = self.kernel.objective() == Some(&objective.to_linear());
                ensure(is_equal, "it differs from the current objective")?;
            }
            BeginOrder(lists) => {
                ensure(
                    self.suspended_state.is_none(),
                    "an order is defined within another",
                )?;
                let [left, right, auxiliary] = lists.map(|list| self.import_literals(list));
                let order_kernel = Configuration::for_order(left, right, auxiliary)?;
                let kernel = std::mem::replace(&mut self.kernel, order_kernel);
                self.suspended_state = Some((kernel, std::mem::take(&mut self.search)));
            }
            DefineOrder(definition) => {
                let definition = definition.into_iter().map(|c| self.import_constraint(c));
                let definition = definition.collect::<Result<_, _>>()?;
                self.kernel.define_order(definition)?;
                self.search = GoalSearch::default();
            }
            BeginTransitivity(lists) => {
                let lists = lists.map(|list| self.import_literals(list));
                self.kernel
                    .begin_transitivity(lists.each_ref().map(Vec::as_slice))?;
            }
            BeginReflexivity => self.kernel.begin_reflexivity()?,
            EndOrder(name, has_reflexivity) => {
                if !has_reflexivity {
                    self.kernel.begin_reflexivity()?;
                    let is_trivial = self.kernel.end_block(true, |_, _, _| None).is_ok();
                    ensure(
                        is_trivial,
                        "the order's reflexivity is not trivial, and has no proof",
                    )?;
                }
                let error = RuleError::Precondition("no order is being defined");
                let (kernel, search) = self.suspended_state.take().ok_or(error)?;
                let order = std::mem::replace(&mut self.kernel, kernel).into_order()?;
                self.search = search;
                self.orders.insert(name, Rc::new(order));
            }
            LoadOrder(name, literals) => {
                let order = name
                    .as_ref()
                    .and_then(|name| self.orders.get(name))
                    .cloned();
                ensure(
                    order.is_some() == name.is_some(),
                    "no order with that name is defined",
                )?;
                let literals = self.import_literals(literals);
                self.kernel.load_order(order, literals)?;
            }
            BeginScope(scope) => self.kernel.begin_scope(scope)?,
            BeginNumberedGoal(number) => self.kernel.begin_goal(GoalId::Numbered(number))?,
            BeginConstraintGoal(reference) => {
                let id = self.resolve_reference(reference);
                self.kernel.begin_goal(GoalId::Constraint(id))?;
            }
            EndBlock(hint) => {
                hint.map(|hint| self.check_contradiction(hint))
                    .transpose()?;
                self.end_block(false)?;
            }
            Label(label) => {
                let last_id = self.kernel.database().next_id() - 1;
                self.labels.insert(label, found_id.unwrap_or(last_id));
            }
            Fail => ensure(false, "it is the rule `fail`")?,
            Conclude(conclusion) => self.conclusion = self.check_conclusion(*conclusion)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn record_lemma(&mut self, kind: RedundancyKind, hint_count: usize) {
        self.counters.statistics.lemmas += 1;
        self.accepted_counts.record_lemma(kind, hint_count);
    }

    pub(super) fn import_witness(&mut self, witness: &Witness) -> Substitution {
        let mut substitution = Substitution::default();
        for &(literal, mut image) in &witness.images {
            if image.abs() != Substitution::TRUE {
                image = self.variables.import_literal(image);
            }
            substitution.insert(self.variables.import_literal(literal), image);
        }
        substitution
    }

    fn move_to_core(&mut self, id: u64) -> StatementResult {
        self.search.move_to_core(id);
        Ok(self.kernel.move_to_core(id)?)
    }

    fn add_combination(&mut self, tokens: &[PolToken]) -> StatementResult {
        let mut operand_count = 0;
        let operations = Vec::from_iter(tokens.iter().map(|&token| {
            match token {
                PolToken::Constraint(reference) => {
                    operand_count += 1;
                    Operation::Constraint(self.resolve_reference(reference))
                }
                PolToken::Other(Operation::Literal(literal)) => {
                    Operation::Literal(self.variables.import_literal(literal))
                }
                PolToken::Other(Operation::Weaken(variable)) => Operation::Weaken(
                    self.variables
                        .import_literal(variable as i32)
                        .unsigned_abs(),
                ),
                PolToken::Other(operation) => operation,
            }
        }));
        self.record_lemma(RedundancyKind::Implied, operand_count);
        Ok(self.kernel.add_combination(&operations)?)
    }

    #[inline]
    fn add_rup(
        &mut self,
        lemma: Constraint,
        hints: Option<Vec<ConstraintReference>>,
    ) -> StatementResult {
        let Some(hints) = hints else {
            let unproved_lemma = self.try_add_rup(lemma)?;
            return unproved_lemma.map_or(Ok(()), |_| Err(RuleError::NoConflict.into()));
        };
        let ids = Vec::from_iter(hints.into_iter().map(|hint| self.resolve_reference(hint)));
        self.record_lemma(RedundancyKind::Implied, ids.len());
        Ok(self.kernel.add_rup(lemma, &ids)?)
    }

    /// Adds `lemma` if it follows by reverse unit propagation, and otherwise returns it.
    fn try_add_rup(&mut self, lemma: Constraint) -> StatementResult<Option<Constraint>> {
        (self.timer.check_deadline()).map_err(|_| StatementError::TimedOut)?;
        let (database, goal) = (self.kernel.database(), Goal::from(lemma));
        let justification = self
            .search
            .get_propagator(database)
            .refute_goal(database, &goal);
        match (justification, goal.conclusion) {
            (Some(justification), Some(lemma)) => {
                self.record_lemma(RedundancyKind::Implied, justification.hints.len());
                self.kernel.add_implied(lemma, &justification)?;
                Ok(None)
            }
            (_, lemma) => Ok(lemma),
        }
    }

    fn add_redundant_lemma(
        &mut self,
        lemma: ParsedConstraint,
        witness: &Witness,
    ) -> StatementResult {
        let (mut lemma, images) = (self.import_constraint(lemma)?, self.import_witness(witness));
        // Solvers also write `red` for learned clauses, which are cheaper to check by RUP. RUP is
        // tried until it fails, and again once a goal has needed propagation.
        let is_definition = images
            .iter()
            .any(|(variable, _)| self.variables.is_newest(variable));
        let may_be_rup =
            self.search.has_propagated && !is_definition && lemma.as_clause().is_some();
        if may_be_rup && !witness.has_subproof && self.suspended_state.is_none() {
            match self.try_add_rup(lemma)? {
                Some(unproved_lemma) => {
                    (lemma, self.search.has_propagated) = (unproved_lemma, false)
                }
                None if self.kernel.strengthens_to_core() => {
                    return self.move_to_core(self.kernel.database().next_id() - 1);
                }
                None => return Ok(()),
            }
        }
        let kind = match witness.images[..] {
            [(literal, image)] if image.abs() == Substitution::TRUE => {
                RedundancyKind::Pivot(literal)
            }
            _ => RedundancyKind::Witness,
        };
        self.record_lemma(kind, 0);
        self.kernel.begin_redundance(lemma, images)?;
        self.end_unless_subproof(witness.has_subproof)
    }

    /// Without a subproof, all goals are proved automatically, and the assumptions take no ids.
    pub(super) fn end_unless_subproof(&mut self, has_subproof: bool) -> StatementResult {
        if has_subproof {
            Ok(())
        } else {
            self.end_block(true)
        }
    }

    fn end_block(&mut self, reuses_ids: bool) -> StatementResult {
        let start_id = self.kernel.block_start_id().unwrap_or(1);
        self.search.subproof_start_id = self.kernel.subproof_start_id();
        let (mut goal_count, mut is_before_deadline) = (0, true);
        let result = self
            .kernel
            .end_block(reuses_ids, |database, goal_id, goal| {
                goal_count += 1;
                is_before_deadline &= self.timer.check_deadline_periodically(goal_count).is_ok();
                let constraint_id = if let GoalId::Constraint(id) = goal_id {
                    id
                } else {
                    0
                };
                // The negated lemma implies a definition's few goals, but rarely a symmetry's.
                let likely_ids = &[constraint_id, start_id][..if goal_count <= 8 { 2 } else { 1 }];
                is_before_deadline.then(|| self.search.justify_goal(database, goal, likely_ids))?
            });
        self.search.truncate(start_id);
        if !is_before_deadline {
            return Err(StatementError::TimedOut);
        }
        Ok(result?)
    }

    /// Returns the id of `hint`, whose constraint must satisfy `predicate`.
    #[inline]
    fn check_hint(
        &self,
        hint: ConstraintReference,
        relation: &str,
        predicate: impl Fn(&Constraint) -> bool,
    ) -> StatementResult<u64> {
        let id = self.resolve_reference(hint);
        let constraint = self.kernel.database().get(id)?;
        predicate(constraint).then_some(id).ok_or_else(|| {
            let text = self.quote_constraint(constraint);
            StatementError::Invalid(format!(
                "it is not what constraint {id}, {text}, {relation}"
            ))
        })
    }

    pub(super) fn check_contradiction(&self, hint: ConstraintReference) -> StatementResult<u64> {
        let id = self.resolve_reference(hint);
        let constraint = self.kernel.database().get(id)?;
        constraint.is_contradiction().then_some(id).ok_or_else(|| {
            let text = self.quote_constraint(constraint);
            StatementError::Invalid(format!("constraint {id}, {text}, is not a contradiction"))
        })
    }

    /// Returns the id of a constraint that implies `target` syntactically: `hint`, or else any.
    pub(super) fn find_antecedent(
        &mut self,
        target: &Constraint,
        hint: Option<ConstraintReference>,
    ) -> StatementResult<u64> {
        if let Some(hint) = hint {
            return self.check_hint(hint, "implies", |source| source.implies(target));
        }
        let literals = Vec::from_iter(target.terms().map(|term| term.1));
        self.kernel.update_occurrences(&literals);
        let database = self.kernel.database();
        let any_id = (target.degree() <= 0).then(|| database.iter().map(|entry| entry.0));
        let mut ids = (database.find_contradiction().into_iter())
            .chain([database.next_id() - 1])
            .chain(any_id.into_iter().flatten())
            .chain(database.get_candidates(literals.into_iter()));
        ids.find(|&id| database.get(id).is_ok_and(|source| source.implies(target)))
            .ok_or_else(|| StatementError::Invalid("no live constraint implies it".to_owned()))
    }
}
