"""Where the sources and the build are, and how a test runs a program."""

import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("BUILD", "build")
PERFWRAP = BUILD / "perfwrap"
HARNESSES = ROOT / "tests/harnesses"
GETPPID = "syscalls:sys_enter_getppid"
# This ends a test that hangs. It is no measure of speed.
TIMEOUT_S = 120


def workload(name):
    """The program built from tests/workloads/NAME.c."""
    return BUILD / "tests/workloads" / name


def run(*command, status=0, **options):
    """Runs a program and checks its exit status, unless that is None."""
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT_S, **options}
    done = subprocess.run(list(map(str, command)), **options)
    assert status is None or done.returncode == status, (done.returncode, done.stdout, done.stderr)
    return done


def perfwrap(*arguments, program=PERFWRAP, **options):
    return run(program, *arguments, **options)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.001)


def wait_until_blocked(pid, call):
    """Until the process's main thread sleeps in a kernel function with that word in its name."""
    wait_until(lambda: call in Path(f"/proc/{pid}/wchan").read_text())
