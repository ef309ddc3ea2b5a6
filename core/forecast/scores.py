"""The one judge of forecasts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..inference.estimates import mean_of
from .forecasts import Forecasts
from .series import Series

TYPICAL_TENTHS = 8  # of forecasts, which fall within the typical miss


@dataclass(frozen=True, eq=False)
class Scores:
    """Forecasts against what was then reported.

    Each score is by model, lead, origin and place, and is NaN without both a forecast and a reported value.
    """

    forecasts: Forecasts
    series: Series

    @cached_property
    def actual(self) -> Floats:
        """By lead, origin and place."""
        tasks = self.forecasts.tasks
        return tasks.at_targets(self.series.values).astype(self.forecasts.values.dtype, copy=False)

    @cached_property
    def error(self) -> Floats:
        """The median's absolute error in log(x + c): the logarithm of the factor by which it missed."""
        return np.asarray(np.abs(np.log((self.forecasts.at(0.5) + self._offsets) / (self.actual + self._offsets))))

    @cached_property
    def wis(self) -> Floats:
        """The weighted interval score of the given quantiles. Of a median alone, it is the absolute error."""
        return self._twice_pinball(self.actual[..., None] - self.forecasts.values)

    @cached_property
    def log_wis(self) -> Floats:
        """The same for log(x + c)."""
        logs = np.log(self.forecasts.values + self._offsets[..., None])
        return self._twice_pinball(np.log(self.actual + self._offsets)[..., None] - logs)

    def held(self, share: float) -> Floats:
        """1 where the central range of this share, such as 0.8, held the value, and 0 where it did not."""
        low = self.forecasts.at((1 - share) / 2)
        high = self.forecasts.at((1 + share) / 2)
        return np.where(np.isnan(low + high + self.actual), np.nan, (low <= self.actual) & (self.actual <= high))

    @cached_property
    def _offsets(self) -> Floats:
        return self.forecasts.tasks.at_origins(self.series.offsets)

    def _twice_pinball(self, excess: Floats) -> Floats:
        levels = self.forecasts.quantiles
        return 2 * mean_of(np.maximum(levels * excess, (levels - 1) * excess), axis=-1)


def typical_miss(errors: Floats, fewest: int) -> Floats:
    """For each column of errors, the factor within which eight in ten fell. NaN with fewer than `fewest`."""
    if len(errors) < fewest:
        return np.full(errors.shape[1:], np.nan)
    scored = np.isfinite(errors).sum(axis=0)
    within = -(-TYPICAL_TENTHS * scored // 10)  # rounded up
    error = np.take_along_axis(np.sort(errors, axis=0), np.expand_dims(within - 1, 0), axis=0)[0]
    return np.where(scored >= fewest, np.exp(error, dtype=float), np.nan)
