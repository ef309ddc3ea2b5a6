"""Measures of predictability against the forecast skill that followed."""

from functools import partial
from math import ceil

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.forecast import words
from ...core.analyses.forecast.result import (
    MEASURES,
    MODELS,
    ForecastResult,
    LatestWindow,
    MeasureCorrelation,
    ModelSkill,
)
from . import listing, theme
from .figure import METHOD_SETTINGS, Figure, FigureBuilder, settings_line
from .listing import Column, Listing
from .theme import axis, dots, line, numbers, plot, value_axis

_MOST_DOTS = 1_500
_IN_A_BIN = 15
_MOST_BINS = 12
_X_TITLES = MEASURES | theme.LABELS | {"size": "Rank of the window’s mean value, from smallest to largest"}


def against_skill(measure: str, result: ForecastResult) -> Figure | None:
    cases = result.windows.dropna(subset=measure)
    if cases.empty:
        return None
    colours = theme.colours(result.datasets)
    found = next(row for row in MeasureCorrelation.of(result.correlations) if row.measure == measure)
    every = max(ceil(len(cases) / _MOST_DOTS), 1)
    marker = {"size": 4, "opacity": 0.3} if len(cases) > 300 else {"size": 6, "opacity": 0.6}
    traces = [
        dots(
            numbers(shown[measure]), numbers(shown["skill"]), str(title), colours[str(title)], shown["location"], marker
        )
        for title, shown in cases[::every].groupby("data", sort=False)
    ]
    bins = min(len(cases) // _IN_A_BIN, _MOST_BINS)
    if bins > 1:
        medians = cases.groupby(pd.qcut(cases[measure].rank(method="first"), bins))[[measure, "skill"]].median()
        traces.append(
            line({"x": numbers(medians[measure])}, medians["skill"], "Median", theme.INK, mode="lines+markers")
        )
    is_ours = measure == "above_chance"
    reading = ["One dot a place and year."]
    if pd.notna(found.correlation):
        reading.append(f"The rank correlation is {words.both_correlations(found)}.")
    if is_ours:
        reading.append("Skill is 0 for a forecast as good as the trailing mean, and 1 for a perfect one.")
    if every > 1:
        reading.append(f"One dot in {every} is drawn.")
    places = formats.in_places(result.windows["location"].unique().tolist())
    subject = f"{words.subject(result)} {places}"
    limits = [min(float(result.windows["skill"].quantile(0.005)), 0.0) - 0.05, 1]
    return Figure(
        f"{subject}: {formats.inside_sentence(MEASURES[measure])} against the next year’s skill",
        " ".join(reading),
        plot(
            traces,
            axis(_X_TITLES[measure], hoverformat=".2f"),
            value_axis("Forecast skill", range=limits),
            360,
            shapes=_latest_mark(result) if is_ours else [],
        ),
        "windows",
        lambda: cases[::every],
        half=True,
        settings=settings_line(result, without=() if is_ours else [*METHOD_SETTINGS, "shuffles"]),
    )


def _latest_mark(result: ForecastResult) -> list[theme.Trace]:
    if len(result.datasets) > 1:
        return []
    rows = LatestWindow.of(result.latest[result.latest["location"] == result.settings.focus(result.dataset)])
    return [
        theme.marker_line(row.above_chance, f"{theme.text(row.location)}, latest", position="start") for row in rows
    ]


FIGURES: dict[str, FigureBuilder] = {measure.replace("_", "-"): partial(against_skill, measure) for measure in MEASURES}
LISTINGS = [
    Listing(
        "Each measure against the next year’s skill",
        "correlations",
        MeasureCorrelation,
        {
            "measure": Column("Measure"),
            "correlation": Column("Rank correlation", listing.estimate),
            "adjusted": Column("Allowing for size", listing.estimate),
            "seasons": Column("Seasons", listing.number(",d")),
            "places": Column("Places", listing.number(",d")),
        },
        "Intervals are 95%. With one or two seasons they cannot show how much seasons differ.",
        labels=MEASURES,
    ),
    Listing(
        "Every forecast and lead",
        "models",
        ModelSkill,
        {
            "model": Column("Forecast"),
            "ahead": Column("Periods ahead", listing.number("d")),
            "median_skill": Column("Median skill", listing.number("z.2f")),
            "correlation": Column("Correlation with above chance", listing.number("z.2f")),
        },
        labels=MODELS,
    ),
]
