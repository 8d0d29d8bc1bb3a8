//! The rules that define an order and prove it reflexive and transitive.

use super::configuration::Configuration;
use super::constraint::Constraint;
use super::error::{RuleError, RuleResult, require};
use super::frame::SubproofEffect;
use super::order::{Order, OrderDraft, collect_distinct, substitute_all};

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl Configuration {
    /// Starts the definition of an order. The steps up to [`Self::define_order`] derive its
    /// specification.
    pub fn for_order(left: Vec<i32>, right: Vec<i32>, auxiliary: Vec<i32>) -> RuleResult<Self> {
        let has_equal_lengths = left.len() == right.len();
        require(
            has_equal_lengths,
            "an order needs as many right variables as left variables",
        )?;
        let draft = OrderDraft {
            variables: collect_distinct(&[&left, &right, &auxiliary])?,
            auxiliary_variables: collect_distinct(&[&auxiliary])?,
            order: Order {
                left,
                right,
                auxiliary,
                ..Order::default()
            },
            ..OrderDraft::default()
        };
        Ok(Self {
            draft: Some(draft),
            ..Self::default()
        })
    }

    /// Takes the live constraints as the specification, and restarts the ids at 1.
    pub fn define_order(&mut self, definition: Vec<Constraint>) -> RuleResult {
        let mut entries = Vec::from_iter(self.database.iter());
        entries.sort_unstable_by_key(|entry| entry.0);
        let specification = Vec::from_iter(entries.into_iter().map(|entry| entry.1.clone()));
        let draft = self.get_draft(false)?;
        let are_variables_declared = (specification
            .iter()
            .chain(&definition)
            .flat_map(Constraint::terms))
        .all(|term| draft.variables.contains(&term.1.abs()));
        require(
            are_variables_declared,
            "an order's constraints may use only its declared variables",
        )?;
        (draft.order.specification, draft.order.definition) = (specification, definition);
        draft.is_defined = true;
        self.database = Default::default();
        Ok(())
    }

    /// Begins the subproof of u ⪯ u.
    pub fn begin_reflexivity(&mut self) -> RuleResult {
        let order = &self.get_draft(true)?.order;
        let substitution = order.bind_variables([&[], &order.left, &[]]);
        let premises = substitute_all(&order.specification, &substitution)?;
        let goals = substitute_all(&order.definition, &substitution)?;
        self.begin_implication(SubproofEffect::Reflexivity, premises, goals);
        Ok(())
    }

    /// Begins the subproof that u ⪯ v and v ⪯ w imply u ⪯ w. `fresh_variables` holds w, and the
    /// auxiliary variables of the second and of the third comparison.
    pub fn begin_transitivity(&mut self, fresh_variables: [&[i32]; 3]) -> RuleResult {
        let order = &self.get_draft(true)?.order;
        let (u, v, a, [w, b, c]) = (&order.left, &order.right, &order.auxiliary, fresh_variables);
        let is_complete = [w.len(), b.len(), c.len()] == [v.len(), a.len(), a.len()];
        require(
            is_complete,
            "transitivity needs a fresh copy of each right and auxiliary variable",
        )?;
        collect_distinct(&[u, v, w, a, b, c])?;
        let [second, third] = [[v, w, b], [u, w, c]].map(|images| order.bind_variables(images));
        let premises = [
            order.specification.clone(),
            substitute_all(&order.specification, &second)?,
            substitute_all(&order.specification, &third)?,
            order.definition.clone(),
            substitute_all(&order.definition, &second)?,
        ];
        let goals = substitute_all(&order.definition, &third)?;
        self.begin_implication(SubproofEffect::Transitivity, premises.concat(), goals);
        Ok(())
    }

    /// Returns the order, once both subproofs have ended.
    pub fn into_order(mut self) -> RuleResult<Order> {
        let draft = self.get_draft(true)?;
        let is_preorder = draft.is_reflexive && draft.is_transitive;
        require(
            is_preorder,
            "an order must be proved reflexive and transitive",
        )?;
        Ok(std::mem::take(&mut draft.order))
    }

    fn get_draft(&mut self, is_defined: bool) -> RuleResult<&mut OrderDraft> {
        let is_expected = |draft: &&mut OrderDraft| draft.is_defined == is_defined;
        let draft = self.draft.as_mut().filter(is_expected);
        let error = RuleError::Precondition("the parts of an order must come in sequence");
        draft.filter(|_| self.frames.is_empty()).ok_or(error)
    }
}
