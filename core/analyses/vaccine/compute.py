"""From the question to its result."""

from dataclasses import replace
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...data.dataset import Dataset
from ...draws import draws_for
from ...entropy import separation
from ...entropy.panel import Panel
from ...entropy.scoring import score
from ...entropy.yearly import Yearly
from ...errors import InputError
from ...inference.eras import FEWEST_YEARS
from ...inference.estimates import mean_of, median_of, pooled, summarise
from ...inference.significance import is_clear
from ...phrases import counted
from ...pool import stage
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..eras import circumstances, score_for_eras
from ..selection import years_of
from ..yearly import score_years
from . import dating, words
from .patterns import boxes, compare_patterns, pair_table
from .result import Pooled, Sides, Vaccine, VaccineResult

_THINNED_SHUFFLES = 19  # only their mean over the earlier years is used
_SHARE_OF_PLACES = 0.25  # of the most that report in any year of the era


def compute(question: Question[Vaccine]) -> VaccineResult:
    dataset = question.dataset
    settings = question.settings
    panel = settings.panel(dataset, dataset.places)
    with stage(0, 0.25):
        yearly = _with_enough_years(
            dataset, score_years(dataset, panel, settings, settings.shuffles, by_calendar=True), settings
        )
    with stage(0.25, 0.5):
        scores = score_for_eras(dataset, panel, settings)
    is_part = np.isin(dataset.places, dataset.parts)
    together = scores and replace(scores, above_chance=_pooled(scores.above_chance[is_part])[None])
    if scores is None or together is None or np.isfinite(together.above_chance).sum() < 2 * FEWEST_YEARS:
        raise settings.no_estimate(dataset, dataset.places, f" in {FEWEST_YEARS} years on each side")
    given = _usable_year(dataset, yearly, settings)
    overall_step = dating.Steps(together, together.eras(), dataset.years, given, settings.rollout)
    year = int(overall_step.best_year[0]) if given is None else given
    split = _sides(dataset, yearly, year, settings.rollout) if given is not None else _beside(yearly, overall_step)
    steps = dating.Steps(
        scores, scores.eras(among_many=True), dataset.years, year, 0 if given is None else settings.rollout
    )
    years_a_side = _years_a_side(yearly, split, dataset)  # a step that was searched for may lie near an end
    tested = ~np.isnan(steps.eras.p_value) & (years_a_side >= max(min(FEWEST_YEARS, years_a_side.max()), 1))
    pooling = tested & is_part
    if not pooling.any():
        raise settings.no_estimate(dataset, dataset.places, f" in {FEWEST_YEARS} years on each side")
    with stage(0.5, 1):
        # A year that was picked for its difference would make the patterns differ too readily.
        patterns = compare_patterns(yearly, split, tested, is_part & (given is not None), settings)
    changes = steps.columns(*(yearly.above_chance[:, side] for side in split))
    locations = {
        "location": dataset.places,
        **changes,
        "change_q_value": np.maximum(steps.eras.q_value, changes["change_p_value"]),
        "separation": patterns.separation.by_place,
        **patterns.separation.tested._asdict(),
        **_side_columns(dataset, yearly, split),
        "partial": yearly.only_partial,
    }
    by_year = _pooled(yearly.above_chance[pooling])
    for side in split:  # a place's lead over the others need not outlast the change
        by_year[side] = _pooled(yearly.above_chance[pooling][:, side])
    around = [dataset.values[pooling, side].reshape(1, -1) for side in overall_step.around]
    record: dict[str, Any] = overall_step.columns(*(by_year[None, side] for side in split)) | circumstances(*around)
    earliest, latest = overall_step.date_range
    overall = Pooled(
        **{name: column.item() for name, column in record.items()},
        year=year,
        searched=given is None,
        places=int(pooling.sum()),
        best_year_low=earliest,
        best_year_high=latest,
        d=patterns.d,
        tau=patterns.tau,
        separation=float(mean_of(patterns.separation.by_place)),
        p_value=patterns.separation.pooled_p_value,
        patterns_differ=is_clear(patterns.separation.pooled_p_value),
    )
    first_years = dataset.years[yearly.starts]
    years = {
        "year": first_years,
        "era": np.select(list(split), ["before", "after"], "left out"),
        "above_chance": by_year,
        "places": np.isfinite(yearly.above_chance[pooling]).sum(axis=0),
        "explained": overall_step.explained.reindex(first_years).to_numpy(),
    }
    pairs = pair_table(dataset, patterns, first_years, split)
    return VaccineResult(
        question=question,
        locations=pd.DataFrame(locations)[tested].reset_index(drop=True),
        pairs=pairs,
        boxes=boxes(pairs[pairs["location"].isin(dataset.parts)]),
        years=pd.DataFrame(years).dropna(subset="above_chance").reset_index(drop=True),
        pooled=overall,
    )


def _pooled(scores: Floats) -> Floats:
    """Years that only a few places report are left out, as they would weigh as much as the others."""
    reporting = np.isfinite(scores).sum(axis=0)
    fewest = min(_SHARE_OF_PLACES * reporting.max(), np.sort(reporting)[-FEWEST_YEARS:].min())
    return pooled(np.where(reporting >= fewest, scores, np.nan))


def _sides(dataset: Dataset, yearly: Yearly, year: int, rollout: int) -> Sides:
    return Sides(dataset.years[yearly.ends - 1] < year, dataset.years[yearly.starts] > year + rollout)


def _beside(yearly: Yearly, step: dating.Steps) -> Sides:
    """The windows whose middles lie in the eras on each side of a step."""
    middles = (yearly.starts + yearly.ends) // 2
    return Sides(*((era.start <= middles) & (middles < era.stop) for era in step.around))


def _years_a_side(yearly: Yearly, split: Sides, dataset: Dataset) -> Ints:
    windows = np.minimum(*(np.isfinite(yearly.above_chance[:, side]).sum(axis=1) for side in split))
    return np.asarray(windows * years_of(dataset).spanned_by(yearly.scores.windows.lengths[0]))


def _with_enough_years(dataset: Dataset, yearly: Yearly | None, settings: Vaccine) -> Yearly:
    if yearly is not None and not yearly.counted.any():
        raise settings.no_estimate(dataset, dataset.places)
    if yearly is None or len(yearly.starts) < 2 * FEWEST_YEARS:
        raise _too_few_years(0 if yearly is None else len(yearly.starts), dataset, settings)
    return yearly


def _usable_year(dataset: Dataset, yearly: Yearly, settings: Vaccine) -> int | None:
    """The year to test, or None to search: as asked, or because the dates leave too little on one side of it."""

    def has_enough(year: int) -> bool:
        return bool(
            _years_a_side(yearly, _sides(dataset, yearly, year, settings.rollout), dataset).max() >= FEWEST_YEARS
        )

    year = settings.year
    if not isinstance(year, int):
        return None
    if has_enough(year):
        return year
    years = range(dataset.years[0], dataset.years[-1])
    if year == dataset.vaccine_year or (year in years and (settings.start or settings.end)):
        return None
    possible = list(filter(has_enough, years))
    remedy = f"Choose a year from {possible[0]} to {possible[-1]}, or search" if possible else "Search instead"
    if not dataset.period.dated:
        remedy += f" (undated years have {dataset.period.per_year} values, from year 0)"
    raise InputError(f"{dataset.title} has fewer than {FEWEST_YEARS} years on one side of {year}. {remedy}.")


def _too_few_years(windows: int, dataset: Dataset, settings: Vaccine) -> InputError:
    # Windows shorter than a year are averaged within it, and so are no more evidence.
    spans_years = settings.window > dataset.period.per_year
    return InputError(
        f"The series is too short for a before-and-after comparison: it has "
        f"{counted(windows, 'separate window' if spans_years else 'year')} to use, and {FEWEST_YEARS} are needed on "
        f"each side. Use a longer series or date range{', or a shorter window' if spans_years else ''}."
    )


def _side_columns(dataset: Dataset, yearly: Yearly, split: Sides) -> dict[str, Any]:
    """Each side's level and gaps and, for counts that fell, what fewer cases alone would do."""
    values = [dataset.values[:, yearly.starts[side][0] : yearly.ends[side][-1]] for side in split]
    columns: dict[str, Any] = circumstances(*values)
    for name, side, its_values in zip(split._fields, split, values, strict=True):
        columns[f"level_{name}"] = median_of(its_values)
        columns[f"windows_{name}"] = np.isfinite(yearly.above_chance[:, side]).sum(axis=1)
    shares = columns["value_ratio"]
    fell = np.flatnonzero((shares > 0) & (shares < 1))
    thinned = np.full((len(shares), split.before.sum()), np.nan)
    if dataset.measure == "counts" and len(fell):
        thinned[fell] = _thinned(dataset, yearly, split.before, fell, shares)
    return columns | summarise(thinned).columns("thinned")


def _thinned(dataset: Dataset, yearly: Yearly, before: Bools, rows: np.ndarray, shares: Floats) -> Floats:
    """The earlier years' scores, had each case been seen only with its place's share."""
    method = yearly.scores.panel.method
    earlier = np.isin(yearly.groups, yearly.groups[yearly.first_windows[before]])
    windows = yearly.scores.windows.take(earlier)
    values = dataset.values[rows]
    cases = np.clip(np.nan_to_num(values[:, : windows.ends[-1]]), 0, 2**53).astype(np.int64)
    seen = np.zeros(values.shape)
    seen[:, : windows.ends[-1]] = draws_for(method.seed, "thinning").binomial(cases, shares[rows, None])
    names = [dataset.places[row] for row in rows]
    panel = Panel.prepare(np.where(np.isnan(values), np.nan, seen), names, dataset.days, method)
    panel = panel.for_mean_of(4 * len(windows))  # thinning is noisier than ties are
    return replace(yearly, scores=score(panel, windows, _THINNED_SHUFFLES), groups=yearly.groups[earlier]).above_chance


def size(question: Question[Vaccine]) -> Size:
    settings = question.settings
    data = size_of_data(question, (settings.shuffles + _THINNED_SHUFFLES) * settings.passes)
    length, places = question.dataset.table.shape
    years = length / max(settings.window, question.dataset.period.per_year) + 1
    pairs_of_years = places * years**2
    patterns = factorial(settings.d[1])
    held = data.held + pairs_of_years + years * patterns + places * max(settings.shuffles, separation.PERMUTATIONS) / 5
    return Size(held, data.scanned + pairs_of_years * (40 + patterns / 5))


VACCINE = Analysis(
    name="vaccine",
    title="Did it change, and when?",
    settings=Vaccine,
    result=VaccineResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
)
