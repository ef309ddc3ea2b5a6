"""The study's figures as published, beside the default method."""

from typing import Any

from dash import html

from ..components.cards import View
from ..components.figures.study import PAIRS, comment
from .page import analysis_page


def _body(view: View) -> list[Any]:
    drawings, sections = view.entry.drawings(view.result), []
    for key, pair in PAIRS.items():
        if own := {name: drawing for name, drawing in drawings.items() if name.startswith(f"{key}-")}:
            words = html.Div([html.H2(pair.heading), html.P(comment(view.result, key))])
            sections += [html.Div(words, className="findings section"), view.figures(own)]
    return [view.summary(), *sections, *view.tables()]


PAGE = analysis_page(
    "study",
    "The study",
    "Scarpino and Petri (2019), computed live: with their method first, then with this product’s defaults.",
    ("part",),
    body=_body,
    carries=(),
)
