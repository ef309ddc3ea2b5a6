"""Timing things side by side."""

import time

import numpy as np


def medians(*functions, seconds=2.0):
    """Median seconds of each, called in turn so that they meet the same machine."""
    times = [[] for _ in functions]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < deadline:
        for function, taken in zip(functions, times, strict=True):
            function()
            start = time.perf_counter()
            function()
            taken.append(time.perf_counter() - start)
    return [np.median(taken) for taken in times]
