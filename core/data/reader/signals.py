"""A file of several signals. Each is read by itself, as if the user had filtered on its label or picked its column."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...phrases import counted, quoted
from ..dataset import Dataset, in_every_version
from . import columns, filters, layouts, limits, personal, times, words
from .choices import NONE, Reading
from .questions import Answer, UnclearError
from .sheet import Sheet

TOTAL = "All places"
_PLAIN_UNITS = {"counts": "Count", "rates": "Rate"}
_ONE_SIGNAL = Answer("The file has one signal", {"signals": NONE})
# What holds for the whole file is settled once. Whether values are rates, or running totals, is each signal's own.
_SHARED = ("time", "location", "rows", "dates", "weeks")


class _Signal(NamedTuple):
    labels: list[tuple[str, str]]  # the columns that name it, each with its text
    column: str  # that holds it, if it has one to itself
    rows: int

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [*(text for _, text in self.labels), self.column]))


def guess(whole: Sheet, reading: Reading) -> None:
    """Settle on the columns that plainly hold signals, and ask about those that might."""
    if reading.choices.signals:
        return
    taken = {name.casefold() for name in [*reading.choices.location, *dict(reading.choices.where)]}
    for column in whole.describing:
        name = whole.names[column]
        if whole.numeric[column] or name.casefold() in taken or not 1 < whole.variety(column) <= limits.MAX_SIGNALS:
            continue
        is_named = whole.is_named(column, words.SIGNAL)
        if is_named and len(_without_footnotes(whole).distinct(column)) > 1:
            reading.settle(signals=name)
            return
        if not is_named and _diseases_among(whole.distinct(column)) > 1:
            answers = [Answer("Signals, one each", {"signals": name}), Answer("Places", {"location": name})]
            problem = f"“{name}” holds {quoted(whole.distinct(column), 4)}. Are these signals, or places?"
            raise UnclearError(problem, "signals", [*answers, _ONE_SIGNAL], [name])
    if reading.choices.value or _diseases_among(whole.names) < 2:
        return
    names = number_columns(whole, reading)
    if len(names) > limits.MAX_SIGNALS or _diseases_among(names) < 2:
        return
    if not all(_diseases_among([name]) for name in names):
        problem = f"The columns {quoted(names)} hold numbers. Is each a signal of its own?"
        raise UnclearError(problem, "signals", [_one_each(names, reading), _ONE_SIGNAL], names)
    reading.settle(signals=names)


def _without_footnotes(sheet: Sheet) -> Sheet:
    return sheet.keep(np.count_nonzero(sheet.codes, axis=1) > 1)


def _diseases_among(texts: list[str]) -> int:
    found = (re.search(words.DISEASE, text.lower().replace("_", " ")) for text in texts)
    return len({disease[0] for disease in found if disease})


def number_columns(whole: Sheet, reading: Reading) -> list[str]:
    """Those that could hold a signal or a place."""
    aside = reading.aside()
    if layouts.date_columns(whole, aside):
        return []
    return whole.names_of(columns.sort_out(times.dated_rows(filters.applied(whole, aside), aside), aside).measures)


def offering(question: UnclearError, reading: Reading) -> UnclearError:
    """Rows or columns that compete to be the values may all be wanted."""
    sheet = reading.sheet
    if sheet is None or not any(question.choice in answer.choices for answer in question.answers):
        return question
    offers = []
    if question.choice == "value" and 1 < len(question.columns) <= limits.MAX_SIGNALS:
        is_about_numbers = sheet.numeric[sheet.columns(question.columns, "value")].all()
        offers = [_one_each(question.columns, reading)] if is_about_numbers else []
    elif question.choice == "where" and question.lines:
        kinds = [column for column in sheet.columns(question.columns, "where") if not sheet.numeric[column]]
        few = sheet.names_of(column for column in kinds if sheet.variety(column) <= limits.MAX_SIGNALS)
        offers = [Answer(f"One signal for each {name}", {"signals": [*_chosen(reading), name]}) for name in few]
    return question.answered_by([*offers, *question.answers])


def _one_each(names: list[str], reading: Reading) -> Answer:
    return Answer(f"One signal each: {quoted(names, 4)}", {"signals": [*_chosen(reading), *names]})


def _chosen(reading: Reading) -> list[str]:
    return list(reading.choices.signals) if reading.has_signals else []


def read_each(whole: Sheet, reading: Reading, read: Callable[[Sheet, Reading], None]) -> Dataset:
    """Fills in the reading's signals, and returns the first. `read` gives a reading of one signal its outcome."""
    signals = _listed(whole, reading)
    datasets = {}
    notes = {}
    for signal in sorted(signals, key=lambda signal: -signal.rows):  # the fullest shows best how to read the file
        if _may_point_to_someone(signal, whole, reading):
            reading.notes.append(f"Left out a label on {counted(signal.rows, 'row')}: it could point to one person.")
            continue
        one = _reading_of(signal, whole, reading)
        read(whole, one)
        reading.rare_places = list(dict.fromkeys([*reading.rare_places, *one.rare_places]))
        if isinstance(one.outcome, InputError):
            raise _about(signal, one.outcome, reading)
        reading.settle(**{name: getattr(one.choices, name) for name in _SHARED})
        if not _may_point_to_someone(signal, whole, reading):  # only now is a line list known for one
            datasets[signal.name] = _described(one.outcome, signal, whole, one)
            notes[signal.name] = one.notes[len(filters.wanted(whole, one)) :]  # but for those of its filters
        limits.check_size(2 * sum(dataset.table.size for dataset in datasets.values()), reading)
    if not datasets:
        raise UnclearError("No signal has enough rows to be kept.", "signals", [_ONE_SIGNAL])
    for note in dict.fromkeys(note for own in notes.values() for note in own):
        about = [name for name in notes if note in notes[name]]
        reading.notes.append(note if len(about) == len(notes) else f"{quoted(about)}: {note}")
    reading.signals = {signal.name: datasets[signal.name] for signal in signals if signal.name in datasets}
    _check_names(reading)
    _add_totals(reading)
    return next(iter(reading.signals.values()))


def _listed(whole: Sheet, reading: Reading) -> list[_Signal]:
    named = whole.columns(reading.choices.signals, "signals")
    if empty := whole.names_of(column for column in named if not whole.filled[column]):
        reading.notes.append(f"Left out {counted(len(empty), 'column')} with no values: {quoted(empty)}.")
    values = whole.names_of(column for column in named if whole.numeric[column])
    naming = [column for column in named if whole.filled[column] and not whole.numeric[column]]
    if any(personal.are_mostly_details([name]) for name in values):
        raise InputError("Columns are named after addresses or the like, which are never kept. Give them other names.")
    sheet = filters.applied(whole, reading)
    if not layouts.date_columns(sheet, reading):
        dated = reading.aside()
        sheet = times.dated_rows(sheet, dated).sheet  # a footnote is no signal
        reading.settle(dates=dated.choices.dates, weeks=dated.choices.weeks)
        reading.notes += dated.notes
    is_labelled = np.asarray(sheet.codes[:, naming].all(axis=1))
    if not is_labelled.any() or not (values or naming):
        raise UnclearError(f"There is nothing under {quoted(reading.choices.signals)}.", "signals", [_ONE_SIGNAL])
    if not is_labelled.all():
        reading.notes.append(f"Left out {counted((~is_labelled).sum(), 'row')} with no signal named.")
    sheet = sheet.keep(is_labelled)
    _refuse_too_many(sheet.told_apart(naming) * max(len(values), 1), whole.names_of(named))
    # Spellings that differ only in letter case pass the same filter.
    spellings = {tuple(map(str.casefold, texts)): texts for texts in reversed(sheet.joined(naming)[1])}
    signals = []
    for _, texts in sorted(spellings.items()):
        labels = list(zip(whole.names_of(naming), texts, strict=True))
        rows = int(filters.passing(sheet, naming, Reading(replace(reading.choices, where=tuple(labels)))).sum())
        signals += [_Signal(labels, column, rows) for column in values or [""]]
    return signals


def _refuse_too_many(count: int, names: list[str]) -> None:
    if count > limits.MAX_SIGNALS:
        problem = f"There are {count:,} signals under {quoted(names)}; the limit is {limits.MAX_SIGNALS}."
        raise UnclearError(f"{problem} Keep only the rows of some.", "where", columns=names)


def _may_point_to_someone(signal: _Signal, whole: Sheet, reading: Reading) -> bool:
    """Among cases, a rare label may be a name typed in the wrong column, unless it is plainly a disease's."""
    are_diseases = all(re.fullmatch(rf"({words.DISEASE})\w*([ -]\w\w?)?", text.lower()) for _, text in signal.labels)
    is_rare = not are_diseases and signal.rows < personal.MANY_CASES
    return is_rare and _lists_people(whole, reading)


def _lists_people(whole: Sheet, reading: Reading) -> bool:
    return reading.counts_rows or personal.describes_people(whole)


def _reading_of(signal: _Signal, whole: Sheet, reading: Reading) -> Reading:
    one = reading.aside()
    one.settle(value=signal.column or reading.choices.value, **filters.keeping(signal.labels, reading).choices)
    if not one.choices.measure and re.search(words.RATE, _in_words(f"{signal.name} {_stated_unit(whole, one)}")):
        one.settle(measure="rates")
    return one


def _about(signal: _Signal, error: InputError, reading: Reading) -> InputError:
    """An answer holds for every signal, so it must not keep this one's filter."""
    naming = dict(signal.labels)
    if not isinstance(error, UnclearError):
        return error if type(error) is not InputError else InputError(f"“{signal.name}”: {error}")
    if error.choice == "where" and error.columns and set(error.columns) <= naming.keys():
        return UnclearError(error.problem, "signals", [_ONE_SIGNAL], error.columns)
    own = [pair for pair in reading.choices.where if pair[0] in naming]

    def for_all(answer: Answer) -> Answer:
        if "where" not in answer.choices:
            return answer
        others = [pair for pair in answer.choices["where"] if pair[0] not in naming]
        return answer._replace(choices={**answer.choices, "where": [*own, *others]})

    return error.answered_by([for_all(answer) for answer in error.answers])


def _described(dataset: Dataset, signal: _Signal, whole: Sheet, one: Reading) -> Dataset:
    """With a title and a unit in the user's words, or else in the file's."""
    found = _stated_unit(whole, one) or _unit_in(dataset.unit, signal)
    title = dict(one.choices.names).get(signal.name) or _tidy(signal.name)
    unit = dict(one.choices.units).get(signal.name) or _tidy(found) or _PLAIN_UNITS[dataset.measure]
    # A lone series is named after its column, and must not pass for a place.
    places = {dataset.unit: "All"} if len(dataset.places) == 1 else {}
    return in_every_version(
        dataset, lambda each: replace(each, table=each.table.rename(columns=places), title=title, unit=unit)
    )


def _unit_in(heading: str, signal: _Signal) -> str:
    if in_brackets := re.search(r"\((.+)\)$", heading):
        return in_brackets[1]
    if not signal.column:
        return "" if re.search(words.THE_VALUE[-1], _in_words(heading)) else heading
    measured = re.search(f"({words.UNIT}).*", _in_words(heading))
    return measured[0] if measured else ""


def _stated_unit(whole: Sheet, one: Reading) -> str:
    """What a column of units says on all of a signal's rows. A person's unit is a ward or a flat."""
    for column in whole.describing:
        is_of_values = whole.is_named(column, "^units?$") and whole.names[column] not in one.choices.location
        if is_of_values and not _lists_people(whole, one):
            units = whole.keep(filters.passing(whole, filters.wanted(whole, one), one)).distinct(column)
            if len(units) == 1 and not personal.are_mostly_details(units):
                return units[0]
    return ""


def _in_words(name: str) -> str:
    return name.replace("_", " ").lower()


def _tidy(name: str) -> str:
    spaced = " ".join(word.upper() if word in words.ABBREVIATED else word for word in name.replace("_", " ").split())
    return spaced[:1].upper() + spaced[1:]


def _check_names(reading: Reading) -> None:
    titles = [dataset.title for dataset in reading.signals.values()]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        as_in_the_file = Answer("Use the file’s names", {"names": []})
        raise UnclearError(f"Two signals are called “{repeated[0]}”.", answers=[as_in_the_file])
    if unknown := sorted(dict(reading.choices.names + reading.choices.units).keys() - reading.signals.keys()):
        reading.notes.append(
            f"A name or unit is given for {quoted(unknown)}, but the file has {quoted(reading.signals)}."
        )


def _add_totals(reading: Reading) -> None:
    """Unless the file has totals of its own."""
    if any(dataset.totals for dataset in reading.signals.values()):
        return
    places = {place for dataset in reading.signals.values() for place in dataset.places}
    if len(places) == 1:
        return
    for name, dataset in reading.signals.items():
        if dataset.measure == "rates":
            reading.notes.append(f"“{name}” has no total of its places: rates are never added.")
        elif reading.choices.absent != "zero" and (lacking := sorted(places - set(dataset.places))):
            reading.notes.append(f"“{name}” has no total of its places: it has no values for {quoted(lacking)}.")
        else:
            reading.signals[name] = in_every_version(dataset, _with_total)
    if any(TOTAL in dataset.places for dataset in reading.signals.values()):
        reading.notes.append(f"“{TOTAL}” is the sum of the places. A sum with a missing part is missing.")


def _with_total(dataset: Dataset) -> Dataset:
    total = dataset.table.sum(axis=1, skipna=False)
    return replace(dataset, table=dataset.table.assign(**{TOTAL: total})) if total.notna().any() else dataset
