"""How far ahead do recent data help to forecast? Answered from each place's own track record."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.dataset import Dataset
from ..data.periods import MONTH, Period
from ..engine import track_record, windows
from ..engine.panel import within_reports
from ..engine.pool import in_parallel
from ..engine.scoring import score
from ..engine.track_record import Track
from ..errors import InputError
from ..findings import horizon as words
from ..rows import rows_of
from . import footprint
from .definition import Analysis, Datasets, Question, Result, shareable
from .selection import Selection, shuffles_option, years_of

QUOTED_LEADS = (1, 4)
HORIZON_COLUMNS = "horizon horizon_low horizon_high open_ended longest_tried miss_1 miss_4 mostly_zero"
_DAYS_A_YEAR = 365.25
_FEWEST_IN_STRETCH = 10  # forecasts


@dataclass(frozen=True, kw_only=True)
class HowFarAhead(Selection):
    unused = ("keep_partial",)

    start: str | None = Selection.inherit(
        "start", None, help="The first year or date that is drawn. The track record still uses all earlier data."
    )
    end: str | None = Selection.inherit("end", None, help="The horizon is stated as it stood on this year or date.")
    shuffles: int = shuffles_option(fewest=19)

    def check_length(self, datasets: Datasets) -> None:
        dataset = datasets[0]
        period = dataset.period
        if period.per_year < MONTH.per_year:
            raise InputError(f"A horizon needs daily to monthly data, and these are {period.adjective}.")
        needed = track_record.fewest_periods(year_length(period))
        if self.periods_known(dataset) < needed:
            remedy = "Choose a later end date" if len(dataset.table) >= needed else "Add earlier data"
            raise InputError(
                f"The series is too short for a horizon: it has {period.count(self.periods_known(dataset))}, and "
                f"{needed} are needed. {remedy}."
            )
        self.check_window(self.window)

    def periods_known(self, dataset: Dataset) -> int:
        """How many there are, from the data's first to the last one in range."""
        inside = np.flatnonzero(self.in_range(dataset))
        if not len(inside):
            raise self.no_estimate(dataset, dataset.places)
        return int(inside[-1]) + 1

    def known_values(self, dataset: Dataset) -> Floats:
        """One row a place. Nothing after the range is in it, so nothing later can be used."""
        values = dataset.values[:, : self.periods_known(dataset)]
        return np.where(within_reports(values) & np.isnan(values), 0, values) if self.gaps == "zero" else values


@dataclass(frozen=True, kw_only=True)
class ModelVerdict:
    """A model's forecasts against the simple ones, over all places and leads."""

    model: str
    first_period: pd.Timestamp
    last_period: pd.Timestamp
    forecasts: int
    left_out: int  # of the model's forecasts, for want of a place, a reported value or a simple forecast
    relative_error: float  # its mean error over that of the simple forecasts
    p_value: float  # NaN with too few dates
    verdict: str  # better, worse or unclear


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HowFarAheadResult(Result[HowFarAhead]):
    places: pd.DataFrame = shareable(f"location {HORIZON_COLUMNS} period")
    stated: pd.DataFrame = shareable(f"location {HORIZON_COLUMNS} period first_forecast forecasts")
    leads: pd.DataFrame = shareable("location lead simple last_value reference track_record forecasts")
    stretches: pd.DataFrame = shareable("location stretch lead miss forecasts")
    history: pd.DataFrame = shareable("location period horizon mostly_zero above_chance chance_low chance_high partial")
    # These three are filled in by `own_model.compared`.
    model: ModelVerdict | None = shareable(
        "model first_period last_period forecasts left_out relative_error p_value verdict"
    )
    model_leads: pd.DataFrame | None = shareable(
        "lead model simple last_value model_error simple_error last_value_error forecasts"
    )
    model_places: pd.DataFrame | None = shareable(
        "location model simple model_error simple_error relative_error q_value verdict forecasts"
    )

    @property
    def place(self) -> str:
        """The one that the sentences, `leads`, `stretches` and `history` are about."""
        return str(self.leads["location"].iloc[0])

    @property
    def place_row(self) -> dict[Any, Any]:
        return rows_of(self.places[self.places["location"] == self.place])[0]

    @property
    def stated_row(self) -> dict[Any, Any]:
        """What `leads` and `stretches` describe: the `place_row`, or an earlier date's if that one is among zeros."""
        return rows_of(self.stated)[0]


def year_length(period: Period) -> float:
    """In periods. Steps of 52 weeks would drift against the seasons."""
    return _DAYS_A_YEAR / period.days if period.days else float(period.per_year)


def track_of(dataset: Dataset, values: Floats) -> Track:
    return Track(values, dataset.measure == "counts", year_length(dataset.period))


def horizon_row(track: Track, seed: int) -> dict[str, Any]:
    """The HORIZON_COLUMNS of one place."""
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


def replay_cost(dataset: Dataset) -> float:
    """Rough seconds for one place."""
    return 2e-4 + 6e-8 * len(dataset.table) * track_record.longest_lead(year_length(dataset.period))


def cost(question: Question[HowFarAhead]) -> float:
    settings = question.settings
    length, places = question.dataset.table.shape
    return (places + 1) * replay_cost(question.dataset) + settings.scan_cost(length, length) * settings.shuffles


def replay_memory(dataset: Dataset) -> float:
    """Bytes for one place."""
    return len(dataset.table) * (500 + 25 * track_record.longest_lead(year_length(dataset.period)))


def memory(question: Question[HowFarAhead]) -> float:
    settings = question.settings
    length, places = question.dataset.table.shape
    replays = footprint.threads_for(places) * replay_memory(question.dataset)
    copies = footprint.of_rolling_copies(length, settings.window, settings.shuffles)
    return footprint.of_places(question.dataset, places) + replays + copies


HOW_FAR_AHEAD = Analysis(
    name="horizon",
    title="How far ahead can it be forecast?",
    settings=HowFarAhead,
    result=HowFarAheadResult,
    compute=compute,
    cost=cost,
    memory=memory,
    findings=words.findings,
    methods=words.methods,
)
