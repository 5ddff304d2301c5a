"""`compare` on 5,000 benchmarks, beside a tenth of them and beside only parsing the two files."""

import random
import sys

from harness import PERFWRAP, ROOT, SCRATCH, cost, interleaved, report, seconds

sys.path.append(str(ROOT / "tests/cli"))
from helpers.results import bench, result, save_pair

BENCHMARKS = 5000
METRICS = ["time", "task-clock", "page-faults", "cycles", "instructions"]
PARSE = "import json, sys; [json.load(open(path)) for path in sys.argv[1:]]"


def files(count):
    """Two equal suites of 10 runs, at 1% noise."""
    generator = random.Random(count)

    def side():
        return result(
            *(
                bench(
                    f"benchmark {index}",
                    {
                        key: [round(generator.gauss(1000, 10), 3) for _ in range(10)]
                        for key in METRICS
                    },
                )
                for index in range(count)
            )
        )

    folder = SCRATCH / f"compare-{count}"
    folder.mkdir(exist_ok=True)
    return save_pair(folder, side(), side())


def main():
    small, large = files(BENCHMARKS // 10), files(BENCHMARKS)
    times = interleaved(
        {
            "small": lambda: seconds([PERFWRAP, "compare", *small]),
            "large": lambda: seconds([PERFWRAP, "compare", *large]),
            "parse": lambda: seconds([sys.executable, "-c", PARSE, *large]),
        },
        rounds=3,
    )
    memory = cost([PERFWRAP, "compare", *large]).rss_mib
    size = sum(path.stat().st_size for path in large) / 2**20
    report(
        "compare, 5,000 benchmarks of 5 metrics",
        f"{times['large']:.2f} s, {memory:.0f} MiB for {size:.0f} MiB of JSON",
    )
    report("  beside Python only parsing both files", f"{times['large'] / times['parse']:.1f}x")
    growth = times["large"] / times["small"]
    report("  beside 500 benchmarks", f"{growth:.1f}x", "at most 15x", growth <= 15)


main()
