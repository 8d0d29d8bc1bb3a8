"""Finds the fewest coins on a board with PySAT, proves that number minimal, and compares encodings.

It needs the packages python-sat and pandas.
"""

import subprocess
import sys
import tempfile

import pandas
from pysat.solvers import Solver

import toughnut

formula = toughnut.encode("coins:9x9,at-most=min")
with Solver("glucose4", bootstrap_with=formula.clauses) as solver:
    solver.solve()
    board = formula.decode(solver.get_model())
coins = len(board.solution)
print(f"{coins} coins:\n{board}")

tighter = toughnut.encode(f"coins:9x9,at-most={coins - 1}")
with Solver("glucose4", bootstrap_with=tighter.clauses, with_proof=True) as solver:
    solver.solve()
    verdict = toughnut.check(tighter, solver.get_proof())
print(f"{coins - 1} coins are refuted: {verdict.verified}")

with tempfile.TemporaryDirectory() as directory:
    args = ["bench", f"{tighter.spec},card=all", "--solver", "cadical,varisat", "-o", directory]
    subprocess.run([sys.executable, "-m", "toughnut", *args], check=True, capture_output=True)
    runs = pandas.DataFrame(toughnut.records(directory))
print(runs.pivot(index="card", columns="solver", values="wall_seconds"))
