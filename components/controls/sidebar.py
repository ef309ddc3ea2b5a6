"""The controls of an analysis page: the main ones in view, the rest folded away."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...core import library
from ...core.analyses.definition import Datasets
from ...core.analyses.selection import Selection
from ...core.data.periods import PERIODS
from ...core.data.published import downloads
from ...core.data.published.sources import SOURCES, Source
from ...core.data.states import state_named
from ...core.data.summing import coarser_periods
from ...core.data.uploads import Upload, id_in
from ...core.errors import InputError
from ...core.settings import Option, Query
from ...core.simulation import simulated
from ..addresses import data_names
from ..catalog import Entry
from ..server.lane import this_ticket
from ..server.ownership import usable_uploads
from .cards import data
from .fields import Controls, folded

_CONTROLS = Controls("setting")
_NO_CONTROL = ("at", "at_location", "whole_as_study")  # set by clicking the chart, or by the study
_WINDOWS_ON_SLIDER = 5  # times the usual window
_SHORTEST_ON_SLIDER = 10


@dataclass(frozen=True)
class Places:
    """How a page offers its places."""

    all_by_default: bool = False
    others: int = 0  # how many can be drawn beside the first
    with_own_data: Sequence[str] = ()  # offered too, unless data are named: the default data follow the place


@dataclass(frozen=True)
class _Draft:
    """What an address asks for, as far as it is sound: a wrong one must leave its controls usable."""

    loaded: Datasets
    shaped: Datasets
    values: dict[str, Any]

    @classmethod
    def of(cls, entry: Entry, query: Query) -> "_Draft":
        analysis = entry.analysis
        options = analysis.settings.options()
        given = {}
        for name, value in analysis.settings.keywords({key: query[key] for key in options if key in query}).items():
            with suppress(InputError):
                given[name] = options[name].parse(value)
        loaded: Datasets = []
        with suppress(InputError):
            this_ticket().admit_data(data_names(query))
            loaded, _ = library.load_named(data_names(query), analysis.data_for(given))
            loaded = loaded if analysis.several else loaded[:1]
            question = analysis.draft(loaded, given)
            return cls(loaded, question.datasets, {name: getattr(question.settings, name) for name in options})
        return cls(loaded, loaded, {name: spec.default for name, spec in options.items()} | given)


def sidebar(entry: Entry, query: Query, in_view: Sequence[str], places: Places) -> list[Component]:
    draft = _Draft.of(entry, query)
    fields = {
        name: _places(draft, places, query) if name == "location" else _control(spec, draft, name not in in_view)
        for name, spec in entry.analysis.settings.options().items()
        if name not in _NO_CONTROL
    }
    if not draft.values.get("combine") and any(dataset.measure == "rates" for dataset in draft.loaded):
        fields.pop("combine", None)  # rates cannot be added
    shown = [_data(entry, query, draft)] if "data" in in_view else []
    shown += [fields.pop(name) for name in in_view if name in fields]
    more = [folded("More options", list(fields.values()), any(name in query for name in fields))] if fields else []
    return [html.Div(shown, className="fields"), *more]


def _control(spec: Option, draft: _Draft, is_folded: bool) -> Component:
    value = draft.values[spec.name]
    if not draft.shaped:
        return _CONTROLS.of(spec, value, is_folded)
    period = draft.shaped[0].period
    if spec.name == "window":
        longest = min(_WINDOWS_ON_SLIDER * period.default_window, len(draft.shaped[0].table))
        return _CONTROLS.slider(spec, value, _SHORTEST_ON_SLIDER, max(longest, _SHORTEST_ON_SLIDER + 1), period.nouns)
    if spec.name == "period":
        # Dash empties a list whose value is not on offer, which would change the address.
        offered = dict.fromkeys([*coarser_periods(draft.loaded[0].period), PERIODS[value or period.name]])
        options = [{"label": choice.adjective.capitalize(), "value": choice.name} for choice in offered]
        return _CONTROLS.dropdown(
            spec.name, spec.label, options, value or period.name, help=spec.help, clearable=False, searchable=False
        )
    years = [year for dataset in draft.shaped for year in dataset.years[[0, -1]]]
    placeholders = {"start": str(min(years)), "end": str(max(years)), "year": "Search"}
    return _CONTROLS.of(spec, value, is_folded, placeholders.get(spec.name, ""))


def _data(entry: Entry, query: Query, draft: _Draft) -> Component:
    published = {name: _source_label(source, entry) for name, source in SOURCES.items()}
    labels = {name: label for name, label in published.items() if not SOURCES[name].url}
    for upload in usable_uploads():
        labels |= _upload_labels(upload, entry)
    labels |= published | {simulated.NAME: "Simulated disease"}
    titles = {dataset.name: dataset.title for dataset in draft.loaded}
    # A default that failed stays chosen, or the next change of the list would drop it for good.
    names = data_names(query) or list(dict.fromkeys([*entry.analysis.data_for(draft.values), *titles]))
    names = names if entry.analysis.several else library.signals_named(names)
    titles |= {id_in(name): "Uploaded signals" for name in titles if id_in(name) not in titles}
    labels |= {name: titles.get(name, "Unknown data") for name in names if name not in labels}
    options = [{"label": label, "value": name} for name, label in labels.items()]
    if entry.analysis.several:
        return _CONTROLS.dropdown("data", "Diseases", options, names, multi=True, clearable=False)
    return _CONTROLS.dropdown("data", "Disease", options, next(iter(names), None), clearable=False)


def _upload_labels(upload: Upload, entry: Entry) -> dict[str, str]:
    title = upload.header["title"]
    whole = {upload.id: f"{title} (yours)"} if entry.analysis.several or upload.id in upload.signals else {}
    return whole | {
        name: f"{signal['title']} ({title})" for name, signal in upload.signals.items() if name != upload.id
    }


def _source_label(source: Source, entry: Entry) -> str:
    remarks = [source.origin]
    if not downloads.path_of(source).exists():
        remarks.append("not downloaded")
    if source.caveat and "year" in entry.analysis.settings.options():
        remarks.append(source.caveat)
    return f"{source.title} ({', '.join(remarks)})"


def _places(draft: _Draft, places: Places, query: Query) -> Component:
    further = () if data_names(query) else places.with_own_data
    known = list(dict.fromkeys([*(place for dataset in draft.loaded for place in dataset.places), *further]))
    if len(draft.loaded) > 1 or further:
        known.sort()
    spelled = {place.casefold(): place for place in known} | {place: place for place in known}
    chosen = list(
        dict.fromkeys(spelled.get(name) or spelled.get(name.casefold(), name) for name in draft.values["location"])
    )
    known += [name for name in chosen if name not in spelled]
    are_states = sum(bool(state_named(place)) for place in known) > len(known) / 2
    label = "State" if are_states and not further else "Place"
    if places.all_by_default or draft.values.get("combine"):
        return _CONTROLS.dropdown("location", f"{label}s", known, chosen, multi=True, placeholder="All")
    usual = Selection().focus(draft.shaped[0]) if draft.shaped else None
    focus = next(iter(chosen), usual)
    first = _CONTROLS.dropdown("location", label, known, focus, clearable=False)
    if not places.others:
        return first
    rest = [place for place in known if place != focus]
    others = _CONTROLS.dropdown(
        "location", "Compare with", rest, chosen[1:], part=1, multi=True, placeholder=f"Up to {places.others} more"
    )
    return html.Div([first, others], className="together", **data(most=places.others))
