"""The controls of an analysis page: the main ones in view, the rest folded away."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from dash import html
from dash.development.base_component import Component

from ..core.analyses.definition import Datasets
from ..core.data import downloads, library, simulated
from ..core.data.published import SOURCES
from ..core.data.states import state_named
from ..core.data.summing import coarser_periods
from ..core.errors import InputError
from ..core.settings import Query
from .catalog import Entry, data_names
from .controls import Controls, folded
from .server.upload_routes import own_uploads

_NO_CONTROL = ("at",)  # set by clicking the chart
_WINDOWS_ON_SLIDER = 5  # times the usual window


def sidebar(entry: Entry, query: Query, in_view: Sequence[str], places: str, place_hint: str) -> list[Component]:
    """`places` is "one" (with others beside it, under `place_hint`) or "all" (unless some are picked)."""
    controls, options = Controls("setting"), entry.analysis.settings.options()
    loaded, shaped, values = _current(entry, query)
    fields: dict[str, Component] = {}
    for name, spec in options.items():
        if name == "location":
            fields[name] = _places(controls, loaded, values, places, place_hint)
        elif name == "window" and shaped:
            period = shaped[0].period
            longest = min(_WINDOWS_ON_SLIDER * period.default_window, len(shaped[0].table))
            fields[name] = controls.slider(spec, values[name], 10, max(longest, 11), period.nouns)
        elif name == "period" and shaped:
            periods = [
                {"label": own.adjective.capitalize(), "value": own.name} for own in coarser_periods(loaded[0].period)
            ]
            current = values[name] or shaped[0].period.name
            fields[name] = controls.dropdown(
                name, spec.label, periods, current, help=spec.help, clearable=False, searchable=False
            )
        elif name not in _NO_CONTROL:
            every = [year for dataset in shaped for year in dataset.years[[0, -1]]]
            years = {"start": str(min(every)), "end": str(max(every))} if every else {}
            fields[name] = controls.of(spec, values[name], name not in in_view, years.get(name, ""))
    shown = [_data(controls, entry, query, loaded)] if "data" in in_view else []
    shown += [fields.pop(name) for name in in_view if name in fields]
    more = [folded("More options", list(fields.values()), any(name in query for name in fields))] if fields else []
    return [html.Div(shown, className="fields"), *more]


def _current(entry: Entry, query: Query) -> tuple[Datasets, Datasets, dict[str, Any]]:
    """The data and each setting's value, as far as the address is sound: a wrong one must leave its controls usable."""
    settings = entry.analysis.settings
    given, loaded, shaped = {}, [], []
    for name, value in settings.keywords({key: query[key] for key in settings.options() if key in query}).items():
        with suppress(InputError):
            given[name] = settings.options()[name].parse(value)
    with suppress(InputError):
        shaped = loaded = library.load_named(data_names(query), entry.analysis.default_data)
        shaped = [settings(**given).shape(dataset) for dataset in loaded]
    values = {name: spec.default for name, spec in settings.options().items()}
    with suppress(InputError):
        values |= settings(**given).suggested(shaped) if shaped else {}
        if shaped and "location" in values:
            values["focus"] = settings().focus(loaded[0])
    return loaded, shaped, values | given


def _data(controls: Controls, entry: Entry, query: Query, loaded: Datasets) -> Component:
    labels = {upload.id: f"{upload.header['title']} (yours)" for upload in own_uploads()}
    for name, source in SOURCES.items():
        remarks = [{"study": "study", "cdc": "CDC"}.get(name.partition("-")[0], "built in")]
        remarks += ["not downloaded"] * (not downloads.path_of(source).exists())
        remarks += [source.caveat] * (bool(source.caveat) and entry.analysis.name == "vaccine")
        labels[name] = f"{source.title} ({', '.join(remarks)})"
    built_in = {name: label for name, label in labels.items() if name in SOURCES and not SOURCES[name].url}
    labels = built_in | labels | {simulated.NAME: "Simulated disease"}
    names = data_names(query) or [dataset.name for dataset in loaded]
    labels = labels | {name: "Unknown data" for name in names if name not in labels}
    labels |= {data.name: data.title for data in loaded if labels.get(data.name, "Unknown data") == "Unknown data"}
    options = [{"label": label, "value": name} for name, label in labels.items()]
    several = entry.analysis.several
    value = names if several else next(iter(names), None)
    return controls.dropdown(
        "data", "Diseases" if several else "Disease", options, value, multi=several, clearable=False
    )


def _places(controls: Controls, loaded: Datasets, values: dict[str, Any], places: str, hint: str) -> Component:
    known = (
        [place for place in loaded[0].places if all(place in other.places for other in loaded[1:])] if loaded else []
    )
    asked = values["location"]
    spelled = {place.casefold(): place for place in known} | {place: place for place in known}
    chosen = [
        spelled.get(name) or spelled.get(name.casefold(), name)
        for name in ([asked] if isinstance(asked, str) else asked)
    ]
    known += [name for name in chosen if name not in known]
    label = "State" if sum(bool(state_named(place)) for place in known) > len(known) / 2 else "Place"
    if places == "all" or values["combine"]:
        return controls.dropdown("location", f"{label}s", known, chosen, multi=True, placeholder="All")
    first = controls.dropdown("location", label, known, next(iter(chosen), values.get("focus")), clearable=False)
    if not hint:
        return first
    others = controls.dropdown("location", hint, known, chosen[1:], part=1, multi=True, placeholder="Up to 3 more")
    return html.Div([first, others], className="together")
