"""Places compared, in words."""

from collections.abc import Sequence

import numpy as np

from ...data.periods import PERIODS
from ...phrases import counted
from ...rows import Start
from .. import formats
from ..formats import p_text, score
from ..selection import years_of
from .result import CompareResult, PeriodScore, RankedPlace

_FAIR_SHARE = 0.25
_ALIKE = 0.02  # scores
_STRONG = 0.6  # a rank correlation


def findings(result: CompareResult) -> list[str]:
    ranked = RankedPlace.of(result.ranked)
    if len(ranked) < 2:
        sentences = [_lone_place(result, (ranked or RankedPlace.of(result.places))[0])]
    else:
        sentences = [_against_noise(result), _leader(result, ranked), _focus(result), _size(result)]
    sentences += [_periods(result), _dropped_years(result), _long_run(result), _low_counts(result)]
    return [sentence for sentence in sentences if sentence]


def _years_that_count(result: CompareResult) -> list[Start]:
    """The last periods of those that a fair share of the places have a score in."""
    places = result.years["period"].value_counts().sort_index()
    return places.index[places >= _FAIR_SHARE * places.max()].tolist()


def when(result: CompareResult) -> str:
    years = _years_that_count(result)
    if 1 < len(years) <= formats.MOST_YEARS_NAMED:
        return f"in {formats.years_to(result.dataset, years, result.settings.window)}"
    return formats.stretch(result.dataset, result.ranking.first_period, result.ranking.last_period)


def _dropped_years(result: CompareResult) -> str:
    years = result.years["year"][result.years["period"].isin(_years_that_count(result))].unique()
    step = years_of(result.dataset).spanned_by(result.settings.window)
    dropped = (years.max() - years.min()) // step + 1 - len(years)
    if dropped < 1 or len(years) > formats.MOST_YEARS_NAMED:
        return ""
    return f"The ranking leaves out {counted(dropped * step, 'year')} in between, when long gaps cut into most places."


def _long_run(result: CompareResult) -> str:
    """Beating chance is said of the years seen, and an interval is of the mean over many more."""
    doubtful = (result.ranked["beats_chance"] & (result.ranked["low"] <= 0)).sum()
    if not doubtful:
        return ""
    return (
        f"In {counted(doubtful, 'place')} that beat chance in these years, the interval still reaches zero: it is of "
        "the long-run average, and other years may score lower."
    )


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
    if ranking.size_verdict == "lower":
        return f"For {disease}, places with more cases scored lower ({numbers})."
    if ranking.size_verdict == "unclear":
        direction = "higher" if ranking.size_correlation > 0 else "lower"
        return f"For {disease}, places with more cases may score {direction}, but that is uncertain ({numbers})."
    share = "much" if ranking.size_correlation >= _STRONG else "part"
    return f"Size explains {share} of the ranking for {disease}: places with more cases scored higher ({numbers})."


def _periods(result: CompareResult) -> str:
    own, *longer = PeriodScore.of(result.periods)
    if not longer:
        return ""
    disease = formats.inside_sentence(result.dataset.title)
    clear = [row for row in longer if row.verdict != "unclear"]
    best = max(clear or longer, key=lambda row: abs(row.above_chance - own.above_chance))
    if not clear and abs(best.above_chance - own.above_chance) < _ALIKE:
        return f"Summed to longer periods, {disease} scored about the same, at {score(best.above_chance)} above chance."
    direction = "more" if best.above_chance > own.above_chance else "less"
    tested = "" if np.isnan(best.p_value) else f" ({p_text(best.p_value)})"
    claim = (
        f"{formats.was(result.dataset)} {direction} predictable"
        if clear
        else f"may be {direction} predictable, though that is uncertain"
    )
    return (
        f"Summed to {PERIODS[best.period].nouns}, {disease} {claim}: {score(best.above_chance)} above chance against "
        f"{score(own.above_chance)} for {PERIODS[own.period].adjective} data{tested}."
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
        "place was compared with the second by a paired t test over the years, and longer periods with the data’s own "
        "by t tests, allowing for their number."
    )
