"""A problem as high-level constraints, before an encoding is chosen."""

import os
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, TypeAlias

from . import _native

Integers: TypeAlias = Iterable[SupportsIndex]


class Constraints:
    """Variables, constraints on them, and perhaps an objective.

    A literal is a variable or its negative. Literals may repeat, and weights may be negative;
    without `weights`, each is 1. A call that raises an error changes nothing.
    """

    def __init__(self) -> None:
        self._set = _native.Constraints()

    @property
    def variables(self) -> int:
        """The variable count; variables are numbered from 1."""
        return self._set.variables

    def variable(self, name: str | None = None) -> int:
        """A new variable. `Formula.names` gives its name back."""
        return self._set.variable(name)

    def clause(self, literals: Integers) -> None:
        """At least one of the literals is true."""
        self._set.clause(_to_list(literals))

    def xor(self, literals: Integers, odd: bool = True) -> None:
        """An odd number of the literals are true, or else an even number."""
        self._set.xor(_to_list(literals), odd)

    def at_most(
        self, literals: Integers, bound: SupportsIndex, weights: Integers | None = None
    ) -> None:
        """The weights of the true literals add up to at most the bound."""
        self._set.linear(_to_list(literals), _to_list(weights), "<=", bound)

    def at_least(
        self, literals: Integers, bound: SupportsIndex, weights: Integers | None = None
    ) -> None:
        """The weights of the true literals add up to at least the bound."""
        self._set.linear(_to_list(literals), _to_list(weights), ">=", bound)

    def exactly(
        self, literals: Integers, bound: SupportsIndex, weights: Integers | None = None
    ) -> None:
        """The weights of the true literals add up to exactly the bound."""
        self._set.linear(_to_list(literals), _to_list(weights), "=", bound)

    def minimise(self, literals: Integers, weights: Integers | None = None) -> None:
        """Makes the weight of the true literals the cost, in place of any earlier objective."""
        self._set.minimise(_to_list(literals), _to_list(weights))

    def __repr__(self) -> str:
        return f"<toughnut.Constraints: variables={self.variables}, constraints={len(self._set)}>"


def constraints(source: str | os.PathLike[str]) -> Constraints:
    """The constraints of a spec, or of an OPB, KNF, WCNF or DIMACS file. More may be added."""
    problem = Constraints()
    problem._set = _native.Constraints.load(as_argument(source))
    return problem


def as_argument(source: str | os.PathLike[str]) -> str:
    if isinstance(source, str) and source != "-":
        return source
    # An absolute path is never parsed as a spec or as standard input.
    return os.path.join(os.getcwd(), os.fsdecode(source))


def _to_list(items: object) -> object:
    """Consumes a generator before the problem is locked, since it may call `variable`."""
    return list(items) if isinstance(items, Iterator) else items
