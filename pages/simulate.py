"""The simulation lab."""

from typing import Any

from dash import html

from ..components.cards import View, address
from .page import ALL_PLACES, analysis_page


def _scenario(view: View) -> list[Any]:
    data = {"data": [view.result.settings.name]}
    pages = {"rolling": "Open it through time", "vaccine": "Test before and after"}
    links = [html.A(label, href=address(path, data), className="button primary") for path, label in pages.items()]
    return [view.summary(), html.Div(links, className="pager"), view.figures()]


PAGES = [
    analysis_page(
        "sir",
        "Simulate",
        "Stochastic SIR outbreaks in one well-mixed population.",
        ("r0", "infectious_days", "population", "reporting", "d", "tau"),
        tab="One outbreak",
        takes_selection=False,
    ),
    analysis_page(
        "scenario",
        "Simulate",
        "The SIR model with births, seasons and imported cases, and a vaccine from a chosen year.",
        ("coverage", "year", "r0", "infectious_days", "population", "reporting"),
        body=_scenario,
        tab="Vaccination",
        takes_selection=False,
    ),
    analysis_page(
        "network",
        "Simulate",
        "Epidemics where active people meet groups of four (regular), or of varying size (irregular).",
        ("step", "runs", "d", "tau"),
        tab="Networks",
        takes_selection=False,
    ),
    analysis_page(
        "markov",
        "Simulate",
        "Synthetic series in which each pattern depends only on the one before it.",
        ("data", "location", "d", "tau", "start", "end"),
        places=ALL_PLACES,
        tab="Markov chains",
    ),
]
