#!/usr/bin/env python3
"""Compares each `pb=` encoding with PBLib's of the same method, on the given OPB files.

It prints the clauses and the time of each, and then Kissat's time on toughnut's default.
toughnut's time is that of a complete `gen` into a file, which also parses the OPB and prints the
clauses. PBLib's is that of its calls alone, one for each inequality. All are CPU seconds.
It needs `toughnut` and `kissat` on PATH, and the package pypblib, which is called directly
since PySAT 1.9.dev27 encodes with Pindakaas instead.
"""

import argparse
import re
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from pypblib import pblib  # type: ignore

import measure
from measure import print_header, print_row

# PBLib's binary merger is a watchdog.
METHODS = {"bdd": pblib.PB_BDD, "adder": pblib.PB_ADDER, "watchdog": pblib.PB_BINARY_MERGE}
ANSWERS = {10: "sat", 20: "unsat"}
MEMORY_BYTES = 3 << 30

Terms = list[tuple[int, int]]
# Clauses and seconds, or None past a limit.
Measurement = tuple[int, float] | None


def parse_inequalities(path: Path) -> Iterator[tuple[Terms, int]]:
    """Each constraint as "at least", with positive weights. An equation gives two."""
    text = re.sub(r"(?m)^\*.*", "", path.read_text())
    for left, relation, bound in re.findall(r"(?:^|(?<=;))([^;:<>=]*)([<>]?=)([^;]*);", text):
        terms = re.findall(r"([+-]?\d+)\s*(~?)x(\d+)", left)
        for sign in {">=": [1], "<=": [-1], "=": [1, -1]}[relation]:
            signed = [(sign * int(w), -int(v) if negated else int(v)) for w, negated, v in terms]
            degree = sign * int(bound) - sum(w for w, _ in signed if w < 0)
            yield [(abs(w), literal if w > 0 else -literal) for w, literal in signed if w], degree


def encode_with_pblib(path: Path, method: str) -> None:
    """Runs in the child process: prints the number of clauses and the time."""
    constraints = [(terms, degree) for terms, degree in parse_inequalities(path) if degree > 0]
    max_var = max((abs(literal) for terms, _ in constraints for _, literal in terms), default=0)
    config = pblib.PBConfig()
    config.set_PB_Encoder(METHODS[method])
    variables, clauses = pblib.AuxVarManager(max_var + 1), pblib.VectorClauseDatabase(config)
    encoder, start = pblib.Pb2cnf(config), time.process_time()
    for terms, degree in constraints:
        weighted = [pblib.WeightedLit(literal, weight) for weight, literal in terms]
        encoder.encode(pblib.PBConstraint(weighted, pblib.GEQ, degree), clauses, variables)
    print(clauses.get_num_clauses(), time.process_time() - start)


def run_child(command: list[str], seconds: int) -> measure.Measurement:
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return measure.measure_command(command, statuses=None, set_limits=set_limits)


def measure_toughnut(path: Path, method: str, output: Path, seconds: int) -> Measurement:
    command = ["toughnut", "gen", f"constraints:file={path},pb={method}", "-o", str(output)]
    run = run_child(command, seconds)
    if run.status != 0:
        return None
    with output.open() as lines:
        header = next(line for line in lines if line.startswith("p cnf"))
    return int(header.split()[3]), run.cpu_seconds


def measure_pblib(path: Path, method: str, seconds: int) -> Measurement:
    run = run_child([sys.executable, __file__, "--pblib", method, str(path)], seconds)
    if run.status != 0:
        return None
    clauses, cpu_time = run.output.split()[-2:]
    return int(clauses), float(cpu_time)


def format_cells(result: Measurement) -> str:
    return "– | –" if result is None else f"{result[0]:,} | {result[1]:.3f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="uncompressed linear OPB files")
    parser.add_argument("--seconds", type=int, default=5, help="the limit on each encoding")
    parser.add_argument("--kissat-seconds", type=int, default=10, help="the limit on each search")
    parser.add_argument("--pblib", choices=METHODS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.pblib:
        encode_with_pblib(arguments.files[0], arguments.pblib)
        return

    with tempfile.TemporaryDirectory() as directory:
        formula = Path(directory, "formula.cnf")
        print_header("file", "`pb=`", "clauses", "time", "PBLib's", "time", "ratio of clauses")
        for path in arguments.files:
            for method in METHODS:
                result = measure_toughnut(path, method, formula, arguments.seconds)
                peer = measure_pblib(path, method, arguments.seconds)
                ratio = f"{result[0] / peer[0]:.2f}" if result and peer and peer[0] else "–"
                print_row(path.stem, f"`{method}`", format_cells(result), format_cells(peer), ratio)

        print_header("file", "clauses by default", "time", "Kissat's answer", "time")
        for path in arguments.files:
            result, search = measure_toughnut(path, "auto", formula, arguments.seconds), "– | –"
            if result:
                run = run_child(["kissat", "-q", "-n", str(formula)], arguments.kissat_seconds)
                search = f"{ANSWERS.get(run.status, '–')} | {run.cpu_seconds:.2f} s"
            print_row(path.stem, format_cells(result), search)


if __name__ == "__main__":
    main()
