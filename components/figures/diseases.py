"""Diseases side by side."""

import numpy as np

from ...core.analyses.definition import Result
from ...core.analyses.diseases import Diseases
from . import theme
from .chart import Figure, FigureBuilder, Listing
from .theme import axis, dots, line, numbers, plot, text, value_axis

_HOVER: theme.Trace = {"hovertemplate": "%{text}: %{y:.3f}"}


def at_one_length(result: Result[Diseases]) -> Figure:
    table, colours, show = result.boxes, theme.colours(result.datasets), result.settings.show
    names = [text(title) for title in table["data"]]
    traces = [theme.boxes([text(title)], own, colours[str(title)]) for title, own in table.groupby("data", sort=False)]
    traces.append(theme.chance_marks(names, table["chance"] * (show != "above_chance")))
    return Figure(
        f"Predictability over {result.dataset.period.count(result.settings.window)}, by disease",
        "Each box holds the middle half of the places’ means; the whiskers cover them all.",
        plot(traces, axis(type="category"), value_axis(theme.LABELS[show]), 400),
        "boxes",
    )


def whole_series(result: Result[Diseases]) -> Figure | None:
    table, colours = result.whole, theme.colours(result.datasets)
    if table.empty:
        return None
    chance: theme.Trace = {"marker": {"size": 5, "opacity": 0.45, "symbol": "diamond"}, "legendrank": 2000} | _HOVER
    traces = [
        dots(numbers(table["reported"]), numbers(table["chance"]), "Chance", theme.CHANCE, table["location"], **chance)
    ]
    for title, own in table.groupby("data", sort=False):
        marker = {"size": 6, "opacity": 0.8, "symbol": np.where(own["stable"], "circle", "circle-open").tolist()}
        x, y = numbers(own["reported"]), numbers(own["predictability"])
        traces.append(dots(x, y, str(title), colours[str(title)], own["location"], marker, **_HOVER))
    label = "1 − selection score" if result.settings.whole_as_study else theme.LABELS["predictability"]
    return Figure(
        "Whole series: predictability against length",
        "One dot a place; open ones are not yet stable. A series that is mostly gaps may have no estimate.",
        plot(traces, axis(f"{result.dataset.period.nouns.capitalize()} reported"), value_axis(label), 420),
        "whole",
        half=True,
    )


def rescaled(result: Result[Diseases]) -> Figure | None:
    table, colours = result.tables.get("rescaled"), theme.colours(result.datasets)
    if table is None or table.empty:
        return None
    luck = np.log(1 - result.whole.loc[table.index, "chance"].clip(upper=0.999))
    chance = {"size": 5, "opacity": 0.45, "symbol": "diamond"}
    traces = [dots(numbers(table["log_length"]), numbers(luck), "Chance", theme.CHANCE, None, chance, legendrank=2000)]
    for title, own in table.groupby("data", sort=False):
        x, y = numbers(own["log_length"]), numbers(own["log_entropy"])
        traces.append(
            dots(x, y, str(title), colours[str(title)], own["location"], {"size": 6, "opacity": 0.8}, **_HOVER)
        )
    if "model" in result.tables:
        model, ends = result.model.iloc[0], table["log_length"].quantile([0.02, 0.98]).to_numpy()
        traces.append(line({"x": ends}, model["intercept"] + model["slope"] * ends, "Mixed model", theme.INK, "dash"))
    return Figure(
        "Whole series: length rescaled by R0",
        "The dashed line is the mixed model’s common slope; each disease also has its own.",
        plot(traces, axis(f"log({result.dataset.period.nouns} reported / R0)"), value_axis("log entropy"), 420),
        "rescaled",
        half=True,
    )


def selected_d(result: Result[Diseases]) -> Figure | None:
    if result.whole.empty:
        return None
    shares = result.whole.groupby("data", sort=False)["selected_d"].value_counts(normalize=True).unstack()
    shares = shares.reindex(columns=range(2, 8)).fillna(0)
    cells = theme.heat(
        list(range(2, 8)), [text(name) for name in shares.index], 100 * shares, theme.PALETTE[0], "% of places"
    )
    cells |= {"xgap": 2, "ygap": 2, "hovertemplate": "%{y}, d = %{x}: %{z:.0f}%<extra></extra>"}
    return Figure(
        "The d selected for each disease",
        "The pattern length that the study’s rule picks for whole series, at τ = 1.",
        plot([cells], axis("Selected d", dtick=1), axis(type="category", autorange="reversed", showgrid=False)),
        "whole",
        half=True,
    )


def slope_by_d(result: Result[Diseases]) -> Figure | None:
    if "slopes" not in result.tables:
        return None
    colours = theme.colours(result.datasets)
    traces = [
        dots([row["median_d"]], [row["slope"]], row["data"], colours[row["data"]], marker={"size": 11})
        for row in result.slopes.to_dict("records")
    ]
    return Figure(
        "Does d explain each disease’s slope?",
        "Slopes from the mixed model, against the median selected d.",
        plot(traces, axis("Median selected d", dtick=1), value_axis("Slope of log entropy")),
        "slopes",
        half=True,
    )


CHARTS: dict[str, FigureBuilder] = {
    "boxes": at_one_length,
    "whole": whole_series,
    "rescaled": rescaled,
    "d": selected_d,
    "slopes": slope_by_d,
}
LISTINGS = [
    Listing(
        "ANOVA",
        "anova",
        {
            "term": ("Term", ""),
            "df": ("Degrees of freedom", ".0f"),
            "sum_of_squares": ("Sum of squares", ".3f"),
            "f": ("F", ".1f"),
            "p_value": ("p", "p"),
        },
    ),
    Listing(
        "Tukey’s test",
        "tukey",
        {
            "first": ("First", ""),
            "second": ("Second", ""),
            "difference": ("Second minus first", ".3f"),
            "p_value": ("p, adjusted", "p"),
        },
    ),
]
