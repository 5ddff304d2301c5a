"""The demo and the examples that need nothing but the launcher."""

import os
import subprocess

import pytest
from helpers.programs import BUILD, PERFWRAP, ROOT, TIMEOUT_S
from helpers.reading import benchmark, counted, load_result, parse_result


def test_the_demo():
    command = ["make", "-s", "demo", f"BUILD={os.path.relpath(BUILD, ROOT)}"]
    output = subprocess.check_output(command, cwd=ROOT, text=True, timeout=TIMEOUT_S)
    assert "marked by the workload" in output and "the whole process" in output
    result = load_result(BUILD / "demo.json")
    for name in ("qsort", "radix sort"):
        assert benchmark(result, name)["window_ops"] == [[1_000_000] * 4] * 3


@pytest.mark.parametrize("per", ["syscalls:sys_enter_accept4", "entry/accept4/"])
def test_the_cost_per_request_of_a_running_server(tracefs, per):
    environment = {**os.environ, "PERFWRAP": str(PERFWRAP), "PER": per}
    command = [ROOT / "examples/server/cost-per-request.sh", "-qo", "-"]
    result = parse_result(subprocess.check_output(command, env=environment, timeout=TIMEOUT_S))
    assert (benchmark(result)["ops"], benchmark(result)["ops_source"]) == (200, "event")
    assert counted(result, "task-clock")["per_op"] > 0
