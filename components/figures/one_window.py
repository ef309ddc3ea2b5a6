"""Inside one window: the years before it, its patterns, and its choice of d and τ."""

from typing import Any

import numpy as np

from ...core.analyses import formats
from ...core.analyses.rolling import words
from ...core.analyses.rolling.result import Pair, RollingResult
from . import theme
from .figure import Cells, Figure, settings_line
from .theme import Trace, axis, line, numbers, plot, value_axis

_MOST_PATTERNS = 10


def _inspected_subject(result: RollingResult) -> str:
    return formats.subject(result.dataset, [result.inspected.location])


def _inspected_colour(result: RollingResult) -> str:
    drawn = [row.location for row in result.drawn_places]
    colours = dict(zip(drawn, theme.place_colours(result.dataset), strict=False))
    return colours.get(result.inspected.location, theme.MUTED)


def against_earlier_years(result: RollingResult) -> Figure | None:
    if result.seasons is None:
        return None
    window = result.inspected
    dataset = result.dataset
    colour = _inspected_colour(result)
    years = [formats.month(dataset, period, closing=True) for period in result.seasons["period"]]
    bars: Trace = {
        "type": "bar",
        "x": years,
        "y": numbers(result.seasons["above_chance"]),
        "showlegend": False,
        "name": "",
    }
    bars["marker"] = {"color": [*[theme.faded(colour, 0.25)] * (len(years) - 2), theme.faded(colour, 0.6), colour]}
    bars |= {
        "text": list(map(formats.score, result.seasons["above_chance"])),
        "textposition": "outside",
        "cliponaxis": False,
    }
    reading = f"Each bar is the {dataset.period.count(window.periods)} up to that date"
    if window.shared_periods is not None:
        reading += f", cut to the {window.shared_periods} that the last two both report"
    marks = []
    if np.isnan(window.verdict_margin):
        reading += ". There are too few years to say how much they usually differ."
    else:
        reading += ". The last differs clearly from the one before only if it ends outside the dashed box."
        box = {"x0": len(years) - 1.5, "x1": len(years) - 0.5, "line": {"color": theme.INK, "width": 1, "dash": "dash"}}
        reach = {"y0": window.previous_year - window.verdict_margin, "y1": window.previous_year + window.verdict_margin}
        marks.append({"type": "rect", **box, **reach})
    return Figure(
        f"{_inspected_subject(result)}: {words.inspected_name(result)} against earlier years",
        reading,
        plot([bars], axis(type="category"), value_axis(theme.LABELS["above_chance"]), 300, shapes=marks, bargap=0.35),
        "seasons",
        half=True,
        settings=settings_line(result, without=["test", "start"]),
    )


def shapes(patterns: list[str], colour: str, **more: Any) -> Trace:
    """Each pattern as a little line, centred on x = 0, 1, 2, …"""
    ranks = np.array([[*map(int, pattern), np.nan] for pattern in patterns])
    d = ranks.shape[1] - 1
    x = np.arange(len(ranks))[:, None] + np.append(np.linspace(-0.26, 0.26, d), np.nan)
    style = {"mode": "lines+markers", "marker": {"size": 5}, "hoverinfo": "skip", "showlegend": False}
    return line({"x": numbers(x.ravel())}, ((ranks - 1) / (d - 1)).ravel(), "", colour, width=1.5) | style | more


def pattern_shares(result: RollingResult) -> Figure | None:
    table = result.patterns
    if table is None:
        return None
    window = result.inspected
    colour = _inspected_colour(result)
    shown = table.nlargest(_MOST_PATTERNS, "share") if len(table) > _MOST_PATTERNS else table
    ranks = {"customdata": shown["pattern"].tolist(), "hovertemplate": "Ranks %{customdata}: %{y:.0%}"}
    bar: Trace = {"type": "bar", "x": np.arange(len(shown)), **ranks}
    traces = [bar | {"y": numbers(shown["share"]), "name": "This window", "marker": {"color": colour}}]
    lines = {"This window": Cells(["share"])}
    if window.compared_with is not None:
        name = words.earlier_window(result).capitalize()
        lines[name] = Cells(["share_before"])
        earlier = {"name": name, "marker": {"color": theme.faded(colour, 0.3)}}
        traces.insert(0, bar | {"y": numbers(shown["share_before"])} | earlier)
    even = line({"x": [-0.5, len(shown) - 0.5]}, [1 / len(table)] * 2, "All equally likely", theme.CHANCE, "dash")
    traces += [even | {"hoverinfo": "skip"}, shapes(shown["pattern"].tolist(), theme.INK, yaxis="y2")]
    return Figure(
        f"{_inspected_subject(result)}: patterns in {words.inspected_name(result)}",
        f"{'The commonest shapes' if len(shown) < len(table) else 'The shapes'} of {window.d} values, "
        f"{result.dataset.period.count(window.tau or 0)} apart. The more uneven the bars, the more predictable.",
        plot(
            traces,
            axis(visible=False),
            value_axis("Share of patterns", domain=[0.2, 1], tickformat=".0%"),
            300,
            yaxis2=axis(visible=False, domain=[0, 0.17], range=[-0.2, 1.2]),
            bargap=0.3,
        ),
        "patterns",
        lambda: shown,
        lines,
        half=True,
        settings=settings_line(result, ["test", "shuffles", "start", "end"], d=(window.d,) * 2, tau=(window.tau,) * 2),
    )


def pair_grid(result: RollingResult) -> Figure | None:
    if result.grid is None:
        return None
    lengths, delays = (list(range(low, high + 1)) for low, high in (result.settings.d, result.settings.tau))
    grid = result.grid["entropy"].to_numpy().reshape(len(delays), len(lengths)).T
    chosen = next(row for row in Pair.of(result.grid) if row.chosen)
    colour = _inspected_colour(result)
    cells = theme.heat(delays, lengths, grid, colour, "Entropy H", xgap=3, ygap=3)
    cells |= {"reversescale": True, "zmax": 1, "zmin": min(np.nanmin(grid), 0.6)}
    cells |= {"hovertemplate": "d = %{y}, τ = %{x}: H = %{z:.3f}<extra></extra>"}
    if grid.shape[1] <= 8:
        cells |= {"texttemplate": "%{z:.2f}", "textfont": {"size": 13}, "showscale": False}
    corners = {"x0": chosen.tau - 0.5, "x1": chosen.tau + 0.5, "y0": chosen.d - 0.5, "y1": chosen.d + 0.5}
    return Figure(
        f"{_inspected_subject(result)}: entropy at each d and τ in {words.inspected_name(result)}",
        f"The window takes the outlined pair, d = {chosen.d} and τ = {chosen.tau}. Blank pairs have too few patterns.",
        plot(
            [cells],
            axis(f"Delay τ ({result.dataset.period.nouns})", dtick=1 + grid.shape[1] // 14),
            axis("Pattern length d", dtick=1, showgrid=False),
            300,
            shapes=[{"type": "rect", "line": {"color": theme.INK, "width": 2.5}, **corners}],
        ),
        "grid",
        half=True,
        trivial=min(grid.shape) == 1,
        settings=settings_line(result, without=["test", "shuffles", "start", "end"]),
    )
