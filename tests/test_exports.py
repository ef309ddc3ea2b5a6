"""Every figure's CSV holds what the figure draws, and nothing that it does not."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from samples import CODES, drifting, hub_rows, seasonal_counts, with_ranges

import epihorizon as eh
from epihorizon.components import exports
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.figures.viewing import Viewing, is_zoomable, legend
from epihorizon.components.server import sharing

TWO = ["measles", "pertussis"]
TOWNS = seasonal_counts(places=[f"Town {number}" for number in range(25)]) + 10 * np.arange(25)
STATES = drifting(0.9, 260, 3).set_axis(list(CODES), axis=1)
HUB = pd.concat(
    with_ranges(hub_rows(STATES.shift), width).assign(model_id=name)
    for name, width in {"sensible": 1, "narrow": 0.2, "hub-baseline": 2}.items()
)
# Between them, an analysis's cases must draw each of its figures.
CASES = {
    "rolling": [
        ("measles", {"location": ["Ohio", "Texas"], "start": 1950, "end": 1975, "references": True, "d": (3, 4)}),
        ("measles", {"start": 1945, "end": 1978, "d": 4}),
        ("measles", {"start": 1950, "end": 1960, "show": "entropy"}),
    ],
    "length": [
        (TWO, {"location": "Ohio", "walk": True, "sir": True}),
        (TWO, {"location": "Ohio", "show": "predictability"}),
    ],
    "vaccine": [("measles", {"start": 1955, "end": 1972})],
    "compare": [("measles", {"start": 1950, "end": 1960}), ("measles", {"start": 1960, "end": 1960}), (TOWNS, {})],
    "diseases": [(None, {}), (TWO, {"location": "Ohio", "show": "predictability"})],
    "horizon": [("measles", {"end": 1960}), (STATES, {"forecasts": HUB})],
    "outlook": [("measles", {"end": 1960})],
    "forecast": [(TWO, {"start": 1930, "end": 1955})],
    "briefing": [("measles", {}), (["cdc-flu", "cdc-covid"], {"location": "Ohio", "as_of": "2025-12-15"})],
    "study": [(None, {"part": part}) for part in ENTRIES["study"].analysis.settings.options()["part"].kind.labels],
    "sir": [(None, {})],
    "scenario": [(None, {})],
    "network": [(None, {"runs": 3})],
    "markov": [("measles", {"start": 1950, "end": 1960})],
}


def figures_of(analysis, result):
    names = [name for name, build in ENTRIES[analysis].builders.items() if build(result)]
    return {name: ENTRIES[analysis].figure(result, name) for name in names}


def days_of(trace):
    if "x" in trace:
        return pd.to_datetime(trace["x"])
    return pd.Timestamp(trace["x0"]) + pd.to_timedelta(np.arange(len(trace["y"])) * trace["dx"], "ms")


def drawn_numbers(figure, between=None):
    """Heights, colours, the parts of boxes and the ends of error bars, read from the plot alone."""
    found = [[]]
    for trace in figure.plot["data"]:
        axis = figure.plot["layout"][trace.get("yaxis", "y").replace("y", "yaxis")]
        is_ornament = axis.get("visible") is False and trace.get("hoverinfo") == "skip"
        if "visible" in trace or is_ornament:
            continue
        if trace["type"] == "box":
            found += [trace[part] for part in ("lowerfence", "q1", "median", "q3", "upperfence")]
            continue
        key = "z" if "z" in trace else "x" if axis.get("type") == "category" else "y"
        values = np.asarray(trace[key], float).ravel()
        if between is not None:
            days = days_of(trace)
            is_level = len(days) == 2 and days[0] <= between[1] and days[1] >= between[0]
            values = values[is_level | ((days >= between[0]) & (days <= between[1]))]
        found.append(values)
        if bars := trace.get(f"error_{key}"):
            found += [values + bars["array"], values - bars["arrayminus"]]
    numbers = np.concatenate(found)
    return np.unique(numbers[np.isfinite(numbers)])


def among(values, others):
    """Plots hold single precision."""
    others = np.sort(np.append(others[np.isfinite(others)], np.inf))
    slack = 1e-7 + 3e-7 * np.abs(values)
    return others[np.searchsorted(others, np.nan_to_num(values - slack))] <= values + slack


def csv_of(result, name, viewing):
    rows = ENTRIES[result.analysis.name].rows(result, viewing, None, name)[1]
    written = exports.to_csv_file(rows)
    assert not re.search(rb",(True|False|nan|<NA>)[,\n]", written)
    return pd.read_csv(io.BytesIO(written))


def cells_of(table):
    return table.select_dtypes("number").to_numpy(float)


def drawn_columns(table, drawn):
    """The fewest columns that hold all that is drawn. A heat map's empty cells are zeros that no row has."""
    left = drawn[drawn != 0]
    columns = []
    while len(left):
        held = {name: among(left, cells.to_numpy(float)) for name, cells in table.select_dtypes("number").items()}
        columns.append(max(held, key=lambda name: held[name].sum()))
        assert held[columns[-1]].any(), f"drawn, but not in the CSV: {left[:5]}"
        left = left[~held[columns[-1]]]
    return columns


def check(result, name, figure, viewing):
    shown = viewing.figure(figure)
    table = csv_of(result, name, viewing)
    assert set(result.table(figure.table)) <= set(table)
    between = viewing.zoom and pd.to_datetime(viewing.zoom)
    columns = drawn_columns(table, drawn_numbers(shown, between))
    cells = cells_of(table[columns])
    # A line runs on to the period on either side of a zoom.
    in_sight = drawn_numbers(shown, between + pd.to_timedelta([-7, 7], "D") if viewing.zoom else None)
    has_something_drawn = (among(cells, in_sight) | (cells == 0)).any(axis=1) | np.isnan(cells).all(axis=1)
    assert has_something_drawn.all(), f"in the CSV, but not drawn: {table[~has_something_drawn]}"
    if viewing.hide:
        whole = drawn_numbers(figure)
        gone = whole[~among(whole, in_sight) & (whole != whole.round(2))]  # round numbers recur by chance
        assert not len(gone) or among(gone, cells_of(table).ravel()).mean() < 0.5, "hidden, but in the CSV"
    return table


def views_of(figure):
    traces = figure.plot["data"]
    views = [Viewing(), Viewing(hide=("Ohio",)), *(Viewing(hide=(name,)) for name in legend(traces))]
    if is_zoomable(figure):
        first, last = min(days_of(trace).min() for trace in traces), max(days_of(trace).max() for trace in traces)
        zoom = tuple(str((first + share * (last - first)).date()) for share in (0.6, 0.9))
        views += [Viewing(zoom=zoom), Viewing(zoom=zoom, hide=tuple(legend(traces)[-1:]))]
    return views


def offered(result, name, viewing, label):
    entry = ENTRIES[result.analysis.name]
    offers = sharing.offers(entry, result, viewing.query(), name, entry.figure(result, name))
    return next(offer.details["text"] for offer in offers if label in offer.label)


def from_snippet(result, name, viewing):
    """Its analysis must be this one, and need not be run again."""

    def analyse(analysis, data=None, **options):
        assert result.analysis.ask(result.datasets, options).settings == result.settings
        return result

    scope = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(eh, "load", lambda name: None)
        patch.setattr(eh, "analyse", analyse)
        patch.setattr(eh, "figure", lambda *_, **__: None)
        exec(offered(result, name, viewing, "Python"), scope)
    return pd.read_csv(io.BytesIO(exports.to_csv_file(scope["table"])))


@pytest.mark.parametrize(
    "analysis",
    [pytest.param(name, marks=pytest.mark.slow) if name in ("study", "diseases") else name for name in ENTRIES],
)
def test_a_figures_csv_and_snippet_are_what_it_draws(analysis, mirror, subtests):
    seen = set()
    for data, options in CASES[analysis]:
        result = eh.horizon(data, **options) if "forecasts" in options else eh.analyse(analysis, data, **options)
        for name, figure in figures_of(analysis, result).items():
            seen.add(name)
            for viewing in views_of(figure):
                with subtests.test(f"{name} {viewing.query()}"):
                    table = check(result, name, figure, viewing)
            with subtests.test(f"{name} snippet"):
                pd.testing.assert_frame_equal(from_snippet(result, name, viewing), table)
            assert figure.title in offered(result, name, Viewing(), "caption").partition("Alt text")[2]
    assert seen == set(ENTRIES[analysis].builders)


@pytest.mark.parametrize("analysis", ["rolling", "length", "vaccine", "compare", "horizon", "outlook", "briefing"])
def test_no_figures_rows_or_words_hold_a_private_count_or_its_forecast(analysis, home):
    frame = seasonal_counts(1_040) + 987_000
    frame.attrs["private"] = True
    result = eh.analyse(analysis, frame)
    cleared = result.for_export(False)
    for name, build in ENTRIES[analysis].builders.items():
        if build(cleared):
            assert not (cells_of(csv_of(cleared, name, Viewing())) > 900_000).any()
        if build(result):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(sharing, "_loading", repr)  # a frame is no stored upload
                assert not re.search(r"98\d,?\d{3}", offered(result, name, Viewing(), "caption"))


def test_captions_and_alt_text_follow_the_view():
    result = eh.analyse("rolling", "measles", location=["Ohio", "Texas"], start=1950, end=1975)
    viewing = Viewing(zoom=("1955-01-01", "1959-12-31"), hide=("Ohio", "Chance (5–95%)"))
    caption, alt = offered(result, "rolling", viewing, "caption").split("Alt text: ")
    assert "(Ohio not shown)" in caption and "Shown from 1 Jan 1955 to 31 Dec 1959. Not shown: Chance" in caption
    scores = result.windows.query("location == 'Texas' and '1954-12-26' <= period <= '1959-12-25'")["above_chance"]
    assert alt.startswith("Line chart") and alt.endswith(
        f"It shows Texas. Texas: {scores.min():.3g} to {scores.max():.3g}."
    )
    assert offered(result, "patterns", viewing, "caption").count("Bar chart") == 1
