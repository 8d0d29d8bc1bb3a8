//! A solution as plain Python data, with its pictures.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use toughnut::pictures::Picture;
use toughnut::puzzles::{Puzzle, Solution, Square};

use crate::error::to_py_error;

/// The constructor arguments of the Python package's `Board` class.
pub struct Board {
    solution: Solution,
    /// The number of coordinates per square: 2, or 3 on a layered board.
    dimension_count: usize,
    text: String,
    svg: Option<String>,
}

impl Board {
    pub fn draw(puzzle: &Puzzle, solution: Solution) -> Self {
        let picture = Picture::new(puzzle).with_solution(&solution);
        Self {
            dimension_count: 2 + usize::from(
                puzzle.board().is_some_and(|board| board.size().layers > 1),
            ),
            text: picture.to_text(),
            svg: picture.to_svg().ok(),
            solution,
        }
    }
}

impl<'py> IntoPyObject<'py> for Board {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let to_tuple = |Square { row, col, layer }| {
            PyTuple::new(py, &[row + 1, col + 1, layer + 1][..self.dimension_count])
        };
        let to_tuples = |squares: Vec<Square>| {
            squares
                .into_iter()
                .map(to_tuple)
                .collect::<PyResult<Vec<_>>>()
        };
        let items = match self.solution {
            Solution::Coins(coins) => PyList::new(py, to_tuples(coins)?),
            Solution::Tiling(pieces) => {
                let pieces = pieces.into_iter().map(to_tuples);
                PyList::new(py, pieces.collect::<PyResult<Vec<_>>>()?)
            }
            Solution::Tour(mut visits) => {
                visits.sort_unstable_by_key(|&(_, step)| step);
                PyList::new(py, to_tuples(visits.iter().map(|visit| visit.0).collect())?)
            }
            Solution::Edges(edges) => PyList::new(py, edges),
            other => Err(to_py_error(format!(
                "{} has no form in Python",
                other.summary()
            ))),
        };
        (items?, self.text, self.svg).into_pyobject(py)
    }
}
