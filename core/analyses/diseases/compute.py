"""From the question to its result."""

from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.dataset import Dataset
from ...data.published.sources import STUDY
from ...entropy import curves, windows
from ...entropy.measuring import measure
from ...entropy.method import SelectionScore
from ...entropy.panel import Panel
from ...entropy.scoring import score
from ...inference.estimates import Estimate, compare_means, mean_of
from ...inference.significance import verdict
from ...pool import in_parallel, in_stages, stage
from ...size import Size
from ..definition import Analysis, Datasets, Question, size_of_data
from ..length.result import usual_starts
from ..selection import years_of
from ..tables import five_numbers
from . import models, words
from .result import DiseaseRanking, Diseases, DiseasesResult, WholeSeries

_SETTLING = 10  # last values, over which a whole series' entropy must hardly move to be stable
_STABLE = 0.01


def compute(question: Question[Diseases]) -> DiseasesResult:
    settings = question.settings
    shared = _shared_periods(question.datasets, settings)
    datasets = question.datasets if shared is None else [_on_periods(dataset, shared) for dataset in question.datasets]
    with stage(0, 0.4):
        sampled = in_stages(lambda dataset: _at_one_length(dataset, settings), datasets)
    scored = [(dataset, *part) for dataset, part in zip(datasets, sampled, strict=True) if len(part[0])]
    if not scored:
        raise settings.no_estimate(datasets[0], settings.places(datasets[0]))
    with stage(0.4, 0.8):
        rows = in_stages(lambda dataset: _whole_series(dataset, settings), datasets)
    whole = pd.DataFrame([row for part in rows for row in part], columns=WholeSeries.columns())
    places = pd.concat([table for _, table, _ in scored], ignore_index=True)
    anova, tukey = models.differences(places, settings.show)
    rescaled = models.rescaled(whole)
    mixed_model, slopes = models.fit_rescaled(rescaled)
    return DiseasesResult(
        question=question,
        places=places,
        boxes=pd.DataFrame([_box(*part, settings) for part in scored]),
        whole=whole,
        ranking=_ranking([estimate for _, _, estimate in scored], shared),
        anova=anova,
        tukey=tukey,
        rescaled=rescaled,
        slopes=slopes,
        mixed_model=mixed_model,
    )


def _reported_periods(dataset: Dataset, settings: Diseases) -> pd.Index:
    reported = dataset.table[settings.places(dataset)].notna().any(axis=1).to_numpy()
    return dataset.table.index[reported & settings.in_range(dataset)]


def _shared_periods(datasets: Datasets, settings: Diseases) -> pd.Index | None:
    """The periods in which every data set reports something, if those make up a year or more."""
    period = datasets[0].period
    if not settings.shared_dates or len(datasets) < 2 or not period.dated:
        return None
    # Weeks may start on different days, so periods are matched by number.
    numbers = [set(_period_numbers(_reported_periods(dataset, settings), dataset)) for dataset in datasets]
    common = list(set.intersection(*numbers))
    if len(common) < max(period.per_year, settings.window):
        return None
    index = datasets[0].table.index
    return index[np.isin(_period_numbers(index, datasets[0]), common)]


def _period_numbers(starts: pd.Index, dataset: Dataset) -> list[int]:
    days = starts.to_numpy("datetime64[D]").astype(np.int64)
    return list((days // max(dataset.period.days, 1)).tolist())


def _on_periods(dataset: Dataset, shared: pd.Index) -> Dataset:
    kept = np.isin(_period_numbers(dataset.table.index, dataset), _period_numbers(shared, dataset))
    return replace(dataset, table=dataset.table[kept].reindex(dataset.table.index))


def _at_one_length(dataset: Dataset, settings: Diseases) -> tuple[pd.DataFrame, Estimate]:
    """Each place's mean and that of all, from the same windows as on the by-length curve."""
    places = settings.places(dataset)
    sample = curves.Sample.draw(
        settings.panel(dataset, places),
        years_of(dataset),
        settings.in_range(dataset),
        np.array([settings.window]),
        usual_starts(len(places)),
        dataset.period.long_window,
    )
    scores, estimate = curves.at_one_length(sample)
    columns = {
        "data": dataset.title,
        "location": places,
        "predictability": mean_of(scores.predictability, axis=1),
        "chance": mean_of(scores.chance, axis=1),
        "above_chance": mean_of(scores.above_chance, axis=1),
    }
    return pd.DataFrame(columns).dropna(), estimate


def _box(dataset: Dataset, places: pd.DataFrame, estimate: Estimate, settings: Diseases) -> dict[str, Any]:
    years = dataset.years[dataset.table.index.isin(_reported_periods(dataset, settings))]
    return {
        "data": dataset.title,
        **five_numbers(places[settings.show].to_numpy()),
        "chance": places["chance"].mean(),
        "places": len(places),
        **estimate.columns("above_chance"),
        "first_year": years[0],
        "last_year": years[-1],
    }


def _ranking(estimates: list[Estimate], shared: pd.Index | None) -> DiseaseRanking:
    best = sorted(estimates, key=lambda estimate: -float(estimate.mean))
    several = len(best) > 1
    widest = compare_means(best[0], best[-1]).p_value * comb(len(best), 2) if several else np.nan
    lead = compare_means(best[0], best[1]).p_value if several else np.nan
    return DiseaseRanking(
        shared_from=None if shared is None else shared[0],
        shared_to=None if shared is None else shared[-1],
        lead_p_value=lead,
        range_p_value=float(np.minimum(widest, 1)),
        lead_verdict=verdict(1, max(lead, widest)),  # the first two were picked from among all
        range_verdict=verdict(1, widest),
    )


def _whole_series(dataset: Dataset, settings: Diseases) -> list[dict[str, Any]]:
    """One row for each place whose whole series has an estimate."""
    places = settings.places(dataset)
    panel = settings.panel(dataset, places)
    panel = panel.with_values(np.where(settings.in_range(dataset), panel.values, np.nan))
    panel = panel.for_mean_of(settings.in_range(dataset).sum() / settings.window)
    rows = in_parallel(lambda row: _whole(panel.take([row]), settings), range(len(places)))
    described = {"data": dataset.title, "r0": dataset.r0 or np.nan}
    return [described | {"location": place} | row for place, row in zip(places, rows, strict=True) if row]


def _whole(panel: Panel, settings: Diseases) -> dict[str, Any] | None:
    reported = np.flatnonzero(~np.isnan(panel.values[0]))
    if len(reported) <= _SETTLING:
        return None
    study_rule = SelectionScore.build(settings.method_keywords | {"d": (2, 7), "tau": 1, "select": "observed"})
    as_study = replace(panel, method=study_rule)
    plotted = as_study if settings.whole_as_study else panel
    growing = windows.expanding(reported[0], reported[-_SETTLING - 1 :] + 1)
    entire = growing.take([-1])
    scores = score(plotted, entire, settings.shuffles, shared=False)
    if not scores.known.item():
        return None
    settling: Floats = measure(plotted, growing).entropy[0]
    selected = measure(as_study, entire).pair.item()
    return {
        "reported": len(reported),
        "predictability": scores.predictability.item(),
        "chance": scores.chance.item(),
        "above_chance": scores.above_chance.item(),
        "stable": bool(mean_of(np.abs(np.diff(settling))) < _STABLE),
        "selected_d": study_rule.pairs[selected][0] if selected >= 0 else np.nan,
    }


def size(question: Question[Diseases]) -> Size:
    settings = question.settings
    data = size_of_data(question, (settings.shuffles + 10) * settings.passes)
    places = [len(settings.places(dataset)) for dataset in question.datasets]
    windows = [count * usual_starts(count) for count in places]
    anova = sum(places) ** 2 if len(places) > 1 else 0
    sampled = 2 * sum(windows) * settings.window * settings.passes
    return Size(data.held + 3 * max(windows) + anova, data.scanned + sampled)


DISEASES = Analysis(
    name="diseases",
    title="Which diseases are more predictable?",
    settings=Diseases,
    result=DiseasesResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=STUDY,
    several=True,
)
