"""The releases of Google Benchmark that tests build against."""

import fcntl
import shutil

import pytest

from helpers.programs import BUILD, run

RELEASES = ["debian", pytest.param("conda-forge", marks=pytest.mark.toolchain)]


def release_flags(release):
    if release == "debian":
        return []
    if not shutil.which("micromamba"):
        pytest.skip("a current Google Benchmark comes from conda-forge, with micromamba")
    prefix = BUILD / "tests/gbench-conda"
    prefix.parent.mkdir(exist_ok=True)
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "lib/libbenchmark.so").exists():
            run("micromamba", "create", "-qyp", prefix, "-c", "conda-forge", "benchmark>=1.9")
    return [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
