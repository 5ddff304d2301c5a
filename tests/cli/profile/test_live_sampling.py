"""--hot on live workloads: what is sampled, and in which window it counts."""

import json
import os
import resource
import subprocess

import pytest
from helpers.machine import PARANOID, needs_paranoid_2, needs_root, needs_user_events
from helpers.profiles import FAULTS, assert_three_to_one, stacks, tally, touches
from helpers.programs import PERFWRAP, perfwrap, wait_until_blocked, workload
from helpers.reading import benchmark, parse_result, warned
from helpers.steps import clip_steps

SAMPLED = workload("sampled")


def assert_split(result):
    weights, counts = tally(result, of="weight"), tally(result)
    assert "set_up" not in weights
    samples = counts["three_parts"] + counts["one_part"]
    assert_three_to_one(weights["three_parts"], weights["one_part"], samples)


def test_split_is_shown_without_the_set_up(measure, tmp_path):
    result = measure("--hot", "--frequency", 4999, "--", workload("split"), 500, 100)
    assert_split(result)
    hot = benchmark(result)["hot"]
    assert hot["frequency_hz"] == 4999 and hot["event"] in ("cycles", "cpu-clock")
    options = ["--where", "sym=_part", "--format", "json"]
    view = json.loads(perfwrap("hot", tmp_path / "result-0.json", *options).stdout)
    assert [row["sym"] for row in view["rows"][:2]] == ["three_parts", "one_part"]


@needs_user_events
def test_split_without_privilege(ordinary_user):
    split = ordinary_user.copy(workload("split"))
    result = ordinary_user.measure(
        "--hot=cpu-clock", "-g", "--frequency=4999", "--", split, 500, 100
    )
    assert_split(result)
    assert benchmark(result)["hot"]["user_only"] == (PARANOID == 2)
    assert warned(result, "--hot does not see the kernel, and about") == (PARANOID == 2)


@pytest.mark.parametrize("scope", ["tree", "thread"])
def test_only_kept_windows_count(measure, scope):
    result = measure(FAULTS, "--scope", scope, "--", SAMPLED, "windows")
    assert touches(result, "outer") == {"outer": 300, "inner": 30}
    assert touches(result, "inner") == {"inner": 30}


def test_runs_are_pooled_but_not_warm_up_runs_or_skipped_windows(measure):
    result = measure(FAULTS, "-r", 3, "-w", 1, "--skip", 1, "--", SAMPLED, "windows")
    assert touches(result, "inner") == {"inner": 3 * 20}
    leaves = {stack.frames[0] for stack in stacks(result, "inner")}
    assert len({leaf.address for leaf in leaves if leaf.symbol == "touch_inner"}) == 1


def test_tiny_windows_of_many_benchmarks_keep_their_own_samples(measure):
    result = measure(FAULTS, "--", SAMPLED, "tiny")
    assert len(result["benchmarks"]) == 100
    for each in result["benchmarks"]:
        assert touches(result, each["name"]) == {"inner": 30}


def test_threads_and_children_count_by_scope(measure):
    result = measure(FAULTS, "--", "sh", "-c", f"{SAMPLED} family; true")
    assert touches(result) == {"outer": 100, "elsewhere": 70, "inner": 30}
    by_thread = tally(result, by=lambda stack: (stack.thread, stack.frames[0].symbol))
    assert by_thread["the helper", "touch_elsewhere"] == 70
    assert by_thread["sampled", "touch_inner"] == 30
    assert touches(measure(FAULTS, "--scope=thread", "--", SAMPLED, "family")) == {"outer": 100}
    childless = measure(FAULTS, "--no-inherit", "--", SAMPLED, "family")
    assert touches(childless) == {"outer": 100, "elsewhere": 70}


def test_unmarked_samples_are_those_that_were_counted(measure, tmp_path):
    assert touches(measure(FAULTS, "--", SAMPLED, "steps")) == {"unwanted": 50, "inner": 60}
    clipped, must, may = clip_steps(tmp_path, FAULTS, "--", SAMPLED, "steps")
    assert len(must) <= touches(clipped).get("inner", 0) <= len(may)
    low, high = benchmark(clipped)["metrics"]["page-faults"]["bounds"]
    assert low <= tally(clipped).total() <= high


@pytest.fixture
def server(ordinary_user):
    command = [ordinary_user.copy(SAMPLED), "server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **ordinary_user.options) as process:
        assert process.stdout.readline() == b"ready\n"
        wait_until_blocked(process.pid, "futex")
        yield process


def load(server):
    """A command that has each of the server's threads touch a page, and the descriptors for it."""
    pipes = server.stdin.fileno(), server.stdout.fileno()
    return ["--", "bash", "-c", 'printf %040d 0 >&"$0"; read -N 40 <&"$1"', *pipes], pipes


@needs_user_events
def test_attaching_follows_every_thread(ordinary_user, server):
    def few_files():
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        )

    os.unlink(ordinary_user.home / "sampled")
    command, pipes = load(server)
    options = (FAULTS, "--threads", "-e", "task-clock", "-p", server.pid, *command)
    result = ordinary_user.measure(*options, pass_fds=pipes, preexec_fn=few_files)
    tids = {stack.tid for stack in stacks(result) if stack.frames[0].symbol == "touch_elsewhere"}
    assert len(tids) == touches(result)["elsewhere"] == 40
    window_ns = benchmark(result)["metrics"]["time"]["total"]
    threads = {each["tid"]: each for each in benchmark(result)["threads"]["threads"]}
    assert set(threads) == tids | {server.pid}
    assert threads[server.pid]["sleeping_ns"] == window_ns
    for thread in threads.values():
        assert thread["running_ns"] + thread["queued_ns"] + thread["sleeping_ns"] == window_ns


@needs_root
def test_snapshot_of_the_machine(server):
    """The result holds other people's processes, so it is never written to a file."""
    command, pipes = load(server)
    options = ("-a", FAULTS, "--threads", *command)
    result = parse_result(perfwrap("-q", "-o", "-", *options, pass_fds=pipes).stdout)
    tids = set(map(int, os.listdir(f"/proc/{server.pid}/task")))
    symbols = {stack.frames[0].symbol for stack in stacks(result) if stack.tid in tids}
    followed = {thread["tid"] for thread in benchmark(result)["threads"]["threads"]}
    missing = tids - followed
    assert "touch_elsewhere" in symbols
    assert not missing


def test_lost_samples_are_reported(measure):
    result = measure(FAULTS, "-g", "-e", "page-faults", "--", SAMPLED, "flood")
    hot, faults = benchmark(result)["hot"], benchmark(result)["metrics"]["page-faults"]["total"]
    assert hot["lost"] > 0 and warned(result, f"lost {hot['lost']} records")
    assert hot["samples"] + hot["lost"] == pytest.approx(faults, rel=0.01)


@needs_root
def test_threads_too_brief_to_be_sampled_are_reported(measure):
    result = measure("--hot=cpu-clock", "--frequency=220", "--", SAMPLED, "brief")
    assert warned(result, "of task-clock has no samples")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--hot=cpu-clok"], "cpu-clock"),
        (["--hot=page-faults,cpu-clock"], "one event"),
        (["--hot=entry/main/"], "cannot sample entry/main/"),
        (["--hot=cpu-clock", "--frequency=999999999"], "perf_event_max_sample_rate"),
    ],
)
def test_what_cannot_be_sampled_is_refused_before_the_command_runs(options, words):
    done = perfwrap(*options, "--", "echo", "ran", status=125)
    assert words in done.stderr and not done.stdout


@pytest.mark.parametrize("option", ["--hot", "--threads"])
def test_without_perf_events(option):
    done = perfwrap(PERFWRAP, option, "--", "true", program=workload("no_perf"), status=125)
    assert "seccomp" in done.stderr


@needs_paranoid_2
def test_an_event_of_the_kernel_is_refused_to_a_user_not_shown_as_none(ordinary_user):
    done = ordinary_user.perfwrap("--hot=context-switches", "--", "true", status=125)
    assert "perf_event_paranoid" in done.stderr
