"""From the question to its result."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...data.dataset import Dataset
from ...data.published.sources import SOURCES
from ...errors import InputError
from ...forecast.horizon import Track, longest_lead
from ...forecast.model import Forecaster
from ...forecast.series import Series, padded
from ...forecast.trend import trends
from ...pool import in_parallel
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..horizon import compute as horizon
from ..horizon.compute import HOW_FAR_AHEAD
from ..horizon.result import PlaceHorizon
from ..horizon.words import no_record
from ..outlook.compute import size_of_fit
from ..outlook.place import PlaceOutlook, origins, starts
from ..outlook.result import FEWEST_LEADS, Held, Origin, series_of, year_length
from ..outlook.words import FEWEST_CHECKED
from ..rolling.compute import ROLLING
from . import words
from .result import QUOTED_LEADS, Briefing, BriefingResult, CurveValue, Signal, moving

MOST_EARLIER_YEARS = 4
_RANGE = ["low_80", "median", "high_80"]


def compute(question: Question[Briefing]) -> BriefingResult:
    settings = question.settings
    datasets = [dataset for dataset in question.datasets if not settings.why_absent(dataset)]
    rows, curves, places = zip(*in_parallel(lambda dataset: _signal(dataset, settings), datasets), strict=True)
    signals = pd.DataFrame(rows, columns=Signal.columns())
    return BriefingResult(
        question=question,
        signals=signals.assign(leads=signals["data"] == _matters_most(signals).data),
        curves=pd.concat(curves, ignore_index=True),
        places=pd.concat(places, ignore_index=True),
    )


def _matters_most(signals: pd.DataFrame) -> Signal:
    """A rise above the record, else any rise, else a fall. Of several, the largest change in the first one's unit."""
    current = [row for row in Signal.of(signals) if not row.old]
    changing = moving(signals)
    rising = [row for row in changing if row.trend == "rising"]
    above = [row for row in current if row.outside == "above"]
    candidates = [row for row in rising if row.outside == "above"] or rising or changing
    if not candidates:
        return (above or current or Signal.of(signals))[0]
    return max(
        (row for row in candidates if row.unit == candidates[0].unit), key=lambda row: abs(row.level * row.change)
    )


def _signal(dataset: Dataset, settings: Briefing) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    """Its row, its curves and the trends of its places."""
    place = str(settings.place_in(dataset))
    column = dataset.places.index(place)
    values = dataset.values[column]
    last = int(np.flatnonzero(~np.isnan(values))[-1])
    series = series_of(dataset).without_incomplete()
    now = int(series.last_reported[column]) if column in series.left_out else last
    origin = Origin.of(origins(dataset, series, np.array([now]), np.array([column])))[0]
    last_day = _day(dataset, last)
    age = (date.fromisoformat(str(settings.as_of)) - last_day.date()).days
    given = {"location": place, "seed": settings.seed}
    trend, places = _trends(dataset, series, column, now)
    outlook, ranges = _outlook(dataset, series, column, now, given)
    curves = _curves(dataset, values, now)
    curves = curves.join(ranges.reindex(curves["period"].where(curves["years_back"] == 0)).set_axis(curves.index))
    row = {
        "data": dataset.title,
        "unit": dataset.unit_in(place),
        "period_name": dataset.period.name,
        "latest": values[last],
        "last_day": last_day,
        "age_days": age,
        "old": age > settings.days_allowed(dataset),
        "provisional": dataset.provisional_from is not None and dataset.table.index[last] >= dataset.provisional_from,
        "level": values[now],
        "level_day": _day(dataset, now),
        **vars(origin),
        **trend,
        **_against_earlier_years(dataset, values, now),
        **outlook,
        **_predictability(dataset, given),
    }
    return row, curves.reindex(columns=CurveValue.columns()), places


def _day(dataset: Dataset, position: int) -> Any:
    return dataset.period.last_day(dataset.table.index[position])


def _trends(dataset: Dataset, series: Series, column: int, now: int) -> tuple[dict[str, Any], pd.DataFrame]:
    """The place's own, and those of all places that are at most a period behind it."""
    ends = np.where(series.reported[now], now, max(now - 1, 0))
    ends[column] = now
    found = trends(series, ends)
    before = trends(series, np.maximum(ends - 1, 0))
    change = found.change.round(2)  # more digits could give private counts away
    row = {
        "trend": str(found.trend[column]),
        "change": change[column],
        "trend_periods": found.span[column],
        "trend_p_value": found.p_value[column].round(4),
        "trend_before": str(before.trend[column]),
        "trend_before_p_value": before.p_value[column].round(4),
    }
    places = pd.DataFrame({"data": dataset.title, "location": dataset.places, "trend": found.trend, "change": change})
    return row, places[series.reported[ends, np.arange(len(ends))] & places["location"].isin(dataset.parts)]


def _same_time(dataset: Dataset, values: Floats, now: int) -> Ints:
    """This period, and the one at this time of each earlier year that reported it."""
    years = MOST_EARLIER_YEARS if dataset.period.per_year > 1 else 0
    periods = now - np.rint(np.arange(years + 1) * year_length(dataset.period)).astype(int)
    return np.intersect1d(periods, np.flatnonzero(~np.isnan(values)))[::-1]


def _against_earlier_years(dataset: Dataset, values: Floats, now: int) -> dict[str, Any]:
    then = values[_same_time(dataset, values, now)[1:]]
    row = {"years_compared": len(then), "years_higher": sum(then > values[now]), "years_lower": sum(then < values[now])}
    # The present wave began at the last year's lowest value, and must not be its own peak.
    year = dataset.period.per_year
    trough = now - np.nanargmin(values[now::-1][:year])
    earlier = np.arange(trough)[-MOST_EARLIER_YEARS * year :]
    if (values[earlier] > 0).any() and len(earlier) >= year / 2:
        peak = earlier[np.nanargmax(values[earlier])]
        row |= {"peak": values[peak], "peak_day": _day(dataset, peak)}
        row["share_of_peak"] = round(values[now] / values[peak], 2)
    return row


def _curves(dataset: Dataset, values: Floats, now: int) -> pd.DataFrame:
    """The last four months and the next two, in this year and earlier ones."""
    year = dataset.period.per_year
    steps = np.arange(-min(max(year // 3, 8), now), max(year // 6, FEWEST_LEADS) + 1)
    same_time = _same_time(dataset, values, now)
    positions = same_time[:, None] + steps
    drawn, step = np.nonzero(positions >= 0)
    columns = {
        "data": dataset.title,
        "years_back": np.rint((now - same_time[drawn]) / year).astype(int),
        "period": starts(dataset, positions[drawn, step]),
        "aligned": starts(dataset, now + steps[step]),
        "value": padded(values, len(values) + steps[-1])[positions[drawn, step]],
    }
    return pd.DataFrame(columns)


def _outlook(
    dataset: Dataset, series: Series, column: int, now: int, given: dict[str, Any]
) -> tuple[dict[str, Any], pd.DataFrame]:
    """As on How far ahead: the row's columns, and the ranges by period."""
    try:
        seed = HOW_FAR_AHEAD.ask([dataset], given).settings.seed
    except InputError as error:
        return {"no_horizon": _cause(error)}, pd.DataFrame()
    if not series.reported[now, column]:
        return {"no_horizon": "A negative value cannot be forecast."}, pd.DataFrame()
    leads = longest_lead(series.year)
    forecaster = Forecaster(series, leads)
    track = Track.of(forecaster, np.array([column]), leads)
    row = vars(PlaceHorizon.of(horizon.horizons(dataset, track, seed))[0])
    if np.isnan(row["horizon"]):
        row["no_horizon"] = _cause(no_record(dataset, given["location"], row["period"]))
    outlook = PlaceOutlook(dataset, forecaster, track, now)
    course = outlook.course(FEWEST_LEADS).set_index("lead").loc[0:]
    course.loc[0, _RANGE] = course["value"][0]
    for lead in QUOTED_LEADS:
        row |= {f"low_{lead}": course["low_80"][lead], f"high_{lead}": course["high_80"][lead]}
    held = Held.of(outlook.held())[FEWEST_LEADS - 1]
    if held.forecasts_in_place >= FEWEST_CHECKED:
        row["held"] = held.in_place
        row["held_in_season"] = held.in_season if held.forecasts_in_season >= FEWEST_CHECKED else np.nan
    return row, course.set_index("period")[_RANGE]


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


def _cause(problem: InputError | str) -> str:
    """Its first sentence: the advice that follows is about settings that a briefing does not have."""
    return str(problem).partition(". ")[0].removesuffix(".") + "."


def size(question: Question[Briefing]) -> Size:
    """Every place of each signal teaches its outlook."""
    fits = [size_of_fit(dataset, longest_lead(year_length(dataset.period))) for dataset in question.datasets]
    return Size(*map(sum, zip(size_of_data(question), *fits, strict=True)))


BRIEFING = Analysis(
    name="briefing",
    title="What is happening, and what comes next?",
    settings=Briefing,
    result=BriefingResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=tuple(name for name, source in SOURCES.items() if source.is_signal and not source.signal_in),
    several=True,
)
