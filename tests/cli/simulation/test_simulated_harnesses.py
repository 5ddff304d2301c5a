"""Google Benchmark and pytest-benchmark under --simulate --agent."""

import json
import os
import sys

import pytest
from helpers.gbench import RELEASES, release_flags
from helpers.machine import need
from helpers.programs import ROOT, run
from helpers.reading import benchmark, counted, warned
from helpers.simulating import SLACK, UNIT

GBENCH_SUITE = """
#include <benchmark/benchmark.h>
#include <thread>
#include "spin.h"

static void plain(benchmark::State &state) {
    SPIN(500);
    for (auto _ : state) SPIN(2);
}
BENCHMARK(plain)->Repetitions(2);
BENCHMARK(plain)->Name("threaded")->Threads(3);
BENCHMARK(plain)->Name("real")->UseRealTime();

static void pausing(benchmark::State &state) {
    for (auto _ : state) {
        state.PauseTiming();
        SPIN(5);
        state.ResumeTiming();
        SPIN(2);
    }
}
BENCHMARK(pausing)->Iterations(2000);

static void delegating(benchmark::State &state) {
    for (auto _ : state) std::thread([] { SPIN(1000); }).join();
}
BENCHMARK(delegating)->Iterations(4);
BENCHMARK_MAIN();
"""
PYTEST_SUITE = """
def work(turns):
    for _ in range(turns):
        pass

def test_once(benchmark): benchmark(work, 100)
def test_thrice(benchmark): benchmark(lambda: (work(100), work(100), work(100)))
def test_sleep(benchmark): benchmark(__import__("time").sleep, 0.1)
def test_pedantic(benchmark):
    setup = lambda: (work(20000), ((100,), {}))[1]
    benchmark.pedantic(work, setup=setup, rounds=3, warmup_rounds=3)
"""


def per_op(result):
    return {
        each["name"].split("/")[0]: counted(result, "instructions", each["name"])["per_op"]
        for each in result["benchmarks"]
    }


def window_ops(result):
    return {each["name"]: each["window_ops"][0] for each in result["benchmarks"]}


@pytest.mark.parametrize("release", RELEASES)
def test_google_benchmark(measure, tmp_path, release):
    need("valgrind")
    flags = [*release_flags(release), "-lbenchmark"]
    compiler = ["g++", "-O2", f"-I{ROOT}/tests/workloads", "-xc++", "-", "-xnone"]
    run(*compiler, *flags, "-pthread", "-o", "suite", input=GBENCH_SUITE, cwd=tmp_path)
    command = ["./suite", "--benchmark_min_time=0.02", "--benchmark_out=own.json"]
    first, second = (measure("--simulate", "--agent", "--", *command, cwd=tmp_path) for _ in "12")

    costs = per_op(first)
    assert costs.pop("delegating") == pytest.approx(1000 * UNIT, rel=0.02)
    assert costs == dict.fromkeys(
        ["plain", "threaded", "real", "pausing"], pytest.approx(2 * UNIT + SLACK / 2, abs=SLACK / 2)
    )
    iterations = {}
    for row in json.loads((tmp_path / "own.json").read_text())["benchmarks"]:
        if row["run_type"] == "iteration":
            iterations.setdefault(row["name"], []).append(row["iterations"])
    assert window_ops(first) == window_ops(second) == iterations
    assert (first["simulation"]["code"], first["warnings"]) == ("native", [])


def simulate_pytest(measure, folder, suite, *options):
    (folder / "test_suite.py").write_text(suite)
    environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
    return measure("--simulate", "--agent", "--", *command, cwd=folder, env=environment)


@pytest.mark.toolchain("valgrind")
def test_pytest_benchmark(measure, tmp_path):
    result = simulate_pytest(measure, tmp_path, PYTEST_SUITE, "--benchmark-min-rounds=3")
    costs = per_op(result)
    assert costs["test_thrice"] == pytest.approx(3 * costs["test_once"], rel=0.05)
    assert costs["test_once"] < costs["test_pedantic"] < 3 * costs["test_once"]
    assert max(benchmark(result, "test_sleep")["window_ops"][0]) <= 8
    loops, *others = benchmark(result, "test_once")["window_ops"][0]
    assert others == [loops] * 2 and 1e7 <= loops * costs["test_once"] < 2e7
    assert result["simulation"]["code"] == "managed" and not warned(result, "run again")


HEAP_SUITE = """
import gc
import pytest

PIECES = [bytes(length) for length in range(150, 230, 8)]

@pytest.mark.parametrize("full", [False, True])
def test_pools(benchmark, full):
    held = []
    for piece in PIECES * full:
        held += [piece + piece for _ in range(2000)]
        while id(held[-1]) % 16384 > 128:
            held.append(piece + piece)
        held.pop()
    benchmark.pedantic(lambda: [len(p + p) for p in PIECES], iterations=100, warmup_rounds=1)

@pytest.mark.parametrize("due", [False, True])
def test_collection(benchmark, due):
    gc.collect()
    held = [[] for _ in range(50000 * due)]
    for _ in range(11 * due):
        gc.collect(1)
    benchmark.pedantic(lambda: [[] for _ in range(5000)])
"""


@pytest.mark.toolchain("valgrind")
def test_a_python_count_does_not_depend_on_the_heap_that_it_finds(measure, tmp_path):
    costs = per_op(simulate_pytest(measure, tmp_path, HEAP_SUITE))
    for name in ("test_pools", "test_collection"):
        assert costs[f"{name}[True]"] == pytest.approx(costs[f"{name}[False]"], rel=0.04)
