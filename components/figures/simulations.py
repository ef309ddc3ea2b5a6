"""The simulation lab's figures."""

from typing import Any

from ...core.analyses.definition import Result
from ...core.analyses.networks import Networks
from ...core.analyses.outbreaks import Outbreaks
from ...core.analyses.scenario import Vaccination
from ...core.analyses.surrogates import Surrogates
from . import theme
from .chart import Figure, FigureBuilder
from .length import curves_plot
from .theme import PALETTE, along, axis, band, line, numbers, plot, value_axis

_CONTACTS = {"Regular": PALETTE[0], "Irregular": PALETTE[1]}
_SHOWN_MULTIPLES, _SHOWN_REGIONS = (0.5, 1.0, 2.0), 3


def outbreak_course(result: Result[Outbreaks]) -> Figure:
    table, colour = result.course, PALETTE[0]
    x = {"x": table["week"].to_numpy()}
    traces = band(x, table["q25"], table["q75"], "Middle half", theme.faded(colour, 0.2))
    traces += [
        line(x, table["median"], "Median", colour),
        line(x, table["example"], "One outbreak", theme.INK, width=1),
    ]
    return Figure(
        "Simulated outbreaks, week by week",
        "Outbreaks that died out early are left out, unless all did.",
        plot(traces, axis("Week"), value_axis("Reported cases", hoverformat=",.0f"), 320, hovermode="x unified"),
        "course",
        half=True,
    )


def outbreak_sizes(result: Result[Outbreaks]) -> Figure:
    bars = {"type": "bar", "x": numbers(result.sizes["share_infected"]), "y": numbers(result.sizes["outbreaks"])}
    theory = theme.marker_line(result.theory["final_share_theory"].iloc[0], "Theory")
    return Figure(
        "How many each outbreak infected",
        "An outbreak either dies out early or runs to near its final size.",
        plot(
            [bars | {"marker": {"color": PALETTE[0]}, "name": ""}],
            axis("Share of the population infected", tickformat=".0%"),
            axis("Outbreaks"),
            320,
            shapes=[theory],
        ),
        "sizes",
        half=True,
    )


def outbreak_curve(result: Result[Outbreaks]) -> Figure:
    return Figure(
        "Simulated outbreaks: predictability by length",
        "Windows open with the outbreak. Once it is over, the zeros that follow add nothing but noise.",
        curves_plot(
            {"Outbreaks": result.curve}, {"Outbreaks": PALETTE[0]}, "predictability", "Weeks from the first case"
        ),
        "curve",
    )


def scenario_cases(result: Result[Vaccination]) -> Figure:
    regions = list(result.tables["values"].groupby("location", sort=False))[:_SHOWN_REGIONS]
    traces = [
        line(along(own["period"]), own["value"], str(name), colour, width=1.2)
        for (name, own), colour in zip(regions, PALETTE, strict=False)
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
            shapes=[theme.marker_line(f"{year}-01-01", f"Vaccine, {year}")] * (result.settings.coverage > 0),
            hovermode="x unified",
        ),
        "values",
    )


def network_boxes(result: Result[Networks]) -> Figure:
    table = result.boxes
    capped = table.groupby("multiple")["capped"].transform("max") > 0
    labels = table["multiple"].map("{:g}×".format) + capped.map({True: "<br>capped", False: ""})
    traces = [
        theme.boxes(labels[own.index].tolist(), own, _CONTACTS[str(name)], str(name))
        for name, own in table.groupby("contacts", sort=False)
    ]
    chance = table.groupby(labels, sort=False)["chance"].mean()
    traces.append(theme.chance_marks(chance.index.tolist(), chance))
    xaxis = axis("Transmissibility, relative to the threshold", type="category", tickangle=0)
    return Figure(
        "Predictability by transmissibility",
        "One whole run a network. Where the transmission probability would pass 1, it is capped.",
        plot(traces, xaxis, value_axis(theme.LABELS["predictability"]), 440, boxmode="group"),
        "boxes",
        half=True,
    )


def network_curves(result: Result[Networks]) -> Figure:
    curves = {str(name): own for name, own in result.curve.groupby("contacts", sort=False)}
    return Figure(
        "Networks: predictability by length",
        "Windows from every transmissibility together.",
        curves_plot(curves, _CONTACTS, "predictability", f"Window length (values of {result.settings.step} steps)"),
        "curve",
        half=True,
    )


def network_epidemics(result: Result[Networks]) -> Figure:
    traces, axes = [], {}
    for row, multiple in enumerate(_SHOWN_MULTIPLES):
        name = f"y{row + 1}".removesuffix("1")
        axes[name.replace("y", "yaxis")] = axis(f"{multiple:g}× threshold", domain=[row / 3, row / 3 + 0.29], nticks=3)
        for contacts, own in result.epidemics[result.epidemics["multiple"] == multiple].groupby("contacts", sort=False):
            style: dict[str, Any] = {"yaxis": name, "legendgroup": contacts, "showlegend": row == 0}
            traces.append(
                line(along(own["step"]), own["cases"], str(contacts), _CONTACTS[str(contacts)], width=1, **style)
            )
    return Figure(
        "Epidemic curves below, at and above the threshold",
        f"New infections every {result.settings.step} steps in one run. An epidemic that ends is seeded again.",
        plot(traces, axis("Step", fixedrange=False), axes.pop("yaxis"), 460, **axes),
        "epidemics",
    )


def surrogate_entropy(result: Result[Surrogates]) -> Figure:
    table = result.places
    ends = [table[["observed", "low"]].min().min(), table[["observed", "high"]].max().max()]
    errors = {
        "array": numbers(table["high"] - table["synthetic"]),
        "arrayminus": numbers(table["synthetic"] - table["low"]),
    }
    colour = theme.colour_of(result.dataset)
    places = theme.dots(numbers(table["observed"]), numbers(table["synthetic"]), "One place", colour, table["location"])
    places["error_y"] = errors | {"color": theme.faded(colour, 0.35), "width": 0}
    return Figure(
        f"{result.dataset.title}: Markov chains against the data",
        "Bars hold 90% of the chains. On the dashed line, chains and data have the same entropy.",
        plot(
            [line({"x": ends}, ends, "Equal", theme.CHANCE, "dash", hoverinfo="skip"), places],
            axis("Entropy of the data", hoverformat=".3f"),
            axis("Entropy of the chains", hoverformat=".3f"),
            460,
        ),
        "places",
    )


SIR_CHARTS: dict[str, FigureBuilder] = {"course": outbreak_course, "sizes": outbreak_sizes, "length": outbreak_curve}
SCENARIO_CHARTS: dict[str, FigureBuilder] = {"cases": scenario_cases}
NETWORK_CHARTS: dict[str, FigureBuilder] = {
    "boxes": network_boxes,
    "length": network_curves,
    "epidemics": network_epidemics,
}
MARKOV_CHARTS: dict[str, FigureBuilder] = {"entropy": surrogate_entropy}
