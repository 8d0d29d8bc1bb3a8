"""User-defined families, whose commands print their instances."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from . import _native
from ._program import get_program_path

Families: TypeAlias = str | Iterable[str] | Mapping[str, str] | None


def list_definitions(family: Families) -> list[str]:
    """Normalises a `family` keyword to strings of the form `NAME=COMMAND`."""
    if isinstance(family, Mapping):
        return [f"{name}={command}" for name, command in family.items()]
    return [family] if isinstance(family, str) else [*(family or ())]


def register_families(family: Families) -> None:
    """Makes each name a family of specs for the rest of this process."""
    for definition in list_definitions(family):
        _native.register_family(get_program_path(), definition)


def expand(spec: str, *, family: Families = None) -> list[str]:
    """The canonical spec of each instance, as in `expand("coins:10..20,card=all")`.

    `family` is `"NAME=COMMAND"` as for `--family`, several of those, or a mapping.
    """
    register_families(family)
    return _native.expand(spec)
