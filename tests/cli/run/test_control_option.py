"""--control, with `perf stat` as the witness."""

import os
import sys

import pytest
from helpers.machine import need
from helpers.programs import GETPPID, HARNESSES, ROOT, perfwrap, run
from helpers.reading import benchmark, counted, load_result

pytestmark = pytest.mark.usefixtures("tracefs")

CLIENT = [sys.executable, HARNESSES / "control_client.py"]
TWO_WINDOWS = [500, "enable", 1000, "ping", 200, "disable", 700, "enable", 30, "disable", 9]


class Channel:
    """Two named pipes, and how perfwrap, perf and the client are told of them in either form."""

    def __init__(self, folder, form):
        paths = [folder / "ctl", folder / "ack"]
        for path in paths:
            os.mkfifo(path)
        self.descriptors = [os.open(path, os.O_RDWR) for path in paths] if form == "fd" else []
        self.names = self.descriptors or paths
        self.option = "{}:{},{}".format(form, *self.names)


@pytest.fixture(params=["fifo", "fd"])
def channel(request, tmp_path):
    channel = Channel(tmp_path, request.param)
    yield channel
    for descriptor in channel.descriptors:
        os.close(descriptor)


@pytest.mark.parametrize(
    ("steps", "true_calls"),
    [
        (TWO_WINDOWS, 1230),
        (["disable", 5, "enable", 10, "enable", 20, "disable", 40, "disable"], 30),
        ([5, "enable", 10], 10),
    ],
    ids=["two-windows", "repeated-commands", "never-disabled"],
)
def test_the_same_client_counts_the_same_under_perf(channel, tmp_path, steps, true_calls):
    need("perf")
    arguments = [
        "-e",
        GETPPID,
        "--delay",
        "-1",
        "--control",
        channel.option,
        "-o",
        tmp_path / "out",
    ]
    arguments += ["--", *CLIENT, *channel.names, *steps]

    answers = run("perf", "stat", "-x,", *arguments, pass_fds=channel.descriptors).stdout
    witnessed = int((tmp_path / "out").read_text().splitlines()[-1].split(",")[0])
    done = perfwrap(*arguments, pass_fds=channel.descriptors)
    assert counted(load_result(tmp_path / "out"), GETPPID)["total"] == witnessed == true_calls
    assert done.stdout == answers


def test_every_run_is_controlled(measure, channel):
    options = ["-e", GETPPID, "-r", 2, "--name", "client", "--ops", 10, "--control", channel.option]
    command = [*CLIENT, *channel.names, *TWO_WINDOWS]
    result = measure(*options, "--delay=-1", "--", *command, pass_fds=channel.descriptors)
    assert benchmark(result, "client")["edges"] == "marked"
    assert counted(result, GETPPID)["samples"] == [[123], [123]]


# The launcher reads one command at a time: once the ping is gone, the enable has been obeyed.
UNANSWERED = """
import fcntl, os, sys, termios, time
control = os.open(sys.argv[1], os.O_WRONLY)
os.write(control, b"enable\\nping\\n")
while any(fcntl.ioctl(control, termios.FIONREAD, bytes(4))):
    time.sleep(0.001)
os.getppid()
"""


def test_without_answers(measure, tmp_path):
    control = Channel(tmp_path, "fifo").names[0]
    options = ["-e", GETPPID, "--delay", "-1", "--control", f"fifo:{control}"]
    result = measure(*options, "--", sys.executable, "-c", UNANSWERED, control)
    assert counted(result, GETPPID)["total"] == 1


def test_never_enabled_is_not_zero(tmp_path):
    channel = Channel(tmp_path, "fifo")
    options = ["-e", GETPPID, "--delay", "-1", "--control", channel.option, "-o", tmp_path / "out"]
    done = perfwrap(*options, "--", *CLIENT, *channel.names, 5, "ping", status=None)
    assert "enable" in done.stderr
    for each in load_result(tmp_path / "out")["benchmarks"]:
        assert "per_op" not in each["metrics"][GETPPID]


@pytest.mark.parametrize("option", ["fifo:missing", "fifo:", "fd:999", "fd:x", "pipe:1,2", "ctl"])
def test_a_bad_channel_is_refused_before_the_command_starts(tmp_path, option):
    done = perfwrap("--control", option, "--", "touch", "started", status=125, cwd=tmp_path)
    assert "--control" in done.stderr
    assert not (tmp_path / "started").exists()


def test_the_example(measure, tmp_path):
    channel = Channel(tmp_path, "fifo")
    started = "syscalls:sys_enter_execve"
    options = ["-e", started, "--delay", "-1", "--control", channel.option]
    result = measure(*options, "--", ROOT / "examples/control/compress.sh", *channel.names)
    assert counted(result, started)["total"] == 1
