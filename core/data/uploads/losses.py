"""What replacing one data set by another would lose."""

from ...phrases import counted, quoted
from ..dataset import Dataset


def losses(stored: Dataset, new: Dataset) -> list[str]:
    """Sentences, and none if the new data have a value wherever the stored ones do. Revised values are no loss."""
    old_span = stored.period.count(len(stored.table))
    new_span = new.period.count(len(new.table))
    if new.period != stored.period or new.measure != stored.measure:
        return [f"{old_span} of {stored.measure} would be replaced by {new_span} of {new.measure}."]
    sentences = []
    had_value = stored.table.notna()
    has_value = new.table.notna().reindex(index=stored.table.index, columns=stored.places, fill_value=False)
    lost_periods = had_value.any(axis=1) & ~stored.table.index.isin(new.table.index)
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
