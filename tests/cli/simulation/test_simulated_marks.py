"""Marks under --simulate, against instructions that are known by construction."""

import os

import pytest
from helpers.programs import ROOT, run
from helpers.reading import benchmark, counted, totals, warned
from helpers.simulating import SIMULATED, SLACK, UNIT, assert_units

both_starts = pytest.mark.parametrize("wrapped", [False, True], ids=["direct", "wrapped"])
both_scopes = pytest.mark.parametrize("scope", ["--scope=tree", "--scope=thread"])


def per_op(result, name=None):
    return counted(result, "instructions", name)["per_op"]


@both_starts
def test_a_loop_and_an_empty_window(simulate, wrapped):
    result = simulate("plain", 3000, wrapped=wrapped)
    assert_units(result, "loop", 9000, 3)
    assert_units(result, "empty", 0, 3)
    metrics = benchmark(result, "loop")["metrics"]
    assert list(metrics) == ["time", "instructions"]
    assert metrics["instructions"]["source"] == "simulated"
    assert "Valgrind" in metrics["time"]["reason"] and "total" not in metrics["time"]
    assert {result["runs"][0].get(key) for key in ("wall_ns", "max_rss_bytes")} == {None}
    assert result["complete"] and result["warnings"] == []


@pytest.mark.parametrize("flags", [["-static"], ["-static", "-s"]])
def test_a_static_program(simulate, measure, tmp_path, flags):
    source = ROOT / "tests/workloads/simulated.c"
    archive = SIMULATED.parents[2] / "libperfwrap.a"
    flags = ["-O2", "-D_GNU_SOURCE", "-DPERFWRAP_LINKED", f"-I{ROOT}/agent", "-pthread", *flags]
    run("cc", source, archive, *flags, "-o", tmp_path / "static")
    result = measure("--simulate", "--", tmp_path / "static", "plain", 3000)
    assert_units(result, "loop", 9000, 3)
    assert_units(result, "empty", 0, 3)


def test_environment_and_folder_change_nothing(simulate, tmp_path):
    found = set()
    for size in range(5):
        environment = {**os.environ, "PADDING": "x" * 37 * size**3}
        result = simulate("filling", 4096, env=environment, cwd=tmp_path if size % 2 else "/")
        found.add(totals(result)["instructions"])
    (only,) = found
    assert only < 1000, "a string instruction counts once for each byte"


@both_scopes
def test_nesting_pauses_warm_up_and_discards(simulate, scope):
    result = simulate("kinds", 0, scope)
    assert_units(result, "outer", 50, 1, windows=3)
    assert_units(result, "inner", 20, 1)
    assert_units(result, "while paused", 13, 1)
    assert_units(result, "progress", 6, 3, windows=1)


@both_starts
@pytest.mark.parametrize("scenario", ["many", "many-then-vanish", "many-then-exec"])
def test_many_windows_keep_their_counts_and_operations(simulate, scenario, wrapped):
    result = simulate(scenario, 5000, wrapped=wrapped)
    assert_units(result, "many", 5000, 5000)
    assert result["warnings"] == []


@both_scopes
def test_another_window_ends_a_row_of_many(simulate, scope):
    result = simulate("many-then-other", 1000, scope)
    assert_units(result, "many", 2000, 2000)
    assert_units(result, "other", 9, 1)


def test_a_discard_among_many_leaves_the_cost_per_operation(simulate):
    result = simulate("many-discarding", 2000)
    assert 0 <= per_op(result) - UNIT <= SLACK
    assert 0.95 * 1998 <= benchmark(result)["ops"] <= 1998
    assert warned(result, "left out with their operations") == (benchmark(result)["ops"] < 1998)


@both_scopes
def test_a_thread_that_ends_among_many_windows_leaves_the_next_one_counting(simulate, scope):
    assert_units(simulate("threads-in-turn", 400, scope), "many", 1200, 1200)


@both_scopes
def test_signal_handlers_between_many_windows_are_not_counted(simulate, scope):
    assert_units(simulate("many-with-signals", 600, scope), "many", 600, 600)


def test_skipped_windows_are_never_merged_with_counted_ones(simulate):
    assert_units(simulate("many-warming", 1400, "--skip=700"), "many", 700, 700)


@both_scopes
def test_many_pauses(simulate, scope):
    result = simulate("pausing", 20000, scope)
    assert_units(result, "pausing", 20000, 20000)
    assert_units(result, "while paused", 50, 1)


def test_many_windows_in_a_signal_handler(simulate):
    assert_units(simulate("in-handler", 400, wrapped=True), "handler", 400, 400)


def test_a_first_window_in_a_signal_handler_gets_its_remedy(simulate):
    result = simulate("in-handler", 2, status=None)
    assert result["complete"] != warned(result, "signal handler")


@both_starts
def test_the_tree_has_its_workers_and_not_those_between_windows(simulate, wrapped):
    result = simulate("delegating", 300, wrapped=wrapped)
    assert benchmark(result)["ops"] == 300
    assert per_op(result) == pytest.approx(300 * UNIT, rel=0.03)


def test_thread_scope_leaves_workers_out(simulate):
    result = simulate("delegating", 2, "--scope=thread")
    assert per_op(result) < 30 * UNIT
    assert totals(result)["other-threads"] == "unsupported"


def test_each_thread_counts_its_own_windows(simulate):
    assert_units(simulate("threads", 1000, "--scope=thread"), "threads", 30000, 3000)


@both_starts
def test_threads_after_the_last_window_are_not_charged_to_it(simulate, wrapped):
    result = simulate("many-then-threads", 1000, wrapped=wrapped)
    assert 0 <= per_op(result) - UNIT <= SLACK


@both_starts
def test_children_count_in_their_parents_window_and_make_their_own(simulate, wrapped):
    result = simulate("children", 500, wrapped=wrapped)
    assert per_op(result, "fork") == pytest.approx(30000 * UNIT, rel=0.001)
    assert per_op(result, "spawn") == pytest.approx(30000 * UNIT, rel=0.02)
    assert_units(result, "many", 500, 500)


def test_a_child_that_was_not_simulated_makes_an_estimate(simulate):
    result = simulate("stale-environment", 0)
    spawn = benchmark(result, "spawn")["metrics"]["instructions"]
    assert spawn["status"] == "estimated" and "child process" in spawn["reason"]
    assert_units(result, "alone", 5, 1)


def test_a_process_beside_the_marking_one_makes_an_estimate(simulate, measure):
    script = f"sleep 60 & '{SIMULATED}' plain 10; kill $!; wait"
    metric = benchmark(measure("--simulate", "--", "sh", "-c", script), "loop")["metrics"]
    assert metric["instructions"]["status"] == "estimated"


def test_a_crash_keeps_the_closed_windows(simulate):
    result = simulate("many-then-crash", 1000, status=139)
    assert_units(result, "many", 1000, 1000)
    assert warned(result, "signal 11 (SIGSEGV) in ") and not result["complete"]


def test_an_unknown_instruction_gets_its_remedy(simulate):
    result = simulate("unknown-instruction", 0, status=132)
    assert_units(result, "before", 5, 1)
    assert warned(result, "unknown_instruction") and warned(result, "-march=x86-64-v3")


def test_caches_and_branches(simulate):
    result = simulate("lines", 3, "-d")

    def cost(name, event):
        return pytest.approx(counted(result, event, name)["per_op"], abs=0.01)

    for event in ("L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "branches"):
        assert cost("warm", event) == 1
    assert (cost("cold", "LLC-load-misses"), cost("warm", "LLC-load-misses")) == (1, 0)
    assert (cost("warm", "L1-dcache-stores"), cost("warm", "branch-misses")) == (0, 0)


def test_named_events_join_the_instructions(simulate):
    result = simulate("plain", 10, "-e", "branch-instructions,cycles,page-faults,instructions:k")
    found = totals(result, "loop")
    assert found.pop("branch-instructions") == pytest.approx(15000, abs=30)
    assert found.pop("instructions") == pytest.approx(30000, abs=3 * SLACK)
    assert set(found.values()) == {"unsupported"}
