"""The functions that the package offers to programs."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from ...core import library
from ...core.analyses import as_known
from ...core.analyses.as_known import AsKnown
from ...core.analyses.briefing.result import Briefing, BriefingResult
from ...core.analyses.compare.result import Compare, CompareResult
from ...core.analyses.definition import Result
from ...core.analyses.forecast.result import Forecast, ForecastResult
from ...core.analyses.horizon import own_model
from ...core.analyses.horizon.result import HowFarAhead, HowFarAheadResult
from ...core.analyses.length.result import Length, LengthResult
from ...core.analyses.markov.result import Markov, MarkovResult
from ...core.analyses.network.result import Networks, NetworksResult
from ...core.analyses.outlook.result import Outlook, OutlookResult
from ...core.analyses.rolling.compute import ROLLING, window_tables
from ...core.analyses.rolling.result import Rolling
from ...core.analyses.sir.result import Outbreaks, OutbreaksResult
from ...core.analyses.vaccine.result import Vaccine, VaccineResult
from ...core.data import reader
from ...core.data.dataset import Dataset
from ...core.data.reader import frames
from ...core.entropy.divergence import row_divergences
from ...core.entropy.measuring import textbook_entropy
from ...core.entropy.method import Method
from ...core.errors import InputError
from ...core.simulation import simulated
from ..catalog import entry_named
from ..figures.viewing import Viewing
from .signatures import takes

if TYPE_CHECKING:
    import plotly.graph_objects as go


def load(name: str, *, as_of: int | str | date | None = None) -> pd.DataFrame:
    """A data set by name: period starts as rows, places as columns, NaN where nothing was reported.

    With `as_of` it is what was known on that date. If no version of then was kept, today's values are cut at that
    date, and attrs["since_revised"] is true.
    """
    return frames.to_frame(AsKnown.build({"as_of": as_of}).shape(library.load(name)))


@takes(reader.Choices)
def read(
    file: str | Path | bytes | pd.DataFrame, *, as_of: int | str | date | None = None, **choices: Any
) -> pd.DataFrame:
    """A CSV, TSV, Excel or Parquet file, or a frame in any layout, as a frame like `load`'s.

    Keywords such as time=, location=, value= and where= answer a question or correct a guess. What was guessed or
    left out is announced in one warning, and kept in the frame's attrs["notes"]. `as_of` is as in `load`.
    """
    reading = _reading(file, choices, seeks_signals=False)
    dataset = AsKnown.build({"as_of": as_of}).shape(reading.dataset())
    (frame,) = _announced([dataset], reading.notes + (as_known.origin(dataset) if as_of else []))
    return frame


@takes(reader.Choices)
def read_signals(file: str | Path | bytes | pd.DataFrame, **choices: Any) -> dict[str, pd.DataFrame]:
    """A file with several signals, as a frame for each by its title. `briefing` takes them as they are.

    signals= names the column that tells them apart, or the columns that hold one each. Otherwise it is like `read`.
    """
    reading = _reading(file, choices, seeks_signals=True)
    return {frame.attrs["title"]: frame for frame in _announced(reading.datasets().values(), reading.notes)}


def _reading(file: str | Path | bytes | pd.DataFrame, choices: dict[str, Any], seeks_signals: bool) -> reader.Reading:
    source = file if isinstance(file, str | bytes | PathLike) else frames.as_file(file)
    return reader.read_named(source, reader.Choices.build(choices), seeks_signals)


def _announced(datasets: Iterable[Dataset], notes: list[str]) -> list[pd.DataFrame]:
    if notes:
        warnings.warn(" ".join(notes), stacklevel=3)
    handed_out = [frames.to_frame(dataset) for dataset in datasets]
    for frame in handed_out:
        frame.attrs["notes"] = notes
    return handed_out


@takes(Method)
def permutation_entropy(x: Any, d: int = 3, tau: int = 1, **options: Any) -> float:
    """The textbook normalised entropy of one series at one (d, τ); NaN if it has no complete pattern."""
    values = frames.to_floats(x)
    settings = {"d": d, "tau": tau, **options}
    if values.ndim != 1:
        raise InputError("permutation_entropy takes one series. Pass a single column.")
    try:
        method = _method(**settings)
    except TypeError:  # a setting that cannot be hashed
        method = Method.build(settings)
    if not isinstance(x, pd.Series) or not np.isfinite(values).any():
        return textbook_entropy(values, frames.UNNAMED, None, method)
    dataset = frames.to_dataset(x) if isinstance(x.index, pd.MultiIndex) else frames.as_given(x)
    return textbook_entropy(dataset.values[0], dataset.places[0], dataset.days, method)


@lru_cache(maxsize=64, typed=True)
def _method(**settings: Any) -> Method:
    """Checking the settings would otherwise take as long as a short series does."""
    return Method.build(settings)


def js_divergence(p: Any, q: Any) -> float:
    """The Jensen–Shannon divergence in bits between two lists of frequencies, which need not sum to one."""
    first = frames.to_floats(p)
    second = frames.to_floats(q)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError("Give two lists of frequencies of the same length.")
    if not all(np.isfinite(row).all() and (row >= 0).all() and row.sum() > 0 for row in (first, second)):
        raise InputError("Frequencies must be finite and not negative, and not all zero.")
    return float(row_divergences(first[None], second[None])[0])


def analyse(analysis: str, data: Any = None, **options: Any) -> Result[Any]:
    """Any analysis by name, with all its tables and its findings. For several data sets, pass a list or a dict."""
    definition = entry_named(analysis).analysis
    datasets, missing = library.load_named((), definition.data_for(options)) if data is None else (_datasets(data), {})
    return definition.ask(datasets, options, missing).answer()


def figure(
    result: "Result[Any] | str",
    data: Any = None,
    *,
    name: str | None = None,
    zoom: Any = None,
    hide: Any = (),
    **options: Any,
) -> "go.Figure":
    """A result's first figure, or the named one. Given an analysis's name, it runs that analysis first.

    `zoom` is the first and last date to show, and `hide` names lines to leave out.
    """
    import plotly.graph_objects as go

    answered = analyse(result, data, **options) if isinstance(result, str) else result
    drawn = Viewing(zoom=zoom, hide=hide).figure(entry_named(answered.analysis.name).figure(answered, name)).titled()
    return go.Figure(drawn["data"], drawn["layout"] | {"template": "none"})


def figure_table(result: Result[Any], *, name: str | None = None, zoom: Any = None, hide: Any = ()) -> pd.DataFrame:
    """The rows that `figure` draws with the same keywords, which are those of its CSV."""
    return Viewing(zoom=zoom, hide=hide).rows(result, entry_named(result.analysis.name).figure(result, name))


@takes(Rolling)
def rolling(data: Any, window: int | None = None, **options: Any) -> pd.DataFrame:
    """One row a window, labelled by its last period. A table's places follow each other, named in `location`."""
    datasets = _datasets(data)
    is_table = isinstance(data, pd.DataFrame) or (len(datasets[0].places) > 1 and not isinstance(data, str))
    if is_table and not options.get("combine"):
        options["location"] = options.get("location") or datasets[0].places
    question = ROLLING.ask(datasets, {"window": window, **options})
    tables = window_tables(question.dataset, question.settings)
    if len(tables) == 1 and not isinstance(data, pd.DataFrame):
        return tables.popitem()[1]
    return pd.concat(tables, names=["location"]).reset_index(level=0)


@takes(Length)
def by_length(data: Any, **options: Any) -> pd.DataFrame:
    """One row a length. The peak and half-length of each data set are in attrs["horizons"]."""
    result = cast(LengthResult, analyse("length", data, **options))
    curve = result.curve.set_index(result.curve["length"].to_numpy())
    curve.attrs["horizons"] = result.horizons.to_dict("records")
    return curve


@takes(Vaccine)
def vaccine_shift(data: Any, year: int | None = None, **options: Any) -> VaccineResult:
    """Did predictability change after `year`? With none known, the likeliest year is searched for."""
    return cast(VaccineResult, analyse("vaccine", data, year=year, **options))


@takes(Compare)
def compare(data: Any, **options: Any) -> CompareResult:
    """Which places, years and periods of one data set are more predictable?"""
    return cast(CompareResult, analyse("compare", data, **options))


@takes(Outlook)
def outlook(data: Any, **options: Any) -> OutlookResult:
    """What is likely next? `quantiles` holds the hubs' 23 quantiles for every place, from its last value on."""
    return cast(OutlookResult, analyse("outlook", data, **options))


@takes(HowFarAhead)
def horizon(
    data: Any,
    *,
    forecasts: str | Path | pd.DataFrame | None = None,
    forecasts_where: Mapping[str, object] | None = None,
    forecasts_focus: str | None = None,
    **options: Any,
) -> HowFarAheadResult:
    """How far ahead do recent data help to forecast each place, and by how much does the outlook miss?

    `forecasts` is a hubverse model-output file, folder or table, whose models are scored beside the outlook.
    `forecasts_where` keeps some rows, as in {"target": "wk inc flu hosp"}. `forecasts_focus` names the model that
    the sentences and figures are about.
    """
    result = cast(HowFarAheadResult, analyse("horizon", data, **options))
    if forecasts is None:
        return result
    return own_model.compared(result, forecasts, forecasts_where or {}, forecasts_focus)


@takes(Briefing)
def briefing(data: Any = None, **options: Any) -> BriefingResult:
    """One place, one row a signal. By default the CDC's six signals, or ECDC's two for a European country."""
    return cast(BriefingResult, analyse("briefing", data, **options))


@takes(Forecast)
def forecast_check(data: Any, **options: Any) -> ForecastResult:
    """Does predictability say how well simple forecasts do in the following year?"""
    return cast(ForecastResult, analyse("forecast", data, **options))


@takes(Markov)
def markov_surrogates(data: Any, **options: Any) -> pd.DataFrame:
    """One row a place: the entropy of the data, and of Markov chains fitted to its patterns."""
    return cast(MarkovResult, analyse("markov", data, **options)).places


@takes(Outbreaks)
def simulate_sir(**options: Any) -> OutbreaksResult:
    """Stochastic SIR outbreaks."""
    return cast(OutbreaksResult, analyse("sir", **options))


@takes(Networks)
def simulate_network(**options: Any) -> NetworksResult:
    """Epidemics on regular and irregular networks."""
    return cast(NetworksResult, analyse("network", **options))


@takes(simulated.Scenario)
def simulate_vaccination(**options: Any) -> pd.DataFrame:
    """An endemic disease that meets a vaccine, as a frame like `load`'s."""
    return frames.to_frame(simulated.simulate(simulated.Scenario.build(options)))


def _datasets(data: Any) -> list[Dataset]:
    if isinstance(data, Mapping):
        return [replace(_datasets(item)[0], title=str(title)) for title, item in data.items()]
    if isinstance(data, list | tuple) and data and isinstance(data[0], pd.DataFrame | Dataset | str):
        return [dataset for item in data for dataset in _datasets(item)]
    if isinstance(data, Dataset):
        return [data]
    if isinstance(data, str):
        return [library.load(name) for name in library.signals_named([data])]
    return [frames.to_dataset(data)]
