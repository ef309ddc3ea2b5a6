"""Diseases side by side."""

import textwrap
from collections.abc import Iterable

import numpy as np

from ...core.analyses import formats
from ...core.analyses.diseases.result import DiseaseBox, DiseasesResult, Slope
from . import listing, theme
from .figure import Cells, Figure, FigureBuilder, settings_line
from .listing import Column, Listing
from .theme import axis, dots, line, numbers, plot, text, value_axis

_HOVER: theme.Trace = {"hovertemplate": "%{text}: %{y:.3f}"}
_SHUFFLED = {"size": 5, "opacity": 0.45, "symbol": "diamond"}
_BOX = ["low", "q25", "median", "q75", "high"]
_STUDY_RULE = {"d": (2, 7), "tau": (1, 1), "select": "observed"}


def _subject(result: DiseasesResult, drawn: Iterable[str]) -> str:
    """`drawn` holds the diseases' titles. One with no estimate is not among them."""
    if len(result.datasets) == 1:
        return formats.subject(result.dataset, result.settings.places(result.dataset))
    count = " of ".join(map(str, dict.fromkeys([len(set(drawn)), len(result.datasets)])))
    return f"{count} diseases {formats.in_places(result.settings.chosen(result.dataset))}"


def _whole_settings(result: DiseasesResult, study_rule: bool) -> str:
    """Whole series have no window."""
    return settings_line(result, ["window", "whole_as_study"], **(_STUDY_RULE if study_rule else {}))


def _tick(title: str) -> str:
    """On several lines, so that it need not be turned."""
    return "<br>".join(map(text, textwrap.wrap(title, 11, break_long_words=False)))


def at_one_length(result: DiseasesResult) -> Figure:
    table = result.boxes.sort_values("above_chance", ascending=False)
    colours = theme.colours(result.datasets)
    show = result.settings.show
    names = [_tick(title) for title in table["data"]]
    traces = [
        theme.boxes([_tick(str(title))], box, colours[str(title)])
        for title, box in table[table["places"] > 1].groupby("data", sort=False)
    ]
    reading = ["Each box holds the middle half of the places’ means, and its whiskers all of them."] if traces else []
    if show == "above_chance":
        means = dots(names, numbers(table["above_chance"]), "Mean", theme.INK, marker={"size": 8}, showlegend=True)
        means["error_y"] = theme.error_bars(
            table["above_chance"], table["above_chance_low"], table["above_chance_high"], theme.INK, 2
        )
        traces.append(means)
        reading.append("The black dot is the disease’s mean, with its 95% interval. Zero is chance.")
    else:
        alone = table[table["places"] == 1]
        traces.append(dots([_tick(title) for title in alone["data"]], numbers(alone["median"]), "One place", theme.INK))
        traces.append(theme.chance_marks(names, table["chance"]))
        reading.append("Only the height above the grey diamond counts.")
    only_a_mean = (table["places"] == 1) & (show == "above_chance")
    xaxis = axis(type="category", categoryorder="array", categoryarray=names, range=[-0.5, len(names) - 0.5])
    return Figure(
        f"{_subject(result, table['data'])}: predictability over {result.dataset.period.count(result.settings.window)}",
        " ".join(reading),
        plot(traces, xaxis, value_axis(theme.LABELS[show]), 400),
        "boxes",
        lambda: table.assign(**{name: table[name].mask(only_a_mean) for name in _BOX}),
        {
            "Mean": Cells(["above_chance", "above_chance_low", "above_chance_high"]),
            "One place": Cells(_BOX, table.index[table["places"] == 1]),
            "Chance": Cells(["chance"]),
        },
        settings=settings_line(result, without=["shuffles", "whole_as_study"]),
    )


def whole_series(result: DiseasesResult) -> Figure | None:
    table = result.whole
    if table.empty:
        return None
    colours = theme.colours(result.datasets)
    shuffled = dots(
        numbers(table["reported"]), numbers(table["chance"]), "Chance", theme.CHANCE, table["location"], _SHUFFLED
    )
    traces = [shuffled | {"legendrank": 2000} | _HOVER]
    for title, places in table.groupby("data", sort=False):
        marker = {"size": 6, "opacity": 0.8, "symbol": np.where(places["stable"], "circle", "circle-open").tolist()}
        x = numbers(places["reported"])
        traces.append(
            dots(
                x,
                numbers(places["predictability"]),
                str(title),
                colours[str(title)],
                places["location"],
                marker,
                **_HOVER,
            )
        )
    as_study = result.settings.whole_as_study
    yaxis = value_axis("1 − selection score" if as_study else theme.LABELS["predictability"])
    return Figure(
        f"{_subject(result, table['data'])}: whole series against their length",
        "One dot a place; open ones are not yet stable. A series that is mostly gaps may have no estimate.",
        plot(traces, axis(f"{result.dataset.period.nouns.capitalize()} reported"), yaxis, 420),
        "whole",
        lines={"Chance": Cells(["chance"], apart=True)},
        half=True,
        settings=_whole_settings(result, as_study),
    )


def rescaled(result: DiseasesResult) -> Figure | None:
    table = result.rescaled
    if table.empty:
        return None
    colours = theme.colours(result.datasets)
    shuffled = dots(
        numbers(table["log_length"]), numbers(table["log_entropy_shuffled"]), "Chance", theme.CHANCE, None, _SHUFFLED
    )
    traces = [shuffled | {"legendrank": 2000}]
    for title, places in table.groupby("data", sort=False):
        x, y = (numbers(places[name]) for name in ("log_length", "log_entropy"))
        traces.append(
            dots(x, y, str(title), colours[str(title)], places["location"], {"size": 6, "opacity": 0.8}, **_HOVER)
        )
    reading = "One dot a place."
    if model := result.mixed_model:
        ends = table["log_length"].quantile([0.02, 0.98]).to_numpy()
        traces.append(line({"x": ends}, model.intercept + model.slope * ends, "Mixed model", theme.INK, "dash"))
        reading += f" The dashed line is the common slope, {formats.score(model.slope)}; each disease also has its own."
    return Figure(
        f"{_subject(result, table['data'])}: whole series, with length rescaled by R0",
        reading,
        plot(traces, axis(f"log({result.dataset.period.nouns} reported / R0)"), value_axis("log entropy"), 420),
        "rescaled",
        lines={"Chance": Cells(["log_entropy_shuffled"], apart=True)},
        half=True,
        settings=_whole_settings(result, result.settings.whole_as_study),
    )


def selected_d(result: DiseasesResult) -> Figure | None:
    if result.whole["selected_d"].isna().all():
        return None
    lengths = list(range(2, 8))
    shares = result.whole.groupby("data", sort=False)["selected_d"].value_counts(normalize=True).unstack()
    shares = 100 * shares.reindex(columns=lengths).fillna(0)
    cells = theme.heat(lengths, [text(name) for name in shares.index], shares, theme.PALETTE[0], "% of places")
    cells |= {"xgap": 2, "ygap": 2, "hovertemplate": "%{y}, d = %{x}: %{z:.0f}%<extra></extra>"}
    return Figure(
        f"{_subject(result, shares.index)}: the selected d",
        "The pattern length that the study’s rule picks for whole series, at τ = 1.",
        plot([cells], axis("Selected d", dtick=1), axis(type="category", autorange="reversed", showgrid=False)),
        "whole",
        lambda: result.whole.merge(shares.melt(value_name="percent_of_places", ignore_index=False).reset_index()),
        half=True,
        trivial=len(shares) < 2,
        settings=_whole_settings(result, study_rule=True),
    )


def slope_by_d(result: DiseasesResult) -> Figure | None:
    if result.slopes is None:
        return None
    colours = theme.colours(result.datasets)
    traces = [
        dots([row.median_d], [row.slope], row.data, colours[row.data], marker={"size": 11})
        for row in Slope.of(result.slopes)
    ]
    return Figure(
        f"{_subject(result, result.slopes['data'])}: each one’s slope against its d",
        "Slopes from the mixed model, against the median d that the study’s rule selects.",
        plot(traces, axis("Median selected d", dtick=1), value_axis("Slope of log entropy")),
        "slopes",
        half=True,
        settings=_whole_settings(result, result.settings.whole_as_study),
    )


FIGURES: dict[str, FigureBuilder] = {
    "boxes": at_one_length,
    "whole": whole_series,
    "rescaled": rescaled,
    "d": selected_d,
    "slopes": slope_by_d,
}
LISTINGS = [
    Listing(
        "Diseases ranked",
        "boxes",
        DiseaseBox,
        {
            "data": Column("Disease"),
            "above_chance": Column("Above chance", listing.estimate),
            "places": Column("Places", listing.number(",d")),
            "first_year": Column("From", listing.number("d")),
            "last_year": Column("To", listing.number("d")),
        },
        "Means over all windows, with 95% intervals over the years.",
        adapt=lambda result, table: table.sort_values("above_chance", ascending=False),
    ),
]
