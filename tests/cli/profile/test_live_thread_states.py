"""--threads on live workloads, whose threads report their own times to compare with."""

import collections
import json

import pytest
from helpers.machine import needs_user_events
from helpers.programs import perfwrap, workload
from helpers.reading import benchmark, load_result, warned

MS = 1_000_000
Truth = collections.namedtuple("Truth", "lived_ns cpu_ns waited_ns")


@pytest.fixture(params=["as is", pytest.param("ordinary user", marks=needs_user_events)])
def follow(request, ordinary_user):
    """follow(MODE) gives the result, its threads by name, and what they said of themselves."""

    def run(mode, *options):
        launch = ordinary_user.perfwrap if request.param == "ordinary user" else perfwrap
        output, program = ordinary_user.home / "r.json", ordinary_user.copy(workload("scheduled"))
        lines = launch("-q", "-o", output, "--threads", *options, "--", program, mode).stdout
        truths = {
            name: Truth(*map(int, rest)) for name, *rest in map(str.split, lines.splitlines())
        }
        if any(truth.waited_ns < 0 for truth in truths.values()):
            pytest.skip("this kernel has no /proc/PID/schedstat")
        result = load_result(output)
        threads = {each["name"]: each for each in benchmark(result)["threads"]["threads"]}
        return result, threads, truths

    return run


def test_three_threads_share_one_cpu(follow):
    result, threads, truths = follow("crowd")
    assert set(threads) == {"scheduled", "busy1", "busy2", "busy3"}
    busy = [threads[name] for name in truths]
    assert len({cpu for thread in busy for cpu in thread["runs_by_cpu"]}) == 1
    all_running_ns = sum(thread["running_ns"] for thread in busy)
    for thread in busy:
        truth, shares = truths[thread["name"]], thread["relative"]
        assert thread["running_ns"] / all_running_ns == pytest.approx(1 / 3, abs=0.06)
        assert shares["running"] < 0.38 and shares["queued"] > 0.6
        assert shares["queued"] == pytest.approx(truth.waited_ns / truth.lived_ns, abs=0.05)
        assert thread["running_ns"] > 0.95 * truth.cpu_ns
        assert sum(thread["runs_by_cpu"].values()) > 3
    assert warned(result, "too busy to trust `time`")


def test_a_thread_works_and_sleeps(follow):
    result, threads, truths = follow("nap")
    napper, truth = threads["napper"], truths["napper"]
    # Time that a hypervisor takes away is running, but not CPU time.
    running_ns = truth.lived_ns - truth.waited_ns - 400 * MS
    assert 99 * MS < napper["running_ns"] < running_ns + 10 * MS
    # A thread that exits at once takes the record of its last wait along.
    assert 395 * MS < napper["sleeping_ns"] < truth.lived_ns - 99 * MS
    assert napper["queued_ns"] < truth.waited_ns + 50 * MS

    # The main thread's 50 ms of set-up lie before the window, through all of which it lived.
    main, window_ns = threads["scheduled"], benchmark(result)["metrics"]["time"]["total"]
    assert main["running_ns"] < 25 * MS and main["start_ns"] == 0
    assert main["running_ns"] + main["queued_ns"] + main["sleeping_ns"] == window_ns


def test_start_is_when_a_thread_was_created(follow, ordinary_user):
    result, threads, _ = follow("relay")
    first_ns, second_ns = benchmark(result)["metrics"]["time"]["samples"][0]
    assert threads["first"]["start_ns"] < first_ns - 200 * MS
    assert first_ns + 50 * MS < threads["second"]["start_ns"] < first_ns + second_ns - 200 * MS
    assert sum(threads["first"]["absolute"].values()) == pytest.approx(1)
    shown = perfwrap("threads", ordinary_user.home / "r.json", "--format=json").stdout
    assert json.loads(shown) == benchmark(result)["threads"]


def test_the_command_is_there_from_the_start(follow):
    _, threads, _ = follow("nap", "--edges=process")
    assert threads["scheduled"]["start_ns"] == 0 and threads["napper"]["start_ns"] > 50 * MS


def test_the_wait_after_a_wake_up_is_not_sleep(follow):
    _, threads, truths = follow("woken")
    assert truths["woken"].waited_ns > 30 * MS
    assert threads["woken"]["queued_ns"] == pytest.approx(truths["woken"].waited_ns, rel=0.2)


def test_thread_scope_follows_the_marking_thread(follow):
    _, threads, _ = follow("nap", "--scope=thread", "--hot=cpu-clock")
    assert list(threads) == ["scheduled"] and threads["scheduled"]["sleeping_ns"] > 400 * MS
