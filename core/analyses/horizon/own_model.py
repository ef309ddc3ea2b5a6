"""Is it my model or the data? A model's forecasts beside the outlook's, on the same places, dates and leads."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...forecast import simple
from ...forecast.forecasts import MEDIAN, Forecasts, Tasks, joined
from ...forecast.horizon import longest_lead
from ...forecast.hub_forecasts import HubForecasts
from ...forecast.model import Forecaster
from ...forecast.scores import Scores, typical_miss
from ...inference import significance
from ...inference.estimates import Comparison, compare_paired
from .result import HowFarAheadResult, ModelVerdict

_FORECASTERS = ["model", "simple", "last_value"]
_FEWEST_FOR_MISS = 10  # forecasts
_SHORTEST_BLOCK = 8  # periods
_VERDICTS = {"lower": "better", "higher": "worse", "unclear": "unclear"}


def compared(result: HowFarAheadResult, forecasts: HubForecasts) -> HowFarAheadResult:
    """The result with its three tables about the model filled in."""
    errors = _paired_errors(result, forecasts.for_dataset(result.dataset))
    if errors.empty:
        raise InputError(
            f"None of these forecasts can be scored against {result.dataset.title}. Each needs a reported value for "
            "its date, within the date range, and one for the period that it was made from."
        )
    # Errors on neighbouring dates share their surprises, so only whole blocks of dates count as evidence.
    block = max(_SHORTEST_BLOCK, 2 * errors["lead"].max())
    errors["block"] = (errors["position"] - errors["position"].min()) // block
    # A national total would count its states twice.
    of_parts = errors[errors["location"].isin(result.dataset.parts)]
    pooled = of_parts if len(of_parts) else errors
    overall = _against_simple(pooled)
    verdict = ModelVerdict(
        model=forecasts.model,
        first_period=result.dataset.table.index[pooled["position"].min()],
        last_period=result.dataset.table.index[pooled["position"].max()],
        forecasts=len(pooled),
        left_out=len(forecasts.medians) - len(errors),
        relative_error=float(_relative(pooled["model"].mean(), pooled["simple"].mean())),
        p_value=overall.p_value,
        verdict=_VERDICTS[overall.verdict],
    )
    return replace(result, model=verdict, model_leads=_summary(pooled, "lead"), model_places=_places(errors))


def _paired_errors(result: HowFarAheadResult, medians: pd.DataFrame) -> pd.DataFrame:
    """One row for each forecast that all the _FORECASTERS made, with the error of each."""
    dataset = result.dataset
    series = result.settings.known(dataset)
    rows = medians[result.settings.in_range(dataset)[medians["position"]]]
    rows = rows[(rows["lead"] <= rows["position"]) & (rows["lead"] <= longest_lead(series.year))]
    if rows.empty:
        return rows
    leads = rows["lead"].to_numpy()
    axes = [
        leads,
        rows["position"].to_numpy() - leads,
        pd.Index(dataset.places).get_indexer(pd.Index(rows["location"])),
    ]
    labels, cells = zip(*(np.unique(axis, return_inverse=True) for axis in axes), strict=True)
    tasks = Tasks(*labels)
    values = np.full([len(axis) for axis in tasks], np.nan)
    values[cells] = rows["value"].clip(lower=0)
    theirs = Forecasts(("model",), tasks, MEDIAN, values[None, ..., None])
    ours = Forecaster(series, tasks.leads[-1]).medians(tasks)
    errors = Scores(joined([theirs, ours, simple.last_value(series, tasks)]), series).error
    paired = {name: error[cells] for name, error in zip(_FORECASTERS, errors, strict=True)}
    return rows.drop(columns="value").assign(**paired).dropna()


def _against_simple(errors: pd.DataFrame) -> Comparison:
    """Blocks count by their number of forecasts, so that the test is of the mean that is quoted."""
    sums = errors.groupby("block")[["model", "simple"]].sum()
    return compare_paired(sums["model"].to_numpy(), sums["simple"].to_numpy())


def _relative(model: "float | pd.Series[float]", simple: "float | pd.Series[float]") -> np.ndarray:
    """NaN where the outlook never missed."""
    return np.asarray(np.divide(model, np.where(np.greater(simple, 0), simple, np.nan)))


def _miss(errors: "pd.Series[float]") -> float:
    return float(typical_miss(errors.to_numpy(), _FEWEST_FOR_MISS))


def _summary(errors: pd.DataFrame, by: str) -> pd.DataFrame:
    """Each forecaster's typical miss, and its mean error on the log scale."""
    groups = errors.groupby(by)[_FORECASTERS]
    misses = groups.agg(_miss)
    return misses.join(groups.mean().add_suffix("_error")).assign(forecasts=groups.size()).reset_index()


def _places(errors: pd.DataFrame) -> pd.DataFrame:
    """Those where the model does worst against the outlook come first."""
    table = _summary(errors, "location").drop(columns=["last_value", "last_value_error"])
    table["relative_error"] = _relative(table["model_error"], table["simple_error"])
    tests = [_against_simple(rows) for _, rows in errors.groupby("location")]
    table["q_value"] = significance.adjusted(np.array([test.p_value for test in tests]))
    table["verdict"] = [
        _VERDICTS[significance.verdict(test.difference, q_value)]
        for test, q_value in zip(tests, table["q_value"], strict=True)
    ]
    return table.sort_values("relative_error", ascending=False, kind="stable", ignore_index=True)
