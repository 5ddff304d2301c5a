"""hot=true and threads=true."""

import json

import pytest
from helpers.jmh import JAR, OLDEST, QUICK_START, class_path, jmh, needs_java
from helpers.profiles import assert_three_to_one
from helpers.programs import perfwrap

pytestmark = needs_java


def test_hot_names_inlined_java_methods_and_leaves_out_set_up(ordinary_user):
    home = ordinary_user.home
    jars = [ordinary_user.copy(jar) for jar in [*class_path(), JAR]]
    # A fixed amount of work gives as many samples on a busy machine as on an idle one, and
    # -Xbatch compiles a method after as many calls.
    arguments = ["split", "-f", 2, "-bm", "ss", "-wbs", 4000, "-bs", 6000]
    options = "events=task-clock;hot=true;output=all.json"
    run = jmh(home, options, *arguments, jars=jars, flags=["-Xbatch"], **ordinary_user.options)
    hot = json.loads(perfwrap("hot", home / "all.json", "--format", "json", "--top", 1000).stdout)
    counts = {row["sym"]: row["samples"] for row in hot["rows"]}
    larger, smaller = counts["known.Cycles.threeParts"], counts["known.Cycles.onePart"]
    assert_three_to_one(larger, smaller, larger + smaller)
    assert not any("inSetup" in name for name in counts)
    assert run.printed.count("known.Cycles.threeParts") == 1
    stacks = perfwrap("hot", home / "all.json", "--format", "folded").stdout.splitlines()
    heaviest = max(stacks, key=lambda line: int(line.split()[-1]))
    assert "Interpreter;" in heaviest and ";known.Cycles.threeParts " in heaviest


def test_a_lambda_has_one_name_in_every_fork(tmp_path):
    arguments = ["throughLambda", "-bm", "ss", "-wbs", 3000, "-bs", 2000]
    flags = [*QUICK_START, "-Xbatch", "-XX:-Inline", "-XX:CompileThresholdScaling=1"]
    jmh(tmp_path, "events=task-clock;hot=true;output=all.json", *arguments, flags=flags)
    stacks = perfwrap("hot", tmp_path / "all.json", "--format", "folded").stdout
    assert ";known.Cycles$$Lambda.applyAsLong;" in stacks


def test_threads_shows_the_workers_inside_the_measured_loops(tmp_path):
    options = "events=task-clock;threads=true;output=all.json"
    run = jmh(tmp_path, options, "split", "-t", 2, "-r", "200ms", version=OLDEST)
    assert 'Secondary result "known.Cycles.split:threads"' in run.printed
    table = json.loads(perfwrap("threads", tmp_path / "all.json", "--format", "json").stdout)
    workers = table["threads"][:2]
    cpu_ns = json.loads((tmp_path / "all.json").read_text())["benchmarks"][0]["metrics"][
        "task-clock"
    ]
    assert sum(each["running_ns"] for each in workers) == pytest.approx(cpu_ns["total"], rel=0.1)
