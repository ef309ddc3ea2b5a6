"""Small pieces of Dash pages."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..figures.theme import CONFIG, PlotSpec


def data(**attributes: Any) -> dict[str, Any]:
    """HTML data attributes, which the page's script acts on."""
    return {f"data-{name}": value for name, value in attributes.items()}


def graph(plot: PlotSpec, name: str, description: str) -> Component:
    drawn = dcc.Graph({"figure": name}, figure=plot, config=CONFIG, style={"height": plot["layout"]["height"]})  # type: ignore[arg-type]
    labelled: dict[str, Any] = {"aria-label": description}
    return html.Div(drawn, role="img", **labelled)
