"""The briefing, in words: its opening sentences, and the cells of each signal's row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.published.sources import BUILTIN
from ...entropy.method import Method
from ...forecast.trend import FALSE_ALARMS, JOINT_FALSE_ALARMS, SPANS
from ...phrases import counted, listed
from .. import as_known, formats
from ..horizon import words as horizon
from ..outlook import words as outlook
from .result import QUOTED_LEADS, BriefingResult, Signal, moving

_DAYS_A_YEAR = 365
_MOST_NAMED = 2  # signals
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_RANKS = ("Highest", "2nd highest", "3rd highest", "4th highest")
_COURSE = {"above": "growth", "below": "decline"}


def place(result: BriefingResult) -> str:
    """As the data spell it."""
    asked = result.settings.location[0]
    spellings = (name for name in result.signals["location"] if name.casefold() == asked.strip().casefold())
    return next(spellings, asked)


def in_place(result: BriefingResult) -> str:
    """Such as " in Ohio". Empty if the data name no place."""
    name = place(result)
    first = result.dataset
    return formats.subject(first, [name]).removeprefix(first.title)


def as_of(result: BriefingResult) -> str:
    return formats.day(pd.Timestamp(str(result.settings.as_of)))


def heading(result: BriefingResult) -> str:
    return f"{place(result)}: briefing of {as_of(result)}" if in_place(result) else f"Briefing of {as_of(result)}"


def findings(result: BriefingResult) -> list[str]:
    """What is happening, what is likely next, and how far to trust that. Notes on the data follow."""
    rows = Signal.of(result.signals)
    lead = result.lead
    old = _old(result, rows)
    sentences = [old] if lead.old else [f"{_happening(result)} {_since_last(result)}".strip()]
    sentences += [_next(result, lead), _trust(result, lead), "" if lead.old else old]
    if late := [row for row in rows if row.incomplete]:
        sentences.append(f"The last value of {_titles(late)} is probably incomplete, and is left out.")
    sentences += as_known.sentences(result.datasets, result.settings.place_in)
    unavailable = set(result.question.left_out.values()) - {as_known.NOTHING_YET}
    if unavailable and all(dataset.name in BUILTIN for dataset in result.datasets):
        sentences.append("Only built-in data are shown, because no others could be had.")
    sentences += [f"{title} is left out: {reason}." for title, reason in result.absent.items()]
    return [sentence for sentence in sentences if sentence]


def _titles(rows: Sequence[Signal]) -> str:
    return listed([formats.inside_sentence(row.data) for row in rows])


def _several(rows: Sequence[Signal], noun: str = "signal") -> str:
    """In words, as it may open a sentence."""
    return f"{_NUMBERS[len(rows) - 1]} {noun}{'s' * (len(rows) > 1)}"


def _are(result: BriefingResult, rows: Sequence[Signal], noun: str = "signal") -> str:
    """Such as "measles is" or "three signals are"."""
    verb = "are" if len(rows) > 1 else outlook.is_or_are(result.dataset_titled(rows[0].data))
    return f"{_titles(rows) if len(rows) <= _MOST_NAMED else _several(rows, noun)} {verb}"


def _happening(result: BriefingResult) -> str:
    lead = result.lead
    dataset = result.dataset_titled(lead.data)
    changing = moving(result.signals)
    if not changing:
        return _quiet(result)
    beyond = f", and far {lead.outside} the record" if lead.outside else ""
    subject = f"{lead.data}{in_place(result)} {outlook.is_or_are(dataset)}"
    sentences = [f"{subject} {lead.trend} by about {_rate(lead, dataset)}{beyond}."]
    # The others that are new get their own sentence, unless all are.
    named = [row for row in changing if row.trend == row.trend_before] or changing
    alike = [row for row in named if row.trend == lead.trend and row.data != lead.data]
    opposite = [row for row in named if row.trend != lead.trend]
    clauses = [f"{_are(result, alike, 'other signal')} {lead.trend} too"] if alike else []
    clauses += [f"{_are(result, opposite)} {opposite[0].trend}"] if opposite else []
    if clauses:
        sentences.append(f"{formats.capitalised(', while '.join(clauses))}.")
    return " ".join(sentences)


def _quiet(result: BriefingResult) -> str:
    rows = Signal.of(result.signals[~result.signals["old"]])
    if beyond := [row for row in rows if row.outside == "above"]:
        return f"{_are(result, beyond)} far above the record{in_place(result)}, with no firm trend."
    if all(row.trend == "steady" for row in rows):
        return f"{_are(result, rows)} steady{in_place(result)}."
    moved = [row for row in rows if row.trend in ("rising", "falling")]
    by_chance = f" The movement in {_several(moved)} below could be chance." if moved else ""
    subject = _titles(rows) if len(rows) <= _MOST_NAMED else f"the {_several(rows)}"
    return f"There is no firm trend in {subject}{in_place(result)}.{by_chance}"


def _since_last(result: BriefingResult) -> str:
    changing = moving(result.signals)
    new = [row for row in changing if row.trend != row.trend_before]
    risen = [row for row in moving(result.signals, "trend_before") if row.trend_before == "rising"]
    stalled = [row for row in risen if row.trend in ("steady", "unclear")]
    noun = result.dataset_titled(result.lead.data).period.noun
    if len(new) == len(changing) and not stalled:
        return f"This is new this {noun}." if new else ""
    changes = {trend: [row for row in new if row.trend == trend] for trend in ("rising", "falling")}
    changes["no longer clearly rising"] = stalled
    clauses = [f"{_are(result, alike)} {change}" for change, alike in changes.items() if alike]
    return f"New this {noun}: {'; '.join(clauses)}." if clauses else f"This continues from last {noun}."


def _next(result: BriefingResult, row: Signal) -> str:
    dataset = result.dataset_titled(row.data)
    if row.old or row.mostly_zero or pd.isna(row.low_2):
        return ""
    near, far = (f"{span} in {when}" for when, span in likely(row, dataset))
    return (
        f"From {level(row.level, dataset)} in the {dataset.period.noun} to {formats.day(row.level_day)}, "
        f"{_are(result, [row])} likely to be {near} and {far}."
    )


def _trust(result: BriefingResult, row: Signal) -> str:
    if not _next(result, row):
        return ""
    if row.outside:
        return f"The past is a poor guide here, and further {_COURSE[row.outside]} cannot be ruled out."
    if pd.isna(row.held):
        return "The record is too short to check how often such ranges hold."
    in_season = "" if pd.isna(row.held_in_season) else f", and {row.held_in_season:.0%} at this time of year"
    wider = " Allow for a wider range." if _holds_too_rarely(row) else ""
    return f"Such ranges have held {row.held:.0%} of the time{in_season}.{wider}"


def _holds_too_rarely(row: Signal) -> bool:
    return bool(np.fmin(row.held, row.held_in_season) < outlook.TOO_RARELY)


def _old(result: BriefingResult, rows: Sequence[Signal]) -> str:
    old = [row for row in rows if row.old]
    if not old:
        return ""
    which = f"All {_several(rows)}" if 2 < len(old) == len(rows) else f"The data on {_titles(old)}"
    first = min(row.last_day for row in old)
    last = max(row.last_day for row in old)
    when = f"on {formats.day(last)}" if first == last else f"between {formats.day(first)} and {formats.day(last)}"
    return f"{which}{in_place(result)} are old: they end {when}."


def level(value: float, dataset: Dataset) -> str:
    """A reported value. Shares are written as percentages."""
    if formats.is_share(dataset):
        return f"{100 * value:.3g}%"
    written = f"{value:,.0f}" if abs(value) >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")
    return written.replace("-", "−")


def percent(change: float) -> str:
    """The size of a change, no more exactly than it is known."""
    size = 100 * abs(change)
    return f"{size if size < 15 else 5 * round(size / 5):,.0f}%"


def _rate(row: Signal, dataset: Dataset) -> str:
    return f"{percent(row.change)} a {dataset.period.noun}"


def when(row: Signal, dataset: Dataset) -> str:
    """The unit and the period of its level. The briefing's own date gives the year."""
    day = formats.day(row.level_day)
    period = f"{dataset.period.noun} to {day if row.old else day.rpartition(' ')[0]}"
    is_named = row.unit.casefold() in ("", "value", row.data.casefold())
    return formats.capitalised(period if is_named else f"{row.unit}, {period}")


def direction(row: Signal, dataset: Dataset) -> str:
    if row.trend in ("rising", "falling"):
        return f"{row.trend.capitalize()} {_rate(row, dataset)}"
    return "Steady" if row.trend == "steady" else "No clear trend"


def standing(row: Signal, dataset: Dataset) -> list[str]:
    """Its level against the same time of earlier years, and against their peak."""
    said = []
    if row.years_higher or row.years_lower:
        rank = _RANKS[row.years_higher] if row.years_lower else "Lowest"
        said.append(f"{rank} of {row.years_compared + 1} years at this time")
    elif row.years_compared:
        said.append("As in earlier years at this time")
    if pd.notna(row.share_of_peak):
        share = row.share_of_peak
        size = "Under 1% of" if share < 0.01 else f"{share:.0%} of" if share <= 1 else f"{share:,.2g} times"
        said.append(f"{size} the {row.peak_day:%b %Y} peak ({level(row.peak, dataset)})")
    return said


def likely(row: Signal, dataset: Dataset) -> list[tuple[str, str]]:
    """Such as ("two weeks", "300 to 900"), for each quoted lead. Empty without an outlook."""
    ranges = {lead: (getattr(row, f"low_{lead}"), getattr(row, f"high_{lead}")) for lead in QUOTED_LEADS}
    return [
        (outlook.periods(dataset.period, lead), " to ".join(dict.fromkeys(outlook.ends(low, high, dataset))))
        for lead, (low, high) in ranges.items()
        if pd.notna(low)
    ]


def reach(row: Signal, dataset: Dataset) -> str:
    """The horizon, or why there is none to quote."""
    if row.mostly_zero:
        return "Nearly all zeros: little to forecast"
    if pd.isna(row.horizon):
        return "Too few reports to rate" if pd.notna(row.longest_tried) else row.no_horizon.removesuffix(".")
    if horizon.helps(row):
        return f"Useful for {horizon.horizon_length(row, dataset.period)}"
    return "The usual level may be as good a guide"


def warnings(row: Signal, dataset: Dataset) -> list[str]:
    """Those of How far ahead, in brief, and the age of old data."""
    days = row.age_days
    age = counted(days, "day") if days < 2 * _DAYS_A_YEAR else counted(days // _DAYS_A_YEAR, "year")
    value = "value" if pd.isna(row.latest) else level(row.latest, dataset)
    applies = {
        f"The data are {age} old": row.old,
        f"The {value} of {formats.day(row.last_day)} is probably incomplete, and left out": row.incomplete,
        f"Far {row.outside} its record: the past is a poor guide": row.outside,
        "The record is short": row.short,
        "Allow for a wider range": _holds_too_rarely(row) and not (row.outside or row.mostly_zero),
    }
    return [warning for warning, is_true in applies.items() if is_true]


def methods(result: BriefingResult) -> str:
    spans = listed([str(span) for span in SPANS])
    return (
        f"A trend is the least-squares slope of the log values over the shortest of the last {spans} periods in which "
        f"a t test found one at {FALSE_ALARMS:.0%}, allowing for that choice. Noise was measured by second "
        "differences at similar levels. A fall had to show with the last value raised for late reports. The headline "
        f"names trends only if the signals together passed Simes’s test at {JOINT_FALSE_ALARMS:.0%}. "
        f"{horizon.HORIZON_METHOD} {formats.method_paragraph(Method(seed=result.settings.seed), result.dataset.period)}"
    )
