"""What a page is, and the page that any analysis gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..components import cards, carrying
from ..components.cards import View
from ..components.catalog import ENTRIES, Entry, data_names
from ..components.server import runner
from ..components.sidebar import Places, sidebar
from ..core.errors import InputError
from ..core.settings import Query

USUAL = ("data", "location", "window", "d", "tau", "start", "end")
ONE_PLACE = Places()
ALL_PLACES = Places(all_by_default=True)
_PAGING = ("sort", "page")


@dataclass(frozen=True, kw_only=True)
class Page:
    path: str
    label: str
    title: str
    intro: str
    body: Callable[[Query], list[Any]]
    controls: Callable[[Query], list[Any]] | None = None
    progress: Callable[[Query], float | None] = lambda query: None
    tab: str = ""  # its name among the pages that share its first path segment
    carries: Sequence[str] = ()  # what it takes over from the page before
    entry: Entry | None = None


def usual_body(view: View) -> list[Any]:
    return [view.summary(), view.figures(), *view.tables()]


def analysis_page(
    name: str,
    label: str,
    intro: str,
    in_view: Sequence[str] = USUAL,
    *,
    body: Callable[[View], list[Any]] = usual_body,
    places: Places = ONE_PLACE,
    tab: str = "",
    takes_selection: bool = True,
) -> Page:
    entry = ENTRIES[name]

    def show(query: Query) -> list[Any]:
        settings = _settings_in(entry, query)
        try:
            result = runner.answer(entry, settings)
            return body(View(entry, result, settings, {key: query[key] for key in _PAGING if key in query}))
        except InputError as error:
            data = {"data": settings["data"]} if "data" in settings and len(settings) > 1 else {}
            return [cards.problem(str(error), cards.address(entry.path, data) if settings else None)]

    return Page(
        path=entry.path,
        label=label,
        title=entry.analysis.title,
        intro=intro,
        body=show,
        controls=lambda query: sidebar(entry, _settings_in(entry, query), in_view, places),
        progress=lambda query: runner.progress(entry, _settings_in(entry, query)),
        tab=tab,
        carries=carrying.carried_by(entry) if takes_selection else (),
        entry=entry,
    )


def _settings_in(entry: Entry, query: Query) -> Query:
    """The part of an address that this analysis reads; the rest may have come along from another page."""
    analysis = entry.analysis
    names = data_names(query)[: None if analysis.several else len(analysis.default_data)]
    return ({"data": names} if names else {}) | {key: query[key] for key in analysis.settings.options() if key in query}


def selection_of(view: View) -> Query:
    """The selection to hand to another page, without its place."""
    return {"data": [view.result.dataset.name]} | {
        key: texts
        for key, texts in view.query.items()
        if key in carrying.carried_by(view.entry) and key not in ("location", "combine")
    }
