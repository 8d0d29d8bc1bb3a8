"""User-defined families."""

import toughnut

FAMILY = {"unit": r"printf '+1 x1 >= %s ;\n' {n}"}


def test_family_keyword_defines_specs(tmp_path):
    assert toughnut.expand("unit:1..2", family=FAMILY) == ["unit:1", "unit:2"]
    assert toughnut.encode("unit:1", family=FAMILY).clauses == [[1]]
    assert toughnut.certify("unit:2", family=FAMILY).status == "unsat"
    toughnut.bench("unit:1..2", "cadical", tmp_path, family=FAMILY)
    assert [run["answer"] for run in toughnut.records(tmp_path)] == ["sat", "unsat"]
