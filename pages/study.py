"""The study's figures as published, beside the default method."""

from typing import Any, cast

from dash import html

from ..components.cards import View
from ..components.figures.study import PAIRS
from ..core.analyses.study import StudyResult
from ..core.findings.study import COMMENTS
from .page import analysis_page


def _body(view: View) -> list[Any]:
    figures, sections = view.entry.figures(view.result), []
    for key, pair in PAIRS.items():
        if own := {name: figure for name, figure in figures.items() if name.startswith(f"{key}-")}:
            words = html.Div(
                [html.H2(f"{pair.number}: {pair.topic}"), html.P(COMMENTS[key](cast(StudyResult, view.result)))]
            )
            sections += [html.Div(words, className="findings section"), view.figures(own)]
    return [view.summary(), *sections, *view.tables()]


PAGE = analysis_page(
    "study",
    "The study",
    "Scarpino and Petri (2019), computed live: with their method first, then with this product’s defaults.",
    ("part",),
    body=_body,
    takes_selection=False,
)
