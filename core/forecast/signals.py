"""What the outlook is made from, and how much each signal counts before a data set has taught it otherwise."""

import numpy as np

from ..arrays import Floats
from .series import Series, delayed, divided, filled, smoothed

# Each signal's coefficient at 1, 4 and 26 periods ahead. The first two are least squares over the benchmark's choosing
# data, rounded. Half a year on, the forecast is the usual level.
START = {
    "last step": (-0.6, -0.3, -1),
    "noisy step": (-1.0, -1.3, 0),
    "growth": (0.1, 0.2, 0),
    "rise": (0.1, 0.3, 0),
    "rise near the record": (0.35, -0.2, 0),
    "drift": (-0.05, -0.2, 0),
    "above usual": (-0.04, -0.14, -1),
    "shared step": (1.1, 2.1, 0),
    "shared growth": (-0.6, -0.85, 0),
    "shared growth with room": (0.55, 0.9, 0),
    "noisy lead over others": (-0.25, -0.25, 0),
    "usual change": (0.2, 0.3, 1),  # over the lead, so the model adds it
}
_START_LEADS = (1, 4, 26)
_KEEPS = (0.3, 0.55, 0.75, 0.9, 0.97)  # of five smoothed levels, from quick to slow
_NOISE_KEPT = 0.9
_EVEN_NOISE = 0.5  # at which a step is taken to be half noise


def starting_coefficients(lead: int) -> Floats:
    return np.array([np.interp(lead, _START_LEADS, known) for known in START.values()])


def across_places(values: Floats) -> Floats:
    """The mean of those reported in each period, as one column."""
    reported = np.isfinite(values).sum(axis=1, keepdims=True, dtype=np.float32)
    return divided(filled(values, 0).sum(axis=1, keepdims=True), reported)


def signals(series: Series) -> Floats:
    """Those of START but the last, on the log scale, by period, signal and place. An unknown one is 0."""
    logs = series.logs
    quick, short, medium, long, slow = (smoothed(logs, keep) for keep in _KEEPS)
    step = logs - short
    growth = np.where(series.reported, quick - medium, np.nan)
    rise = np.maximum(growth, 0)
    climb = np.where(series.reported, short - long, np.nan)
    near_record = np.fmin(np.exp(quick) / (series.highest + series.offsets), 1)
    bend = logs - 2 * delayed(logs, 1) + delayed(logs, 2)
    noise = _noise_share(bend)
    # A mean over a few small places is as noisy as they are.
    trust = 1 - _noise_share(across_places(bend)) ** 2
    shared_growth = trust * across_places(growth)
    named = {
        "last step": logs - quick,
        "noisy step": noise * step,
        "growth": growth,
        "rise": rise,
        "rise near the record": rise * near_record,
        "drift": long - slow,
        "above usual": short - filled(series.usual[: len(logs)], slow),
        "shared step": trust * across_places(step),
        "shared growth": shared_growth,
        "shared growth with room": shared_growth * (1 - near_record),
        "noisy lead over others": noise * (climb - across_places(climb)),
    }
    table = np.empty((len(logs), len(named), logs.shape[1]), np.float32)
    for row, signal in enumerate(named.values()):
        table[:, row] = filled(signal, 0)
    return table


def _noise_share(bend: Floats) -> Floats:
    """From 0 for a smooth curve toward 1 for a jagged one."""
    noise = filled(smoothed(np.abs(bend), _NOISE_KEPT), _EVEN_NOISE)
    return noise / (noise + _EVEN_NOISE)
