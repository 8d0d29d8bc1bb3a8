"""Solves a formula and checks the answer."""

from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._check import Verdict
from ._constraints import Constraints
from ._families import Families, register_families
from ._inputs import AnyFormula, load_instance
from ._program import get_program_path
from ._puzzles import Board


@dataclass(frozen=True)
class Certificate(Verdict):
    """A solver's answer, and the verdict on its model or proof.

    `model` is there for a verified `"sat"`, and so is `board` if the formula is a puzzle's.
    """

    status: Literal["sat", "unsat", "unknown"]
    model: list[int] | None = field(repr=False)
    board: Board | None = field(repr=False)

    def _repr_svg_(self) -> str | None:
        return None if self.board is None else self.board._repr_svg_()


def certify(
    formula: AnyFormula,
    *,
    solver: str = "auto",
    timeout: float | None = None,
    seed: int | None = None,
    family: Families = None,
) -> Certificate:
    """Solves the formula and checks the model or the proof, as `toughnut certify` does.

    The formula takes the same forms as in `check`. `solver` is named as on the command line, and
    `timeout` is its time limit in seconds. `seed` goes to a solver that takes one. `family`
    defines families, as for `expand`.
    """
    register_families(family)
    if seed is not None and not 0 <= seed < 2**32:
        raise _native.Error(f"a seed is from 0 to {2**32 - 1}, not {seed}")
    instance = load_instance(formula)
    result = _native.certify(get_program_path(), instance, solver, timeout, seed)
    model = result["model"]
    if model is not None and isinstance(formula, Constraints):
        true_literals = set(model)
        model = [v if v in true_literals else -v for v in range(1, formula.variables + 1)]
    return Certificate(
        verified=result["verified"],
        reason=result["reason"],
        warnings=instance.warnings,
        status=result["status"],
        model=model,
        board=None if result["board"] is None else Board(*result["board"]),
    )
