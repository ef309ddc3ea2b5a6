"""Diseases side by side: at one length (the study's Fig. 2b), and over whole series (Fig. 3, Supp. Figs. 2 and 3)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.dataset import Dataset
from ..data.published import STUDY
from ..engine.curves import Sample
from ..engine.estimates import Estimates, estimate, shuffled
from ..engine.pool import in_parallel, stage
from ..engine.series import Series, Windows
from ..errors import InputError
from ..findings import formats
from ..settings import Flag, option
from . import disease_models
from .definition import Analysis, Datasets, Result, Tables
from .selection import SIGNIFICANT, Selection, show_option, shuffles_option
from .summaries import five_numbers, mean

_STARTS = 1_000
_SETTLING, _STABLE = 10, 0.01
_MOST_SERIES = 1_500  # the ANOVA holds a column for every place


@dataclass(frozen=True, kw_only=True)
class Diseases(Selection):
    window: int = Selection.inherit("window", 16)
    show: str = show_option("above_chance")
    shuffles: int = shuffles_option(5, fewest=1)
    whole_as_study: bool = option(
        False, Flag(), "Whole series as in the study", "Pick d from 2–7 at τ = 1, and plot the selection score itself."
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"window": 16}

    def check(self, datasets: Datasets) -> None:
        super().check(datasets)
        if sum(len(self.places(dataset)) for dataset in datasets) > _MOST_SERIES and len(datasets) > 1:
            raise InputError(f"At most {_MOST_SERIES:,} series can be compared across diseases. Choose or sum places.")


def compute(datasets: Datasets, settings: Diseases) -> Tables:
    pairs = [(dataset, place) for dataset in datasets for place in settings.places(dataset)]
    with stage(0, 0.6):
        series = pd.DataFrame(in_parallel(lambda pair: _one_series(pair[0], pair[1], settings), pairs))
    windows = series[["data", "location", "predictability", "chance", "above_chance"]].dropna()
    if windows.empty:
        raise settings.no_estimate(datasets[0], settings.places(datasets[0]))
    boxes = [
        {
            "data": title,
            **five_numbers(own[settings.show].to_numpy()),
            "chance": own["chance"].mean(),
            "places": len(own),
        }
        for title, own in windows.groupby("data", sort=False)
    ]
    whole = series.drop(columns=["predictability", "chance", "above_chance"]).dropna(subset="whole")
    whole = whole.rename(columns={"whole": "predictability", "whole_chance": "chance"})
    whole["above_chance"] = whole["predictability"] - whole["chance"]
    tables = {"places": windows, "boxes": pd.DataFrame(boxes), "whole": whole}
    return tables | disease_models.differences(windows, settings.show) | disease_models.rescaling(whole)


def _one_series(dataset: Dataset, place: str, settings: Diseases) -> dict[str, Any]:
    series, inside = settings.series(dataset, place), settings.in_range(dataset)
    # Blocks as long as on the by-length curve, so that the two agree.
    sample = Sample.draw(series, np.array([settings.window]), _STARTS, inside, dataset.period.long_window)
    windows, _ = sample.windows()
    row: dict[str, Any] = {"data": dataset.title, "location": place}
    row["predictability"] = mean(1 - estimate(series, windows, settings).entropy)
    row["chance"] = mean(shuffled(series, windows, settings, settings.shuffles, sample.block))
    row["above_chance"] = row["predictability"] - row["chance"]
    positions = np.flatnonzero(inside & ~np.isnan(series.values))
    if len(positions) <= _SETTLING:
        return row | {"whole": np.nan}
    within = replace(series, first=int(positions[0]), end=int(positions[-1]) + 1)
    return row | {"reported": len(positions), "r0": dataset.r0 or np.nan} | _whole(within, positions, settings)


def _whole(series: Series, positions: np.ndarray, settings: Diseases) -> dict[str, Any]:
    study_rule = replace(settings, d=(2, 7), tau=(1, 1), select="observed")
    method = study_rule if settings.whole_as_study else settings
    ends = positions[-_SETTLING - 1 :] + 1
    growing = Windows(np.full(len(ends), series.first), ends)
    last = growing.take(slice(-1, None))

    def plotted(found: Estimates) -> Floats:
        return np.where(found.pair < 0, np.nan, found.score if settings.whole_as_study else found.entropy)

    entropy, block = plotted(estimate(series, growing, method)), series.end - series.first
    copies = [plotted(estimate(series, last, method, copy + 1, block)) for copy in range(settings.shuffles)]
    selected = estimate(series, last, study_rule).pair[0]
    return {
        "whole": 1 - entropy[-1],
        "whole_chance": 1 - mean(np.array(copies)),
        "stable": mean(np.abs(np.diff(entropy))) < _STABLE,
        "selected_d": study_rule.pairs[selected][0] if selected >= 0 else np.nan,
    }


def cost(datasets: Datasets, settings: Diseases) -> float:
    def one(dataset: Dataset) -> float:
        values = 8 * len(dataset.table) + _STARTS * settings.window
        return len(settings.places(dataset)) * (1e-3 + (settings.shuffles + 2) * settings.scan_cost(values, _STARTS))

    return 1 + sum(map(one, datasets))


def findings(result: Result[Diseases]) -> list[str]:
    settings, boxes = result.settings, result.boxes.sort_values("median", ascending=False)
    top, bottom = boxes.iloc[0], boxes.iloc[-1]
    opening = f"Over {result.dataset.period.count(settings.window)}"
    unit = " above chance" if settings.show == "above_chance" else ""
    if "anova" not in result.tables:
        scores = [f"{row['data']} {formats.score(row['median'])}" for row in boxes.to_dict("records")]
        return [f"{opening}, the scores{unit} are: {', '.join(scores)}. A test needs two diseases in several places."]
    anova, differ = result.anova.set_index("term"), (result.tukey["p_value"] <= SIGNIFICANT).sum()
    disease = anova.loc["disease"].to_dict()
    test = f"ANOVA: F = {disease['f']:.1f}, {formats.p_text(disease['p_value'])}"
    if disease["p_value"] > SIGNIFICANT:
        sentences = [f"{opening}, these diseases cannot be told apart ({test})."]
    else:
        sentences = [
            f"{opening}, {formats.inside_sentence(top['data'])} scored highest ({formats.score(top['median'])}{unit} "
            f"in the median place) and {formats.inside_sentence(bottom['data'])} lowest "
            f"({formats.score(bottom['median'])}).",
            f"The diseases differ ({test}), and Tukey’s test separates {differ} of {len(result.tukey)} pairs. "
            "Places move together, so read these p-values as generous.",
        ]
    if "model" in result.tables:
        model = result.model.iloc[0]
        sentences.append(
            f"Over whole series, log entropy changes by {formats.score(model['slope'])} "
            f"(± {1.96 * model['slope_error']:.2f}) for each unit of log(length / R0)."
            + ("" if model["converged"] else " That mixed model did not converge, so treat it as rough.")
            + (
                f" The selected d explains {model['explained_by_d']:.0%} of the differences between diseases’ slopes."
                if np.isfinite(model["explained_by_d"])
                else ""
            )
        )
    return sentences


def methods(result: Result[Diseases]) -> str:
    settings, period = result.settings, result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Each place’s mean over up to {_STARTS:,} random windows of "
        f"{period.count(settings.window)} entered an ANOVA by disease and place, with Tukey’s test. Whole-series log "
        "entropy was regressed on log(reported periods / R0), with a random intercept and slope for each disease."
    )


DISEASES = Analysis(
    name="diseases",
    question="Which diseases are more predictable?",
    settings=Diseases,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    default_data=STUDY,
    several=True,
)
