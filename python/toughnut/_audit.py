"""Tests an encoding against the definition of its constraint, or a CNF against its problem."""

import json
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, overload

from . import _native
from ._campaigns import Encoder, Name
from ._families import Families, register_families
from ._inputs import AnyFormula, load_instance

# The names of encoders are global, so two functions of one name must not be audited at once.
_REGISTRY_LOCK = threading.RLock()


@dataclass(frozen=True)
class Audit:
    """The output of `toughnut audit --json`. `arc_consistent` is None for an incorrect encoding."""

    encoding: str
    correct: bool
    arc_consistent: bool | None
    counterexample: dict[str, Any] | None
    missed_propagation: dict[str, Any] | None
    tested: dict[str, int] = field(repr=False)
    growth: list[dict[str, int]] = field(repr=False)


@dataclass(frozen=True)
class CnfAudit:
    """The output of `toughnut audit --cnf --json`. `correct` is None if a check was undecided."""

    instance: str
    correct: bool | None
    proved: bool
    counterexample: dict[str, Any] | None
    first_undecided: str | None
    constraints: dict[str, int] = field(repr=False)
    groups: dict[str, int] = field(repr=False)


@overload
def audit(encoder: Encoder | str, key: Literal["amo", "card", "pb"] | None = None) -> Audit: ...
@overload
def audit(
    encoder: AnyFormula,
    *,
    cnf: AnyFormula,
    map: Name | Mapping[int, str] | None = None,
    family: Families = None,
) -> CnfAudit: ...
def audit(
    encoder: Any,
    key: Literal["amo", "card", "pb"] | None = None,
    *,
    cnf: AnyFormula | None = None,
    map: Name | Mapping[int, str] | None = None,
    family: Families = None,
) -> Audit | CnfAudit:
    """Tests whether an encoding is correct and arc consistent, and measures how it grows.

    `encoder` is a name such as "card=modulo", or a function of `(literals, weights, bound, top)`
    as `bench` takes. A function is tested as `amo`, `card` and `pb`, and the result is the first
    that is incorrect, or else the last of those that propagate worst. `key` tests it as one alone.

    With `cnf`, the first argument is a spec, a constraint file or a `Constraints`, and the test is
    whether `cnf` encodes it. `map` is a map file, or gives the name of each variable of `cnf`.
    """
    if cnf is not None:
        register_families(family)
        text: str | None
        if isinstance(map, Mapping):
            text = "".join(f"{variable} {name}\n" for variable, name in map.items())
        else:
            text = None if map is None else Path(map).read_text(encoding="utf-8-sig")
        report = _native.audit_cnf(load_instance(encoder), load_instance(cnf), text)
        return CnfAudit(**json.loads(report))
    if isinstance(encoder, str):
        return Audit(**json.loads(_native.audit(f"{key}={encoder}" if key else encoder, None)))
    if not callable(encoder):
        raise TypeError(f"an encoder is a function or a name like 'card=modulo', not {encoder!r}")
    # The prefix keeps a function called `totalizer` apart from the built-in encoding.
    name = "python-" + re.sub(r"\W", "", getattr(encoder, "__name__", "encoder"), flags=re.ASCII)
    results = []
    for current_key in [key] if key else ["amo", "card", "pb"]:
        with _REGISTRY_LOCK:
            result = Audit(**json.loads(_native.audit(f"{current_key}={name}", encoder)))
        if not result.correct:
            return result
        results.append(result)
    return min(reversed(results), key=lambda result: bool(result.arc_consistent))
