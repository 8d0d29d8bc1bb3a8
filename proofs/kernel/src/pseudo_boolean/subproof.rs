//! The rules with proof goals. A `begin_*` method adds the rule's assumptions and lists its goals.
//! The rule takes effect when its subproof ends, with each goal proved or a contradiction derived.
//!
//! Let K be the lemma, ω the witness, and α a solution of the assumptions. Every rule with a
//! witness shows α∘ω ⪯ α and f(α∘ω) ≤ f(α). See the module `pseudo_boolean` for the invariants.
//!
//! - *Redundance* assumes L and ¬K, and shows that α∘ω satisfies L and K. So a solution of L that
//!   violates K is replaced in 1 and 2. When strengthening to the core, C stands for L by 4.
//! - *Dominance* assumes L and ¬K, and shows that α∘ω satisfies B and is strictly smaller: in the
//!   order, or else in cost. By 2, L has a solution that is no greater. That descent is finite, so
//!   it ends in a solution of L and K.
//! - *Checked deletion* assumes C without K, and ¬K, and shows that α∘ω satisfies C. So 2 and 3 carry
//!   over to the smaller core. When strengthening to the core it needs a contradiction, for 4.
//! - An *objective update* shows from C that both objectives are equal.

use super::configuration::{Configuration, VariableRole};
use super::constraint::{Constraint, Substitution, fold_constants};
use super::database::Database;
use super::error::{GoalId, RuleError, RuleResult, require};
use super::frame::{Block, Frame, NumberedGoal, Subproof, SubproofEffect};
use super::goal::{Goal, Justification};
use super::order::Scope;
use crate::linear::Linear;

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl Configuration {
    /// The id of the first constraint of the outermost open subproof.
    pub fn subproof_start_id(&self) -> Option<u64> {
        self.frames.first().map(|frame| frame.start_id)
    }

    /// The id of the first constraint of the innermost open block.
    pub fn block_start_id(&self) -> Option<u64> {
        self.frames.last().map(|frame| frame.start_id)
    }

    /// Begins a proof of `lemma` by contradiction.
    pub fn begin_contradiction(&mut self, lemma: Constraint) -> RuleResult {
        let negation = lemma.negate()?;
        let is_core = false;
        let mut subproof = Subproof::new(SubproofEffect::Add { lemma, is_core });
        subproof.needs_contradiction = true;
        self.push_frame(Block::Subproof(subproof), [negation]);
        Ok(())
    }

    /// Begins a proof that `lemma` is redundant by `witness`.
    pub fn begin_redundance(&mut self, lemma: Constraint, witness: Substitution) -> RuleResult {
        let is_allowed = (self.draft.as_ref()).is_none_or(|draft| draft.allows_witness(&witness));
        require(
            is_allowed,
            "a specification's witness may map only auxiliary variables",
        )?;
        self.declare_step(&lemma, &witness)?;
        let (negation, image) = (lemma.negate()?, lemma.substitute(|l| witness.get_image(l))?);
        let is_core = self.strengthens_to_core;
        let mut subproof = Subproof::new(SubproofEffect::Add { lemma, is_core });
        subproof.push_goal(image, Some(Scope::LessEqual));
        let end_id = if is_core { 0 } else { u64::MAX };
        self.push_witness_goals(&mut subproof, witness, end_id, false)?;
        self.push_frame(Block::Subproof(subproof), [negation]);
        Ok(())
    }

    /// Begins a proof that `witness` maps each solution that violates `lemma` to a smaller one.
    pub fn begin_dominance(&mut self, lemma: Constraint, witness: Substitution) -> RuleResult {
        self.require_top_level()?;
        let is_ordered = self.order.is_some() || self.objective.is_some();
        require(
            is_ordered,
            "dominance requires a loaded order or an objective",
        )?;
        self.declare_step(&lemma, &witness)?;
        let (negation, is_core) = (lemma.negate()?, self.strengthens_to_core);
        let mut subproof = Subproof::new(SubproofEffect::Add { lemma, is_core });
        self.push_witness_goals(&mut subproof, witness, self.base_end_id, true)?;
        self.push_frame(Block::Subproof(subproof), [negation]);
        Ok(())
    }

    /// Removes the core constraint `id`, and begins a proof that it is redundant by `witness`.
    pub fn begin_deletion(&mut self, id: u64, witness: Substitution) -> RuleResult {
        self.require_top_level()?;
        let is_checked = self.are_deletions_checked();
        require(
            is_checked,
            "a checked deletion must not follow an unchecked one",
        )?;
        let constraint = self.database.get(id)?.clone();
        self.declare_step(&constraint, &witness)?;
        let (negation, mut subproof) =
            (constraint.negate()?, Subproof::new(SubproofEffect::Delete));
        subproof.needs_contradiction = self.strengthens_to_core;
        if !self.strengthens_to_core {
            let image = constraint.substitute(|literal| witness.get_image(literal))?;
            subproof.push_goal(image, Some(Scope::LessEqual));
            self.push_witness_goals(&mut subproof, witness, 0, false)?;
            subproof.constraint_goals.remove(&id);
        }
        self.database.remove(id)?;
        self.database.is_core_only = true;
        self.push_frame(Block::Subproof(subproof), [negation]);
        Ok(())
    }

    /// Begins a proof that the objective equals g, where `objective` is the inequality g ≥ 0.
    pub fn begin_objective_update(&mut self, objective: Linear) -> RuleResult {
        self.require_top_level()?;
        let literals = objective.terms().iter().map(|term| term.1);
        self.declare_variables(literals, VariableRole::Ordinary)?;
        let current_objective = self.require_objective()?;
        let goals = [
            objective.add_multiple(-1, current_objective)?,
            current_objective.add_multiple(-1, &objective)?,
        ];
        self.database.is_core_only = true;
        let goals = goals.map(Constraint::from).into();
        self.begin_implication(SubproofEffect::SetObjective(objective), Vec::new(), goals);
        Ok(())
    }

    /// Begins a block that assumes the loaded order's specification.
    pub fn begin_scope(&mut self, scope: Scope) -> RuleResult {
        let Some(Block::Subproof(subproof)) = self.frames.last().map(|frame| &frame.block) else {
            return require(false, "a scope must be directly inside a subproof");
        };
        // Only an outermost subproof has a witness, so two specifications are never assumed at once.
        let premises = match (&self.order, &subproof.witness) {
            (Some(order), Some(witness)) => order.get_specification(scope, witness)?,
            (Some(_), None) => return require(false, "a scope requires a rule with a witness"),
            (None, _) => Vec::new(),
        };
        self.push_frame(Block::Scope(scope), premises);
        Ok(())
    }

    /// Begins a block that assumes the negation of a goal.
    pub fn begin_goal(&mut self, goal_id: GoalId) -> RuleResult {
        let (frames, scope) = match &mut self.frames[..] {
            [
                frames @ ..,
                Frame {
                    block: Block::Scope(scope),
                    ..
                },
            ] => (frames, Some(*scope)),
            frames => (frames, None),
        };
        let Some(Block::Subproof(subproof)) = frames.last_mut().map(|frame| &mut frame.block)
        else {
            return require(
                false,
                "a proof goal must be directly inside a subproof or a scope",
            );
        };
        let unknown_goal_error =
            RuleError::Precondition("the proof goal must exist and be unproved");
        let (goal, goal_scope) = match goal_id {
            GoalId::Constraint(id) => {
                let is_open = subproof.constraint_goals.contains(&id);
                let goal = subproof.get_constraint_goal(id, &self.database)?;
                (goal, is_open.then_some(Scope::LessEqual))
            }
            GoalId::Numbered(number) => {
                let goal = subproof.numbered_goals.get(number.wrapping_sub(1));
                match (goal, self.order.as_ref().zip(subproof.witness.as_ref())) {
                    (Some(NumberedGoal::Open(goal, scope)), _) => (goal.clone(), *scope),
                    (Some(&NumberedGoal::Optional(index)), Some((order, witness))) => {
                        let mut definition = order.get_definition(Scope::LessEqual, witness)?;
                        (definition.swap_remove(index).into(), Some(Scope::LessEqual))
                    }
                    _ => return Err(unknown_goal_error),
                }
            }
            GoalId::Contradiction => return Err(unknown_goal_error),
        };
        let is_in_scope = scope.zip(goal_scope).is_none_or(|(a, b)| a == b);
        require(is_in_scope, "the proof goal belongs to the other scope")?;
        let negation = goal.conclusion.map(|goal| goal.negate()).transpose()?;
        match goal_id {
            GoalId::Numbered(number) => subproof.numbered_goals[number - 1] = NumberedGoal::Proved,
            GoalId::Constraint(id) => _ = subproof.constraint_goals.remove(&id),
            GoalId::Contradiction => {}
        }
        self.push_frame(Block::Goal, goal.assumptions.into_iter().chain(negation));
        Ok(())
    }

    /// Ends the innermost block. Unless a contradiction is live, `justify` is called for each open
    /// goal of a subproof. With `reuses_ids`, the block's constraints do not consume ids. After an
    /// error the block is still open.
    pub fn end_block(
        &mut self,
        reuses_ids: bool,
        mut justify: impl FnMut(&Database, GoalId, &Goal) -> Option<Justification>,
    ) -> RuleResult {
        let database = &mut self.database;
        let is_refuted = database.find_contradiction().is_some();
        let mut justify_goal = |database: &mut Database, goal_id, goal: &Goal| {
            if (goal.conclusion.as_ref()).is_some_and(|conclusion| conclusion.degree() <= 0) {
                return Ok(());
            }
            let justification = justify(database, goal_id, goal);
            database.check_goal(
                goal,
                &justification.ok_or(RuleError::UnprovedGoal(goal_id))?,
            )
        };
        match self.frames.last().map(|frame| &frame.block) {
            Some(Block::Goal) => require(is_refuted, "a proof goal must end in a contradiction")?,
            Some(Block::Subproof(subproof)) if !is_refuted => {
                if subproof.needs_contradiction {
                    justify_goal(database, GoalId::Contradiction, &Goal::default())?;
                }
                for (number, goal) in (1..).zip(&subproof.numbered_goals) {
                    if let NumberedGoal::Open(goal, _) = goal {
                        justify_goal(database, GoalId::Numbered(number), goal)?;
                    }
                }
                for &id in &subproof.constraint_goals {
                    let goal = subproof.get_constraint_goal(id, database)?;
                    justify_goal(database, GoalId::Constraint(id), &goal)?;
                }
            }
            _ => {}
        }
        let frame = self.frames.pop();
        let frame = frame.ok_or(RuleError::Precondition("no subproof is open"))?;
        self.database.truncate(frame.start_id, reuses_ids);
        self.database.is_core_only &= !self.frames.is_empty();
        let Block::Subproof(subproof) = frame.block else {
            return Ok(());
        };
        match (subproof.effect, &mut self.draft) {
            (SubproofEffect::Add { lemma, is_core }, _) => self.insert(lemma, is_core)?,
            (SubproofEffect::SetObjective(objective), _) => self.objective = Some(objective),
            (SubproofEffect::Reflexivity, Some(draft)) => draft.is_reflexive = true,
            (SubproofEffect::Transitivity, Some(draft)) => draft.is_transitive = true,
            _ => {}
        }
        Ok(())
    }

    /// Discards all open blocks, and reuses their ids. A deletion becomes unchecked.
    pub fn abort_subproof(&mut self) {
        let Some(Frame { start_id, block }) = self.frames.drain(..).next() else {
            return;
        };
        self.database.truncate(start_id, true);
        self.database.is_core_only = false;
        if matches!(
            block,
            Block::Subproof(Subproof {
                effect: SubproofEffect::Delete,
                ..
            })
        ) {
            self.reset_base();
        }
    }

    pub(super) fn begin_implication(
        &mut self,
        effect: SubproofEffect,
        premises: Vec<Constraint>,
        goals: Vec<Constraint>,
    ) {
        let mut subproof = Subproof::new(effect);
        (goals.into_iter()).for_each(|goal| subproof.push_goal(goal, None));
        self.push_frame(Block::Subproof(subproof), premises);
    }

    fn push_frame(&mut self, block: Block, assumptions: impl IntoIterator<Item = Constraint>) {
        let start_id = self.database.next_id();
        self.frames.push(Frame { start_id, block });
        (assumptions.into_iter()).for_each(|assumption| self.database.insert(assumption, false));
    }

    /// Checks that a step with a witness is outermost, and has no auxiliary variable.
    fn declare_step(&mut self, lemma: &Constraint, witness: &Substitution) -> RuleResult {
        require(
            self.frames.is_empty(),
            "a witness is not allowed in a subproof",
        )?;
        let images = witness.iter().map(|(_, image)| image);
        let literals = (witness.iter().map(|(variable, _)| variable))
            .chain(images.filter(|image| image.wrapping_abs() != Substitution::TRUE))
            .chain(lemma.terms().map(|term| term.1));
        self.declare_variables(literals, VariableRole::Ordinary)
    }

    /// Adds the goals for the order, the objective, the core, and the constraints below `end_id`.
    fn push_witness_goals(
        &mut self,
        subproof: &mut Subproof,
        witness: Substitution,
        end_id: u64,
        is_strict: bool,
    ) -> RuleResult {
        if let Some(order) = &self.order {
            if order.is_affected_by(&witness) {
                let definition = order
                    .get_definition(Scope::LessEqual, &witness)?
                    .into_iter();
                definition.for_each(|goal| subproof.push_goal(goal, Some(Scope::LessEqual)));
            } else {
                let goals = (0..order.definition_count()).map(NumberedGoal::Optional);
                subproof.numbered_goals.extend(goals);
            }
            if is_strict {
                let goal = Goal {
                    assumptions: order.get_definition(Scope::GreaterEqual, &witness)?,
                    conclusion: None,
                };
                subproof.push_goal(goal, Some(Scope::GreaterEqual));
            }
        }
        if let Some(objective) = &self.objective {
            // f(α) − f(α∘ω), in which the terms that the witness does not map cancel.
            let changed_terms = witness.iter().filter_map(|(variable, _)| {
                let terms = objective.terms();
                let index = terms.binary_search_by_key(&variable, |term| term.1.abs());
                let (weight, literal) = terms[index.ok()?];
                Some([(weight, literal), (-weight, witness.get_image(literal))])
            });
            let must_decrease = is_strict && self.order.is_none();
            let goal = fold_constants(changed_terms.flatten(), must_decrease.into())?;
            let scope = (!must_decrease).then_some(Scope::LessEqual);
            subproof.push_goal(Constraint::from(goal), scope);
        }
        // A constraint implies its image if the witness makes each literal that it maps true.
        let literals = witness
            .iter()
            .flat_map(|(variable, _)| [variable, -variable]);
        let has_non_true_image = |&literal: &i32| witness.get_image(literal) != Substitution::TRUE;
        let literals = Vec::from_iter(literals.filter(has_non_true_image));
        if !literals.is_empty() {
            let occurrences = self.database.find_occurrences(&literals).into_iter();
            let goals = occurrences.filter(|&(id, is_core)| is_core || id < end_id);
            subproof.constraint_goals = goals.map(|(id, _)| id).collect();
        }
        subproof.witness = Some(witness);
        Ok(())
    }
}
