"""Other people's forecasts beside the outlook's."""

from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.horizon import model_words
from ...core.analyses.horizon.model_result import ModelLead, ModelPlace, ModelVerdict
from ...core.analyses.horizon.model_words import own
from ...core.analyses.horizon.result import HowFarAheadResult
from ...core.forecast.model import NAME
from . import listing, theme
from .figure import Cells, Figure, FigureBuilder
from .horizon import lead_axis, miss, track_settings
from .listing import Column, Listing
from .theme import Trace, axis, dots, line, numbers, plot, value_axis

_HIGHEST_RATIO = 2.5  # one wild model would flatten the rest
_VERDICT_DOTS = {
    "better": ("Clearly better", theme.PALETTE[0]),
    "unclear": ("No clear difference", theme.CHANCE),
    "worse": ("Clearly worse", theme.PALETTE[1]),
}


def _by_lead(rows: pd.DataFrame, column: str, name: str, colour: str, **more: Any) -> Trace:
    return line({"x": rows["lead"].to_numpy()}, rows[column], name, colour, **more) | {"mode": "lines+markers"}


def _level(leads: pd.DataFrame, value: float, name: str, colour: str, **more: Any) -> Trace:
    return line(
        {"x": [0.5, leads["lead"].max() + 0.5]}, [value] * 2, name, colour, "dash", 1.5, hoverinfo="skip", **more
    )


def by_lead(result: HowFarAheadResult) -> Figure | None:
    if (model := result.model) is None:
        return None
    leads = own(result, "model_leads")
    traces = [_by_lead(leads, "against_outlook", model.model, theme.INK, width=2.8, zorder=1)]
    traces.append(_level(leads, 1, "The outlook", theme.colour_of(result.dataset)))
    table = result.table("model_leads")
    table = table[table["model_id"] != NAME]
    others = table[table["model_id"] != model.model]
    for name, rows in others.groupby("model_id"):
        trace = _by_lead(rows, "against_outlook", str(name), theme.REFERENCE)
        if name != model.relative_to:
            trace |= {"mode": "lines", "line": {"color": theme.CHANCE_FILL, "width": 1.2}, "showlegend": False}
        traces.append(trace)
    faint = " Faint lines are the other models." if (others["model_id"] != model.relative_to).any() else ""
    top = np.nanmax([*leads["against_outlook"], *others["against_outlook"].clip(upper=_HIGHEST_RATIO), 1.2])
    yaxis = value_axis("Log WIS over the outlook’s", range=[0, 1.08 * top], hoverformat=".2f")
    when = formats.stretch(result.dataset, model.first_period, model.last_period)
    return Figure(
        f"{model_words.subject(result)}: {model.model} against the outlook, by lead",
        f"The weighted interval score (WIS) on the log scale, for the same places and dates {when}. Under 1, a model "
        f"gains on the outlook.{faint}{' The outlook saw revised data, which favours it.' * (model.revised > 0.5)}",
        plot(traces, lead_axis(result, leads["lead"].max()), yaxis, 400),
        "model_leads",
        lambda: table,
        {str(name): Cells(rows=rows) for name, rows in table.groupby("model_id").groups.items()},
        half=True,
        settings=track_settings(result),
    )


def by_place(result: HowFarAheadResult) -> Figure | None:
    if (model := result.model) is None or len(table := own(result, "model_places")) < 2:
        return None
    top = 1.1 * table[["log_wis", "simple_log_wis"]].to_numpy().max()
    traces = [line({"x": [0, top]}, [0, top], "Equal scores", theme.CHANCE, "dash", 1, hoverinfo="skip")]
    # More labels would run into each other.
    extremes = [table.index[0], table.index[-1], table["simple_log_wis"].idxmax()]
    named = table["location"].where(table.index.isin(extremes), "")
    for verdict, rows in table.groupby("verdict"):
        name, colour = _VERDICT_DOTS[str(verdict)]
        trace = dots(numbers(rows["simple_log_wis"]), numbers(rows["log_wis"]), name, colour, named[rows.index])
        trace |= {"mode": "markers+text", "textposition": "top center", "textfont": {"size": 10}, "cliponaxis": False}
        trace["hovertext"] = [theme.text(place) for place in rows["location"]]
        traces.append(trace | {"hovertemplate": "%{hovertext}: %{y:.2f} against %{x:.2f}<extra></extra>"})
    xaxis = axis("Log WIS of the outlook", range=[0, top])
    return Figure(
        f"{result.dataset.title}: {model.model} against the outlook, place by place",
        "One dot a place. Under the line, the model gains on the outlook. Far to the right, the outlook misses too, "
        "which points to the data.",
        plot(traces, xaxis, value_axis("Log WIS of the model", range=[0, top]), 400),
        "model_places",
        lambda: table,
        {name: Cells(rows=table.index[table["verdict"] == verdict]) for verdict, (name, _) in _VERDICT_DOTS.items()},
        half=True,
        settings=track_settings(result),
    )


def ranges(result: HowFarAheadResult) -> Figure | None:
    if (model := result.model) is None or np.isnan([model.coverage_50, model.coverage_95]).all():
        return None
    leads = own(result, "model_leads")
    traces = []
    for share, colour in ((95, theme.INK), (50, theme.PALETTE[0])):
        traces.append(_by_lead(leads, f"coverage_{share}", f"{share}% range", colour, width=2.8))
        traces.append(_level(leads, share / 100, f"{share}% level", colour, showlegend=False))
    yaxis = axis("Values inside the range", range=[0, 1.03], tickformat=".0%", hoverformat=".0%")
    return Figure(
        f"{model_words.subject(result)}: how often the ranges of {model.model} held",
        "A range that is wide enough reaches its dashed level. The tables give each place’s.",
        plot(traces, lead_axis(result, leads["lead"].max()), yaxis, 340),
        "model_leads",
        lambda: leads,
        {f"{share}% range": Cells([f"coverage_{share}"]) for share in (50, 95)},
        half=True,
        settings=track_settings(result),
    )


FIGURES: dict[str, FigureBuilder] = {"model": by_lead, "model-places": by_place, "model-ranges": ranges}
_SCORES = {
    "relative_wis": Column("Relative WIS", listing.number(".2f")),
    "against_outlook": Column("Against outlook", listing.number(".2f")),
    "verdict": Column("Verdict"),
    "coverage_50": Column("50% held", listing.number(".0%")),
    "coverage_95": Column("95% held", listing.number(".0%")),
    "too_narrow": Column("Ranges", listing.flag("narrow")),
}
_PARTS = _SCORES | {"model": Column("Typical miss", miss), "best_miss": Column("Best model’s", miss)}
LISTINGS = [
    Listing(
        "The models",
        "model",
        ModelVerdict,
        {"model_id": Column("Model"), "wis": Column("WIS", listing.level)}
        | _SCORES
        | {
            "median_only": Column("Median only", listing.number(".0%")),
            "forecasts": Column("Forecasts", listing.number(",d")),
        },
        "Lower scores are better. Relative WIS is over the hub’s baseline if that is here, or else the outlook. "
        "The verdict is on log WIS against the outlook’s.",
        adapt=lambda _, table: table.sort_values("relative_wis").replace({"median_only": {0: np.nan}}),
    ),
    Listing(
        "The model at each lead",
        "model_leads",
        ModelLead,
        {"lead": Column("Lead")} | _PARTS,
        "Eight medians in ten fell within the typical miss. Where even the best model’s is large, look to the data.",
        adapt=lambda result, _: own(result, "model_leads"),
    ),
    Listing(
        "The model in each place",
        "model_places",
        ModelPlace,
        {"location": Column("Place")} | _PARTS,
        "Over all leads, from where it does worst against the outlook.",
        adapt=lambda result, _: own(result, "model_places"),
    ),
]
