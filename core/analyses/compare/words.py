"""Places compared, in words."""

from collections.abc import Sequence

import numpy as np

from ...data.periods import PERIODS
from ...phrases import counted
from .. import formats
from ..formats import p_text, score
from .result import CompareResult, PeriodScore, RankedPlace

_STRONG = 0.6  # a rank correlation


def findings(result: CompareResult) -> list[str]:
    ranked = RankedPlace.of(result.ranked)
    if len(ranked) < 2:
        sentences = [_lone_place(result, (ranked or RankedPlace.of(result.places))[0])]
    else:
        sentences = [_against_noise(result), _leader(result, ranked), _focus(result), _size(result)]
    return [sentence for sentence in [*sentences, _periods(result), _low_counts(result)] if sentence]


def when(result: CompareResult) -> str:
    return formats.stretch(result.dataset, result.ranking.first_period, result.ranking.last_period)


def _lone_place(result: CompareResult, row: RankedPlace) -> str:
    clear = row.beats_chance
    verdict = f"{formats.was(result.dataset)} more predictable than chance" if clear else "cannot be told from noise"
    return (
        f"There is one place to rank. {formats.subject(result.dataset, [row.location])} {verdict} {when(result)}: "
        f"{formats.place_score(row)}, {p_text(row.q_value)}."
    )


def _against_noise(result: CompareResult) -> str:
    dataset = result.dataset
    places = len(result.ranked)
    clear = result.ranked["beats_chance"].sum()
    if not clear:
        return f"{dataset.title} cannot be told from noise in any of {places:,} places {when(result)}."
    share = f"{clear:,} of {places:,}" if clear < places else "both" if places == 2 else f"all {places:,}"
    return f"{dataset.title} {formats.was(dataset)} more predictable than chance in {share} places {when(result)}."


def _leader(result: CompareResult, ranked: Sequence[RankedPlace]) -> str:
    first, second = ranked[:2]
    disease = formats.inside_sentence(result.dataset.title)
    lead = result.ranking.lead_p_value
    if result.ranking.lead_verdict == "higher" and first.beats_chance:
        return (
            f"{first.location} was the most predictable place for {disease}, clearly ahead of {second.location}: "
            f"{formats.place_score(first)}, {p_text(lead)}."
        )
    if np.isnan(lead):
        doubt = f"there are too few years to tell it from {second.location}"
    elif result.ranking.lead_verdict == "higher":
        doubt = "it cannot be told from noise"
    else:
        doubt = f"it is not clearly ahead of {second.location} ({p_text(lead)})"
    return f"For {disease}, {first.location} ranks first at {formats.place_score(first)}, but {doubt}."


def _focus(result: CompareResult) -> str:
    place = result.settings.focus(result.dataset)
    row = RankedPlace.of(result.places[result.places["location"] == place])[0]
    subject = formats.subject(result.dataset, [place])
    if not row.years:
        return f"{subject} {formats.has(result.dataset)} no score in these years."
    if place not in result.dataset.parts:
        return f"{subject}, a total that is not ranked, scored {formats.place_score(row)}."
    if place == result.ranked["location"].iloc[0]:
        return ""
    return f"{subject} ranked {row.rank:,} of {len(result.ranked):,}, at {formats.place_score(row)}."


def _size(result: CompareResult) -> str:
    ranking = result.ranking
    if np.isnan(ranking.size_correlation):
        return ""
    disease = formats.inside_sentence(result.dataset.title)
    numbers = f"rank correlation {score(ranking.size_correlation)}, {p_text(ranking.size_p_value)}"
    if ranking.size_verdict != "higher":
        return f"Size does not explain the ranking for {disease}: places with more cases scored no higher ({numbers})."
    share = "much" if ranking.size_correlation >= _STRONG else "part"
    return f"Size explains {share} of the ranking for {disease}: places with more cases scored higher ({numbers})."


def _periods(result: CompareResult) -> str:
    if len(result.periods) < 2:
        return ""
    best, second = PeriodScore.of(result.periods.sort_values("above_chance", ascending=False))[:2]
    names = [PERIODS[row.period].adjective for row in (best, second)]
    disease = formats.inside_sentence(result.dataset.title)
    scores = (
        f"{formats.estimate(best.above_chance, best.low, best.high, 'above chance')} against "
        f"{formats.estimate(second.above_chance, second.low, second.high)}"
    )
    lead = result.ranking.period_lead_p_value
    if np.isnan(lead):
        return f"There are too few years to tell whether {disease} would be more predictable summed to longer periods."
    if result.ranking.period_lead_verdict == "higher":
        return (
            f"For {disease}, {names[0]} data were the most predictable, ahead of {names[1]}: {scores}, {p_text(lead)}."
        )
    return (
        f"For {disease}, there is no clear difference between {names[0]} and {names[1]} data: {scores}, {p_text(lead)}."
    )


def _low_counts(result: CompareResult) -> str:
    low = result.ranked["low_counts"].sum() if result.dataset.measure == "counts" else 0
    if not low:
        return ""
    return (
        f"Counts of {formats.inside_sentence(result.dataset.title)} are low in {counted(low, 'place')}, and few cases "
        "alone lower predictability. Summing places or periods helps."
    )


def methods(result: CompareResult) -> str:
    settings = result.settings
    period = result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Windows of {period.count(settings.window)} were counted back "
        f"from the latest {period.noun} in range. {formats.years_method(settings.keep_partial)} Each place was "
        "tested against "
        f"{settings.shuffles} copies or more, and the tests adjusted by the Benjamini–Hochberg procedure. The first "
        "place was compared with the second by a paired t test over the years."
    )
