"""The published data sets: where each comes from, whom to credit, and how it is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..dataset import Dataset, in_every_version
from . import parsing

_STUDY = (
    "https://raw.githubusercontent.com/Emergent-Epidemics/infectious_disease_predictability/"
    "f384ffb2d61270840327aedcb24a96e9386d615e/Data/"
)
_GITHUB = "https://raw.githubusercontent.com/"
_TYCHO = "Project Tycho (van Panhuis et al. 2013), CC BY 4.0"
_EUROPE = (
    *("Austria", "Belgium", "Bulgaria", "Croatia", "Cyprus", "Czechia", "Denmark", "Estonia", "Finland", "France"),
    *("Germany", "Greece", "Hungary", "Iceland", "Ireland", "Italy", "Latvia", "Lithuania", "Luxembourg", "Malta"),
    *("Netherlands", "Norway", "Poland", "Portugal", "Romania", "Slovakia", "Slovenia", "Spain"),
)
_STARTS_LATE = "starts too late for a before-and-after"


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    title: str
    file: str
    parse: Callable[[bytes], Dataset]
    vaccine_year: int | None = None
    r0: float | None = None  # the study's mean of published values
    unit: str = ""
    place_units: Mapping[str, str] = field(default_factory=dict)
    credit: str = ""
    origin: str = ""  # stands beside its title in lists
    url: str = ""  # none for built-in data
    sha256: str | None = None  # none for data that are updated
    caveat: str = ""
    target: str = ""  # its name in a forecast hub
    example_place: str = ""  # shown until another is chosen
    is_signal: bool = False  # the briefing shows it by default
    signal_in: tuple[str, ...] = ()  # the places whose briefing that is, unless it is the usual one
    is_share: bool = False  # runs from 0 to 1, and is written as a percentage
    provisional_periods: int = 0
    pause: tuple[str, str] | None = None  # the first and last period in which nobody had to report
    outage_witnesses: tuple[str, ...] = ()  # where these sources all read 0 for weeks, this one has a gap

    def read(self, content: bytes) -> Dataset:
        return in_every_version(self.parse(content), self._described)

    def _described(self, dataset: Dataset) -> Dataset:
        table = dataset.table.copy()
        if self.pause:
            table.loc[slice(*self.pause)] = np.nan
        keys = ("name", "title", "unit", "place_units", "vaccine_year", "r0")
        described: dict[str, Any] = {key: getattr(self, key) for key in keys}
        if self.provisional_periods:
            described["provisional_from"] = table.index[-self.provisional_periods :][0]
        return replace(dataset, table=table, source=self.credit, private=False, **described)


def _builtin(name: str, vaccine_year: int, r0: float) -> Source:
    tycho = partial(Source, unit="Cases per 100,000", credit=_TYCHO, origin="built in", example_place="Texas")
    return tycho(name, name.capitalize(), "diseases.csv.gz", partial(parsing.incidence, name), vaccine_year, r0)


def _study(name: str, title: str, vaccine_year: int | None, r0: float, path: str, sha256: str, **fields: Any) -> Source:
    credit = f"{fields.pop('credit', _TYCHO)}; files of Scarpino & Petri (2019)"
    study = partial(Source, url=_STUDY + path, sha256=sha256, unit="Cases", credit=credit, origin="study")
    return study(name, title, f"{name}.csv", fields.pop("parse", parsing.tycho_cases), vaccine_year, r0, **fields)


def _cdc(name: str, title: str, year: int, file: str, path: str, target: str, **fields: Any) -> Source:
    """A hub's Parquet file holds admissions and visits, told apart by `target`. A CSV file holds one of them."""
    credit = f"US CDC, {path.split('/')[1].replace('-', ' ')}"
    hub = partial(
        Source, url=_GITHUB + path, credit=credit, origin="CDC", example_place="United States", is_signal=True
    )
    parse = partial(parsing.hub_versions, target) if file.endswith(".parquet") else parsing.hub_latest
    return hub(name, title, file, parse, year, target=target, caveat=_STARTS_LATE, provisional_periods=2, **fields)


_ecdc = partial(
    Source,
    file="ecdc-ili-ari.csv",
    url=_GITHUB + "EU-ECDC/Respiratory_viruses_weekly_data/main/data/ILIARIRates.csv",
    unit="Rate (bases differ)",
    place_units=dict.fromkeys(_EUROPE, "Per 100,000 people")
    | dict.fromkeys(["Cyprus", "Luxembourg", "Malta"], "Per 100 consultations")
    | {"Finland": "Per 100,000 consultations"},
    credit="ECDC and WHO/Europe, European Respiratory Virus Surveillance Summary",
    origin="ECDC",
    example_place="Belgium",
    is_signal=True,
    signal_in=_EUROPE,
)
_admissions = partial(_cdc, unit="Hospital admissions", pause=("2024-04-28", "2024-10-27"))
_WITNESSES = ("cdc-covid-visits", "cdc-rsv-visits")  # RSV alone has real runs of zeros in summer
_visits = partial(_cdc, unit="Share of emergency visits", is_share=True, outage_witnesses=_WITNESSES)
_FLU = "cdcepi/FluSight-forecast-hub/main/target-data/"
_FLU_ADMISSIONS = ("cdc-flu.csv", _FLU + "target-hospital-admissions.csv")
_FLU_VISITS = ("cdc-flu-visits.csv", _FLU + "target-ed-visits-prop.csv")
_COVID = ("cdc-covid.parquet", "CDCgov/covid19-forecast-hub/main/target-data/time-series.parquet")
_RSV = ("cdc-rsv.parquet", "CDCgov/rsv-forecast-hub/main/target-data/time-series.parquet")
_ALL = [
    _builtin("measles", 1963, 15.1),
    _builtin("pertussis", 1948, 14.75),
    _admissions("cdc-flu", "Influenza admissions", 1945, *_FLU_ADMISSIONS, "wk inc flu hosp"),
    _visits("cdc-flu-visits", "Influenza emergency visits", 1945, *_FLU_VISITS, "wk inc flu prop ed visits"),
    _admissions("cdc-covid", "COVID-19 admissions", 2020, *_COVID, "wk inc covid hosp"),
    _visits("cdc-covid-visits", "COVID-19 emergency visits", 2020, *_COVID, "wk inc covid prop ed visits"),
    _admissions("cdc-rsv", "RSV admissions", 2023, *_RSV, "wk inc rsv hosp"),
    _visits("cdc-rsv-visits", "RSV emergency visits", 2023, *_RSV, "wk inc rsv prop ed visits"),
    _ecdc("ecdc-ili", "Influenza-like illness", parse=partial(parsing.erviss, "ILIconsultationrate")),
    _ecdc("ecdc-ari", "Acute respiratory infection", parse=partial(parsing.erviss, "ARIconsultationrate")),
    _study(
        "study-chlamydia",
        "Chlamydia",
        None,
        0.99,
        "CHLAMYDIA_Cases_2006-2014_20160707103149.csv",
        "115c24c10c4c9b41b45db4333298071f67331e7ec95c534de0b4bc79f94a178f",
    ),
    _study(
        "study-dengue",
        "Dengue",
        None,
        4,
        "San_Juan_Training_Data.csv",
        "91fd901642dce490f025bf4f728971691299452518c16c452d48283ee072fd87",
        credit="US Dengue Forecasting Project",
        parse=parsing.dengue_cases,
    ),
    _study(
        "study-gonorrhea",
        "Gonorrhea",
        None,
        1.34,
        "GONORRHEA_Cases_1972-2014_20160707103202.csv",
        "d4cdaa2b5f1915a1009ae3e1d3d679dd170b0306a18d929960e7a770eaf805b9",
    ),
    _study(
        "study-hepatitis-a",
        "Hepatitis A",
        1995,
        2.45,
        "HEPATITIS_A_Cases_1966-2014_20160707103116.csv",
        "082cbb1e1bfa9a5c1aa43428d6a4a17c4888b2beb1cc49757826c35e0693ee38",
    ),
    _study(
        "study-influenza",
        "Influenza",
        1945,
        1.47,
        "INFLUENZA_Cases_1919-1951_20151014132002.csv",
        "32ed4dfa1e73aca8936f4ed98a4d0f8c37a8278043658ee836fb5777b1044ecd",
    ),
    _study(
        "study-measles",
        "Measles cases",
        1963,
        15.1,
        "MEASLES_Cases_1909-2001_20150923120449.csv",
        "5e86229f1474a25c0ae4b9c5b32bd59f1cd51fb5ca44a55d07e7f87158a64278",
        example_place="Texas",
    ),
    _study(
        "study-mumps",
        "Mumps",
        1967,
        9.94,
        "MUMPS_Cases_1967-2014_20160707103045.csv",
        "d3aec1df902145ea07c85f3848cb846e9ae85f0c95f25763300f34577d47c304",
        caveat=_STARTS_LATE,
    ),
    _study(
        "study-polio",
        "Polio",
        1955,
        5.36,
        "POLIOMYELITIS_Cases_1921-1971_20150923114821.csv",
        "1c4cfe92e144cda067e9e6e79f3368551a56591efb4c6900e437ba006e8595da",
    ),
    _study(
        "study-whooping-cough",
        "Whooping cough",
        1948,
        14.75,
        "WHOOPING_COUGH_%5BPERTUSSIS%5D_Cases_1909-2014_20160607104756.csv",
        "c3a39c5a39f5215a2ab301bc141a6682ef22cf367a99084bf24d5a1ad336de26",
    ),
]
SOURCES = {source.name: source for source in _ALL}
BUILTIN = tuple(name for name, source in SOURCES.items() if not source.url)
STUDY = tuple(name for name, source in SOURCES.items() if source.origin == "study")


def own_signals(place: str) -> tuple[str, ...]:
    """The names of the sources that stand in for the US ones there. Nothing is downloaded to find them."""
    spelt = place.strip().casefold()
    return tuple(name for name, source in SOURCES.items() if spelt in map(str.casefold, source.signal_in))
