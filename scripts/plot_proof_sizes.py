#!/usr/bin/env python3
"""Plots the size of the refutation of mchess:N against N, beside published figures.

It takes toughnut from PATH and needs matplotlib. Every proof is checked before it is counted.

    scripts/plot_proof_sizes.py docs/images/proof-sizes.svg
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt

SIDES = [8, 10, 14, 20, 30, 40, 50, 80, 128, 200, 400, 1000]

# Added clauses in the published proofs of Heule, Kiesl and Biere.
PR_PROOFS = {20: 7_598, 30: 22_879}
# All clauses of Bryant's proofs modulo 3, from the logs of his pgpbs artifact.
BDD_PROOFS = {20: 150_017, 128: 7_922_454}


def count_lemmas(side: int, proof: Path) -> int:
    spec = f"mchess:{side}"
    solve = ["toughnut", "solve", spec, "--solver=structural", "--binary", f"--proof={proof}"]
    if subprocess.run(solve, stdout=subprocess.DEVNULL, check=False).returncode != 20:
        sys.exit(f"{spec} was not refuted")
    check = ["toughnut", "check", spec, str(proof), "--json"]
    report = json.loads(subprocess.run(check, stdout=subprocess.PIPE, check=True).stdout)
    return int(report["statistics"]["lemmas"])


def plot_sizes(sizes: dict[int, int], output: Path) -> None:
    # Text stays text, and the same figures give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "toughnut"})
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for label, points, style in [
        ("Bryant: BDDs modulo 3, LRAT (all clauses)", BDD_PROOFS, "^--"),
        ("Heule, Kiesl and Biere: PR", PR_PROOFS, "s--"),
        ("toughnut: heights, LRAT", sizes, "o-"),
    ]:
        axes.loglog(list(points), list(points.values()), style, label=label, markersize=4)
    axes.set(xlabel="side of the board, N", ylabel="added clauses")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(output, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("output", type=Path, help="the SVG file to write")
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as directory:
        sizes = {side: count_lemmas(side, Path(directory, "proof.lrat")) for side in SIDES}
    print("| N | added clauses | for each square |\n| --- | --- | --- |")
    for side, size in sizes.items():
        print(f"| {side} | {size:,} | {size / (side * side - 2):.1f} |")
    plot_sizes(sizes, output)


if __name__ == "__main__":
    main()
