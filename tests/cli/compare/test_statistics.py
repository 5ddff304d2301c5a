"""The gate's error rates in a seeded simulation, and its arithmetic against SciPy's."""

import json
import random
import statistics

import pytest
from helpers.programs import perfwrap
from helpers.results import bench, result, save_pair

TRIALS = 100


def noisy_suite(generator, noise, slowdown=0.0):
    """20 benchmarks with 10 runs; the first one has the slowdown."""
    means = [1000 * (1 + slowdown)] + [1000] * 19
    return result(
        *(
            bench(f"b{index}", {"time": [generator.gauss(mean, mean * noise) for _ in range(10)]})
            for index, mean in enumerate(means)
        )
    )


def trial(folder, base, new, *options):
    done = perfwrap(
        "compare", *save_pair(folder, base, new), "--format=json", *options, status=None
    )
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)["rows"]


# At 10% noise the threshold stops nothing, and without the correction 40% of the trials would fail.
@pytest.mark.parametrize("noise", [0.01, 0.1])
def test_equal_suites_rarely_fail(tmp_path, noise):
    generator = random.Random(1)
    failures = sum(
        trial(tmp_path, noisy_suite(generator, noise), noisy_suite(generator, noise))[0]
        for _ in range(TRIALS)
    )
    assert failures <= 0.05 * TRIALS


def test_slowdown_is_caught(tmp_path):
    generator = random.Random(2)
    caught = 0
    for _ in range(TRIALS):
        base, new = noisy_suite(generator, 0.01), noisy_suite(generator, 0.01, slowdown=0.05)
        status, rows = trial(tmp_path, base, new)
        caught += status == 1 and rows[0]["verdict"] == "regressed"
    assert caught >= 0.95 * TRIALS


def scipy_margin(base, new, level):
    """Half the width of Welch's interval, which SciPy's test only gives from version 1.11 on."""
    stats = pytest.importorskip("scipy.stats")
    parts = [statistics.variance(side) / len(side) for side in (base, new)]
    freedom = sum(parts) ** 2 / (parts[0] ** 2 / (len(base) - 1) + parts[1] ** 2 / (len(new) - 1))
    return stats.t.isf(level / 2, freedom) * sum(parts) ** 0.5


@pytest.mark.toolchain
@pytest.mark.parametrize(("count", "alpha"), [(1, 0.05), (200, 0.05), (30, 0.001)])
def test_agrees_with_scipy(tmp_path, count, alpha):
    stats = pytest.importorskip("scipy.stats")
    generator = random.Random(count)

    def draw(mean):
        spread, runs = generator.choice([0.1, 1, 5]), generator.choice([3, 4, 10, 40])
        return [generator.gauss(mean, spread) for _ in range(runs)]

    pairs = [(draw(100), draw(generator.choice([90, 100, 101, 120]))) for _ in range(count)]
    base, new = (
        result(*(bench(f"b{index}", {"time": pair[side]}) for index, pair in enumerate(pairs)))
        for side in (0, 1)
    )
    _, rows = trial(tmp_path, base, new, "--threshold=0", f"--alpha={alpha}")

    p = [stats.ttest_ind(*pair, equal_var=False).pvalue for pair in pairs]
    adjusted, standing = 0, count
    for rank, index in enumerate(sorted(range(count), key=p.__getitem__)):
        row, (before, after) = rows[index], pairs[index]
        adjusted = max(adjusted, min(1, p[index] * (count - rank)))
        level = alpha / standing
        standing -= adjusted <= alpha
        change = statistics.fmean(after) / statistics.fmean(before) - 1
        margin = scipy_margin(before, after, level) / statistics.fmean(before)
        assert row["p"] == pytest.approx(p[index], rel=1e-8, abs=0)
        assert row["p_adjusted"] == pytest.approx(adjusted, rel=1e-8, abs=0)
        assert row["confidence"] == pytest.approx(1 - level)
        assert row["ci"] == pytest.approx([change - margin, change + margin], abs=margin * 1e-6)
        changed = row["verdict"] in ("regressed", "improved")
        assert changed == (adjusted <= alpha) == (row["ci"][0] > 0 or row["ci"][1] < 0)
