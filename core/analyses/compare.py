"""Which places, years and periods of one data set are more predictable?"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..data.periods import PERIODS
from ..data.summing import coarser_periods, to_period
from ..engine import curves
from ..engine.chance import mean_of_copies, p_among
from ..engine.eras import benjamini_hochberg
from ..engine.estimates import own_shuffles
from ..engine.pool import in_parallel, in_stages, stage
from ..errors import InputError
from ..findings import formats
from ..phrases import counted, listed
from .definition import Analysis, Datasets, Result, Tables
from .selection import LOW_COUNT, SIGNIFICANT, Selection, shuffles_option, yearly_starts
from .summaries import level, mean

_PERIODS_COMPARED = 3
_COARSER_SHUFFLES = 9  # only their mean over every place and year is used
_STARTS_IN_ALL, _MOST_STARTS, _FEWEST_STARTS = 10_000, 200, 40


@dataclass(frozen=True, kw_only=True)
class Compare(Selection):
    view_only = ("location",)

    shuffles: int = shuffles_option(99, fewest=19)

    def starts(self, dataset: Dataset) -> Ints:
        """Separate windows that fill each year back from the latest period, so that the latest season counts."""
        steps_back = self.window * np.arange(max(dataset.period.per_year // self.window, 1))
        starts = np.sort((yearly_starts(dataset, self.window, from_end=True)[:, None] - steps_back).ravel())
        return np.asarray(starts[starts >= 0])


def compute(datasets: Datasets, settings: Compare) -> Tables:
    dataset, starts = datasets[0], settings.starts(datasets[0])
    last = starts + settings.window - 1
    inside = settings.in_range(dataset)[last]
    with stage(0, 0.9):
        found = in_parallel(lambda place: _place(dataset, place, starts, settings), dataset.places)
    places = pd.DataFrame([row for row, _ in found])
    if places["above_chance"].isna().all():
        raise settings.no_estimate(dataset, dataset.places)
    places.insert(5, "q_value", benjamini_hochberg(places["p_value"].to_numpy()))
    places.loc[~(places["q_value"] <= SIGNIFICANT), ["peak", "half_length"]] = np.nan
    by_window = pd.DataFrame(np.transpose([above for _, above in found]), dataset.years[last][inside], dataset.places)
    years = by_window.groupby(level=0).mean().T.stack().dropna().rename_axis(["location", "year"])
    with stage(0.9, 1):
        periods = in_stages(lambda coarser: _period(coarser, settings), _coarser(dataset))
    own = by_window[dataset.parts].to_numpy()
    periods.insert(0, {"period": dataset.period.name, "above_chance": mean(own), "windows": np.isfinite(own).sum()})
    return {
        "places": places.sort_values("above_chance", ascending=False, ignore_index=True),
        "years": pd.DataFrame({"above_chance": years}).reset_index(),
        "periods": pd.DataFrame(periods).dropna(),
    }


def _place(dataset: Dataset, place: str, starts: Ints, settings: Compare) -> tuple[dict[str, Any], Floats]:
    series, inside = settings.series(dataset, place), settings.in_range(dataset)
    kept = inside[starts + settings.window - 1]
    observed, copies = (
        table[..., kept] for table in own_shuffles(series, starts, settings.window, settings, settings.shuffles)
    )
    above = observed - mean_of_copies(copies)
    values = dataset.values_of(place)[starts[kept, None] + np.arange(settings.window)]
    row: dict[str, Any] = {"location": place, "above_chance": mean(above), "predictability": mean(observed)}
    row["chance"] = row["predictability"] - row["above_chance"]
    excess = np.nansum(copies - observed.astype(np.float32), axis=1)
    row["p_value"] = p_among(excess >= 0) if np.isfinite(above).any() else np.nan
    row |= {"windows": np.isfinite(above).sum(), "reported": mean(1.0 - np.isnan(values)), "level": level(values)}
    row |= {"low_counts": row["level"] < LOW_COUNT} if dataset.measure == "counts" else {}
    row |= {"peak": np.nan, "half_length": np.nan}
    if row["p_value"] <= SIGNIFICANT:
        lengths = np.array(curves.usual_lengths(max(settings.window, dataset.period.long_window)))
        sample = curves.Sample.draw(series, lengths, _starts(dataset), inside, lengths[-1])
        horizon = curves.quick_horizon(sample, settings)
        row |= {"peak": horizon.peak, "half_length": horizon.half_length}
    return row, above


def _starts(dataset: Dataset) -> int:
    return int(np.clip(_STARTS_IN_ALL // len(dataset.places), _FEWEST_STARTS, _MOST_STARTS))


def _coarser(dataset: Dataset) -> list[Dataset]:
    summed = []
    for period in coarser_periods(dataset.period)[1:_PERIODS_COMPARED]:
        with suppress(InputError):  # no such period is fully reported
            summed.append(to_period(dataset, period))
    return summed


def _period(dataset: Dataset, settings: Compare) -> dict[str, Any]:
    starts = settings.starts(dataset)
    starts = starts[settings.in_range(dataset)[starts + settings.window - 1]]

    def above_chance(place: str) -> Floats:
        observed, copies = own_shuffles(
            settings.series(dataset, place), starts, settings.window, settings, _COARSER_SHUFFLES
        )
        return observed - mean_of_copies(copies)

    above = np.array(in_parallel(above_chance, dataset.parts))
    return {"period": dataset.period.name, "above_chance": mean(above), "windows": np.isfinite(above).sum()}


def cost(datasets: Datasets, settings: Compare) -> float:
    size, places = datasets[0].table.shape
    starts, longest = _starts(datasets[0]), max(settings.window, datasets[0].period.long_window)
    half_lengths = 20 * settings.scan_cost(size + starts * longest / 2, starts * 50)
    return places * (1e-3 + settings.scan_cost(size, size / settings.window) * (settings.shuffles + 9) + half_lengths)


def findings(result: Result[Compare]) -> list[str]:
    dataset = result.dataset
    places = result.places[result.places["location"].isin(dataset.parts)].dropna(subset="above_chance")
    clear = places[places["q_value"] <= SIGNIFICANT].to_dict("records")
    if not clear:
        return [f"{dataset.title} cannot be told from noise{f' in any of {len(places):,} places' * (len(places) > 1)}."]
    named = listed([f"{row['location']} ({formats.score(row['above_chance'])})" for row in clear[:3]])
    sentences = [
        f"{dataset.title} looked more predictable than chance in {len(clear):,} of {len(places):,} places, most of "
        f"all in {named}."
    ]
    if len(places) == 1:
        sentences = [f"There is one place to rank: {named}, which looked more predictable than chance."]
    elif (focus := result.settings.focus(dataset)) in (ranked := places["location"].tolist()):
        own = formats.score(places["above_chance"].iloc[ranked.index(focus)])
        sentences.append(f"{focus} ranks {ranked.index(focus) + 1:,}, at {own} above chance.")
    if len(result.periods) > 1:
        best = result.periods.sort_values("above_chance").iloc[-1]
        sentences.append(
            f"With windows of {result.settings.window} values, {PERIODS[str(best['period'])].adjective} data are the "
            "most predictable."
        )
    if "low_counts" in places and (low := places["low_counts"].sum()):
        sentences.append(
            f"Counts are low in {counted(low, 'place')}, and few cases alone lower predictability. "
            "Summing places or periods helps."
        )
    return sentences


def methods(result: Result[Compare]) -> str:
    settings, period = result.settings, result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Each place was scored on separate windows of "
        f"{period.count(settings.window)}, counted back from the latest {period.noun}, against {settings.shuffles} "
        "copies shuffled within each window. Tests were adjusted across places by the Benjamini–Hochberg procedure. "
        f"Half-lengths come from {_starts(result.dataset)} random starts in each place."
    )


COMPARE = Analysis(
    name="compare",
    question="Which places are more predictable?",
    settings=Compare,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
)
