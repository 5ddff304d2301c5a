"""What the marks' own instructions do to short windows."""

import shlex

from helpers.reading import benchmark, counted, parse_result

SHARING = "r8:u,r11:u,inst_retired:u,cpu_cycles:u,stall_backend:u,stall_frontend:u"


def test_an_empty_window_is_near_0_or_not_called_counted(guest):
    for events in (f"instructions:u,cycles:u,{SHARING}", f"{SHARING},instructions:u,cycles:u"):
        for ops in (1000000, 2000000):
            result = guest.measure(f"-e {events} -- loop {ops} 1")
            metric = benchmark(result, "empty")["metrics"]["instructions:u"]
            assert metric["status"] != "counted" or metric["total"] < 50, metric


def test_no_ratio_of_cycles_with_the_marks_to_instructions_without(guest):
    script = "perfwrap -qo r.json -e instructions:u,cycles:u -- loop 100000 1"
    script += " && perfwrap report --format json r.json"
    result = parse_result(guest.shell(f"sh -c {shlex.quote('cd /tmp && ' + script)}")[0])
    assert counted(result, "instructions:u", "empty")["footprint_total"] > 100
    assert "cpi:u" not in benchmark(result, "empty")["derived"]
    assert 2 <= benchmark(result, "loop")["derived"]["cpi:u"] < 2.01
