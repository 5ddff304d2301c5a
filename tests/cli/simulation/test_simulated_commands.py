"""Whole processes under --simulate, its settings, and what it refuses."""

import contextlib
import os
import shutil
import signal
import subprocess

import pytest
from helpers.machine import need
from helpers.programs import ROOT, perfwrap, run
from helpers.reading import benchmark, counted, totals, warned
from helpers.simulating import SIMULATED, UNIT, assert_units

WHOLE = "--edges=process"


def total(result):
    return counted(result, "instructions")["total"]


def test_more_work_adds_just_its_instructions(simulate):
    few, again, more = (total(simulate("whole", units, WHOLE)) for units in (1000, 1000, 9000))
    assert again == few and more - few == pytest.approx(8000 * UNIT, abs=10)


def test_work_before_a_fork_or_an_exec_counts_once(simulate):
    few, more = (total(simulate("family", units, WHOLE)) for units in (1000, 9000))
    assert more - few == pytest.approx(4 * 8000 * UNIT, abs=100)
    assert few == pytest.approx((4 * 1000 + 2 * 20000) * UNIT, rel=0.03)


def test_work_before_other_kinds_of_exec(simulate):
    assert total(simulate("descriptor-exec", 20000, WHOLE)) == pytest.approx(20000 * UNIT, rel=0.03)
    assert total(simulate("raw-spawn", 20000, WHOLE)) == pytest.approx(20000 * UNIT, rel=0.03)
    raw = benchmark(simulate("raw-exec", 20000, WHOLE))["metrics"]["instructions"]
    assert raw["status"] == "estimated" and "exec" in raw["reason"]


def test_a_process_that_is_left_running_makes_an_estimate(simulate, measure, tmp_path):
    script = "sleep 100 >/dev/null 2>&1 & echo $! > pid"
    result = measure("--simulate", "--", "sh", "-c", script, cwd=tmp_path)
    with contextlib.suppress(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    metric = benchmark(result)["metrics"]["instructions"]
    assert metric["status"] == "estimated" and metric["total"] > 0


def test_no_inherit_leaves_children_out(simulate):
    result = simulate("family", 1000, WHOLE, "--no-inherit")
    assert total(result) == pytest.approx((3 * 1000 + 20000) * UNIT, rel=0.03)


def test_a_program_that_makes_no_mark_after_all_is_run_again(simulate):
    result = simulate("whole", 20000, stdin=subprocess.DEVNULL)
    assert total(result) == pytest.approx(20000 * UNIT, rel=0.02)
    assert warned(result, "run again") and len(result["runs"]) == 1


def test_the_second_run_reads_its_input_again_or_is_an_estimate(simulate, measure, tmp_path):
    (tmp_path / "lines").write_text("line\n" * 1000)
    command = ["--simulate", "--agent", "--", "sh", "-c", "wc -l > count"]
    with open(tmp_path / "lines") as lines:
        assert total(measure(*command, stdin=lines, cwd=tmp_path)) > 0
    assert (tmp_path / "count").read_text() == "1000\n"
    piped = benchmark(measure(*command, input="line\n", cwd=tmp_path))["metrics"]["instructions"]
    assert piped["status"] == "estimated" and "standard input" in piped["reason"]


def test_a_killed_child_makes_an_estimate(simulate):
    metric = benchmark(simulate("killed-child", 0, WHOLE))["metrics"]["instructions"]
    assert metric["status"] == "estimated" and "killed" in metric["reason"]


def test_a_killed_command_has_no_value(simulate, measure):
    result = measure("--simulate", "--", "sh", "-c", "env kill -9 $$; sleep 9", status=137)
    assert totals(result)["instructions"] == "not_counted"


def test_compilers_are_simulated_only_as_the_command(simulate, measure, tmp_path):
    (tmp_path / "a.c").write_text("int a;\n")
    compiling = ["cc", "-fsyntax-only", "a.c"]
    wrapped = measure("--simulate", "--", "sh", "-c", '"$@"; exit', "sh", *compiling, cwd=tmp_path)
    metric = benchmark(wrapped)["metrics"]["instructions"]
    assert metric["status"] == "estimated" and "compiler" in metric["reason"]
    assert 10 * metric["total"] < total(measure("--simulate", "--", *compiling, cwd=tmp_path))


def test_settings_are_recorded_and_the_users_are_kept(simulate, measure, tmp_path):
    own = {"PYTHONHASHSEED": "7", "GLIBC_TUNABLES": "glibc.malloc.check=0", "GODEBUG": ""}
    own["PYTHONMALLOC"] = "malloc"
    script = "echo $PYTHONHASHSEED $PERL_HASH_SEED $GLIBC_TUNABLES $GODEBUG > seen"
    options = {"env": {"PATH": os.environ["PATH"], **own}, "cwd": tmp_path}
    settings = measure("--simulate", "--", "sh", "-c", script, **options)["simulation"]
    expected = ["7", "0", "glibc.malloc.check=0:glibc.cpu.hwcaps=-ERMS,-FSRM,", "asyncpreemptoff=1"]
    assert (tmp_path / "seen").read_text().split() == expected
    keys = ["PYTHONHASHSEED", "PERL_HASH_SEED", "GLIBC_TUNABLES", "GODEBUG"]
    assert [settings[key] for key in keys] == expected
    assert settings["PYTHONMALLOC"] == "malloc" and "VALGRIND_OPTS" not in settings
    version = run("valgrind", "--version").stdout.strip().replace("valgrind", "callgrind")
    assert (settings["engine"], settings["code"]) == (version, "native")


def test_an_ordinary_user_needs_no_privilege(simulate, ordinary_user):
    result = ordinary_user.measure("--simulate", "--", ordinary_user.copy(SIMULATED), "plain", 10)
    assert_units(result, "loop", 30, 3)


def test_no_file_is_left_in_a_folder_with_an_odd_name(simulate, tmp_path):
    folder = tmp_path / "100%p of it"
    folder.mkdir()
    result = simulate("children", 5, env={**os.environ, "TMPDIR": str(folder)})
    assert_units(result, "many", 5, 5)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--pid=2147483647", "not -p"),
        ("-a", "not -p"),
        ("--cpu=0", "not -p"),
        ("--delay=1s", "by time"),
        ("--length=1s", "by time"),
        ("--edges=clipped", "by time"),
        ("--control=fifo:a", "by time"),
        ("--threads", "not --threads"),
        ("--hot=cycles", "cannot be simulated"),
        ("--per=page-faults", "would measure Valgrind"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(tmp_path, option, words):
    need("valgrind")
    done = perfwrap("--simulate", option, "--", "touch", "ran", cwd=tmp_path, status=125)
    assert words in done.stderr and not (tmp_path / "ran").exists()


def test_without_valgrind():
    done = perfwrap("--simulate", "--", shutil.which("true"), env={"PATH": "/none"}, status=125)
    assert "apt install valgrind" in done.stderr


def test_an_option_that_valgrind_refuses(simulate):
    environment = {**os.environ, "VALGRIND_OPTS": "--leak-check=full"}
    result = simulate("whole", 1, WHOLE, env=environment, status=1)
    assert totals(result)["instructions"] == "not_counted"


@pytest.mark.toolchain("clang")
def test_debug_information_that_valgrind_may_not_know(simulate, measure, tmp_path):
    sources = [ROOT / "tests/workloads/simulated.c", tmp_path / "other.c"]
    sources[1].write_text("int other(int a) { return a + 1; }\n")
    flags = ["-O2", "-gdwarf-5", "-D_GNU_SOURCE", f"-I{ROOT}/agent", "-pthread"]
    run("clang", *sources, *flags, "-o", tmp_path / "program")
    known = run("valgrind", "--tool=none", tmp_path / "program", "whole", 1, status=None)
    result = measure("--simulate", "--", tmp_path / "program", "plain", 1, status=known.returncode)
    if known.returncode:
        assert warned(result, "-gdwarf-4") and totals(result)["instructions"] == "not_counted"
    else:
        assert_units(result, "loop", 3, 3)


@pytest.mark.toolchain("go")
def test_a_go_program(simulate, measure, tmp_path):
    (tmp_path / "main.go").write_text(
        "package main\nvar sum int\nfunc main() { for i := 0; i < 2e7; i++ { sum += i } }\n"
    )
    run("go", "build", "-o", "main", "main.go", cwd=tmp_path)
    result = measure("--simulate", "--", tmp_path / "main")
    assert 2 * 2e7 < total(result) < 10 * 2e7
