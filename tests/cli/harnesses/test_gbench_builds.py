"""Builds of Google Benchmark that no distribution ships, played by tests/harnesses/miniature."""

import os

import pytest
from helpers.machine import need
from helpers.programs import BUILD, GETPPID, HARNESSES, ROOT, run
from helpers.reading import calls_per_op, counted, edges, warned

pytestmark = pytest.mark.usefixtures("tracefs")

SOURCES = [HARNESSES / "miniature" / name for name in ["suite.cc", "state.cc", "name.cc"]]
ALL_CALLS = 111 * 5 + 3 * 2


def link_flags(folder=BUILD):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(folder)}
    return run("pkg-config", "--libs", "perfwrap-benchmark", env=environment).stdout.split()


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("miniature")
    run("g++", "-fPIC", "-c", *SOURCES, cwd=folder)
    run("ar", "rcs", "libminiature.a", "state.o", "name.o", cwd=folder)
    return folder


@pytest.fixture
def link(objects, tmp_path):
    def link_it(*inputs):
        run("g++", "suite.o", *inputs, "-o", tmp_path / "suite", cwd=objects)
        return tmp_path / "suite"

    return link_it


@pytest.mark.parametrize(
    "linker", ["bfd", "gold", pytest.param("lld", marks=pytest.mark.toolchain)]
)
@pytest.mark.parametrize("library_first", [False, True])
def test_static_library_with_the_flags(measure, link, linker, library_first):
    need(f"ld.{linker}")
    inputs = [*link_flags(), f"-fuse-ld={linker}"]
    inputs.insert(0 if library_first else len(inputs), "libminiature.a")
    program = link(*inputs)
    assert run(program).stdout == "pausing 1\npausing 10\npausing 100\n"
    for options in [[], ["--agent"]]:
        result = measure("-e", GETPPID, *options, "--", program)
        assert calls_per_op(result) == {"pausing": 2}
        assert result["benchmarks"][0]["ops"] == 100


def test_wholly_static_program(measure, link):
    agent = ["-Wl,--undefined=perfwrap_agent_v1", BUILD / "libperfwrap.a"]
    program = link("-static", "libminiature.a", *link_flags(), *agent)
    assert calls_per_op(measure("-e", GETPPID, "--", program)) == {"pausing": 2}


def test_static_library_without_the_flags_gets_a_hint(measure, link):
    result = measure("--agent", "--", link("libminiature.a"))
    assert warned(result, "pkg-config --libs perfwrap-benchmark")


def test_installed_flags(measure, link, tmp_path):
    run("make", "-C", ROOT, "install-gbench", f"BUILD={BUILD}", f"PREFIX={tmp_path}")
    flags = link_flags(tmp_path / "lib/pkgconfig")
    assert f"-L{tmp_path}/lib" in flags
    program = link("libminiature.a", *flags)
    assert calls_per_op(measure("-e", GETPPID, "--", program)) == {"pausing": 2}


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("-DEXTRA_FIELD", "not laid out"),
        ("-DEXTRA_FLAG", "not laid out"),
        ("-Wl,-Bsymbolic-functions", "does not show its benchmarks' names"),
        ("-D_GLIBCXX_USE_CXX11_ABI=0", "does not show its benchmarks' names"),
    ],
)
def test_an_unknown_library_is_measured_as_a_process(measure, tmp_path, flag, words):
    library, program = tmp_path / "libminiature.so", tmp_path / "suite"
    run("g++", flag, "-shared", "-fPIC", *SOURCES[1:], "-o", library)
    run("g++", flag, SOURCES[0], library, "-o", program)
    result = measure("--agent", "-e", GETPPID, "--", program)
    assert warned(result, words)
    assert edges(result) == ["process"]
    assert counted(result, GETPPID)["total"] == ALL_CALLS
