"""Diseases side by side: at one length (the study's Fig. 2b), and over whole series (Fig. 3, Supp. Figs. 2 and 3)."""

from dataclasses import dataclass, replace
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.dataset import Dataset
from ..data.published import STUDY
from ..engine import curves, windows
from ..engine.entropy import measure
from ..engine.method import SelectionScore
from ..engine.panel import Panel
from ..engine.pool import in_parallel, in_stages, stage
from ..engine.scoring import score
from ..engine.summary import Estimate, compare_means, mean_of
from ..errors import InputError
from ..findings import diseases as words
from ..kinds import Flag
from ..settings import option
from . import disease_models, footprint
from .definition import Analysis, Datasets, Question, Result, shareable
from .disease_models import MixedModel
from .length import usual_starts
from .selection import Selection, show_option, shuffles_option, years_of
from .tables import FIVE_NUMBERS, five_numbers

_SETTLING = 10  # last values, over which a whole series' entropy must hardly move to be stable
_STABLE = 0.01
_MOST_SERIES = 1_500  # the ANOVA holds a column for every place
_WHOLE_COLUMNS = [
    "data",
    "location",
    "reported",
    "r0",
    "predictability",
    "chance",
    "above_chance",
    "stable",
    "selected_d",
]


@dataclass(frozen=True, kw_only=True)
class Diseases(Selection):
    unused = ("keep_partial",)

    window: int = Selection.inherit("window", 16, carried=False)
    # The boxes and the ANOVA are of this quantity, so here it changes what is computed.
    show: str = show_option(view_only=False)
    shared_dates: bool = option(
        True, Flag(), "Shared dates only", "Where all the data sets overlap, compare them on the dates that all cover."
    )
    shuffles: int = shuffles_option(fewest=1, default=5)
    whole_as_study: bool = option(
        False,
        Flag(),
        "Whole series as in the study",
        "For whole series, pick d from 2–7 at τ = 1, and plot the selection score itself.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"window": 16}

    def check(self, datasets: Datasets) -> None:
        super().check(datasets)
        if sum(len(self.places(dataset)) for dataset in datasets) > _MOST_SERIES and len(datasets) > 1:
            raise InputError(f"At most {_MOST_SERIES:,} series can be compared across diseases. Choose or sum places.")


@dataclass(frozen=True, kw_only=True)
class DiseaseRanking:
    """What the ranking allows to be said. A p is NaN with one disease, or too few years."""

    shared_from: pd.Timestamp | None  # None unless the diseases are compared on shared dates
    shared_to: pd.Timestamp | None
    lead_p_value: float  # of the first disease over the second
    range_p_value: float  # of the first over the last, allowing for the number of pairs


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DiseasesResult(Result[Diseases]):
    places: pd.DataFrame = shareable("data location predictability chance above_chance")
    boxes: pd.DataFrame = shareable(
        f"data {FIVE_NUMBERS} chance places above_chance above_chance_low above_chance_high first_year last_year"
    )
    whole: pd.DataFrame = shareable(" ".join(_WHOLE_COLUMNS))
    ranking: DiseaseRanking = shareable("shared_from shared_to lead_p_value range_p_value")
    anova: pd.DataFrame | None = shareable("term df sum_of_squares f p_value")
    tukey: pd.DataFrame | None = shareable("first second difference p_value")
    rescaled: pd.DataFrame = shareable("data location selected_d log_length log_entropy log_entropy_shuffled")
    slopes: pd.DataFrame | None = shareable("data intercept slope median_d")
    mixed_model: MixedModel | None = shareable(
        "intercept slope slope_error log_likelihood converged explained_by_d", table="model"
    )

    @property
    def model(self) -> pd.DataFrame:
        """`mixed_model`, as a table of one row."""
        return self.table("model")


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
    whole = pd.DataFrame([row for part in rows for row in part], columns=_WHOLE_COLUMNS)
    places = pd.concat([table for _, table, _ in scored], ignore_index=True)
    anova, tukey = disease_models.differences(places, settings.show)
    rescaled = disease_models.rescaled(whole)
    mixed_model, slopes = disease_models.fit_rescaled(rescaled)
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
    return DiseaseRanking(
        shared_from=None if shared is None else shared[0],
        shared_to=None if shared is None else shared[-1],
        lead_p_value=compare_means(best[0], best[1]).p_value if several else np.nan,
        range_p_value=float(np.minimum(widest, 1)),
    )


def _whole_series(dataset: Dataset, settings: Diseases) -> list[dict[str, Any]]:
    """One row for each place whose whole series has an estimate."""
    places = settings.places(dataset)
    panel = settings.panel(dataset, places)
    panel = panel.with_values(np.where(settings.in_range(dataset), panel.values, np.nan))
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


def cost(question: Question[Diseases]) -> float:
    settings = question.settings

    def of_dataset(dataset: Dataset) -> float:
        places = len(settings.places(dataset))
        starts = usual_starts(places)
        values = (settings.shuffles + 10) * len(dataset.table) + 2 * starts * settings.window
        return places * (1e-3 + settings.scan_cost(values, 2 * starts))

    return 1 + sum(map(of_dataset, question.datasets))


def memory(question: Question[Diseases]) -> float:
    settings = question.settings
    places = [len(settings.places(dataset)) for dataset in question.datasets]
    windows = 100 * max(count * usual_starts(count) for count in places)
    anova = 30 * sum(places) ** 2 if len(places) > 1 else 0
    return sum(footprint.of_places(dataset, len(dataset.places)) for dataset in question.datasets) + windows + anova


DISEASES = Analysis(
    name="diseases",
    title="Which diseases are more predictable?",
    settings=Diseases,
    result=DiseasesResult,
    compute=compute,
    cost=cost,
    memory=memory,
    findings=words.findings,
    methods=words.methods,
    default_data=STUDY,
    several=True,
)
