"""The gate's arithmetic against SciPy's. tests/unit/test_gate_rates.c has its error rates."""

import math
import random
import statistics

import pytest
from helpers.results import bench, result


def scipy_test(stats, base, new, prior, borrowed):
    """The least and greatest estimate, the standard error and its degrees of freedom."""
    logs = [[math.log(value) for value in side] for side in (base, new)]
    estimates = (
        math.log(statistics.fmean(new) / statistics.fmean(base)),
        statistics.fmean(logs[1]) - statistics.fmean(logs[0]),
    )
    parts, freedoms = [], []
    for side in logs:
        own, more = len(side) - 1, min(max(7 - len(side), 0), 3, borrowed)
        parts.append((own * statistics.variance(side) + more * prior) / (own + more) / len(side))
        freedoms.append(own + more)
    freedom = sum(parts) ** 2 / sum(
        part**2 / each for part, each in zip(parts, freedoms, strict=True)
    )
    plain = stats.sem(logs[0]) ** 2 + stats.sem(logs[1]) ** 2
    return min(estimates), max(estimates), max(sum(parts), plain) ** 0.5, freedom


@pytest.mark.toolchain
@pytest.mark.parametrize(("count", "alpha"), [(1, 0.05), (4, 0.05), (200, 0.05), (30, 0.001)])
def test_agrees_with_scipy(judge, count, alpha):
    stats = pytest.importorskip("scipy.stats")
    generator = random.Random(count)

    def draw(mean):
        spread, runs = generator.choice([0.1, 1, 5]), generator.choice([3, 4, 6, 10, 40])
        return [generator.gauss(mean, spread) for _ in range(runs)]

    pairs = [(draw(100), draw(generator.choice([90, 100, 101, 120]))) for _ in range(count)]
    base, new = (
        result(*(bench(f"b{index}", {"time": pair[side]}) for index, pair in enumerate(pairs)))
        for side in (0, 1)
    )
    rows = judge(base, new, "--threshold=0", f"--alpha={alpha}", status=None)["rows"]

    variances = [
        statistics.fmean(statistics.variance(map(math.log, side)) for side in pair)
        for pair in pairs
    ]
    median, upper = (sorted(variances)[quarter * (count - 1) // 4] for quarter in (2, 3))
    tests = [
        scipy_test(stats, *pair, min(upper, max(2 * median, 16 * own)), (count - 1) / 2)
        for pair, own in zip(pairs, variances, strict=True)
    ]
    p = [2 * stats.t.sf(max(0, low, -high) / error, freedom) for low, high, error, freedom in tests]
    adjusted, standing = 0, count
    for rank, index in enumerate(sorted(range(count), key=p.__getitem__)):
        row, (low, high, error, freedom) = rows[index], tests[index]
        adjusted = max(adjusted, min(1, p[index] * (count - rank)))
        level = alpha / standing
        standing -= adjusted <= alpha
        margin = stats.t.isf(level / 2, freedom) * error
        assert row["p"] == pytest.approx(p[index], rel=1e-6, abs=0)
        assert row["p_adjusted"] == pytest.approx(adjusted, rel=1e-6, abs=0)
        assert row["confidence"] == pytest.approx(1 - level)
        expected = [math.expm1(low - margin), math.expm1(high + margin)]
        assert row["ci"] == pytest.approx(expected, abs=margin * 1e-6)
        changed = row["verdict"] in ("regressed", "improved")
        assert changed == (adjusted <= alpha) == (row["ci"][0] > 0 or row["ci"][1] < 0)
