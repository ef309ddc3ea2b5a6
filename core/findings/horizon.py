"""The forecast horizon, in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import Period
from ..engine import replay, track_record
from ..phrases import counted, listed
from ..rows import Row, rows_of
from . import formats
from .formats import p_text

if TYPE_CHECKING:
    from ..analyses.horizon import HowFarAheadResult, ModelVerdict

ERRATIC = 1.5  # a typical miss above this, at one period ahead
CAVEAT = (
    "This is a track record, not a forecast. It is measured on revised data, which flatter it, and good models do "
    "better than these simple forecasts."
)
_FEWEST_PLACES = 5  # for a median
_MOST_NAMED = 5  # places
_OTHER_QUANTITY = 3  # a model's error this many times the simple forecasts' suggests a mix-up


def factor(miss: float) -> str:
    """A miss close to 1 needs a second decimal to say anything."""
    decimals = 2 if miss < 1.195 else 1 if miss < 9.95 else 0
    return f"{miss:,.{decimals}f}"


def ahead(period: Period, lead: int) -> str:
    """Such as "four weeks ahead"."""
    return {1: f"one {period.noun} ahead", 4: f"four {period.nouns} ahead"}[lead]


def horizon_range(row: Row) -> str:
    low = row["horizon_low"]
    high = row["horizon_high"]
    return f"{low:.0f}" if low == high else f"{low:.0f} to {high:.0f}"


def horizon_length(row: Row, period: Period) -> str:
    """Such as "5 weeks", or "26 weeks or more" where no longer lead was tried."""
    return period.count(row["horizon"]) + (" or more" if row["open_ended"] else "")


def is_telling(row: Row) -> bool:
    """Among zeros, a track record only shows that the reference is slow to forget a rare case."""
    return not (np.isnan(row["horizon"]) or row["mostly_zero"])


def helps(row: Row) -> bool:
    """The claim needs the whole range above 0: on short noise, a horizon of 1 often comes by luck."""
    return is_telling(row) and bool(row["horizon_low"] > 0)


def character(row: Row) -> str:
    """Why a horizon is 0."""
    return "is erratic" if row["miss_1"] > ERRATIC else "keeps to its usual level for the time of year"


def remark(row: Row) -> str:
    """What a table must say beside a horizon that does not show recent data to help."""
    if np.isnan(row["horizon"]) or helps(row):
        return ""
    if row["mostly_zero"]:
        return "Nearly all zeros"
    return (
        "No clear help" if row["horizon"] else "Erratic" if row["miss_1"] > ERRATIC else "As usual for the time of year"
    )


def findings(result: HowFarAheadResult) -> list[str]:
    sentences = [_answer(result), _by_stretch(result), _all_places(result)]
    if result.model is not None:
        sentences += [_model(result, result.model), _where_worse(result, result.model), _left_out(result.model)]
    return [sentence for sentence in [*sentences, CAVEAT] if sentence]


def no_record(dataset: Dataset, places: Sequence[str], last_reported: Any) -> str:
    subject = formats.inside_sentence(formats.subject(dataset, places))
    if pd.isna(last_reported):
        return f"There is no horizon for {subject}: nothing is reported by then."
    return (
        f"There is no horizon for {subject}: it takes {track_record.FEWEST_FORECASTS} forecasts checked in the last "
        f"{track_record.RECENT_YEARS} years, after a first year to learn from. The reports end on "
        f"{formats.last_day(dataset, last_reported)}. Choose another end date or place, or count gaps as zero if that "
        "is what they mean."
    )


def _answer(result: HowFarAheadResult) -> str:
    row = result.place_row
    if np.isnan(row["horizon"]):
        return no_record(result.dataset, [result.place], row["period"])
    if row["mostly_zero"]:
        return _among_zeros(result, row)
    return f"{_verdict(result.dataset, row)} {_misses(result.dataset.period, row)}"


def _among_zeros(result: HowFarAheadResult, row: Row) -> str:
    dataset = result.dataset
    subject = formats.inside_sentence(formats.subject(dataset, [result.place]))
    stated = result.history.dropna(subset="horizon")
    median = dataset.period.count(stated["horizon"].quantile(0.5, interpolation="lower"))
    when = formats.stretch(dataset, stated["period"].iloc[0], stated["period"].iloc[-1])
    return (
        f"There is little to forecast for {subject} as of {formats.last_day(dataset, row['period'])}: recent values "
        f"are nearly all zero, so a horizon says little. Its median {when} was {median}."
    )


def _verdict(dataset: Dataset, row: Row) -> str:
    subject = formats.inside_sentence(formats.subject(dataset, [row["location"]]))
    as_of = f"as of {formats.last_day(dataset, row['period'])}"
    length = horizon_length(row, dataset.period)
    spread = "" if row["horizon_low"] == row["horizon_high"] else f" (likely range {horizon_range(row)})"
    if helps(row):
        reach = f"at least {dataset.period.count(row['horizon'])}" if row["open_ended"] else f"up to about {length}"
        return f"Recent data help to forecast {subject} {reach} ahead{spread}, {as_of}."
    if row["horizon"]:
        return (
            f"It is unclear whether recent data help to forecast {subject}: the horizon is {length}{spread}, {as_of}."
        )
    clearly = "clearly " if row["horizon_high"] else ""
    return (
        f"Recent data do not {clearly}help to forecast {subject}: the series {character(row)}. The horizon is "
        f"{length}{spread}, {as_of}."
    )


def _misses(period: Period, row: Row) -> str:
    first = (
        f"{ahead(period, 1).capitalize()}, simple forecasts were within a factor of {factor(row['miss_1'])} eight "
        "times in ten"
    )
    return f"{first}." if np.isnan(row["miss_4"]) else f"{first}; {ahead(period, 4)}, {factor(row['miss_4'])}."


def _by_stretch(result: HowFarAheadResult) -> str:
    """Numbers alone: a few epidemic waves are too few to call one stretch harder than another."""
    rows = rows_of(result.stretches[result.stretches["lead"] == 4].dropna(subset="miss"))
    if len(rows) < 2 or not is_telling(result.place_row):
        return ""
    subject = formats.inside_sentence(formats.subject(result.dataset, [result.place]))
    misses = listed([f"{factor(row['miss'])} when it was {row['stretch']}" for row in rows])
    return f"For {subject}, the typical miss {ahead(result.dataset.period, 4)} was a factor of {misses}."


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
        return f"{model.model} cannot improve on simple forecasts of {subject} {when}: those never missed."
    numbers = f"its average error was {model.relative_error:.2f} times theirs"
    if np.isnan(model.p_value):
        return f"There are too few dates to tell {model.model} from simple forecasts of {subject} {when}: {numbers}."
    verdict = "not clearly better or worse" if model.verdict == "unclear" else model.verdict
    sentence = (
        f"{model.model} did {verdict} than simple forecasts of {subject} {when}: {numbers}, {p_text(model.p_value)}."
    )
    if model.relative_error > _OTHER_QUANTITY:
        sentence += " Check that it forecasts this quantity, in the same unit."
    return sentence


def _where_worse(result: HowFarAheadResult, model: ModelVerdict) -> str:
    places = result.model_places
    assert places is not None
    if len(places) < 2:
        return ""
    opening = f"For {formats.inside_sentence(result.dataset.title)}, {model.model}"
    larger = places[places["relative_error"] > 1]
    if larger.empty:
        return f"{opening} had a larger average error than the simple forecasts in no place."
    clear = larger["location"][larger["verdict"] == "worse"].tolist()
    evidence = f"It was clearly worse in {_some(clear)}." if clear else "In no place was it clearly worse."
    return (
        f"{opening} had a larger average error than the simple forecasts in {_some(larger['location'].tolist())}. "
        f"{evidence}"
    )


def _some(places: list[str]) -> str:
    others = len(places) - _MOST_NAMED
    return listed(places if others <= 0 else [*places[:_MOST_NAMED], counted(others, "other place")])


def _left_out(model: ModelVerdict) -> str:
    if not model.left_out:
        return ""
    return (
        f"The comparison leaves out {counted(model.left_out, 'forecast')} by {model.model}, for want of a matching "
        "place, a reported value or a simple forecast with that date and lead."
    )


HORIZON_METHOD = (
    "Forecasts of log(x + c) were replayed using only the values known at the time, with c = 1 for counts and the "
    "smallest positive value so far for rates. The references were the trailing year’s mean and the usual level for "
    "the "
    "time of year. The candidates were the references, smoothed levels relaxing toward either, and a damped trend. At "
    "each period and lead, the candidate and the reference with the lowest past absolute error were used, weighted "
    f"with a half-life of {replay.HALF_LIFE} years. The track record is one minus the ratio of their weighted errors, "
    "from the second year on. The horizon is the longest lead, up to half a year, through which it stays at "
    f"{track_record.USEFUL} or more; its range is the middle 80% of {track_record.RESAMPLES} resamples of whole "
    "quarters. The typical miss is the factor in x + c within which eight forecasts in ten fell over the last "
    f"{track_record.RECENT_YEARS} years. The data are as last revised."
)


def methods(result: HowFarAheadResult) -> str:
    period = result.dataset.period
    sentences = [
        HORIZON_METHOD,
        f"A stretch was rising or falling if the smoothed level had moved by a factor of {track_record.MOVED} over "
        f"{period.count(track_record.MOVED_OVER)}.",
        formats.method_paragraph(result.settings, period),
        f"Its windows rolled over {period.count(result.settings.window)}.",
    ]
    if result.model is not None:
        sentences.append(
            "The model’s medians were scored on the same scale, places, dates and leads as the simple forecasts, and "
            "compared with them by a paired t test over blocks of dates. The places’ tests were adjusted by the "
            "Benjamini–Hochberg procedure."
        )
    return " ".join(sentences)
