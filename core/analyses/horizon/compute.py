"""From the question to its result."""

from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.dataset import Dataset
from ...entropy import windows
from ...entropy.scoring import score
from ...errors import InputError
from ...forecast import track_record
from ...forecast.track_record import Track
from ...pool import in_parallel
from ...size import Size
from ..definition import Analysis, Question
from ..selection import years_of
from . import words
from .result import QUOTED_LEADS, HowFarAhead, HowFarAheadResult, year_length

_FEWEST_IN_STRETCH = 10  # forecasts


def track_of(dataset: Dataset, values: Floats) -> Track:
    return Track(values, dataset.measure == "counts", year_length(dataset.period))


def horizon_row(track: Track, seed: int) -> dict[str, Any]:
    """The columns of one place's `Horizon`, but for its name."""
    low, high = track.horizon_range(seed)
    return {
        "horizon": track.horizons[-1],
        "horizon_low": low,
        "horizon_high": high,
        "open_ended": bool(0 < track.horizons[-1] == track.longest_tried),
        "longest_tried": track.longest_tried,
        **{f"miss_{lead}": track.recent_miss(track.errors.simple[lead - 1]) for lead in QUOTED_LEADS},
        "mostly_zero": bool(track.mostly_zero[-1]),
    }


def compute(question: Question[HowFarAhead]) -> HowFarAheadResult:
    dataset = question.dataset
    settings = question.settings
    values = settings.known_values(dataset)
    if not (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any():
        raise settings.no_estimate(dataset, dataset.places)  # nothing varies
    places = _places(dataset, values, settings.seed)
    place, track = _singled_out(dataset, settings, values, places)
    if places["horizon"].isna().all() and np.isnan(track.horizons).all():
        raise InputError(words.no_record(dataset, dataset.places, places["period"].max()))
    # Not the last years before the zeros: a lasting fall lengthens the horizon.
    stated = track.at_its_height() if track.mostly_zero[-1] else track
    return HowFarAheadResult(
        question=question,
        places=places,
        stated=_stated(dataset, place, stated, settings.seed),
        leads=_leads(place, stated),
        stretches=_stretches(place, stated),
        history=_history(dataset, settings, place, track),
        model=None,
        model_leads=None,
        model_places=None,
    )


def _places(dataset: Dataset, values: Floats, seed: int) -> pd.DataFrame:
    table = pd.DataFrame(in_parallel(lambda row: horizon_row(track_of(dataset, row), seed), list(values)))
    table.insert(0, "location", dataset.places)
    reported = ~np.isnan(values)
    last_reported = values.shape[1] - 1 - reported[:, ::-1].argmax(axis=1)
    table["period"] = pd.Series(dataset.table.index[last_reported]).where(np.asarray(reported.any(axis=1)))
    return table


def _singled_out(dataset: Dataset, settings: HowFarAhead, values: Floats, places: pd.DataFrame) -> tuple[str, Track]:
    """The place asked for. Otherwise the usual one, unless that never had a horizon."""
    place = settings.focus(dataset)
    track = track_of(dataset, values[dataset.places.index(place)])
    with_horizon = np.flatnonzero(places["horizon"].notna())
    if settings.chosen(dataset) or not len(with_horizon) or not np.isnan(track.horizons).all():
        return place, track
    return dataset.places[with_horizon[0]], track_of(dataset, values[with_horizon[0]])


def _stated(dataset: Dataset, place: str, track: Track, seed: int) -> pd.DataFrame:
    """One row, with the forecasts one period ahead that its typical miss rests on."""
    periods = dataset.table.index[: len(track.values)]
    checked = periods[track.recent][np.isfinite(track.errors.simple[0, track.recent])]
    dates = {"period": periods[~np.isnan(track.values)].max(), "first_forecast": checked.min()}
    return pd.DataFrame([{"location": place, **horizon_row(track, seed), **dates, "forecasts": len(checked)}])


def _leads(place: str, track: Track) -> pd.DataFrame:
    """The typical miss of each kind of forecast."""
    errors = track.errors
    columns = {
        "location": place,
        "lead": np.arange(1, track.leads + 1),
        "simple": [track.recent_miss(row) for row in errors.simple],
        "last_value": [track.recent_miss(row) for row in errors.last_value],
        "reference": [track.recent_miss(row) for row in errors.reference],
        "track_record": track.records[:, -1],
        "forecasts": np.isfinite(errors.simple[:, track.recent]).sum(axis=1),
    }
    return pd.DataFrame(columns)


def _stretches(place: str, track: Track) -> pd.DataFrame:
    rows = []
    for stretch, periods in track.stretches().items():
        for lead in QUOTED_LEADS:
            made_then = track_record.delayed(periods.astype(float), lead) == 1
            errors = np.where(made_then, track.errors.simple[lead - 1], np.nan)[track.recent]
            miss = track_record.typical_miss(errors, _FEWEST_IN_STRETCH)
            rows.append((place, stretch, lead, miss, np.isfinite(errors).sum()))
    return pd.DataFrame(rows, columns=["location", "stretch", "lead", "miss", "forecasts"])


def _history(dataset: Dataset, settings: HowFarAhead, place: str, track: Track) -> pd.DataFrame:
    """The horizon after each period, beside the score of the window that ends there, as on the page through time."""
    known = len(track.values)
    table = pd.DataFrame({"location": place, "period": dataset.table.index[:known], "horizon": track.horizons})
    table["mostly_zero"] = track.mostly_zero
    rolling = windows.rolling(settings.window, len(dataset.table), years_of(dataset))
    scores = score(settings.panel(dataset, [place]), rolling, settings.shuffles, tested=True)
    low, high = scores.band_above_chance
    scored = {"above_chance": scores.above_chance, "chance_low": low, "chance_high": high, "partial": scores.partial}
    table = table.join(pd.DataFrame({name: column[0] for name, column in scored.items()}, rolling.ends - 1))
    table["partial"] = table["partial"].eq(True)
    return table[settings.in_range(dataset)[:known]].reset_index(drop=True)


def size(question: Question[HowFarAhead]) -> Size:
    settings = question.settings
    length, places = question.dataset.table.shape
    forecasts = length * track_record.longest_lead(year_length(question.dataset.period))
    copies = length * settings.shuffles
    return Size(length * places + 2 * forecasts + copies / 4, 6 * forecasts * places + copies * settings.passes)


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
