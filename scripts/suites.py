"""The suites of benchmark.py. Each runs in an empty working directory, and takes the corpus."""

import os
import random
import subprocess
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import ANSWER_STATUSES, Command, measure_command, write_plain_clauses

# Removed before each command.
OUTPUT_DIRECTORY = "out"
CORE_COUNT = os.cpu_count() or 1
REFUTES_CONSTRAINTS = b'"refutes":"constraints"'
PLAIN = Path("plain.cnf")
OPB = Path("bound.opb")

AT_MOST_ONE = ["pairwise", "sequential", "commander", "bitwise", "ladder", "product", "bimander"]
CARDINALITY = ["totalizer", "sequential", "sorter", "modulo", "adder"]
# The number of terms at the usual size, and the largest weight.
WEIGHTED = {"bdd": (60, 50), "gte": (30, 10), "watchdog": (200, 1000), "adder": (2000, 1000)}
XOR = ["direct", "chain", "tree", "native"]


@dataclass(frozen=True)
class Comparison:
    """A command, against the total time of the baselines and the memory of the last one."""

    label: str
    command: Command
    baselines: Sequence[Command]
    max_ratio: float | None = None
    max_memory_ratio: float | None = None
    uses_cpu_time: bool = False
    # Writes the inputs, and is not timed.
    prepare: Callable[[], object] = lambda: None
    # Text that the command's output must contain.
    expected: bytes = b""
    statuses: Container[int] = ANSWER_STATUSES


Suite = Callable[[Path], Iterator[Comparison]]


def build_command(text: str, *arguments: str | Path) -> Command:
    return ["toughnut", *text.split(), *arguments]


def build_solver_loop(job_count: int, batch_size: int = 1000) -> Command:
    """Runs Kissat on each file in `list`. The shell hides its status, which would stop xargs."""
    loop = 'for f; do kissat -q "$f"; case $? in 10 | 20) ;; *) exit 255 ;; esac; done'
    return ["xargs", "-a", "list", f"-P{job_count}", f"-n{batch_size}", "sh", "-c", loop, "sh"]


def write_rows(path: str | Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with open(path, "w") as file:
        file.write(header)
        file.writelines(f"{' '.join(map(str, row))} 0\n" for row in rows)


def draw_clauses(seed: int, variables: range, count: int) -> Iterator[list[int]]:
    source = random.Random(seed)
    for _ in range(count):
        yield [variable * source.choice((1, -1)) for variable in source.sample(variables, 3)]


def write_tree(path: str, leaf_count: int) -> None:
    """Writes the cubes of a balanced tree, in which node k has the children 2k and 2k + 1."""
    paths = (f"{leaf:b}"[1:] for leaf in range(leaf_count, 2 * leaf_count))
    cubes = ([n if bit == "0" else -n for n, bit in enumerate(bits, 1)] for bits in paths)
    write_rows(path, "", (["a", *cube] for cube in cubes))


def write_violated_bound(weights: list[int], limit: int) -> None:
    """Writes "the sum is at most `limit`", and units that violate it."""
    with OPB.open("w") as file:
        file.writelines(f"-{weight} x{index} " for index, weight in enumerate(weights, 1))
        file.write(f">= {-limit} ;\n")
        slack = limit
        for index, weight in enumerate(weights, 1):
            # Not every encoding of a larger limit is arc consistent, so all inputs get a value.
            if slack >= 0 or limit > 1:
                file.write(f"+1 {'' if slack >= 0 else '~'}x{index} >= 1 ;\n")
            slack -= weight


def compare_derivation(label: str, spec: str, weights: list[int], limit: int = 0) -> Comparison:
    def write_inputs() -> None:
        write_violated_bound(weights, limit)
        # Rows of at most four literals expand to the clauses of `xor=direct`.
        write_plain_clauses(spec.replace("xor=native", "xor=direct"), PLAIN)
        measure_command(["kissat", "-q", "-f", PLAIN, "p.drat"], statuses=[20])
        if "xor=native" in spec:
            write_plain_clauses(spec, PLAIN)

    return Comparison(
        label,
        build_command("check --json", spec, "p.drat"),
        [build_command("gen -o gen.cnf", spec), build_command("check", PLAIN, "p.drat")],
        max_ratio=3,
        max_memory_ratio=2,
        uses_cpu_time=True,
        prepare=write_inputs,
        expected=REFUTES_CONSTRAINTS,
    )


def list_derivations(_: Path) -> Iterator[Comparison]:
    """`check SPEC` against `gen` plus the plain check. Most of the proofs are trivial."""
    base = f"constraints:file={OPB}"
    for scale in (1, 10):
        for name in AT_MOST_ONE:
            count = (300 if name == "pairwise" else 10_000) * scale
            label = f"`amo={name}`, {count} literals"
            yield compare_derivation(label, f"{base},amo={name}", [1] * count, 1)
        for name in CARDINALITY:
            count = (10_000 if name == "adder" else 1000) * scale
            for limit in (100, count - 100):
                label = f"`card={name}`, at most {limit} of {count}"
                yield compare_derivation(label, f"{base},card={name}", [1] * count, limit)
            spec = f"coins:{'16x18' if scale == 1 else '50x52'},at-most=min-1,card={name}"
            yield compare_derivation(f"`{spec}`", spec, [])
        for name, (count, max_weight) in WEIGHTED.items():
            weights = random.Random(0).choices(range(1, max_weight + 1), k=count * scale)
            label = f"`pb={name}`, {len(weights)} terms"
            yield compare_derivation(label, f"{base},pb={name}", weights, sum(weights) // 4)
        for name in XOR:
            spec = f"coins:{100 * scale}x100,at-most=0,card=adder,xor={name}"
            yield compare_derivation(f"`xor={name}`, {10_000 * scale} squares", spec, [])


def list_constraint_files(corpus: Path) -> Iterator[Comparison]:
    """`certify` on the unsatisfiable files of constraints/, against their plain clauses."""
    for pattern in ("*.u.opb", "*UNSAT*", "php*"):
        for path in sorted(corpus.glob(f"constraints/{pattern}")):
            yield Comparison(
                path.name,
                build_command("certify --json", path),
                [build_command("certify", PLAIN)],
                max_ratio=1.5,
                uses_cpu_time=True,
                prepare=partial(write_plain_clauses, str(path), PLAIN),
                expected=REFUTES_CONSTRAINTS,
            )


def list_info(corpus: Path) -> Iterator[Comparison]:
    """`info` on bundled sets against `gen`, and on large formulas against `convert`."""
    for name in ("coins-hard", "tilings-hard"):
        generate = build_command("gen", name, "-o", OUTPUT_DIRECTORY)
        yield Comparison(name, build_command("info", name), [generate], 3)
    commands = build_command("info", PLAIN), [build_command("convert", PLAIN, "copy.cnf")]
    for spec in ("coins:62,at-most=min", "mchess:500", "random:250000,clauses=1000000"):
        yield Comparison(spec, *commands, 5, prepare=partial(write_plain_clauses, spec, PLAIN))
    for path in sorted(corpus.glob("applications/bmc-intel*")):
        decompress = partial(measure_command, build_command("convert", path, PLAIN))
        yield Comparison(path.name, *commands, 5, prepare=decompress)


def list_compression(_: Path) -> Iterator[Comparison]:
    """Writing xz on all cores, against one core."""
    command = build_command("gen coins-hard --compress xz -o", OUTPUT_DIRECTORY)
    yield Comparison("coins-hard", command, [["taskset", "-c", "0", *command]], 0.75)


def build_conquer(*arguments: str | Path) -> Command:
    return build_command("conquer -o", OUTPUT_DIRECTORY, *arguments)


def list_applications(corpus: Path) -> Iterator[Comparison]:
    """`conquer` on applications/, against `certify`."""
    for path in sorted(corpus.glob("applications/*")):
        yield Comparison(path.name, build_conquer(path), [build_command("certify", path)], 2.5)


def list_easy_cubes(_: Path) -> Iterator[Comparison]:
    """`conquer` on a million clauses in 16 easy cubes, against one run of CaDiCaL."""

    def write_inputs() -> None:
        # Only a small part is unsatisfiable. The rest has too few clauses for its variables.
        clauses = [*draw_clauses(1, range(1, 151), 750)]
        clauses += draw_clauses(2, range(151, 500_001), 1_000_000)
        write_rows(PLAIN, f"p cnf 500000 {len(clauses)}\n", clauses)
        write_tree("cubes", 16)

    command, solve = build_conquer(PLAIN, "--cubes", "cubes"), "solve --solver cadical"
    yield Comparison("16 cubes", command, [build_command(solve, PLAIN)], 3, prepare=write_inputs)


def list_small_formulas(_: Path) -> Iterator[Comparison]:
    """`certify` on 1,000 formulas of 50 variables, against a shell loop of Kissat."""
    names = [f"{seed}.cnf" for seed in range(1000)]
    for seed, name in enumerate(names):
        write_rows(name, "p cnf 50 215\n", draw_clauses(seed, range(1, 51), 215))
    Path("list").write_text("\n".join(names))
    command = build_command("certify", *names)
    yield Comparison("1,000 formulas", command, [build_solver_loop(1)], 1.5)


def write_cnfgen_formula(family: str) -> None:
    measure_command(["cnfgen", "-q", "-o", PLAIN, *family.split()])


def list_splitters(_: Path) -> Iterator[Comparison]:
    """`conquer` against Kissat, alone and unchecked on march_cu's cubes. Needs cnfgen."""
    split: Command = ["march_cu", PLAIN, "-d", "7", "-o", "march.icnf"]

    def write_subproblems(family: str) -> None:
        write_cnfgen_formula(family)
        measure_command(split)
        header, clauses = PLAIN.read_text().split("\n", 1)
        variable_count, clause_count = map(int, header.split()[2:])
        cubes = [line.split()[1:-1] for line in Path("march.icnf").read_text().splitlines()]
        for index, cube in enumerate(cubes):
            header = f"p cnf {variable_count} {clause_count + len(cube)}\n{clauses}"
            write_rows(f"cube{index}", header, ([literal] for literal in cube))
        Path("list").write_text("\n".join(f"cube{index}" for index in range(len(cubes))))

    certify, loop = partial(build_command, "certify -s kissat"), build_solver_loop(CORE_COUNT, 1)
    for family in ("--seed 3 randkcnf 3 320 1410", "vdw 114 3 11"):
        command, prepare = build_conquer(PLAIN), partial(write_cnfgen_formula, family)
        yield Comparison(f"{family}, `certify`", command, [certify(PLAIN)], prepare=prepare)
        prepare = partial(write_subproblems, family)
        yield Comparison(f"{family}, march_cu", command, [split, loop], prepare=prepare)
    for spec in ("mchess:14", "domino:24x24,tatami=yes,monomers=26"):
        command = build_conquer(spec, "--split", "prefix")
        yield Comparison(f"`{spec}`, `certify`", command, [certify(spec)], uses_cpu_time=True)

    def write_trivial_cubes() -> None:
        write_rows(PLAIN, "p cnf 19 4\n", [(18, 19), (18, -19), (-18, 19), (-18, -19)])
        write_tree("cubes", 100_000)
        Path("list").write_text(f"{PLAIN}\n" * 100_000)

    command = build_conquer(PLAIN, "--cubes", "cubes", "-s", "kissat -q")
    loop = build_solver_loop(CORE_COUNT)
    yield Comparison("100,000 trivial cubes", command, [loop], prepare=write_trivial_cubes)


def list_solvers(corpus: Path) -> Iterator[Comparison]:
    """`certify` with `auto` against another solver. A timeout counts as its limit. Needs cnfgen."""
    # Given an option of CaDiCaL, here its default seed, `auto` uses neither Kissat nor symmetry.
    cadical = "auto --seed=0"
    boards = """mchess:300 domino:51x51,wrap=torus tile:10x10,piece=T4 tile:20x20,piece=Y5
        coins:200x213 coins:20,at-most=min-1 coins:24,at-most=min-1 coins:28,at-most=min
        domino:16x16,tatami=yes,monomers=18 domino:24x24,tatami=yes,monomers=16"""
    satisfiable = "coins:34,at-most=min tile:15x15,piece=Y5 domino:64x64,tatami=yes,monomers=32"
    families = """bphp 32 32, cliquecoloring 25 7 7, rphp 20 40 20, ram 4 4 17, ram 4 5 23,
        kcolor 10 gnp 55 .5, kcolor 5 gnm 200 1200, kcolor 12 gnp 70 .5, randkcnf 3 350 1430,
        vdw 96 3 10"""
    for family in families.split(","):
        write_cnfgen_formula(f"--seed 1 {family} -T shuffle")
        satisfiable += f" {PLAIN.rename('-'.join(family.split()) + '.cnf')}"

    def list_files(*patterns: str) -> list[str]:
        return [str(path) for pattern in patterns for path in sorted(corpus.glob(pattern))]

    for group, solver, timeout, instances in [
        ("symmetric", cadical, 5, list_files("symmetric/*", "drat/R_4_4_18.cnf")),
        ("crafted", cadical, 10, list_files("crafted/*")),
        ("boards", cadical, 10, boards.split()),
        ("applications", "kissat", 30, list_files("applications/*", "speed/6s166.cnf")),
        ("satisfiable", "kissat", 10, satisfiable.split()),
    ]:
        for instance in instances:
            command = build_command(f"certify --timeout {timeout}", instance)
            label = f"{group}: `{Path(instance).name}`, against `{solver}`"
            yield Comparison(label, command, [[*command, "--solver", solver]], statuses=(0, 1))


def list_optimisers(_: Path) -> Iterator[Comparison]:
    """`optimise`, which checks its proof, against PySAT's rc2.py, which has none."""
    specs = [f"coins:{side}" for side in (32, 40, 48, 60)]
    for spec in [*specs, "coins:14x14,wrap=torus,plant=80", "tile:10x10,piece=T4"]:
        prepare = partial(measure_command, build_command("gen -o problem.wcnf", spec))
        rc2 = ["rc2.py", "-a", "-x", "-m", "problem.wcnf"]
        yield Comparison(f"`{spec}`", build_command("optimise", spec), [rc2], prepare=prepare)


def list_fuzzing(_: Path) -> Iterator[Comparison]:
    """4,000 runs of `fuzz --small`, against shell loops of Kissat on the same formulas."""
    fuzz = partial(build_command, "fuzz --small --runs 4000 -o", OUTPUT_DIRECTORY, "--solver")
    # This solver only copies its formula. It gives no answer, so `fuzz` fails.
    Path("copy.sh").write_text('cp "$1" "$(mktemp formula.XXXXXXXX)"')
    subprocess.run(fuzz("sh copy.sh {cnf}"), capture_output=True, check=False)
    Path("list").write_text("\n".join(map(str, Path().glob("formula.*"))))
    for count in sorted({1, CORE_COUNT}):
        yield Comparison(f"{count} loops", fuzz("kissat"), [build_solver_loop(count)])


TARGET_SUITES: dict[str, Suite] = {
    "derivation": list_derivations,
    "constraints": list_constraint_files,
    "info": list_info,
    "xz": list_compression,
    "applications": list_applications,
    "easy-cubes": list_easy_cubes,
    "small": list_small_formulas,
}
PEER_SUITES: dict[str, Suite] = {
    "splitters": list_splitters,
    "solvers": list_solvers,
    "optimisers": list_optimisers,
    "fuzzing": list_fuzzing,
}
