"""Predictability through time, and the window that was clicked."""

from typing import Any, cast

from dash import ClientsideFunction, Input, clientside_callback, html

from ..components.cards import View, address
from ..components.figures.rolling import with_window_shaded
from ..components.sidebar import Places
from ..core.analyses.rolling import RollingResult
from ..core.data.calendar import days_later
from ..core.findings.rolling import inside_window
from .page import USUAL, analysis_page


def _body(view: View) -> list[Any]:
    result = cast(RollingResult, view.result)
    figures = view.entry.figures(view.result)
    main = {"rolling": with_window_shaded(figures.pop("rolling"), result)}
    last, periods = result.window["period"].iloc[0], result.windows["period"]
    steps = [
        html.A(label, href=address(view.entry.path, view.query, at=str(day.date())), className="button")
        for label, days in (("‹ A year earlier", -362), ("A year later ›", 368))
        if periods.min() <= (day := days_later(last, days)) <= days_later(periods.max(), 6)
    ]
    heading = html.H2("Inside one window")
    detail = html.Div(
        [
            heading,
            html.P(" ".join(f"{label}: {value}. {remark}" for label, value, remark in inside_window(result))),
            html.P("Click the chart to pick another window.", className="help"),
        ]
    )
    return [
        view.summary(),
        view.figures(main),
        html.Div([detail, html.Div(steps, className="tools")], className="findings section", id="inside"),
        view.figures(figures),
        *view.tables(),
    ]


PAGE = analysis_page(
    "rolling",
    "Through time",
    "Each point scores one window of history: 0 is noise, 1 is a perfectly regular pattern.",
    (*USUAL, "show"),
    body=_body,
    places=Places(others="Compare with"),
)

clientside_callback(
    ClientsideFunction("epihorizon", "pickWindow"),
    Input({"figure": "rolling-rolling"}, "clickData", allow_optional=True),
)
