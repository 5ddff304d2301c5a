"""Verdicts and exit statuses of `compare` on files."""

import json

import pytest
from helpers.comparing import row, verdicts
from helpers.programs import ROOT, perfwrap
from helpers.results import UNSUPPORTED, around, bench, metric, result, save_pair
from helpers.samples import sample

STEADY = {"time": around(100)}


@pytest.mark.parametrize(
    ("base", "new", "verdict", "basis"),
    [
        (around(100), around(105), "regressed", "test"),
        (around(100), around(95), "improved", "test"),
        (around(100), around(101), "unchanged", "test"),  # sure, but too small to matter
        (around(100, 0.2), around(105, 0.2), "inconclusive", "test"),
        (around(100, 0.2), around(100, 0.2), "inconclusive", "test"),
        (around(100, 0.01), around(101.9, 0.01), "inconclusive", "test"),
        ([100] * 3, [103] * 3, "regressed", "exact"),
        ([100] * 3, [102] * 3, "unchanged", "exact"),  # reaches the threshold, does not exceed it
        ([0.1] * 3, [0.098] * 3, "unchanged", "exact"),
        ([100] * 3, around(105), "regressed", "test"),
        (around(100), [100] * 3, "unchanged", "test"),
        ([1e15] * 3, [2e15] * 3, "regressed", "exact"),
    ],
)
def test_verdict(judge, base, new, verdict, basis):
    comparison = judge({"time": base}, {"time": new}, status=int(verdict == "regressed"))
    (only,) = comparison["rows"]
    assert (comparison["verdict"], only["verdict"], only["basis"]) == (verdict, verdict, basis)
    assert only["base"] == pytest.approx(sum(base) / len(base))
    assert only["change"] == pytest.approx(sum(new) / len(new) / only["base"] - 1, abs=1e-12)
    assert only["ci"][0] <= only["change"] <= only["ci"][1]


def test_runs_that_did_not_measure_a_metric_do_not_count(judge):
    comparison = judge({**STEADY, "cycles": [5, 5] + [None] * 8}, {**STEADY, "cycles": [5] * 10})
    assert (row(comparison, "cycles")["runs"], row(comparison, "cycles")["basis"]) == (
        [2, 10],
        "assumed",
    )


@pytest.mark.parametrize(
    ("new", "verdict"),
    [([0] * 5, "unchanged"), ([0.001] * 5, "regressed"), ([0, 0, 0, 0, 1], "inconclusive")]
    + [(around(1, runs=5), "regressed")],
)
def test_base_of_zero(judge, new, verdict):
    status = int(verdict == "regressed")
    (only,) = judge({"page-faults": [0] * 5}, {"page-faults": new}, status=status)["rows"]
    assert (only["verdict"], only["change"], only["ci"]) == (verdict, None, None)


@pytest.mark.parametrize(
    ("event", "base", "new", "ops", "verdict"),
    [
        ("instructions", [100], [103], 1, "regressed"),
        ("instructions", [100, 100], [101] * 10, 1, "unchanged"),
        ("syscalls:sys_enter_read", [2], [1], 1, "improved"),
        ("page-faults", [50], [66], 1, "unchanged"),
        ("page-faults", [50], [67], 1, "regressed"),
        ("page-faults", [0], [0.016], 1000, "unchanged"),
        ("page-faults", [0], [0.017], 1000, "regressed"),
        ("page-faults", [5000], [5050], 1, "unchanged"),
    ],
)
def test_few_runs_judge_repeatable_metrics_by_the_threshold(judge, event, base, new, ops, verdict):
    sides = (bench("parse", {event: values}, ops=ops) for values in (base, new))
    (only,) = judge(*sides, status=int(verdict == "regressed"))["rows"]
    assert (only["verdict"], only["basis"], only["ci"]) == (verdict, "threshold", None)
    assert "threshold alone" in only["note"]


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (bench("parse", {"cycles": metric("cycles", around(200), user_only=True)}), "user_only"),
        (bench("parse", {"cycles": metric("cycles", around(200), source="perf stat")}), "source"),
        (bench("parse", {"cycles": metric("cycles", around(200), unit="Joules")}), "unit"),
        (bench("parse", {"cycles": around(200)}, scope="thread"), "scope"),
        (bench("parse", {"cycles": UNSUPPORTED}), "no value in new: this machine has no PMU"),
        (bench("parse", {"branches": around(200)}), "not measured in new"),
        (bench("other", {"cycles": around(200)}), "no benchmark in common"),
        (bench("parse", {"cycles": around(200)}, params={"size": "1"}), "no benchmark in common"),
        (result(), "no benchmark in common"),
    ],
)
def test_gate_does_not_pass_for_want_of_data(judge, new, cause):
    comparison = judge({"cycles": around(100)}, new, status=2)
    assert comparison["verdict"] in ("missing", "inconclusive")
    assert "no gating row could be judged" in comparison["stderr"]
    assert cause in comparison["stderr"]


def test_nothing_gates(judge):
    clock = {"task-clock": around(100)}
    assert "--metrics" in judge(clock, clock, status=2)["stderr"]


@pytest.mark.parametrize("new", [100, 200])
def test_incomplete_input(judge, new):
    comparison = judge(
        STEADY, result(bench("parse", {"time": around(new)}), complete=False), status=2
    )
    assert "new.json) is incomplete" in comparison["stderr"]
    assert comparison["errors"]


def test_events_that_neither_side_counts(judge):
    side = {**STEADY, "cycles": UNSUPPORTED}
    assert verdicts(judge(side, side)) == {"time": "unchanged"}
    assert judge(side, side, "--metrics=time,cycles")["verdict"] == "missing"
    assert (
        "base or new: this machine has no PMU"
        in judge(side, side, "--metrics=cycles", status=2)["stderr"]
    )


def test_overall_verdict_and_fail_on(judge):
    changes = {
        "unchanged": around(100),
        "improved": around(50),
        "inconclusive": around(100, 0.5),
        "missing": None,
        "regressed": around(200),
    }
    base, new = [], []
    for verdict, values in changes.items():
        base.append(bench(verdict, STEADY))
        new += [bench(verdict, {"time": values})] if values else []
        comparison = judge(result(*base), result(*new), status=int(verdict == "regressed"))
        assert comparison["verdict"] == verdict
        assert all(name == each for name, each in verdicts(comparison, "benchmark").items())
        judge(result(*base), result(*new), f"--fail-on=regressed,{verdict}", status=1)
    judge(result(base[-1]), result(new[-1]), "--fail-on=missing", status=0)


def test_added_benchmark_is_missing_from_base(judge):
    comparison = judge(STEADY, result(bench("added", STEADY), bench("parse", STEADY)))
    added = comparison["rows"][1]
    assert (added["benchmark"], added["verdict"]) == ("added", "missing")
    assert (added["base"], added["change"], added["new"]) == (None, None, pytest.approx(100))


def test_pairing_ignores_order_and_spelling(judge):
    def side(key, sizes):
        return result(
            *(
                bench("parse", {key: metric("cycles", around(size))}, params=dict(params))
                for size, params in sizes
            )
        )

    a, b, c = ("size", "1"), ("size", "2"), ("order", "random")
    base = side("cpu-cycles", [(10, [a, c]), (20, [b, c])])
    new = side("cycles", [(30, [c, b]), (10, [c, a])])
    assert verdicts(judge(base, new, "--metrics=cpu-cycles", status=1), "benchmark") == {
        "parse {size=1, order=random}": "unchanged",
        "parse {size=2, order=random}": "regressed",
    }


def test_unmarked_benchmarks_pair_unless_they_were_named(judge):
    def side(name, *command):
        return result(bench(name, STEADY, edges="process"), command=command)

    base, new = side("./old a b", "./old", "a b"), side("./new", "./new")
    assert verdicts(judge(base, new), "benchmark") == {"./old a b vs ./new": "unchanged"}
    base, new = side("parse", "./old"), side("print", "./new")
    judge(base, new, status=2)


def test_which_metrics_gate(judge):
    noisy = ["task-clock", "context-switches", "cpu-migrations"]
    base = {**STEADY, **{name: around(10) for name in noisy}}
    new = {**STEADY, **{name: around(20) for name in noisy}}
    comparison = judge(base, new)
    assert comparison["verdict"] == "unchanged"
    assert [each["metric"] for each in comparison["rows"] if each["gating"]] == ["time"]
    assert row(comparison, "cpus-used")["verdict"] == "regressed"
    judge(base, new, "--metrics=time,cs", status=1)


def test_higher_ipc_is_better(judge):
    base = {"cycles": around(100), "instructions": [100] * 10}
    new = {"cycles": around(100), "instructions": [150] * 10}
    comparison = judge(base, new, "--metrics=ipc,cpi")
    assert row(comparison, "ipc")["change"] == pytest.approx(0.5)
    assert verdicts(comparison)["ipc"] == verdicts(comparison)["cpi"] == "improved"
    assert judge(new, base, "--metrics=ipc", status=1)["verdict"] == "regressed"


def test_thresholds(judge):
    raw = "cpu/event=0x3c,umask=1/"
    base = {"time": [100] * 3, "cycles:u": [100] * 3, raw: [100] * 3}
    new = {"time": [104] * 3, "cycles:u": [101] * 3, raw: [110] * 3}
    options = ["--threshold=cycles=0.5%", "--threshold=5", "--threshold=ipc=1"]
    assert verdicts(judge(base, new, *options, f"--threshold={raw}=10", status=1)) == {
        "time": "unchanged",
        "cycles:u": "regressed",
        raw: "unchanged",
    }
    judge(base, new, *options, "--metrics=time")
    judge(base, new, *options, f"--metrics={raw},time", status=1)


def test_advice_settles_the_row(judge):
    def noisy(mean, runs):
        return {"time": [mean + (-10, 10)[run % 2] for run in range(runs)]}

    base, new = noisy(100, 10), noisy(105, 10)
    words = row(judge(base, new), "time")["note"].split()
    runs, threshold = int(words[words.index("runs") - 1]), words[-1]
    assert judge(base, new, "--threshold", threshold)["verdict"] == "unchanged"
    runs += runs % 2
    judge(noisy(100, runs), noisy(105, runs), status=1)
    judge(noisy(100, runs - 8), noisy(105, runs - 8), status=0)


def test_warnings(judge):
    other = bench("parse", STEADY, edges="process")
    comparison = judge(STEADY, result(other, host={"cpu": "Model B"}, warnings=["still drifting"]))
    for words in ("different CPUs ('Example CPU' and 'Model B')", "new: still drifting", "edges"):
        assert words in comparison["stderr"]
        assert words in "".join(comparison["warnings"])
    assert judge(STEADY, STEADY)["stderr"] == ""


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--metrics=time,tmie"], "did you mean 'time'"),
        (["--metrics=instructions"], "they have time"),
        (["--metrics="], "lacks a name"),
        (["--threshold=tim=5"], "did you mean 'time'"),
        (["--threshold=-1"], "percentage"),
        (["--threshold==1"], "percentage"),
        (["--threshold=time"], "percentage"),
        (["--alpha=5"], "between 0 and 1"),
        (["--alpha=0"], "between 0 and 1"),
        (["--fail-on=slower"], "not one of"),
        (["--fail-on="], "not one of"),
        (["--runs=5"], "need -c"),
        (["--format=csv"], "csv"),
        (["third.json"], "two files"),
        (["-c", "true"], "quote each command"),
    ],
)
def test_mistake_leaves_the_output_alone(tmp_path, options, words):
    output = tmp_path / "out.json"
    output.write_text("kept")
    files = save_pair(tmp_path, STEADY, STEADY)
    assert words in perfwrap("compare", *files, "-o", output, *options, status=2).stderr
    assert output.read_text() == "kept"


def test_unreadable_input(tmp_path):
    base, new = save_pair(tmp_path, STEADY, STEADY)
    text = new.read_text()
    perfwrap("compare", base, "-", input=text)
    assert "standard input" in perfwrap("compare", "-", "-", input=text, status=2).stderr
    for broken in ("", text[:200]):
        new.write_text(broken)
        assert "new.json" in perfwrap("compare", base, new, status=2).stderr


def test_perf_stat_files(tmp_path):
    for name, count in (("base", 1000), ("new", 1100)):
        (tmp_path / name).write_text(f"{count},,instructions,500,100.00,,\n")
    done = perfwrap("compare", "base", "new", "--format=json", cwd=tmp_path, status=1)
    assert row(json.loads(done.stdout), "instructions")["change"] == pytest.approx(0.1)


def test_metric_is_known_by_its_key_and_its_event(judge):
    base, new = ({"cpu_time": metric("task-clock", around(mean))} for mean in (100, 110))
    for name in ("cpu_time", "task-clock"):
        judge(base, new, f"--metrics={name}", status=1)
        judge(base, new, f"--metrics={name}", f"--threshold={name}=20")


def test_threshold_alone_admits_to_estimates(judge):
    side = {"instructions": metric("instructions", [100], status="estimated")}
    assert "estimates" in row(judge(side, side), "instructions")["note"]


@pytest.mark.parametrize("collected", [False, True])
def test_harness_file_against_itself(collected):
    path = sample("jmh-blake3-gc-secondary.json") if collected else ROOT / "tests/results/jmh.json"
    rows = json.loads(perfwrap("compare", path, path, "--format=json", status=None).stdout)["rows"]
    assert {each["change"] for each in rows if each["base"]} == {0}
    assert {each["verdict"] for each in rows} <= {"unchanged", "inconclusive"}


def test_counts_that_tell_no_command_pair_with_those_that_do(tmp_path):
    (tmp_path / "base").write_text("1000,,instructions,100,100.00,,\n")
    (tmp_path / "new").write_text(
        "Performance counter stats for './b':\n1100 instructions\n0.1 seconds time elapsed\n"
    )
    done = perfwrap("compare", tmp_path / "base", tmp_path / "new", "--format=json", status=1)
    assert row(json.loads(done.stdout), "instructions")["change"] == pytest.approx(0.1)


@pytest.mark.parametrize("option", ["--hot", "--threads", "--edges=marked", "--label=a=b", "-I5"])
def test_files_take_no_option_that_they_would_ignore(tmp_path, option):
    files = save_pair(tmp_path, STEADY, STEADY)
    assert "need -c" in perfwrap("compare", *files, option, status=2).stderr


@pytest.mark.parametrize(
    ("spelling", "usual"),
    [
        ("l1d-load-misses", "L1-dcache-load-misses"),
        ("l1i-loads", "L1-icache-loads"),
        ("d-tlb-load-misses", "dTLB-load-misses"),
        ("idle-cycles-backend", "stalled-cycles-backend"),
    ],
)
def test_imported_events_pair_however_they_are_spelt(tmp_path, spelling, usual):
    files = []
    for side, event, count in (("base", spelling, 1000), ("new", usual, 5000)):
        runs = [tmp_path / f"{side}{run}.csv" for run in range(3)]
        for path in runs:
            path.write_text(f"{count},,{event},900,100.00,,\n7000,,instructions,900,100.00,,\n")
        files.append(tmp_path / f"{side}.json")
        perfwrap("report", *runs, "-o", files[-1])
    done = perfwrap("compare", *files, "--format=json", status=1)
    assert verdicts(json.loads(done.stdout)) == {spelling: "regressed", "instructions": "unchanged"}


def test_options_without_effect_on_files_draw_a_warning(judge):
    options = ["-g", "--frequency=99", "-v", "-v", "-q", "--warmup=0", "--ops=2", "--alpha=.1"]
    lines = judge(STEADY, STEADY, *options)["stderr"].splitlines()
    warned = [line.split()[2] for line in lines if "only with -c" in line]
    assert warned == ["--call-graph", "--frequency", "--verbose", "--quiet", "--warmup"]


def test_a_noisy_slowdown_of_three_runs_fails_a_large_suite(judge):
    def suite(slow):
        others = (bench(f"b{index}", {"time": around(100, 0.05, 3)}) for index in range(20))
        return result(bench("slow", {"time": slow}), *others)

    first = judge(suite(around(100, 0.05, 3)), suite(around(1300, 0.3, 3)), status=1)["rows"][0]
    assert first["verdict"] == "regressed" and 0 < first["ci"][0] < 12 < first["ci"][1]


def test_three_runs_on_one_hump_are_no_regression(judge):
    def suite(first):
        others = (bench(f"b{index}", {"time": [100, 130, 101]}) for index in range(19))
        return result(bench("lucky", {"time": first}), *others)

    judge({"time": [100, 100.5, 101]}, {"time": [130, 130.5, 131]}, status=1)
    judge(suite([100, 100.5, 101]), suite([130, 130.5, 131]), status=0)


@pytest.mark.parametrize(
    ("base", "new"),
    [([1, 5000, 2], [3, 1, 90000]), ([0, 0, 9], [0, 1, 0]), ([1e-300, 1, 1e100], [1, 1e-200, 5])],
)
def test_wild_noise_gives_a_sane_interval_and_advice(judge, base, new):
    (only,) = judge({"time": base}, {"time": new})["rows"]
    assert -1 <= only["ci"][0] <= only["change"] <= only["ci"][1]
    assert "to settle it" in only["note"] and "threshold" not in only["note"]


def test_a_metric_that_only_the_new_side_has_is_not_missing(judge):
    new = {**STEADY, "allocations": around(3)}
    assert verdicts(judge(STEADY, new, "--fail-on=missing")) == {"time": "unchanged"}
    judge(STEADY, new, "--fail-on=missing", "--metrics=time,allocations", status=1)
    judge(new, STEADY, "--fail-on=missing", status=1)


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--exclude=flaky", ["regressed*", "regressed*", "unchanged"]),
        ("--exclude=fl*", ["regressed*", "regressed*", "unchanged"]),
        ("--exclude=flaky {n=[1]}", ["regressed*", "regressed", "unchanged"]),
        ("--benchmark-threshold=flaky=30%", ["unchanged", "unchanged", "unchanged"]),
        ("--benchmark-threshold=flaky {n=2}=30", ["regressed", "unchanged", "unchanged"]),
    ],
)
def test_one_flaky_benchmark(judge, option, expected):
    def side(mean):
        flaky = (bench("flaky", {"time": around(mean)}, params={"n": n}) for n in ("[1]", "2"))
        return result(*flaky, bench("steady", STEADY))

    comparison = judge(side(100), side(120), option, status=int("regressed" in expected))
    rows = comparison["rows"]
    assert [each["verdict"] + "*" * (not each["gating"]) for each in rows] == expected
    assert comparison["warnings"] == []


def test_a_misspelt_benchmark_draws_a_warning(judge):
    assert "did you mean 'parse'" in judge(STEADY, STEADY, "--exclude=prase")["stderr"]


@pytest.mark.parametrize(
    ("field", "values", "words"),
    [
        ("cpus", (2, 4), "numbers of CPUs ('2' and '4')"),
        ("kernel", ("6.1", "6.8"), "kernels"),
        ("arch", ("x86_64", "aarch64"), "architectures"),
        ("runtime", ("VM 17", "VM 21"), "runtimes ('VM 17' and 'VM 21')"),
    ],
)
def test_different_machines_draw_a_warning(judge, field, values, words):
    base, new = (
        result(bench("b", STEADY), host={field: each, "name": str(each)}) for each in values
    )
    assert words in judge(base, new)["stderr"]
    assert judge(base, {**new, "host": {"name": "another"}})["stderr"] == ""


def test_the_whole_process_of_a_timed_harness_is_refused(judge):
    def side(**fields):
        return result(bench("b", STEADY, **fields), timed_harness="Go")

    whole = side(edges="process", ops_source="default")
    assert "fixed time" in judge(whole, whole, status=2)["stderr"]
    judge(side(), side())
    judge(*[side(edges="process", ops_source="event")] * 2)
