"""Before and after, in words."""

from collections.abc import Sequence

import numpy as np

from ...entropy import separation
from ...inference import changes
from ...phrases import counted, listed
from .. import formats
from ..formats import p_text
from .result import Change, PlaceChange, VaccineResult

_DIRECTIONS = {"lower": "less", "higher": "more"}


def findings(result: VaccineResult) -> list[str]:
    locations = PlaceChange.of(result.locations)
    sentences = [
        _overall(result),
        _date(result),
        _places(result, locations),
        *_focus(result, locations),
        _patterns(result),
    ]
    if result.pooled.verdict != "unclear":
        sentences.append("A change at a date does not prove its cause, and fewer cases alone lower predictability.")
    return [sentence for sentence in sentences if sentence]


def subject(result: VaccineResult) -> str:
    """The disease and the places that are pooled."""
    dataset = result.dataset
    if result.pooled.places == len(dataset.parts):
        return formats.subject(dataset, dataset.parts)
    return f"{dataset.title} in {result.pooled.places:,} of {len(dataset.parts):,} places"


def when(result: VaccineResult) -> str:
    year = result.pooled.year
    return f"around {year}" if result.settings.year is None else f"after {year}"


def _change(who: str, timing: str, row: Change, p_value: float) -> str:
    scores = (
        f"{formats.estimate(row.before, row.before_low, row.before_high, 'above chance')} to "
        f"{formats.estimate(row.after, row.after_low, row.after_high)}"
    )
    verdict = row.verdict
    if verdict != "unclear":
        return f"{who} became {_DIRECTIONS[verdict]} predictable {timing}: from {scores}, {p_text(p_value)}."
    why = ""
    if row.change_is_clear:
        why = f" Gaps alone can move a score by {changes.SMALLEST_CHANGE}."
    elif row.before_low > row.after_high or row.after_low > row.before_high:
        why = " The averages lie apart, but the drift in these scores could give as much with no lasting change."
    return f"{who} showed no clear change in predictability {timing}: from {scores}, {p_text(p_value)}.{why}"


def _overall(result: VaccineResult) -> str:
    pooled = result.pooled
    unclear = pooled.verdict == "unclear"
    searched = result.settings.year is None
    timing = f"at any year, even the likeliest, {pooled.year}" if searched and unclear else when(result)
    return _change(subject(result), timing, pooled, pooled.change_p_value)


def _date(result: VaccineResult) -> str:
    pooled = result.pooled
    given = result.settings.year
    disease = formats.inside_sentence(result.dataset.title)
    if pooled.best_year_verdict == "unclear":
        if given is None:
            return ""
        return (
            f"Searching every year, the data on {disease} point to no date in particular "
            f"({p_text(pooled.best_year_p_value)})."
        )
    dated = str(pooled.best_year)
    if pooled.best_year_low < pooled.best_year_high:
        dated += f" (between {pooled.best_year_low} and {pooled.best_year_high})"
    if given is None:
        return (
            f"No year was given for {disease}, so all were tried, and the test allows for that. The new level begins "
            f"in {dated}."
        )
    if pooled.best_year_high < given:
        fit = f"earlier than {given}"
    elif pooled.best_year_low > given + result.settings.rollout + 1:
        fit = f"later than {given}"
    else:
        fit = f"which fits {given}"
    return f"The data on {disease} point to a new level from {dated}, {fit}; {p_text(pooled.best_year_p_value)}."


def _places(result: VaccineResult, locations: Sequence[PlaceChange]) -> str:
    places = [row for row in locations if row.location not in result.dataset.totals]
    if len(places) < 2:
        return ""
    verdicts = [row.verdict for row in places]
    counts = [f"{word} predictable in {verdicts.count(key):,}" for key, word in _DIRECTIONS.items() if key in verdicts]
    change = f"became {listed(counts)}" if counts else "changed in none"
    disease = formats.inside_sentence(result.dataset.title)
    return f"Of {counted(len(places), 'place')} with enough years, {disease} clearly {change}."


def _focus(result: VaccineResult, locations: Sequence[PlaceChange]) -> list[str]:
    place = result.settings.focus(result.dataset)
    who = formats.subject(result.dataset, [place])
    rows = [row for row in locations if row.location == place]
    if not rows:
        return [
            f"{who} cannot be tested: fewer than {changes.FEWEST_YEARS} well-reported years lie on one side of "
            f"{result.pooled.year}."
        ]
    row = rows[0]
    sentences = [_change(who, when(result), row, row.change_q_value)] if len(result.dataset.places) > 1 else []
    if row.verdict == "lower" and np.isfinite(row.thinned):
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
        "Places were pooled year by year within each era, allowing for which of them reported, and without years in "
        "which fewer than a quarter did.",
        formats.CHANGE_METHOD,
        f"With {changes.FEWEST_PLACES} places or more, the pooled change was also tested across the places’ own "
        "changes, taking the larger p.",
        "The range for the date holds the splits that a likelihood ratio does not reject at 5%.",
    ]
    if settings.year is not None:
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
