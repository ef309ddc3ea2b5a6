"""Predictability through time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.rolling.result import Era, PlaceStory, RollingResult
from ...core.arrays import Floats
from ...core.data.dataset import Dataset
from . import listing, one_window, theme
from .figure import Cells, Figure, FigureBuilder, blankable, settings_line
from .listing import Column, Listing
from .theme import Trace, along, axis, band, line, numbers, plot, value_axis

_BAND_POINTS = 900  # about one a pixel. The band changes slowly, and more would only slow the drawing
_CHANCE = "Chance (5–95%)"
_REFERENCES = {
    "White noise": ("#3d4654", "solid"),
    "Sine wave": (theme.REFERENCE, "solid"),
    "Random walk": (theme.REFERENCE, "dash"),
}


def through_time(result: RollingResult, plain: bool = False) -> Figure:
    """`plain` draws every window alike and nothing about them, as the study does."""
    dataset = result.dataset
    settings = result.settings
    show = "predictability" if settings.show == "above_chance" and not settings.shuffles else settings.show
    places = result.drawn_places
    names = [row.location for row in places]
    colours = theme.place_colours(dataset)
    # The sentences' means are of above chance, or of predictability when there is no chance.
    with_means = (
        not plain and not settings.expanding and show == ("above_chance" if settings.shuffles else "predictability")
    )
    behind: list[Trace] = []
    lines: list[Trace] = []
    for number, (row, colour) in enumerate(zip(places, colours, strict=False)):
        windows = _of_place(result.windows, number, result)
        days = last_days(dataset, windows["period"])
        if settings.shuffles:
            behind += _chance_band(days, windows, show, len(places), colour, in_legend=number == 0)
        lines += _score_lines(along(days), windows, show, row.location, colour, fade_partial=not plain)
        if with_means and row.years:
            lines += _levels(result, row, show, colour, len(places) == 1)
        if result.values is not None:
            values = _of_place(result.values, number, result)
            upper = {"yaxis": "y2", "legendgroup": colour, "showlegend": False}
            lines += reported(
                last_days(dataset, values["period"]), values["value"].to_numpy(), row.location, colour, **upper
            )
    if result.references is not None:
        for name, windows in result.references.groupby("reference", sort=False):
            style = _REFERENCES[str(name)]
            behind.append(
                line(
                    along(last_days(dataset, windows["period"])),
                    windows[show],
                    str(name),
                    *style,
                    width=1.2,
                    legendrank=3000,
                )
            )

    first, last = _drawn_span(result)
    marks = _marks(result, first, last, with_change=with_means and len(places) == 1)
    layout: dict[str, Any] = {"hovermode": "x unified", "shapes": marks}
    if with_means and len(places) == 1:
        layout["annotations"] = _era_labels(result)
    # The usual label would run into the upper panel's on a phone.
    label = "Above chance" if show == "above_chance" else theme.LABELS[show]
    yaxis = value_axis(label, rangemode="normal" if show == "entropy" else "tozero")
    if result.values is not None:
        yaxis["domain"] = [0, 0.68]
        unit = dataset.unit_in(*names) or "Value"
        layout["yaxis2"] = value_axis(unit, domain=[0.74, 1], hoverformat=",.4~r", nticks=4)
    xaxis = time_axis(dataset, "Last period of the window") | {"range": [str(first), str(last)]}
    faded = not plain and bool(result.windows["partial"][result.windows["entropy"].notna()].any())
    return Figure(
        f"{formats.subject(dataset, names)}: {'entropy' if show == 'entropy' else 'predictability'} through time",
        _reading(result, show, faded, dotted_means=with_means and len(places) > 1),
        plot(behind + lines, xaxis, yaxis, 380 if result.values is None else 520, **layout),
        "windows",
        lambda: _drawn_rows(result, show),
        {_CHANCE: Cells(["chance", "chance_low", "chance_high", "band_low", "band_high"])},
        on_click="pickWindow",
        settings=settings_line(result, without=["test"]),
    )


def _drawn_rows(result: RollingResult, show: str) -> pd.DataFrame:
    """The windows, with the band as it is drawn, and the values that come before the first of them."""
    rows = result.windows
    if result.values is not None:
        rows = result.values.merge(blankable(rows.drop(columns="value")), "left", ["location", "period"])[rows.columns]
    rows = rows[rows["location"].isin([row.location for row in result.drawn_places])]
    if not result.settings.shuffles:
        return rows
    low, high = np.sort(_band_edges(rows, show), axis=0)
    return rows.assign(band_low=low, band_high=high)


def _reading(result: RollingResult, show: str, faded: bool, dotted_means: bool) -> str:
    length = result.dataset.period.count(result.settings.window)
    sentences = [f"Each point scores {'everything' if result.settings.expanding else f'the {length}'} up to that date."]
    if result.settings.shuffles:
        sentences.append(f"{'Below' if show == 'entropy' else 'Above'} the grey band, that is more than noise gives.")
    if dotted_means:
        sentences.append("Dotted lines are the places’ average levels.")
    if faded:
        sentences.append(
            "Faint stretches are partial: one long gap cuts out part of the season, which tends to raise the score."
        )
    return " ".join([*sentences, "Breaks have too many gaps, or no variation."])


def last_days(dataset: Dataset, periods: "pd.Series[Any]") -> pd.Index:
    """Periods are drawn at their last day, which is how titles and sentences date them."""
    days: pd.Index = dataset.period.last_day(pd.Index(periods))
    return days


def _of_place(table: pd.DataFrame, number: int, result: RollingResult) -> pd.DataFrame:
    """The places follow each other, with as many rows each."""
    size = len(table) // len(result.places)
    return table[number * size : (number + 1) * size]


def _band_edges(windows: pd.DataFrame, show: str) -> Floats:
    edges = np.array([windows["chance_low"].to_numpy(), windows["chance_high"].to_numpy()])
    shown = {"predictability": edges, "entropy": 1 - edges, "above_chance": edges - windows["chance"].to_numpy()}
    return np.asarray(shown[show])


def _chance_band(
    days: pd.Index, windows: pd.DataFrame, show: str, places: int, group: str, in_legend: bool
) -> list[Trace]:
    """It is hidden with its place, so an empty band stands for all of them in the legend."""
    step = max(len(windows) // _BAND_POINTS, 1)
    low, high = _band_edges(windows, show)[:, ::step]
    fill = theme.faded(theme.CHANCE, 0.28 / places**0.7)
    own = band(along(days[::step]), low, high, "", fill, legendgroup=group, meta=_CHANCE)
    return own + (band(along(days[:1]), [np.nan], [np.nan], _CHANCE, fill, legendrank=2000) if in_legend else [])


def _score_lines(
    x: Trace, windows: pd.DataFrame, show: str, place: str, colour: str, fade_partial: bool
) -> list[Trace]:
    scores = windows[show].to_numpy()
    partial = windows["partial"].to_numpy() & fade_partial
    # The click on a line names its place.
    style: Trace = {"width": 1.6, "legendgroup": colour, "meta": theme.text(place)}
    whole = line(x, np.where(partial, np.nan, scores), place, colour, showlegend=True, **style)
    if not partial.any():
        return [whole]
    touching = np.convolve(partial, [1, 1, 1], "same") > 0  # so that the two lines meet
    faint = line(x, np.where(touching, scores, np.nan), f"{place}, partial", theme.faded(colour, 0.3), **style)
    return [faint | {"showlegend": False}, whole]


def _levels(result: RollingResult, row: PlaceStory, show: str, colour: str, alone: bool) -> list[Trace]:
    """The numbers that the sentences quote: each era's level, or else the place's mean."""
    eras = result.eras_of(row.location)
    whole = Era(
        location=row.location,
        first_period=row.first_period,
        last_period=row.last_period,
        above_chance=getattr(row, show),
        low=row.low,
        high=row.high,
    )
    name = "Each era’s level" if len(eras) > 1 else f"Average {formats.estimate(whole.above_chance, row.low, row.high)}"
    traces = []
    for number, era in enumerate(eras or [whole]):
        span = [str(era.first_period), str(result.dataset.period.last_day(era.last_period))]
        if not alone:  # on a phone, a second entry for each place would leave the chart no room
            dotted = line(
                {"x": span}, [era.above_chance] * 2, f"Level, {row.location}", colour, "dot", 1.2, hoverinfo="skip"
            )
            traces.append(dotted | {"legendgroup": colour, "showlegend": False})
            continue
        style = {"meta": "Average", "showlegend": number == 0}
        traces += theme.mean_with_interval(span, era.above_chance, era.low, era.high, name, colour, **style)
    return traces


def _era_labels(result: RollingResult) -> list[dict[str, Any]]:
    eras = result.eras_of(result.drawn_places[0].location)
    look = {"showarrow": False, "xanchor": "left", "yanchor": "bottom", "font": {"weight": 600}}
    look |= {"bgcolor": "rgba(255,255,255,0.85)", "name": "Average"}
    labels = [
        {"x": str(era.first_period), "y": era.above_chance, "text": formats.score(era.above_chance)} for era in eras
    ]
    return [look | label for label in labels] if len(eras) > 1 else []


def reported(days: pd.Index, values: Floats, name: str, colour: str, **more: Any) -> list[Trace]:
    """A line broken at gaps, with a dot for each value that stands alone between two."""
    known = np.pad(~np.isnan(values), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots = theme.dots(days[alone].astype(str).tolist(), numbers(values[alone]), name, colour, marker={"size": 2.5})
    return [
        line(along(days), values, name, colour, width=1, meta=theme.text(name), **more),
        dots | more | {"hoverinfo": "skip", "showlegend": False},
    ]


def time_axis(dataset: Dataset, undated_title: str = "Position") -> dict[str, Any]:
    if dataset.period.dated:
        return axis(type="date", hoverformat="%-d %b %Y", fixedrange=False)
    return axis(undated_title)


def _drawn_span(result: RollingResult) -> tuple[Any, Any]:
    """From the first to the last period that has anything to show."""
    table, column = (result.windows, "entropy") if result.values is None else (result.values, "value")
    drawn = table[: len(table) // len(result.places) * len(result.drawn_places)]
    periods = drawn["period"][drawn[column].notna()]
    if periods.empty:
        periods = drawn["period"]
    return periods.min(), result.dataset.period.last_day(periods.max())


def _marks(result: RollingResult, first: Any, last: Any, with_change: bool) -> list[dict[str, Any]]:
    dataset = result.dataset
    marks = []
    if dataset.period.dated and dataset.vaccine_year and first.year < dataset.vaccine_year <= last.year:
        marks.append(theme.marker_line(f"{dataset.vaccine_year}-01-01", f"Vaccine, {dataset.vaccine_year}"))
        if last.year - dataset.vaccine_year < (last.year - first.year) / 5:
            marks[-1]["label"]["xanchor"] = "right"
    row = result.drawn_places[0]
    if with_change and pd.notna(row.change_date):
        likely = str(row.change_earliest), str(row.change_latest)
        marks.append(theme.shade(*likely, "rgba(0,158,115,0.16)", "Likely date of the change", yref="y domain"))
    if dataset.provisional_from is not None and dataset.provisional_from <= last:
        marks.append(theme.shade(str(dataset.provisional_from), str(last), "rgba(213,94,0,0.25)", "Provisional"))
    return [mark | {"legendrank": 4000} for mark in marks]


def with_window_shaded(result: RollingResult) -> Figure:
    """For where the window is described below the figure."""
    figure = through_time(result)
    window = result.inspected
    layout = figure.plot["layout"]
    last = result.dataset.period.last_day(window.period)
    shade = theme.shade(str(window.first_period), str(last), "#fdf0c8", "Window described below", legendrank=5000)
    return replace(figure, plot=figure.plot | {"layout": layout | {"shapes": [shade, *layout["shapes"]]}})


def _with_dates_written(result: RollingResult, table: pd.DataFrame) -> pd.DataFrame:
    if result.settings.expanding:
        return table[:0]
    if not result.settings.shuffles:
        return table.drop(columns="above_chance")
    dates = [None if pd.isna(date) else formats.month(result.dataset, date) for date in table["change_date"]]
    return table.drop(columns="predictability").assign(change_date=pd.Series(dates, table.index))


def _eras_in_words(result: RollingResult, table: pd.DataFrame) -> pd.DataFrame:
    if result.settings.expanding or table["location"].is_unique:
        return table[:0]
    firsts = [formats.month(result.dataset, period) for period in table["first_period"]]
    lasts = [formats.month(result.dataset, period, closing=True) for period in table["last_period"]]
    table = table.drop(columns="location") if len(result.places) == 1 else table
    return table.assign(first_period=firsts, last_period=lasts)


FIGURES: dict[str, FigureBuilder] = {
    "rolling": through_time,
    "seasons": one_window.against_earlier_years,
    "patterns": one_window.pattern_shares,
    "grid": one_window.pair_grid,
}
LISTINGS = [
    Listing(
        "Eras",
        "eras",
        Era,
        {
            "location": Column("Place"),
            "first_period": Column("From"),
            "last_period": Column("To"),
            "above_chance": Column("Above chance", listing.estimate),
        },
        "Stretches of three years or more with one level, and its 95% interval.",
        adapt=_eras_in_words,
    ),
    Listing(
        "The average over all the years",
        "places",
        PlaceStory,
        {
            "location": Column("Place"),
            "above_chance": Column("Above chance", listing.place_score),
            "predictability": Column("Predictability", listing.estimate),
            "p_value": Column("p", listing.p_value),
            "years": Column("Windows", listing.number(",d")),
            "partial": Column("Partial", listing.flag("all partial")),
            "random_walk": Column("Random walk", listing.number("z.2f")),
            "change_date": Column("Changed"),
            "change_p_value": Column("p, change", listing.p_value),
        },
        "Means over separate yearly windows, with 95% intervals. Partial windows count only where there are no others.",
        adapt=_with_dates_written,
    ),
]
