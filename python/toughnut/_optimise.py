"""Finds an optimum and proves it."""

import os
from dataclasses import dataclass, field

from . import _native
from ._constraints import Constraints, as_argument
from ._puzzles import Board


@dataclass(frozen=True)
class Optimum:
    """The best solution that was found, and what is proved about all others.

    `cost` is that of `model`, and no solution is better than `bound`. They are equal if `optimal`
    is true. `verified` says that the bound, or else that the problem is `infeasible`, is proved.
    """

    cost: int | None
    bound: int | None
    optimal: bool
    infeasible: bool
    verified: bool
    model: list[int] | None = field(repr=False)
    board: Board | None = field(repr=False)

    def _repr_svg_(self) -> str | None:
        return None if self.board is None else self.board._repr_svg_()


def optimise(
    problem: Constraints | str | os.PathLike[str],
    maximise: bool = False,
    timeout: float | None = None,
) -> Optimum:
    """The least or greatest cost of a problem, a spec or a file, as `toughnut optimise` proves it.

    After `timeout` seconds it returns the bounds that are proved so far.
    """
    source = problem._set if isinstance(problem, Constraints) else as_argument(problem)
    result = _native.optimise(source, maximise, timeout)
    return Optimum(
        cost=result["cost"],
        bound=result["bound"],
        optimal=result["optimal"],
        infeasible=result["infeasible"],
        verified=result["infeasible"] or result["bound"] is not None,
        model=result["model"],
        board=None if result["board"] is None else Board(*result["board"]),
    )
