"""End-to-end tests of the wheel: the command line, the example and the manual."""

import csv
import itertools
import re
import runpy
from pathlib import Path

import pandas
import pytest

import toughnut

ROOT = Path(__file__).absolute().parents[2]


def test_example_script_runs(capsys, run):
    results = runpy.run_path(ROOT / "python/examples/fewest_coins.py")
    [census] = csv.DictReader(run("census", "coins:9x9,odd=red").splitlines())
    assert results["coins"] == int(census["min_coins"])
    assert results["verdict"].verified
    assert len(results["runs"]) == 10 and results["runs"].verified.all()
    assert "totalizer" in capsys.readouterr().out


def test_manual_code_blocks_run(run):
    run("bench", "mchess:4", "--solver", "cadical", "-o", "runs")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})  # noqa: S102


def test_the_command_generates_benchmarks_reports_and_checks(run):
    assert run("--version").split() == ["toughnut", toughnut.__version__]
    run("gen", "mchess:4..6/2", "-o", "family", "--compress", "xz")
    run("bench", "family", "--solver", "cadical,structural", "-o", "runs")
    assert "structural" in run("report", "runs") and Path("runs/report.html").exists()
    run("solve", "mchess:6", "--proof", "proof.drat", status=20)
    assert "s VERIFIED" in run("check", "mchess:6", "proof.drat")

    runs = pandas.DataFrame(toughnut.records(Path("runs")))
    expected = pandas.read_csv("runs/runs.csv", dtype={"size": str})
    assert len(runs) == 4 and list(runs) == list(expected)
    pandas.testing.assert_frame_equal(
        runs.dropna(axis=1), expected.dropna(axis=1), check_dtype=False
    )


def test_wheel_bundles_dependency_licences():
    notices = Path(toughnut.__file__).with_name("third-party")
    assert re.search(r"^splr .*MPL-2.0", (notices / "LIST").read_text(), re.MULTILINE)
    [licence] = notices.glob("splr-*/LICENSE")
    assert re.search(r"Mozilla\s+Public\s+License", licence.read_text())


def test_records_of_the_first_release_load():
    directories = [path.parent for path in (ROOT / "tests/stored").rglob("results.jsonl")]
    assert directories and all(toughnut.records(directory) for directory in directories)
    with pytest.raises(toughnut.Error, match="missing"):
        toughnut.records("missing")


def test_a_campaign_is_run_and_reported_from_python(run):
    specs = toughnut.expand("mchess:4..6/2,amo=pairwise+ladder")
    assert sorted(specs) == ["mchess:4", "mchess:4,amo=ladder", "mchess:6", "mchess:6,amo=ladder"]
    report = toughnut.bench(specs, {"mine": "cadical"}, "runs", seeds=range(2), timeout=30)
    assert report.ranking[0]["solved"] == 8 and report.page.exists() and not report.failed
    second_report = toughnut.report("runs", by=["amo"], score="clauses")
    sizes = [len(toughnut.encode(spec).clauses) for spec in specs if "ladder" in spec]
    assert second_report.ranking[0]["score"] == sum(sizes) / 2
    assert toughnut.bench(
        "coins:3x4", "sh -c 'echo s UNSAT' {cnf}", "x", fail_on="crash,unverified"
    ).failed
    with pytest.raises(toughnut.Error, match="did you mean `amo`"):
        toughnut.bench(specs, ["splr"], "other", by="ammo")


def test_a_seed_reaches_the_solver():
    solver = "sh -c 'echo s SATISFIABLE; echo v $1 0' {cnf} {seed}"
    assert toughnut.certify([[1, 2]], solver=solver, seed=2).model[-1] == 2


def test_a_function_is_an_encoder_in_a_campaign(run):
    def encode_subsets(literals, weights, bound, top):
        return itertools.combinations(literals, len(literals) - bound + 1)

    def raise_error(literals, weights, bound, top):
        raise ValueError("no idea")

    def run_campaign(function, directory):
        options = {"with_": "amo=pairwise+mine", "by": "amo", "seeds": range(1), "timeout": 30}
        return toughnut.bench(
            "pigeons:3", "cadical", directory, encoders={"mine": function}, **options
        )

    # Four pigeons need a hole, and each of three holes excludes six pairs.
    rows = [row for row in run_campaign(encode_subsets, "runs").ranking if not row["virtual"]]
    assert [(row["group"], row["solved"], row["clauses"]) for row in rows] == [
        ("mine", 1, 22),
        ("pairwise", 1, 22),
    ]
    assert not run_campaign(encode_subsets, "runs").failed and len(toughnut.records("runs")) == 2
    with pytest.raises(toughnut.Error, match="encoder mine has changed"):
        run_campaign(raise_error, "runs")
    with pytest.raises(toughnut.Error, match="`mine` failed with ValueError: no idea"):
        run_campaign(raise_error, "other")


def test_confirmed_answers_are_ranked_as_pairs():
    solvers = {"claims": "sh -c 'exit 20' {cnf}", "again": "sh -c 'exit 20' {cnf}"}
    report = toughnut.bench(
        "mchess:4,amo=pairwise+ladder", solvers, "runs", verify_with="cadical", by=["solver", "amo"]
    )
    pairs = [row for row in report.ranking if not row["virtual"]]
    assert [(row["solved"], row["confirmed"]) for row in pairs] == [(1, 1)] * 4


def test_curate_returns_the_selected_entries():
    entries = toughnut.curate("domino:2..5", "set", between="0..60", count=2)
    assert sorted(entry["verified"]["answer"] for entry in entries) == ["sat", "unsat"]
    with pytest.raises(toughnut.Error, match="only 0 took"):
        toughnut.curate("domino:2", "none", between="50..60")
