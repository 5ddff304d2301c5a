"""Faults at random moments. A seed fixes what is done and after which pauses; the scheduler adds
the rest. STRESS_SEEDS=N tries more seeds."""

import contextlib
import ctypes
import mmap
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from helpers.programs import PERFWRAP, TIMEOUT_S, perfwrap, wait_until, workload
from helpers.reading import benchmark, counted, load_result, parse_result, warned

SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("STRESS_SEEDS", "4"))))
NAMES = ["getppid", "getpgid", "getsid"]
EVENTS = [f"syscalls:sys_enter_{name}" for name in NAMES]
CALLS = 7
STOP, REPLACE_DESCRIPTORS, SCRIBBLE = 1, 2, 3
START, PROGRESS, HEAD, TAIL, CLAIMS, CELLS = range(6)
OLD = "an earlier result"
WINDOWS, CORNERS = workload("windows"), workload("corners")


class Account(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_int64)
        for name in "pid closing closed order inside part offset size fill".split()
    ]


class Stress:
    """A launcher and its workload, tests/workloads/stressed.c."""

    def __init__(self, folder, seed, options):
        self.random = random.Random(seed)
        self.output = folder / "result.json"
        self.output.write_text(OLD)
        with open(folder / "accounts", "w+b") as file:
            file.truncate(mmap.PAGESIZE)
            self.accounts = (Account * 3).from_buffer(mmap.mmap(file.fileno(), 0))
        scope = ["tree", "thread"][seed % 2]
        self.launcher = subprocess.Popen(
            [PERFWRAP, "-q", "-o", self.output, "-e", ",".join(EVENTS)]
            + (options or ["--scope", scope])
            + ["--", workload("stressed"), folder / "accounts"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": str(folder)},
            start_new_session=True,
        )

    def closed(self):
        return [account.closed for account in self.accounts]

    def linger(self):
        time.sleep(self.random.uniform(0, 0.02))

    def kill_child(self):
        account = self.accounts[self.random.choice([1, 2])]
        pid = account.pid
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: account.pid != pid)

    def stop(self, pid, until=None):
        os.kill(pid, signal.SIGSTOP)
        (until or self.linger)()
        os.kill(pid, signal.SIGCONT)

    def stop_worker(self):
        self.stop(self.random.choice(self.accounts).pid)

    def stop_launcher(self):
        self.stop(self.launcher.pid)

    def stall(self):
        """Waits until no window is being closed, as when the ring is full."""
        before = None
        while before != self.closed():
            before = self.closed()
            time.sleep(0.03)

    def fill_ring(self):
        self.stop(self.launcher.pid, self.stall)

    def order(self, worker, order, **details):
        account = self.accounts[worker]
        for name, value in {"inside": self.random.randrange(2), **details, "order": order}.items():
            setattr(account, name, value)
        wait_until(lambda: not account.order)

    def replace_descriptors(self, fill=False):
        self.order(self.random.choice([1, 2]), REPLACE_DESCRIPTORS, fill=fill)

    def disturb(self, count):
        """With faults that must cost no closed window."""
        faults = [self.kill_child] * 4 + [self.stop_worker, self.stop_launcher] * 2
        for _ in range(count):
            self.linger()
            self.random.choice([*faults, self.fill_ring])()

    def finish(self, status=0, output="unharmed\n"):
        for account in self.accounts:
            account.order = STOP
        printed, errors = self.launcher.communicate(timeout=TIMEOUT_S)
        assert (self.launcher.returncode, printed) == (status, output), errors
        assert "harmed" not in errors

    def check(self, at_least):
        """No number is wrong, and each worker has at least that many windows. Gives the result."""
        result = load_result(self.output)
        found = {each["name"]: each for each in result["benchmarks"] if each["edges"] == "marked"}
        assert set(found) <= set(NAMES)
        for name, event, account, least in zip(NAMES, EVENTS, self.accounts, at_least, strict=True):
            ops = found[name]["ops"] if name in found else 0
            assert least * CALLS <= ops <= account.closing * CALLS, result["warnings"]
            if ops:
                metric = counted(result, event, name)
                assert metric["total"] == ops and set(metric["samples"][0]) == {1}
        return result


@pytest.fixture
def stress(tmp_path, tracefs):
    started = []

    def start(seed, *options):
        run = Stress(tmp_path, seed, list(options))
        started.append(run.launcher)
        wait_until(lambda: all(run.closed()))
        return run

    yield start
    for launcher in started:
        if launcher.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)
            launcher.communicate()


@SEEDS
def test_killed_children_stops_and_a_full_ring_cost_no_closed_window(stress, seed):
    run = stress(seed)
    run.disturb(25)
    run.finish()
    assert run.check(run.closed())["complete"]


@SEEDS
def test_a_killed_workload_keeps_its_closed_windows(stress, seed):
    run = stress(seed)
    run.disturb(3)
    closed = run.closed()
    os.kill(run.accounts[0].pid, signal.SIGKILL)
    run.launcher.wait(TIMEOUT_S)
    run.finish(128 + signal.SIGKILL, "")
    assert not run.check(closed)["complete"]


@SEEDS
def test_a_terminated_launcher_writes_what_it_has(stress, seed):
    run = stress(seed)
    run.disturb(3)
    closed = run.closed()
    run.launcher.terminate()
    run.launcher.wait(TIMEOUT_S)
    run.finish(128 + signal.SIGTERM, "")
    assert not run.check(closed)["complete"]


@SEEDS
def test_a_killed_launcher_harms_neither_the_workload_nor_the_file(stress, seed):
    run = stress(seed)
    run.disturb(3)
    if seed // 2 % 2:
        run.launcher.send_signal(signal.SIGSTOP)
        run.stall()
    run.launcher.kill()
    run.kill_child()
    goal = sum(run.closed()) + 100_000
    wait_until(lambda: sum(run.closed()) > goal)
    run.finish(-signal.SIGKILL)
    assert run.output.read_text() == OLD


@SEEDS
def test_a_launcher_killed_as_it_writes_leaves_a_whole_file_or_the_old_one(tmp_path, seed):
    output = tmp_path / "result.json"
    output.write_text(OLD)
    command = ["sh", "-c", '"$0" names 500; echo', WINDOWS]
    with subprocess.Popen(
        [PERFWRAP, "-q", "-o", output, "-e", "cs", "--", *command], stdout=subprocess.PIPE
    ) as launcher:
        launcher.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 0.015))
        launcher.kill()
    assert output.read_text() == OLD or len(load_result(output)["benchmarks"]) == 500


@SEEDS
def test_descriptors_are_taken_away_and_the_table_is_filled(stress, seed):
    run = stress(seed)
    closed = run.closed()
    for _ in range(8):
        run.disturb(1)
        run.replace_descriptors(fill=run.random.randrange(2))
    run.finish()
    result = run.check([run.closed()[0], *closed[1:]])
    kept = [each["ops"] // CALLS for each in result["benchmarks"]]
    assert sum(kept) >= sum(run.closed()) or warned(result, "could not read the counters")


@SEEDS
@pytest.mark.parametrize("part", [START, PROGRESS, HEAD, TAIL, CLAIMS, CELLS])
def test_a_scribble_on_the_control_page(stress, seed, part):
    run = stress(seed * 7 + part)
    run.linger()
    closed = run.closed()
    size = run.random.choice([1, 8, 40] + [4096, 1 << 23] * (part in (START, CLAIMS, CELLS)))
    fill = run.random.choice([0, 0xFF, -1])
    offset = run.random.randrange(8 if part != CELLS else 100)
    run.order(run.random.randrange(3), SCRIBBLE, part=part, offset=offset, size=size, fill=fill)
    run.linger()
    run.finish()
    records_spared = part < CLAIMS and size <= 40
    result = run.check(closed if records_spared else [0, 0, 0])
    if not warned(result, "wrote over the control page"):
        run.check(run.closed())
    else:
        assert not result["complete"]


@pytest.mark.parametrize("offset, size, fill", [(0, 8, 0), (0, 8, -1), (3, 2, -1)])
def test_progress_that_was_written_over_is_not_believed(stress, offset, size, fill):
    run = stress(0, "--edges", "process", "-I", "5")
    time.sleep(0.02)
    run.order(0, SCRIBBLE, part=PROGRESS, offset=offset, size=size, fill=fill)
    time.sleep(0.02)
    run.finish()
    result = load_result(run.output)
    assert warned(result, "wrote over the control page") and not result["complete"]
    assert benchmark(result)["metrics"][EVENTS[0]].get("per_op") is None


@pytest.mark.parametrize("scenario", ["head-set-back", "next-claim-spoilt"])
def test_damage_at_the_rings_head_is_named_and_costs_no_record(measure, scenario):
    result = measure("-I", "1h", "--", CORNERS, scenario)
    assert warned(result, "wrote over the control page")
    assert benchmark(result, "work")["ops"] == 30 and not result["complete"]


def test_more_marking_processes_than_the_launcher_has_descriptors(measure, tracefs):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    options = ["-e", EVENTS[0], "--scope", "thread", "-I", "1"]
    result = measure(*options, "--", CORNERS, "throng", 100, preexec_fn=limit)
    assert result["complete"] and counted(result, EVENTS[0])["total"] == 100 * 2 * 10


@pytest.mark.parametrize("scope", ["tree", "thread"])
def test_descriptors_that_come_back_under_their_old_numbers(measure, tracefs, scope):
    result = measure("-e", EVENTS[0], "--scope", scope, "--", CORNERS, "all-closed")
    assert counted(result, EVENTS[0])["samples"] == [[1, 1, 1]]


def test_no_inherit_ignores_the_marks_of_a_child_forked_after_the_first_mark(measure, tracefs):
    result = measure("-e", EVENTS[0], "--no-inherit", "--", CORNERS, "forked")
    assert counted(result, EVENTS[0])["samples"] == [[1, 1]] and warned(
        result, "marks were ignored"
    )


def test_a_window_that_a_thread_abandoned_disturbs_no_later_process():
    command = [PERFWRAP, "-q", "-o", "-", "-e", "page-faults", "--", CORNERS, "forked", 1]
    result = parse_result(perfwrap(*command, program=workload("no_perf")).stdout)
    assert counted(result, "page-faults", "work")["source"] == "getrusage"


def test_marks_in_handlers_that_interrupt_malloc_and_a_threads_exit(measure):
    result = measure("-e", "page-faults", "--scope", "thread", "--", CORNERS, "handlers", 200)
    assert result["complete"] and benchmark(result)["ops"] >= 200 * 10


@SEEDS
def test_a_disk_that_fills_during_the_run(tmp_path, seed):
    if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("a mount namespace needs root")
    disk, kept = tmp_path / "disk", tmp_path / "kept"
    disk.mkdir()
    # The result takes some tens of KiB.
    free_kib = random.Random(seed).randrange(*[(0, 24), (200, 300)][seed % 2])
    script = f"""mount -t tmpfs -o size=512k none "$0" && cd "$0" && printf '{OLD}' >result.json
        TMPDIR="$0" "$@"; status=$?; cp -r . "{kept}"; exit $status"""
    fill = f'cat /dev/zero >filler; truncate -s -{free_kib}K filler; exec "$0" names 50'
    arguments = [PERFWRAP, "-o", "result.json", "-e", "cs", "--", "sh", "-c", fill, WINDOWS]
    status = 0 if seed % 2 else 125
    done = perfwrap("-m", "sh", "-c", script, disk, *arguments, program="unshare", status=status)
    assert sorted(os.listdir(kept)) == ["filler", "result.json"]
    assert "benchmark 49" in done.stderr
    if status:
        assert (kept / "result.json").read_text() == OLD and "result.json" in done.stderr
    else:
        assert len(load_result(kept / "result.json")["benchmarks"]) == 50
