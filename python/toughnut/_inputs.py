"""Normalises the accepted input types of formulas and proofs."""

import os
from collections.abc import Iterable
from typing import IO, SupportsIndex, TypeAlias

from ._constraints import Constraints
from ._native import Instance
from ._puzzles import Formula

File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[str] | IO[bytes]
AnyFormula: TypeAlias = Formula | Constraints | File | Iterable[Iterable[SupportsIndex]]
AnyProof: TypeAlias = File | Iterable[str] | Iterable[bytes]


def as_file(source: object) -> str | bytes | None:
    """A name as the command line takes it, or a file's content; `None` for anything else."""
    if isinstance(source, os.PathLike):
        # An absolute path is never parsed as a spec or as standard input.
        return os.path.join(os.getcwd(), os.fsdecode(source))
    if isinstance(source, str) and source and "\n" not in source:
        return "./-" if source == "-" else source
    if hasattr(source, "read"):
        source = source.read()
    if isinstance(source, str):
        return source.encode()
    return bytes(source) if isinstance(source, bytes | bytearray | memoryview) else None


def as_formula(source: AnyFormula) -> str | bytes | Instance:
    if isinstance(source, Formula):
        return source._get_current_instance()
    if isinstance(source, Constraints):
        return source._set.encode("")
    file = as_file(source)
    return Instance.from_clauses(source) if file is None else file


def load_instance(source: AnyFormula) -> Instance:
    formula = as_formula(source)
    if isinstance(formula, str):
        return Instance.load(formula)
    return Instance.parse(formula) if isinstance(formula, bytes) else formula
