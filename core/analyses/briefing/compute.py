"""From the question to its result."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.published.sources import signals_for
from ...errors import InputError
from ...forecast.horizon import Track, longest_lead
from ...forecast.model import Forecaster
from ...pool import in_parallel
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..horizon import compute as horizon
from ..horizon.compute import HOW_FAR_AHEAD
from ..horizon.result import PlaceHorizon
from ..horizon.words import no_record
from ..outlook.compute import size_of_fit
from ..outlook.result import year_length
from ..rolling.compute import ROLLING
from ..selection import years_of
from . import words
from .result import Briefing, BriefingResult, Signal

MOST_EARLIER_CURVES = 4


def compute(question: Question[Briefing]) -> BriefingResult:
    settings = question.settings
    datasets = [dataset for dataset in question.datasets if not settings.why_absent(dataset)]
    rows = in_parallel(lambda dataset: _signal(dataset, settings), datasets)
    curves = pd.concat([_curves(dataset, settings) for dataset in datasets], ignore_index=True)
    return BriefingResult(question=question, signals=pd.DataFrame(rows, columns=Signal.columns()), curves=curves)


def _signal(dataset: Dataset, settings: Briefing) -> dict[str, Any]:
    place = str(settings.place_in(dataset))
    values = settings.values_in(dataset).dropna()
    last_period = values.index[-1]
    last_day = dataset.period.last_day(last_period)
    age = (date.fromisoformat(str(settings.as_of)) - last_day.date()).days
    given = {"location": place, "end": settings.end_in(dataset), "seed": settings.seed}
    return {
        "data": dataset.title,
        "location": place,
        "unit": dataset.unit_in(place),
        "period_name": dataset.period.name,
        "latest": values.iloc[-1],
        "last_day": last_day,
        "age_days": age,
        "old": age > settings.days_allowed(dataset),
        "provisional": dataset.provisional_from is not None and last_period >= dataset.provisional_from,
        **_predictability(dataset, given),
        **_horizon(dataset, given, last_period),
    }


def _predictability(dataset: Dataset, given: dict[str, Any]) -> dict[str, Any]:
    """The latest window and its verdict, from the analysis through time."""
    try:
        result = ROLLING.compute(ROLLING.ask([dataset], given))
    except InputError as error:
        return {"no_predictability": _cause(error)}
    window = result.inspected
    row = {
        "window_end": dataset.period.last_day(window.period),
        "above_chance": window.above_chance,
        "chance_band": window.chance_high - window.chance,
        "partial": window.partial,
        "verdict": window.verdict,
    }
    if result.seasons is None:
        return row
    earlier = result.seasons["above_chance"].iloc[:-1]
    return row | {
        "this_year": window.this_year,  # on the periods that both years report, if either has a long gap
        "shared_periods": window.shared_periods or np.nan,
        "previous_year": window.previous_year,
        "usual_low": earlier.min(),
        "usual_high": earlier.max(),
        "earlier_years": len(earlier),
        "verdict_p_value": window.verdict_p_value,
    }


def _horizon(dataset: Dataset, given: dict[str, Any], last_period: Any) -> dict[str, Any]:
    try:
        settings = HOW_FAR_AHEAD.ask([dataset], given).settings
    except InputError as error:
        return {"no_horizon": _cause(error)}
    series = settings.known(dataset)
    leads = longest_lead(series.year)
    track = Track.of(Forecaster(series, leads), np.array([dataset.places.index(given["location"])]), leads)
    row = vars(PlaceHorizon.of(horizon.horizons(dataset, track, settings.seed))[0])
    return (
        {"no_horizon": _cause(no_record(dataset, given["location"], last_period))} if np.isnan(row["horizon"]) else row
    )


def _cause(problem: InputError | str) -> str:
    """Its first sentence: the advice that follows is about settings that a briefing does not have."""
    return str(problem).partition(". ")[0].removesuffix(".") + "."


def _curves(dataset: Dataset, settings: Briefing) -> pd.DataFrame:
    """The latest year and the same stretch of earlier ones."""
    values = settings.values_in(dataset)
    last = int(np.flatnonzero(values.notna())[-1])
    ends, years_later = years_of(dataset).same_time_each_year(last)
    drawn = (years_later <= 0) & (years_later >= -MOST_EARLIER_CURVES)
    steps_back = np.arange(max(dataset.period.per_year, 2))[::-1]
    positions = ends[drawn, None] - steps_back
    year, step = np.nonzero(positions >= 0)
    columns = {
        "data": dataset.title,
        "years_back": -years_later[drawn][year],
        "period": values.index[positions[year, step]],
        "aligned": values.index[last - steps_back[step]],
        "value": values.to_numpy()[positions[year, step]],
    }
    return pd.DataFrame(columns)


def size(question: Question[Briefing]) -> Size:
    """Every place of each signal teaches its outlook."""
    fits = [size_of_fit(dataset, longest_lead(year_length(dataset.period))) for dataset in question.datasets]
    return Size(*map(sum, zip(size_of_data(question), *fits, strict=True)))


BRIEFING = Analysis(
    name="briefing",
    title="Where does each signal stand?",
    settings=Briefing,
    result=BriefingResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=signals_for(),
    data_by_place=signals_for,
    several=True,
)
