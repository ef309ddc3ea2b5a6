"""The briefing, in words: its opening sentences, and the cells of each signal's row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.periods import Period
from ...data.published.sources import BUILTIN
from ...entropy.method import Method
from ...phrases import counted, listed
from .. import as_known, formats
from ..formats import p_text, score
from ..horizon import words as horizon
from .result import BriefingResult, Signal

_DAYS_A_YEAR = 365


class Cell(NamedTuple):
    value: str
    remarks: list[str]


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
    rows = Signal.of(result.signals)
    sentences = [_horizons(result, rows), *(_change(result, row) for row in rows), _old(result, rows), horizon.CAVEAT]
    sentences += as_known.sentences(result.datasets, result.settings.place_in)
    unavailable = set(result.question.left_out.values()) - {as_known.NOTHING_YET}
    if unavailable and all(dataset.name in BUILTIN for dataset in result.datasets):
        sentences.append("Only built-in data are shown, because no others could be had.")
    sentences += [f"{title} is left out: {reason}." for title, reason in result.absent.items()]
    return [sentence for sentence in sentences if sentence]


def _titles(rows: Sequence[Signal]) -> str:
    return listed([formats.inside_sentence(row.data) for row in rows])


def _horizons(result: BriefingResult, rows: Sequence[Signal]) -> str:
    known = [row for row in rows if pd.notna(row.horizon)]
    if not known:
        return f"These data cannot say how far ahead {_titles(rows)}{in_place(result)} can be forecast."
    helped = [row for row in known if horizon.helps(row)]
    among_zeros = [row for row in known if row.mostly_zero]
    not_helped = [row for row in known if not (row.mostly_zero or horizon.helps(row))]
    unknown = [row for row in rows if pd.isna(row.horizon)]
    place = "" if helped else in_place(result)  # otherwise the first sentence has named it
    sentences = [_helped(result, helped, len(rows))] if helped else []
    if not_helped:
        opening = "They do not clearly help for" if helped else "Recent data do not clearly help to forecast"
        sentences.append(f"{opening} {_titles(not_helped)}{place}.")
    if among_zeros:
        sentences.append(f"There is little to forecast for {_titles(among_zeros)}{place}: values are nearly all zero.")
    if unknown:
        sentences.append(f"There is no horizon for {_titles(unknown)}.")
    return " ".join(sentences)


def _helped(result: BriefingResult, rows: Sequence[Signal], signals: int) -> str:
    def period(row: Signal) -> Period:
        return result.dataset_titled(row.data).period

    def length(row: Signal) -> str:
        return horizon.horizon_length(row, period(row))

    ordered = sorted(rows, key=lambda row: row.horizon / period(row).per_year)
    shortest = ordered[0]
    longest = ordered[-1]
    # Quoted alone, a horizon from old data would pass for today's.
    last_day = formats.day(max(row.last_day for row in rows))
    dated = f", on data to {last_day}" if all(row.old for row in rows) else ""
    if length(shortest) == length(longest):
        subject = f"{_titles(rows)}{in_place(result)}"
        return f"Recent data help to forecast {subject} up to about {length(longest)} ahead{dated}."
    share = f"{len(rows)} of {signals}" if len(rows) < signals else "both" if signals == 2 else f"all {signals}"
    return (
        f"Recent data help to forecast {share} signals{in_place(result)}, from about {length(shortest)} ahead for "
        f"{_titles([shortest])} to about {length(longest)} for {_titles([longest])}{dated}."
    )


def _change(result: BriefingResult, row: Signal) -> str:
    if row.verdict not in ("easier", "harder"):
        return ""
    dataset = result.dataset_titled(row.data)
    subject = formats.inside_sentence(formats.subject(dataset, [row.location]))
    shared = f" on the {dataset.period.count(row.shared_periods)} that both report" if row.shared_periods > 0 else ""
    return (
        f"For {subject}, the {_window_name(dataset)} to {formats.day(row.window_end)} was {row.verdict} to "
        f"predict than the one before: {score(row.this_year)} above chance against "
        f"{score(row.previous_year)}{shared}, {p_text(row.verdict_p_value)}."
    )


def _window_name(dataset: Dataset) -> str:
    years = dataset.period.default_window // dataset.period.per_year
    return "year" if years == 1 else f"{years}-year span"


def _old(result: BriefingResult, rows: Sequence[Signal]) -> str:
    old = [row for row in rows if row.old]
    if not old:
        return ""
    which = f"All {len(rows)} signals" if 2 < len(old) == len(rows) else f"The data on {_titles(old)}"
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


def age(row: Signal) -> str:
    days = row.age_days
    return counted(days, "day") if days < 2 * _DAYS_A_YEAR else counted(days // _DAYS_A_YEAR, "year")


def latest_cell(row: Signal, dataset: Dataset) -> Cell:
    value = "Withheld" if pd.isna(row.latest) else level(row.latest, dataset)
    remarks = [f"{dataset.period.noun.capitalize()} to {formats.day(row.last_day)}"]
    return Cell(value, [*remarks, "Provisional"] if row.provisional else remarks)


def predictability_cell(row: Signal, dataset: Dataset) -> Cell:
    if pd.isna(row.above_chance):
        return Cell("–", [row.no_predictability])
    remarks = []
    if row.window_end != row.last_day:
        remarks.append(f"{_window_name(dataset).capitalize()} to {formats.day(row.window_end)}")
    if pd.notna(row.chance_band):
        remarks.append(f"Noise stays under {score(row.chance_band)}")
    if row.partial:
        remarks.append("A long gap tends to raise it")
    remarks += [_against_earlier(row, dataset), _verdict(row, dataset)]
    return Cell(score(row.above_chance), [remark for remark in remarks if remark])


def _against_earlier(row: Signal, dataset: Dataset) -> str:
    """With long gaps the years are scored on the periods that they share, so the range is no match for the value."""
    if not row.earlier_years >= 1:
        return ""
    window = _window_name(dataset)
    if row.earlier_years == 1:
        earlier = f"{score(row.previous_year)} the {window} before"
    else:
        usual = formats.interval(row.usual_low, row.usual_high)
        earlier = f"{usual} in {counted(row.earlier_years, f'earlier {window}')}"
    if pd.isna(row.shared_periods):
        return f"Was {earlier}"
    return f"On {dataset.period.count(row.shared_periods)} in common, {score(row.this_year)} against {earlier}"


def _verdict(row: Signal, dataset: Dataset) -> str:
    window = _window_name(dataset)
    if pd.isna(row.previous_year):
        return f"No earlier {window} to compare with"
    if pd.isna(row.verdict_p_value):
        return f"A verdict needs more {window}s"
    verdict = "No clear change from" if row.verdict == "unclear" else f"{row.verdict.capitalize()} than"
    return f"{verdict} the {window} before ({p_text(row.verdict_p_value)})"


def horizon_cell(row: Signal, dataset: Dataset) -> Cell:
    if pd.isna(row.horizon):
        return Cell("–", [row.no_horizon])
    if row.mostly_zero:
        return Cell("–", [horizon.remark(row)])
    remarks = [] if row.horizon_low == row.horizon_high else [f"Likely {horizon.horizon_range(row)}"]
    if reason := horizon.remark(row):
        remarks.append(reason)
    return Cell(horizon.horizon_length(row, dataset.period), remarks)


def miss_cell(row: Signal, dataset: Dataset, lead: int) -> Cell:
    miss = getattr(row, f"miss_{lead}")
    return Cell("–", []) if pd.isna(miss) else Cell(f"×{horizon.factor(miss)}", [dataset.period.count(lead)])


def methods(result: BriefingResult) -> str:
    return (
        f"{formats.method_paragraph(Method(seed=result.settings.seed), result.dataset.period)} The latest window was "
        "compared with the one before by a t test against the spread of the earlier ones, each signal on its own. The "
        f"usual range runs from the lowest of those to the highest. {horizon.HORIZON_METHOD}"
    )
