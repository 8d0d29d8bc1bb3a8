#!/usr/bin/env python3
"""Times `toughnut check` beside other proof checkers, and prints Markdown tables.

toughnut, the solvers and the peers (drat-trim, gratgen, lrat-trim, dpr-trim, veripb) come from
PATH. A peer that is absent is skipped. Run it with nothing else on the machine.

    scripts/compare_checkers.py --work /tmp/proofs a.cnf mchess:14 --pair b.cnf b.dpr.xz
"""

import argparse
import json
import lzma
import re
import shutil
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from measure import Measurement, measure_command, measure_medians, write_plain_clauses

Commands = dict[str, list[str]]
Row = dict[str, Measurement]


def time_command(command: list[str], expected: bytes = b"s VERIFIED") -> Measurement:
    return measure_command(command, expected, statuses=None)


def measure_all(commands: Commands, runs: int) -> Row:
    names = [name for name, command in commands.items() if shutil.which(command[0])]
    runners = [partial(time_command, commands[name]) for name in names]
    return dict(zip(names, measure_medians(runners, runs), strict=True))


def build_commands(formula: Path, proof: Path, is_binary: bool) -> Commands:
    files = [str(formula), str(proof)]
    commands = {f"toughnut {n}": ["toughnut", "check", *files, f"--threads={n}"] for n in (1, 2)}
    if proof.suffix == ".lrat":
        for mode in ([], ["--no-trim"], ["--forward"]):
            commands[" ".join(["lrat-trim", *mode])] = ["lrat-trim", *mode, *files]
    elif proof.suffix == ".pbp":
        commands["veripb"] = ["veripb", *files]
    elif proof.suffix == ".drat":
        commands["drat-trim"] = ["drat-trim", *files]
        if is_binary:
            commands["gratgen 2"] = ["gratgen", *files, "-b", "-j", "2", "--no-progress-bar"]
    else:
        commands["dpr-trim"] = ["dpr-trim", *files]
    return commands


def with_best_lrat_trim(row: Row) -> Row:
    """Keeps lrat-trim's fastest mode, and `--forward`, which needs the least memory."""
    modes = [sample for name, sample in row.items() if name.startswith("lrat-trim")]
    others = {name: sample for name, sample in row.items() if name != "lrat-trim --no-trim"}
    return others | ({"lrat-trim": min(modes, key=lambda sample: sample.seconds)} if modes else {})


def print_table(title: str, rows: dict[str, Row], has_means: bool) -> None:
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    print(f"\n| {title} | {' | '.join(names)} |\n|{' --- |' * (len(names) + 1)}")
    for label, row in rows.items():
        cells = (
            f"{row[name].seconds:.3f} s, {row[name].mebibytes:.0f} MiB" if name in row else ""
            for name in names
        )
        print(f"| {label} | {' | '.join(cells)} |")
    print()
    for checker in (name for name in names if name.startswith("toughnut")):
        for peer in (name for name in names if not name.startswith("toughnut")):
            pairs = [(row[checker], row[peer]) for row in rows.values() if peer in row]
            ratios = [baseline.seconds / actual.seconds for actual, baseline in pairs]
            memory = max(actual.mebibytes / baseline.mebibytes for actual, baseline in pairs)
            mean = f"geometric mean {statistics.geometric_mean(ratios):.2f}, " if has_means else ""
            print(
                f"- {checker} against {peer}: {mean}least {min(ratios):.2f} times as fast;"
                f" at most {memory:.2f} times the memory",
                flush=True,
            )


def corrupt_proof(proof: Path, fraction: float) -> Path:
    """Inserts two contradictory units into a binary DRAT proof, at `fraction` of its length."""
    steps = proof.read_bytes()
    lemma = re.compile(rb"\0a([\x80-\xff]*[\x01-\x7f])").search(steps, int(len(steps) * fraction))
    assert lemma is not None
    literal, start = lemma[1], lemma.start() + 1
    units = b"a%b\0a%b%b\0" % (literal, bytes([literal[0] ^ 1]), literal[1:])
    path = proof.with_suffix(".damaged.drat")
    path.write_bytes(steps[:start] + units + steps[start:])
    return path


def print_rejections(proofs: dict[Path, Path]) -> None:
    print("\n| rejecting over accepting | 1 thread | 2 threads |\n| --- | --- | --- |")
    for formula, proof in proofs.items():
        corrupted, cells = corrupt_proof(proof, 0.95), []
        for threads in (1, 2):
            check = ["toughnut", "check", f"--threads={threads}", str(formula)]
            rejecting = time_command([*check, str(corrupted)], b"s NOT VERIFIED").seconds
            cells.append(f"{rejecting / time_command([*check, str(proof)]).seconds:.1f}")
        print(f"| {formula.stem} | {' | '.join(cells)} |", flush=True)


def print_scaling(proofs: dict[Path, Path]) -> None:
    print("\n| literals, CPU and memory over one thread's | 2 | 8 | 32 |\n|" + " --- |" * 4)
    for formula, proof in proofs.items():
        check = ["toughnut", "check", "--json", str(formula), str(proof)]
        base, *others = (
            (json.loads(sample.output)["statistics"]["assigned_literals"], sample)
            for n in (1, 2, 8, 32)
            for sample in [time_command([*check, f"--threads={n}"], b"verified")]
        )
        cells = (
            f"{literals / base[0]:.2f}, {sample.cpu_seconds / base[1].cpu_seconds:.2f},"
            f" {sample.mebibytes / base[1].mebibytes:.1f}"
            for literals, sample in others
        )
        print(f"| {formula.stem} | {' | '.join(cells)} |", flush=True)


def prepare_formula(instance: str, directory: Path) -> Path:
    if Path(instance).exists():
        return decompress(Path(instance), directory)
    return write_plain_clauses(instance, directory / f"{instance.replace(':', '-')}.cnf")


def decompress(path: Path, directory: Path) -> Path:
    """Not every peer reads compressed files."""
    if path.suffix != ".xz":
        return path
    (directory / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    return directory / path.stem


def generate_proof(solver: str, formula: Path, proof: Path, flags: list[str]) -> Path:
    if not proof.exists():
        partial = proof.with_suffix(".partial")
        command = [solver, "-q", *flags, str(formula), str(partial)]
        if subprocess.run(command, check=False, stdout=subprocess.DEVNULL).returncode != 20:
            sys.exit(f"{solver} did not refute {formula}")
        partial.rename(proof)
    return proof


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("instances", nargs="*", help="formulas or specs to refute")
    parser.add_argument("--work", type=Path, required=True, help="where proofs are kept")
    parser.add_argument("--pair", type=Path, nargs=2, action="append", default=[])
    parser.add_argument(
        "--only", choices=["drat", "lrat", "text-lrat", "pbp", "rejections", "scaling"]
    )
    parser.add_argument("--drat-solver", choices=["cadical", "kissat"], default="cadical")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    for program in ["toughnut"] + ["cadical", args.drat_solver] * bool(args.instances):
        if not shutil.which(program):
            sys.exit(f"{program} is not on PATH")
    args.work.mkdir(parents=True, exist_ok=True)

    formulas = [prepare_formula(instance, args.work) for instance in args.instances]
    if print_results := {"rejections": print_rejections, "scaling": print_scaling}.get(args.only):
        name = args.drat_solver
        paths = {formula: args.work / f"{formula.stem}.{name}.drat" for formula in formulas}
        print_results({cnf: generate_proof(name, cnf, path, []) for cnf, path in paths.items()})
    for kind, title, solver, suffix, flags in [
        ("drat", "binary DRAT", args.drat_solver, f".{args.drat_solver}.drat", []),
        ("lrat", "binary LRAT", "cadical", ".lrat", ["--lrat"]),
        ("text-lrat", "text LRAT", "cadical", ".t.lrat", ["--lrat", "--no-binary"]),
        ("pbp", "VeriPB with hints", "cadical", ".2.pbp", ["--veripb=2", "--no-binary"]),
        ("pbp", "VeriPB without hints", "cadical", ".4.pbp", ["--veripb=4", "--no-binary"]),
    ]:
        rows = {}
        for formula in formulas if args.only in (None, kind) else []:
            proof = generate_proof(solver, formula, args.work / (formula.stem + suffix), flags)
            row = measure_all(build_commands(formula, proof, is_binary=True), args.runs)
            rows[f"{formula.stem}, {proof.stat().st_size / 1e6:.0f} MB"] = with_best_lrat_trim(row)
        if rows:
            print_table(title, rows, has_means=True)
    for pair in args.pair:
        formula, proof = (decompress(path, args.work) for path in pair)
        row = measure_all(build_commands(formula, proof, is_binary=False), args.runs)
        print_table("proof", {proof.name: with_best_lrat_trim(row)}, has_means=False)


if __name__ == "__main__":
    main()
