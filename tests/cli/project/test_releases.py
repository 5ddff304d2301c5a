"""Programs made with an earlier release's header, archive or jar work with today's launcher."""

import os
import shutil

import pytest
from helpers.jmh import STATFS, class_path, jmh, needs_java
from helpers.machine import need
from helpers.programs import BUILD, GETPPID, PERFWRAP, ROOT, run
from helpers.reading import benchmark, counted, load_result, warned

# Oldest first. A release adds its commit here, and none is ever taken out.
RELEASES = {"0.1.0": "1e02ab6d95c6f11bca7164be3b654692e5be5bae"}

# Only what the first release's header offers. A unit of work is one getppid and two page faults.
PROGRAM = r"""
#include <perfwrap.h>
#include <pthread.h>
#include <sys/wait.h>
#include "known.h"

static void *window(void *name)
{
    perfwrap_warmup(name);
    known_work(70);
    perfwrap_end(70);
    perfwrap_begin(name);
    known_work(100);
    perfwrap_end(100);
    return NULL;
}

int main(void)
{
    window("main");

    perfwrap_begin("main");
    known_work(11);
    perfwrap_discard();

    perfwrap_begin("outer");
    known_work(30);
    perfwrap_pause();
    known_work(13);
    perfwrap_resume();
    perfwrap_begin("inner");
    known_work(20);
    perfwrap_end(4);
    perfwrap_end(5);

    perfwrap_begin("progress");
    known_work(6);
    perfwrap_count(3);
    perfwrap_end(0);

    pthread_t thread;
    pthread_create(&thread, NULL, window, "thread");
    pthread_join(thread, NULL);
    if (fork() == 0) {
        window("child");
        _exit(0);
    }
    wait(NULL);

    /* More records than the ring holds. */
    for (int i = 0; i < 20000; i++) {
        perfwrap_begin("many");
        known_work(1);
        perfwrap_end(1);
    }
    return 0;
}
"""
OPS_AND_UNITS = {
    "main": (100, 100),
    "outer": (5, 50),
    "inner": (4, 20),
    "progress": (3, 6),
    "thread": (100, 100),
    "child": (100, 100),
    "many": (20000, 20000),
}
LINKED = ["-DPERFWRAP_LINKED", "build/libperfwrap.a"]
FORMS = {"header": ["-ldl"], "archive": LINKED, "static": [*LINKED, "-static"]}


def make(*arguments, cwd):
    """With none of the settings of the make that runs the tests."""
    inherited = ("MAKE", "BUILD", "WERROR")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(inherited)}
    run("make", "-s", *arguments, env=environment, cwd=cwd)


def in_history(commit):
    lookup = ["git", "-C", ROOT, "cat-file", "-e", commit]
    return shutil.which("git") and run(*lookup, status=None).returncode == 0


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """That release's sources. Where the oldest one is in the history, every later one must be."""
    commit, oldest = RELEASES[request.param], next(iter(RELEASES.values()))
    if not in_history(commit) and not in_history(oldest):
        pytest.skip(f"no git history back to release {request.param} (a tarball or shallow clone)")
    folder = tmp_path_factory.mktemp("release")
    run("git", "-C", ROOT, "archive", "-o", folder / "sources.tar", commit)
    run("tar", "xf", "sources.tar", cwd=folder)
    return folder


@pytest.fixture(scope="module", params=FORMS)
def program(request, release):
    make("build/libperfwrap.a", cwd=release)
    flags = ["-O2", "-D_GNU_SOURCE", "-Iagent", f"-I{ROOT}/tests/workloads", "-Wl,-z,now"]
    source = ["-x", "c", "-", "-x", "none"]
    output = release / request.param
    command = ["cc", *flags, *source, *FORMS[request.param], "-pthread", "-o", output]
    run(*command, input=PROGRAM, cwd=release)
    return output


def assert_known_counts(result, event, per_unit):
    found = {
        each["name"]: (each["ops"], counted(result, event, each["name"])["total"])
        for each in result["benchmarks"]
    }
    expected = {name: (ops, per_unit * units) for name, (ops, units) in OPS_AND_UNITS.items()}
    # In so long a stretch the kernel may move a page, which then faults once more.
    ops, total = expected["many"]
    expected["many"] = (ops, pytest.approx(total, abs=10 if event == "page-faults" else 0))
    assert found == expected
    assert result["complete"]


@pytest.mark.parametrize("options", ["--scope=tree", "--scope=thread", "--agent"])
def test_every_mark_gives_the_true_count(tracefs, measure, program, options):
    result = measure("-e", f"{GETPPID},page-faults", options, "--", program)
    assert_known_counts(result, GETPPID, 1)
    assert_known_counts(result, "page-faults", 2)


def test_simulation_needs_only_the_header(measure, program):
    """An archive holds the whole agent, and that of the first release cannot simulate."""
    need("valgrind")
    result = measure("--simulate", "--", program)
    if program.name != "header":
        assert result["benchmarks"] == [] and warned(result, "link it again")
        return
    assert {each["name"]: each["ops"] for each in result["benchmarks"]} == {
        name: ops for name, (ops, _) in OPS_AND_UNITS.items()
    }
    main, thread = (counted(result, "instructions", name)["total"] for name in ("main", "thread"))
    assert main == pytest.approx(thread, abs=50) and main > 100


def test_as_an_ordinary_user(ordinary_user, program):
    """Here the agent also reports what getrusage says, for the context switches."""
    result = ordinary_user.measure("--", ordinary_user.copy(program))
    assert_known_counts(result, "page-faults", 2)
    assert "total" in benchmark(result, "main")["metrics"]["context-switches"]


@pytest.fixture(scope="module")
def jar(release):
    (core,) = (each for each in class_path() if each.name == "jmh-core.jar")
    goals = ["build/perfwrap-jmh.jar", "build/libperfwrap-jmh.so"]
    make(f"JMH_CORE={core}", *goals, cwd=release)
    return release / goals[0]


@pytest.fixture(params=["its own native library", "today's native library"])
def launcher(request, jar, tmp_path):
    """A jar takes the native library that is beside the launcher, or else the one beside itself."""
    if request.param == "today's native library":
        assert (BUILD / "libperfwrap-jmh.so").exists()
        return PERFWRAP
    shutil.copy(BUILD / "libperfwrap.so", tmp_path)
    return shutil.copy(PERFWRAP, tmp_path)


@needs_java
def test_the_jmh_profiler(tracefs, jar, launcher, tmp_path):
    profiler = f"events={STATFS};output=all.json;perfwrap={launcher}"
    done = jmh(tmp_path, profiler, "everyFixture", jars=[*class_path(), jar])
    assert done.secondary("everyFixture")["score"] == pytest.approx(1, rel=1e-9)
    result = load_result(tmp_path / "all.json")
    assert result["complete"] and benchmark(result)["edges"] == "marked"
    assert counted(result, STATFS)["samples"] == [pytest.approx([1, 1], rel=1e-9)]


@needs_java
def test_the_marks_for_java(tracefs, measure, jar, launcher):
    command = ["java", "-cp", f"{class_path()[0]}:{jar}", "known.Marked"]
    result = measure("-e", STATFS, "--", *command, program=launcher)
    assert (benchmark(result)["ops"], counted(result, STATFS)["total"]) == (100, 200)
