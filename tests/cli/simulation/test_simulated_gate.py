"""`compare` and `hot` on simulated runs."""

import json
import shlex

import pytest
from helpers.comparing import verdicts
from helpers.machine import need
from helpers.programs import PERFWRAP, ROOT, perfwrap, workload
from helpers.reading import counted
from helpers.results import UNSUPPORTED, bench, metric, result
from helpers.simulating import SIMULATED, UNIT

SOURCE = (ROOT / "tests/workloads/simulated.c").read_text().splitlines()
(GROWING_LINE,) = (i for i, text in enumerate(SOURCE, 1) if "the line that grows" in text)


def compare_parts(base, new, *options, status):
    need("valgrind")
    lines = [shlex.join([str(SIMULATED), "parts", str(units)]) for units in (base, new)]
    return perfwrap(
        "compare", "--simulate", "-c", lines[0], "-c", lines[1], *options, status=status
    )


@pytest.mark.parametrize("form", ["table", "markdown", "html", "json", "junit"])
def test_one_percent_fails_from_one_run_and_names_its_line(form):
    done = compare_parts(1, 2, "--hot", f"--format={form}", status=1)
    shown = " ".join(done.stdout.replace("\\", "").split())
    assert f"grew most: growing_part (+100 at simulated.c:{GROWING_LINE})" in shown
    assert done.stderr == ""


def test_equal_code_passes():
    comparison = json.loads(compare_parts(1, 1, "--format=json", status=0).stdout)
    (only,) = comparison["rows"]
    assert (only["change"], only["runs"], only["threshold"]) == (0, [1, 1], 0.005)


@pytest.mark.parametrize("scope", ["--scope=tree", "--scope=thread"])
def test_a_profile_has_just_the_counted_windows(simulate, tmp_path, scope):
    measured = simulate("parts", 3, "--hot", "-g", scope)
    hot = measured["benchmarks"][0]["hot"]
    assert hot["weight"] == counted(measured, "instructions")["total"]
    (tmp_path / "a.json").write_text(json.dumps(measured))
    folded = perfwrap("hot", "--format=folded", tmp_path / "a.json").stdout
    stacks = {
        line.split()[0].partition(";parts;")[2]: line.split()[1] for line in folded.splitlines()
    }
    assert int(stacks["steady_part"]) == pytest.approx(4 * 99 * UNIT, abs=40)
    assert int(stacks["growing_part"]) == pytest.approx(4 * 3 * UNIT, abs=40)


def test_a_profile_of_misses(simulate):
    hot = simulate("lines", 1, "--hot=l1d-load-misses")["benchmarks"][1]["hot"]
    assert hot["event"] == "L1-dcache-load-misses"
    assert hot["weight"] == pytest.approx(4096, abs=20)


def simulated(instructions, misses=100, **settings):
    metrics = {
        "instructions": metric("instructions", [instructions], 10, source="simulated"),
        "branch-misses": metric("branch-misses", [misses], 10, source="simulated"),
    }
    settings = {"engine": "callgrind-3.19.0", "code": "native", **settings}
    return result(bench("work", metrics), simulation=settings)


@pytest.mark.parametrize(
    ("code", "new", "options", "status"),
    [
        ("native", 1004, [], 0),
        ("native", 1006, [], 1),
        ("native", 1006, ["--threshold=2"], 0),
        ("managed", 1019, [], 0),
        ("managed", 1021, [], 1),
    ],
)
def test_thresholds(judge, code, new, options, status):
    judge(simulated(1000, code=code), simulated(new, code=code), *options, status=status)


def test_misses_gate_only_when_named(judge):
    assert verdicts(judge(simulated(1000), simulated(1000, 200)))["branch-misses"] == "regressed"
    judge(simulated(1000), simulated(1000, 200), "--metrics=branch-misses", status=1)


def test_simulated_counts_are_not_judged_against_hardware(judge):
    comparison = judge(result(bench("work", {"instructions": [1000]})), simulated(2000), status=2)
    assert {each["basis"] for each in comparison["rows"]} == {"none"}
    assert "only new is simulated" in comparison["stderr"]


def test_different_settings_draw_a_warning_and_different_machines_none(judge):
    base, new = simulated(1000, libc="glibc 2.36"), simulated(1000, libc="glibc 2.39")
    base["host"], new["host"] = {"cpu": "one"}, {"cpu": "another"}
    (warning,) = judge(base, new)["warnings"]
    assert "libc ('glibc 2.36' and 'glibc 2.39')" in warning


@pytest.mark.parametrize("command", [["--", "true"], ["doctor"]])
def test_a_machine_that_cannot_count_points_to_simulation(command):
    done = perfwrap(PERFWRAP, *command, program=workload("no_perf"), status=None)
    assert "--simulate counts instructions" in " ".join((done.stdout + done.stderr).split())


def test_so_does_a_comparison_without_instructions(tmp_path):
    side = result(bench("work", {"time": [1, 1, 1], "instructions": UNSUPPORTED}))
    (tmp_path / "a.json").write_text(json.dumps(side))
    assert "--simulate" in perfwrap("compare", tmp_path / "a.json", tmp_path / "a.json").stdout
