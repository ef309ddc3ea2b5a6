"""A first look at a file that has just been read."""

import numpy as np

from ...core.data.dataset import Dataset
from .rolling import reported, time_axis
from .theme import PALETTE, PlotSpec, plot, value_axis

_PLACES_SHOWN = 3


def preview_plot(dataset: Dataset) -> PlotSpec:
    largest = np.argsort(-np.nansum(dataset.values, axis=1))[:_PLACES_SHOWN]
    traces = []
    for column, colour in zip(largest, PALETTE, strict=False):
        traces += reported(dataset.table.index, dataset.values[column], dataset.places[column], colour, showlegend=True)
    return plot(traces, time_axis(dataset), value_axis(dataset.unit, hoverformat=",.4~r"), 260, hovermode="x unified")
