"""From the question to its result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...draws import draws_for
from ...entropy.kernels import CONSTANT
from ...entropy.panel import Panel
from ...entropy.scoring import Scores, score
from ...entropy.yearly import Yearly
from ...inference.estimates import mean_of
from ...inference.significance import adjusted, is_clear
from ...pool import in_stages
from ...size import Size
from ..definition import Analysis, Question
from ..selection import values_of
from ..yearly import place_columns, score_years
from . import one_window, story, words
from .result import FEWEST_SHUFFLES, MOST_DRAWN, Era, Rolling, RollingResult

_WALKS = 39  # one more walk lies beyond all of these one time in twenty
_REASONS = pd.CategoricalDtype(["too few complete patterns", "all reported values are equal"])


def window_tables(dataset: Dataset, settings: Rolling) -> dict[str, pd.DataFrame]:
    """Each chosen place's windows within the date range, labelled by their last period."""
    places = settings.places(dataset)
    has_estimate = []

    def table(place: str) -> pd.DataFrame:
        scores = settings.score(dataset, settings.panel(dataset, [place]), settings.copies)
        whole = _window_table(scores, dataset.table.index[settings.window - 1 :].rename("period"))
        rows = settings.rows_in_range(dataset) if settings.start or settings.end else None
        has_estimate.append(scores.known[0, rows or slice(None)].any())
        return whole.iloc[rows] if rows else whole

    tables = dict(zip(places, in_stages(table, places), strict=True))
    if not any(has_estimate):
        raise settings.no_estimate(dataset, places)
    return tables


def _window_table(scores: Scores, index: pd.Index) -> pd.DataFrame:
    method = scores.panel.method
    pair = scores.found.pair[0]
    missing = pair < 0
    columns: dict[str, Any] = {"entropy": scores.found.entropy[0], "predictability": scores.predictability[0]}
    if scores.shuffles:
        columns["chance"] = scores.chance[0]
        columns["above_chance"] = scores.above_chance[0]
        columns["p_value"] = scores.p_value[0]
        columns["beats_chance"] = is_clear(scores.p_value[0])
        columns["chance_low"] = scores.chance_low[0]
        columns["chance_high"] = scores.chance_high[0]
    for name, by_pair in zip(("d", "tau"), np.array(method.pairs, np.int16).T, strict=True):
        fixed = by_pair[0] == by_pair[-1]
        values = np.full(len(pair), by_pair[0]) if fixed else by_pair.take(pair, mode="clip")
        columns[name] = pd.arrays.IntegerArray(values, missing.copy())
    columns["patterns"] = scores.found.patterns[0]
    if method.select == "observed":
        columns["score"] = np.where(missing, np.nan, scores.found.selection_score[0])
    reasons = (missing.view(np.int8) - 1) + (pair == CONSTANT)
    columns["reason"] = pd.Categorical.from_codes(reasons, dtype=_REASONS, validate=False)
    columns["partial"] = scores.partial[0]
    return pd.DataFrame(columns, index, copy=False)


def compute(question: Question[Rolling]) -> RollingResult:
    dataset = question.dataset
    settings = question.settings
    tables = window_tables(dataset, settings)
    places = list(tables)
    panel = settings.panel(dataset, places)
    yearly = score_years(dataset, panel, settings, settings.copies)
    assert yearly is not None  # one closes with the range's last window
    overview = place_columns(dataset, settings, yearly, places) | _spans(dataset, yearly) | _window_counts(tables)
    if settings.shuffles and not settings.expanding:
        overview |= _lone_windows_p(overview, tables, yearly)
    overview["beats_chance"] = is_clear(overview["p_value"])  # each place was asked for by name
    references = _noise_and_sine(dataset, settings) if settings.references else {}
    if settings.walk:
        walks = [_random_walk(dataset, place, settings, yearly) for place in places[:MOST_DRAWN]]
        references["Random walk"] = walks[0][0]
        means = np.full((len(places), _WALKS), np.nan)
        means[:MOST_DRAWN] = [each for _, each in walks]
        own = overview["above_chance" if settings.shuffles else "predictability"]
        overview["random_walk"] = means.mean(axis=1)
        overview["walk_verdict"] = np.select(
            [own > means.max(axis=1), own < means.min(axis=1)], ["higher", "lower"], "unclear"
        )
    overview, eras = story.with_eras(dataset, panel, settings, overview) if settings.shuffles else (overview, [])
    closing = values_of(dataset, places)[:, settings.window - 1 :][:, settings.rows_in_range(dataset)]
    place, period = _inspected(dataset, tables, yearly, settings)
    looked_at = one_window.look_inside(dataset, place, tables[place].loc[period], settings)
    return RollingResult(
        question=question,
        windows=_stacked(tables, "location").assign(value=closing.ravel()),
        places=pd.DataFrame(overview),
        eras=Era.table(eras) if settings.shuffles else None,
        values=_value_table(dataset, places, settings.in_range(dataset)),
        years=_year_table(dataset, yearly, places),
        references=_stacked(references, "reference") if references else None,
        **looked_at._asdict(),
    )


def _stacked(tables: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    stacked = pd.concat(tables.values()).rename_axis("period").reset_index()
    stacked.insert(0, key, pd.Index(list(tables)).repeat([len(table) for table in tables.values()]))
    return stacked


def _value_table(dataset: Dataset, places: list[str], inside: Bools) -> pd.DataFrame:
    columns = {
        "location": pd.Index(places).repeat(inside.sum()),
        "period": np.tile(dataset.table.index[inside], len(places)),
        "value": values_of(dataset, places)[:, inside].ravel(),
    }
    return pd.DataFrame(columns)


def _inspected(dataset: Dataset, tables: dict[str, pd.DataFrame], yearly: Yearly, settings: Rolling) -> tuple[str, Any]:
    """The place and last period of the window asked for, or of the latest yearly one, or the last that counts."""
    scored = [place for place, table in tables.items() if table["entropy"].notna().any()]
    place = settings.at_location if settings.at_location in scored else scored[0]
    table = tables[place]
    if settings.at and isinstance(table.index, pd.DatetimeIndex):
        reached = dataset.table.index[dataset.ended_by(settings.at)]
        return place, table.index[max(table.index.isin(reached).sum() - 1, 0)]
    row = list(tables).index(place)
    eligible = yearly.scores.known[row] if yearly.scores.known[row, -1] else yearly.counted[row]
    if settings.expanding or not eligible.any():
        return place, table["entropy"].last_valid_index()
    return place, dataset.table.index[yearly.scores.windows.ends[eligible][-1] - 1]


def _lone_windows_p(overview: dict[str, Any], tables: dict[str, pd.DataFrame], yearly: Yearly) -> dict[str, Any]:
    """A place with one window quotes that window's own p, which may rest on more copies."""
    p_values = overview["p_value"].copy()
    for row in np.flatnonzero(yearly.counted.sum(axis=1) == 1):
        p_values[row] = tables[overview["location"][row]]["p_value"][overview["last_period"][row]]
    return {"p_value": p_values, "q_value": adjusted(p_values)}


def _spans(dataset: Dataset, yearly: Yearly) -> dict[str, Any]:
    """The periods that each place's counted windows run between."""
    laid_out = yearly.scores.windows
    first = laid_out.starts[yearly.counted.argmax(axis=1)]
    last = laid_out.ends[::-1][yearly.counted[:, ::-1].argmax(axis=1)] - 1
    return {"first_period": dataset.table.index[first], "last_period": dataset.table.index[last]}


def _window_counts(tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    counts: dict[str, Any] = {"windows": [table["entropy"].count() for table in tables.values()]}
    if "beats_chance" in next(iter(tables.values())):
        counts["share_significant"] = [
            table["beats_chance"].sum() / max(scored, 1)
            for table, scored in zip(tables.values(), counts["windows"], strict=True)
        ]
    return counts


def _year_table(dataset: Dataset, yearly: Yearly, places: Sequence[str]) -> pd.DataFrame:
    """The separate windows that the places' means rest on."""
    place, window = np.nonzero(yearly.counted)
    scores = yearly.scores
    columns = {
        "location": np.array(places)[place],
        "period": dataset.table.index[scores.windows.ends[window] - 1],
        "predictability": scores.predictability[place, window],
        "chance": scores.chance[place, window],
        "above_chance": scores.above_chance[place, window],
    }
    return pd.DataFrame(columns)


def _noise_and_sine(dataset: Dataset, settings: Rolling) -> dict[str, pd.DataFrame]:
    size = len(dataset.table)
    noise = draws_for(settings.seed, "references").normal(size=size)
    sine = np.sin(2 * np.pi * np.arange(size) / max(dataset.period.per_year, 12)) + 0.01 * noise
    tables = {}
    for name, values in {"White noise": noise, "Sine wave": sine}.items():
        panel = Panel.prepare(values, [name], dataset.days, settings)
        tables[name] = _reference_table(dataset, settings, settings.score(dataset, panel, settings.copies))
    return tables


def _random_walk(dataset: Dataset, place: str, settings: Rolling, yearly: Yearly) -> tuple[pd.DataFrame, Floats]:
    """Random walks with the place's gaps: their mean in each window, and each one's over the years that count."""
    walks = settings.panel(dataset, [place]).take([0] * _WALKS).random_walks()
    copies = min(settings.copies, FEWEST_SHUFFLES)
    by_year = replace(yearly, scores=score(walks, yearly.scores.windows, copies))
    quoted = by_year.above_chance if copies else by_year.by_year(by_year.scores.predictability)
    return _reference_table(dataset, settings, settings.score(dataset, walks, copies)), mean_of(quoted, axis=1)


def _reference_table(dataset: Dataset, settings: Rolling, scores: Scores) -> pd.DataFrame:
    columns = {
        "entropy": mean_of(scores.found.entropy, axis=0),
        "predictability": mean_of(scores.predictability, axis=0),
        "above_chance": mean_of(scores.above_chance, axis=0),
    }
    return pd.DataFrame(columns, dataset.table.index[settings.window - 1 :]).iloc[settings.rows_in_range(dataset)]


def size(question: Question[Rolling]) -> Size:
    settings = question.settings
    length = len(question.dataset.table)
    places = settings.places(question.dataset)
    # Each row of the tables has a dozen numbers, and repeats its place's name.
    cells = sum(12 + len(place.encode()) / 6 for place in places) + 3 * _WALKS * settings.walk
    series = 2 * (settings.copies + 3) * (len(places) + settings.references)
    series += settings.walk * min(len(places), MOST_DRAWN) * _WALKS * FEWEST_SHUFFLES
    return Size(length * (cells + settings.copies / 4.5), length * series * settings.passes)


ROLLING = Analysis(
    name="rolling",
    title="When is it predictable?",
    settings=Rolling,
    result=RollingResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
)
