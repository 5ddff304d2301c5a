"""The class-file patch, on the classes that JMH really generates."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from helpers.jmh import (
    JAR,
    NEWEST,
    OLDEST,
    QUICK_START,
    STATFS,
    class_path,
    jmh,
    known_answers,
    needs_java,
)
from helpers.programs import BUILD
from helpers.reading import load_result, warned

pytestmark = needs_java


def generated(method, version=NEWEST):
    """The path in its jar and the bytes of the class that runs a benchmark of Calls."""
    with zipfile.ZipFile(class_path(version)[0]) as jar:
        (name,) = (each for each in jar.namelist() if f"Calls_{method}_jmhTest.class" in each)
        return name, jar.read(name)


def patch(data, *arguments):
    program = Path("jmh/patch_class")
    known_answers.make(BUILD, program)
    return subprocess.run([BUILD / program, *arguments], input=data, capture_output=True)


def stubs(data, folder):
    """The lines of the stubs' code, as the JDK's disassembler reads it."""
    (folder / "Stubs.class").write_bytes(data)
    listing = subprocess.check_output(
        ["javap", *(f"-J{flag}" for flag in QUICK_START), "-c", "-p", folder / "Stubs.class"],
        text=True,
    )
    methods = [each for each in listing.split("\n\n") if "_jmhStub(" in each.split("\n")[0]]
    assert len(methods) == 4
    return "\n".join(methods).rstrip("}\n").split("\n")


@pytest.mark.parametrize("version", [NEWEST, OLDEST])
@pytest.mark.parametrize(
    "method, calls", [("iterationSetup", []), ("everyFixture", ["resumeTime", "pauseTime"])]
)
def test_a_measured_loop_changes_only_around_invocation_fixtures(tmp_path, version, method, calls):
    _, original = generated(method, version)
    lines = zip(stubs(original, tmp_path), stubs(patch(original).stdout, tmp_path), strict=True)
    changed = [(old, new) for old, new in lines if old != new]
    assert all("System.nanoTime" in old for old, _ in changed)
    assert [re.search(r"Hooks\.(\w+)", new)[1] for _, new in changed] == calls * 4


def test_damaged_classes_are_never_read_past_their_end():
    done = patch(generated("invocationSetup")[1], "damage")
    assert done.returncode == 0, done.stderr
    size, truncated_accepted, corrupted_accepted = map(int, done.stdout.split())
    assert truncated_accepted == 0 and 0 < corrupted_accepted < size


@pytest.mark.parametrize(
    "old, new, refusal",
    [
        (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf", "unknown format"),
        (b"_jmhStub", b"_jmhLoop", "no stub"),
        (b"results/RawResults;", b"results/NewResults;", "unknown signature"),
        (b"nanoTime", b"picoTime", "does not read the clock"),
        (b"\x65\x61\x37", b"\x65\x69\x37", "reads the clock in an unknown way"),
    ],
)
def test_unknown_code_is_refused(old, new, refusal):
    _, original = generated("invocationSetup")
    assert old in original
    done = patch(original.replace(old, new))
    assert done.returncode == 1 and refusal in done.stderr.decode()


def test_a_class_is_not_patched_twice():
    assert b"patched already" in patch(patch(generated("steady")[1]).stdout).stderr


def test_unknown_code_falls_back_to_whole_iterations_and_says_so(tracefs, tmp_path):
    for method in ("steady", "invocationSetup"):
        name, original = generated(method)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(original.replace(b"_jmhStub", b"_jmhLoop"))
    jars = [tmp_path, *class_path(), JAR]
    run = jmh(tmp_path, f"events={STATFS};output=all.json", "steady|invocationSetup", jars=jars)
    assert run.secondary("steady")["score"] == pytest.approx(1, rel=1e-4)
    assert run.secondary("invocationSetup")["score"] == pytest.approx(2, rel=1e-4)
    warning = "Calls.steady: JMH's generated code was not recognised (it has no stub)"
    assert warning in run.printed and warned(load_result(tmp_path / "all.json"), warning)
