"""Files that other tools wrote."""

import pytest

from helpers.programs import ROOT


def sample(name):
    """A file written by another tool, from a collection beside the checkout."""
    path = ROOT.parent / "shared/samples" / name
    if not path.exists():
        pytest.skip(f"no collection of other tools' files at {path.parent}")
    return path
