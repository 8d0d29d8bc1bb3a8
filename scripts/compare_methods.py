#!/usr/bin/env python3
"""Finds the largest mutilated board that each method refutes in a time limit, as a Markdown table.

It takes toughnut and the other programs from PATH, and leaves out a method whose program is
missing. Only even sides are tried, since an odd board has an odd area. The side grows by half each
time, or by less where the times so far say that the limit is near. After a failure it is bisected.
The search ends within a tenth of the side, or at the second timeout.

    scripts/compare_methods.py --seconds 60
    scripts/compare_methods.py --seconds 5 --only e csdp
"""

import argparse
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from enum import Enum

# A board has at most 25 million squares.
MAX_SIDE = 5000
PRECISION = 1.1


@dataclass(frozen=True)
class Method:
    title: str
    program: str
    # For the shell, in an empty directory, with the spec in $BOARD. All of it is timed.
    command: str
    # A regex that matches the output if the board is refuted.
    unsat_pattern: str


def certify_with(title: str, solver: str) -> Method:
    command = f"toughnut certify $BOARD --json --solver '{solver}'"
    return Method(title, "toughnut", command, r'"verified":true')


def explain_with(title: str, argument: str, unsat_pattern: str = r'"status":"unsat"') -> Method:
    command = f"toughnut explain $BOARD --json --argument {argument}"
    return Method(title, "toughnut", command, unsat_pattern)


def export_with(title: str, extension: str, reader: str, unsat_pattern: str) -> Method:
    command = f"toughnut gen $BOARD -o board.{extension} && {reader} board.{extension}"
    return Method(title, reader.split()[0], command, unsat_pattern)


METHODS = {
    "cadical": certify_with("resolution, by CaDiCaL", "cadical"),
    "pr": certify_with("PR with no new variables", "structural --no-new-variables"),
    "bare": Method(
        "a colouring from bare clauses",
        "toughnut",
        "toughnut gen $BOARD | grep -v '^c' | toughnut certify - --json --solver structural",
        r'"verified":true',
    ),
    "extension": certify_with("heights as extension variables", "structural"),
    "clasp": export_with("pseudo-Boolean, by clasp", "opb", "clasp", "s UNSATISFIABLE"),
    "e": export_with("first-order, by E", "p", "eprover --auto --silent", "status Unsatisfiable"),
    "spass": export_with("first-order, by SPASS", "p", "SPASS -TPTP -PGiven=0", "Proof found"),
    "pyperplan": export_with(
        "planning, by pyperplan", "pddl", "pyperplan board-domain.pddl", "No solution could be"
    ),
    "csdp": export_with("semidefinite, by CSDP", "dat-s", "csdp", "SDP is primal infeasible"),
    "coq": export_with(
        "a colouring, checked by Coq", "v", "coqc", "Closed under the global context"
    ),
    "matching": explain_with("a colouring, and a largest matching", "colour"),
    "thurston": explain_with("Thurston's heights", "heights"),
    "isolation": explain_with("isolation", "isolation", r'"error_bound":\d'),
}


class Failure(Enum):
    TIME = "out of time"
    OTHER = "no answer"


@dataclass(frozen=True)
class Success:
    side: int
    seconds: float


def run_method(method: Method, side: int, seconds: float, gibibytes: int) -> Success | Failure:
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        with subprocess.Popen(
            ["sh", "-c", f"ulimit -v {gibibytes << 20} && {method.command}"],
            cwd=directory,
            env={**os.environ, "BOARD": f"mchess:{side}", "TMPDIR": directory},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=seconds)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                return Failure.TIME
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if re.search(method.unsat_pattern, output):
            return Success(side, time.perf_counter() - start)
    print(output.strip()[-300:], file=sys.stderr)
    return Failure.OTHER


def predict_side(successes: list[Success], seconds: float) -> float:
    """The side that takes this long, by a power law through the last two runs."""
    if len(successes) < 2 or successes[-1].seconds <= 1.2 * successes[-2].seconds:
        return math.inf
    previous, last = successes[-2:]
    exponent = math.log(last.seconds / previous.seconds) / math.log(last.side / previous.side)
    return last.side * math.pow(seconds / last.seconds, 1 / exponent)


def choose_side(successes: list[Success], failed_side: int | None, seconds: float) -> int | None:
    best = successes[-1].side if successes else 0
    # A target slightly below the limit avoids most timeouts.
    target = min(1.5 * best, predict_side(successes, 0.9 * seconds), MAX_SIDE)
    if failed_side is not None:
        target = min(target, (best + failed_side) / 2)
    side = max(best + 2, int(target) // 2 * 2)
    is_near = side < math.sqrt(PRECISION) * best and side != MAX_SIDE
    return None if is_near or side >= (failed_side or MAX_SIDE + 1) else side


def measure_method(method: Method, seconds: float, gibibytes: int) -> str:
    successes: list[Success] = []
    failed_side, last_failure, timeout_count = None, "", 0
    while timeout_count < 2 and (side := choose_side(successes, failed_side, seconds)):
        result = run_method(method, side, seconds, gibibytes)
        if isinstance(result, Success):
            successes.append(result)
            print(f"{method.title}: {side}: {result.seconds:.2f} s", file=sys.stderr)
        else:
            failed_side, last_failure = side, f"{side}: {result.value}"
            timeout_count += result is Failure.TIME
            print(f"{method.title}: {last_failure}", file=sys.stderr)
    if not successes:
        return f"| {method.title} | none | | {last_failure} |"
    best = successes[-1]
    if best.side == MAX_SIDE:
        last_failure = "no board is larger"
    return f"| {method.title} | {best.side} | {best.seconds:.1f} s | {last_failure} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=60, help="wall time for one board")
    parser.add_argument("--memory", type=int, default=16, help="GiB of address space for a process")
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    arguments = parser.parse_args()
    if not (0 < arguments.seconds < math.inf and arguments.memory > 0):
        parser.error("--seconds and --memory must be positive")
    if not shutil.which("toughnut"):
        sys.exit("toughnut is not on PATH")
    print("| method | largest side | its time | smallest failure |\n| --- | --- | --- | --- |")
    for method in (METHODS[name] for name in arguments.only):
        if shutil.which(method.program):
            print(measure_method(method, arguments.seconds, arguments.memory), flush=True)
        else:
            print(f"{method.title}: {method.program} is not on PATH", file=sys.stderr)


if __name__ == "__main__":
    main()
