"""What a page is, and the page that any analysis gets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..components import carrying
from ..components.catalog import ENTRIES, Entry
from ..components.controls.sidebar import Places, sidebar
from ..components.server import live
from ..core.settings import Query

USUAL = ("data", "location", "window", "d", "tau", "start", "end")
ONE_PLACE = Places()
ALL_PLACES = Places(all_by_default=True)


@dataclass(frozen=True, kw_only=True)
class Page:
    path: str
    label: str  # in the navigation. Pages that share it are each other's tabs
    tabs: tuple[str, ...] = ()  # its name in each row of those tabs
    title: str
    intro: str
    leads_to: tuple[str, str] | None = None  # the words and the path of a link after the intro
    controls: Callable[[Query], list[Any]] | None = None
    body: Callable[[Query], list[Any]] | None = None  # Dash components
    results: Callable[[Query, live.Screen], Iterator[str]] | None = None  # sent again at every change of address
    carries: Sequence[str] = ()  # what it takes over from the page before
    shows_anyway: Sequence[str] = ()  # data sets that it does not take over, as they are among its defaults
    with_own_data: Sequence[str] = ()  # places that leave those behind, having defaults of their own
    reads_as: Mapping[str, str] = field(default_factory=dict)  # other pages' settings that stand in for its own
    entry: Entry | None = None


def analysis_page(
    name: str,
    label: str,
    intro: str,
    in_view: Sequence[str] = USUAL,
    *,
    places: Places = ONE_PLACE,
    tabs: tuple[str, ...] = (),
    takes_selection: bool = True,
) -> Page:
    entry = ENTRIES[name]
    return Page(
        path=entry.path,
        label=label,
        tabs=tabs,
        title=entry.analysis.title,
        intro=intro,
        controls=lambda query: sidebar(entry, entry.settings_in(query), in_view, places),
        results=partial(live.results, entry),
        carries=carrying.carried_by(entry) if takes_selection else (),
        entry=entry,
    )
