"""The one data contract. Built-in, downloaded, uploaded and simulated data are all a Dataset."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from .periods import Period
from .totals import totals_among

Measure = Literal["counts", "rates"]
_VERSIONS_KEPT = 32  # enough to say how values are usually revised


def measure_of(values: Floats) -> Measure:
    """Whole numbers are taken for counts."""
    # The head settles most rates without a pass over everything.
    fractional = any((np.rint(part) != part)[np.isfinite(part)].any() for part in (values[:64], values))
    return "rates" if fractional else "counts"


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """`table` has one row for every period start, one float column a place, and NaN where nothing was reported."""

    table: pd.DataFrame
    period: Period
    measure: Measure
    name: str = ""  # in the catalogue, or an upload's id
    title: str = "Your data"
    unit: str = ""
    place_units: Mapping[str, str] = field(default_factory=dict)  # where `unit` cannot speak for every place
    source: str = ""
    vaccine_year: int | None = None
    r0: float | None = None
    provisional_from: pd.Timestamp | None = None
    private: bool = False  # exports then leave out the name and the raw values
    known_totals: tuple[str, ...] = ()  # found before the table was summed, and perhaps too short to show it now
    archive: "Archive | None" = None  # the versions up to this one, if they were kept
    version: str | None = None  # the date on which these values were published, if that is known
    since_revised: bool = False  # cut at an earlier date, for lack of a version from then
    disputed: int = 0  # how many values are missing because the publisher gives several

    def __post_init__(self) -> None:
        if self.table.empty:
            raise InputError("The data are empty. Give at least one place with some values.")
        if len(set(self.places)) < len(self.places):
            raise InputError("Two places have the same name. Rename one of them.")
        if not np.isfinite(self.values).all():
            if np.isinf(self.values).any():
                raise InputError("The data hold an infinite value. Replace it with a number or mark it missing.")
            if np.isnan(self.values).all():
                raise InputError("Every value is missing. Choose data with reported values.")

    @cached_property
    def values(self) -> Floats:
        """One contiguous, read-only row a place."""
        values = np.ascontiguousarray(self.table.to_numpy(np.float64).T)
        values.flags.writeable = False
        return values

    @cached_property
    def places(self) -> list[str]:
        return [str(place) for place in self.table.columns.tolist()]

    @cached_property
    def totals(self) -> tuple[str, ...]:
        """The places that sum others, by their names or by arithmetic."""
        found = {*self.known_totals, *totals_among(self.values, self.places)}
        totals = tuple(place for place in self.places if place in found)
        return totals if len(totals) < len(self.places) else ()

    @cached_property
    def parts(self) -> list[str]:
        """The places but for the totals, which must stay out of sums and pools."""
        totals = set(self.totals)
        return [place for place in self.places if place not in totals]

    @cached_property
    def days(self) -> Ints | None:
        """Each period's start in days since 1970."""
        return self.table.index.to_numpy("datetime64[D]").astype(np.int64) if self.period.dated else None

    def ended_by(self, day: str) -> Bools:
        """Which periods had ended by that day. No page counts a period before it has."""
        return np.asarray(self.period.last_day(self.table.index).to_numpy("datetime64[D]") <= np.datetime64(day))

    @cached_property
    def years(self) -> Ints:
        return self.period.years(self.table.index)

    @property
    def vaccine_year_inside(self) -> int | None:
        """The vaccine's year, if the data reach to both sides of it."""
        return self.vaccine_year if self.vaccine_year and self.years[0] < self.vaccine_year < self.years[-1] else None

    @cached_property
    def digest(self) -> str:
        """Changes with anything that can change a result."""
        described = self.title, self.measure, self.r0, self.known_totals
        digest = sha256(repr((*described, self.places, self.period, str(self.table.index[0]))).encode())
        digest.update(self.values.data)
        return digest.hexdigest()

    @cached_property
    def last_day(self) -> pd.Timestamp | None:
        """The day that the reported values run to."""
        last = np.flatnonzero(~np.isnan(self.values).all(axis=0))[-1]
        return self.period.last_day(self.table.index[last]) if self.period.dated else None

    def find(self, names: Sequence[str]) -> list[str]:
        """The places with these names, in whatever letter case they were typed."""
        known = {place.casefold(): place for place in self.places} | {place: place for place in self.places}
        found = []
        for name in names:
            place = known.get(name) or known.get(name.strip().casefold())
            if place is None:
                near = [known[key] for key in get_close_matches(name.casefold(), known, 1)] or self.places[:3]
                raise InputError(f"{self.title} has no place named “{name}”. Try {' or '.join(near)}.")
            found.append(place)
        return list(dict.fromkeys(found))

    def unit_in(self, *places: str) -> str:
        """The unit that these places share, or else the general one."""
        units = {self.place_units.get(place, self.unit) for place in places}
        return units.pop() if len(units) == 1 else self.unit

    def values_of(self, place: str) -> Floats:
        return np.asarray(self.values[self.table.columns.get_loc(place)])


@dataclass(frozen=True, eq=False)
class Archive:
    """Every version of a data set. `read` gives the one published on one of the `dates`, which are in order."""

    dates: pd.DatetimeIndex
    read: Callable[[pd.Timestamp], Dataset]

    def as_of(self, day: Any) -> Dataset:
        """The last version published by that day. Its own archive holds no later one."""
        dates = self.dates[: self.dates.searchsorted(pd.Timestamp(day), "right")]
        if dates.empty:
            raise InputError(f"The first version of these data is of {self.dates[0].date()}. Choose a later date.")
        return replace(self.read(dates[-1]), archive=Archive(dates, self.read), version=str(dates[-1].date()))

    def map(self, change: Callable[[Dataset], Dataset]) -> "Archive":
        """Each version is changed when it is first asked for."""
        return Archive(
            self.dates, lru_cache(_VERSIONS_KEPT)(lambda day: change(replace(self.read(day), version=str(day.date()))))
        )


def in_every_version(dataset: Dataset, change: Callable[[Dataset], Dataset]) -> Dataset:
    """Whatever changes a table goes through this, so that the archive keeps matching it."""
    return replace(change(dataset), archive=dataset.archive and dataset.archive.map(change))
