"""Problems stated in Python or read from files, against brute force."""

import gzip
import itertools
import operator
import random
from pathlib import Path

import pytest
from pysat.solvers import Solver

import toughnut

RELATIONS = {"at_most": operator.le, "at_least": operator.ge, "exactly": operator.eq}


def create_problem(count):
    problem = toughnut.Constraints()
    return problem, [problem.variable(f"v{i}") for i in range(count)]


def all_assignments(count):
    return itertools.product(*[(v, -v) for v in range(1, count + 1)])


def sum_true(literals, weights, model):
    return sum(w for literal, w in zip(literals, weights, strict=True) if literal in model)


def generate_problem(seed):
    """A problem on five variables, in which literals may repeat, and its models."""
    rng, (problem, x), models = random.Random(seed), create_problem(5), list(all_assignments(5))
    for kind in rng.choices(["clause", "xor", *RELATIONS], k=2):
        literals = [rng.choice(x) * rng.choice([1, -1]) for _ in range(rng.randint(0, 7))]
        ones = [1] * len(literals)
        weights = rng.choice([None, [rng.randint(-3, 9) for _ in literals]])
        bound, odd = rng.randint(-1, max(0, sum(weights or ones)) + 1), rng.random() < 0.5
        if kind == "clause":
            problem.clause(literals)
            models = [m for m in models if sum_true(literals, ones, m)]
        elif kind == "xor":
            problem.xor(literals, odd=odd)
            models = [m for m in models if sum_true(literals, ones, m) % 2 == odd]
        else:
            getattr(problem, kind)(literals, bound, weights=weights)
            relation = RELATIONS[kind]
            models = [m for m in models if relation(sum_true(literals, weights or ones, m), bound)]
    return problem, models


def enumerate_models(formula, count):
    with Solver("glucose4") as solver:
        for clause in formula.clauses:
            solver.add_clause(clause)
        return [m for m in all_assignments(count) if solver.solve(assumptions=m)]


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"card": "modulo", "pb": "bdd", "xor": "tree"},
        {"card": "sorter", "pb": "gte", "xor": "native"},
        {"card": "adder", "pb": "adder", "amo": "ladder"},
        {"card": "sequential", "pb": "watchdog", "cut": 3},
    ],
)
def test_the_clauses_have_the_models_of_the_constraints(keys):
    for seed in range(150):
        problem, models = generate_problem(seed)
        assert enumerate_models(toughnut.encode(problem, **keys), 5) == models, seed


def test_certify_agrees_with_brute_force():
    for seed in range(25):
        problem, models = generate_problem(seed)
        result = toughnut.certify(problem)
        assert result.verified, (seed, result.reason)
        assert tuple(result.model) in models if models else result.status == "unsat", seed


@pytest.mark.parametrize("select", [min, max])
def test_optimise_agrees_with_brute_force(select):
    for seed in range(60):
        (problem, models), rng = generate_problem(seed), random.Random(-seed)
        objective = [1, -2, 3, 4, -5, 2], [rng.randint(-4, 9) for _ in range(6)]
        problem.minimise(*objective)
        result = toughnut.optimise(problem, maximise=select is max)
        cost = select((sum_true(*objective, m) for m in models), default=None)
        assert (result.cost, result.bound, result.verified) == (cost, cost, True), seed
        assert (result.optimal, result.infeasible) == (bool(models), not models), seed
        if models:
            assert tuple(result.model) in models, seed
            assert sum_true(*objective, result.model) == cost, seed


def test_optimise_takes_a_spec_or_a_file():
    result = toughnut.optimise("mchess:6", timeout=600)
    assert (result.cost, result.optimal, len(result.board.solution)) == (2, True, 16)
    Path("a.wcnf").write_text("h 1 2 0\n3 -1 0\n4 -2 0\n2 -1 2 0\n")
    result = toughnut.optimise(Path("a.wcnf"))
    assert (result.cost, result.model, result.board) == (4, [-1, 2], None)
    with pytest.raises(toughnut.Error, match="no objective"):
        toughnut.optimise(toughnut.Constraints())


def test_a_formula_keeps_its_names_and_ignores_later_constraints():
    problem, x = create_problem(9)
    problem.variable()
    problem.clause(problem.variable(name) for name in "ab")
    problem.at_most(x, 4)
    formula = toughnut.encode(problem, card="modulo")
    assert [formula.names[v] for v in (1, 10, 11, 12)] == ["v0", "x10", "a", "b"]
    assert formula.clauses != toughnut.encode(problem).clauses
    problem.at_least(x, 5)
    assert (toughnut.certify(formula).status, toughnut.certify(problem).status) == ("sat", "unsat")


def test_the_objective_is_bounded_only_on_request():
    problem, x = create_problem(3)
    problem.minimise(x, weights=range(1, 4))
    assert len(enumerate_models(toughnut.encode(problem), 3)) == 8
    expected = [m for m in all_assignments(3) if sum_true(x, [1, 2, 3], m) <= 3]
    assert enumerate_models(toughnut.encode(problem, cost_at_most=3), 3) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a,b.opb", "+1 x1 +2 x2 >= 1 ;\n"),
        ("a.knf", "p knf 2 1\nk 1 1 2 0\n"),
        ("a.wcnf", "h 1 2 0\n3 -1 -2 0\n"),
        ("a.cnf", "p cnf 2 1\n1 2 0\n"),
    ],
)
def test_constraints_can_be_added_to_a_loaded_file(name, text):
    path = Path(name + ".gz")
    path.write_bytes(gzip.compress(text.encode()))
    problem = toughnut.constraints(path)
    assert problem.variables == 2
    new_variable = problem.variable()
    problem.clause([-1])
    problem.clause([new_variable])
    assert {-1, 2, new_variable} <= set(toughnut.certify(problem).model)


def test_a_soft_clause_keeps_its_meaning_when_the_problem_grows():
    Path("a.wcnf").write_text("3 1 2 0\n")
    problem = toughnut.constraints("a.wcnf")
    assert problem.variable() == 4
    expected = [m for m in all_assignments(3) if (3 in m) == (m[:2] == (-1, -2))]
    assert enumerate_models(toughnut.encode(problem), 3) == expected


def test_a_spec_keeps_its_answer_and_names():
    assert toughnut.certify(toughnut.constraints("mchess:4")).status == "unsat"
    problem = toughnut.constraints("pigeons:3")
    assert toughnut.encode(problem, amo="pairwise").names == toughnut.encode("pigeons:3").names
    assert toughnut.encode("pigeons:3", amo="ladder").spec == "pigeons:3,amo=ladder"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: p.clause([1, 0]), ValueError, "not a literal"),
        (lambda p: p.clause([-3]), ValueError, "highest variable is 2"),
        (lambda p: p.xor([-(2**31)]), ValueError, "variable past"),
        (lambda p: p.minimise([2**70]), ValueError, "variable past"),
        (lambda p: p.at_most([1, 2], 1, [1]), ValueError, "as many weights"),
        (lambda p: p.at_most([1, 2], 1, [2**63, -1]), ValueError, "too large"),
        (lambda p: p.at_most([1], 1, [-(2**127)]), ValueError, "each weight"),
        (lambda p: p.at_least([1], 2**200), ValueError, "the bound"),
        (lambda p: p.at_least([1], 1, [0.5]), TypeError, "an integer"),
        (lambda p: p.at_least([1], 1, {1: 5}), TypeError, "not dict"),
        (lambda p: toughnut.encode(p, card="all"), ValueError, "several"),
        (lambda p: toughnut.encode(p, cost_at_most=1), ValueError, "objective"),
        (lambda _: toughnut.constraints("pigeons:3,amo=ladder"), ValueError, "to encode"),
        (lambda _: toughnut.constraints("missing.opb"), toughnut.Error, "missing.opb"),
    ],
)
def test_invalid_input_is_rejected_without_side_effects(call, error, message):
    problem, _ = create_problem(2)
    with pytest.raises(error, match=message):
        call(problem)
    assert (problem.variables, toughnut.encode(problem).clauses) == (2, [])
