"""One place, several signals: the latest value, predictability and horizon of each, as their own pages give them."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import DAY, WEEK
from ..data.summing import to_period
from ..engine.method import seed_option
from ..engine.pool import in_parallel
from ..errors import InputError
from ..findings import briefing as words
from ..findings import formats
from ..findings.horizon import no_record
from ..kinds import Day, Whole
from ..settings import option
from . import horizon
from .definition import Analysis, AnalysisSettings, Datasets, Question, Result, shareable
from .horizon import HORIZON_COLUMNS, HOW_FAR_AHEAD
from .rolling import ROLLING
from .selection import Selection, years_of

SIGNALS = ("cdc-flu", "cdc-flu-visits", "cdc-covid", "cdc-covid-visits", "cdc-rsv", "cdc-rsv-visits")
MOST_EARLIER_CURVES = 4
_NATION = "United States"
_REPORTING_DELAY = 7  # days
_PREDICTABILITY_COLUMNS = (
    "window_end above_chance chance_band partial shared_periods this_year previous_year usual_low usual_high "
    "earlier_years verdict verdict_p_value"
)
_SIGNAL_COLUMNS = (
    f"data location unit period_name last_day age_days old provisional {_PREDICTABILITY_COLUMNS} {HORIZON_COLUMNS} "
    "no_predictability no_horizon"
)


@dataclass(frozen=True, kw_only=True)
class Briefing(AnalysisSettings):
    location: tuple[str, ...] = Selection.inherit("location", (), help="The place. Of several, the first is used.")
    as_of: str | None = option(
        None,
        Day("12-31"),
        "As of",
        "The briefing’s date, today by default. Periods that end later are left out.",
        follows_data=True,
    )
    max_age: int | None = option(
        None,
        Whole(0, 100_000),
        "Old after (days)",
        "Flag data that end more than this many days before. The default is two periods and a week: 21 for weekly "
        "data.",
    )
    seed: int = seed_option()

    def shape(self, dataset: Dataset) -> Dataset:
        return to_period(dataset, WEEK) if dataset.period == DAY else dataset

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        named = next((dataset for dataset in datasets if not _is_one_unnamed_place(dataset)), datasets[0])
        usual = _NATION if _NATION in named.places else Selection().focus(named)
        return {"as_of": date.today().isoformat()} | ({} if self.location else {"location": usual})

    def check(self, datasets: Datasets) -> None:
        if not all(dataset.period.dated for dataset in datasets):
            raise InputError("A briefing needs dated data. Give the values a date index.")
        if not any(map(self.place_in, datasets)):
            try:
                datasets[0].find(self.location[:1])
            except InputError as error:  # it offers the nearest name
                raise InputError(f"{error} Or add a data set that has this place.") from None
        if all(map(self.why_absent, datasets)):
            raise InputError(
                f"Nothing is reported for {self.location[0]} by {self.as_of}. Choose a later date or another place."
            )

    def place_in(self, dataset: Dataset) -> str | None:
        """The place as these data spell it. A lone series with no name is taken to be of the briefing's place."""
        if _is_one_unnamed_place(dataset):
            return dataset.places[0]
        wanted = self.location[0].strip().casefold()
        return next((place for place in dataset.places if place.casefold() == wanted), None)

    def values_in(self, dataset: Dataset) -> "pd.Series[float]":
        """The place's values in the periods that had ended by the briefing's date."""
        values = pd.Series(dataset.values_of(str(self.place_in(dataset))), dataset.table.index)
        starts: Any = values.index
        ended = np.asarray(dataset.period.last_day(starts) <= pd.Timestamp(str(self.as_of)))
        return values[ended]

    def end_in(self, dataset: Dataset) -> str | None:
        """The `end` that gives other analyses the same periods. None if that is all of them."""
        known = self.values_in(dataset)
        return None if len(known) == len(dataset.table) else str(known.index[-1].date())

    def why_absent(self, dataset: Dataset) -> str:
        if self.place_in(dataset) is None:
            return f"it has no data for {self.location[0]}"
        return "" if self.values_in(dataset).notna().any() else f"nothing is reported for {self.location[0]} by then"

    def days_allowed(self, dataset: Dataset) -> int:
        usual = 2 * (dataset.period.days or 31 * dataset.period.months) + _REPORTING_DELAY
        return usual if self.max_age is None else self.max_age


def _is_one_unnamed_place(dataset: Dataset) -> bool:
    return formats.subject(dataset, dataset.places) == dataset.title


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BriefingResult(Result[Briefing]):
    signals: pd.DataFrame = shareable(_SIGNAL_COLUMNS)
    curves: pd.DataFrame | None

    @property
    def absent(self) -> dict[str, str]:
        """The titles of the data sets that were had but have no row, and why."""
        return {dataset.title: reason for dataset in self.datasets if (reason := self.settings.why_absent(dataset))}

    def dataset_titled(self, title: str) -> Dataset:
        return next(dataset for dataset in self.datasets if dataset.title == title)

    def for_export(self, counts: bool) -> Self:
        """Published signals keep their values beside private ones that lose theirs."""
        cleared = super().for_export(counts)
        published = [dataset.title for dataset in self.datasets if not dataset.private]
        if cleared is self or self.curves is None or not self.curves["data"].isin(published).any():
            return cleared
        latest = self.signals["latest"].where(self.signals["data"].isin(published))
        curves = self.curves[self.curves["data"].isin(published)]
        return replace(cleared, signals=cleared.signals.assign(latest=latest), curves=curves)


def compute(question: Question[Briefing]) -> BriefingResult:
    settings = question.settings
    datasets = [dataset for dataset in question.datasets if not settings.why_absent(dataset)]
    rows = in_parallel(lambda dataset: _signal(dataset, settings), datasets)
    columns = _SIGNAL_COLUMNS.split()
    columns.insert(columns.index("last_day"), "latest")
    curves = pd.concat([_curves(dataset, settings) for dataset in datasets], ignore_index=True)
    return BriefingResult(question=question, signals=pd.DataFrame(rows, columns=columns), curves=curves)


def _signal(dataset: Dataset, settings: Briefing) -> dict[str, Any]:
    place = str(settings.place_in(dataset))
    values = settings.values_in(dataset).dropna()
    last_period = values.index[-1]
    last_day = dataset.period.last_day(last_period)
    age = (date.fromisoformat(str(settings.as_of)) - last_day.date()).days
    given = {"location": place, "end": settings.end_in(dataset), "seed": settings.seed}
    return {
        "data": dataset.title,
        "location": place,
        "unit": dataset.unit,
        "period_name": dataset.period.name,
        "latest": values.iloc[-1],
        "last_day": last_day,
        "age_days": age,
        "old": age > settings.days_allowed(dataset),
        "provisional": dataset.provisional_from is not None and last_period >= dataset.provisional_from,
        **_predictability(dataset, given),
        **_horizon(dataset, given, last_period),
    }


def _predictability(dataset: Dataset, given: dict[str, Any]) -> dict[str, Any]:
    """The latest window and its verdict, from the analysis through time."""
    try:
        result = ROLLING.compute(ROLLING.ask([dataset], given))
    except InputError as error:
        return {"no_predictability": _cause(error)}
    window = result.inspected
    row = {
        "window_end": dataset.period.last_day(window.period),
        "above_chance": window.above_chance,
        "chance_band": window.chance_high - window.chance,
        "partial": window.partial,
        "verdict": window.verdict,
    }
    if result.seasons is None:
        return row
    earlier = result.seasons["above_chance"].iloc[:-1]
    return row | {
        "this_year": window.this_year,  # on the periods that both years report, if either has a long gap
        "shared_periods": window.shared_periods or np.nan,
        "previous_year": window.previous_year,
        "usual_low": earlier.min(),
        "usual_high": earlier.max(),
        "earlier_years": len(earlier),
        "verdict_p_value": window.verdict_p_value,
    }


def _horizon(dataset: Dataset, given: dict[str, Any], last_period: Any) -> dict[str, Any]:
    try:
        settings = HOW_FAR_AHEAD.ask([dataset], given).settings
    except InputError as error:
        return {"no_horizon": _cause(error)}
    values = settings.known_values(dataset)[dataset.places.index(given["location"])]
    row = horizon.horizon_row(horizon.track_of(dataset, values), settings.seed)
    return (
        {"no_horizon": _cause(no_record(dataset, [given["location"]], last_period))}
        if np.isnan(row["horizon"])
        else row
    )


def _cause(problem: InputError | str) -> str:
    """Its first sentence: the advice that follows is about settings that a briefing does not have."""
    return str(problem).partition(". ")[0].removesuffix(".") + "."


def _curves(dataset: Dataset, settings: Briefing) -> pd.DataFrame:
    """The latest year and the same stretch of earlier ones. `aligned` is the matching period of the latest."""
    values = settings.values_in(dataset)
    last = int(np.flatnonzero(values.notna())[-1])
    ends, years_later = years_of(dataset).same_time_each_year(last)
    drawn = (years_later <= 0) & (years_later >= -MOST_EARLIER_CURVES)
    steps_back = np.arange(max(dataset.period.per_year, 2))[::-1]
    positions = ends[drawn, None] - steps_back
    year, step = np.nonzero(positions >= 0)
    columns = {
        "data": dataset.title,
        "years_back": -years_later[drawn][year],
        "period": values.index[positions[year, step]],
        "aligned": values.index[last - steps_back[step]],
        "value": values.to_numpy()[positions[year, step]],
    }
    return pd.DataFrame(columns)


def cost(question: Question[Briefing]) -> float:
    return sum(0.03 + 2e-5 * len(dataset.table) + horizon.replay_cost(dataset) for dataset in question.datasets)


BRIEFING = Analysis(
    name="briefing",
    title="Where does each signal stand?",
    settings=Briefing,
    result=BriefingResult,
    compute=compute,
    cost=cost,
    findings=words.findings,
    methods=words.methods,
    default_data=SIGNALS,
    several=True,
)
