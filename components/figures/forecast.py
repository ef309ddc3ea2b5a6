"""Measures of predictability against the forecast skill that followed."""

from functools import partial

import pandas as pd

from ...core.analyses.definition import Result
from ...core.analyses.forecast import MEASURES, Forecast
from ...core.engine.backtest import MODELS
from ...core.findings import formats
from . import theme
from .chart import Figure, FigureBuilder, Listing
from .theme import axis, dots, line, numbers, plot, value_axis

_MOST_DOTS, _IN_A_BIN, _MOST_BINS = 1_500, 15, 12


def against_skill(measure: str, result: Result[Forecast]) -> Figure:
    cases, colour = result.windows.dropna(subset=measure), theme.colour_of(result.dataset)
    stats = result.correlations.set_index("measure").loc[measure].to_dict()
    every = -(-len(cases) // _MOST_DOTS) or 1
    shown, marker = cases[::every], {"size": 4, "opacity": 0.3} if len(cases) > 300 else {"size": 6, "opacity": 0.6}
    traces = [dots(numbers(shown[measure]), numbers(shown["skill"]), "One window", colour, shown["location"], marker)]
    bins = min(len(cases) // _IN_A_BIN, _MOST_BINS)
    if bins > 1:
        medians = cases.groupby(pd.qcut(cases[measure].rank(method="first"), bins))[[measure, "skill"]].median()
        traces.append(
            line({"x": numbers(medians[measure])}, medians["skill"], "Median", theme.INK, mode="lines+markers")
        )
    marks = []
    latest = result.latest[result.latest["location"] == result.settings.focus(result.dataset)].iloc[0]
    if measure == "above_chance" and pd.notna(latest["above_chance"]):
        marks.append(
            theme.marker_line(latest["above_chance"], f"{theme.text(latest['location'])}, latest", position="start")
        )
    interval = f" ({formats.score(stats['low'])} to {formats.score(stats['high'])})" if pd.notna(stats["low"]) else ""
    limits = [min(float(result.windows["skill"].quantile(0.005)), 0.0) - 0.05, 1]
    return Figure(
        f"{MEASURES[measure]} against the next year’s skill",
        f"Rank correlation {formats.score(stats['correlation'])}{interval}. Skill is 0 for a forecast as good as the "
        f"trailing mean, and 1 for a perfect one.{f' One dot in {every} is drawn.' * (every > 1)}",
        plot(
            traces,
            axis(theme.LABELS.get(measure, MEASURES[measure]), hoverformat=".2f"),
            value_axis("Forecast skill", range=limits),
            400 if measure == "above_chance" else 340,
            shapes=marks,
        ),
        "windows",
        half=measure != "above_chance",
    )


CHARTS: dict[str, FigureBuilder] = {measure.replace("_", "-"): partial(against_skill, measure) for measure in MEASURES}
LISTINGS = [
    Listing(
        "Every forecast and horizon",
        "models",
        {
            "model": ("Forecast", ""),
            "ahead": ("Periods ahead", "d"),
            "median_skill": ("Median skill", ".2f"),
            "correlation": ("Correlation with above chance", ".2f"),
        },
        labels=MODELS,
    )
]
