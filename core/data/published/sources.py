"""The published data sets: where each comes from, whom to credit, and how it is read."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import compute, parquet

from .. import reader
from ..calendar import on_calendar, week_starts
from ..dataset import Dataset
from ..states import STATES

_STUDY = (
    "https://raw.githubusercontent.com/Emergent-Epidemics/infectious_disease_predictability/"
    "f384ffb2d61270840327aedcb24a96e9386d615e/Data/"
)
_HUBS = "https://raw.githubusercontent.com/"
_TYCHO = "Project Tycho (van Panhuis et al. 2013), CC BY 4.0"
_FIPS = {state.fips: state.name for state in STATES} | {"72": "Puerto Rico", "US": "United States"}
_REPORTING_PAUSE = slice("2024-04-28", "2024-10-27")  # hospitals did not have to report these weeks
_PROVISIONAL_WEEKS = 2
_STARTS_LATE = "starts too late for a before-and-after"


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    file: str
    parse: Callable[[bytes], Dataset]
    unit: str
    credit: str
    vaccine_year: int | None
    r0: float | None = None  # the study's mean of published values
    url: str = ""  # none for built-in data
    sha256: str | None = None  # none for data that are updated
    caveat: str = ""

    @property
    def updated(self) -> bool:
        """Whether its publisher still adds to it."""
        return bool(self.url) and not self.sha256

    def read(self, content: bytes) -> Dataset:
        described: dict[str, Any] = {key: getattr(self, key) for key in ("name", "title", "unit", "vaccine_year", "r0")}
        return replace(self.parse(content), source=self.credit, private=False, **described)


def _read(content: bytes, **choices: Any) -> Dataset:
    return reader.read(content, reader.Choices(absent="missing", **choices)).dataset()


def _incidence(disease: str, content: bytes) -> Dataset:
    columns = {"Year": "int32", "Week": "int32", "State": "category", disease: "float64"}
    rows = pd.read_csv(io.BytesIO(content), compression="gzip", usecols=list(columns), dtype=columns).dropna()
    weeks, position = np.unique(rows["Year"] * 100 + rows["Week"], return_inverse=True)
    values = np.full((len(weeks), len(rows["State"].cat.categories)), np.nan)
    values[position, rows["State"].cat.codes] = rows[disease]
    table = pd.DataFrame(values, week_starts(weeks // 100, weeks % 100, "mmwr"), rows["State"].cat.categories)
    table, period = on_calendar(table)
    return Dataset(table=table, period=period, measure="rates")


def _tycho_cases(content: bytes) -> Dataset:
    dataset = _read(content, weeks="mmwr", cumulative=False)
    return replace(dataset, table=dataset.table.rename(columns=lambda name: name.title().replace(" Of ", " of ")))


def _dengue_cases(content: bytes) -> Dataset:
    dataset = _read(content, time="week_start_date", value="total_cases")
    return replace(dataset, table=dataset.table.set_axis(["San Juan"], axis=1))


def _latest_vintage(target: str, content: bytes) -> pd.DataFrame:
    """A hub's file holds every week's version of the data. All at once, they take three times the memory."""
    kept = []
    for batch in parquet.ParquetFile(io.BytesIO(content)).iter_batches(use_threads=False):
        rows = batch.filter(compute.field("target") == target)
        kept.append(rows.filter(compute.field("as_of") == compute.max(rows["as_of"])).to_pandas())
    vintages = pd.concat(kept)
    latest: pd.DataFrame = vintages[vintages["as_of"] == vintages["as_of"].max()]
    return latest


def _hub(target: str | None, content: bytes) -> Dataset:
    if target:
        latest = _latest_vintage(target, content)
        content = latest.rename(columns={"target_end_date": "date", "observation": "value"}).to_parquet(index=False)
    dataset = _read(content, time="date", location="location", value="value", cumulative=False)
    table = dataset.table.rename(columns=_FIPS).sort_index(axis=1)
    if dataset.measure == "counts":
        table.loc[_REPORTING_PAUSE] = np.nan
    return replace(dataset, table=table, provisional_from=table.index[-_PROVISIONAL_WEEKS:][0])


def _builtin(name: str, vaccine_year: int, r0: float) -> Source:
    parse = partial(_incidence, name)
    return Source(name, name.capitalize(), "diseases.csv.gz", parse, "Cases per 100,000", _TYCHO, vaccine_year, r0)


def _study(key: str, title: str, vaccine_year: int | None, r0: float, file: str, sha256: str) -> Source:
    publisher = "US Dengue Forecasting Project" if key == "dengue" else _TYCHO
    return Source(
        name=f"study-{key}",
        title=title,
        file=f"study-{key}.csv",
        parse=_dengue_cases if key == "dengue" else _tycho_cases,
        unit="Cases",
        credit=f"{publisher}; files of Scarpino & Petri (2019)",
        vaccine_year=vaccine_year,
        r0=r0,
        url=_STUDY + file,
        sha256=sha256,
        caveat=_STARTS_LATE if key == "mumps" else "",
    )


def _cdc(name: str, disease: str, vaccine_year: int, path: str, target: str | None = None) -> Source:
    """A hub's Parquet file holds admissions and visits, told apart by `target`. A CSV file holds one of them."""
    visits = name.endswith("-visits")
    return Source(
        name=name,
        title=f"{disease} {'emergency visits' if visits else 'admissions'}",
        file=f"{name.removesuffix('-visits')}.parquet" if target else f"{name}.csv",
        parse=partial(_hub, target),
        unit="Share of emergency visits" if visits else "Hospital admissions",
        credit=f"US CDC, {path.split('/')[1].replace('-', ' ')}",
        vaccine_year=vaccine_year,
        url=_HUBS + path,
        caveat=_STARTS_LATE,
    )


_FLU = "cdcepi/FluSight-forecast-hub/main/target-data/"
_COVID = "CDCgov/covid19-forecast-hub/main/target-data/time-series.parquet"
_RSV = "CDCgov/rsv-forecast-hub/main/target-data/time-series.parquet"
_ALL = [
    _builtin("measles", 1963, 15.1),
    _builtin("pertussis", 1948, 14.75),
    _cdc("cdc-flu", "Influenza", 1945, _FLU + "target-hospital-admissions.csv"),
    _cdc("cdc-flu-visits", "Influenza", 1945, _FLU + "target-ed-visits-prop.csv"),
    _cdc("cdc-covid", "COVID-19", 2020, _COVID, "wk inc covid hosp"),
    _cdc("cdc-covid-visits", "COVID-19", 2020, _COVID, "wk inc covid prop ed visits"),
    _cdc("cdc-rsv", "RSV", 2023, _RSV, "wk inc rsv hosp"),
    _cdc("cdc-rsv-visits", "RSV", 2023, _RSV, "wk inc rsv prop ed visits"),
    _study(
        "chlamydia",
        "Chlamydia",
        None,
        0.99,
        "CHLAMYDIA_Cases_2006-2014_20160707103149.csv",
        "115c24c10c4c9b41b45db4333298071f67331e7ec95c534de0b4bc79f94a178f",
    ),
    _study(
        "dengue",
        "Dengue",
        None,
        4,
        "San_Juan_Training_Data.csv",
        "91fd901642dce490f025bf4f728971691299452518c16c452d48283ee072fd87",
    ),
    _study(
        "gonorrhea",
        "Gonorrhea",
        None,
        1.34,
        "GONORRHEA_Cases_1972-2014_20160707103202.csv",
        "d4cdaa2b5f1915a1009ae3e1d3d679dd170b0306a18d929960e7a770eaf805b9",
    ),
    _study(
        "hepatitis-a",
        "Hepatitis A",
        1995,
        2.45,
        "HEPATITIS_A_Cases_1966-2014_20160707103116.csv",
        "082cbb1e1bfa9a5c1aa43428d6a4a17c4888b2beb1cc49757826c35e0693ee38",
    ),
    _study(
        "influenza",
        "Influenza",
        1945,
        1.47,
        "INFLUENZA_Cases_1919-1951_20151014132002.csv",
        "32ed4dfa1e73aca8936f4ed98a4d0f8c37a8278043658ee836fb5777b1044ecd",
    ),
    _study(
        "measles",
        "Measles cases",
        1963,
        15.1,
        "MEASLES_Cases_1909-2001_20150923120449.csv",
        "5e86229f1474a25c0ae4b9c5b32bd59f1cd51fb5ca44a55d07e7f87158a64278",
    ),
    _study(
        "mumps",
        "Mumps",
        1967,
        9.94,
        "MUMPS_Cases_1967-2014_20160707103045.csv",
        "d3aec1df902145ea07c85f3848cb846e9ae85f0c95f25763300f34577d47c304",
    ),
    _study(
        "polio",
        "Polio",
        1955,
        5.36,
        "POLIOMYELITIS_Cases_1921-1971_20150923114821.csv",
        "1c4cfe92e144cda067e9e6e79f3368551a56591efb4c6900e437ba006e8595da",
    ),
    _study(
        "whooping-cough",
        "Whooping cough",
        1948,
        14.75,
        "WHOOPING_COUGH_%5BPERTUSSIS%5D_Cases_1909-2014_20160607104756.csv",
        "c3a39c5a39f5215a2ab301bc141a6682ef22cf367a99084bf24d5a1ad336de26",
    ),
]
SOURCES = {source.name: source for source in _ALL}
BUILTIN = tuple(name for name, source in SOURCES.items() if not source.url)
STUDY = tuple(name for name in SOURCES if name.startswith("study-"))
EXAMPLE_PLACES = dict.fromkeys([*BUILTIN, "study-measles"], "Texas")  # the place that the study singles out
EXAMPLE_PLACES |= {name: "United States" for name in SOURCES if name.startswith("cdc-")}
