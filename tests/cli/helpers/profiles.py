"""Reads the samples of a result."""

import collections

from helpers.reading import benchmark

Frame = collections.namedtuple("Frame", "object symbol address offset")
Stack = collections.namedtuple("Stack", "thread tid samples weight frames")

# Every fault is sampled, so a workload that touches fresh pages has one right answer.
FAULTS = "--hot=page-faults"


def stacks(result, name=None):
    hot = benchmark(result, name)["hot"]
    names = {None: None, **dict(enumerate(hot["names"]))}
    frames = [
        Frame(names[place], names[symbol], int(address, 16), int(offset, 16))
        for place, symbol, address, offset in hot["frames"]
    ]
    return [
        Stack(names[thread], tid, samples, weight, [frames[each] for each in ids])
        for thread, tid, samples, weight, *ids in hot["stacks"]
    ]


def tally(result, name=None, by=lambda stack: stack.frames[0].symbol, of="samples"):
    counts = collections.Counter()
    for stack in stacks(result, name):
        counts[by(stack)] += getattr(stack, of)
    return counts


def touches(result, name=None):
    """The samples in the functions of tests/workloads/sampled.c."""
    counts = tally(result, name).items()
    return {symbol[6:]: count for symbol, count in counts if str(symbol).startswith("touch_")}
