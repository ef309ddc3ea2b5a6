"""Before and after a vaccine."""

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.selection import years_of
from ...core.analyses.vaccine import words
from ...core.analyses.vaccine.result import PlaceChange, VaccineResult
from . import listing, theme
from .figure import Cells, Figure, FigureBuilder, settings_line
from .listing import Column, Listing
from .theme import axis, dots, numbers, plot, text, value_axis

_MOST_ROWS = 60
_COMPARISONS = {
    "pre-pre": "Both before<br>(pre–pre)",
    "pre-post": "One each side<br>(pre–post)",
    "post-post": "Both after<br>(post–post)",
}
_DIVERGENCE = "JS divergence (bits)"


def _pair_settings(result: VaccineResult) -> str:
    """Patterns are compared at one pair, and with no shuffles."""
    return settings_line(result, ["shuffles", "year"], d=(result.pooled.d,) * 2, tau=(result.pooled.tau,) * 2)


def divergence_boxes(result: VaccineResult) -> Figure | None:
    table = result.boxes
    if table.empty:
        return None
    labels = [_COMPARISONS[name] for name in table["comparison"].tolist()]
    traces = [theme.boxes(labels, table, theme.colour_of(result.dataset))]
    if table["chance"].notna().any():
        traces.append(theme.chance_marks(labels, table["chance"]))
    # The whiskers reach far, so the view stops where the boxes can still be compared.
    top = min(table["high"].max(), 2.2 * table["q75"].max())
    return Figure(
        f"{formats.subject(result.dataset, result.dataset.parts)}: how much years differ, around {result.pooled.year}",
        "Every pair of years within a place, by how unlike their patterns are. If the patterns shifted, pairs that "
        "straddle the year differ most. Whiskers may run off the top.",
        plot(traces, axis(tickangle=0), value_axis(_DIVERGENCE, range=[0, top]), 380),
        "boxes",
        lines={"Chance": Cells(["chance"])},
        half=True,
        settings=_pair_settings(result),
    )


def by_year(result: VaccineResult) -> Figure:
    table = result.years
    pooled = result.pooled
    colour = theme.colour_of(result.dataset)
    eras = table["era"].to_numpy()
    traces = []
    levels = {
        "before": (pooled.before, pooled.before_low, pooled.before_high),
        "after": (pooled.after, pooled.after_low, pooled.after_high),
    }
    for era, level in levels.items():
        years = table["year"].to_numpy()[eras == era]
        name = f"{era.capitalize()} {formats.estimate(*level)}"
        traces += theme.mean_with_interval([years.min(), years.max()], *level, name, colour, meta=era.capitalize())
    symbols = np.where(eras == "left out", "circle-open", "circle").tolist()
    traces.append(
        dots(
            table["year"].to_numpy(),
            numbers(table["above_chance"]),
            "One year",
            colour,
            marker={"symbol": symbols, "size": 6},
        )
    )
    marks = [theme.marker_line(pooled.year, str(pooled.year))]
    if pooled.best_year_verdict != "unclear":
        likely = pooled.best_year_low - 0.5, pooled.best_year_high + 0.5
        marks.append(theme.shade(*likely, "rgba(0,158,115,0.16)", "Where the data put the change", legendrank=4000))
    each = (
        f"the mean over {pooled.places:,} places, allowing for which of them report"
        if pooled.places > 1
        else "its score"
    )
    return Figure(
        f"{formats.subject(result.dataset, result.dataset.parts)}: predictability year by year",
        f"Each dot is a year: {each}. The lines are the means before and after, inside their 95% intervals. Zero is "
        "chance.",
        plot(traces, axis(tickformat="d"), value_axis(theme.LABELS["above_chance"]), 380, shapes=marks),
        "years",
        lines={"One year": Cells()},
        half=True,
    )


def divergence_map(result: VaccineResult) -> Figure | None:
    place = result.settings.focus(result.dataset)
    year = result.pooled.year
    pairs = result.pairs[result.pairs["location"] == place]
    if pairs.empty:
        return None
    sides = np.array([pairs["first_year"].to_numpy(int), pairs["second_year"].to_numpy(int)])
    step = years_of(result.dataset).spanned_by(result.settings.window)
    years = np.arange(sides.min(), sides.max() + 1, step)
    first, second = (sides - years[0]) // step
    divergences = pairs["js"].to_numpy()
    matrix = np.full((len(years), len(years)), np.nan)
    matrix[first, second] = matrix[second, first] = divergences
    matrix[first, first] = matrix[second, second] = 0
    cells = theme.heat(years.tolist(), years.tolist(), matrix, theme.colour_of(result.dataset), _DIVERGENCE)
    cells |= {
        "zmin": 0,
        "zmax": np.quantile(divergences, 0.98),
        "hovertemplate": "%{x} and %{y}: %{z:.3f}<extra></extra>",
    }
    upright = theme.marker_line(year, "")
    level = upright | {"xref": "paper", "yref": "y", "x0": 0, "x1": 1, "y0": year, "y1": year}
    return Figure(
        f"{formats.subject(result.dataset, [place])}: year against year",
        f"Darker cells are pairs of years whose patterns differ more. The dotted lines mark {year}, and white years "
        "are left out.",
        plot([cells], axis(tickformat="d"), axis(showgrid=False, tickformat="d"), 420, shapes=[upright, level]),
        "pairs",
        lambda: pairs,
        settings=_pair_settings(result),
    )


def by_place(result: VaccineResult) -> Figure:
    table = result.locations.sort_values("change")
    table["thinned_change"] = table["thinned"] - table["before"]
    colour = theme.colour_of(result.dataset)
    cut = len(table) > _MOST_ROWS
    if cut:
        table = pd.concat([table.head(_MOST_ROWS // 2), table.tail(_MOST_ROWS // 2)])
    names = [text(name) for name in table["location"]]
    marker = {"size": 8, "symbol": np.where(table["verdict"] != "unclear", "circle", "circle-open").tolist()}
    trace = dots(numbers(table["change"]), names, "Change", colour, marker=marker)
    trace["error_x"] = theme.error_bars(
        table["change"], table["change_low"], table["change_high"], theme.faded(colour, 0.4)
    )
    traces = [trace]
    if table["thinned"].notna().any():
        alone = numbers(table["thinned_change"])
        traces.append(dots(alone, names, "From fewer cases alone", theme.INK, marker={"symbol": "x-thin-open"}))
    yaxis = axis(type="category", range=[len(table) - 0.5, -0.5], dtick=1, tickfont={"size": 11}, showgrid=False)
    xaxis = value_axis(
        "Change in predictability above chance", showgrid=True, zeroline=True, zerolinecolor=theme.CHANCE
    )
    which = f"The {_MOST_ROWS} extremes, largest" if cut else "Largest"
    return Figure(
        f"{result.dataset.title}: each place’s change {words.when(result)}",
        f"{which} fall first, with 95% intervals. A dot is filled if the data put a clear step at that year, "
        "allowing for the number of places.",
        plot(traces, xaxis, yaxis, max(110 + 14 * len(table), 220), hovermode="y unified"),
        "locations",
        lambda: table,
        {"Change": Cells(["change", "change_low", "change_high"]), "From fewer cases alone": Cells(["thinned_change"])},
        trivial=len(table) == 1,
    )


def _step(row: PlaceChange, _: str) -> str:
    moves = {"lower": "Fall", "higher": "Rise"}
    return f"{moves[row.best_year_verdict]}, {row.best_year}" if row.best_year_verdict in moves else "uncertain"


FIGURES: dict[str, FigureBuilder] = {
    "boxes": divergence_boxes,
    "years": by_year,
    "heatmap": divergence_map,
    "places": by_place,
}
LISTINGS = [
    Listing(
        "Each place, before and after",
        "locations",
        PlaceChange,
        {
            "location": Column("Place"),
            "before": Column("Before", listing.estimate),
            "after": Column("After", listing.estimate),
            "best_year": Column("Step", _step),
            "thinned": Column("Before, thinned", listing.estimate),
            "q_value": Column("p, patterns", listing.p_value),
            "level_before": Column("Level before", listing.level),
            "level_after": Column("Level after", listing.level),
            "missing_before": Column("Gaps before", listing.number(".0%")),
            "missing_after": Column("Gaps after", listing.number(".0%")),
            "partial": Column("Partial", listing.flag("all partial")),
        },
        "Scores are above chance, with 95% intervals. Level is the median value. Steps and p allow for the number of "
        "places.",
    )
]
