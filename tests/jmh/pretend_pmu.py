#!/usr/bin/env python3
"""A launcher that adds hardware counts to each fork's result, for machines that have no PMU."""

import json
import os
import subprocess
import sys
from pathlib import Path

# For each fork in turn, values per operation; None was never scheduled.
FORKS = [
    {"cycles": 300, "instructions": 600},
    {"cycles": None, "instructions": 400},
    {"cycles:u": 100, "instructions:u": 400},
]


def metric(event, per_op, benchmark, estimated):
    if per_op is None:
        return {"status": "not_counted", "event": event, "reason": "it had no turn"}
    return {
        "status": "estimated" if estimated else "counted",
        **({"reason": "the ring was full"} if estimated else {}),
        "running": 1,
        "event": event,
        "unit": "count",
        "samples": [[per_op] * len(windows) for windows in benchmark["window_ops"]],
    }


def main():
    real, arguments = os.environ["REAL_PERFWRAP"], sys.argv[1:]
    status = subprocess.call([real, *arguments])
    if status == 0 and "org.openjdk.jmh.runner.ForkedMain" in arguments:
        output = Path(arguments[arguments.index("-o") + 1])
        counts = FORKS[int(output.name.removeprefix("fork-")) - 1]
        result = json.loads(output.read_text())
        (benchmark,) = result["benchmarks"]
        for event, per_op in counts.items():
            benchmark["metrics"][event] = metric(event, per_op, benchmark, None in counts.values())
        # The real launcher derives the ratios.
        command = [real, "report", "-", "-o", output]
        subprocess.run(command, input=json.dumps(result), text=True, check=True)
    return status


sys.exit(main())
