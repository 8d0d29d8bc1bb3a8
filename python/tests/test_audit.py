"""Audits of functions and of built-in encodings."""

import itertools

import pytest

import toughnut


def pairwise(literals, weights, bound, top):
    """Correct only if all literals but one must be true."""
    return itertools.combinations(literals, 2)


def test_audit_accepts_functions_and_names():
    report = toughnut.audit(pairwise, key="amo")
    assert report.correct and report.arc_consistent and report.counterexample is None
    assert all(row["clauses"] * 2 == row["literals"] * row["bound"] for row in report.growth)

    report = toughnut.audit(pairwise)
    assert not report.correct and report.encoding == "card=python-pairwise"
    assert report.counterexample["assignment"] == [-1]

    report = toughnut.audit("card=adder")
    assert report.correct and report.arc_consistent is False
    with pytest.raises(toughnut.Error, match=r"python-lambda.*ZeroDivisionError"):
        toughnut.audit(lambda *_: 1 / 0)


def test_cnf_audit_takes_clauses_and_a_map():
    formula = toughnut.encode("mchess:4,amo=ladder,shuffle=1")
    assert toughnut.audit("mchess:4", cnf=formula.clauses, map=formula.names).proved

    problem = toughnut.Constraints()
    problem.at_most([problem.variable() for _ in range(3)], 1)
    report = toughnut.audit(problem, cnf=[[-1, -2], [-1, -3]])
    assert report.correct is False and report.counterexample["assignment"] == [-1, 2, 3]
