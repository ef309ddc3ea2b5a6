"""What replacing one data set by another would lose."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from ...errors import InputError
from ...phrases import counted, quoted
from ..dataset import Dataset
from ..periods import WEEK
from . import Upload, key_of


def losses_of(upload: Upload, new: Mapping[str, Dataset]) -> list[str]:
    """Over all its signals, which the `new` ones replace by name. Each sentence stands once."""
    by_key = {key_of(name): dataset for name, dataset in new.items()}
    gone = []
    affected: dict[str, list[str]] = {}
    for name, signal in upload.signals.items() if upload.is_readable else ():
        if signal["key"] not in by_key:
            gone.append(signal["title"])
            continue
        with suppress(InputError):  # what cannot be opened is lost already
            for sentence in losses(upload.dataset(name), by_key[signal["key"]]):
                affected.setdefault(sentence, []).append(signal["title"])
    if gone and ("" in new or upload.id in upload.signals):
        return [f"The new file reads as {counted(len(new), 'signal')}, which would take the place of {quoted(gone)}."]
    lacking = [f"The new file lacks {counted(len(gone), 'signal')}: {quoted(gone)}."] if gone else []
    return lacking + [
        sentence if len(titles) == len(new) else f"{quoted(titles)}: {sentence}"
        for sentence, titles in affected.items()
    ]


def losses(stored: Dataset, new: Dataset) -> list[str]:
    """Sentences, and none if the new data have a value wherever the stored ones do. Revised values are no loss."""
    old_span = stored.period.count(len(stored.table))
    new_span = new.period.count(len(new.table))
    if new.period != stored.period or new.measure != stored.measure:
        return [f"{old_span} of {stored.measure} would be replaced by {new_span} of {new.measure}."]
    sentences = []
    reported = new.table.notna()
    if new.period == WEEK:  # a week 53 can show that weeks start on Monday, not Sunday, and they are the same weeks
        days_apart = ((stored.table.index[0] - new.table.index[0]).days + 3) % 7 - 3
        reported.index += pd.Timedelta(days=days_apart)
    had_value = stored.table.notna()
    has_value = reported.reindex(index=stored.table.index, columns=stored.places, fill_value=False)
    lost_periods = had_value.any(axis=1) & ~stored.table.index.isin(reported.index)
    if lost_periods.any():
        sentences.append(
            f"{old_span} would be replaced by {len(new.table):,}: the new file lacks {lost_periods.sum():,} of the "
            f"stored {stored.period.nouns}."
        )
    lost_places = ~stored.table.columns.isin(new.places)
    if lost_places.any():
        names = stored.table.columns[lost_places]
        sentences.append(f"The new file lacks {counted(len(names), 'place')}: {quoted(names)}.")
    emptied = (had_value & ~has_value).to_numpy()[~lost_periods][:, ~lost_places]
    if emptied.any():
        sentences.append(f"{counted(emptied.sum(), 'stored value')} would become missing.")
    return sentences
