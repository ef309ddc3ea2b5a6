"""Transparent forecasts, scored strictly out of sample, and the spectral measure that forecasters use."""

import numpy as np

from ..arrays import Floats, Ints, kernel

MODELS = {"smoothing": "Exponential smoothing", "last": "Last value", "seasonal": "Same season last year"}
MOST_AHEAD = 4
REPORTED = 0.7  # the share needed of a window, and of the year after it
FEWEST_IN_MEAN = 12  # periods, where a year has fewer
CONSTANTS = np.arange(1, 11) / 10


def log_scale(values: Floats) -> Floats:
    """log(1 + x), mirrored for the negative values that revisions leave."""
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))


@kernel
def smoothed(values: Floats, constant: float) -> Floats:
    """The level after each period. A gap leaves it as it was."""
    levels = np.empty(len(values))
    level = np.nan
    for i in range(len(values)):
        if not np.isnan(values[i]):
            level = values[i] if np.isnan(level) else level + constant * (values[i] - level)
        levels[i] = level
    return levels


@kernel
def smoothed_by_each(values: Floats, constants: Floats) -> Floats:
    """One row of levels for each constant."""
    levels = np.empty((len(constants), len(values)))
    for row, constant in enumerate(constants):
        levels[row] = smoothed(values, constant)
    return levels


@kernel
def _error(values: Floats, levels: Floats, ahead: int) -> float:
    total = 0.0
    for i in range(ahead, len(values)):
        error = abs(values[i] - levels[i - ahead])
        total += 0.0 if np.isnan(error) else error
    return total


@kernel
def forecasts(values: Floats, start: int, end: int, span: int, year: int, ahead: int) -> Floats:
    """Forecasts of the `span` periods from `end`, each made `ahead` periods earlier.

    Rows: the MODELS, then the trailing year's mean. The smoothing constant is chosen on the window from `start`,
    as far as it was known when the first forecast was made.
    """
    known = values[start : end - ahead + 1]
    best = 1.0
    lowest = np.inf
    for constant in CONSTANTS:
        error = _error(known, smoothed(known, constant), ahead)
        if error < lowest:
            best = constant
            lowest = error
    levels = smoothed(values[start : end + span], best)
    last = smoothed(values[start : end + span], 1.0)
    made = np.full((4, span), np.nan)
    for step in range(span):
        origin = end + step - ahead
        if origin >= start:
            made[0, step] = levels[origin - start]
            made[1, step] = last[origin - start]
            made[2, step] = values[end + step - year] if ahead <= year <= end + step else np.nan
            made[3, step] = np.nanmean(values[max(origin - max(year, FEWEST_IN_MEAN) + 1, 0) : origin + 1])
    return made


@kernel
def skills(values: Floats, starts: Ints, window: int, span: int, year: int) -> Floats:
    """1 − the mean absolute error over that of the trailing mean, by window, model and periods ahead."""
    table = np.full((len(starts), 3, MOST_AHEAD), np.nan)
    for number in range(len(starts)):
        end = starts[number] + window
        for ahead in range(1, MOST_AHEAD + 1):
            made = forecasts(values, starts[number], end, span, year, ahead)
            for model in range(3):
                missed = missed_by_mean = 0.0
                for step in range(span):
                    error = abs(values[end + step] - made[model, step])
                    baseline = abs(values[end + step] - made[3, step])
                    if not np.isnan(error + baseline):
                        missed += error
                        missed_by_mean += baseline
                if missed_by_mean > 1e-9:
                    table[number, model, ahead - 1] = 1 - missed / missed_by_mean
    return table


def spectral_predictability(windows: Floats) -> Floats:
    """1 − the normalised entropy of each row's periodogram, with its gaps interpolated."""
    filled = windows.copy()
    positions = np.arange(windows.shape[1])
    for row in np.flatnonzero(np.isnan(windows).any(axis=1)):
        known = ~np.isnan(windows[row])
        filled[row] = np.interp(positions, positions[known], windows[row, known])
    power = np.abs(np.fft.rfft(filled, axis=1)[:, 1:]) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = power / power.sum(axis=1, keepdims=True)
        entropy = -np.where(shares == 0, 0, shares * np.log(shares)).sum(axis=1)
    return np.asarray(1 - entropy / np.log(power.shape[1]))
