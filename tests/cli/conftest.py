import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers.machine import NOBODY
from helpers.programs import BUILD, perfwrap
from helpers.reading import load_result

TRACEFS = Path("/sys/kernel/tracing")


@pytest.fixture
def measure(tmp_path):
    """measure(OPTIONS..., "--", COMMAND...) gives the validated result."""
    numbers = itertools.count()

    def run(*arguments, **options):
        output = tmp_path / f"result-{next(numbers)}.json"
        perfwrap("-q", "-o", output, *arguments, **options)
        return load_result(output)

    return run


@pytest.fixture(scope="session")
def tracefs():
    """For tests that count tracepoints."""
    if not os.access(TRACEFS / "events", os.R_OK) and os.geteuid() == 0:
        subprocess.run(["mount", "-t", "tracefs", "tracefs", TRACEFS], capture_output=True)
    if not os.access(TRACEFS / "events/syscalls", os.R_OK):
        pytest.skip("system-call tracepoints need root and a kernel with tracefs")


class OrdinaryUser:
    """A folder with a copy of the build, and the options that run a program without privilege."""

    def __init__(self, home):
        self.home = home
        self.options = {"cwd": home}
        if os.geteuid() == 0:
            self.options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        for product in BUILD.glob("*perfwrap*"):
            if product.is_file():
                self.copy(product)

    def copy(self, path):
        return Path(shutil.copy(path, self.home))

    def perfwrap(self, *arguments, **options):
        return perfwrap(
            *arguments, **{"program": self.home / "perfwrap", **self.options, **options}
        )

    def measure(self, *arguments, **options):
        self.perfwrap("-q", "-o", "result.json", *arguments, **options)
        return load_result(self.home / "result.json")


@pytest.fixture
def ordinary_user():
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        yield OrdinaryUser(Path(home))
