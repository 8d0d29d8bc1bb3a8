"""`check` and `certify`, on every form of input and on invalid certificates."""

import gzip
import io
import pickle
from pathlib import Path

import numpy
import pytest
from pysat.formula import CNF, WCNF, CNFPlus
from pysat.solvers import Solver

import toughnut

CLAUSES = [[1, 2], [1, -2], [-1, 2], [-1, -2]]
DIMACS = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n"
PROOF = "1 0\n0\n"


def generate_proof(formula, name="glucose4"):
    with Solver(name, bootstrap_with=formula.clauses, with_proof=True) as solver:
        assert not solver.solve()
        return solver.get_proof()


@pytest.mark.parametrize("name", ["glucose4", "cadical195", "lingeling", "maplechrono"])
def test_pysat_proofs_verify_only_their_formula(name):
    formula = toughnut.encode("mchess:6")
    proof = generate_proof(formula, name)
    assert toughnut.check(formula, proof) == toughnut.check("mchess:6", proof)
    assert toughnut.check(formula, proof).verified
    verdict = toughnut.check("domino:6x6", proof)
    assert not verdict and not verdict.verified and verdict.reason


def test_a_formula_may_have_any_form():
    # Neither name may be taken for a spec, for standard input or for a flag.
    for name in ["domino:2", "-", "--json"]:
        Path(name).write_text(DIMACS)
    for make_formula in [
        lambda: CLAUSES,
        lambda: (iter(clause) for clause in CLAUSES),
        lambda: numpy.array(CLAUSES, dtype=numpy.int8),
        lambda: CNF(from_clauses=CLAUSES),
        lambda: DIMACS,
        lambda: gzip.compress(DIMACS.encode()),
        lambda: io.StringIO(DIMACS),
        lambda: Path("domino:2"),
        lambda: "-",
        lambda: "--json",
    ]:
        assert toughnut.check(make_formula(), PROOF).verified
        certificate = toughnut.certify(make_formula())
        assert (certificate.verified, certificate.status) == (True, "unsat")


def test_a_proof_may_have_any_form():
    Path("proof.lrat").write_text("5 1 0 1 2 0\n6 0 5 3 4 0\n")
    binary = b"a\x02\x00a\x00"
    for proof in [
        ["1 0", "0"],
        [b"1 0\n", b"0\n"],
        (line for line in PROOF.splitlines()),
        binary,
        io.BytesIO(binary),
        "proof.lrat",
        Path("proof.lrat"),
        Path("proof.lrat").read_text(),
    ]:
        assert toughnut.check(CLAUSES, proof).verified


def test_a_wrong_proof_has_a_reason_and_an_unreadable_one_raises():
    assert "step 1 (line 1)" in toughnut.check(CLAUSES, ["0"]).reason
    assert not toughnut.check(CLAUSES, []) and not toughnut.check([], PROOF)
    for proof, error, message in [
        (["1 0", "one 0"], toughnut.Error, "^proof.*line 2"),
        ("missing.drat", toughnut.Error, "cannot read missing.drat"),
        (None, TypeError, "with_proof=True"),
        ([[1], []], TypeError, "line 1 of the proof must be a str, not list"),
    ]:
        with pytest.raises(error, match=message):
            toughnut.check(CLAUSES[:3], proof)


@pytest.mark.parametrize("call", [toughnut.certify, lambda formula: toughnut.check(formula, PROOF)])
def test_invalid_formula_is_rejected(call):
    with_bound = CNFPlus()
    with_bound.extend([[1], [2]])
    with_bound.append([[1, 2], 1], is_atmost=True)
    for formula, error, message in [
        ([[1], [2, 0]], toughnut.Error, "clause 2 has 0"),
        ([[2**31]], toughnut.Error, "clause 1 has a variable past 2147483647"),
        ([[-(2**31)]], toughnut.Error, "past 2147483647"),
        ([[10**5000]], toughnut.Error, "past 2147483647"),
        ([[1.0]], TypeError, "each literal of clause 1 must be an integer, not float"),
        ([[True]], TypeError, "not bool"),
        ([1, 2], TypeError, "clause 1 must be a list of integers, not int"),
        ([b"1 0"], TypeError, "not bytes"),
        (None, TypeError, "the formula must be"),
        (WCNF(), TypeError, "not WCNF"),
        (with_bound, TypeError, "clause 3"),
        ((1 // 0 for _ in "x"), ZeroDivisionError, "by zero"),
        ("p cnf 1 1\nz 0\n", toughnut.Error, "^formula.*line 2"),
        ("missing.cnf", toughnut.Error, "cannot read missing.cnf"),
    ]:
        with pytest.raises(error, match=message):
            call(formula)


def test_verdict_reflects_modified_clauses():
    formula = toughnut.encode("mchess:4")
    proof = generate_proof(formula)
    formula.clauses[:] = [clause for clause in formula.clauses if clause[0] < 0]
    assert not toughnut.check(formula, proof)
    certificate = toughnut.certify(formula)
    assert (certificate.verified, certificate.status, certificate.board) == (True, "sat", None)


def test_certify_gives_the_answer_with_its_model_and_board():
    unsat_result = toughnut.certify("mchess:30")
    assert (unsat_result.verified, unsat_result.status, unsat_result.model) == (True, "unsat", None)
    formula = toughnut.encode("coins:8x13")
    for solver in ["auto", "kissat-builtin", "cadical", "splr", "varisat"]:
        certificate = toughnut.certify(formula, solver=solver)
        assert certificate and certificate.status == "sat"
        assert all(set(clause) & set(certificate.model) for clause in formula.clauses)
        assert certificate.board == formula.decode(certificate.model)
    assert pickle.loads(pickle.dumps(certificate)) == certificate


def test_wrong_answer_or_timeout_is_not_verified():
    script = Path("wrong-solver").absolute()
    script.write_text("#!/bin/sh\necho 0 > \"$2\"; echo 's UNSATISFIABLE'; exit 20\n")
    script.chmod(0o755)
    result = toughnut.certify("domino:4x4", solver=f"{script} {{cnf}} {{proof}}")
    assert not result and result.status == "unknown" and "rejected" in result.reason
    result = toughnut.certify("mchess:20", solver="cadical", timeout=0.1)
    assert not result and result.status == "unknown" and "time" in result.reason
    for timeout in [-1, float("nan"), 1e300]:
        with pytest.raises(toughnut.Error, match="not a time limit"):
            toughnut.certify("mchess:4", timeout=timeout)
    with pytest.raises(toughnut.Error, match="cadical"):
        toughnut.certify("mchess:4", solver="cadicl")


def test_bounds_with_a_gap_need_a_keyword(tmp_path: Path) -> None:
    problem = tmp_path / "min.opb"
    problem.write_text("min: +1 x1 +1 x2 ;\n+1 x1 +1 x2 >= 1 ;\n")

    def make_proof(bounds: str) -> list[str]:
        header, footer = "pseudo-Boolean proof version 3.0", "end pseudo-Boolean proof ;"
        return [header, "output NONE ;", f"conclusion BOUNDS {bounds} ;", footer]

    assert not toughnut.check(problem, make_proof("0 INF"))
    assert toughnut.check(problem, make_proof("0 INF"), allow_gap=True)
    assert not toughnut.check(problem, make_proof("-2 -2 : x1 x2"))
    assert toughnut.check(problem, make_proof("-2 -2 : x1 x2"), maximise=True)
