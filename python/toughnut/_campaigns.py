"""Runs campaigns and reports on them, through the command line."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from types import CodeType
from typing import Any, TypeAlias, cast

from . import _native
from ._families import Families, list_definitions
from ._native import Error
from ._program import run_program

Name: TypeAlias = str | os.PathLike[str]
Encoder: TypeAlias = Callable[[list[int], list[int], int, int], Iterable[Iterable[int]]]

# These flags take one value each, and are repeated for more.
_REPEATABLE = {"stat", "sbatch", "unsolved_by"}


@dataclass(frozen=True)
class Report:
    """The output of `toughnut report --json`, and the path of the HTML page.

    `ranking` has a flat dict for each solver, the best first, ready for a DataFrame. `failed` is
    true if an answer was wrong or `fail_on` applies, and `remarks` then say why.
    """

    ranking: list[dict[str, Any]] = field(repr=False)
    remarks: list[str]
    failed: bool
    page: Path


def bench(
    specs: Name | Iterable[Name],
    solvers: str | Iterable[str] | Mapping[str, str],
    folder: Name,
    *,
    encoders: Mapping[str, Encoder] | None = None,
    **options: object,
) -> Report:
    """Runs each solver on each instance and checks the answers, as `toughnut bench` does.

    `specs` are specs, files and directories. `solvers` may map names to commands. An option is a
    flag of the command, as in `timeout=10, seeds=range(5), by=["card", "xor"], no_check=True`.
    The same call resumes or extends the campaign in `folder`.

    `encoders` makes each name a value of `amo`, `card` and `pb`. Its function takes
    `(literals, weights, bound, top)`, and returns clauses which say that the weights of the true
    literals sum to `bound` or more. Its auxiliary variables begin at `top + 1`.

    `family` defines families, as for `expand`.
    """
    if isinstance(solvers, Mapping):
        solvers = [f"{name}={command}" for name, command in solvers.items()]
    encoders = encoders or {}
    flags = [f"--solver={solver}" for solver in _to_paths(solvers)]
    flags += [f"--parent-encoder={name}={_hash_code(code)}" for name, code in encoders.items()]
    return _run_cli("bench", [*flags, *_build_flags(options)], _to_paths(specs), folder, encoders)


def report(folders: Name | Iterable[Name], output: Name | None = None, **options: object) -> Report:
    """Reports on results directories or CSV files, as `toughnut report` does.

    An option is a flag of the command, as in `by="card", baseline="totalizer", score="conflicts"`.
    """
    names = _to_paths(folders)
    if output is None:
        path = Path(names[0] if names else "")
        output = path.with_name(f"{path.stem}-report") if path.is_file() else path
    return _run_cli("report", _build_flags(options), names, output, {})


def curate(specs: Name | Iterable[Name], folder: Name, **options: object) -> list[dict[str, Any]]:
    """Selects a benchmark set as `toughnut curate` does, and returns its manifest's entries.

    An option is a flag of the command, as in `between="60..", unsolved_by="minisat=60", count=20`.
    The command's warnings become Python warnings. Raises `Error` if nothing is selected, or if an
    answer is wrong.
    """
    flags = ["--json", f"--output={os.fsdecode(folder)}", *_build_flags(options)]
    process = run_program("curate", *flags, "--", *_to_paths(specs))
    remarks = _parse_warnings(process)
    if process.returncode != 0:
        raise Error("; ".join(remarks) or f"curate: exit status {process.returncode}")
    for remark in remarks:
        warnings.warn(remark, stacklevel=2)
    return [json.loads(line) for line in process.stdout.splitlines()]


def _to_paths(source: Name | Iterable[Name]) -> list[str]:
    return [*map(os.fsdecode, [source] if isinstance(source, str | os.PathLike) else source)]


def _build_flags(options: Mapping[str, object]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.strip("_").replace("_", "-")
        if name == "family":
            flags += [f"{flag}={text}" for text in list_definitions(cast(Families, value))]
        elif value is True:
            flags.append(flag)
        elif isinstance(value, Iterable) and not isinstance(value, str):
            items = [*map(str, value)]
            flags += [f"{flag}={x}" for x in (items if name in _REPEATABLE else [",".join(items)])]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _serve_request(encoders: Mapping[str, Encoder], line: bytes) -> bytes | None:
    """Replies to a line of the program's output if it is a request of `--parent-encoder`."""
    if not line.startswith(b"["):
        return None
    name, constraints, max_var = json.loads(line)
    clauses: list[list[int]] = []
    try:
        for terms, bound in constraints:
            weights, literals = [term[0] for term in terms], [term[1] for term in terms]
            encoded = _native.read_clauses(encoders[name](literals, weights, bound, max_var))
            max_var = max([max_var, *(abs(literal) for clause in encoded for literal in clause)])
            clauses += encoded
    except Exception as error:  # noqa: BLE001
        return json.dumps({"Err": f"failed with {type(error).__name__}: {error}"}).encode()
    return json.dumps({"Ok": clauses}).encode()


def _hash_code(function: object) -> str:
    """Hashes a function's bytecode, but not its callees or the data that it reads."""

    def describe(item: object) -> object:
        if isinstance(item, CodeType):
            return item.co_code, item.co_names, [*map(describe, item.co_consts)]
        return sorted(map(repr, item)) if isinstance(item, frozenset) else item

    target = getattr(function, "func", function)
    code = getattr(target, "__code__", None) or getattr(type(target).__call__, "__code__", None)
    return "sha256:" + hashlib.sha256(repr(describe(code)).encode()).hexdigest()


def _run_cli(
    command: str, flags: list[str], names: list[str], folder: Name, encoders: Mapping[str, Encoder]
) -> Report:
    arguments = [command, "--json", f"--output={os.fsdecode(folder)}", *flags, "--", *names]
    on_line = partial(_serve_request, encoders) if encoders else None
    process = run_program(*arguments, on_line=on_line)
    lines = [json.loads(line) for line in process.stdout.splitlines()]
    remarks = _parse_warnings(process)
    if process.returncode not in (0, 1):
        raise Error(remarks[-1] if remarks else f"{command}: exit status {process.returncode}")
    ranking = [line for line in lines if "solver" in line]
    return Report(ranking, remarks, process.returncode == 1, Path(folder, "report.html"))


def _parse_warnings(process: CompletedProcess[bytes]) -> list[str]:
    text = "\n" + process.stderr.decode(errors="replace").partition("\n\nUsage:")[0]
    return [warning.strip() for warning in text.split("\ntoughnut: ") if warning.strip()]
