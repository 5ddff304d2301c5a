"""The checks on the tests themselves: which skips CI allows, and what `make test` builds."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers.programs import ROOT, TIMEOUT_S

SKIPS = {
    "in a test": "def test_it(): pytest.skip({0!r})",
    "in a fixture": "@pytest.fixture\ndef tool(): pytest.skip({0!r})\ndef test_it(tool): pass",
    "by a mark": "@pytest.mark.skip(reason={0!r})\ndef test_it(): pass",
    "of a module": "pytest.skip({0!r}, allow_module_level=True)",
}


@pytest.fixture
def run_pytest(tmp_path):
    """Runs a file of tests, beside one that passes, under the project's configuration."""
    for name in ("conftest.py", "pytest.ini"):
        shutil.copy(ROOT / "tests" / name, tmp_path)
    (tmp_path / "test_passing.py").write_text("def test_it(): pass")

    def run(source, *options, **environment):
        (tmp_path / "test_skipping.py").write_text(f"import pytest\n{source}\n")
        command = [sys.executable, "-m", "pytest", *options]
        options = {"cwd": tmp_path, "env": environment, "timeout": TIMEOUT_S}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize("how", SKIPS)
def test_an_unexpected_skip_fails_in_ci(run_pytest, how):
    status, printed = run_pytest(SKIPS[how].format("a tool is absent"), "--strict-skips")
    assert status != 0 and "unexpected skip: a tool is absent" in printed


def test_also_with_parallel_workers_and_for_an_expected_failure(run_pytest):
    source = "@pytest.mark.xfail(reason='later')\ndef test_it(): assert False"
    status, printed = run_pytest(source, "--strict-skips", "-n1")
    assert status == 1 and "unexpected skip: expected to fail: later" in printed


def test_elsewhere_a_missing_toolchain_skips_and_is_named(run_pytest):
    source = "@pytest.mark.toolchain('absent-tool')\ndef test_it(): assert False"
    status, printed = run_pytest(source)
    assert status == 0 and "absent-tool is not installed" in printed
    assert run_pytest(source, "--strict-skips")[0] == 1


def test_a_skip_is_expected_only_where_its_reason_holds(run_pytest):
    source = SKIPS["in a test"].format("PERFWRAP_SAMPLES is not set")
    status, printed = run_pytest(source, "--strict-skips")
    assert status == 0 and "1 passed, 1 skipped" in printed
    assert run_pytest(source, "--strict-skips", PERFWRAP_SAMPLES="/samples")[0] == 1
    status, _ = run_pytest(SKIPS["in a test"].format("needs root"), "--strict-skips")
    assert status == (1 if os.geteuid() == 0 else 0)


def planned(goal, folder, **environment):
    """The commands that the goal would run in a fresh tree."""
    command = ["make", "-n", "-C", ROOT, f"BUILD={folder}", f"HOME={folder}", "MVN=false", goal]
    environment["PATH"] = os.environ["PATH"]
    return subprocess.check_output(command, env=environment, text=True, timeout=TIMEOUT_S)


@pytest.mark.parametrize("goal", ["test", "test-toolchains", "test-tsan", "test-pmu"])
def test_every_run_of_pytest_takes_the_flags_of_ci(goal, tmp_path):
    commands = planned(goal, tmp_path, PYTEST_FLAGS="--strict-skips").splitlines()
    runs = [command for command in commands if "-m pytest" in command]
    assert runs and all("--strict-skips" in command for command in runs)


def test_make_test_builds_nothing_that_maven_fetches(tmp_path):
    commands = planned("test", tmp_path)
    assert "libperfwrap.so" in commands
    assert "fetch" not in commands and "perfwrap-jmh" not in commands
