"""How numbers, dates and subjects are written. Tables use these too, so that they agree with the sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import Period
from ..data.published.sources import SOURCES
from ..entropy.method import Method
from ..inference.eras import SMALLEST_STEP
from ..inference.estimates import BORROWED_YEARS
from ..kinds import Span
from ..phrases import counted, listed
from ..rows import Start
from .tables import BoxWithMean, Circumstances, PlaceScore

_MOST_NAMED = 4  # places
_LARGE_FALL = 0.5  # the share of the values that is left
_MORE_GAPS = 0.1  # of the periods
MOST_YEARS_NAMED = 3
_NEAR = np.timedelta64(7, "D")  # to the turn of the year


def day(moment: Any) -> str:
    return f"{moment.day} {moment:%b %Y}" if isinstance(moment, pd.Timestamp) else f"position {moment}"


def last_day(dataset: Dataset, period_start: Any) -> str:
    return day(dataset.period.last_day(period_start))


def year(dataset: Dataset, period_start: Any) -> str:
    """The calendar year of a period."""
    if not dataset.period.dated:
        return f"position {period_start:.0f}"
    return str(dataset.period.years(pd.DatetimeIndex([period_start]))[0])


def month(dataset: Dataset, period_start: Any, closing: bool = False) -> str:
    """Such as "Jul 2024", or just the year if the period opens it or, if it is `closing` a stretch, closes it."""
    if not dataset.period.dated:
        return year(dataset, period_start)
    first_day = period_start
    last_day = dataset.period.last_day(period_start)
    at_new_year = (last_day + _NEAR).year > last_day.year if closing else (first_day - _NEAR).year < first_day.year
    if at_new_year or first_day.year < last_day.year:
        return str(first_day.year if closing else last_day.year)
    return f"{last_day if closing else first_day:%b %Y}"


def stretch(dataset: Dataset, first_period: Any, last_period: Any) -> str:
    """Such as "from 1928 to 2002"."""
    first = month(dataset, first_period)
    last = month(dataset, last_period, closing=True)
    if first.isdigit() and last.endswith(f" {first}"):
        first = f"Jan {first}"
    return f"in {first}" if first == last else f"from {first} to {last}"


def years_to(dataset: Dataset, last_periods: Sequence[Start], window: int) -> str:
    """Such as "the years to Jul 2023 and Jul 2026"."""
    noun = "year" if window <= dataset.period.per_year else "window"
    ends = [month(dataset, period, closing=True) for period in last_periods]
    to = "" if noun == "year" and all(map(str.isdigit, ends)) else " to"
    return f"the {noun}{'s' * (len(ends) > 1)}{to} {listed(ends)}"


def coincidence(dataset: Dataset, row: Circumstances) -> str:
    """What else changed at the same time. Empty if little did."""
    changes = []
    if row.value_ratio <= _LARGE_FALL:
        fall = "over 99%" if row.value_ratio < 0.01 else f"{1 - row.value_ratio:.0%}"
        changes.append(f"a fall of {fall} in {inside_sentence(dataset.unit or 'Reported values')}")
    if row.missing_after - row.missing_before >= _MORE_GAPS:
        changes.append(f"a rise in gaps from {row.missing_before:.0%} to {row.missing_after:.0%}")
    caveat = ", and few cases alone lower predictability" if row.value_ratio <= _LARGE_FALL else ""
    return f"It coincides with {listed(changes)}{caveat}." if changes else ""


def score(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def is_share(dataset: Dataset) -> bool:
    """Only of published data is it known that a share runs from 0 to 1."""
    return dataset.name in SOURCES and SOURCES[dataset.name].is_share


def amount(value: float, dataset: Dataset, digits: int) -> str:
    """A value in the data's unit, to so many significant digits. Shares are written as percentages."""
    scale, sign = (100, "%") if is_share(dataset) else (1, "")
    rounded = float(f"{scale * value:.{digits}g}")
    return (f"{rounded:,.0f}" if abs(rounded) >= 1_000 else np.format_float_positional(rounded, trim="-")) + sign


def interval(low: float, high: float) -> str:
    return f"{score(low)} to {score(high)}"


def estimate(value: float, low: float, high: float, unit: str = "") -> str:
    """A score with its interval. The first of a sentence has a `unit`, and says what the interval is."""
    stated = f"{score(value)} {unit}".rstrip()
    if np.isnan(low):
        return stated
    return f"{stated} ({'95% interval ' if unit else ''}{interval(low, high)})"


def box_mean(box: BoxWithMean, unit: str = "") -> str:
    return estimate(box.above_chance, box.above_chance_low, box.above_chance_high, unit)


def place_score(row: PlaceScore) -> str:
    """A lone window has its chance band instead of an interval."""
    if np.isnan(row.chance_band):
        return estimate(row.above_chance, row.low, row.high, "above chance")
    return f"{score(row.above_chance)} above chance (noise stays under {score(row.chance_band)})"


def p_number(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.{3 if p_value < 0.1 else 2}f}"


def p_text(p_value: float) -> str:
    return f"p {p_number(p_value)}" if p_value < 0.001 else f"p = {p_number(p_value)}"


def span(ends: tuple[int, int]) -> str:
    return Span(*ends).text(ends)[0].replace("-", "–")


def subject(dataset: Dataset, places: Sequence[str]) -> str:
    """Such as "Measles in Texas". A lone place is named unless the data gave it no name."""
    if len(places) == 1 and places[0].casefold() in (
        "series",
        "all",
        dataset.title.casefold(),
        dataset.unit.casefold(),
    ):
        return dataset.title
    return f"{dataset.title} {in_places(places)}"


def in_places(places: Sequence[str]) -> str:
    """Such as "in Ohio and Utah". No places stand for all."""
    if not places:
        return "in all their places"
    named = listed(places) if len(places) <= _MOST_NAMED else counted(len(places), "place")
    named = "all places" if named == "All places" else named
    return f"in the {named}" if named.startswith(("United ", "District of ")) else f"in {named}"


def was(dataset: Dataset) -> str:
    """The verb that the title takes: measles was, but admissions were."""
    return "were" if is_plural(dataset.title) else "was"


def is_plural(title: str) -> bool:
    return title.lower().endswith(("admissions", "visits", "cases", "deaths", "data", "consultations"))


def has(dataset: Dataset) -> str:
    return "have" if was(dataset) == "were" else "has"


def capitalised(words: str) -> str:
    """Users' titles may start in lower case."""
    return words[:1].upper() + words[1:]


def inside_sentence(title: str) -> str:
    """A title without its opening capital, unless that belongs to an abbreviation."""
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def method_paragraph(settings: Method, period: Period, with_chance: bool = True) -> str:
    entropy = "weighted permutation entropy" if settings.weighted else "permutation entropy"
    values = f"changes in {period.adjective} values" if settings.differences else f"{period.adjective} values"
    sentences = [
        f"Predictability was measured as one minus the normalised {entropy} of {values}, following Scarpino and Petri "
        f"(2019), with pattern length d = {span(settings.d)} and delay τ = {span(settings.tau)}."
    ]
    if len(settings.pairs) > 1:
        select = {
            "entropy": "the lowest entropy, among pairs with more than d! complete patterns and half of those possible",
            "observed": "the lowest entropy relative to the number of patterns observed (Brandmaier’s rule)",
        }
        sentences.append(f"Each window took the pair with {select[settings.select]}.")
    gaps = {
        "skip": "Patterns that touched a missing value were not counted",
        "zero": "Missing values inside a series were taken as zero",
        "compare": "Every comparison with a missing value was taken as false",
    }
    ties = {"random": "at random, with scores averaged over tie-breaks", "order": "by position"}
    sentences.append(f"{gaps[settings.gaps]}, and ties were broken {ties[settings.ties]} (seed {settings.seed}).")
    if not with_chance:
        sentences.append("What chance would give was not estimated.")
    elif settings.depends_on_values:
        sentences.append("Chance was estimated from copies in which the values were shuffled and gaps kept in place.")
    else:
        sentences.append("Chance was estimated from random orders around the same gaps.")
    return " ".join(sentences)


def years_method(keep_partial: bool) -> str:
    treatment = "were kept" if keep_partial else "were left out, unless a place had no others"
    return (
        "A place’s score is the mean over separate windows that keep to one time of year, with a 95% t interval over "
        f"the years. With under {BORROWED_YEARS} years, their variance was moderated by that of the other places. "
        f"Windows in which one run of missing periods took more than a tenth {treatment}."
    )


ERAS_METHOD = (
    "Eras are the least-squares split of the yearly scores into up to four stretches of three years or more, "
    "where a year’s score is the mean of four windows centred in it. Their number was chosen, and tested, on ranks, "
    "against one process that is the same every year, with windows overlapping alike. Steps under "
    f"{SMALLEST_STEP} were not counted. A date’s range holds the years that a likelihood ratio does not reject at 5%."
)
