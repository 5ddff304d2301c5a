"""A virtual machine that hides its PMU, as most do."""

from helpers.reading import benchmark, counted

CPU = "neoverse-n1,pmu=off"
NO_PMU = {"status": "unsupported", "reason": "this virtual machine exposes no PMU"}


def test_hardware_events_are_explained_and_the_rest_is_counted(guest):
    guest.set_paranoid(2)
    for user in (False, True):
        result = guest.measure("-- loop 100000 1", user=user)
        loop = benchmark(result, "loop")
        for event in ("cycles", "instructions", "branches", "branch-misses"):
            assert NO_PMU.items() <= loop["metrics"][event].items()
            assert "per_op" not in loop["metrics"][event]
        assert "cpi" not in loop["derived"]
        assert 20 <= counted(result, "task-clock", "loop")["per_op"] < 22


def test_strict_fails(guest):
    _, errors = guest.shell("perfwrap --strict -e cycles -- true", status=125)
    assert NO_PMU["reason"] in " ".join(errors.split())


def test_doctor_blames_the_pmu_alone(guest):
    checks = guest.doctor()
    assert checks["pmu"]["status"] == "problem"
    assert "hypervisor" in checks["pmu"]["remedy"]
    assert checks["paranoid"]["status"] == checks["seccomp"]["status"] == "ok"


def test_list_agrees(guest):
    assert NO_PMU.items() <= guest.events("cycles")["cycles"].items()
