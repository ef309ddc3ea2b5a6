"""Predictability through time, and the window that was clicked."""

from typing import Any

import pandas as pd
from dash import ClientsideFunction, Input, clientside_callback, html

from ..components.cards import View, address
from ..components.figures.rolling import with_window_shaded
from ..core.analyses.rolling import inside_window
from .page import USUAL, analysis_page


def _body(view: View) -> list[Any]:
    drawings = view.entry.drawings(view.result)
    main = {"rolling": with_window_shaded(drawings.pop("rolling"), view.result)}
    last, periods = view.result.window["period"].iloc[0], view.result.windows["period"]
    steps = [
        html.A(label, href=address(view.entry.path, view.query, at=str(day.date())), className="button")
        for label, days in (("‹ A year earlier", -362), ("A year later ›", 368))
        if periods.min() <= (day := last + pd.Timedelta(days=days)) <= periods.max() + pd.Timedelta(days=6)
    ]
    heading = html.H2("Inside one window")
    detail = html.Div(
        [
            heading,
            html.P(" ".join(inside_window(view.result))),
            html.P("Click the chart to pick another window.", className="help"),
        ]
    )
    return [
        view.summary(),
        view.figures(main),
        html.Div([detail, html.Div(steps, className="tools")], className="findings section", id="inside"),
        view.figures(drawings),
    ]


PAGE = analysis_page(
    "rolling",
    "Through time",
    "Each point scores one window of history: 0 is noise, 1 is a perfectly regular pattern.",
    (*USUAL, "show"),
    body=_body,
    place_hint="Compare with",
)

clientside_callback(
    ClientsideFunction("epihorizon", "pickWindow"),
    Input({"figure": "rolling-rolling"}, "clickData", allow_optional=True),
)
