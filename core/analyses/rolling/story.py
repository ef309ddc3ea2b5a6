"""Each place's eras, and the largest step between them."""

from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...entropy.panel import Panel
from ...inference import eras
from ...inference.eras import Eras
from ...inference.estimates import Estimate, of_overlapping
from ..eras import YearScores, circumstances, score_for_eras
from .result import Era, LargestStep, Rolling

_STEP_COLUMNS = LargestStep.columns()
_DATES = ("likeliest_date", "change_date", "change_earliest", "change_latest")


def with_eras(
    dataset: Dataset, panel: Panel, settings: Rolling, places: dict[str, Any]
) -> tuple[dict[str, Any], list[Era]]:
    """The columns of `places` with those of each one's step, and the eras. A place with no clear step has one era."""
    scores = score_for_eras(dataset, panel, settings)
    steps: list[dict[str, Any]] = [{"change_verdict": "unclear"}] * len(panel)
    whole = [Era(**{name: places[name][row] for name in Era.columns()}) for row in range(len(panel))]
    by_place = [[era] if np.isfinite(era.above_chance) else [] for era in whole]
    if scores is not None:
        found = scores.eras()
        by_era = eras.by_era(scores.above_chance, found.starts)
        for row in np.flatnonzero(~np.isnan(found.p_value)).tolist():
            place = places["location"][row]
            levels = of_overlapping(by_era[row], scores.window_years)
            steps[row] = _step(dataset, place, scores, found, row, levels)
            if found.clear[row]:
                spans = [scores.span(era) for era in by_era[row] if not np.isnan(era).all()]
                by_place[row] = [_era(dataset, place, span, levels.at(era)) for era, span in enumerate(spans)]
    columns: dict[str, Any] = {name: [step.get(name, np.nan) for step in steps] for name in _STEP_COLUMNS}
    if dataset.period.dated:
        columns |= {name: pd.DatetimeIndex(columns[name]) for name in _DATES}
    return places | columns, [era for found_in in by_place for era in found_in]


def _era(dataset: Dataset, place: str, span: slice, level: Estimate) -> Era:
    return Era(
        location=place,
        first_period=dataset.table.index[span.start],
        last_period=dataset.table.index[span.stop - 1],
        above_chance=float(level.mean),
        low=float(level.low),
        high=float(level.high),
    )


def _step(dataset: Dataset, place: str, scores: YearScores, found: Eras, row: int, levels: Estimate) -> dict[str, Any]:
    step = found.largest[row]
    year_starts = dataset.table.index[scores.starts]
    values = dataset.values_of(place)[None]
    before, after = scores.around(found, row, step)
    columns = {
        "change_verdict": found.verdicts(found.largest)[row],
        "likeliest_date": year_starts[found.starts[row, step]],
        "change_p_value": found.p_value[row],
        **levels.at(step).columns("before"),
        **levels.at(step + 1).columns("after"),
        **{name: column.item() for name, column in circumstances(values[:, before], values[:, after]).items()},
    }
    if found.clear[row]:
        earliest, latest = year_starts[list(scores.date_range(found, row, step))]
        columns |= {"change_date": columns["likeliest_date"], "change_earliest": earliest, "change_latest": latest}
    return columns
