"""What follows the analyst from page to page, and what a change resets. The rules themselves are on the options."""

from contextlib import suppress
from typing import Any, NamedTuple

from ..core.analyses.definition import Datasets, Result
from ..core.errors import InputError
from ..core.settings import Option, Query
from .addresses import address
from .catalog import ENTRIES, Entry
from .figures.viewing import Viewing

CARRIED = {
    name: spec
    for entry in reversed(ENTRIES.values())
    for name, spec in entry.analysis.settings.options().items()
    if spec.carried
}


def _options_in_address(entry: Entry) -> dict[str, Option]:
    """An address also holds the settings that are only passing through its page."""
    return {**CARRIED, **Viewing.options(), **entry.analysis.settings.options()}


def carried_by(entry: Entry) -> list[str]:
    return ["data", *(name for name, spec in _options_in_address(entry).items() if spec.carried)]


def resets(entry: Entry) -> dict[str, list[str]]:
    """For each setting, the others that its change drops."""
    dropped: dict[str, list[str]] = {}
    for name, spec in _options_in_address(entry).items():
        for changed in spec.reset_by:
            dropped.setdefault(changed, []).append(name)
    return dropped


class PlacePage(NamedTuple):
    any_place: str  # an address, once the place is added to it
    sum_name: str | None  # a sum is no place of the data, so its address names its parts
    sum_page: str


def page_of_a_place(entry: Entry, result: Result[Any], query: Query) -> PlacePage | None:
    """Where this selection is shown in one place."""
    if entry is ENTRIES["rolling"] or len(result.datasets) != 1:
        return None
    selection = {name: query[name] for name in carried_by(entry) if name in query} | {"data": [result.dataset.name]}
    return PlacePage(
        address(entry.place_path, selection | {"location": [], "combine": []}),
        result.dataset.places[0] if getattr(result.settings, "combine", False) else None,
        address(entry.place_path, selection),
    )


def for_new_data(entry: Entry, query: Query, datasets: Datasets) -> Query:
    """The address without what suited only the data before."""
    dropped = resets(entry)["data"]
    kept = {name: texts for name, texts in query.items() if name not in dropped}
    for name in dropped:
        spec = _options_in_address(entry)[name]
        if spec.survives and name in query:
            with suppress(InputError):
                if value := spec.survives(spec.parse(query[name] if spec.kind.repeats else query[name][-1]), datasets):
                    kept[name] = spec.kind.text(value)
    return kept
