"""Forecasts as data, whoever made them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .series import Series, padded

HUB_QUANTILES = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
MEDIAN = np.array([0.5])


class Tasks(NamedTuple):
    """What is forecast: each lead from each origin, in each place."""

    leads: Ints  # periods after the origin
    origins: Ints  # rows of a Series: the last period that a forecast may know
    places: Ints  # its columns

    def at_origins(self, table: Floats) -> Floats:
        """From a table by period and place, to one by origin and place."""
        return table.take(self.places, axis=1).take(self.origins, axis=0)

    def at_targets(self, table: Floats) -> Floats:
        """To one by lead, origin and place. It is NaN past the table's end."""
        columns = padded(table.take(self.places, axis=1), len(table) + 1)
        return np.asarray(columns.take(self.leads[:, None] + self.origins, axis=0, mode="clip"))


@dataclass(frozen=True, eq=False)
class Forecasts:
    models: tuple[str, ...]
    tasks: Tasks
    quantiles: Floats  # their levels, rising
    values: Floats  # in the data's unit, by model, lead, origin, place and quantile. NaN where none was made

    @classmethod
    def from_logs(cls, model: str, series: Series, tasks: Tasks, logs: Floats, quantiles: Floats) -> "Forecasts":
        """One model's, from log(x + c) by lead, origin, place and quantile.

        None is made in an unreported period: from inside a gap, its true lead would be longer.
        """
        offsets = np.where(np.isnan(tasks.at_origins(series.logs)), np.nan, tasks.at_origins(series.offsets))
        values = np.exp(logs) - offsets[..., None]
        return cls((model,), tasks, quantiles, np.maximum(values, 0, out=values)[None])

    def at(self, quantile: float) -> Floats:
        """By model, lead, origin and place. NaN if that quantile is not given."""
        found = np.flatnonzero(np.isclose(self.quantiles, quantile))
        return self.values[..., found[0]] if len(found) else np.full(self.values.shape[:-1], np.nan)


def joined(forecasts: Sequence[Forecasts]) -> Forecasts:
    """Several models' forecasts of the same tasks and quantiles, as one."""
    models = tuple(model for each in forecasts for model in each.models)
    return replace(forecasts[0], models=models, values=np.concatenate([each.values for each in forecasts]))
