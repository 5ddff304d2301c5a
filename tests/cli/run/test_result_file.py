"""The JSON result: its schema, and that a file of an earlier release opens whole."""

import jsonschema
import pytest
from helpers.programs import ROOT, perfwrap
from helpers.reading import benchmark, load_result, parse_result, validator
from helpers.report import export
from helpers.results import bench, metric, result, run_entry

VERSION_1 = ROOT / "tests/results/version-1.json"


def assert_kept(old, new, path=""):
    """Fields may have been added, and figures that are worked out again may round otherwise."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{path}/{key}"
            assert_kept(value, new[key], f"{path}/{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), path
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{path}/{index}")
    else:
        assert new == (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old), path


def test_a_stored_version_1_result_opens_whole():
    stored = load_result(VERSION_1)
    assert benchmark(stored)["metrics"]["page-faults"]["per_op"] == 2
    assert_kept(stored, parse_result(perfwrap("report", VERSION_1, "-o", "-").stdout))


def test_optional_fields_appear_only_where_they_apply():
    scaled = metric("cycles", [[3, 3]], status="estimated", running=0.5, filtered=2)
    scaled.update(total=61, per_op=3.05, run_totals=[61])
    late = bench("late", {"cycles": scaled}, run_indexes=[2])
    made = result(
        bench("plain"),
        late,
        runs=[run_entry(), run_entry(), run_entry(exit_code=None, signal=9)],
        rank=3,
    )
    written = parse_result(export(made, "json"))
    assert_kept(made, written)
    plain = benchmark(written, "plain")
    assert set(plain) == set(made["benchmarks"][0])
    assert set(plain["metrics"]["faults"]) == {*metric("e", [[1]]), "ci", "per_second"}
    assert set(plain["metrics"]["cycles"]) == {"status", "reason"}


def test_lists_of_numbers_stay_on_one_line_with_their_shortest_digits():
    text = export(result(bench("b", {"e": metric("e", [[0.1, 2.0]])})), "json")
    assert '"samples": [[0.1, 2]],\n' in text


def test_bytes_that_are_not_utf8_are_replaced(measure):
    made = measure("--name", "a\udcffb", "--label", "k\udcc3=\udcff", "--", "true")
    assert (benchmark(made)["name"], made["labels"]) == ("a\ufffdb", {"k\ufffd": "\ufffd"})


@pytest.mark.parametrize(
    "wrong",
    [
        {"status": "denied"},
        {"status": "unsupported", "reason": "none here", "per_op": 0},
        {"status": "counted"},
        {**metric("e", [[1]]), "per_op": None},
        {**metric("e", [[1]]), "ops": 0, "per_op": 0},
    ],
)
def test_the_schema_refuses_a_missing_value_that_looks_like_a_number(wrong):
    made = result(bench("b", added_later=True), added_later=True)
    validator().validate(made)
    made["benchmarks"][0]["metrics"]["e"] = wrong
    assert not validator().is_valid(made)


def test_the_schema_is_valid_and_names_every_field_that_is_written(measure):
    def closed(schema):
        if not isinstance(schema, dict):
            return schema
        described = schema.get("type") == "object" and "properties" in schema
        inner = {key: closed(value) for key, value in schema.items()}
        return {"additionalProperties": False, **inner} if described else inner

    jsonschema.Draft202012Validator.check_schema(validator().schema)
    strict = jsonschema.Draft202012Validator(closed(validator().schema))
    strict.validate(measure("-v", "-r", "2", "--length", "10ms", "--", "sleep", "0.1"))
    assert not strict.is_valid(result(bench("b", added_later=True)))
