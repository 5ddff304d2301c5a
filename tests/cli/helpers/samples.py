"""Other people's files, which are an extra: each reader also has tests on input of our own."""

import os
from pathlib import Path

import pytest


def sample(name):
    """A file in the folder that PERFWRAP_SAMPLES names."""
    folder = os.environ.get("PERFWRAP_SAMPLES") or pytest.skip("PERFWRAP_SAMPLES is not set")
    path = Path(folder, name).resolve()
    if not path.exists():
        pytest.skip(f"PERFWRAP_SAMPLES has no {name}")
    return path
