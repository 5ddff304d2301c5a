"""Other tools' files that give only a mean and its error, and the runtimes that they name."""

import json

import pytest
from helpers.programs import perfwrap
from helpers.report import report

T_999_OF_9 = 4.780913  # Student's two-sided 99.9% value for 9 degrees of freedom


def perf_text(ms):
    return (
        " Performance counter stats for './work' (10 runs):\n\n"
        "   1000      page-faults:u    #  1.0 K/sec   ( +-  1.00% )\n"
        "   3000      page-faults:k    #  3.0 K/sec\n"
        "                              #  0.5 more    ( +-  2.00% )\n"
        "      7      context-switches\n\n"
        f"   {ms / 1000:.4f} +- {ms / 2e5:.4f} seconds time elapsed  ( +-  0.50% )\n"
    )


def perf_csv(ms):
    return f"{ms}000000,ns,duration_time,0.50%,{ms}000000,100.00,,\n"


def perf_json(ms):
    row = {"counter-value": f"{ms}000000.000000", "unit": "ns", "event": "duration_time"}
    return json.dumps({**row, "variance": 0.5, "event-runtime": 1000, "pcnt-running": 100}) + "\n"


def jmh_csv(score, mode="avgt", unit="ms/op"):
    return (
        '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'
        f'"a.B.c","{mode}",1,10,{score:.6f},{score * 0.005 * T_999_OF_9:.6f},"{unit}"\n'
    )


def jmh_json(ms, version="17.0.1"):
    scores = {"score": ms, "scoreError": ms * 0.005 * T_999_OF_9, "scoreUnit": "ms/op"}
    entry = {"benchmark": "a.B.c", "mode": "avgt", "forks": 2, "measurementIterations": 5}
    return json.dumps([{**entry, "vmName": "Zero", "vmVersion": version, "primaryMetric": scores}])


def gbench(ms, version="v1.8.3"):
    common = {"run_name": "work", "run_type": "aggregate", "repetitions": 16, "time_unit": "ms"}
    rows = [
        {**common, "name": f"work_{name}", "aggregate_name": name, "real_time": value}
        for name, value in [("mean", ms), ("median", ms), ("stddev", ms * 0.02)]
    ]
    context = {"library_version": version, "library_build_type": "release"}
    return json.dumps({"context": context, "benchmarks": rows})


FORMS = {
    "perf text": (perf_text, 10, True),
    "perf text, comma": (lambda ms: perf_text(ms).replace(".", ","), 10, True),
    "perf csv": (perf_csv, 3, True),
    "perf csv, comma": (lambda ms: perf_csv(ms).replace(".", ","), 3, True),
    "perf json": (perf_json, 3, True),
    "jmh csv": (jmh_csv, 10, False),
    "jmh scsv": (lambda ms: jmh_csv(ms).replace(",", ";").replace(".", ","), 10, False),
    "jmh throughput": (lambda ms: jmh_csv(1000 / ms, "thrpt", "ops/s"), 10, False),
    "jmh json": (jmh_json, 10, False),
    "google benchmark": (gbench, 16, True),
}


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"file-{i}" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


def errors(result):
    metrics = result["benchmarks"][0]["metrics"]
    return {key: metric.get("stated_errors") for key, metric in metrics.items()}


@pytest.mark.parametrize("form", FORMS)
def test_the_error_survives_saving_and_merging(files, form):
    make, count, over_runs = FORMS[form]
    first, second = files(make(100), make(200))
    first.write_text(json.dumps(report(first)))
    # Here the time is an event's count, which gets the error of a single run.
    share = 0.005 * (3**0.5 if form.startswith(("perf csv", "perf json")) else 1)
    stated = {"share": pytest.approx(share, rel=1e-3), "count": count, "over_runs": over_runs}
    assert errors(report(first, second))["time"] == [stated, stated]


@pytest.mark.parametrize("form", FORMS)
def test_a_mean_is_judged_by_its_error(files, form):
    make, _, over_runs = FORMS[form]
    base, same, doubled = files(make(100), make(100), make(200))
    perfwrap("compare", base, same, status=0)
    rows = json.loads(perfwrap("compare", base, doubled, "--format=json", status=1).stdout)["rows"]
    [time] = [row for row in rows if row["metric"] == "time"]
    assert time["verdict"] == "regressed" and time["change"] == pytest.approx(1)
    assert ("file's own error" if over_runs else "noise between runs") in time["note"]


def test_errors_of_events_and_their_sums(files):
    found = errors(report(*files(perf_text(100)), "--ops", "50"))
    assert {key: stated[0]["share"] for key, stated in found.items()} == pytest.approx(
        {
            "time": 0.005,
            "page-faults:u": 0.01 * 10**0.5,
            "page-faults:k": 0.02 * 10**0.5,
            "page-faults": 0.0175 * 10**0.5,
            "context-switches": 0.00005 * 10**0.5,
        }
    )


@pytest.mark.parametrize(
    "text",
    [
        "CPU0,5,,page-faults,1.00%,9000,100.00,,\nCPU1,6,,page-faults,1.00%,9000,100.00,,\n",
        "0.100000000,5,,page-faults,1.00%,9000,100.00,,\n",
        jmh_csv(200).replace(str(T_999_OF_9), "NaN"),
    ],
    ids=["rows for CPUs", "intervals", "NaN"],
)
def test_no_error_is_made_up(files, text):
    assert not any(errors(report(*files(text))).values())


def test_summed_ranks_have_no_error(files):
    result = report(*files(perf_text(100)))
    ranks = files(*(json.dumps({**result, "rank": rank}) for rank in (0, 1)))
    assert not any(errors(report(*ranks)).values())


@pytest.mark.parametrize(
    ("make", "runtime"), [(jmh_json, "JVM 1 (Zero)"), (gbench, "Google Benchmark 1, release")]
)
def test_different_runtimes_draw_a_warning(files, make, runtime):
    base, same, other = files(make(100, "1"), make(100, "1"), make(100, "2"))
    assert report(base)["host"]["runtime"] == runtime
    for new in (same, other):
        compared = perfwrap("compare", base, new)
        assert ("different runtimes" in compared.stdout + compared.stderr) == (new == other)
        assert ("different runtimes" in str(report(base, new).get("warnings"))) == (new == other)
