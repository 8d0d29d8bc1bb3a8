"""Runs and measures commands, and prints Markdown tables, for the benchmark scripts."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# A command that takes this long is run only once.
LONG_RUN_SECONDS = 3
# Success, and the SAT Competition's statuses for an answer.
ANSWER_STATUSES = (0, 10, 20)


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    # The peak is never below this interpreter's own, which the child inherits.
    mebibytes: float
    status: int
    output: bytes


def measure_command(
    command: Command,
    expected: bytes = b"",
    statuses: Container[int] | None = ANSWER_STATUSES,
    set_limits: Callable[[], None] | None = None,
) -> Measurement:
    """Exits unless the output contains `expected` and the status is in `statuses`, if given."""
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=set_limits,  # noqa: PLW1509
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, wait_status, usage = os.wait4(process.pid, 0)
    seconds, status = time.perf_counter() - start, os.waitstatus_to_exitcode(wait_status)
    if expected not in output or (statuses is not None and status not in statuses):
        sys.exit(
            f"{' '.join(map(str, command))[:200]}: unexpected result, with status {status}:\n"
            + output[-2000:].decode(errors="replace")
        )
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measurement(seconds, cpu_seconds, usage.ru_maxrss / 1024, status, output)


def measure_medians(
    runners: Sequence[Callable[[], Measurement]], run_count: int
) -> list[Measurement]:
    """The median cost of each runner. Runs are interleaved, so that drift affects all equally."""
    samples: list[list[Measurement]] = [[] for _ in runners]
    for _ in range(run_count):
        for runner, previous in zip(runners, samples, strict=True):
            if not previous or previous[0].seconds < LONG_RUN_SECONDS:
                previous.append(runner())
    return [
        Measurement(
            statistics.median(run.seconds for run in runs),
            statistics.median(run.cpu_seconds for run in runs),
            statistics.median(run.mebibytes for run in runs),
            runs[0].status,
            runs[0].output,
        )
        for runs in samples
    ]


def write_plain_clauses(spec: str, path: Path) -> Path:
    """Omits the comments: with its spec in one, toughnut would also derive the clauses."""
    generated = path.with_suffix(".generated.cnf")
    measure_command(["toughnut", "gen", spec, "-o", generated])
    with generated.open("rb") as source, path.open("wb") as target:
        target.writelines(line for line in source if not line.startswith(b"c"))
    generated.unlink()
    return path


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
