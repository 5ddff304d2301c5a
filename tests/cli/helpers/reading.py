"""Loads the results that perfwrap writes, and looks things up in them."""

import functools
import json
from pathlib import Path

import jsonschema

from helpers.programs import GETPPID, ROOT


@functools.cache
def validator():
    schema = json.loads((ROOT / "schema/result.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


def parse_result(text):
    """Every result that a test looks at passes through here, and so through the schema."""
    result = json.loads(text)
    validator().validate(result)
    return result


def load_result(path):
    return parse_result(Path(path).read_text())


def benchmark(result, name=None):
    """The benchmark of that name, or the only one."""
    found = [each for each in result["benchmarks"] if name in (None, each["name"])]
    assert len(found) == 1, ([each["name"] for each in result["benchmarks"]], result["warnings"])
    return found[0]


def counted(result, event, name=None):
    """A benchmark's metric, which must have been counted exactly."""
    metric = benchmark(result, name)["metrics"][event]
    assert metric["status"] == "counted", metric
    return metric


def warned(result, words):
    return any(words in warning for warning in result["warnings"])


def totals(result, name=None):
    """Each metric's total, or its status where it has none."""
    metrics = benchmark(result, name)["metrics"]
    return {key: metric.get("total", metric["status"]) for key, metric in metrics.items()}


def calls_per_op(result):
    """Each marked benchmark's getppid calls, by its name and the values of its parameters."""
    found = {}
    for each in result["benchmarks"]:
        metric = each["metrics"][GETPPID]
        assert (each["edges"], metric["status"]) == ("marked", "counted"), (
            each,
            result["warnings"],
        )
        found[" ".join([each["name"], *each["params"].values()])] = metric["per_op"]
    return found


def edges(result):
    return [each["edges"] for each in result["benchmarks"]]
