"""From the question to its result."""

from dataclasses import replace
from math import factorial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...draws import draws_for
from ...entropy import separation
from ...entropy.panel import Panel
from ...entropy.scoring import score
from ...entropy.yearly import Yearly
from ...errors import InputError
from ...inference import changes
from ...inference.changes import FEWEST_YEARS
from ...inference.estimates import mean_of, median_of, pooled, ratio, summarise
from ...inference.significance import is_clear
from ...phrases import counted
from ...pool import stage
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..tables import five_numbers
from ..yearly import score_years
from . import words
from .result import Pooled, Vaccine, VaccineResult

COMPARISONS = ["pre-pre", "pre-post", "post-post"]
_THINNED_SHUFFLES = 19  # only their mean over the earlier years is used
_SHARE_OF_PLACES = 0.25  # of the most that report in any year of the era


class _Eras(NamedTuple):
    """Which of the years count as before, and as after."""

    before: Bools
    after: Bools


def compute(question: Question[Vaccine]) -> VaccineResult:
    dataset = question.dataset
    settings = question.settings
    panel = settings.panel(dataset, dataset.places)
    with stage(0, 0.5):
        yearly = score_years(dataset, panel, settings, settings.shuffles, by_calendar=True)
    yearly = _with_enough_years(dataset, yearly, settings)
    first_years = dataset.years[yearly.starts]
    is_part = np.isin(dataset.places, dataset.parts)
    throughout = pooled(yearly.above_chance[is_part])[None]
    dates, searched = changes.searching(throughout, settings.seed)
    if settings.year is None:
        is_before = np.arange(len(first_years)) < dates.best[0]
        split = _Eras(is_before, ~is_before)
    else:
        split = _eras_around(dataset, yearly, settings.year, settings.rollout)

    def changes_in(scores: Floats) -> changes.Changes:
        before, after = (scores[:, era] for era in split)
        return changes.between(before, after, settings.year is None, settings.seed, settings.shuffles)

    by_place = changes_in(yearly.above_chance)
    tested = ~np.isnan(by_place.p_value)
    if not (tested & is_part).any():
        raise settings.no_estimate(dataset, dataset.places, f" in {FEWEST_YEARS} years on each side")
    together = _pooled_by_era(yearly.above_chance[tested & is_part], split)
    shared = changes.shared_by(changes_in(together), by_place.change[tested & is_part])
    with stage(0.5, 1):
        patterns = _patterns(yearly, split, tested, is_part, settings)
    locations = pd.DataFrame(
        {
            "location": dataset.places,
            **_change_columns(by_place, by_place.q_value),
            "change_q_value": by_place.q_value,
            "separation": patterns.separation.by_place,
            **patterns.separation.tested._asdict(),
            **_era_columns(dataset, yearly, split),
            "partial": yearly.only_partial,
        }
    )
    pairs = _pair_table(dataset, patterns, first_years, split)
    overall = Pooled(
        year=int(first_years[dates.best[0]]) if settings.year is None else settings.year,
        places=int((tested & is_part).sum()),
        **{name: column[0].item() for name, column in _change_columns(shared, shared.p_value).items()},
        best_year=int(first_years[dates.best[0]]),
        best_year_low=int(first_years[dates.earliest[0]]),
        best_year_high=int(first_years[dates.latest[0]]),
        best_year_change=float(searched.change[0]),
        best_year_p_value=float(searched.p_value[0]),
        best_year_verdict=changes.verdict(searched.change[0], searched.p_value[0]),
        patterns_differ=is_clear(patterns.separation.pooled_p_value),
        d=patterns.d,
        tau=patterns.tau,
        separation=float(mean_of(patterns.separation.by_place)),
        p_value=patterns.separation.pooled_p_value,
    )
    years = {
        "year": first_years,
        "era": np.select(list(split), ["before", "after"], "left out"),
        "above_chance": together[0],
        "places": np.isfinite(yearly.above_chance[tested & is_part]).sum(axis=0),
        "explained": changes.explained(throughout)[0],
    }
    return VaccineResult(
        question=question,
        locations=locations[tested].reset_index(drop=True),
        pairs=pairs,
        boxes=_boxes(pairs[pairs["location"].isin(dataset.parts)]),
        years=pd.DataFrame(years).dropna(subset="above_chance").reset_index(drop=True),
        pooled=overall,
    )


def _pooled_by_era(scores: Floats, split: _Eras) -> Floats:
    """One row. A place's lead over the others need not outlast the change, so each era has its own.

    Years that only a few places report are left out, as they would weigh as much as the others.
    """
    together = pooled(scores)
    for era in split:
        reporting = np.isfinite(scores[:, era]).sum(axis=0)
        fewest = min(_SHARE_OF_PLACES * reporting.max(), np.sort(reporting)[-FEWEST_YEARS])
        together[era] = pooled(np.where(reporting >= fewest, scores[:, era], np.nan))
    return together[None]


def _eras_around(dataset: Dataset, yearly: Yearly, year: int, rollout: int) -> _Eras:
    return _Eras(dataset.years[yearly.ends - 1] < year, dataset.years[yearly.starts] > year + rollout)


def _with_enough_years(dataset: Dataset, yearly: Yearly | None, settings: Vaccine) -> Yearly:
    """The scores, if they have enough years on each side of the one asked for."""
    if yearly is None or len(yearly.starts) < 2 * FEWEST_YEARS:
        raise _too_few_years(0 if yearly is None else len(yearly.starts), dataset, settings)
    if not yearly.counted.any():
        raise settings.no_estimate(dataset, dataset.places)
    scored = ~np.isnan(yearly.above_chance)

    def has_enough(year: int) -> bool:
        before, after = _eras_around(dataset, yearly, year, settings.rollout)
        return bool(np.minimum(scored[:, before].sum(axis=1), scored[:, after].sum(axis=1)).max() >= FEWEST_YEARS)

    if settings.year is None or has_enough(settings.year):
        return yearly
    possible = [year for year in range(dataset.years[0], dataset.years[-1]) if has_enough(year)]
    if not possible:
        raise _too_few_years(int(scored.sum(axis=1).max()), dataset, settings)
    remedy = f"Choose a year from {possible[0]} to {possible[-1]}"
    if not dataset.period.dated:
        remedy += f" (undated years have {dataset.period.per_year} values, from year 0)"
    raise InputError(f"{dataset.title} has fewer than {FEWEST_YEARS} windows on one side of {settings.year}. {remedy}.")


def _too_few_years(windows: int, dataset: Dataset, settings: Vaccine) -> InputError:
    # Windows shorter than a year are averaged within it, and so are no more evidence.
    spans_years = settings.window > dataset.period.per_year
    return InputError(
        f"The series is too short for a before-and-after comparison: it has "
        f"{counted(windows, 'separate window' if spans_years else 'year')} to use, and {FEWEST_YEARS} are needed on "
        f"each side. Use a longer series or date range{', or a shorter window' if spans_years else ''}."
    )


def _change_columns(found: changes.Changes, judged_by: Floats) -> dict[str, Any]:
    change = {"change": found.change, "change_low": found.low, "change_high": found.high}
    verdicts = np.array(list(map(changes.verdict, found.change, judged_by)))
    tested = {"change_p_value": found.p_value, "change_is_clear": is_clear(judged_by), "verdict": verdicts}
    return found.before.columns("before") | found.after.columns("after") | change | tested


def _era_columns(dataset: Dataset, yearly: Yearly, split: _Eras) -> dict[str, Any]:
    """Each era's level and gaps and, for counts that fell, what fewer cases alone would do."""
    columns: dict[str, Any] = {}
    means = []
    for name, era in split._asdict().items():
        values = dataset.values[:, yearly.starts[era][0] : yearly.ends[era][-1]]
        columns[f"level_{name}"] = median_of(values)
        columns[f"missing_{name}"] = np.isnan(values).mean(axis=1)
        columns[f"windows_{name}"] = np.isfinite(yearly.above_chance[:, era]).sum(axis=1)
        means.append(mean_of(values, axis=1))
    shares = ratio(means[1], means[0])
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
    return replace(yearly, scores=score(panel, windows, _THINNED_SHUFFLES), groups=yearly.groups[earlier]).above_chance


class _Patterns(NamedTuple):
    d: int
    tau: int
    present: Bools  # by place and year
    divergence: Floats
    separation: separation.Separation


def _patterns(yearly: Yearly, split: _Eras, tested: Bools, is_part: Bools, settings: Vaccine) -> _Patterns:
    """Compare the years' patterns. That needs one pair for all, so the most often chosen is taken."""
    scores = yearly.scores
    d, tau = settings.pairs[np.bincount(scores.found.pair[yearly.counted]).argmax()]
    at_pair = replace(yearly, scores=score(scores.panel.at_pair(d, tau), scores.windows, 0))
    present = ~np.isnan(at_pair.by_year(at_pair.scores.predictability)) & (split.before | split.after) & tested[:, None]
    divergences = separation.between_years(at_pair, present)
    enough = np.minimum(*(present[:, era].sum(axis=1) for era in split)) >= FEWEST_YEARS
    # A year that was picked for its difference would make the patterns differ too readily.
    testable = present & (enough & is_part & (settings.year is not None))[:, None]
    between_eras = separation.separation(divergences.levelled, testable, *split, settings.seed, settings.shuffles)
    return _Patterns(d, tau, present, divergences.plain, between_eras)


def _pair_table(dataset: Dataset, patterns: _Patterns, first_years: np.ndarray, split: _Eras) -> pd.DataFrame:
    place, first, second = np.nonzero(np.triu(patterns.present[:, :, None] & patterns.present[:, None, :], 1))
    years_after = split.after[first].astype(np.int8) + split.after[second]
    columns = {
        "location": pd.Categorical.from_codes(place, pd.Index(dataset.places)),
        "comparison": pd.Categorical.from_codes(years_after, pd.Index(COMPARISONS)),
        "js": patterns.divergence[place, first, second],
        "first_year": first_years[first].astype(np.int16),
        "second_year": first_years[second].astype(np.int16),
    }
    return pd.DataFrame(columns)


def _boxes(pairs: pd.DataFrame) -> pd.DataFrame:
    grouped = pairs.groupby("comparison", observed=True)["js"]
    # Only the study's figure fills in what shuffled data give.
    return pd.DataFrame([{"comparison": name, **five_numbers(js.to_numpy()), "chance": np.nan} for name, js in grouped])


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
