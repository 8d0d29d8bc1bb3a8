"""Checks a proof in a process of its own, so that Ctrl-C frees all its threads and memory."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ._inputs import AnyFormula, AnyProof, as_file, as_formula
from ._native import Error, Instance
from ._program import run_program


@dataclass(frozen=True)
class Verdict:
    """Whether the proof or model is valid, and if not, why. Its truth value is `verified`."""

    verified: bool
    reason: str | None
    warnings: list[str]

    def __bool__(self) -> bool:
        return self.verified


def check(
    formula: AnyFormula,
    proof: AnyProof,
    *,
    allow_gap: bool = False,
    maximise: bool = False,
    partial: bool = False,
) -> Verdict:
    """Checks that the proof refutes the formula or shows its optimum, as `toughnut check` does.

    Each may be a path, an open file or a file's content. The formula may also be a spec, the
    result of `encode` or a list of clauses, and the proof a list of lines, as PySAT gives.
    A wrong proof gives a verdict; one that cannot be read raises `Error`.

    `allow_gap` accepts a VeriPB proof whose bounds do not meet. `maximise` and `partial` choose
    the optimisation problem that it is about, as the flags of those names do.
    """
    flags = {"--allow-gap": allow_gap, "--maximise": maximise, "--partial": partial}
    with tempfile.TemporaryDirectory(prefix="toughnut-") as directory:
        file = as_file(proof)
        paths = [
            _write_input(as_formula(formula), Path(directory, "formula")),
            _write_input(_encode_lines(proof) if file is None else file, Path(directory, "proof")),
        ]
        process = run_program("check", "--json", *filter(flags.get, flags), "--", *paths)

    def strip_path(message: str) -> str:
        return message.replace(directory + os.sep, "")

    if process.returncode not in (0, 1):
        message = process.stderr.decode(errors="replace").rpartition("toughnut: ")[2].strip()
        raise Error(strip_path(message) or f"the checker exited with status {process.returncode}")
    report = json.loads(process.stdout)
    warnings = [*map(strip_path, report["warnings"])]
    if report.get("satisfiable"):
        return Verdict(False, "the proof shows that there is a solution", warnings)
    return Verdict(report["verified"], report["reason"], warnings)


def _write_input(source: str | bytes | Instance | Iterator[bytes], path: Path) -> str:
    """Returns the command-line argument. In-memory input is first written to `path`."""
    if isinstance(source, str):
        return source
    if isinstance(source, Instance):
        source.write(path)
    else:
        with path.open("wb") as file:
            file.writelines([source] if isinstance(source, bytes) else source)
    return os.fspath(path)


def _encode_lines(proof: object) -> Iterator[bytes]:
    if not isinstance(proof, Iterable):
        hint = "; a PySAT solver needs with_proof=True and an unsat answer" if proof is None else ""
        expected = "a path, a file's content or a list of lines"
        raise TypeError(f"the proof must be {expected}, not {type(proof).__name__}{hint}")
    for number, line in enumerate(proof, 1):
        if isinstance(line, str):
            line = line.encode()
        if not isinstance(line, bytes):
            raise TypeError(f"line {number} of the proof must be a str, not {type(line).__name__}")
        yield line if line.endswith(b"\n") else line + b"\n"
