"""Between the hubs' dates and place codes, and a data set's periods and places."""

from typing import Any

import pandas as pd
from babel import Locale

from ..data.dataset import Dataset
from ..data.published.sources import SOURCES
from ..data.states import FIPS_NAMES, STATES
from ..errors import InputError
from ..phrases import quoted
from .hub_files import choose_one

_US_CODES = FIPS_NAMES | {state.postal: state.name for state in STATES} | {"PR": "Puerto Rico"}
_US_KEYS = {code.casefold().lstrip("0"): name.casefold() for code, name in _US_CODES.items()}
_MOST_DATES_A_PERIOD = 1.5  # a few mistyped dates stay under it
_MOST_DISAGREEING = 0.25  # of the forecasts, before their horizons are taken to count something else


def on_dataset(tasks: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The tasks of the data's target, with their `place` (a column, or −1), `position` (a row) and `lead`.

    `disagrees` marks those whose horizon and date name different periods.
    """
    if not dataset.period.dated:
        raise InputError("Forecasts can only be compared with dated data. Give the data a date index.")
    if (ours := tasks["target"] == _target(dataset)).any():
        tasks = tasks[ours | (tasks["target"] == "")]
    if len(targets := tasks["target"][tasks["target"] != ""].unique()) > 1:
        raise choose_one("target", targets)
    made_in = _positions(tasks["made_on"], dataset)
    position = _positions(tasks["made_for"], dataset).fillna(made_in + tasks["horizon"])
    # The period in which a forecast is made is not yet reported. Hubs that count from an origin say so themselves.
    lead = position - made_in + 1
    if tasks["counts_from_origin"].all():
        lead = tasks["horizon"].fillna(lead)
    shift = position - made_in - tasks["horizon"]
    usual = shift.groupby([tasks["model_id"], tasks["made_on"].dt.day_of_week]).transform(
        "quantile", interpolation="lower"
    )
    disagrees = (shift - usual).abs() > 0
    shorter = tasks["made_for"].nunique() > _MOST_DATES_A_PERIOD * position.nunique()
    if shorter or disagrees.mean() > _MOST_DISAGREEING:
        raise InputError(
            f"The forecasts are for {'shorter' if shorter else 'other'} periods than the data, which are read as "
            f"{dataset.period.adjective}. Set the period to that of the forecasts, with --period or period= in Python."
        )
    place = _places(tasks["location"], dataset)
    return tasks.assign(place=place, position=position.astype(int), lead=lead.astype(int), disagrees=disagrees)


def submission(quantiles: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The outlook's `quantiles` as one round, in which horizon 0 is the period after the latest that any place knew."""
    made_for = dataset.period.last_day(quantiles["period"])
    made_on = made_for[quantiles["lead"] == 1].max()
    position = _positions(made_for, dataset)
    codes = {name: code for code, name in FIPS_NAMES.items()}
    columns = {
        "reference_date": made_on,
        "target": _target(dataset),
        "horizon": position - position[made_for == made_on].iloc[0],
        "target_end_date": made_for,
        "location": quantiles["location"].map(codes) if set(dataset.places) <= set(codes) else quantiles["location"],
        "output_type": "quantile",
        "output_type_id": quantiles["quantile"],
        "value": quantiles["value"],
    }
    return pd.DataFrame(columns).query("horizon >= 0").reset_index(drop=True)


def _target(dataset: Dataset) -> str:
    return (SOURCES[dataset.name].target if dataset.name in SOURCES else "") or dataset.title


def _places(locations: "pd.Series[str]", dataset: Dataset) -> "pd.Series[int]":
    """A code that is no state's in these data may be a country's: DE is Delaware, or else Germany."""
    columns = {_place_key(place): column for column, place in enumerate(dataset.places)}
    countries = Locale("en").territories
    found = {
        name: columns.get(_place_key(name), columns.get(countries.get(name, "").casefold(), -1))
        for name in locations.unique()
    }
    if max(found.values()) < 0:
        raise InputError(
            f"The forecasts are for {quoted(found, 3)}, and {dataset.title} has none of those places: it has "
            f"{quoted(dataset.places, 3)}."
        )
    return locations.map(found)


def _place_key(place: str) -> str:
    """The same for a state's name, postal code and FIPS code, and for a code with or without its leading zero."""
    key = place.strip().casefold()
    key = key.lstrip("0") if key.isdigit() else key
    return _US_KEYS.get(key, key)


def _positions(dates: "pd.Series[pd.Timestamp]", dataset: Dataset) -> "pd.Series[Any]":
    """The period that holds each date, counted from the data's first and on past their last."""
    first = dataset.table.index[0]
    if dataset.period.days:
        return pd.Series((dates - first).dt.days // dataset.period.days)
    return pd.Series((12 * (dates.dt.year - first.year) + dates.dt.month - first.month) // dataset.period.months)
