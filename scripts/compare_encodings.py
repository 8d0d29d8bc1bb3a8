#!/usr/bin/env python3
"""Times each `card=` encoding beside PySAT's of the same kind, and counts their clauses.

The constraint is "at most 100 of 10,000". toughnut's time is that of a complete `gen` into a pipe,
which also makes the clauses twice and prints them; PySAT's is that of the one call.
Both are CPU seconds, and the median of several runs. It needs `toughnut` on PATH, and the
package python-sat[pb].
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

from pysat.card import CardEnc, EncType, ITotalizer  # type: ignore[import-untyped]
from pysat.pb import EncType as PbType  # type: ignore[import-untyped]
from pysat.pb import PBEnc

from measure import measure_command, print_header, print_row

LITERALS = list(range(1, 10_001))
BOUND = 100
# With every square free, the bound is the only constraint.
SPEC = f"coins:100,free=10000,at-most={BOUND}"


def encode_cardinality(encoding: int) -> int:
    return len(CardEnc.atmost(LITERALS, BOUND, encoding=encoding).clauses)


def encode_adder() -> int:
    return len(PBEnc.atmost(LITERALS, bound=BOUND, encoding=PbType.adder).clauses)


def encode_totalizer() -> int:
    return len(ITotalizer(LITERALS, ubound=BOUND).cnf.clauses)


# Where PySAT has two of a kind, this is the one that is truncated at the bound.
PEERS: dict[str, tuple[str, Callable[[], int]]] = {
    "totalizer": ("ITotalizer", encode_totalizer),
    "sequential": ("seqcounter", partial(encode_cardinality, EncType.seqcounter)),
    "sorter": ("cardnetwrk", partial(encode_cardinality, EncType.cardnetwrk)),
    "modulo": ("kmtotalizer", partial(encode_cardinality, EncType.kmtotalizer)),
    "adder": ("PBEnc adder", encode_adder),
}


def measure_toughnut(card: str) -> tuple[float, int]:
    run = measure_command(["toughnut", "gen", f"{SPEC},card={card}"])
    return run.cpu_seconds, int(run.output.split(b"\n", 2)[1].split()[3])


def measure_pysat(encode: Callable[[], int]) -> tuple[float, int]:
    start = time.process_time()
    clauses = encode()
    return time.process_time() - start, clauses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="runs for each encoding")
    runs = parser.parse_args().runs
    print_header("`card=`", "clauses", "time", "PySAT's", "clauses", "time")
    for card, (name, encode) in PEERS.items():
        samples = [(measure_toughnut(card), measure_pysat(encode)) for _ in range(runs)]
        cells = [
            f"{tool[0][1]:,} | {statistics.median(seconds for seconds, _ in tool):.3f} s"
            for tool in zip(*samples, strict=True)
        ]
        print_row(f"`{card}`", cells[0], name, cells[1])


if __name__ == "__main__":
    main()
