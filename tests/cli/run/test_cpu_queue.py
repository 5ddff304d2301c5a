"""How long a workload waited for a CPU. Three spinners on one CPU wait 2/3 of the time."""

import os
import shlex
import sys

import pytest
from helpers.programs import perfwrap
from helpers.reading import parse_result, warned

WORDS = "waited for a CPU"
SPIN = """
import hashlib, os, threading, time
def spin():
    block = bytes(1 << 20)  # hashing this much releases the interpreter's lock
    while time.thread_time() < 0.2:
        hashlib.sha256(block)
"""
STARTS = {
    "threads": "for _ in range(3): threading.Thread(target=spin).start()",
    "children": "for _ in range(3): os.fork() or (spin(), os._exit(0))\n"
    "for _ in range(3): os.wait()",
}


def crowded(kind):
    return ["taskset", "-c", str(min(os.sched_getaffinity(0))), sys.executable, "-c", SPIN + kind]


@pytest.mark.parametrize("kind", STARTS)
def test_waiting_draws_one_warning(measure, kind):
    result = measure("-r2", "--", *crowded(STARTS[kind]))
    assert all(0.5 < run["queued_share"] < 1 for run in result["runs"])
    assert sum(WORDS in warning for warning in result["warnings"]) == 1


def test_sleeping_is_not_waiting(measure):
    assert not warned(measure("--", "sleep", 1), WORDS)


def test_compare_warns_and_a_merge_keeps_one_warning(tmp_path):
    line = shlex.join(crowded(STARTS["threads"]))
    options = ["-r1", "--save-base=a.json", "--save-new=b.json"]
    done = perfwrap("compare", "-c", line, "-c", line, *options, cwd=tmp_path, status=None)
    assert WORDS in done.stderr
    merged = parse_result(
        perfwrap("report", "a.json", "b.json", "--format=json", cwd=tmp_path).stdout
    )
    assert sum(WORDS in warning for warning in merged["warnings"]) == 1
