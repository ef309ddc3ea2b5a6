"""The study's figures in pairs, drawn by the ordinary figure builders."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from ...core.analyses.diseases.result import AnovaTerm, TukeyPair
from ...core.analyses.study.result import METHODS, Quantity, StudyResult
from ...core.data.dataset import Dataset
from . import diseases, length, listing, rolling, simulations, theme, vaccine
from .figure import Figure, FigureBuilder, settings_line, source_line
from .listing import Column, Listing


class Pair(NamedTuple):
    panel: str  # in the analysis
    draw: FigureBuilder
    number: str
    topic: str


_EVERY_WINDOW = partial(rolling.through_time, plain=True)
PAIRS = {
    "1": Pair("fig1", _EVERY_WINDOW, "Fig. 1", "entropy through time"),
    "2a": Pair("fig2", length.by_length, "Fig. 2a", "predictability by length"),
    "2b": Pair("fig3", diseases.at_one_length, "Fig. 2b", "diseases at 16 weeks"),
    "3a": Pair("fig3", diseases.whole_series, "Fig. 3a", "whole series"),
    "3b": Pair("fig3", diseases.rescaled, "Fig. 3b", "length rescaled by R0"),
    "s2": Pair("fig3", diseases.selected_d, "Supp. Fig. 2", "the selected d"),
    "s3": Pair("fig3", diseases.slope_by_d, "Supp. Fig. 3", "slopes against d"),
    "4a": Pair("fig4a", _EVERY_WINDOW, "Fig. 4a", "entropy around the vaccine"),
    "4b": Pair("fig4b", vaccine.divergence_boxes, "Fig. 4b", "patterns around the vaccine"),
    "5a": Pair("fig5", simulations.network_curves, "Fig. 5a", "simulated epidemics by length"),
    "5b": Pair("fig5", simulations.network_boxes, "Fig. 5b", "regular and irregular contacts"),
    "s4": Pair("sweep", length.by_length, "Supp. Fig. 4", "a sweep over d = 2–5 and τ = 1–4"),
    "s5": Pair("weighted", length.by_length, "Supp. Fig. 5", "weighted entropy"),
}
_TABULATED = ("1", "2a", "3a", "4a", "4b", "5b", "s4", "s5")  # the figure whose numbers each panel gives the table


def _panel(pair: Pair, method: str, result: StudyResult) -> Figure | None:
    name = f"{pair.panel}-{method}"
    panel = result.panels.get(name)
    figure = pair.draw(panel) if panel else None
    if panel is None or figure is None:
        return None
    if pair.panel == "fig1":
        figure = _with_consecutive_years(figure, result.fluctuations[method].years, panel.dataset)
    return replace(
        figure,
        title=f"{pair.number}, {METHODS[method].lower()}. {figure.title}",
        table=f"{name}-{figure.table}",
        half=True,
        on_click="",
        settings=figure.settings or settings_line(panel),
        source=source_line(panel),
    )


def _with_consecutive_years(figure: Figure, years: pd.DataFrame, dataset: Dataset) -> Figure:
    """The table's lowest and highest entropy are those of consecutive years, which the line passes beyond."""
    dates = rolling.last_days(dataset, years["period"]).astype(str).tolist()
    dots = theme.dots(dates, theme.numbers(years["entropy"]), "Consecutive years", theme.INK, marker={"size": 5})
    return replace(figure, plot=figure.plot | {"data": [*figure.plot["data"], dots]})


FIGURES: dict[str, FigureBuilder] = {
    f"{key}-{method}": partial(_panel, pair, method) for key, pair in PAIRS.items() for method in METHODS
}
LISTINGS = [
    Listing(
        "The numbers behind the figures",
        "comparison",
        Quantity,
        {
            "figure": Column("Figure"),
            "quantity": Column("Quantity"),
            "published": Column("Published method", listing.number("z.3f")),
            "published_chance": Column("Shuffled", listing.number("z.3f")),
            "default": Column("Default method", listing.number("z.3f")),
            "default_chance": Column("Shuffled, default", listing.number("z.3f")),
        },
        "Fig. 1’s rows are of consecutive years, drawn as dots.",
        labels={PAIRS[key].panel: PAIRS[key].number for key in _TABULATED},
    ),
    Listing(
        "Fig. 2b’s ANOVA, as published",
        "fig3-published-anova",
        AnovaTerm,
        {
            "term": Column("Term"),
            "df": Column("Degrees of freedom", listing.number(".0f")),
            "sum_of_squares": Column("Sum of squares", listing.number(".3f")),
            "f": Column("F", listing.number(".1f")),
            "p_value": Column("p", listing.p_value),
        },
        "It takes places as independent. They move together, so its p-values are too small to quote.",
    ),
    Listing(
        "Fig. 2b’s Tukey test, as published",
        "fig3-published-tukey",
        TukeyPair,
        {
            "first": Column("First"),
            "second": Column("Second"),
            "difference": Column("Second minus first", listing.number("z.3f")),
            "p_value": Column("p, adjusted", listing.p_value),
        },
        "It too takes places as independent.",
    ),
]
