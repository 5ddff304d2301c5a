"""Runs a workload that uses tests/workloads/steps.h under --delay and --length."""

import time

from helpers.programs import perfwrap
from helpers.reading import load_result

FROM_NS, TO_NS = 200_000_000, 400_000_000


def clip_steps(folder, *arguments):
    """Gives the result, the steps that must be in its window, and those that may be.
    The run's clock starts between the launch and the first step."""
    window = [f"--delay={FROM_NS}ns", f"--length={TO_NS - FROM_NS}ns"]
    launched_ns = time.monotonic_ns()
    lines = perfwrap("-q", "-o", folder / "steps.json", *window, *arguments).stdout.splitlines()
    times = [tuple(map(int, line.split())) for line in lines]
    first_ns = times[0][0]
    must, may = set(), set()
    for number, (before_ns, after_ns) in enumerate(times, 1):
        if first_ns + FROM_NS <= before_ns and after_ns <= launched_ns + TO_NS:
            must.add(number)
        if launched_ns + FROM_NS <= after_ns and before_ns <= first_ns + TO_NS:
            may.add(number)
    return load_result(folder / "steps.json"), must, may
