"""How predictable is an infectious disease, where and when?

Every analysis takes a list, an array, a Series, a DataFrame (one column a place) or a data set's name, and the
settings of its page as keywords. Unusable data or settings raise `InputError`, a ValueError that says what to change.
"""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .components.catalog import entry_named
from .core.analyses import rolling as _rolling
from .core.analyses.definition import Result
from .core.data import frames, library, simulated
from .core.data.dataset import Dataset
from .core.engine.divergence import row_divergences
from .core.engine.estimates import textbook_entropy
from .core.engine.method import Method
from .core.errors import InputError

if TYPE_CHECKING:
    import plotly.graph_objects as go

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Result",
    "analyse",
    "by_length",
    "compare",
    "figure",
    "forecast_check",
    "js_divergence",
    "load",
    "markov_surrogates",
    "permutation_entropy",
    "read",
    "rolling",
    "simulate_network",
    "simulate_sir",
    "simulate_vaccination",
    "vaccine_shift",
]


def load(name: str) -> pd.DataFrame:
    """A data set by name: period starts as rows, places as columns, NaN where nothing was reported."""
    return frames.to_frame(library.load(name))


def read(file: str | Path | bytes, **choices: Any) -> pd.DataFrame:
    """A CSV, TSV, Excel or Parquet file as a frame like `load`'s.

    Keywords such as time=, location=, value= and where= correct a guess. What was guessed or left out is
    announced in one warning, and kept in the frame's attrs["notes"].
    """
    from .core.data import reader

    dataset, notes = reader.read_file(file, reader.Choices.build(choices))
    if notes:
        warnings.warn(" ".join(notes), stacklevel=2)
    frame = frames.to_frame(dataset)
    frame.attrs["notes"] = notes
    return frame


def permutation_entropy(x: Any, d: int = 3, tau: int = 1, **options: Any) -> float:
    """The textbook normalised entropy of one series at one (d, τ); NaN if it has no complete pattern."""
    values, settings = frames.to_floats(x), {"d": d, "tau": tau, **options}
    if values.ndim != 1:
        raise InputError("permutation_entropy takes one series. Pass a single column.")
    try:
        method = _method(**settings)
    except TypeError:  # a setting that cannot be hashed
        method = Method.build(settings)
    if not isinstance(x, pd.Series) or not np.isfinite(values).any():
        return textbook_entropy(values, frames.UNNAMED, None, method)
    dataset = frames.to_dataset(x)
    return textbook_entropy(dataset.values[0], dataset.places[0], dataset.days, method)


@lru_cache(maxsize=64, typed=True)
def _method(**settings: Any) -> Method:
    """Checking the settings would otherwise take as long as a short series does."""
    return Method.build(settings)


def js_divergence(p: Any, q: Any) -> float:
    """The Jensen–Shannon divergence in bits between two lists of frequencies, which need not sum to one."""
    first, second = frames.to_floats(p), frames.to_floats(q)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError("Give two lists of frequencies of the same length.")
    if not all(np.isfinite(own).all() and (own >= 0).all() and own.sum() > 0 for own in (first, second)):
        raise InputError("Frequencies must be finite and not negative, and not all zero.")
    return float(row_divergences(first[None], second[None])[0])


def analyse(analysis: str, data: Any = None, **options: Any) -> Result[Any]:
    """Any analysis by name, with all its tables and its findings. For several data sets, pass a list or a dict."""
    definition = entry_named(analysis).analysis
    datasets = library.load_named((), definition.default_data) if data is None else _datasets(data)
    return definition.ask(datasets, options).answer()


def figure(result: Result[Any] | str, data: Any = None, *, name: str | None = None, **options: Any) -> "go.Figure":
    """A result's first figure, or the named one. Given an analysis's name, it runs that analysis first."""
    import plotly.graph_objects as go

    answered = analyse(result, data, **options) if isinstance(result, str) else result
    drawn = entry_named(answered.analysis.name).drawing(answered, name).titled()
    return go.Figure(drawn["data"], drawn["layout"] | {"template": "none"})


def rolling(data: Any, window: int | None = None, **options: Any) -> pd.DataFrame:
    """One row a window, labelled by its last period. A frame's places follow each other, named in `location`."""
    datasets = _datasets(data)
    if isinstance(data, pd.DataFrame) and not options.get("combine"):
        options = {"location": datasets[0].places} | options
    question = _rolling.ROLLING.ask(datasets, {"window": window, **options})
    scored = _rolling.score_places(question.dataset, question.settings)
    tables = {place: _rolling.within_range(table, question.settings) for place, (table, _) in scored.items()}
    if len(tables) == 1 and not isinstance(data, pd.DataFrame):
        return tables.popitem()[1]
    return pd.concat(tables, names=["location"]).reset_index(level=0)


def by_length(data: Any, **options: Any) -> pd.DataFrame:
    """One row a length. The peak and half-length of each data set are in attrs["horizons"]."""
    result = analyse("length", data, **options)
    curve = result.curve.set_index(result.curve["length"].to_numpy())
    curve.attrs["horizons"] = result.horizons.to_dict("records")
    return curve


def vaccine_shift(data: Any, year: int | None = None, **options: Any) -> Result[Any]:
    """Before and after `year`. Tables: locations, pairs, boxes, years, overall."""
    return analyse("vaccine", data, year=year, **options)


def compare(data: Any, **options: Any) -> Result[Any]:
    """Places, years and periods of one data set. Tables: places, years, periods."""
    return analyse("compare", data, **options)


def forecast_check(data: Any, **options: Any) -> Result[Any]:
    """Predictability against later forecast skill. Tables: windows, correlations, models, latest."""
    return analyse("forecast", data, **options)


def markov_surrogates(data: Any, **options: Any) -> pd.DataFrame:
    """One row a place: the entropy of the data, and of Markov chains fitted to its patterns."""
    return analyse("markov", data, **options).places


def simulate_sir(**options: Any) -> Result[Any]:
    """Stochastic SIR outbreaks. Tables: curve, course, sizes, theory."""
    return analyse("sir", **options)


def simulate_network(**options: Any) -> Result[Any]:
    """Epidemics on regular and irregular networks. Tables: boxes, runs, curve, epidemics."""
    return analyse("network", **options)


def simulate_vaccination(**options: Any) -> pd.DataFrame:
    """An endemic disease that meets a vaccine, as a frame like `load`'s."""
    return frames.to_frame(simulated.simulate(simulated.Scenario.build(options)))


def _datasets(data: Any) -> list[Dataset]:
    if isinstance(data, Mapping):
        return [replace(_datasets(own)[0], title=str(title)) for title, own in data.items()]
    if isinstance(data, list | tuple) and data and isinstance(data[0], pd.DataFrame | Dataset | str):
        return [dataset for own in data for dataset in _datasets(own)]
    return [
        data if isinstance(data, Dataset) else library.load(data) if isinstance(data, str) else frames.to_dataset(data)
    ]
