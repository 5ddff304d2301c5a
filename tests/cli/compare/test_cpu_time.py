"""CPU time stands in for a `time` that a busy machine leaves undecided."""

import pytest
from helpers.comparing import row, verdicts
from helpers.results import around, bench, result, run_entry


def side(time, cpu, queued=None):
    """time is each run's; the CPU time is steady. With queued, the rest is waiting for a CPU."""
    shares = [{"queued_share": 1 - cpu / each} if queued else {} for each in time]
    metrics = {"time": time, "task-clock": around(cpu, runs=len(time))}
    return result(bench("work", metrics), runs=[run_entry(**each) for each in shares])


def gating(comparison):
    return [each["metric"] for each in comparison["rows"] if each["gating"]]


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("options", [[], ["--metrics=time"], ["--threshold=time=8"]])
def test_ten_percent_more_cpu_time_fails(judge, queued, options):
    base, new = side(around(250, 0.5), 100, queued), side(around(260, 0.5), 110, queued)
    comparison = judge(base, new, *options, status=1)
    assert row(comparison, "time")["verdict"] == "inconclusive"
    assert "stands in for time" in row(comparison, "task-clock")["note"]
    assert gating(comparison) == ["task-clock"]


@pytest.mark.parametrize("option", ["--threshold=time=12", "--threshold=task-clock=12"])
def test_the_stand_in_has_a_threshold(judge, option):
    judge(side(around(250, 0.5), 100), side(around(260, 0.5), 110), option)


@pytest.mark.parametrize(
    ("base", "new"),
    [
        (side(around(100, 0.5), 100), side(around(90, 0.5), 180)),  # two threads for one
        (side(around(100, 0.5), 200), side(around(100, 0.5), 390)),  # four for two
        (side(around(300, 0.9), 100), side(around(170, 0.9), 120)),  # two on a busy machine
        (side(around(2000, 0.5), 100), side(around(2000, 0.5), 150)),  # mostly asleep
    ],
)
def test_cpu_time_does_not_speak_for_other_work(judge, base, new):
    comparison = judge(base, new)
    assert gating(comparison) == ["time"]
    assert verdicts(comparison)["task-clock"] == "regressed"


def test_a_time_that_is_decided_needs_no_stand_in(judge):
    assert gating(judge(side(around(200), 100), side(around(200), 110))) == ["time"]


@pytest.mark.parametrize(("queued", "verdict"), [(True, "unchanged"), (False, "inconclusive")])
def test_equal_cpu_time_decides_only_where_no_sleep_can_hide(judge, queued, verdict):
    base, new = side(around(250, 0.5), 100, queued), side(around(260, 0.5), 100, queued)
    assert judge(base, new)["verdict"] == verdict


@pytest.mark.parametrize(("queued", "status"), [(True, 0), (False, 1)])
def test_a_machine_that_became_busy_is_no_regression(judge, queued, status):
    judge(side(around(101), 100, queued), side(around(200), 100, queued), status=status)


def test_cpu_time_gates_where_a_file_has_no_time(judge):
    untimed = {"status": "not_counted", "reason": "the file has no time"}
    base, new = ({"time": untimed, "task-clock": around(each)} for each in (100, 200))
    assert gating(judge(base, new, status=1)) == ["task-clock"]


def test_a_base_that_shared_its_cpu_does_not_hide_twice_the_work(judge):
    judge(side(around(200, 0.1), 100), side(around(204, 0.1), 200), status=1)


def test_a_benchmark_may_have_waited_more_than_its_run(judge):
    base, new = side(around(120), 100), side(around(240), 100)
    for entry in base["runs"] + new["runs"]:
        entry["queued_share"] = 0.6
    judge(base, new)


@pytest.mark.parametrize(("time", "faults", "status"), [(50, 70, 0), (50, 140, 1), (100, 70, 1)])
def test_more_threads_may_fault_on_their_stacks(judge, time, faults, status):
    def whole(time, faults):
        metrics = {"time": around(time), "task-clock": around(100), "page-faults": around(faults)}
        return result(bench("work", metrics, ops=1, edges="process", ops_source="default"))

    judge(whole(100, 50), whole(time, faults), status=status)


@pytest.mark.parametrize(
    ("command", "other", "status"), [("./bench", 30, 1), ("./bench", 3, 0), ("java", 30, 0)]
)
def test_other_threads_gate_where_they_matter_and_are_no_collector(judge, command, other, status):
    base, new = (
        result(
            bench("work", {"time": around(100), "other-threads": around(each)}), command=[command]
        )
        for each in (2, other)
    )
    judge(base, new, status=status)
