"""Before and after, in words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...entropy import separation
from ...inference.eras import FEWEST_YEARS, SMALLEST_STEP
from ...phrases import counted, listed
from .. import formats
from ..formats import p_text, score
from .result import YEARS_EARLY, YEARS_LATE, Change, PlaceChange, VaccineResult

_DIRECTIONS = {"lower": "less", "higher": "more"}
_TIMINGS = {"at": "at about that time", "earlier": "earlier", "later": "later"}


def findings(result: VaccineResult) -> list[str]:
    pooled = result.pooled
    locations = PlaceChange.of(result.locations)
    focus = _focus(result, locations)  # it comes sooner where the place was asked for
    is_dated = pooled.best_year_verdict != "unclear"
    sentences = [
        _answer(result, subject(result), pooled),
        _date(result),
        *(focus if result.settings.location else []),
        _places(result, locations),
        formats.coincidence(result.dataset, pooled).replace("It ", "The change ", 1) if is_dated else "",
        *([] if result.settings.location else focus),
        _patterns(result),
        "A change at a date does not prove its cause." if is_dated else "",
    ]
    return [sentence for sentence in sentences if sentence]


def subject(result: VaccineResult) -> str:
    """A count of the pooled places would be read as the number that changed, so only a lone place is named."""
    dataset = result.dataset
    return formats.subject(dataset, dataset.parts) if len(dataset.parts) == 1 else dataset.title


def when(result: VaccineResult) -> str:
    return f"{'around' if result.pooled.searched else 'after'} {_given(result)}"


def _given(result: VaccineResult) -> str:
    year = result.pooled.year
    rollout = 0 if result.pooled.searched else result.settings.rollout
    named = str(year) if result.dataset.period.dated else f"year {year}"
    return f"{named} and its roll-out to {year + rollout}" if rollout else named


def _size(row: Change) -> str:
    """Such as "a change of −0.07 (95% interval −0.08 to −0.06), from 0.09 to 0.02 above chance"."""
    interval = (
        "" if np.isnan(row.change_low) else f" (95% interval {formats.interval(row.change_low, row.change_high)})"
    )
    return f"a change of {score(row.change)}{interval}, from {score(row.before)} to {score(row.after)} above chance"


def _distance(result: VaccineResult, row: Change) -> str:
    return f"{counted(abs(row.best_year - result.pooled.year), 'year')} {row.timing} than {result.pooled.year}"


def _answer(result: VaccineResult, who: str, row: Change) -> str:
    if row.verdict != "unclear":
        return f"{who} became {_DIRECTIONS[row.verdict]} predictable {when(result)}: {_size(row)}."
    if row.best_year_verdict != "unclear":
        became = f"{who} became {_DIRECTIONS[row.best_year_verdict]} predictable around {row.best_year}"
        timing = "though other eras outweigh that step" if row.timing == "at" else _distance(result, row)
        return f"{became}, {timing}. Splitting the years at {_given(result)} instead gives {_size(row)}."
    if abs(row.change) < SMALLEST_STEP:
        return f"{who} hardly changed in predictability {when(result)}: {_size(row)}."
    direction = "less" if row.change < 0 else "more"
    return f"{who} may have become {direction} predictable {when(result)}, but that is uncertain: {_size(row)}."


def _date(result: VaccineResult) -> str:
    pooled = result.pooled
    p_value = p_text(pooled.best_year_p_value)
    excluded = isinstance(result.settings.year, int) and pooled.searched
    opening = (
        f"These dates leave too few years on one side of {result.settings.year}, so every" if excluded else "Every"
    )
    if pooled.best_year_verdict == "unclear":
        tried = f"{opening} year was tried, and no" if pooled.searched else "No"
        if abs(pooled.best_year_change) < SMALLEST_STEP:
            return f"{tried} lasting step in the score reaches {SMALLEST_STEP}."
        return f"{tried} lasting step is clear; the likeliest is in {pooled.best_year} ({p_value})."
    dated = f"in {pooled.best_year}"
    if pooled.best_year_low < pooled.best_year_high:
        dated += f" (between {pooled.best_year_low} and {pooled.best_year_high})"
    if pooled.searched:
        return f"{opening} year was tried, and the new level begins {dated}; {p_value}, allowing for the search."
    last = pooled.year + result.settings.rollout + YEARS_LATE
    fit = "within" if pooled.timing == "at" else "outside"
    return (
        f"The new level begins {dated}, {fit} the years that fit {_given(result)}, which are "
        f"{pooled.year - YEARS_EARLY} to {last}; {p_value}."
    )


def _places(result: VaccineResult, locations: Sequence[PlaceChange]) -> str:
    places = [row for row in locations if row.location not in result.dataset.totals]
    if len(places) < 2:
        return ""
    clauses = []
    for verdict, direction in _DIRECTIONS.items():
        timings: Counter[str] = Counter(row.timing for row in places if row.best_year_verdict == verdict)
        parts = [f"{timings[timing]:,} {words}" for timing, words in _TIMINGS.items() if timings[timing]]
        if parts:
            detail = listed(parts) if len(parts) > 1 else _TIMINGS[next(iter(timings))]
            clauses.append(f"{timings.total():,} clearly became {direction} predictable ({detail})")
    found = listed(clauses) or "none shows a clear step on its own"
    return f"Of the {counted(len(places), 'place')} with enough years on both sides, {found}."


def _focus(result: VaccineResult, locations: Sequence[PlaceChange]) -> list[str]:
    place = result.settings.focus(result.dataset)
    who = formats.subject(result.dataset, [place])
    row = next((row for row in locations if row.location == place), None)
    if row is None:
        return [
            f"{who} cannot be tested: fewer than {FEWEST_YEARS} well-reported years lie on one side "
            f"of {result.pooled.year}."
        ]
    sentences = [_answer(result, who, row)] if len(result.dataset.places) > 1 else []
    if row.best_year_verdict == "lower" and np.isfinite(row.thinned):
        sentences.append(
            f"Fewer cases alone would have taken {formats.inside_sentence(who)} to "
            f"{formats.estimate(row.thinned, row.thinned_low, row.thinned_high)}: that is its earlier counts, "
            "thinned to the later level."
        )
    return sentences


def _patterns(result: VaccineResult) -> str:
    p_value = result.pooled.p_value
    if np.isnan(p_value):
        return ""
    shapes = f"The shapes that {formats.inside_sentence(result.dataset.title)} traced"
    eras_named = f"the years before and after {result.pooled.year}"
    if result.pooled.patterns_differ:
        return f"{shapes} differ between {eras_named} ({p_text(p_value)}), though that test cannot date the difference."
    return f"{shapes} show no clear difference between {eras_named} ({p_text(p_value)})."


def methods(result: VaccineResult) -> str:
    settings = result.settings
    period = result.dataset.period
    pooled = result.pooled
    sentences = [
        formats.method_paragraph(settings, period),
        f"Windows of {period.count(settings.window)} closed with the calendar year.",
        formats.years_method(settings.keep_partial),
        "Places were pooled year by year, allowing for which of them reported, and without years in "
        "which fewer than a quarter did.",
        formats.ERAS_METHOD,
        f"A change was put at a year if an era began from {YEARS_EARLY} years before it to {YEARS_LATE} after its "
        "roll-out. Its size has Welch’s interval over the years.",
    ]
    if not pooled.searched:
        rollout = f" or the {counted(settings.rollout, 'year')} after it" if settings.rollout else ""
        sentences.append(
            f"Windows that touched {settings.year}{rollout} were left out. Patterns were compared at the most often "
            f"chosen pair (d = {pooled.d}, τ = {pooled.tau}), after subsampling years to equal pattern counts. The "
            f"Jensen–Shannon divergence between and within the eras was tested with {separation.PERMUTATIONS} "
            f"permutations of the years or more (in long eras also of runs of {separation.YEARS_IN_A_RUN} years, "
            "taking the larger p)."
        )
    sentences.append("Tests of single places were adjusted by the Benjamini–Hochberg procedure.")
    return " ".join(sentences)
