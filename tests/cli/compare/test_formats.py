"""The forms in which `compare` writes."""

import json
import math
import re

import pytest
from helpers.page import Page
from helpers.programs import perfwrap
from helpers.results import UNSUPPORTED, around, bench, result, save_pair
from junitparser import Error, Failure, JUnitXml, Skipped

ODD = '<script>x</script> | *a* `b` [c](d) & "e" \x1b[31m\n]]>'
ODD_SHOWN = ODD.replace("\x1b", "\\x1b").replace("\n", "\\x0a")


@pytest.fixture
def mixed(tmp_path):
    """Files that give one benchmark for each verdict, with the regressions last."""

    def side(times):
        rest = {"context-switches": [0] * 10, "cycles": UNSUPPORTED}
        return result(*(bench(name, {"time": each, **rest}) for name, each in times.items()))

    new = {
        "same": around(1500),
        "noisy": around(1600, 0.2),
        "faster": around(750),
        "slower": around(1650),
        "slowest": around(30000),
    }
    return save_pair(tmp_path, side(dict.fromkeys(["gone", *new], around(1500))), side(new))


def written(files, form, *options, status=1):
    return perfwrap("compare", *files, "--format", form, *options, status=status).stdout


def test_table_leads_with_the_changes(mixed):
    table = perfwrap("compare", *mixed, status=1).stdout
    lines = table.splitlines()
    assert re.fullmatch(
        r"Gate failed: 2 regressed, 1 improved, 1 unchanged; 1 of 6 rows is undecided"
        r" and could hide a regression of up to \d+%, and 1 is missing",
        lines[0],
    )
    order = ["slowest", "slower", "faster", "gone", "noisy", "same"]
    assert [line for line in lines if line in order] == order
    assert re.search(r"time +regressed +\+10\.0% +\+9\.9% to \+10\.1% +1\.500 µs +1\.650 µs", table)
    assert re.search(r"time: to settle it: about \d+ runs a side, or a threshold of", table)
    assert "neither side: cycles" in " ".join(table.split())
    assert max(map(len, lines[1:])) <= 80


def test_table_fits_long_names(tmp_path):
    side = bench("long name " * 30, {"syscalls:sys_enter_" + "x" * 90: around(1e12, 0.5)})
    table = written(save_pair(tmp_path, side, side), "table", status=0)
    assert max(map(len, table.splitlines()[1:])) <= 80


def test_markdown_folds_what_needs_no_attention(mixed):
    shown, undecided, unchanged, other = written(mixed, "markdown").split("<details>")
    assert shown.startswith("### Gate failed: 2 regressed")
    assert "| slower | time | **regressed** | **+10.0%** | +9.9% to +10.1% |" in shown
    assert "| same |" not in shown
    assert "Base:" not in shown
    assert undecided.startswith("<summary>Undecided or missing (2)")
    assert "| same | time |" in unchanged
    assert "| same | context-switches |" in other


def test_markdown_fits_a_comment(tmp_path):
    def side(last):
        times = [100] * 1499 + [last]
        return result(*(bench(f"<b{i}>" * 5, {"time": [t] * 3}) for i, t in enumerate(times)))

    comment = written(save_pair(tmp_path, side(100), side(200)), "markdown")
    assert 60000 < len(comment) <= 65536
    assert "**regressed**" in comment
    assert "</details>\n\nBase: " in comment
    left_out = int(re.search(r"(\d+) more rows", comment)[1])
    assert comment.count("| time |") + left_out == 1500


def test_html_draws_each_change_and_interval(mixed):
    page = Page(written(mixed, "html"))
    assert not [each for _, each in page.tags if "src" in each or "href" in each]
    zero = next(each["d"] for _, each in page.tags if each.get("class") == "zero")
    zero = float(re.match(r"M([\d.]+)", zero)[1])
    whiskers = [
        [float(x) for x in re.findall(r"[MH]([\d.]+)", each["d"])]
        for _, each in page.tags
        if each.get("class") == "interval"
    ]
    slowest, slower, faster, noisy, _ = whiskers
    assert faster[1] < noisy[0] < zero < slower[0] < noisy[1] < slowest[0]


def test_first_line_bounds_what_undecided_rows_hide(tmp_path):
    def side(**more):
        times = {"noisy": around(1000, 0.3), "same": around(1000), **more}
        return result(*(bench(name, {"time": each}) for name, each in times.items()))

    def first_line(files):
        return written(files, "table", status=0).splitlines()[0]

    files = save_pair(tmp_path, side(), side())
    noisy = json.loads(written(files, "json", status=0))["rows"][0]
    bound = f"could hide a regression of up to {math.ceil(noisy['ci'][1] * 100)}%"
    assert (
        first_line(files) == f"Gate passed, but 1 of 2 rows is undecided and {bound} (1 unchanged)"
    )
    assert bound in written(files, "junit", status=0)
    files = save_pair(tmp_path, side(once=[5000]), side(once=[5000]))
    assert re.search(r"2 of 3 rows .* up to \d+%, or of any size in 1 time row", first_line(files))


def test_huge_changes_are_factors(tmp_path):
    table = written(save_pair(tmp_path, {"time": around(100)}, {"time": around(2e6)}), "table")
    assert " 20000× " in table
    assert "e+" not in table


@pytest.mark.parametrize("form", ["table", "markdown", "html"])
def test_what_many_rows_share_is_said_once(tmp_path, form):
    def side(faults):
        metrics = {"page-faults": [faults]} | {f"event{i}": UNSUPPORTED for i in range(22)}
        return result(*(bench(f"org.example.deep.Parse.m{i}", metrics) for i in range(4)))

    text = " ".join(written(save_pair(tmp_path, side(100), side(200)), form).split())
    assert text.count("judged by the threshold alone") == 1
    assert "22 metrics (this machine has no PMU)" in text
    assert "event1" not in text
    assert text.count("org.example.deep.") == (4 if form == "table" else 1)


def test_long_names_break_between_their_parts(tmp_path):
    side = bench("BM_sort<std::vector<std::basic_string<char>>>/1024", {"time": [5] * 3})
    for form in "markdown", "html":
        text = written(save_pair(tmp_path, side, side), form, status=0)
        assert "BM_sort&lt;<wbr>std::vector&lt;<wbr>" in text


def junit_outcomes(text):
    (cases,) = JUnitXml.fromstring(text.encode())
    stated = cases.tests, cases.failures, cases.errors, cases.skipped
    cases.update_statistics()
    assert stated == (cases.tests, cases.failures, cases.errors, cases.skipped)
    return {case.classname: [type(each) for each in case.result] for case in cases}


def test_junit_follows_the_gate(mixed):
    expected = {"gone": [Skipped], "same": [], "noisy": [Skipped], "faster": []}
    expected |= {"slower": [Failure], "slowest": [Failure]}
    assert junit_outcomes(written(mixed, "junit")) == expected
    expected |= {"gone": [Failure], "slower": [], "slowest": []}
    assert junit_outcomes(written(mixed, "junit", "--fail-on=missing")) == expected
    undecided = junit_outcomes(written(mixed, "junit", "--metrics=cycles", status=2))
    assert undecided["perfwrap compare"] == [Error]


def test_extensions_choose_formats(mixed, tmp_path):
    starts = {"a.md": "### ", "a.html": "<!DOCTYPE", "a.xml": "<?xml", "a.out": "{"}
    done = perfwrap("compare", *mixed, *(f"-o{tmp_path / name}" for name in starts), status=1)
    assert done.stdout == ""
    assert "Gate failed" in done.stderr
    for name, start in starts.items():
        assert (tmp_path / name).read_text().startswith(start)


def test_failed_write_is_an_error(mixed):
    assert "/dev/full" in perfwrap("compare", *mixed, "-o/dev/full", status=2).stderr


def test_names_stay_text(tmp_path):
    def side(mean):
        return result(bench(ODD, {ODD: around(mean)}), warnings=[ODD], host={"cpu": f"{ODD}{mean}"})

    files = save_pair(tmp_path, side(100), side(200))
    (row,) = json.loads(written(files, "json"))["rows"]
    assert row["benchmark"] == row["metric"] == ODD
    assert junit_outcomes(written(files, "junit")) == {ODD_SHOWN: [Failure]}

    page = Page(written(files, "html"))
    assert page.texts.count(ODD_SHOWN) == 2
    assert "script" not in dict(page.tags)

    comment = written(files, "markdown")
    assert not re.search(r"<script|\x1b|(?<!\\)[`\[]", comment)
    table = [line for line in comment.splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in table] == [8, 8, 8]

    done = perfwrap("compare", *files, status=1)
    assert ODD_SHOWN in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "columns"), [("cafe\u0301", 4), ("\uff76\uff77\uff78", 3), ("\u5927\u5c0f", 4)]
)
def test_table_aligns_combining_narrow_and_wide_characters(tmp_path, name, columns):
    def table(key):
        side = bench("b", {"time": [5] * 3, key: [7] * 3})
        return written(save_pair(tmp_path, side, side), "table", status=0)

    assert table(name) == table("Q" * columns).replace("Q" * columns, name)
