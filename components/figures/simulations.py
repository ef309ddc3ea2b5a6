"""The simulation lab's figures."""

from typing import Any

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.markov.result import MarkovResult
from ...core.analyses.network.result import NetworksResult
from ...core.analyses.scenario.result import ScenarioResult
from ...core.analyses.sir import words as sir_words
from ...core.analyses.sir.result import OutbreaksResult
from . import theme
from .figure import METHOD_SETTINGS, Cells, Figure, FigureBuilder, settings_line
from .length import CHANCE_LINE, curves_plot
from .theme import PALETTE, along, axis, band, line, numbers, plot, value_axis

_CONTACTS = {"Regular": PALETTE[0], "Irregular": PALETTE[1]}
_SHOWN_MULTIPLES = (0.5, 1.0, 2.0)
_SHOWN_REGIONS = 3


def outbreak_course(result: OutbreaksResult) -> Figure:
    table = result.course
    colour = PALETTE[0]
    x = {"x": table["week"].to_numpy()}
    traces = band(x, table["q25"], table["q75"], "Middle half", theme.faded(colour, 0.2))
    traces += [
        line(x, table["median"], "Median", colour),
        line(x, table["example"], "One outbreak", theme.INK, width=1),
    ]
    return Figure(
        "Simulated outbreaks, week by week",
        f"Of {sir_words.shown(result)}.",
        plot(traces, axis("Week"), value_axis("Reported cases", hoverformat=",.0f"), 320, hovermode="x unified"),
        "course",
        lines={"Middle half": Cells(["q25", "q75"]), "Median": Cells(["median"]), "One outbreak": Cells(["example"])},
        half=True,
        settings=settings_line(result, without=METHOD_SETTINGS),
    )


def outbreak_sizes(result: OutbreaksResult) -> Figure:
    bars = {"type": "bar", "x": numbers(result.sizes["share_infected"]), "y": numbers(result.sizes["outbreaks"])}
    theory = theme.marker_line(result.outcomes.final_share_theory, "Theory")
    return Figure(
        "Simulated outbreaks: how many each infected",
        f"By week {result.settings.weeks}, when {result.outcomes.still_running:.0%} were still going. The line is "
        "the final size in theory.",
        plot(
            [bars | {"marker": {"color": PALETTE[0]}, "name": ""}],
            axis("Share of the population infected", tickformat=".0%"),
            axis("Outbreaks"),
            320,
            shapes=[theory],
        ),
        "sizes",
        half=True,
        settings=settings_line(result, without=METHOD_SETTINGS),
    )


def outbreak_curve(result: OutbreaksResult) -> Figure:
    return Figure(
        "Simulated outbreaks: predictability by length",
        f"Of {sir_words.shown(result)}. Windows open with the outbreak. "
        "Once it is over, the zeros that follow add nothing but noise.",
        curves_plot(
            {"Outbreaks": result.curve}, {"Outbreaks": PALETTE[0]}, "above_chance", "Weeks from the first case"
        ),
        "curve",
        lines=CHANCE_LINE | {"Outbreaks": Cells()},
    )


def scenario_cases(result: ScenarioResult) -> Figure:
    regions = list(result.values.groupby("location", sort=False))[:_SHOWN_REGIONS]
    traces = [
        line(along(region["period"]), region["value"], str(name), colour, width=1.2)
        for (name, region), colour in zip(regions, PALETTE, strict=False)
    ]
    year = result.settings.year
    return Figure(
        "Simulated weekly cases",
        f"The first {len(regions)} of {result.settings.regions} regions.",
        plot(
            traces,
            axis(type="date", hoverformat="%-d %b %Y", fixedrange=False),
            value_axis("Reported cases", hoverformat=",.0f"),
            400,
            shapes=[theme.marker_line(f"{year}-01-01", f"Vaccine, {year}")] if result.settings.coverage else [],
            hovermode="x unified",
        ),
        "values",
        lambda: pd.concat(region for _, region in regions),
    )


def network_boxes(result: NetworksResult) -> Figure:
    table = result.boxes
    capped = table.groupby("multiple")["capped"].transform("max") > 0
    labels = table["multiple"].map("{:g}×".format) + capped.map({True: "*", False: ""})
    traces = [
        theme.boxes(labels[rows.index].tolist(), rows, _CONTACTS[str(name)], str(name))
        for name, rows in table.groupby("contacts", sort=False)
    ]
    chance = table.groupby(labels, sort=False)["chance"].mean()
    traces.append(theme.chance_marks(chance.index.tolist(), chance))
    xaxis = axis("Transmissibility, relative to the threshold", type="category", tickangle=0)
    return Figure(
        "Simulated networks: predictability by transmissibility",
        "Each box holds the scores of whole runs. A star means that the transmission probability was capped at 1.",
        plot(traces, xaxis, value_axis(theme.LABELS["predictability"]), 440, boxmode="group"),
        "boxes",
        lines=CHANCE_LINE,
        half=True,
    )


def network_curves(result: NetworksResult) -> Figure:
    curves = {str(name): curve for name, curve in result.curve.groupby("contacts", sort=False)}
    return Figure(
        "Simulated networks: predictability by length",
        "Lines are means over windows from every transmissibility, and dotted lines hold the middle half.",
        curves_plot(curves, _CONTACTS, "predictability", f"Window length (values of {result.settings.step} steps)"),
        "curve",
        lines=CHANCE_LINE,
        half=True,
    )


def network_epidemics(result: NetworksResult) -> Figure:
    traces = []
    axes = {}
    for row, multiple in enumerate(_SHOWN_MULTIPLES):
        name = f"y{row + 1}".removesuffix("1")
        axes[name.replace("y", "yaxis")] = axis(f"{multiple:g}× threshold", domain=[row / 3, row / 3 + 0.29], nticks=3)
        for contacts, run in result.epidemics[result.epidemics["multiple"] == multiple].groupby("contacts", sort=False):
            style: dict[str, Any] = {"yaxis": name, "legendgroup": contacts, "showlegend": row == 0}
            traces.append(
                line(along(run["step"]), run["cases"], str(contacts), _CONTACTS[str(contacts)], width=1, **style)
            )
    return Figure(
        "Simulated networks: epidemics below, at and above the threshold",
        f"New infections every {result.settings.step} steps in one run. An epidemic that ends is seeded again.",
        plot(traces, axis("Step"), axes.pop("yaxis"), 460, **axes),
        "epidemics",
        lambda: result.epidemics[result.epidemics["multiple"].isin(_SHOWN_MULTIPLES)],
        settings=settings_line(result, without=[*METHOD_SETTINGS, "runs"]),
    )


def chains_against_data(result: MarkovResult) -> Figure:
    table = result.places.assign(reach=result.places["high"] + result.places["allowance"])
    ends = [table[["observed", "low"]].min().min(), table[["observed", "reach"]].max().max()]
    colour = theme.colour_of(result.dataset)
    places = theme.dots(numbers(table["observed"]), numbers(table["synthetic"]), "One place", colour, table["location"])
    places["error_y"] = theme.error_bars(table["synthetic"], table["low"], table["reach"], theme.faded(colour, 0.35))
    return Figure(
        f"{formats.subject(result.dataset, table['location'].tolist())}: Markov chains against the data",
        "Bars hold 90% of the chains, and reach further up by what sampling takes from them. "
        "On the dashed line, chains and data have the same entropy.",
        plot(
            [line({"x": ends}, ends, "Equal", theme.CHANCE, "dash", hoverinfo="skip"), places],
            axis("Entropy of the data", hoverformat=".3f"),
            axis("Entropy of the chains", hoverformat=".3f"),
            460,
        ),
        "places",
        lambda: table,
        {"One place": Cells()},
    )


SIR_FIGURES: dict[str, FigureBuilder] = {"course": outbreak_course, "sizes": outbreak_sizes, "length": outbreak_curve}
SCENARIO_FIGURES: dict[str, FigureBuilder] = {"cases": scenario_cases}
NETWORK_FIGURES: dict[str, FigureBuilder] = {
    "boxes": network_boxes,
    "length": network_curves,
    "epidemics": network_epidemics,
}
MARKOV_FIGURES: dict[str, FigureBuilder] = {"entropy": chains_against_data}
