"""`encode`, `decode` and `count`, against the command line, PySAT and definitions."""

import gc
import math
import pickle
from itertools import pairwise
from xml.etree import ElementTree

import numpy
import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import toughnut


def find_model(formula):
    with Solver("cadical195", bootstrap_with=formula.clauses) as solver:
        assert solver.solve()
        return solver.get_model()


def solve_spec(spec):
    formula = toughnut.encode(spec)
    return formula.decode(find_model(formula))


@pytest.mark.parametrize("spec", ["mchess:6", "coins:5x7,at-most=9,shuffle=2", "pigeons:4"])
def test_clauses_and_names_are_those_of_gen(spec, run):
    formula, text = toughnut.encode(spec), run("gen", spec, "--names")
    expected = CNF(from_string=text)
    assert formula.clauses == expected.clauses and gc.isenabled()
    assert list(formula.names) == list(range(1, expected.nv + 1))
    assert all(f" {variable} {name}\n" in text for variable, name in formula.names.items())


def test_native_xors_come_as_clauses_whose_variables_have_names():
    formula = toughnut.encode("tseitin:8,degree=5,xor=native")
    assert {abs(literal) for clause in formula.clauses for literal in clause} == set(formula.names)
    with Solver("glucose4", bootstrap_with=formula.clauses, with_proof=True) as solver:
        assert not solver.solve()
        assert toughnut.check(formula, solver.get_proof()).verified


@pytest.mark.parametrize("keys", ["", ",shuffle=3", ",xor=native"])
def test_decoded_coins_meet_the_definition(keys):
    coins = set(solve_spec(f"coins:7x10{keys}").solution)
    for row in range(1, 8):
        for col in range(1, 11):
            neighbours = {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)}
            assert len(neighbours & coins) % 2 == (row + col) % 2


def test_tilings_tours_and_matchings_are_plain_data():
    assert solve_spec("domino:2x2,remove=r1c1+r1c2").solution == [[(2, 1), (2, 2)]]
    bricks = solve_spec("tile:2x2x2,piece=1x1x2").solution
    assert len({cell for brick in bricks for cell in brick if len(cell) == 3}) == 8
    tour = solve_spec("tour:3x4,from=r1c1").solution
    assert tour[0] == (1, 1) and len(set(tour)) == 12
    assert all(math.dist(a, b) == 1 for a, b in pairwise(tour))
    assert sorted(left for left, _ in solve_spec("matching:3x3").solution) == [1, 2, 3]


def test_boards_render_as_text_and_svg(run, tmp_path):
    board = solve_spec("domino:4x4")
    (tmp_path / "board.txt").write_text(str(board))
    assert "s VERIFIED" in run("check", "domino:4x4", "--solution", "board.txt")
    for item in [board, toughnut.encode("mchess:4"), toughnut.certify("coins:3x4")]:
        assert ElementTree.fromstring(item._repr_svg_()).tag.endswith("svg")
    assert toughnut.encode("pigeons:3")._repr_svg_() is None
    assert pickle.loads(pickle.dumps(board)) == board


def test_decode_accepts_integer_iterables_and_rejects_invalid_models():
    formula = toughnut.encode("domino:2x3")
    model = find_model(formula)
    for variant in [numpy.array(model), iter(model), set(model)]:
        assert formula.decode(variant) == formula.decode(model)
    for invalid_model, error, message in [
        ([], toughnut.Error, "does not satisfy clause"),
        ([-literal for literal in model], toughnut.Error, "does not satisfy clause"),
        ([*model, -model[0]], toughnut.Error, "both true and false"),
        ([*model, 0], toughnut.Error, "the model has 0"),
        (None, TypeError, "the model must be a list of integers, not NoneType"),
        ([literal > 0 for literal in model], TypeError, "not bool"),
        ({1: False}, TypeError, "not dict"),
    ]:
        with pytest.raises(error, match=message):
            formula.decode(invalid_model)


def test_counts_are_exact_at_any_length():
    assert toughnut.count("domino:8x8") == 12988816
    assert toughnut.count("mchess:8") == 0
    # This has more digits than Python reads from text.
    assert toughnut.count("coins:130,free=16900") == 2**16900
    with pytest.raises(toughnut.Error, match="too expensive"):
        toughnut.count("domino:1100")


@pytest.mark.parametrize("call", [toughnut.encode, toughnut.count])
def test_invalid_spec_raises_library_error(call):
    for spec, error, message in [
        ("mches:8", toughnut.Error, "mchess"),
        ("mchess:4..6", toughnut.Error, "3 instances"),
        ("mchess:99999999", toughnut.Error, "25"),
        (b"mchess:8", TypeError, "must be a str"),
    ]:
        with pytest.raises(error, match=message):
            call(spec)
