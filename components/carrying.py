"""What follows the analyst from page to page, and what a change resets. The rules themselves are on the options."""

from contextlib import suppress

from ..core.analyses.definition import Datasets
from ..core.errors import InputError
from ..core.settings import Option, Query
from .catalog import ENTRIES, Entry

CARRIED = {
    name: spec
    for entry in reversed(ENTRIES.values())
    for name, spec in entry.analysis.settings.options().items()
    if spec.carried
}


def _options_in_address(entry: Entry) -> dict[str, Option]:
    """An address also holds the settings that are only passing through its page."""
    return {**CARRIED, **entry.analysis.settings.options()}


def carried_by(entry: Entry) -> list[str]:
    return ["data", *(name for name, spec in _options_in_address(entry).items() if spec.carried)]


def reset_by(entry: Entry, changed: str) -> list[str]:
    return [name for name, spec in _options_in_address(entry).items() if changed in spec.reset_by]


def for_new_data(entry: Entry, query: Query, datasets: Datasets) -> Query:
    """The address without what suited only the data before."""
    dropped = reset_by(entry, "data")
    kept = {name: texts for name, texts in query.items() if name not in dropped}
    for name in dropped:
        spec = _options_in_address(entry)[name]
        if spec.survives and name in query:
            with suppress(InputError):
                if value := spec.survives(spec.parse(query[name] if spec.kind.repeats else query[name][-1]), datasets):
                    kept[name] = spec.kind.text(value)
    return kept
