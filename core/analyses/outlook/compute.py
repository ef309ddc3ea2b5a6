"""From the question to its result."""

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...data.dataset import Dataset
from ...forecast.forecasts import HUB_QUANTILES, Tasks
from ...forecast.horizon import Track
from ...forecast.hub_forecasts import submission
from ...forecast.model import Forecaster, fitted_leads
from ...size import Size
from ..definition import Analysis, Question
from . import words
from .place import PlaceOutlook, origins, starts
from .result import FEWEST_LEADS, Outlook, OutlookResult


def compute(question: Question[Outlook]) -> OutlookResult:
    dataset = question.dataset
    settings = question.settings
    series = settings.known(dataset)
    place = settings.singled_out(dataset, series)
    forecaster = Forecaster(series, settings.leads)
    track = Track.of(forecaster, np.array([place]), FEWEST_LEADS)
    shown = PlaceOutlook(dataset, forecaster, track, series.last_reported[place])
    places = np.flatnonzero(series.last_reported >= 0)
    quantiles = _quantiles(dataset, forecaster, places, np.arange(1, settings.leads + 1))
    return OutlookResult(
        question=question,
        quantiles=quantiles,
        submission=submission(quantiles, dataset) if dataset.period.dated else None,
        places=origins(dataset, series, series.last_reported[places], places),
        origin=shown.origin(),
        course=shown.course(settings.leads),
        held=shown.held(),
    )


def _quantiles(dataset: Dataset, forecaster: Forecaster, places: Ints, leads: Ints) -> pd.DataFrame:
    """Each place is forecast from its own last value."""
    last = forecaster.series.last_reported[places]
    values = np.empty((len(places), len(leads), len(HUB_QUANTILES)))
    for origin in np.unique(last):
        forecasts = forecaster.quantiles(Tasks(leads, np.array([origin]), places[last == origin]))
        values[last == origin] = forecasts.values[0, :, 0].swapaxes(0, 1)
    place, lead, level = np.indices(values.shape).reshape(3, -1)
    columns = {
        "location": pd.Index(dataset.places)[places[place]],
        "lead": leads[lead],
        "period": starts(dataset, last[place] + leads[lead]),
        "quantile": HUB_QUANTILES[level],
        "value": values.ravel(),
    }
    return pd.DataFrame(columns)


def size_of_fit(dataset: Dataset, longest: int) -> Size:
    """Each period has a square of products to hold and solve, however few the places are."""
    length, places = dataset.table.shape
    return Size(length * (5 * places + 40), length * (10 * places + 300) * len(fitted_leads(longest)))


def size(question: Question[Outlook]) -> Size:
    fit = size_of_fit(question.dataset, question.settings.leads)
    quantiles = len(question.dataset.places) * question.settings.leads * len(HUB_QUANTILES)
    return Size(fit.held + 4 * quantiles, fit.scanned + 20 * quantiles)


OUTLOOK = Analysis(
    name="outlook",
    title="What is likely next?",
    settings=Outlook,
    result=OutlookResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=lambda result: words.METHOD,
)
