"""Forecasts that need no fitting, to measure others against. Each gives medians, and takes a series and its tasks."""

import numpy as np

from ..arrays import Floats
from .forecasts import MEDIAN, Forecasts, Tasks
from .series import FEWEST_IN_MEAN, Series, delayed, filled, padded, smoothed

_CONSTANTS = np.arange(1, 11) / 10


def trailing_mean(series: Series, tasks: Tasks) -> Forecasts:
    return _medians("mean", series, tasks, tasks.at_origins(series.mean))


def usual_level(series: Series, tasks: Tasks) -> Forecasts:
    """For the time of year. Where no earlier year has one, the trailing mean stands in."""
    return _medians("usual", series, tasks, filled(tasks.at_targets(series.usual), tasks.at_origins(series.mean)))


def last_value(series: Series, tasks: Tasks) -> Forecasts:
    return _medians("last", series, tasks, tasks.at_origins(series.logs))


def last_year(series: Series, tasks: Tasks) -> Forecasts:
    year = int(series.year)
    logs = tasks.at_targets(delayed(padded(series.logs, len(series.logs) + year), year))
    return _medians("seasonal", series, tasks, np.where(tasks.leads[:, None, None] <= year, logs, np.nan))


def smoothing(series: Series, tasks: Tasks) -> Forecasts:
    """Exponential smoothing, with whichever constant had the lowest error one period ahead, over about a year."""
    logs = series.logs[:, tasks.places]
    best = logs
    lowest = np.full_like(logs, np.inf)
    for constant in _CONSTANTS:
        level = smoothed(logs, 1 - constant)
        error = smoothed(np.abs(logs - delayed(level, 1)), 1 - 2 / max(series.year, FEWEST_IN_MEAN))
        best = np.where(error < lowest, level, best)
        lowest = np.fmin(error, lowest)
    return _medians("smoothing", series, tasks, best[tasks.origins])


def _medians(model: str, series: Series, tasks: Tasks, logs: Floats) -> Forecasts:
    every_lead = np.broadcast_to(logs, [len(axis) for axis in tasks])
    return Forecasts.from_logs(model, series, tasks, every_lead[..., None], MEDIAN)
