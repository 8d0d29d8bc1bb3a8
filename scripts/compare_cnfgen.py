#!/usr/bin/env python3
"""Times the clauses of the mutilated board from toughnut's Python package and from CNFgen's.

Each call is made in a new process, after the imports, and ends with the clauses as lists of
integers. The times are CPU seconds of all threads, and the median of several runs. It needs the
packages toughnut and cnfgen.
"""

import argparse
import gc
import multiprocessing
import statistics
import time
from collections.abc import Callable

import cnfgen  # type: ignore
import toughnut


def encode_toughnut(side: int) -> list[list[int]]:
    return toughnut.encode(f"mchess:{side}").clauses


def encode_cnfgen(side: int) -> list[list[int]]:
    return list(cnfgen.MutilatedChessboard(side, side))


def time_encoding(encode: Callable[[int], list[list[int]]], side: int) -> tuple[float, int]:
    start = time.process_time()
    clauses = encode(side)
    # toughnut defers garbage collection of young objects, so its cost is included here.
    gc.collect(0)
    return time.process_time() - start, len(clauses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=300)
    parser.add_argument("--turns", type=int, default=5)
    args = parser.parse_args()
    medians = []
    for name, encode in [("toughnut", encode_toughnut), ("CNFgen", encode_cnfgen)]:
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            samples = [pool.apply(time_encoding, (encode, args.side)) for _ in range(args.turns)]
        medians.append(statistics.median(seconds for seconds, _ in samples))
        print(f"{name}: {samples[0][1]} clauses in {medians[-1]:.3f} s")
    print(f"toughnut is {medians[1] / medians[0]:.1f} times as fast")


if __name__ == "__main__":
    main()
