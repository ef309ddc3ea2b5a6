"""One model against the outlook and a baseline, by lead or by place, and what can be claimed of it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..inference import significance
from ..inference.estimates import mean_of, median_of, ratio, summarise, t_test
from . import simple
from .forecasts import Forecasts
from .scores import Scores, typical_miss
from .series import Series, filled

EDGE = 0.2  # the most by which first reports are taken to fall short, and revised data to lower a score
SHORTEST_BLOCK = 8  # periods
_FEWEST_FOR_MISS = 10  # forecasts
_VERDICTS = {"lower": "better", "higher": "worse", "unclear": "unclear"}

Measures = dict[str, Floats]  # each by lead, origin and place, and NaN where the model has no scored forecast


def measures(model: Forecasts, outlook: Forecasts, baseline: Forecasts, series: Series, revised: Bools) -> Measures:
    """All three have one model each, and the same tasks. `revised` marks the origins and places of its edge.

    Two models are compared on the quantiles that both give, so a median alone is set against a median.
    """
    own = Scores(model, series)
    ours = Scores(_where_given(outlook, model), series)
    found = {
        "wis": own.wis,
        "log_wis": own.log_wis,
        "simple_log_wis": ours.log_wis,
        "excused": np.where(revised, (1 - EDGE) * _made_complete(own).log_wis, own.log_wis),
        "shared_wis": Scores(_where_given(model, baseline), series).wis,
        "baseline_wis": Scores(_where_given(baseline, model), series).wis,
        "coverage_50": own.held(0.5),
        "coverage_95": own.held(0.95),
        "model_error": own.error,
        "simple_error": ours.error,
        "last_value_error": Scores(simple.last_value(series, model.tasks), series).error,
        "median_only": np.isfinite(model.values).sum(axis=-1) == 1,
        "revised": revised,
    }
    return {name: np.where(np.isnan(own.error), np.nan, values)[0] for name, values in found.items()}


def _where_given(forecasts: Forecasts, by: Forecasts) -> Forecasts:
    return replace(forecasts, values=np.where(np.isnan(by.values), np.nan, forecasts.values))


def _made_complete(scores: Scores) -> Scores:
    """Each place's forecasts, raised by as much as the nearest usually fell short, up to the EDGE."""
    forecasts = scores.forecasts
    shortfall = median_of(ratio(scores.actual[0], forecasts.at(0.5)[0, 0]).T)
    factor = filled(shortfall, 1).clip(1, 1 / (1 - EDGE))
    return Scores(replace(forecasts, values=forecasts.values * factor[:, None]), scores.series)


def blocks_of(origins: Ints, longest_lead: int) -> Ints:
    """The first row of each. Errors on neighbouring dates share their surprises, so only blocks count as evidence."""
    return np.unique((origins - origins[0]) // max(SHORTEST_BLOCK, 2 * longest_lead), return_index=True)[1]


def summary(grouped: Measures, blocks: Ints) -> pd.DataFrame:
    """One row a group, from measures by group, origin and anything else. The groups' tests allow for their number."""
    flat = {name: values.reshape(len(values), -1) for name, values in grouped.items()}
    columns: dict[str, Any] = {name: mean_of(values, axis=1) for name, values in flat.items()}
    for name in ("model", "simple", "last_value"):
        columns[name] = typical_miss(flat[f"{name}_error"].T, _FEWEST_FOR_MISS)
    columns["forecasts"] = np.isfinite(flat["wis"]).sum(axis=1)
    columns["relative_error"] = ratio(columns["model_error"], columns["simple_error"])
    columns["relative_wis"] = ratio(columns["shared_wis"], columns["baseline_wis"])
    columns["against_outlook"] = ratio(columns["log_wis"], columns["simple_log_wis"])

    difference, p_value = _tested(grouped["log_wis"] - grouped["simple_log_wis"], blocks)
    unexplained, p_unexplained = _tested(grouped["excused"] - grouped["simple_log_wis"], blocks)
    p_worse = np.maximum(p_value, np.where(unexplained > 0, p_unexplained, 1))
    columns["q_value"] = significance.adjusted(np.where(difference > 0, p_worse, p_value))
    verdicts = map(significance.verdict, difference, columns["q_value"])
    columns["verdict"] = [_VERDICTS[verdict] for verdict in verdicts]

    surplus, p_value = _tested(grouped["coverage_95"] - 0.95, blocks)
    p_narrow = np.where(surplus < 0, p_value / 2, 1 - p_value / 2)  # the claim has one side
    columns["too_narrow"] = significance.is_clear(significance.adjusted(p_narrow))
    return pd.DataFrame(columns)


def _tested(values: Floats, blocks: Ints) -> tuple[Floats, Floats]:
    """Each group's mean, and its p against 0. Blocks count by their number of forecasts."""
    counts = np.add.reduceat(np.isfinite(values).sum(axis=2), blocks, axis=1)
    sums = np.add.reduceat(np.nansum(values, axis=2), blocks, axis=1)
    estimate = summarise(ratio(sums, counts), counts)
    return estimate.mean, t_test(estimate.mean, estimate.error, estimate.years - 1)
