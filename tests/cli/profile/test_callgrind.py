"""Files that Callgrind wrote, in `report`, `hot` and `compare`."""

import json
import re

import pytest
from helpers.machine import need
from helpers.programs import perfwrap, run
from helpers.reading import benchmark, counted, totals, warned
from helpers.report import report

# A line with NOPS(n) costs n instructions each time, on any architecture.
SOURCE = """\
#include <pthread.h>
#define NOPS(n) __asm__ volatile(".rept " #n "\\nnop\\n.endr")
static void work(void)
{
    NOPS(7);
    NOPS(30);
    NOPS(11);
}
static void *worker(void *calls)
{
    for (long i = 0; i < (long)calls; i++)
        work();
    return 0;
}
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, worker, (void *)1000);
    pthread_join(thread, 0);
    for (int i = 0; i < 3000; i++)
        work();
}
"""
CALLS = 4000
NOPS = {5: 7 * CALLS, 6: 30 * CALLS, 7: 11 * CALLS}
COMBINED = ["--combine-dumps=yes", "--dump-every-bb=1000"]


def build(folder, source=SOURCE, debug="-gdwarf-4"):
    folder.mkdir()
    (folder / "x.c").write_text(source)
    run(need("cc"), "-O0", debug, "-pthread", "x.c", "-o", "x", cwd=folder)
    return folder


def record(folder, *options, into=None, command=("./x",)):
    out = (into or folder) / "callgrind.out"
    tool = [need("valgrind"), "-q", "--tool=callgrind", "--vgdb=no", f"--callgrind-out-file={out}"]
    run(*tool, *options, *command, cwd=folder)
    return out


def hot(*arguments, **options):
    return json.loads(perfwrap("hot", "--format=json", *arguments, **options).stdout)


def lines(table, figure="weight"):
    return {int(row["line"].rsplit(":")[-1]): row[figure] for row in table["rows"]}


def lines_of_work(path, *arguments, figure="weight"):
    return lines(hot(path, "--by=line", "--where=sym=^work$", *arguments), figure)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("callgrind") / "base")


@pytest.fixture(scope="module")
def plain(program):
    return record(program)


@pytest.mark.parametrize(
    "options",
    [
        [],
        COMBINED,
        [*COMBINED, "--separate-threads=yes"],
        ["--separate-callers=8"],
        ["--dump-instr=yes", "--collect-jumps=yes"],
        ["--compress-strings=no", "--compress-pos=no"],
        ["--cache-sim=yes", "--branch-sim=yes", "--collect-systime=yes"],
    ],
    ids=" ".join,
)
def test_each_line_has_its_known_cost(program, tmp_path, options):
    out = record(program, *options, into=tmp_path)
    assert NOPS.items() <= lines_of_work(out).items()
    result = report(out)
    stated = sum(map(int, re.findall(r"^totals: (\d+)", out.read_text(), re.MULTILINE)))
    assert counted(result, "instructions")["total"] == benchmark(result)["hot"]["weight"] == stated
    assert result["warnings"] == []


def test_a_file_is_a_simulated_run_without_time(plain):
    result = report(plain, "--ops=4000")
    only, instructions = benchmark(result), counted(result, "instructions")
    assert (only["name"], only["edges"], only["ops"]) == ("./x", "process", CALLS)
    assert (instructions["source"], instructions["user_only"]) == ("simulated", True)
    assert totals(result) == {"time": "unsupported", "instructions": instructions["total"]}
    assert result["runs"][0]["wall_ns"] is None and result["runs"][0]["timeline"] == {}
    assert re.fullmatch(r"callgrind-[\d.]+.*", result["simulation"]["engine"])
    assert benchmark(report(plain, "--name=other"))["name"] == "other"


def test_a_saved_result_keeps_lines_and_settings(plain, tmp_path):
    saved = tmp_path / "saved.json"
    perfwrap("report", plain, "--ops=4000", "-o", saved)
    assert report(saved) == report(plain, "--ops=4000")
    assert {5: 7, 6: 30, 7: 11}.items() <= lines_of_work(saved, figure="per_op").items()


def test_other_events_follow_the_columns(program, tmp_path):
    out = record(program, "--cache-sim=yes", "--branch-sim=yes", into=tmp_path)
    names, values = re.search(
        r"^events: (.*?)$.*^totals: (.*?)$", out.read_text(), re.S | re.M
    ).groups()
    stated = dict(zip(names.split(), map(int, values.split()), strict=True))
    result = report(out)
    found = totals(result)
    assert found["branches"] == stated["Bc"] + stated["Bi"]
    assert found["L1-dcache-store-misses"] == stated["D1mw"]
    assert found["cache-misses"] == stated["ILmr"] + stated["DLmr"] + stated["DLmw"]
    assert "LL cache" in result["simulation"]["caches"]
    # The loop tests its condition once more than it runs.
    assert hot(out, "--event=branches", "--where=sym=^worker$")["weight"] == 1001


def test_callers_become_stacks(program, tmp_path):
    out = record(program, "--separate-callers=1", into=tmp_path)
    folded = perfwrap("hot", out, "--format=folded", "--where=line=x.c:6$").stdout
    assert folded == "[simulated];main;work 90000\n[simulated];worker;work 30000\n"


def test_parts_of_a_run_warn_until_they_are_joined(program, tmp_path):
    record(program, "--separate-threads=yes", into=tmp_path)
    parts = sorted(tmp_path.glob("callgrind.out-*"))
    assert warned(report(parts[1]), "only thread 2")
    joined = tmp_path / "joined"
    joined.write_text("".join(part.read_text() for part in parts))
    assert NOPS.items() <= lines_of_work(joined).items()
    assert report(joined)["warnings"] == []
    last = record(program, "--dump-every-bb=1000", into=tmp_path)
    for part in last, tmp_path / "callgrind.out.1":
        assert warned(report(part), "only some of its run's dumps")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("static void work", "\n\n\nstatic void work", {}),
        ("    NOPS(30);", "    NOPS(2);\n    NOPS(30);", {6: 2 * CALLS}),
        ("    NOPS(30);", "\n\n    NOPS(31);", {8: CALLS}),
        ("    NOPS(30);\n", "", {6: -30 * CALLS}),
        ("(7);\n    NOPS(30);", "(30);\n    NOPS(7);", {5: 23 * CALLS, 6: -23 * CALLS}),
    ],
    ids=["moved", "inserted", "moved-and-grown", "deleted", "swapped"],
)
def test_only_the_edited_line_changes_between_two_folders(plain, tmp_path, old, new, changes):
    edited = record(build(tmp_path / "new", SOURCE.replace(old, new)))
    table = hot(edited, "--base", plain, "--by=line", f"--where=line=^{tmp_path}/new/x.c")
    assert {
        line: change for line, change in lines(table, "difference").items() if change
    } == changes
    assert {"work", "worker", "main"} == {row["sym"] for row in table["rows"]}
    nameless = hot(edited, "--base", plain, "--where=sym=unknown:.*/x]")["rows"]
    assert [(row["sym"], row["difference"]) for row in nameless] == [
        (f"[unknown:{tmp_path}/new/x]", 0)
    ]


def test_compare_judges_two_files(plain, tmp_path):
    grown = record(build(tmp_path / "new", SOURCE.replace("(30)", "(60)")))
    assert "regressed" in perfwrap("compare", plain, grown, status=1).stdout
    assert "regressed" not in perfwrap("compare", plain, plain).stdout


def test_a_program_without_lines_gets_the_remedy(tmp_path):
    out = record(build(tmp_path / "bare", debug="-g0"))
    done = perfwrap("hot", out, "--by=line", "--top=1")
    assert re.search(r"\[unknown\] +work", done.stdout) and "with -g" in done.stderr


def test_callgrind_annotate_agrees_on_a_real_program(tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{n * 7919 % 5003}\n" for n in range(5000)))
    out = record(tmp_path, command=(need("sort"), "-n", "numbers"))
    text = run(need("callgrind_annotate"), "--threshold=100", "--auto=no", out).stdout
    expected = {}
    row = r"^ *([\d,]+) \( *[\d.]+%\) +[^:\n]*:(.*?)(?:'\d+)?(?: \[.*\])?$"
    for count, name in re.findall(row, text, re.MULTILINE):
        name = "nameless" if name.startswith("0x") else name
        expected[name] = expected.get(name, 0) + int(count.replace(",", ""))
    found = {}
    for row in hot(out)["rows"]:
        name = "nameless" if row["sym"].startswith("[unknown") else row["sym"]
        found[name] = found.get(name, 0) + row["weight"]
    assert len(found) > 100 and found == expected
