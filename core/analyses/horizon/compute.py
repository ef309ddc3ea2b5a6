"""From the question to its result."""

from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...entropy import windows
from ...entropy.scoring import score
from ...forecast import horizon, simple
from ...forecast.horizon import Track, errors_by_target, every_task, horizons_of, longest_lead, place_parts
from ...forecast.model import Forecaster
from ...forecast.scores import typical_miss
from ...pool import in_parallel
from ...size import Size
from ..definition import Analysis, Question
from ..outlook.compute import size_of_fit
from ..outlook.place import PlaceOutlook, cautions
from ..outlook.result import FEWEST_LEADS, year_length
from ..selection import years_of
from . import words
from .result import QUOTED_LEADS, HorizonThen, HowFarAhead, HowFarAheadResult

_FEWEST_IN_STRETCH = 10  # forecasts


def compute(question: Question[HowFarAhead]) -> HowFarAheadResult:
    dataset = question.dataset
    settings = question.settings
    series = settings.known(dataset)
    place = settings.singled_out(dataset, series)
    if not (np.fmax.reduce(series.values) > np.fmin.reduce(series.values)).any():
        raise settings.no_estimate(dataset, dataset.places)  # nothing varies
    leads = longest_lead(series.year)
    forecaster = Forecaster(series, leads)
    track = Track.of(forecaster, np.array([place]), leads, whole=True)
    height = track.height() if _has_gone(track) else None
    stated = track if height is None else track.until(height)
    row = _stated(dataset, stated, settings.seed)
    shown = PlaceOutlook(dataset, forecaster, stated, height or series.last_reported[place])
    parts = in_parallel(
        lambda places: horizons(dataset, Track.of(forecaster, places, leads), settings.seed), place_parts(series, leads)
    )
    return HowFarAheadResult(
        question=question,
        places=pd.concat(parts, ignore_index=True),
        stated=row,
        leads=_leads(dataset.places[place], stated),
        stretches=_stretches(dataset.places[place], stated),
        history=_history(dataset, settings, track),
        origin=shown.origin(),
        course=shown.course(int(np.fmax(row["horizon"].iloc[0], FEWEST_LEADS))),
        held=shown.held(),
        models=None,
        model_leads=None,
        model_places=None,
        model_left_out=None,
    )


def horizons(dataset: Dataset, track: Track, seed: int) -> pd.DataFrame:
    """The `PlaceHorizon` of each of the track's places."""
    series = track.series
    length = horizons_of(track.latest_records)
    low, high = track.horizon_range(seed)
    longest_tried = np.logical_and.accumulate(np.isfinite(track.latest_records)).sum(axis=0)
    misses = track.recent_miss(track.errors[0, np.array(QUOTED_LEADS) - 1])
    last = np.minimum(series.last_reported[track.places], track.now)
    columns = {
        "location": pd.Index(dataset.places)[track.places],
        "horizon": length,
        "horizon_low": low,
        "horizon_high": high,
        "open_ended": (length > 0) & (length == longest_tried),
        "longest_tried": longest_tried,
        **{f"miss_{lead}": miss for lead, miss in zip(QUOTED_LEADS, misses, strict=True)},
        **cautions(series, last, track.places),
        "period": pd.Series(dataset.table.index[last]).where(last >= 0),
    }
    return pd.DataFrame(columns)


def _has_gone(track: Track) -> bool:
    """Whether the place's disease has given way to zeros, or to too few reports for a horizon."""
    series = track.series
    place = track.places[0]
    last = series.last_reported[place]
    circulating = (series.values[-int(series.year) // 4 :, place] > 0).mean() > 0.5 or series.beyond[-1, place] > 0
    return bool(series.mostly_zero[last, place] or (np.isnan(track.latest_records[0, 0]) and not circulating))


def _stated(dataset: Dataset, track: Track, seed: int) -> pd.DataFrame:
    """One row, with the forecasts one period ahead that its typical miss rests on."""
    periods = dataset.table.index[: track.now + 1][-track.series.recent :]
    checked = periods[np.isfinite(track.recent_errors[0, 0, :, 0])]
    return horizons(dataset, track, seed).assign(first_forecast=checked.min(), forecasts=len(checked))


def _leads(place: str, track: Track) -> pd.DataFrame:
    """The typical miss of each kind of forecast."""
    series = track.series
    tasks = every_task(series, track.places, len(track.latest_records))
    columns = {
        "location": place,
        "lead": tasks.leads,
        "simple": track.recent_miss(track.errors[0])[:, 0],
        "last_value": track.recent_miss(errors_by_target(simple.last_value(series, tasks), series)[0])[:, 0],
        "reference": track.recent_miss(track.errors[track.best_reference[:, 0], tasks.leads - 1])[:, 0],
        "track_record": track.latest_records[:, 0].astype(float),
        "forecasts": np.isfinite(track.recent_errors[0, :, :, 0]).sum(axis=1),
    }
    return pd.DataFrame(columns)


def _stretches(place: str, track: Track) -> pd.DataFrame:
    rows = []
    for stretch, periods in horizon.stretches(track.series.logs[: track.now + 1, track.places[0]]).items():
        for lead in QUOTED_LEADS:
            errors = np.where(periods[:-lead], track.errors[0, lead - 1, lead:, 0], np.nan)[-track.series.recent :]
            miss = float(typical_miss(errors, _FEWEST_IN_STRETCH))
            rows.append((place, stretch, lead, miss, np.isfinite(errors).sum()))
    return pd.DataFrame(rows, columns=["location", "stretch", "lead", "miss", "forecasts"])


def _history(dataset: Dataset, settings: HowFarAhead, track: Track) -> pd.DataFrame:
    """The horizon after each period, beside the score of the window that ends there, as on the page through time."""
    known = track.now + 1
    place = dataset.places[track.places[0]]
    columns: dict[str, Any] = {"location": place, "period": dataset.table.index[:known]}
    columns["horizon"] = horizons_of(track.records)[:, 0]
    columns["mostly_zero"] = track.series.mostly_zero[:, track.places[0]]
    table = pd.DataFrame(columns)
    if settings.window <= len(dataset.table):
        rolling = windows.rolling(settings.window, len(dataset.table), years_of(dataset))
        scores = score(settings.panel(dataset, [place]), rolling, settings.shuffles, tested=True)
        low, high = scores.band_above_chance
        scored = {
            "above_chance": scores.above_chance,
            "chance_low": low,
            "chance_high": high,
            "partial": scores.partial,
        }
        table = table.join(pd.DataFrame({name: column[0] for name, column in scored.items()}, rolling.ends - 1))
    table = table.reindex(columns=HorizonThen.columns())
    table["partial"] = table["partial"].eq(True)
    return table[settings.in_range(dataset)[:known]].reset_index(drop=True)


def size(question: Question[HowFarAhead]) -> Size:
    settings = question.settings
    length, places = question.dataset.table.shape
    leads = longest_lead(year_length(question.dataset.period))
    fit = size_of_fit(question.dataset, leads)
    copies = length * settings.shuffles
    held = max(fit.held, copies / 4) + 3 * length * leads
    return Size(held, fit.scanned + 5 * length * leads * places + copies * settings.passes)


HOW_FAR_AHEAD = Analysis(
    name="horizon",
    title="How far ahead can it be forecast?",
    settings=HowFarAhead,
    result=HowFarAheadResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
)
