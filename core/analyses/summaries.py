"""Summaries that pass over missing values."""

import numpy as np

from ..arrays import Floats


def level(values: Floats) -> float:
    """The median of what was reported."""
    reported = np.sort(values[~np.isnan(values)])
    return float(reported[(len(reported) - 1) // 2] + reported[len(reported) // 2]) / 2 if len(reported) else np.nan


def mean(values: Floats) -> float:
    """The mean of what is not NaN."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def five_numbers(values: Floats) -> dict[str, float]:
    quantiles = np.quantile(np.sort(values), [0, 0.25, 0.5, 0.75, 1]).tolist()
    return dict(zip(["low", "q25", "median", "q75", "high"], quantiles, strict=True))
