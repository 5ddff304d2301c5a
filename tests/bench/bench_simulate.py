"""--simulate beside bare Callgrind, and what a million marks cost."""

import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import BUILD, PERFWRAP, ROOT, SCRATCH, interleaved, report, seconds

# SET_UP sorts before the first window, and then WINDOWS sorts in a window each.
SORTING = """
#include <perfwrap.h>
#include <stdlib.h>
static int numbers[50000];
static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static void sort(void) {
    for (int i = 0; i < 50000; i++) numbers[i] = rand() >> 1;
    qsort(numbers, 50000, sizeof *numbers, order);
}
int main(int argc, char **argv) {
    for (int i = atoi(argv[1]); i > 0; i--) sort();
    for (int i = atoi(argv[2]); i > 0; i--) { perfwrap_begin("sort"); sort(); perfwrap_end(1); }
}
"""
VALGRIND = shutil.which("valgrind.bin") or "valgrind"
BARE = [VALGRIND, "-q", "--tool=callgrind", f"--callgrind-out-file={SCRATCH}/callgrind.out"]
SIMULATED = BUILD / "tests/workloads/simulated"


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(command):
    before = children_cpu()
    seconds(command)
    return children_cpu() - before


def beside_callgrind(what, command, target, options=()):
    times = interleaved(
        {
            "ours": lambda: cpu_seconds([PERFWRAP, "--simulate", *options, "--", *command]),
            "bare": lambda: cpu_seconds([*BARE, *command]),
        },
        rounds=5,
    )
    ratio = times["ours"] / times["bare"]
    figure = f"{times['ours']:.2f} s of CPU, {ratio:.2f}x bare Callgrind"
    report(what, figure, f"at most {target}x", ratio <= target)


def footprint(scenario, count):
    """CPU seconds, and the peaks of the launcher's own memory and of its folder, in KiB."""
    folder = SCRATCH / "simulate"
    folder.mkdir(exist_ok=True)
    command = [PERFWRAP, "--simulate", "--", SIMULATED, scenario, str(count)]
    environment = {**os.environ, "TMPDIR": str(folder)}
    before, memory, files = children_cpu(), 0, 0
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as launcher:
        while launcher.poll() is None:
            try:
                status = Path(f"/proc/{launcher.pid}/status").read_text()
                memory = int(status.split("VmHWM:")[1].split()[0])
                files = max(files, sum(each.lstat().st_size for each in folder.glob("*/out.*")))
            except (OSError, IndexError):  # it has just ended, or removed a file
                pass
            time.sleep(0.002)
    if launcher.returncode:
        raise SystemExit(f"{command} exited with {launcher.returncode}")
    return children_cpu() - before, memory, files / 1024


def main():
    program = SCRATCH / "sorting"
    compiler = ["cc", "-O2", f"-I{ROOT}/agent", "-xc", "-", "-o", program, "-ldl"]
    subprocess.run(compiler, input=SORTING, text=True, check=True)
    beside_callgrind("--simulate, 10 windows", [program, 0, 10], 1.15)
    beside_callgrind("  with --hot", [program, 0, 10], 1.15, ["--hot"])
    beside_callgrind("  nine tenths of set-up", [program, 18, 2], 0.5)
    beside_callgrind("  a whole Python process", [sys.executable, "-c", "import json"], 1.15)
    for what in ("windows", "pauses"):
        tenth, whole = (footprint(f"empty-{what}", count) for count in (100_000, 1_000_000))
        report(f"a million {what}", f"{whole[0]:.1f} s of CPU", "under 15 s", whole[0] < 15)
        figure = f"{whole[1] / 1024:.1f} MiB; {tenth[1] / 1024:.1f} MiB for a tenth"
        report("  the launcher's memory", figure, "at most 1.1x", whole[1] <= 1.1 * tenth[1])
        report("  temporary files", f"{whole[2]:.1f} KiB; {tenth[2]:.1f} KiB for a tenth")


main()
