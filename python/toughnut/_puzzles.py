"""A spec's formula, its solutions and their number."""

import gc
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, SupportsIndex

from . import _native
from ._constraints import Constraints
from ._families import Families, register_families


@dataclass(frozen=True, repr=False)
class Board:
    """A valid solution. It prints as text, and a notebook shows it as a picture.

    `solution` lists the squares with coins, the squares of each piece, the squares of a tour in
    order, or the chosen edges of a graph. A square is `(row, column)` from 1, and in a box
    `(row, column, layer)`.
    """

    solution: list[Any]
    _text: str
    _svg: str | None = field(compare=False)

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_svg_(self) -> str | None:
        return self._svg


class Formula:
    """The clauses of a spec or a problem, as `encode` returns them. A notebook shows its board."""

    def __init__(self, spec: str | Constraints, **keys: str | int) -> None:
        text = ",".join(f"{key.replace('_', '-')}={value}" for key, value in keys.items())
        if isinstance(spec, Constraints):
            self._instance = spec._set.encode(text)
        else:
            self._instance = _native.Instance.encode(_check_spec(spec), text)

    @property
    def spec(self) -> str:
        """The spec in its canonical form."""
        return self._instance.name

    @cached_property
    def clauses(self) -> list[list[int]]:
        """The clauses as PySAT takes them. `check` and `certify` see any change to this list."""
        # New lists repeatedly trigger the cycle collector, and these hold no cycles.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return self._instance.clauses()
        finally:
            if was_enabled:
                gc.enable()

    @cached_property
    def names(self) -> dict[int, str]:
        """What each variable means, such as `{1: "coin r1c1", ...}`."""
        return self._instance.names()

    def decode(self, model: Iterable[SupportsIndex]) -> Board:
        """The solution that a list of true literals stands for.

        Raises `Error` if the model violates one of the spec's clauses or a rule of its puzzle.
        """
        return Board(*self._instance.decode(model))

    def _get_current_instance(self) -> _native.Instance:
        if "clauses" in vars(self):
            return self._instance.with_clauses(self.clauses)
        return self._instance

    def __repr__(self) -> str:
        return f"toughnut.encode({self.spec!r})"

    def _repr_svg_(self) -> str | None:
        return self._instance.svg()


def encode(spec: str | Constraints, *, family: Families = None, **keys: str | int) -> Formula:
    """The formula of a spec such as `"coins:7x10"`, or of a problem's current constraints.

    A keyword is a key of a spec, as in `card="modulo"` or `cost_at_most=5`. `family` defines
    families, as for `expand`.
    """
    register_families(family)
    return Formula(spec, **keys)


def count(spec: str) -> int:
    """The exact number of a puzzle's solutions. Raises `Error` if counting exceeds its limits."""
    return int.from_bytes(_native.count(_check_spec(spec)), "little")


def _check_spec(spec: object) -> str:
    if not isinstance(spec, str):
        raise TypeError(f'the spec must be a str such as "mchess:8", not {type(spec).__name__}')
    return spec
