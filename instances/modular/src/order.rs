//! The Cuthill–McKee order: breadth-first search, here over equations that share variables.
//!
//! A variable links only equations of the same or adjacent levels, so narrow levels keep few
//! variables active at once.

use crate::system::LinearSystem;

const UNSET: u32 = u32::MAX;

/// Equations in an order that keeps few variables active. A variable is active from its first
/// equation to its last, and has an exclusive slot (a dense vector index) during that interval.
#[derive(Clone, Debug)]
pub struct EliminationOrder {
    equations: Vec<usize>,
    /// For each connected component, where it ends in `equations` and how many slots it uses.
    components: Vec<(usize, usize)>,
    /// The slot of each variable.
    slots: Vec<u32>,
    /// For each variable, the last equation in which it occurs.
    last_equations: Vec<u32>,
}

impl EliminationOrder {
    /// Orders the equations at `indices`.
    pub fn new(system: &LinearSystem, indices: &[usize]) -> Self {
        let mut order = Self {
            equations: Vec::with_capacity(indices.len()),
            components: Vec::new(),
            slots: vec![UNSET; system.variable_count()],
            last_equations: vec![UNSET; system.variable_count()],
        };
        let mut search = BreadthFirstSearch::new(system, indices);
        for &start in indices {
            let offset = order.equations.len();
            // A pseudo-peripheral start, after George and Liu: the last equation of one search is
            // far from the rest, so a search from it has many levels, and hence narrow ones.
            search.traverse(start, 1, &mut order.equations);
            if let Some(&last_equation) = order.equations[offset..].last() {
                order.equations.truncate(offset);
                search.traverse(last_equation, 2, &mut order.equations);
                order.assign_slots(system, offset);
            }
        }
        order
    }

    /// The equations, one connected component after another.
    pub fn equations(&self) -> &[usize] {
        &self.equations
    }

    /// The number of slots.
    pub fn width(&self) -> usize {
        self.components().map(|(_, width)| width).max().unwrap_or(0)
    }

    /// The slot of a variable of the selected equations.
    #[inline]
    pub fn slot(&self, variable: u32) -> usize {
        self.slots[variable as usize] as usize
    }

    /// The last equation in which `variable` occurs.
    #[inline]
    pub fn last_equation(&self, variable: u32) -> usize {
        self.last_equations[variable as usize] as usize
    }

    /// Each component's equations, with the number of slots that it uses.
    pub(crate) fn components(&self) -> impl Iterator<Item = (&[usize], usize)> {
        self.components.iter().scan(0, |start, &(end, width)| {
            Some((&self.equations[std::mem::replace(start, end)..end], width))
        })
    }

    fn assign_slots(&mut self, system: &LinearSystem, offset: usize) {
        let component = &self.equations[offset..];
        for &equation in component {
            for &(variable, _) in system.terms(equation) {
                self.last_equations[variable as usize] = equation as u32;
            }
        }
        // Reuse slots in LIFO order, which tends to keep an equation's slots adjacent.
        let (mut free_slots, mut width) = (Vec::new(), 0);
        for &equation in component {
            let variables = system.terms(equation).iter().map(|term| term.0 as usize);
            for variable in variables.clone() {
                if self.slots[variable] == UNSET {
                    self.slots[variable] = free_slots.pop().unwrap_or(width);
                    width = width.max(self.slots[variable] + 1);
                }
            }
            let finished_variables =
                variables.filter(|&variable| self.last_equations[variable] == equation as u32);
            free_slots.extend(finished_variables.map(|variable| self.slots[variable]));
        }
        self.components.push((self.equations.len(), width as usize));
    }
}

struct BreadthFirstSearch<'a> {
    system: &'a LinearSystem,
    /// The equations with variable `v` are `occurrences[starts[v]..starts[v + 1]]`.
    occurrences: Vec<u32>,
    starts: Vec<usize>,
    equation_visits: Vec<u8>,
    variable_visits: Vec<u8>,
}

impl<'a> BreadthFirstSearch<'a> {
    fn new(system: &'a LinearSystem, indices: &[usize]) -> Self {
        let mut starts = vec![0; system.variable_count() + 1];
        for &(variable, _) in indices.iter().flat_map(|&equation| system.terms(equation)) {
            starts[variable as usize] += 1;
        }
        for variable in 1..starts.len() {
            starts[variable] += starts[variable - 1];
        }
        let mut occurrences = vec![0; starts[system.variable_count()]];
        for &equation in indices.iter().rev() {
            for &(variable, _) in system.terms(equation) {
                starts[variable as usize] -= 1;
                occurrences[starts[variable as usize]] = equation as u32;
            }
        }
        Self {
            system,
            occurrences,
            starts,
            equation_visits: vec![0; system.len()],
            variable_visits: vec![0; system.variable_count()],
        }
    }

    /// Appends to `queue`, breadth first, the equations that have not been visited in this `pass`.
    fn traverse(&mut self, start: usize, pass: u8, queue: &mut Vec<usize>) {
        let is_new = |visits: &mut u8| std::mem::replace(visits, pass.max(*visits)) < pass;
        let mut queue_head = queue.len();
        queue.extend(is_new(&mut self.equation_visits[start]).then_some(start));
        while let Some(&equation) = queue.get(queue_head) {
            queue_head += 1;
            for variable in self
                .system
                .terms(equation)
                .iter()
                .map(|term| term.0 as usize)
            {
                if is_new(&mut self.variable_visits[variable]) {
                    let neighbours =
                        &self.occurrences[self.starts[variable]..self.starts[variable + 1]];
                    let neighbours = neighbours.iter().map(|&other| other as usize);
                    queue.extend(
                        neighbours.filter(|&other| is_new(&mut self.equation_visits[other])),
                    );
                }
            }
        }
    }
}
