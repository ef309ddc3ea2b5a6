"""From a table of counts or rates, in any layout, to periods by places."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from ..dataset import Dataset, Measure, measure_of
from ..summing import to_region
from . import collisions, filters, gaps, limits, numbers, personal, places, running_totals, values, versions, words
from .choices import Reading
from .collisions import Entries
from .layouts import Layout
from .questions import MOST_ANSWERS, UnclearError


def gather(layout: Layout, reading: Reading) -> Dataset:
    layout, place = _with_places(layout, reading)
    sheet = layout.sheet
    where, names = places.row_places(sheet, place, reading)
    value = _value_columns(layout, where, bool(place), reading)
    is_wide = layout.dates_in_rows and (len(value) > 1 or not place)
    series = names if place else ["All"]
    if is_wide:
        series = sheet.names_of(value)
    if is_wide and personal.are_mostly_details(series):
        raise InputError("Columns are named after addresses or the like, which are never kept. Give them other names.")
    limits.check_table(len(layout.line.starts), len(series), reading)

    entries = _entries(layout, layout.slots * len(names) + where, value, reading)
    entries = collisions.one_row_each(layout, entries, place, value, reading)
    slots, where = np.divmod(entries.keys, len(names))
    periods = layout.line.position[slots]
    columns = np.arange(len(value))[None] if is_wide else where[:, None]
    # The extra row takes the cells that belong nowhere.
    cells = np.full((len(layout.line.starts) + 1, len(series)), np.nan)
    withheld = np.zeros(cells.shape, bool)
    cells[periods, columns] = entries.values
    withheld[periods, columns] = entries.withheld
    table = pd.DataFrame(cells[:-1], layout.line.starts, pd.Index(series))
    table = _finished(table, withheld[:-1], layout, value, reading)

    measure: Measure = "rates" if reading.choices.measure == "rates" else "counts"
    unit = reading.choices.value[0] if len(reading.choices.value) == 1 else {"counts": "Cases"}.get(measure, "Rate")
    dataset = Dataset(table=table, period=layout.line.period, measure=measure, unit=unit, private=True)
    if dataset.totals:
        reading.notes.append(f"Totals of other places stay out of sums and pooled results: {quoted(dataset.totals)}.")
    return _as_one_series(dataset, sheet.names_of(place), reading) if reading.one_series else dataset


def _with_places(layout: Layout, reading: Reading) -> tuple[Layout, list[int]]:
    """The place columns, and the layout with only the latest version of each value."""
    sheet = layout.sheet
    labels, _, version = layout.columns
    slots = layout.slots if version is None else sheet.groups([version], layout.slots)
    place = places.of_values(sheet, labels, slots, reading)
    places.check_filled_down(sheet, place)
    if version is not None:
        # Age groups and the like have versions of their own.
        kinds = sheet.telling_apart(sheet.groups(place, slots), labels)
        layout = layout.keep(versions.latest(sheet, version, sheet.groups([*place, *kinds], layout.slots), reading))
    periods = len(pd.unique(layout.slots))
    thin = [column for column in place if personal.may_hold_strays(layout.sheet, column, periods)]
    return replace(layout, sheet=personal.without_strays(layout.sheet, layout.sheet, thin, reading)), place


def _value_columns(layout: Layout, where: Ints, has_place_column: bool, reading: Reading) -> list[int]:
    sheet = layout.sheet
    if not layout.dates_in_rows:
        return layout.columns.measures
    value = values.choose(sheet, layout.columns.measures, where, has_place_column, reading)
    if len(value) == 1:
        reading.settle(value=sheet.names[value[0]])
    elif not reading.choices.value:
        unused = [column for column in layout.columns.labels if sheet.filled[column]]
        empty = [column for column in layout.columns.labels if not sheet.filled[column]]
        if unused := sorted(set(unused) - filters.wanted(sheet, reading).keys()):
            reading.notes.append(f"Left out the columns {quoted(sheet.names_of(unused))}.")
        # They are reported with the other places that have no values.
        value = value + [column for column in empty if not sheet.is_named(column, f"{words.UNHEADED}|{words.FLAG}")]
    return value


def _entries(layout: Layout, keys: Ints, value: list[int], reading: Reading) -> Entries:
    sheet = layout.sheet
    limits.check_size(2 * len(sheet) * len(value), reading)
    parsed = numbers.parse(sheet.codes[:, value], sheet.texts, sheet.separator, sheet.lines, reading)
    if not reading.choices.measure:
        named_rate = all(sheet.is_named(column, words.RATE) for column in value)
        in_percent = all(text.endswith("%") for text in sheet.distinct(value[0], 5) or [""])
        reading.settle(measure="rates" if named_rate or in_percent else measure_of(parsed))
    withheld = gaps.withheld(sheet, value, parsed, reading)
    parsed[withheld] = np.nan
    return Entries(keys, parsed, withheld)


def _finished(table: pd.DataFrame, withheld: Bools, layout: Layout, value: list[int], reading: Reading) -> pd.DataFrame:
    period = layout.line.period
    has_values = np.asarray(_reported(table.to_numpy()).any(axis=0))
    if not has_values.all():
        empty = table.columns[~has_values]
        reading.notes.append(f"Left out {counted(len(empty), 'place')} with no values: {quoted(empty)}.")
        table = table.loc[:, has_values]
    holes = np.isnan(table.to_numpy()) & ~withheld[:, has_values]
    holes[_reported_so_far(table, layout, value) :] = False

    if reading.choices.cumulative is None:
        reading.settle(cumulative=running_totals.are_running(table, period, reading))
    fills = reading.choices.absent == "zero" and holes.any()
    if fills:
        reading.notes.append(f"{counted(holes.sum(), 'blank or absent value')} read as no cases.")
        table = table.mask(holes, table.ffill() if reading.choices.cumulative else 0)
    if reading.choices.cumulative:
        table = running_totals.increases(table, period, reading)
    else:
        gaps.check_holes(table.to_numpy(), holes, period, reading)
    suppressed = _periods_with(numbers.is_suppressed, layout, value)
    first, last = np.flatnonzero(_reported(table.to_numpy()).any(axis=1) | suppressed)[[0, -1]]
    return table.iloc[first : last + 1]


def _reported_so_far(table: pd.DataFrame, layout: Layout, value: list[int]) -> int:
    """How many periods the publisher has reached. Grids and forms are often laid out ahead of that."""
    has_values = table.notna().any(axis=1).to_numpy()
    written = has_values | _periods_with(lambda marks: (marks != "").to_numpy(), layout, value)
    first, last = np.flatnonzero(written)[[0, -1]]
    leaves_blanks = layout.dates_in_rows or not written[first:last].all()
    ends = [len(table) - 1, last] if leaves_blanks else [last]
    past = (end for end in ends if layout.line.period.last_day(table.index[end]) < pd.Timestamp.today())
    return int(next(past, np.flatnonzero(has_values)[-1])) + 1


def _periods_with(is_wanted: Callable[["pd.Series[str]"], Bools], layout: Layout, value: list[int]) -> Bools:
    """The periods in which some value is written as one of the wanted marks."""
    sheet = layout.sheet
    wanted = sheet.mark.copy()
    wanted[sheet.mark] = is_wanted(sheet.texts[sheet.mark])
    cells = wanted[sheet.codes[:, value]]
    periods = np.broadcast_to(layout.line.position[layout.slots], cells.shape)[cells]
    return np.isin(np.arange(len(layout.line.starts)), periods)


def _reported(cells: Floats) -> Bools:
    reported = ~np.isnan(cells)
    if not reported.any():
        raise InputError("Every value is missing or suppressed. Choose another value column or filter.")
    return reported


def _as_one_series(dataset: Dataset, place: list[str], reading: Reading) -> Dataset:
    if len(dataset.places) == 1:
        return dataset
    if dataset.measure == "rates":
        names = sorted(dataset.places, key=lambda name: name not in dataset.totals)[:MOST_ANSWERS]
        raise UnclearError(
            "These values are rates, which are never added across places. For one series, keep one place.",
            "where" if place else "value",
            [filters.keeping([(place[0], name)], reading) for name in names] if len(place) == 1 else [],
            place,
        )
    reading.notes.append(
        f"Added {counted(len(dataset.parts), 'place')} into one series. A sum with a missing part is missing."
    )
    summed = to_region(dataset, dataset.parts).table.iloc[:, :1]
    return replace(dataset, table=summed.set_axis(["All"], axis=1))
