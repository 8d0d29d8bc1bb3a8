//! Checks deletions. As in veripb, each core deletion is checked until the first check fails.

use toughnut_formats::{Selection, Witness};
use toughnut_kernel::pseudo_boolean::RuleError;

use super::{StatementError, StatementResult, VeripbPass, ensure};

impl VeripbPass<'_> {
    /// Returns the ids in `selection`. A selection by content is empty until the constraint has
    /// been deleted as many times as it has copies.
    pub(super) fn select_ids(&mut self, selection: Selection) -> StatementResult<Vec<u64>> {
        let database = self.kernel.database();
        let is_live = |&id: &u64| database.find(id).is_some();
        Ok(match selection {
            Selection::Ids(references) => references
                .into_iter()
                .map(|reference| self.resolve_reference(reference))
                .collect(),
            Selection::Range(start, end) => {
                let ids = self.resolve_reference(start)..self.resolve_reference(end);
                let is_in_bounds = ids.is_empty() || ids.end <= database.next_id();
                ensure(
                    is_in_bounds,
                    "its range includes an id that has not been assigned",
                )?;
                ids.filter(is_live).collect()
            }
            Selection::Level(level) => {
                let level_count = self
                    .ids_by_level
                    .last_key_value()
                    .map_or(0, |entry| entry.0 + 1);
                ensure(
                    level <= level_count,
                    "its level is above those that `setlvl` has set",
                )?;
                let levels = self.ids_by_level.range_mut(level..);
                levels
                    .flat_map(|entry| entry.1.drain(..))
                    .filter(is_live)
                    .collect()
            }
            Selection::Content(constraint) => {
                let constraint = self.import_constraint(constraint)?;
                let ids =
                    Vec::from_iter(self.search.find_copies(self.kernel.database(), &constraint));
                ensure(!ids.is_empty(), "no live constraint equals it")?;
                let deletion_count = self.deferred_deletions.remove(&constraint).unwrap_or(0) + 1;
                if deletion_count < ids.len() {
                    self.deferred_deletions.insert(constraint, deletion_count);
                    return Ok(Vec::new());
                }
                ids
            }
        })
    }

    /// Extends `ids` by the copies whose deferred deletion by content takes effect with `ids`.
    fn add_deferred_ids(&mut self, ids: &mut Vec<u64>) {
        let database = self.kernel.database();
        for position in 0..ids.len() {
            if let Some((constraint, _)) = database.find(ids[position])
                && let Some(&deferred_count) = self.deferred_deletions.get(constraint)
            {
                let mut copies = Vec::from_iter(self.search.find_copies(database, constraint));
                copies.retain(|id| !ids[..=position].contains(id));
                if copies.len() <= deferred_count {
                    self.deferred_deletions.remove(constraint);
                    ids.extend(copies);
                }
            }
        }
    }

    #[inline]
    pub(super) fn delete_selection(
        &mut self,
        selection: Selection,
        expects_core: Option<bool>,
        witness: &Witness,
    ) -> StatementResult {
        if self.options.ignore_deletions && !witness.has_subproof {
            self.counters.record_ignored_deletion();
            return Ok(());
        }
        let mut ids = self.select_ids(selection)?;
        if !self.deferred_deletions.is_empty() {
            self.add_deferred_ids(&mut ids);
        }
        ids.sort_unstable();
        ids.dedup();
        self.counters.statistics.deletions += ids.len() as u64;
        let mut core_ids = Vec::new();
        for id in ids {
            let (_, is_core) = self
                .kernel
                .database()
                .find(id)
                .ok_or(RuleError::NotLive(id))?;
            if expects_core == Some(!is_core) {
                let set_name = if is_core { "core" } else { "derived set" };
                return Err(StatementError::Invalid(format!(
                    "constraint {id} is in the {set_name}"
                )));
            } else if is_core {
                core_ids.push(id);
            } else {
                self.kernel.delete(id)?;
                self.search.remove(id);
            }
        }
        let is_single = core_ids.len() == 1;
        ensure(
            is_single || !witness.has_subproof,
            "a subproof must delete exactly one core constraint",
        )?;
        let allows_witness =
            core_ids.is_empty() || (is_single && !self.kernel.strengthens_to_core());
        ensure(
            allows_witness || witness.images.is_empty(),
            "a witness must delete one core constraint, while strengthening to the core is off",
        )?;
        (core_ids.into_iter().rev()).try_for_each(|id| self.delete_from_core(id, witness))
    }

    fn delete_from_core(&mut self, id: u64, witness: &Witness) -> StatementResult {
        self.search.remove(id);
        if !self.kernel.are_deletions_checked() && !witness.has_subproof {
            return Ok(self.kernel.delete(id).map(drop)?);
        }
        let images = self.import_witness(witness);
        self.kernel.begin_deletion(id, images)?;
        match self.end_unless_subproof(witness.has_subproof) {
            Err(StatementError::Kernel(RuleError::UnprovedGoal(_)))
                if !self.kernel.strengthens_to_core() =>
            {
                self.kernel.abort_subproof();
                Ok(())
            }
            result => result,
        }
    }
}
