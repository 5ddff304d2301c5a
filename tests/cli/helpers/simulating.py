"""The known counts of tests/workloads/simulated.c."""

from helpers.programs import workload
from helpers.reading import benchmark, counted

SIMULATED = workload("simulated")
UNIT = 1000
# What a window may have beside its work: the calls of its marks, and setting up the loop.
SLACK = 50


def assert_units(result, name, units, ops, windows=None):
    """The benchmark has that many operations, and as many units of work as given in all."""
    extra = counted(result, "instructions", name)["total"] - units * UNIT
    assert benchmark(result, name)["ops"] == ops
    assert 0 <= extra <= SLACK * (windows or ops)
