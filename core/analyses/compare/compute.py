"""From the question to its result."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...data.summing import coarser_periods, to_period
from ...entropy.yearly import Yearly
from ...errors import InputError
from ...inference.estimates import (
    Estimate,
    compare_means,
    compare_paired,
    mean_of,
    median_of,
    pooled,
    summarise,
    t_test,
)
from ...inference.significance import verdict
from ...pool import in_stages, stage
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..yearly import place_columns, score_years
from . import words
from .result import LOW_COUNT, Compare, CompareResult, PeriodScore, Ranking

_PERIODS_COMPARED = 3
_COARSER_SHUFFLES = 9  # only their mean over every place and year is used
_FEWEST_FOR_SIZE = 8  # places


def compute(question: Question[Compare]) -> CompareResult:
    dataset = question.dataset
    settings = question.settings
    with stage(0, 0.5):
        yearly = score_years(dataset, settings.panel(dataset, dataset.places), settings, settings.shuffles)
    if yearly is None or not yearly.counted.any():
        raise settings.no_estimate(dataset, dataset.places)
    is_part = np.isin(dataset.places, dataset.parts)
    with stage(0.5, 0.9):
        places = _places(dataset, settings, yearly, is_part)
    with stage(0.9, 1):
        periods = _periods(dataset, settings, yearly, is_part)
    ranked = places.dropna(subset="rank")
    leaders = yearly.above_chance[ranked.index[:2]]
    used = yearly.counted.any(axis=0)
    size_correlation, size_p_value = _against_size(dataset, ranked) if dataset.measure == "counts" else (np.nan, np.nan)
    ranking = Ranking(
        first_period=dataset.table.index[yearly.scores.windows.starts[used][0]],
        last_period=dataset.table.index[yearly.scores.windows.ends[used][-1] - 1],
        lead_p_value=_lead(leaders),
        period_lead_p_value=periods["p_value"].min(),
        size_correlation=size_correlation,
        size_p_value=size_p_value,
        lead_verdict=verdict(1, _lead(leaders)),
        size_verdict=verdict(size_correlation, size_p_value),
    )
    return CompareResult(
        question=question,
        places=places.reset_index(drop=True),
        years=_years(dataset, yearly),
        periods=periods,
        ranking=ranking,
    )


def _places(dataset: Dataset, settings: Compare, yearly: Yearly, is_part: Bools) -> pd.DataFrame:
    """Best first, and indexed by each place's row in the data."""
    table = pd.DataFrame(place_columns(dataset, settings, yearly, dataset.places))
    table.insert(1, "rank", table["above_chance"].where(is_part).rank(method="min", ascending=False).astype("Int64"))
    values = dataset.values[:, yearly.starts[0] : yearly.ends[-1]]
    table["windows"] = yearly.counted.sum(axis=1)
    table["reported"] = 1 - np.isnan(values).mean(axis=1)
    table["level"] = median_of(values)
    if dataset.measure == "counts":
        table["low_counts"] = table["level"] < LOW_COUNT
    return table.sort_values("above_chance", ascending=False, kind="stable")


def _lead(leaders: np.ndarray) -> float:
    """p for the first row over the second. Beating the runner-up on a two-sided test is enough to be called first."""
    if len(leaders) < 2:
        return np.nan
    comparison = compare_paired(leaders[0], leaders[1])
    return 1.0 if comparison.difference <= 0 else comparison.p_value


def _years(dataset: Dataset, yearly: Yearly) -> pd.DataFrame:
    place, year = np.nonzero(~np.isnan(yearly.above_chance))
    columns = {
        "location": pd.Index(dataset.places)[place],
        "year": dataset.years[yearly.ends[year] - 1],
        "period": dataset.table.index[yearly.ends[year] - 1],
        "above_chance": yearly.above_chance[place, year],
    }
    return pd.DataFrame(columns)


def _periods(dataset: Dataset, settings: Compare, yearly: Yearly, is_part: Bools) -> pd.DataFrame:
    """The mean over the places at the data's own period and at coarser ones, each tested against the first."""
    estimates: dict[str, Estimate] = {dataset.period.name: summarise(pooled(yearly.above_chance[is_part]))}
    windows = {dataset.period.name: yearly.counted[is_part].sum()}

    def add(coarser: Dataset) -> None:
        panel = settings.panel(coarser, dataset.parts).for_mean_of(len(dataset.parts))
        scored = score_years(coarser, panel, settings, _COARSER_SHUFFLES, shared=False)
        if scored is not None and scored.counted.any():
            estimates[coarser.period.name] = summarise(pooled(scored.above_chance))
            windows[coarser.period.name] = scored.counted.sum()

    in_stages(add, _coarser(dataset))
    own = estimates[dataset.period.name]
    rows = []
    for name, estimate in estimates.items():
        compared = compare_means(estimate, own)
        p_value = np.nan if estimate is own else float(np.minimum(compared.p_value * (len(estimates) - 1), 1))
        rows.append(
            PeriodScore(
                period=name,
                above_chance=float(estimate.mean),
                low=float(estimate.low),
                high=float(estimate.high),
                windows=windows[name],
                p_value=p_value,
                verdict=verdict(compared.difference, p_value),
            )
        )
    return PeriodScore.table(rows)


def _coarser(dataset: Dataset) -> list[Dataset]:
    summed = []
    for period in coarser_periods(dataset.period)[1:_PERIODS_COMPARED]:
        with suppress(InputError):  # no such period is fully reported
            summed.append(to_period(dataset, period))
    return summed


def _against_size(dataset: Dataset, ranked: pd.DataFrame) -> tuple[float, float]:
    """The rank correlation of score and level, and its p.

    Among places of one size, a few large seasons raise both by luck. So the sizes must also last from one half of
    the data to the other, and the larger p counts.
    """
    if len(ranked) < _FEWEST_FOR_SIZE:
        return np.nan, np.nan
    correlation, p_value = _spearman(ranked["above_chance"].to_numpy(), ranked["level"].to_numpy())
    earlier, later = (mean_of(half, axis=1) for half in np.array_split(dataset.values[ranked.index], 2, axis=1))
    return correlation, float(np.fmax(p_value, _spearman(earlier, later)[1]))


def _spearman(first: Floats, second: Floats) -> tuple[float, float]:
    ranks = pd.DataFrame({"first": first, "second": second}).dropna().rank()
    if len(ranks) < _FEWEST_FOR_SIZE or ranks.nunique().min() < 2:
        return np.nan, np.nan
    correlation = ranks["first"].corr(ranks["second"])
    freedom = len(ranks) - 2
    return correlation, float(t_test(correlation, np.sqrt(max(1 - correlation**2, 0) / freedom), freedom))


def size(question: Question[Compare]) -> Size:
    return size_of_data(question, (question.settings.shuffles + _COARSER_SHUFFLES) * question.settings.passes)


COMPARE = Analysis(
    name="compare",
    title="Which places are more predictable?",
    settings=Compare,
    result=CompareResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
)
