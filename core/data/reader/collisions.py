"""Rows that compete for one place and period. Identical ones count once, and others are added only on request."""

import re
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...phrases import counted, listed, quoted
from ..calendar import infer_period
from ..periods import DAY, YEAR
from ..totals import is_named_total, sums_among
from . import filters, limits, personal, places, times, words
from .choices import Reading
from .labels import number_of
from .layouts import Layout
from .line_lists import ONE_CASE_A_ROW
from .questions import MOST_ANSWERS, Answer, UnclearError
from .sheet import Sheet

_ROWS_SHOWN = 6
_MOST_RANGES = 200
_FEWEST_COMPARED = 10
_ADD = Answer("Add the counts up", {"add_rows": True})


class Entries(NamedTuple):
    """For each row its key, which stands for a slot and a place, and its values."""

    keys: Ints
    values: Floats
    withheld: Bools  # marked as not known, and so never a zero

    def keep(self, rows: Bools) -> "Entries":
        return Entries(self.keys[rows], self.values[rows], self.withheld[rows])


def one_row_each(layout: Layout, entries: Entries, place: list[int], value: list[int], reading: Reading) -> Entries:
    if np.bincount(entries.keys).max() == 1:
        return entries
    if not reading.choices.add_rows:
        first = layout.sheet.first_of_its_kind()
        if not first.all():
            reading.notes.append(f"Left out {counted((~first).sum(), 'exact repeat')} of an earlier row.")
            return one_row_each(layout.keep(first), entries.keep(first), place, value, reading)
    may_add = reading.choices.add_rows or _are_days_of_a_period(layout.sheet, layout.time, entries.keys, reading)
    if not may_add or reading.choices.measure == "rates":
        raise _which_rows(layout, entries, place, value, reading)
    labels = [column for column in layout.columns.labels if column not in place]
    telling = layout.sheet.telling_apart(entries.keys, labels)
    return _added(_without_totals(layout.sheet, entries, telling, reading), reading)


def _are_days_of_a_period(sheet: Sheet, time: list[int], keys: Ints, reading: Reading) -> bool:
    """Where absent days are zeros, the days that are there add up to their week or month."""
    if not time or reading.choices.absent != "zero" or sheet.told_apart(time, keys) < len(sheet):
        return False
    return infer_period(times.row_times(sheet, time, reading.aside()).dates.dropna()) == DAY


def _which_rows(layout: Layout, entries: Entries, place: list[int], value: list[int], reading: Reading) -> UnclearError:
    sheet = layout.sheet
    keys = entries.keys
    used = {*layout.time, *place, *value}
    telling = sheet.telling_apart(keys, [column for column in layout.columns.labels if column not in used])
    telling = telling or sheet.telling_apart(keys, [column for column in sheet.describing if column not in used])
    kinds = [column for column in telling if _holds_kinds(sheet, column, reading)]
    mixes_measures = any(places.holds_measures(sheet, column) for column in telling)
    is_wide = layout.dates_in_rows and len(value) > 1

    answers = _filters(sheet, kinds, reading) if kinds else []
    wider = [column for column in place if sheet.variety(column) > 1]
    if kinds and kinds == telling and not (mixes_measures or is_wide or reading.one_series):
        label = f"One series for each {listed(sheet.names_of(wider + kinds))}"
        answers.append(places.as_places(sheet, wider + kinds)._replace(label=label))
    if (len(telling) > 1 or is_wide) and not reading.one_series:
        for column in places.could_be_places(sheet, kinds, rows_are_people=False):
            label = f"“{sheet.names[column]}” names the place"
            answers.append(places.as_places(sheet, [*wider, column])._replace(label=label))
    answers = [*_finer_times(layout, [*telling, *value] if is_wide else telling), *answers]
    if reading.choices.measure == "counts" and not mixes_measures and not _overlap(sheet, entries, telling, reading):
        answers.append(_ADD)
    if layout.dates_in_rows and not is_wide and not (kinds and sheet.is_named(value[0], words.PLAINLY_A_VALUE)):
        answers.append(ONE_CASE_A_ROW)

    rivals = sheet.lines[keys == keys[np.bincount(keys)[keys] > 1][0]][:_ROWS_SHOWN].tolist()
    sentences = [f"Several rows give the same place and period, such as rows {rivals[0]:,} and {rivals[1]:,}."]
    if reading.choices.measure == "rates":
        sentences.append("These values are rates, which are never added.")
    sentences.append(f"They differ in {quoted(sheet.names_of(telling)) or 'their dates or values only'}.")
    if kinds:
        sentences.append("Which are wanted?")
    return UnclearError(" ".join(sentences), "where" if kinds else "", answers, sheet.names_of(telling), rivals)


def _finer_times(layout: Layout, columns: list[int]) -> list[Answer]:
    """Beside years, numbers from 1 to 12 or to 53 may be months or weeks, in whatever language they are headed."""
    sheet = layout.sheet
    if layout.line.period != YEAR or len(layout.time) != 1:
        return []
    answers = []
    for column in columns[:MOST_ANSWERS]:
        parts = sorted(number_of(text) for text in sheet.distinct(column, 60))
        if 12 <= len(parts) <= 53 and parts == list(range(1, len(parts) + 1)):
            label = f"“{sheet.names[column]}” is the {'week' if max(parts) > 12 else 'month'}"
            answers.append(Answer(label, {"time": sheet.names_of([*layout.time, column])}))
    return answers


def _holds_kinds(sheet: Sheet, column: int, reading: Reading) -> bool:
    repeats = sheet.variety(column) <= max(len(sheet) / 2, 10)
    return repeats and not personal.filter_is_personal(sheet, column, [], reading)


def _filters(sheet: Sheet, kinds: list[int], reading: Reading) -> list[Answer]:
    """Each combination that the file holds, or if those are many, each value of the first column. Totals lead."""
    if sheet.told_apart(kinds) > MOST_ANSWERS:
        kinds = [min(kinds, key=sheet.variety)]
    combinations = sorted(sheet.joined(kinds)[1], key=lambda texts: -sum(map(is_named_total, texts)))
    names = sheet.names_of(kinds)
    return [filters.keeping(list(zip(names, texts, strict=True)), reading) for texts in combinations[:MOST_ANSWERS]]


def _overlap(sheet: Sheet, entries: Entries, telling: list[int], reading: Reading) -> bool:
    try:
        return len(_without_totals(sheet, entries, telling, reading.aside()).keys) < len(sheet)
    except UnclearError:
        return True


def _without_totals(sheet: Sheet, entries: Entries, telling: list[int], reading: Reading) -> Entries:
    for column in telling:
        others = sheet.groups([other for other in telling if other != column], entries.keys)
        kept = ~_totals_beside_their_parts(sheet, column, others, entries.values, reading)
        sheet = sheet.keep(kept)
        entries = entries.keep(kept)
    return entries


def _added(entries: Entries, reading: Reading) -> Entries:
    blanks_are_zeros = reading.choices.absent == "zero"
    sums = pd.DataFrame(entries.values).groupby(entries.keys).sum(min_count=1, skipna=blanks_are_zeros)
    withheld = pd.DataFrame(entries.withheld).groupby(entries.keys).any().to_numpy()
    reading.notes.append(f"Added {len(entries.keys):,} rows into {len(sums):,}. A sum with a missing part is missing.")
    return Entries(sums.index.to_numpy(), np.where(withheld, np.nan, sums.to_numpy()), withheld)


def _totals_beside_their_parts(sheet: Sheet, column: int, groups: Ints, values: Floats, reading: Reading) -> Bools:
    """The rows that sum others of their group. Rows of one group differ only in `column`."""
    kinds = sheet.groups([column])
    labels = sheet.labels(column)
    is_total = _covers_others(sheet, column)
    is_sum = np.zeros(len(labels), bool)
    if len(labels) * (groups.max() + 1) * values.shape[1] <= limits.MAX_VALUES:
        by_kind = np.full((len(labels), groups.max() + 1, values.shape[1]), np.nan)
        by_kind[kinds, groups] = values
        series = by_kind.reshape(len(labels), -1)
        is_sum = np.isin(labels, list(sums_among(series, labels)))
        if not (is_total | is_sum).any() and not all(map(_range_of, labels)):
            is_total = _just_above_the_rest(series)
    doubtful = is_total & ~is_sum
    is_total |= is_sum
    has_parts = np.bincount(groups, ~is_total[kinds]) > 0
    redundant = np.asarray(is_total[kinds] & has_parts[groups])
    name = sheet.names[column]
    totals = [label for label, found in zip(labels, is_total, strict=True) if found]
    totals_overlap = (np.bincount(groups, is_total[kinds] & ~redundant) > 1).any()
    if totals_overlap or not _parts_add_up(values, groups, doubtful[kinds] & redundant, ~is_total[kinds]):
        raise UnclearError(
            f"Adding the rows could count cases twice: under “{name}”, {quoted(totals)} overlaps other rows. "
            "Keep only rows that do not overlap.",
            "where",
            [filters.keeping([(name, label)], reading) for label in [*dict.fromkeys(totals + labels)][:MOST_ANSWERS]],
            [name],
        )
    if redundant.any():
        reading.notes.append(f"{quoted(totals)} under “{name}” sums other rows, so it was not added to them.")
    return redundant


def _covers_others(sheet: Sheet, column: int) -> Bools:
    """For each label, whether it says so: a total, ages that reach into others, a final count beside a first one."""
    labels = sheet.labels(column)
    covers = np.array([is_named_total(label) for label in labels])
    if sheet.is_named(column, words.PLACE):  # All Saints is a parish
        return covers
    covers |= [bool(re.search(words.COVERING, label.lower())) for label in labels]
    if any(re.search(words.COURSE, label.lower()) for label in labels):  # those in hospital are among the confirmed
        covers |= [bool(re.search(f"{words.A_CASE}|{words.COUNT}", label.lower())) for label in labels]
    ranges = {number: ages for number, label in enumerate(labels[:_MOST_RANGES]) if (ages := _range_of(label))}
    for (wider, (low, high)), (_, (other_low, other_high)) in permutations(ranges.items(), 2):
        covers[wider] |= low <= other_low < high and (other_low > low or other_high < high)
    return covers


def _range_of(label: str) -> tuple[int, float] | None:
    """Of years, such as 5-17 or 65+."""
    found = re.fullmatch(r"(\d{1,3}) ?(?:(?:-|–|to) ?(\d{1,3})|\+)(?: ?y\w*)?", label.lower())
    return (int(found[1]), float(found[2] or "inf")) if found else None


def _just_above_the_rest(series: Floats) -> Bools:
    """A total that includes cases of no known group is always a little more than the sum of the others."""
    rest = np.nansum(series, axis=0) - series
    compared = ~np.isnan(series) & (rest > 0)
    just_above = compared & (series >= rest) & (series <= 1.2 * rest + 1)
    is_usual = just_above.sum(axis=1) >= np.maximum(0.9 * compared.sum(axis=1), _FEWEST_COMPARED)
    return np.asarray(is_usual & (len(series) > 2))


def _parts_add_up(values: Floats, groups: Ints, is_total: Bools, is_part: Bools) -> bool:
    if not is_total.any():
        return True
    totals = pd.DataFrame(values[is_total]).groupby(groups[is_total]).max()
    sums = pd.DataFrame(values[is_part]).groupby(groups[is_part]).sum(skipna=False).loc[totals.index]
    compared = (totals.notna() & sums.notna()).to_numpy()
    agrees = np.isclose(sums, totals, rtol=0.01)
    return bool(compared.any() and agrees[compared].mean() >= 0.9)
