//! The roles of the auxiliary variables.

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};

/// Ranges of auxiliary variables, as (last variable, constraint kind) pairs.
#[derive(Default)]
pub struct AuxiliaryRoles(Vec<(u32, &'static str)>);

impl AuxiliaryRoles {
    /// Lets `emit` write to `out`, and records each variable that it allocates.
    pub fn record_roles(
        out: &mut dyn ConstraintSink,
        emit: impl FnOnce(&mut dyn ConstraintSink),
    ) -> Self {
        let mut recorder = RoleRecorder {
            out,
            roles: Self::default(),
        };
        emit(&mut recorder);
        recorder.roles
    }

    /// The names of the variables after `previous_variable`.
    pub fn into_names(self, mut previous_variable: u32) -> impl Iterator<Item = String> {
        self.0.into_iter().flat_map(move |(last_variable, role)| {
            let previous = std::mem::replace(&mut previous_variable, last_variable);
            (previous..last_variable).map(move |_| format!("auxiliary {role}"))
        })
    }

    pub(crate) fn push_range(&mut self, last_variable: u32, role: &'static str) {
        self.0.pop_if(|&mut (_, previous)| previous == role);
        self.0.push((last_variable, role));
    }
}

struct RoleRecorder<'a, 'b> {
    out: &'a mut (dyn ConstraintSink + 'b),
    roles: AuxiliaryRoles,
}

impl ConstraintSink for RoleRecorder<'_, '_> {
    fn add(&mut self, constraint: Constraint<'_>) {
        let previous = self.out.variables();
        self.out.add(constraint);
        let role = match constraint {
            Constraint::Odd(_) | Constraint::Even(_) => "xor",
            Constraint::AtMostOne(_) | Constraint::ExactlyOne(_) => "at-most-one",
            Constraint::Linear(..) => "linear",
            _ => "cardinality",
        };
        if self.out.variables() > previous {
            self.roles.push_range(self.out.variables(), role);
        }
    }

    /// Only the lex-leader clauses allocate variables directly.
    fn new_variable(&mut self) -> Lit {
        let variable = self.out.new_variable();
        self.roles.push_range(variable as u32, "symmetry");
        variable
    }

    fn variables(&self) -> u32 {
        self.out.variables()
    }
}
