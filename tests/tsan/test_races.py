"""The agent's threads under ThreadSanitizer, which ends a program that races with status 66."""

import os
import platform

import pytest
from helpers.programs import BUILD, perfwrap
from helpers.reading import benchmark, parse_result

SCOPES = pytest.mark.parametrize("scope", ["tree", "thread"])


def sanitized(program, *scenario, options=(), status=0):
    # Older runtimes cannot place their shadow memory under today's address randomization.
    command = ["setarch", platform.machine(), "-R", BUILD / "tsan" / program, *scenario]
    arguments = ["-q", "-o", "-", "-e", "page-faults", *options, "--", *command]
    environment = {**os.environ, "TSAN_OPTIONS": "atexit_sleep_ms=0"}
    return perfwrap(*arguments, status=status, env=environment)


def ops(program, *scenario, options):
    done = sanitized(program, *scenario, options=options)
    assert "ThreadSanitizer" not in done.stderr
    return benchmark(parse_result(done.stdout), "work")["ops"]


def test_a_race_would_be_seen():
    assert "data race" in sanitized("racing", "race", status=66).stderr


@SCOPES
@pytest.mark.parametrize("scenario", ["attach", "attach-in-child"])
@pytest.mark.parametrize("closing", [0, 1])
def test_threads_that_attach_at_once_and_wrap_the_ring(scope, scenario, closing):
    assert ops("racing", scenario, closing, options=["--scope", scope]) == 4 * 3000


@SCOPES
@pytest.mark.parametrize(
    "scenario, count, expected", [("threads", 4, 4000), ("crowd", 100, 1000), ("churn", 2000, 2000)]
)
def test_threads_that_come_and_go(scope, scenario, count, expected):
    assert ops("windows", scenario, count, options=["--scope", scope]) == expected
