#!/usr/bin/env python3
"""Times toughnut's commands against their baselines, and prints a Markdown table for each suite.

Without --suite it runs the suites that have targets, which need only toughnut and kissat on PATH.
It exits with 1 if a target is missed. Run it with nothing else on the machine.

    scripts/benchmark.py CORPUS
    scripts/benchmark.py CORPUS --suite derivation --only card=sorter
"""

import argparse
import contextlib
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import Command, Measurement, measure_command, measure_medians, print_header, print_row
from suites import OUTPUT_DIRECTORY, PEER_SUITES, TARGET_SUITES, Comparison


def measure_comparison(comparison: Comparison, run_count: int) -> list[Measurement]:
    def run_command(command: Command, expected: bytes) -> Measurement:
        shutil.rmtree(OUTPUT_DIRECTORY, ignore_errors=True)
        return measure_command(command, expected, comparison.statuses)

    comparison.prepare()
    runners = [partial(run_command, comparison.command, comparison.expected)]
    runners += [partial(run_command, command, b"") for command in comparison.baselines]
    return measure_medians(runners, run_count)


def print_suite(name: str, comparisons: list[Comparison], run_count: int) -> bool:
    """Returns whether every target is met."""
    print_header(name, "time", "baseline", "ratio", "memory ratio", "target")
    ratios, meets_targets = [], True
    for comparison in comparisons:
        results = measure_comparison(comparison, run_count)
        is_cpu = comparison.uses_cpu_time
        actual, *baselines = (run.cpu_seconds if is_cpu else run.seconds for run in results)
        ratios.append(actual / sum(baselines))
        memory_ratio = results[0].mebibytes / results[-1].mebibytes
        targets = [
            (f"{limit:.2g}{kind}", ratio <= limit)
            for limit, ratio, kind in [
                (comparison.max_ratio, ratios[-1], ""),
                (comparison.max_memory_ratio, memory_ratio, " in memory"),
            ]
            if limit is not None
        ]
        meets_targets &= all(is_met for _, is_met in targets)
        print_row(
            comparison.label,
            *(f"{time:.3f} {'CPU s' if is_cpu else 's'}" for time in (actual, sum(baselines))),
            f"{ratios[-1]:.2f}",
            f"{memory_ratio:.2f}",
            "; ".join(f"{text}: {'met' if is_met else 'MISSED'}" for text, is_met in targets),
        )
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}", "", "")
    return meets_targets


def main() -> None:
    suites = TARGET_SUITES | PEER_SUITES
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name}: {suite.__doc__}" for name, suite in suites.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("corpus", type=Path, help="has applications/, constraints/ and others")
    parser.add_argument("--suite", nargs="+", choices=suites, default=list(TARGET_SUITES))
    parser.add_argument("--only", default="", help="text that a row's label must contain")
    parser.add_argument("--runs", type=int, default=3, help="runs of each short command")
    options = parser.parse_args()
    if not options.corpus.is_dir() or options.runs < 1:
        parser.error("corpus must be a directory, and --runs positive")
    corpus, meets_targets = options.corpus.resolve(), True
    for name in options.suite:
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            if comparisons := [row for row in suites[name](corpus) if options.only in row.label]:
                meets_targets &= print_suite(name, comparisons, options.runs)
    sys.exit(not meets_targets)


if __name__ == "__main__":
    main()
