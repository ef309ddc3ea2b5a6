"""The forecast horizon, in words."""

from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...data.periods import Period
from ...forecast import horizon
from ...forecast.series import HALF_LIFE, RECENT_YEARS
from ...phrases import counted
from .. import as_known, formats
from ..outlook import words as outlook
from ..outlook.result import year_length
from . import model_words
from .result import Horizon, HowFarAheadResult, PlaceHorizon

ERRATIC = 1.5  # a typical miss above this, at one period ahead
CAVEAT = "Past forecasts are replayed on revised data, which flatters them."
_FEWEST_PLACES = 5  # for a median


def factor(miss: float) -> str:
    """A miss close to 1 needs a second decimal to say anything."""
    decimals = 2 if miss < 1.195 else 1 if miss < 9.95 else 0
    return f"{miss:,.{decimals}f}"


def ahead(period: Period, lead: int) -> str:
    """Such as "four weeks ahead"."""
    return f"{outlook.periods(period, lead)} ahead"


def horizon_range(row: Horizon, or_more: str = " or more") -> str:
    """Such as "2 to 8", or "7 to 26 or more" where no longer lead was tried."""
    low = row.horizon_low
    high = row.horizon_high
    ends = f"{low:.0f}" if low == high else f"{low:.0f} to {high:.0f}"
    return ends + or_more if 0 < high == row.longest_tried else ends


def horizon_length(row: Horizon, period: Period) -> str:
    """Such as "5 weeks", or "26 weeks or more" where no longer lead was tried."""
    return period.count(row.horizon) + (" or more" if row.open_ended else "")


def is_telling(row: Horizon) -> bool:
    """Among zeros, a track record only shows that the reference is slow to forget a rare case."""
    return not (np.isnan(row.horizon) or row.mostly_zero)


def helps(row: Horizon) -> bool:
    """The claim needs the whole range above 0: on short noise, a horizon of 1 often comes by luck."""
    return is_telling(row) and bool(row.horizon_low > 0)


def character(row: Horizon) -> str:
    """Why a horizon is 0."""
    return "is erratic" if row.miss_1 > ERRATIC else "keeps to its usual level for the time of year"


def remark(row: Horizon) -> str:
    """What a table must say beside a horizon that does not show recent data to help."""
    if row.outside:
        return f"Far {row.outside} its record"
    if row.mostly_zero:
        return "Nearly all zeros"
    if np.isnan(row.horizon):
        return "Too few reports"
    if helps(row):
        return ""
    return "No clear help" if row.horizon else "Erratic" if row.miss_1 > ERRATIC else "As usual for the time of year"


def findings(result: HowFarAheadResult) -> list[str]:
    sentences = model_words.findings(result, result.model) if result.model else today(result)
    return [*sentences, *as_known.sentences(result.datasets, lambda _: result.place)]


def today(result: HowFarAheadResult) -> list[str]:
    return [*filter(None, [*_answer(result), *outlook.trust(result)])]


def background(result: HowFarAheadResult) -> str:
    """What stands between the outlook and the charts of its track record."""
    return " ".join(filter(None, [_misses(result), _median(result), _all_places(result), CAVEAT]))


def no_record(dataset: Dataset, place: str, last_reported: Any) -> str:
    subject = formats.inside_sentence(formats.subject(dataset, [place]))
    needed = dataset.period.count(horizon.fewest_periods(year_length(dataset.period)))
    return (
        f"There is no horizon for {subject} as of {formats.last_day(dataset, last_reported)}: it takes {needed} of "
        f"values, with {horizon.FEWEST_FORECASTS} forecasts checked in the last {RECENT_YEARS} years."
    )


def _subject(result: HowFarAheadResult) -> str:
    return formats.inside_sentence(formats.subject(result.dataset, [result.place]))


def checked_when(result: HowFarAheadResult) -> str:
    """The stretch that the typical misses are of, such as "from Jul 2023 to Jun 2026"."""
    row = result.stated_row
    return formats.stretch(result.dataset, row.first_forecast, row.period)


def _answer(result: HowFarAheadResult) -> list[str]:
    """A warning leads, or else today's outlook, or else the horizon."""
    dataset = result.dataset
    stated = result.stated_row
    if stated.mostly_zero:
        as_of = formats.last_day(dataset, stated.period)
        return [f"There is little to forecast for {_subject(result)} as of {as_of}: recent values are nearly all zero."]
    how_far = "" if np.isnan(stated.horizon) else _verdict(dataset, stated)
    if result.has_gone:
        return [how_far, _since_then(result), outlook.likely(result, past=True)]
    if result.course is None:
        return [outlook.outside(result), how_far, outlook.WITHHELD]
    return [outlook.outside(result), outlook.likely(result), how_far]


def _since_then(result: HowFarAheadResult) -> str:
    """Why the answer is of an earlier date."""
    last_report = formats.last_day(result.dataset, result.place_row.period)
    if result.place_row.mostly_zero:
        return f"That date closes its three highest years; by {last_report} nearly all values were zero."
    return f"That date closes its three highest years; reports have since thinned out, and end on {last_report}."


def _median(result: HowFarAheadResult) -> str:
    """Where the latest values are zeros, one earlier date should not stand for the whole history."""
    telling = result.history[~result.history["mostly_zero"]].dropna(subset="horizon")
    if not result.has_gone or len(telling) < result.dataset.period.per_year:
        return ""
    median = result.dataset.period.count(telling["horizon"].quantile(0.5, interpolation="lower"))
    when = formats.stretch(result.dataset, telling["period"].iloc[0], telling["period"].iloc[-1])
    return f"The median horizon for {_subject(result)} {when} was {median}."


def _verdict(dataset: Dataset, row: PlaceHorizon) -> str:
    subject = formats.inside_sentence(formats.subject(dataset, [row.location]))
    as_of = f"as of {formats.last_day(dataset, row.period)}"
    length = horizon_length(row, dataset.period)
    spread = "" if row.horizon_low == row.horizon_high else f" (likely range {horizon_range(row)})"
    if row.outside:
        return f"The horizon for {subject} is {length}{spread}, but it rests on that past."
    if helps(row):
        reach = "at least" if row.horizon_low == row.longest_tried else "up to about"
        periods = dataset.period.count(row.horizon)
        return f"Recent data help to forecast {subject} {reach} {periods} ahead{spread}, {as_of}."
    if row.horizon:
        return (
            f"It is unclear whether recent data help to forecast {subject}: the horizon is {length}{spread}, {as_of}."
        )
    clearly = "clearly " if row.horizon_high else ""
    return (
        f"Recent data do not {clearly}help to forecast {subject}: the series {character(row)}. The horizon is "
        f"{length}{spread}, {as_of}."
    )


def _misses(result: HowFarAheadResult) -> str:
    row = result.stated_row
    period = result.dataset.period
    if np.isnan(row.horizon):
        return no_record(result.dataset, result.place, row.period)
    if row.mostly_zero:
        return ""
    first = (
        f"{ahead(period, 1).capitalize()}, the outlook was within a factor of {factor(row.miss_1)} eight times in ten"
    )
    return f"{first}." if np.isnan(row.miss_4) else f"{first}; {ahead(period, 4)}, within {factor(row.miss_4)}."


def _all_places(result: HowFarAheadResult) -> str:
    dataset = result.dataset
    places = result.places[result.places["location"].isin(dataset.parts)].dropna(subset="horizon")
    among_zeros = places["mostly_zero"].sum()
    places = places[~places["mostly_zero"]]
    if len(places) < _FEWEST_PLACES:
        return ""
    low, median, high = places["horizon"].quantile([0.25, 0.5, 0.75], interpolation="lower")
    spread = "" if low == high else f", and the middle half lie between {low:.0f} and {high:.0f}"
    aside = f" That leaves out {counted(among_zeros, 'place')} with nearly all zeros." if among_zeros else ""
    return (
        f"Over {counted(len(places), 'place')}, the median horizon for {formats.inside_sentence(dataset.title)} is "
        f"{dataset.period.count(median)}{spread}.{aside}"
    )


HORIZON_METHOD = (
    f"{outlook.METHOD} The track record is one minus the median’s absolute error over that of the better of two "
    "references, the trailing year’s mean and the usual level for the time of year, from the second year on and "
    f"weighted with a half-life of {HALF_LIFE} years. The horizon is the longest lead, up to half a year, through "
    f"which it stays at {horizon.USEFUL} or more; its range is the middle 80% of {horizon.RESAMPLES} resamples of "
    "whole quarters. The typical miss is the factor in x + c within which eight medians in ten fell over the last "
    f"{RECENT_YEARS} years. Past forecasts were replayed on one version of the data."
)


def methods(result: HowFarAheadResult) -> str:
    period = result.dataset.period
    sentences = [
        HORIZON_METHOD,
        f"A stretch was rising or falling if the smoothed level had moved by a factor of {horizon.MOVED} over "
        f"{period.count(horizon.MOVED_OVER)}.",
        formats.method_paragraph(result.settings, period),
        f"Its windows rolled over {period.count(result.settings.window)}.",
    ]
    if result.model is not None:
        sentences.append(model_words.METHOD)
    return " ".join(sentences)
