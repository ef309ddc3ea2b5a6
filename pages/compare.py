"""Places compared, and diseases compared."""

from typing import Any

from dash import ClientsideFunction, Input, clientside_callback, html

from ..components.cards import View, address, data
from .page import ALL_PLACES, USUAL, analysis_page, selection_of


def _places(view: View) -> list[Any]:
    figures, rolling = view.entry.figures(view.result), address("rolling", selection_of(view))
    by_year = {"years": figures.pop("years")}
    overview = html.Div(view.figures(figures), id="map", **data(opens=rolling))
    return [view.summary(), overview, *view.tables(place_page=rolling), view.figures(by_year)]


PLACES = analysis_page(
    "compare",
    "Compare",
    "Every place over the chosen years. Click one to see it through time.",
    body=_places,
    tab="Places",
)
DISEASES = analysis_page(
    "diseases",
    "Compare",
    "Diseases side by side, over short windows and over whole series.",
    (*USUAL, "show"),
    places=ALL_PLACES,
    tab="Diseases",
    takes_selection=False,
)

clientside_callback(
    ClientsideFunction("epihorizon", "openPlace"), Input({"figure": "compare-map"}, "clickData", allow_optional=True)
)
