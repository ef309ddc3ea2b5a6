"""Predictability through time, in words."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ...inference.eras import SMALLEST_STEP
from ...phrases import counted, listed
from .. import formats
from ..formats import p_text, score
from ..selection import years_of
from .result import Era, PlaceStory, RollingResult, RollingWindow, YearlyWindow

_NEAR_CHANCE = 0.035  # about as far as one window of noise strays
_TOO_LITTLE_SHARED = (
    "Do not rely on that comparison: long gaps cut out part of the season, which tends to raise a score, and the two "
    "share too few periods to compare like with like."
)


def findings(result: RollingResult) -> list[str]:
    places = result.drawn_places
    answer = _whole_series if result.settings.expanding else _story
    sentences = [answer(result, row) for row in places]
    if len(result.places) > len(places):
        sentences.append(f"Only the first {len(places)} places are drawn. The table of windows holds them all.")
    if result.settings.expanding:
        return sentences
    steps = [sentence for row in places for sentence in _step(result, row)]
    # A step that the chart shows comes next, even if it is uncertain. Otherwise the latest year is the news.
    has_step = any(abs(row.after - row.before) >= _NEAR_CHANCE or pd.notna(row.change_date) for row in places)
    sentences += [*steps, *against_last_year(result)] if has_step else [*against_last_year(result), *steps]
    sentences += [_earlier_eras(result, row) for row in places]
    sentences += [_against_walk(result, row) for row in places]
    return [sentence for sentence in sentences if sentence]


def _story(result: RollingResult, row: PlaceStory) -> str:
    eras = result.eras_of(row.location)
    if len(eras) < 2:
        return _one_level(result, row)
    dataset = result.dataset
    subject = formats.subject(dataset, [row.location])
    peak = max(eras, key=lambda era: era.above_chance)
    later = eras[eras.index(peak) :]
    if len(later) == 1:
        return (
            f"{subject} became more predictable around {formats.month(dataset, peak.first_period)}, rising from "
            f"{score(eras[-2].above_chance)} to {score(peak.above_chance)} above chance, its average from then "
            f"until {formats.month(dataset, peak.last_period, closing=True)}."
        )
    moves = [
        f"{'fell' if new.above_chance < old.above_chance else 'rose'} to {_level(new)} around "
        f"{formats.month(dataset, new.first_period)}"
        for old, new in pairwise(later)
    ]
    stood = "scored highest" if peak.above_chance < _NEAR_CHANCE else f"{formats.was(dataset)} most predictable"
    return (
        f"{subject} {stood} {formats.stretch(dataset, peak.first_period, peak.last_period)}, at "
        f"{score(peak.above_chance)} above chance, then {listed(moves)}."
    )


def _earlier_eras(result: RollingResult, row: PlaceStory) -> str:
    """Those that the story, which opens with the highest, passes over."""
    eras = result.eras_of(row.location)
    peak = int(np.argmax([era.above_chance for era in eras])) if eras else 0
    passed_over = eras[: peak - 1 if peak == len(eras) - 1 else peak] if peak else []
    levels = [
        f"{score(era.above_chance)} {formats.stretch(result.dataset, era.first_period, era.last_period)}"
        for era in passed_over
    ]
    return (
        f"Earlier, {formats.inside_sentence(formats.subject(result.dataset, [row.location]))} scored {listed(levels)}."
        if levels
        else ""
    )


def _level(era: Era) -> str:
    return f"near chance ({score(era.above_chance)})" if era.above_chance < _NEAR_CHANCE else score(era.above_chance)


def _one_level(result: RollingResult, row: PlaceStory) -> str:
    dataset = result.dataset
    subject = formats.subject(dataset, [row.location])
    if not row.windows:
        return str(result.settings.no_estimate(dataset, [row.location]))
    if not row.years:
        return f"{subject} cannot be judged: a few windows have a score, but none of the separate yearly ones."
    when = formats.stretch(dataset, row.first_period, row.last_period)
    if not result.settings.shuffles:
        scored = formats.estimate(row.predictability, row.low, row.high, "on average")
        return f"{subject} scored {scored} {when}. Noise scores above zero too: allow shuffles to tell the two apart."
    scored = formats.place_score(row) if row.years == 1 else f"on average {formats.place_score(row)}"
    years = YearlyWindow.of(result.years[result.years["location"] == row.location])
    if 1 < row.years == len(years) <= formats.MOST_YEARS_NAMED:
        when = f"in {formats.years_to(dataset, [year.period for year in years], result.settings.window)}"
        when += " taken together" if min(year.above_chance for year in years) < _NEAR_CHANCE else ""
        scored = f"{listed([score(year.above_chance) for year in years])} above chance"
    more = "slightly more" if row.above_chance < _NEAR_CHANCE else "more"
    verdict = (
        f"{formats.was(dataset)} {more} predictable than chance" if row.beats_chance else "cannot be told from noise"
    )
    caveat = " Long gaps cut into every year, which tends to raise the score." if row.partial else ""
    return f"{subject} {verdict} {when}: {scored}, {p_text(row.p_value)}.{caveat}"


def _whole_series(result: RollingResult, row: PlaceStory) -> str:
    """For expanding windows, whose last is the whole series."""
    dataset = result.dataset
    windows = result.windows[result.windows["location"] == row.location].dropna(subset="entropy")
    if windows.empty:
        return str(result.settings.no_estimate(dataset, [row.location]))
    last = RollingWindow.of(windows.tail(1))[0]
    subject = f"{formats.subject(dataset, [row.location])}, taken whole up to {formats.last_day(dataset, last.period)},"
    if not result.settings.shuffles:
        return f"{subject} scored {score(last.predictability)}. Allow shuffles to compare that with noise."
    clear = last.beats_chance
    verdict = f"{formats.was(dataset)} more predictable than chance" if clear else "cannot be told from noise"
    return f"{subject} {verdict}: {score(last.above_chance)} above chance, {p_text(last.p_value)}."


def _step(result: RollingResult, row: PlaceStory) -> list[str]:
    if np.isnan(row.change_p_value):
        return []
    dataset = result.dataset
    where = f" {formats.in_places([row.location])}" if len(result.places) > 1 else ""
    if abs(row.after - row.before) < SMALLEST_STEP:
        return [f"The score{where} hardly changed: no step between years reaches {SMALLEST_STEP}."]
    move = "fall" if row.after < row.before else "rise"
    date = formats.month(dataset, row.likeliest_date)
    coincidence = formats.coincidence(dataset, row) if move == "fall" or row.change_verdict == "higher" else ""
    if row.change_verdict == "unclear":
        likeliest = f"a {move} around {date}, from {score(row.before)} to {score(row.after)}"
        return [
            f"The likeliest lasting change{where} is {likeliest}, but it is uncertain ({p_text(row.change_p_value)}).",
            coincidence,
        ]
    earliest = formats.month(dataset, row.change_earliest)
    latest = formats.month(dataset, row.change_latest)
    when = f"in {date}" if earliest == latest else f"between {earliest} and {latest}"
    step = f"The largest step{where}" if len(result.eras_of(row.location)) > 2 else f"The {move}{where}"
    before = formats.estimate(row.before, row.before_low, row.before_high, "above chance")
    after = formats.estimate(row.after, row.after_low, row.after_high)
    return [f"{step} came {when}, from {before} to {after}; {p_text(row.change_p_value)}.", coincidence]


def _against_walk(result: RollingResult, row: PlaceStory) -> str:
    if not result.settings.walk or not row.years:
        return ""
    if row.walk_verdict == "higher":
        verdict = "scored clearly above"
    elif row.walk_verdict == "lower":
        verdict = "scored clearly below"
    else:
        verdict = "cannot be told from"
    return (
        f"{formats.subject(result.dataset, [row.location])} {verdict} a random walk, which drifts without seasons "
        f"and scores {score(row.random_walk)}."
    )


def _years_a_window(result: RollingResult) -> int:
    return years_of(result.dataset).spanned_by(result.settings.window)


def earlier_window(result: RollingResult) -> str:
    """What the inspected window is compared with."""
    years = _years_a_window(result)
    if result.settings.window == result.dataset.period.per_year:
        return "the year before"
    return "the same season a year earlier" if years == 1 else f"the same span {years} years earlier"


def inspected_name(result: RollingResult) -> str:
    """Such as "the year to 28 Dec 2002"."""
    window = result.inspected
    period = result.dataset.period
    length = "year" if window.periods == period.per_year else f"window of {period.count(window.periods)}"
    return f"the {length} to {formats.last_day(result.dataset, window.period)}"


def against_last_year(result: RollingResult) -> list[str]:
    window = result.inspected
    if np.isnan(window.above_chance):
        return []
    this = inspected_name(result)
    if len(result.places) > 1:
        this = f"{formats.in_places([window.location])}, {this}"
    earlier = earlier_window(result)
    if np.isnan(window.previous_year):
        return [f"{this} scored {score(window.above_chance)} above chance, and {earlier} has no score."]
    scores = f"{score(window.this_year)} above chance against {score(window.previous_year)}"
    if window.shared_periods is not None:
        scores += f", on the {result.dataset.period.count(window.shared_periods)} that both report"
    tested = "" if np.isnan(window.verdict_p_value) else f" ({p_text(window.verdict_p_value)})"
    if window.verdict != "unclear":
        claim = f"was {window.verdict} to predict than {earlier}"
    elif abs(window.this_year - window.previous_year) < _NEAR_CHANCE:
        claim = f"was about as predictable as {earlier}"
    else:
        direction = "easier" if window.this_year > window.previous_year else "harder"
        claim = f"may have been {direction} to predict than {earlier}, though that is uncertain"
    return [f"{this} {claim}: {scores}{tested}.", _why_the_line_misleads(result)]


def _why_the_line_misleads(result: RollingResult) -> str:
    window = result.inspected
    if window.shared_periods is None:
        return _TOO_LITTLE_SHARED if window.partial or window.previous_partial else ""
    moved = abs(window.this_year - window.above_chance), abs(window.previous_year - window.previous_window)
    if max(moved) < _NEAR_CHANCE:
        return ""
    drawn = score(window.above_chance)
    gap = "a long gap in this one" if window.partial else f"a long gap in {earlier_window(result)}"
    return (
        f"The drawn line ({drawn} against {score(window.previous_window)}) misleads here, because {gap} cuts out part "
        f"of the season: quote {drawn} for this window alone, and {score(window.this_year)} only in the comparison."
    )


def inside_window(result: RollingResult) -> list[tuple[str, str, str]]:
    """Labelled numbers about the inspected window: (label, value, remark)."""
    window = result.inspected
    nouns = result.dataset.period.nouns
    remark = "One long gap makes this window partial" if window.partial else ""
    gaps = (f"{nouns.capitalize()} missing", f"{window.share_missing:.0%}", remark)
    if np.isnan(window.entropy):
        return [("Score", "None", f"{str(window.reason).capitalize()}. Pick another window, or a longer one"), gaps]
    if np.isnan(window.chance):
        scored = ("Predictability", score(window.predictability), "Not compared with chance")
    else:
        verdict = "Clearly more than chance" if window.beats_chance else "Within the range of chance"
        scored = ("Above chance", score(window.above_chance), f"{verdict}, {_unbroken(p_text(window.p_value))}")
    numbers = [
        scored,
        gaps,
        ("Patterns with a tie", f"{window.share_tied:.0%}", f"Of {counted(window.patterns, 'pattern')}"),
    ]
    if not np.isnan(window.js):
        verdict = "Clearly different" if window.patterns_differ else "No clear difference"
        label = f"Patterns against {earlier_window(result)}"
        numbers.append((label, f"{window.js:.3f} bits", f"{verdict}, {_unbroken(p_text(window.js_p_value))}"))
    return numbers


def _unbroken(words: str) -> str:
    return words.replace(" ", "\u00a0")


def inside_heading(result: RollingResult) -> str:
    window = result.inspected
    subject = formats.subject(result.dataset, [window.location])
    return f"{subject}, {formats.day(window.first_period)} to {formats.last_day(result.dataset, window.period)}"


def methods(result: RollingResult) -> str:
    settings = result.settings
    period = result.dataset.period
    windows = "expanded from the first value, starting at" if settings.expanding else "rolled one period at a time over"
    sentences = [
        formats.method_paragraph(settings, period, with_chance=bool(settings.shuffles)),
        f"Windows {windows} {period.count(settings.window)} and are labelled by their last period.",
    ]
    if settings.shuffles:
        sentences.append(f"p-values rank the data among {settings.copies} copies or more.")
    if not settings.expanding:
        sentences.append(formats.years_method(settings.keep_partial))
    if settings.shuffles and not settings.expanding:
        sentences.append(formats.ERAS_METHOD)
        sentences.append("One year was compared with the last by a t test against the spread between years.")
    return " ".join(sentences)
