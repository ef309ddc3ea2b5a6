"""Predictability through time, in words."""

import numpy as np
import pandas as pd

from ...inference.changes import FEWEST_YEARS
from ...inference.estimates import FEWEST_EARLIER_YEARS, MOST_EARLIER_YEARS
from ...phrases import counted
from .. import formats
from ..formats import p_text, score
from .result import PlaceStory, RollingResult, RollingWindow


def findings(result: RollingResult) -> list[str]:
    places = result.drawn_places
    verdict = _whole_series if result.settings.expanding else _verdict
    sentences = [verdict(result, row) for row in places]
    if len(result.places) > len(places):
        sentences.append(f"Only the first {len(places)} places are drawn. The table of windows holds them all.")
    if result.settings.expanding:
        return sentences
    for row in places:
        sentences += [_change(result, row), _against_walk(result, row)]
    sentences += [_too_short_to_date(result), against_last_year(result)]
    return [sentence for sentence in sentences if sentence]


def _verdict(result: RollingResult, row: PlaceStory) -> str:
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
    caveat = " Long gaps cut into every year, which tends to raise the score." if row.partial else ""
    if row.beats_chance:
        verdict = f"{formats.was(dataset)} more predictable than chance"
        if row.low <= 0:
            caveat += f" With {counted(row.years, 'well-reported year')}, the long-run average could still be zero."
    else:
        verdict = "cannot be told from noise"
    average = "on average " if row.years > 1 else ""
    return f"{subject} {verdict} {when}: {average}{formats.place_score(row)}, {p_text(row.p_value)}.{caveat}"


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


def _too_short_to_date(result: RollingResult) -> str:
    if not result.settings.shuffles:
        return ""
    places = [row.location for row in result.drawn_places if row.years and np.isnan(row.change_p_value)]
    if not places:
        return ""
    needed = 2 * FEWEST_YEARS * _years_a_window(result)
    return (
        f"{formats.subject(result.dataset, places)} {formats.has(result.dataset)} too few well-reported years to tell "
        f"whether the score changed: {needed} are needed."
    )


def _change(result: RollingResult, row: PlaceStory) -> str:
    if not result.settings.shuffles or not row.years or np.isnan(row.change_p_value):
        return ""
    dataset = result.dataset
    subject = formats.subject(dataset, [row.location])
    if pd.isna(row.change_date):
        found = "stands out from the drift between years" if not row.change_is_clear else "is large enough to matter"
        return (
            f"For {formats.inside_sentence(subject)}, no lasting change at one date {found} "
            f"({p_text(row.change_p_value)})."
        )
    date, earliest, latest = (
        formats.month(dataset, getattr(row, f"change_{name}")) for name in ("date", "earliest", "latest")
    )
    when = f"in {date}" if earliest == latest else f"around {date} (between {earliest} and {latest})"
    return (
        f"{subject} became {'less' if row.after < row.before else 'more'} predictable {when}: from "
        f"{formats.estimate(row.before, row.before_low, row.before_high, 'above chance')} to "
        f"{formats.estimate(row.after, row.after_low, row.after_high)}, "
        f"{p_text(row.change_p_value)}."
    )


def _against_walk(result: RollingResult, row: PlaceStory) -> str:
    if not result.settings.walk or not row.years:
        return ""
    if np.isnan(row.low):
        verdict = f"{formats.has(result.dataset)} too few years to compare with"
    elif row.walk_verdict == "higher":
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
    return -(-result.settings.window // result.dataset.period.per_year)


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


def against_last_year(result: RollingResult) -> str:
    window = result.inspected
    if np.isnan(window.above_chance):
        return ""
    subject = formats.inside_sentence(formats.subject(result.dataset, [window.location]))
    this = inspected_name(result)
    earlier = earlier_window(result)
    if np.isnan(window.previous_year):
        return f"For {subject}, {this} cannot be compared with {earlier}: too little of that is reported."
    scores = f"{score(window.this_year)} above chance against {score(window.previous_year)}"
    if window.shared_periods is not None:
        shared = result.dataset.period.count(window.shared_periods)
        scores += f", on the {shared} that both report (whole windows score differently)"
    if np.isnan(window.verdict_p_value):
        return (
            f"For {subject}, there are too few years to tell whether {this} was easier or harder to predict than "
            f"{earlier}: {scores}. That takes {FEWEST_EARLIER_YEARS} well-reported windows among the "
            f"{MOST_EARLIER_YEARS} before it, and there {'is' if window.earlier_years == 1 else 'are'} "
            f"{window.earlier_years}."
        )
    verdict = "not clearly easier or harder" if window.verdict == "unclear" else window.verdict
    return f"For {subject}, {this} was {verdict} to predict than {earlier}: {scores}, {p_text(window.verdict_p_value)}."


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
        sentences.append(formats.CHANGE_METHOD)
        sentences.append("One year was compared with the last by a t test against the spread of the earlier years.")
    return " ".join(sentences)
