"""The forecast horizon, in words."""

from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...data.periods import Period
from ...forecast import horizon
from ...forecast.series import HALF_LIFE, RECENT_YEARS
from ...phrases import counted, listed
from .. import as_known, formats
from ..formats import p_text
from ..outlook import words as outlook
from ..outlook.result import year_length
from .result import Horizon, HowFarAheadResult, ModelPlace, ModelVerdict, PlaceHorizon

ERRATIC = 1.5  # a typical miss above this, at one period ahead
CAVEAT = "Past forecasts are replayed on revised data, which flatters them."
_FEWEST_PLACES = 5  # for a median
_MOST_NAMED = 5  # places
_OTHER_QUANTITY = 3  # a model's error this many times the outlook's suggests a mix-up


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
    sentences = [*_answer(result), *outlook.trust(result)]
    if result.model is not None:
        sentences += [say(result, result.model) for say in (_model, _model_in_place, _where_worse)]
        sentences += [_left_out(result.model), CAVEAT]
    return [*filter(None, sentences), *as_known.sentences(result.datasets, lambda _: result.place)]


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


def model_subject(result: HowFarAheadResult) -> str:
    """The disease and the places that the model's figures pool."""
    assert result.model_places is not None
    places = result.model_places["location"].tolist()
    parts = [place for place in places if place in result.dataset.parts]
    return formats.subject(result.dataset, parts or places)


def _model(result: HowFarAheadResult, model: ModelVerdict) -> str:
    subject = formats.inside_sentence(model_subject(result))
    when = formats.stretch(result.dataset, model.first_period, model.last_period)
    if np.isnan(model.relative_error):
        return f"{model.model} cannot improve on the outlook for {subject} {when}: that never missed."
    numbers = f"its average error was {model.relative_error:.2f} times the outlook’s"
    if np.isnan(model.p_value):
        return f"There are too few dates to tell {model.model} from the outlook for {subject} {when}: {numbers}."
    verdict = "no clearly better or worse" if model.verdict == "unclear" else model.verdict
    sentence = f"{model.model} did {verdict} than the outlook for {subject} {when}: {numbers}, {p_text(model.p_value)}."
    if model.relative_error > _OTHER_QUANTITY:
        sentence += " Check that it forecasts this quantity, in the same unit."
    return sentence


def _model_in_place(result: HowFarAheadResult, model: ModelVerdict) -> str:
    """The place that was asked for, which the pooled verdict does not speak for."""
    places = result.model_places
    assert places is not None
    if len(places) < 2 or not result.settings.location:
        return ""
    subject = _subject(result)
    rows = ModelPlace.of(places[places["location"] == result.place].dropna(subset="relative_error"))
    if not rows:
        return f"For {subject}, {model.model} cannot be compared with the outlook."
    verdict = "no clear difference" if rows[0].verdict == "unclear" else f"clearly {rows[0].verdict}"
    return (
        f"For {subject} alone, the average error of {model.model} was {rows[0].relative_error:.2f} times that of "
        f"the outlook, which is {verdict}."
    )


def _where_worse(result: HowFarAheadResult, model: ModelVerdict) -> str:
    places = result.model_places
    assert places is not None
    if len(places) < 2:
        return ""
    opening = f"For {formats.inside_sentence(result.dataset.title)}, {model.model}"
    larger = places[places["relative_error"] > 1]
    if larger.empty:
        return f"{opening} had a larger average error than the outlook in no place."
    clear = larger["location"][larger["verdict"] == "worse"].tolist()
    where = "each of them" if 1 < len(clear) == len(larger) else _some(clear) if clear else "no place"
    return (
        f"{opening} had a larger average error than the outlook in {_some(larger['location'].tolist())}. "
        f"It was clearly worse in {where}."
    )


def _some(places: list[str]) -> str:
    others = len(places) - _MOST_NAMED
    return listed(places if others <= 0 else [*places[:_MOST_NAMED], counted(others, "other place")])


def _left_out(model: ModelVerdict) -> str:
    if not model.left_out:
        return ""
    return (
        f"The comparison leaves out {counted(model.left_out, 'forecast')} by {model.model}, for want of a matching "
        "place, a reported value or an outlook with that date and lead."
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
        sentences.append(
            "The model’s medians were scored on the same scale, places, dates and leads as the outlook, and "
            "compared with it by a paired t test over blocks of dates. The places’ tests were adjusted by the "
            "Benjamini–Hochberg procedure."
        )
    return " ".join(sentences)
