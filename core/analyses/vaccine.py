"""Did the patterns change after a vaccine, or any other intervention (the study's Fig. 4b)?"""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import factorial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..data.dataset import Dataset
from ..engine import eras
from ..engine.chance import mean_of_copies
from ..engine.divergence import divergences
from ..engine.estimates import estimate, shuffled
from ..engine.method import Method
from ..engine.pool import in_parallel, stage
from ..engine.series import Series, Windows, read_only, stream_of
from ..errors import InputError
from ..findings import formats
from ..settings import Whole, option
from .definition import Analysis, Datasets, Result, Tables
from .selection import SIGNIFICANT, Selection, shuffles_option, yearly_starts
from .summaries import five_numbers, level, mean

COMPARISONS = ["pre-pre", "pre-post", "post-post"]


@dataclass(frozen=True, kw_only=True)
class Vaccine(Selection):
    view_only = ("location",)

    year: int | None = option(None, Whole(0, 9999), "Year", "When the vaccine, or any other intervention, began.")
    rollout: int = option(0, Whole(0, 50), "Roll-out years", "Years after it that count as neither before nor after.")
    shuffles: int = shuffles_option(19, fewest=1)

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"year": datasets[0].vaccine_year}


class _Calendar(NamedTuple):
    """The yearly windows that every place shares."""

    starts: Ints
    first_years: Ints
    last_years: Ints

    def eras(self, year: int | Ints, rollout: int) -> tuple[Bools, Bools]:
        return self.last_years < year, self.first_years > year + rollout


class _Shift(NamedTuple):
    """One place's part of the result."""

    row: dict[str, Any]
    windows: Ints  # positions in the calendar
    divergence: Floats  # of each pair of them, in the order of np.triu_indices
    permuted: Floats
    by_year: Floats


def compute(datasets: Datasets, settings: Vaccine) -> Tables:
    dataset = datasets[0]
    starts = yearly_starts(dataset, settings.window)
    starts = starts[settings.in_range(dataset)[starts + settings.window - 1]]
    calendar = _Calendar(starts, dataset.years[starts], dataset.years[starts + settings.window - 1])
    before, after = _check_eras(dataset, calendar, settings)
    series = [settings.series(dataset, place) for place in dataset.parts]
    chosen = np.array([estimate(one, Windows(starts, starts + settings.window), settings).pair for one in series])
    usable = (chosen >= 0) & (before | after)
    if not usable.any():
        raise settings.no_estimate(dataset, dataset.places)
    method = settings.at_pair(*settings.pairs[np.bincount(chosen[usable]).argmax()])
    shorter_era = np.minimum(usable[:, before].sum(axis=1), usable[:, after].sum(axis=1))
    draws = np.random.default_rng(stream_of(settings.seed, "eras"))
    orderings = eras.orderings(before, after, float(np.median(shorter_era)), draws)
    with stage(0.05, 0.95):
        found = in_parallel(
            lambda number: _shift(
                dataset, dataset.parts[number], series[number], calendar, orderings, method, settings
            ),
            range(len(series)),
        )
    shifts = [shift for shift in found if shift]
    if not shifts:
        needs = f" in {eras.FEWEST_WINDOWS} years on each side of {settings.year}"
        raise settings.no_estimate(dataset, dataset.places, needs)
    return _tables(shifts, calendar, before, method)


def _check_eras(dataset: Dataset, calendar: _Calendar, settings: Vaccine) -> tuple[Bools, Bools]:
    fewest = eras.FEWEST_WINDOWS
    possible = [
        year
        for year in range(dataset.years[0], dataset.years[-1])
        if min(era.sum() for era in calendar.eras(year, settings.rollout)) >= fewest
    ]
    if not possible:
        raise InputError(
            f"The series is too short for a before-and-after comparison: it holds {len(calendar.starts)} separate "
            f"windows, and {fewest} are needed on each side. Use a longer series or date range, or a shorter window."
        )
    remedy = f"Choose a year from {possible[0]} to {possible[-1]}"
    remedy += "." if dataset.period.dated else f" (undated years have {dataset.period.per_year} values, from year 0)."
    if settings.year is None:
        raise InputError(f"{dataset.title} has no vaccine year, but any year can be tested. {remedy}")
    if settings.year not in possible:
        raise InputError(f"{dataset.title} has fewer than {fewest} windows on one side of {settings.year}. {remedy}")
    return calendar.eras(settings.year, settings.rollout)


def _shift(
    dataset: Dataset, place: str, whole: Series, calendar: _Calendar, orderings: Ints, method: Method, settings: Vaccine
) -> _Shift | None:
    series, windows, block = whole.stack(calendar.starts, settings.window, method)
    found = estimate(series, windows, method)
    own = np.flatnonzero(found.pair >= 0)
    before, after = (era[own] for era in calendar.eras(settings.year or 0, settings.rollout))
    if min(before.sum(), after.sum()) < eras.FEWEST_WINDOWS:
        return None
    windows, tested = windows.take(own), before | after

    def above_chance(variant: Series) -> Floats:
        copies = shuffled(variant, windows, method, settings.shuffles, block)
        return np.asarray(1 - estimate(variant, windows, method).entropy - mean_of_copies(copies))

    # Every window keeps the same number of patterns in the tests, so that a change in gaps is not an effect.
    levelled = _subsampled(series, windows, int(found.patterns[own][tested].min()), method)
    divergence = _matrix(levelled.histograms(windows, *method.pairs[0], method))
    position = np.full(len(calendar.starts), -1)
    position[own[tested]] = np.arange(tested.sum())
    labels = eras.relabel(orderings, position, int(tested.sum()), int(before.sum()))
    permuted = eras.separation(np.ascontiguousarray(divergence[tested][:, tested]), labels)
    changes = eras.change(np.nan_to_num(above_chance(levelled)[tested]), labels)

    above = above_chance(series)
    values = dataset.values_of(place)[calendar.starts[own, None] + np.arange(settings.window)]
    row: dict[str, Any] = {"location": place, "before": mean(above[before]), "after": mean(above[after])}
    row |= {"change": row["after"] - row["before"], "change_p_value": eras.p_of_first(np.abs(changes))}
    row |= {"separation": permuted[0], "p_value": eras.p_of_first(permuted)}
    for era, which in {"before": before, "after": after}.items():
        row |= {f"level_{era}": level(values[which]), f"missing_{era}": np.isnan(values[which]).mean()}
        row[f"windows_{era}"] = which.sum()
    if dataset.measure == "counts" and 0 < mean(values[after]) < mean(values[before]):
        thinned = _thinned(dataset, place, mean(values[after]) / mean(values[before]), method)
        row["thinned"] = mean(above_chance(thinned.stack(calendar.starts, settings.window, method)[0])[before])

    candidates = [era[:, own] for era in calendar.eras(calendar.first_years[:, None], settings.rollout)]
    enough = np.minimum(*(era.sum(axis=1) for era in candidates)) >= eras.FEWEST_WINDOWS
    by_year = np.full(len(enough), np.nan)
    by_year[enough] = eras.separation(divergence, *(era[enough].T.astype(float, "C") for era in candidates))
    histograms = series.histograms(windows.take(tested), *method.pairs[0], method)
    return _Shift(row, own[tested], divergences(histograms, *_pairs(len(histograms))), permuted, by_year)


@lru_cache(maxsize=128)
def _pairs(count: int) -> tuple[Ints, Ints]:
    first, second = np.triu_indices(count, 1)
    return first.copy(), second.copy()


def _matrix(histograms: Floats) -> Floats:
    matrix, pairs = np.zeros((len(histograms), len(histograms))), _pairs(len(histograms))
    matrix[pairs] = np.nan_to_num(divergences(histograms, *pairs))
    return matrix + matrix.T


def _subsampled(series: Series, windows: Windows, keep: int, method: Method) -> Series:
    d, tau = method.pairs[0]
    inside = windows.starts[:, None] + np.arange(windows.ends[0] - windows.starts[0] - (d - 1) * tau)
    incomplete = series.patterns(d, tau, method)[0][inside] == factorial(d)
    order = np.argsort(series.draws("subsample").random(inside.shape) + incomplete, axis=1)
    dropped = np.zeros(len(series.values), bool)
    dropped[np.take_along_axis(inside, order[:, keep:], axis=1)] = True
    return replace(series, dropped=dropped)


def _thinned(dataset: Dataset, place: str, share: float, method: Method) -> Series:
    """The place's counts if each case had been seen with this probability."""
    values = dataset.values_of(place)
    draws = np.random.default_rng(stream_of(method.seed, f"thinning {place}"))
    kept = draws.binomial(np.clip(np.nan_to_num(values), 0, 2**53).astype(np.int64), share)
    return Series.prepare(read_only(np.where(np.isnan(values), np.nan, kept)), place, dataset.days, method)


def _tables(shifts: list[_Shift], calendar: _Calendar, before: Bools, method: Method) -> Tables:
    locations = pd.DataFrame([shift.row for shift in shifts])
    for name in ("p_value", "change_p_value"):
        locations[name.replace("p_", "q_")] = eras.benjamini_hochberg(locations[name].to_numpy())
    first, second = np.hstack([shift.windows[np.array(_pairs(len(shift.windows)))] for shift in shifts])
    places = np.repeat(np.arange(len(shifts)), [len(shift.divergence) for shift in shifts])
    comparison, js = 2 - before[first].astype(int) - before[second], np.concatenate([s.divergence for s in shifts])
    pairs = {
        "location": pd.Categorical.from_codes(places, pd.Index(locations["location"])),
        "comparison": pd.Categorical.from_codes(comparison, pd.Index(COMPARISONS)),
        "js": js,
        "first_year": calendar.first_years[first].astype(np.int16),
        "second_year": calendar.first_years[second].astype(np.int16),
    }
    boxes = [{"comparison": name, **five_numbers(js[comparison == code])} for code, name in enumerate(COMPARISONS)]
    by_year = np.array([shift.by_year for shift in shifts])
    years = {"year": calendar.first_years, "separation": mean_of_copies(by_year), "places": np.isfinite(by_year).sum(0)}
    pooled = np.mean([shift.permuted for shift in shifts], axis=0)
    # The pooled change in predictability gets no p: it fires too often on seasonal data whose gaps change.
    overall = {"d": method.d[0], "tau": method.tau[0], "separation": pooled[0], "p_value": eras.p_of_first(pooled)}
    overall["chance_high"] = np.quantile(pooled[1:], 0.95)
    return {
        "locations": locations,
        "pairs": pd.DataFrame(pairs),
        "boxes": pd.DataFrame(boxes),
        "years": pd.DataFrame(years).dropna(),
        "overall": pd.DataFrame([overall]),
    }


def cost(datasets: Datasets, settings: Vaccine) -> float:
    size, places = datasets[0].table.shape
    years = size / max(settings.window, datasets[0].period.per_year)
    copies = settings.scan_cost(size, years) * (1 + 3 * settings.shuffles / len(settings.pairs))
    return places * (1e-3 + copies + years**2 * (2e-7 + 2e-9 * factorial(settings.d[1])))


def findings(result: Result[Vaccine]) -> list[str]:
    places, overall, year = result.locations, result.overall.iloc[0], result.settings.year
    count, moved = len(places), places["change_q_value"] <= SIGNIFICANT
    verdict = "changed" if overall["p_value"] <= SIGNIFICANT else "show no clear change"
    sentences = [
        f"The patterns of {formats.inside_sentence(result.dataset.title)} {verdict} after {year} "
        f"({formats.p_text(overall['p_value'])}). Predictability above chance went from "
        f"{formats.score(places['before'].mean())} to {formats.score(places['after'].mean())}"
        + (f", and fell in {(places['change'] < 0).sum():,} of {count:,} places." if count > 1 else ".")
    ]
    if count > 1:
        sentences.append(
            f"Taken one by one, and allowing for {count:,} tests, the patterns changed in "
            f"{(places['q_value'] <= SIGNIFICANT).sum():,} places; predictability clearly fell in "
            f"{(moved & (places['change'] < 0)).sum():,} and rose in {(moved & (places['change'] > 0)).sum():,}."
        )
    for row in places[places["location"] == result.settings.focus(result.dataset)].to_dict("records"):
        sentences.append(
            f"In {row['location']} it went from {formats.score(row['before'])} to {formats.score(row['after'])}: "
            f"{'more' if row['change_p_value'] <= SIGNIFICANT else 'no more'} than reshuffling the years would "
            f"explain ({formats.p_text(row['change_p_value'])})."
        )
    if "thinned" in places:
        thinned = places.dropna(subset="thinned")
        sentences.append(
            f"Fewer cases alone would have taken it from {formats.score(thinned['before'].mean())} to "
            f"{formats.score(thinned['thinned'].mean())}: that is the earlier counts, thinned to the later level."
        )
    if overall["p_value"] <= SIGNIFICANT:
        sentences.append(
            "A shift at a date proves neither its cause nor its date, and fewer cases alone lower predictability. "
            "Compare the other candidate years, and each era’s level and gaps, below."
        )
    return sentences


def methods(result: Result[Vaccine]) -> str:
    settings, period, overall = result.settings, result.dataset.period, result.overall.iloc[0]
    left_out = f"{settings.year}" + f" or the {settings.rollout} years after it" * bool(settings.rollout)
    return (
        f"{formats.method_paragraph(settings, period)} Separate windows of {period.count(settings.window)}, starting "
        f"at the same time of year, were compared at the most often chosen pair (d = {overall['d']:.0f}, τ = "
        f"{overall['tau']:.0f}), leaving out those that touched {left_out}. The Jensen–Shannon divergence between and "
        f"within the eras, and the change in predictability above chance, were tested with {eras.PERMUTATIONS} "
        "permutations of the years (and, in long eras, as many of four-year runs, taking the larger p), shared by "
        "all places, after subsampling windows to equal pattern counts. Tests of single places were adjusted by the "
        "Benjamini–Hochberg procedure."
    )


VACCINE = Analysis(
    name="vaccine",
    question="Did it change after the vaccine?",
    settings=Vaccine,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
)
