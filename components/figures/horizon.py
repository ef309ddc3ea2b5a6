"""The track record at each lead, and the horizon through the years and across places."""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.horizon import words
from ...core.analyses.horizon.result import QUOTED_LEADS, HowFarAheadResult, Lead, PlaceHorizon
from ...core.data.periods import PERIODS, STEP
from ...core.data.states import state_named
from ...core.forecast.horizon import MOVED_OVER, USEFUL
from ...core.rows import Row
from . import outlook, theme
from .figure import METHOD_SETTINGS, Cells, Figure, FigureBuilder, settings_line
from .listing import Column, Listing
from .rolling import time_axis
from .theme import Trace, along, axis, band, line, numbers, plot, value_axis
from .tiles import Tile, on_tiles, state_tiles

_FACTOR_TICKS = np.array([1, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10, 20, 50, 100, 1_000, 10_000])
_LOWEST_TICK = 0.1  # of the axis, above the tick at 1
_FEWEST_LEADS = 12
_LOWEST_TOP = 8  # periods, of the map's colours
_ENTROPY_SETTINGS = [*(name for name in METHOD_SETTINGS if name != "gaps"), "window", "shuffles", "start"]


def _miss_axis(misses: Any, title: str = "Typical miss (factor)") -> dict[str, Any]:
    """A log axis from a factor of 1, which is no miss at all."""
    top = 1.12 * np.log10(np.nanmax(np.asarray(misses, float), initial=_FACTOR_TICKS[2]))
    ticks = _FACTOR_TICKS[(_FACTOR_TICKS == 1) | (np.log10(_FACTOR_TICKS) >= _LOWEST_TICK * top)]
    labels = [f"×{tick:,g}" for tick in ticks]
    return axis(title, type="log", range=[0, top], tickvals=ticks.tolist(), ticktext=labels)


def lead_axis(result: HowFarAheadResult, longest: int) -> dict[str, Any]:
    step = next(step for step in (1, 2, 4, 7, 14, 28) if longest / step <= 7)
    ticks = sorted({1, *range(step, longest + 1, step)})
    return axis(f"{result.dataset.period.nouns.capitalize()} ahead", tickvals=ticks, range=[0.5, longest + 0.5])


def _subject(result: HowFarAheadResult) -> str:
    return formats.subject(result.dataset, [result.place])


def track_settings(result: HowFarAheadResult) -> str:
    return settings_line(result, without=_ENTROPY_SETTINGS)


def _leads_drawn(result: HowFarAheadResult) -> pd.DataFrame:
    """To well past the horizon's range. The rest would squeeze the leads that matter."""
    return result.leads.head(max(_FEWEST_LEADS, ceil(1.5 * result.stated_row.horizon_high)))


def with_horizon(result: HowFarAheadResult) -> Figure:
    row = result.stated_row
    length = words.horizon_length(row, result.dataset.period)
    marked = (int(row.horizon), f"Horizon: {length}") if words.is_telling(row) and row.horizon else None
    return replace(outlook.fan(result, marked), settings=track_settings(result))


def by_lead(result: HowFarAheadResult) -> Figure | None:
    row = result.stated_row
    if np.isnan(row.horizon):
        return None
    table = _leads_drawn(result)
    colour = theme.colour_of(result.dataset)
    period = result.dataset.period
    record = table["track_record"]
    # Far beyond the horizon, a large loss would flatten the leads that matter.
    limits = [max(min(record.min() - 0.05, -0.1), -0.5), max(record.max(), 0.3) + 0.08]
    misses = [
        "" if np.isnan(lead.simple) else f". Typical miss ×{words.factor(lead.simple)}" for lead in Lead.of(table)
    ]
    x = {"x": table["lead"].to_numpy()}
    ends = {"x": [0.5, len(table) + 0.5]}
    traces = [
        line(x, record, "Track record", colour, width=2.8, mode="lines+markers", text=misses)
        | {"hovertemplate": "%{y:.0%}%{text}<extra></extra>"},
        line(ends, [USEFUL] * 2, f"Useful from {USEFUL:.0%}", theme.REFERENCE, "dash", 1.5, hoverinfo="skip"),
    ]
    yaxis = axis("Error saved by recent data", range=limits, tickformat=".0%")
    return Figure(
        f"{_subject(result)}: how much recent data help",
        f"The share of the usual level’s error that the outlook has saved, to "
        f"{formats.last_day(result.dataset, row.period)}. The horizon is the last {period.noun} before it drops "
        f"under {USEFUL:.0%}.",
        plot(traces, lead_axis(result, len(table)), yaxis, 400, shapes=_horizon_marks(result, colour), hovermode="x"),
        "leads",
        lambda: table,
        {"Track record": Cells(["track_record"])},
        half=True,
        trivial=not words.is_telling(row),
        settings=track_settings(result),
    )


def _horizon_marks(result: HowFarAheadResult, colour: str) -> list[Trace]:
    row = result.stated_row
    label = f"Horizon: {words.horizon_length(row, result.dataset.period)}"
    mark = theme.marker_line(max(row.horizon, 0.5), label)
    if row.horizon > len(_leads_drawn(result)) / 2:
        mark["label"]["xanchor"] = "right"
    if row.horizon_low == row.horizon_high:
        return [mark]
    name = f"Likely range, {words.horizon_range(row)}"
    return [theme.shade(row.horizon_low, row.horizon_high, theme.faded(colour, 0.12), name), mark]


def by_stretch(result: HowFarAheadResult) -> Figure | None:
    table = result.stretches
    if np.isnan(result.stated_row.horizon) or table["miss"].isna().all():
        return None
    period = result.dataset.period
    colour = theme.colour_of(result.dataset)
    traces = []
    lines = {}
    for lead, fill in zip(QUOTED_LEADS, [theme.faded(colour, 0.4), colour], strict=True):
        rows = table[table["lead"] == lead]
        bars = {"type": "bar", "x": rows["stretch"].str.capitalize().tolist(), "y": numbers(rows["miss"])}
        bars["text"] = ["" if np.isnan(miss) else f"×{words.factor(miss)}" for miss in rows["miss"]]
        name = words.ahead(period, lead).capitalize()
        lines[name] = Cells(rows=rows.index)
        bars |= {"name": name, "marker": {"color": fill}, "textposition": "outside"}
        bars |= {"customdata": rows["forecasts"].tolist(), "hovertemplate": "%{text}, from %{customdata} forecasts"}
        bars |= {"constraintext": "none", "textfont": {"size": 11}}  # or narrow bars shrink their labels
        traces.append(bars | {"cliponaxis": False, "showlegend": True})
    absent = " A stretch with too few forecasts has no bar." if table["miss"].isna().any() else ""
    xaxis = axis("When the forecast was made", type="category", range=[-0.5, 2.5])
    return Figure(
        f"{_subject(result)}: the miss when rising, falling and steady",
        f"Eight forecasts in ten fell within this factor of the reported value, {words.checked_when(result)}; ×2 "
        "is between half and double. Rising or falling means that the level had "
        f"moved by a quarter in {period.count(MOVED_OVER)}. Differences between the stretches are not tested.{absent}",
        plot(traces, xaxis, _miss_axis(table["miss"]), 400, bargap=0.3),
        "stretches",
        lines=lines,
        half=True,
        trivial=not words.is_telling(result.stated_row),
        settings=track_settings(result),
    )


def through_the_years(result: HowFarAheadResult) -> Figure | None:
    drawn = np.flatnonzero(result.history[["horizon", "above_chance"]].notna().any(axis=1))
    if not len(drawn):
        return None
    table = result.history[drawn[0] : drawn[-1] + 1]
    period = result.dataset.period
    colour = theme.colour_of(result.dataset)
    x = along(table["period"])
    horizons = table["horizon"].mask(table["mostly_zero"])
    horizon = line(x, horizons, "Horizon", colour, width=1.8, yaxis="y2")
    horizon["line"]["shape"] = "hv"
    partial = table["partial"].to_numpy()
    touching = np.convolve(partial, [1, 1, 1])[1:-1] > 0  # so that the two lines meet
    score = theme.LABELS["above_chance"]
    traces = [
        horizon,
        *band(x, table["chance_low"], table["chance_high"], "Chance (5–95%)", legendrank=2000),
        line(x, table["above_chance"].where(touching), "Partial window", theme.faded(theme.INK, 0.3))
        | {"showlegend": False, "meta": score},
        line(x, table["above_chance"].where(~partial), score, theme.INK, width=1.3),
    ]
    top = 1.05 * np.nanmax(horizons.to_numpy(), initial=4)
    upper = value_axis(f"Horizon ({period.nouns})", domain=[0.56, 1], hoverformat="d", range=[-top / 30, top], nticks=5)
    lower = value_axis("Above chance", domain=[0, 0.46], hoverformat=".2f")
    zeros = ", unless values were nearly all zero" if table["mostly_zero"].any() else ""
    faint = " Faint stretches have one long gap." if table["above_chance"][partial].notna().any() else ""
    return Figure(
        f"{_subject(result)}: the horizon and predictability through the years",
        f"Above, the horizon as it would have been stated on each date{zeros}. Below, the permutation-entropy score of "
        f"the {period.count(result.settings.window)} up to that date, which measures pattern and is no lead "
        f"time.{faint}",
        plot(traces, time_axis(result.dataset), lower, 440, yaxis2=upper, hovermode="x unified", hoversubplots="axis"),
        "history",
        lambda: table.assign(horizon=horizons),
        {
            "Horizon": Cells(["horizon"]),
            "Chance (5–95%)": Cells(["chance_low", "chance_high"]),
            score: Cells(["above_chance"]),
        },
    )


def _short_horizon(row: PlaceHorizon) -> str:
    return f"{row.horizon:.0f}{'+' if row.open_ended else ''}"


def horizon_map(result: HowFarAheadResult) -> Figure | None:
    def tile(row: PlaceHorizon) -> Tile:
        length = _short_horizon(row)
        unclear = row.horizon and not words.helps(row)
        label = f"({length})" if unclear else f"<b>{length}</b>"
        return Tile(row.location, row.horizon if words.is_telling(row) else np.nan, "{postal}<br>" + label)

    nouns = result.dataset.period.nouns
    rows = PlaceHorizon.of(result.places)
    tiles = map(tile, rows)
    drawn = state_tiles(tiles, theme.colour_of(result.dataset), f"Horizon ({nouns})", _LOWEST_TOP, f"%{{z}} {nouns}")
    if drawn is None:
        return None
    others = "" if all(map(state_named, result.places["location"])) else " Other places are in the table."
    as_of = formats.last_day(result.dataset, result.places["period"].max())
    return Figure(
        f"{result.dataset.title}: the horizon by state, as of {as_of}",
        f"Each number is a horizon in {nouns}; + means “or more”. Horizons are noisy: the table gives each one’s "
        f"range. One in brackets could be 0. White states have none, or nearly all zeros.{others}",
        drawn,
        "places",
        lambda: on_tiles(result.places[[words.is_telling(row) for row in rows]]),
        trivial=not any(map(words.is_telling, rows)),
        on_click="openPlace",
        settings=track_settings(result),
    )


def miss(row: Row, name: str) -> str:
    return f"×{words.factor(getattr(row, name))}"


class _Remarked(PlaceHorizon):
    remark: str


class _InPeriods(Listing):
    """Its headings name the data's period."""

    def shown(self, table: pd.DataFrame) -> dict[str, str]:
        period = PERIODS.get(table["period_name"].iloc[0], STEP)
        headings = super().shown(table)
        return {name: heading.format(noun=period.noun, nouns=period.nouns) for name, heading in headings.items()}


def _with_remarks(result: HowFarAheadResult, table: pd.DataFrame) -> pd.DataFrame:
    def remark(row: PlaceHorizon) -> str:
        remarks = [words.remark(row)]
        if pd.notna(row.period) and latest > row.period:
            remarks.append(f"Reports end on {formats.last_day(result.dataset, row.period)}")
        return ". ".join(filter(None, remarks))

    latest = table["period"].max()
    remarks = [remark(row) for row in PlaceHorizon.of(table)]
    table = table.assign(remark=remarks) if any(remarks) else table
    table = table.assign(**{name: table[name].mask(table["mostly_zero"]) for name in ("horizon", "horizon_low")})
    return table.assign(period_name=result.dataset.period.name).sort_values("horizon", ascending=False, kind="stable")


FIGURES: dict[str, FigureBuilder] = {
    "outlook": with_horizon,
    "leads": by_lead,
    "stretches": by_stretch,
    "history": through_the_years,
    "map": horizon_map,
}
LISTINGS = [
    _InPeriods(
        "Every place",
        "places",
        _Remarked,
        {
            "location": Column("Place"),
            "horizon": Column("Horizon, {nouns}", lambda row, _: _short_horizon(row)),
            "horizon_low": Column("Likely range", lambda row, _: words.horizon_range(row, "+")),
            "miss_1": Column("Miss, 1 {noun} ahead", miss),
            "miss_4": Column("Miss, 4 {nouns} ahead", miss),
            "remark": Column("Remark"),
        },
        "As of the last date in range. A miss is the factor within which eight forecasts in ten fell. The "
        "likely range holds eight resamples in ten; + means that no longer lead could be tried.",
        adapt=_with_remarks,
    ),
]
