"""Does a window's predictability say how well simple forecasts do in the year after it?"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.dataset import Dataset
from ..engine import backtest
from ..engine.chance import mean_of_copies
from ..engine.estimates import estimate, own_shuffles
from ..engine.method import AS_PUBLISHED, Method
from ..engine.pool import in_parallel, stage
from ..engine.series import Series, Windows, stream_of
from ..errors import InputError
from ..findings import formats
from ..phrases import counted
from ..settings import Choice, Whole, option
from .definition import Analysis, Datasets, Result, Tables
from .selection import Selection, shuffles_option

MEASURES = {"above_chance": "Above chance", "spectral": "1 − spectral entropy", "published": "The study’s measure"}
_REPORTED = 0.7  # of a window, and of the year after it
_RESAMPLES = 999
_FEWEST_CASES, _FEWEST_PLACES, _FEWEST_SIMILAR = 10, 5, 20
_SIMILAR = 0.03
_PUBLISHED = Method(**AS_PUBLISHED)


@dataclass(frozen=True, kw_only=True)
class Forecast(Selection):
    view_only = ("location",)

    model: str = option("smoothing", Choice(backtest.MODELS), "Forecast", "Each is scored against the trailing mean.")
    ahead: int = option(1, Whole(1, backtest.MOST_AHEAD), "Periods ahead", "How far ahead each forecast looks.")
    shuffles: int = shuffles_option(99, fewest=1)


def following_year(dataset: Dataset) -> int:
    return max(dataset.period.per_year, 4)


def compute(datasets: Datasets, settings: Forecast) -> Tables:
    parts, latest = [], []
    for number, dataset in enumerate(datasets):
        with stage(number / len(datasets), (number + 1) / len(datasets)):
            found = in_parallel(partial(_place, dataset, settings), dataset.places)
        parts += [cases for place, (cases, _) in zip(dataset.places, found, strict=True) if place in dataset.parts]
        latest += [row for _, row in found]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    skills = columns.pop("skills")
    columns["skill"] = skills[:, list(backtest.MODELS).index(settings.model), settings.ahead - 1]
    known = np.isfinite(columns["skill"])
    cases = pd.DataFrame(columns)[known].reset_index(drop=True)
    if cases["above_chance"].count() < _FEWEST_CASES:
        if not any(np.isfinite(row["above_chance"]) for row in latest):
            raise settings.no_estimate(datasets[0], datasets[0].places)
        raise InputError(
            f"There is too little history to check forecasts: {cases['above_chance'].count()} windows are followed by "
            f"a year with {_REPORTED:.0%} reported, and {_FEWEST_CASES} are needed. Use more places or years, or a "
            "shorter window."
        )
    return {
        "windows": cases,
        "correlations": _correlations(cases, settings.seed),
        "models": _models(cases["above_chance"], skills[known]),
        "latest": _with_similar(pd.DataFrame(latest), cases),
    }


def _place(dataset: Dataset, settings: Forecast, place: str) -> tuple[dict[str, Any], dict[str, Any]]:
    series, window, span = settings.series(dataset, place), settings.window, following_year(dataset)
    inside = settings.in_range(dataset)
    # A year apart from the first value, so that later data move none of them.
    ends = np.arange(series.first + window, len(series.values) - span + 1, dataset.period.per_year)
    every_end = window + np.flatnonzero(inside[window - 1 :])
    last = every_end[estimate(series, Windows(every_end - window, every_end), settings).pair >= 0].max(initial=window)
    # The latest window goes last, so that it cannot change the draws of the others.
    observed, copies = own_shuffles(series, np.append(ends, last) - window, window, settings, settings.shuffles)
    above = observed - mean_of_copies(copies)
    reported = np.concatenate([[0], np.cumsum(~np.isnan(series.values))])
    kept = inside[ends - 1] & (reported[ends] - reported[ends - window] >= _REPORTED * window)
    kept &= reported[ends + span] - reported[ends] >= _REPORTED * span
    starts, logs = ends[kept] - window, backtest.log_scale(series.values)
    as_published = Series.prepare(dataset.values_of(place), place, dataset.days, _PUBLISHED)
    cases = {
        "data": np.full(len(starts), dataset.title, object),
        "location": np.full(len(starts), place, object),
        "period": dataset.table.index.to_numpy()[ends[kept] - 1],
        "above_chance": above[:-1][kept],
        "spectral": backtest.spectral_predictability(logs[starts[:, None] + np.arange(window)]),
        "published": 1 - estimate(as_published, Windows(starts, ends[kept]), _PUBLISHED).entropy,
        "skills": backtest.skills(logs, starts, window, span, dataset.period.per_year),
    }
    row = {"data": dataset.title, "location": place, "period": dataset.table.index[last - 1]}
    return cases, row | {"above_chance": above[-1]}


def _correlations(cases: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Spearman's correlation with skill. Its 95% interval resamples whole places, keeping the ranks."""
    place, names = pd.factorize(cases["location"])
    draws = np.random.default_rng(stream_of(seed, "places"))
    times_drawn = draws.multinomial(len(names), np.full(len(names), 1 / len(names)), _RESAMPLES)
    rows = []
    for measure in MEASURES:
        known = cases[measure].notna().to_numpy()
        x, y = cases.loc[known, [measure, "skill"]].rank(pct=True).to_numpy().T
        sums = np.array([np.bincount(place[known], term, len(names)) for term in (x**0, x, y, x * x, y * y, x * y)])
        interval = np.quantile(_pearson(sums @ times_drawn.T), [0.025, 0.975])
        low, high = interval if len(names) >= _FEWEST_PLACES else (np.nan, np.nan)
        correlation = float(_pearson(sums.sum(axis=1)))
        rows.append({"measure": measure, "correlation": correlation, "low": low, "high": high, "windows": len(x)})
    return pd.DataFrame(rows)


def _pearson(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)))


def _models(above_chance: "pd.Series[float]", skills: Floats) -> pd.DataFrame:
    labels = pd.MultiIndex.from_product([backtest.MODELS, range(1, backtest.MOST_AHEAD + 1)], names=["model", "ahead"])
    table = pd.DataFrame(skills.reshape(len(skills), -1), columns=labels)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = table.rank().corrwith(above_chance.rank())
    return pd.DataFrame({"median_skill": table.median(), "correlation": correlation}).reset_index()


def _with_similar(latest: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """The middle 80% of the skill that followed windows about as predictable as each place's latest."""
    above, skill = cases[["above_chance", "skill"]].dropna().sort_values("above_chance").to_numpy().T
    nearest, which = np.unique(latest["above_chance"].round(2).fillna(9), return_inverse=True)
    similar = [skill[slice(*np.searchsorted(above, [value - _SIMILAR, value + _SIMILAR]))] for value in nearest]
    ranges = [np.quantile(own, [0.1, 0.9]) if len(own) >= _FEWEST_SIMILAR else (np.nan, np.nan) for own in similar]
    low, high = np.array(ranges)[which].T
    return latest.assign(similar=np.array([len(own) for own in similar])[which], skill_low=low, skill_high=high)


def cost(datasets: Datasets, settings: Forecast) -> float:
    def one(dataset: Dataset) -> float:
        years = len(dataset.table) / dataset.period.per_year + 1
        backtests = years * (3e-7 * settings.window + 5e-9 * following_year(dataset) ** 2)
        return len(dataset.places) * (
            5e-4 + backtests + settings.shuffles * settings.scan_cost(years * settings.window, years)
        )

    return sum(map(one, datasets))


def findings(result: Result[Forecast]) -> list[str]:
    rows = {row["measure"]: row for row in result.correlations.to_dict("records")}
    own = rows["above_chance"]
    if np.isnan(own["low"]):
        verdict, interval = "Too few places to be sure", "no interval"
    else:
        verdict = "Yes" if own["low"] > 0.2 else "Only weakly" if own["low"] > 0 else "Not in these data"
        interval = f"95% interval {formats.score(own['low'])} to {formats.score(own['high'])}"
    return [
        f"{verdict}: over {own['windows']:,} windows, the rank correlation between predictability above chance and "
        f"the next year’s forecast skill is {formats.score(own['correlation'])} ({interval}).",
        f"For 1 − spectral entropy it is {formats.score(rows['spectral']['correlation'])}, and for the study’s "
        f"published measure {formats.score(rows['published']['correlation'])}.",
        _latest_sentence(result),
        "The backtest uses revised data, which flatters the skill that forecasts would have had in real time.",
    ]


def _latest_sentence(result: Result[Forecast]) -> str:
    place = result.settings.focus(result.dataset)
    row = result.latest[result.latest["location"] == place].iloc[0]
    if np.isnan(row["above_chance"]):
        return str(result.settings.no_estimate(result.dataset, [place]))
    opening = (
        f"In {place}, the latest window with an estimate (to {formats.last_day(result.dataset, row['period'])}) is "
        f"{formats.score(row['above_chance'])} above chance"
    )
    if np.isnan(row["skill_low"]):
        similar = counted(row["similar"], "similar window")
        return f"{opening}, but with {similar} there is too little history to say what skill follows."
    return (
        f"{opening}; after {row['similar']:,} similar windows in these data, skill lay between "
        f"{formats.score(row['skill_low'])} and {formats.score(row['skill_high'])} eight times in ten."
    )


def methods(result: Result[Forecast]) -> str:
    settings, period = result.settings, result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Windows of {period.count(settings.window)}, a year apart and "
        f"each shuffled only within itself, were kept if they and the following year were {_REPORTED:.0%} reported. "
        f"Forecasts ({backtest.MODELS[settings.model].lower()}) of log(1 + x), {period.count(settings.ahead)} ahead, "
        "were scored out of sample on revised data. Skill is one minus their mean absolute error over that of the "
        f"trailing mean. Intervals for Spearman’s correlation come from {_RESAMPLES} resamples of whole places."
    )


FORECAST = Analysis(
    name="forecast",
    question="Does predictability say when to trust a forecast?",
    settings=Forecast,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    several=True,
)
