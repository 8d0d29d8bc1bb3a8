#!/usr/bin/env python3
"""Times minimal unsatisfiable cores from toughnut and from picomus, both taken from PATH.

toughnut starts from a proof, so its time is that of `solve --proof` and `check --core --minimal`
together. The times are wall seconds, the median of several runs. Each argument is a plain DIMACS
file or a spec.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from measure import measure_command, measure_medians, print_header, print_row

SPECS = [
    "random:100,clauses=1000,seed=1",
    "random:150,clauses=3000,seed=1",
    "random:60,clauses=2000,width=4,seed=1",
    "mchess:8,encoding=mccarthy",
    "pigeons:7,amo=ladder",
    "coins:14,at-most=min-1",
    "tour:4x4,from=a1,to=d4",
    "domino:30x30,hole-pairs=60,seed=1",
]


def count_clauses(path: str) -> str:
    lines = Path(path).read_text().splitlines() if Path(path).exists() else []
    return next((line.split()[3] for line in lines if line.startswith("p ")), "-")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", nargs="*", default=SPECS)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--timeout", default="120", help="seconds for each command")
    args = parser.parse_args()
    print_header("formula", "clauses", "toughnut's core", "time", "picomus's core", "time")
    for instance in args.instances:
        with tempfile.TemporaryDirectory() as directory:
            cnf, proof, core, peer_core = (
                f"{directory}/{name}" for name in ["f.cnf", "p.lrat", "ours.cnf", "theirs.cnf"]
            )
            if Path(instance).is_file():
                cnf = instance
            else:
                measure_command(["toughnut", "gen", instance, "-o", cnf])
            commands = [
                ["toughnut", "solve", cnf, "-s", "cadical", "--proof", proof],
                ["toughnut", "check", cnf, proof, "--core", core, "--minimal"],
                ["picomus", cnf, peer_core],
            ]
            # `timeout` exits with 124, and the row then has no core.
            runners = [
                partial(measure_command, ["timeout", args.timeout, *command], b"", (0, 20, 124))
                for command in commands
            ]
            solve, check, peer = (run.seconds for run in measure_medians(runners, args.turns))
            cells = count_clauses(core), f"{solve + check:.2f} s", count_clauses(peer_core)
            print_row(instance, count_clauses(cnf), *cells, f"{peer:.2f} s")


if __name__ == "__main__":
    main()
