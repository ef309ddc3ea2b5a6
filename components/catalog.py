"""The list of analyses. Pages, routes, reports, commands and the Python API are all made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.analyses.compare import COMPARE
from ..core.analyses.definition import MOST_DATASETS, Analysis, Question, Result
from ..core.analyses.diseases import DISEASES
from ..core.analyses.forecast import FORECAST
from ..core.analyses.length import LENGTH
from ..core.analyses.networks import NETWORKS
from ..core.analyses.outbreaks import OUTBREAKS
from ..core.analyses.rolling import ROLLING
from ..core.analyses.scenario import SCENARIO
from ..core.analyses.study import STUDY_FIGURES
from ..core.analyses.surrogates import SURROGATES
from ..core.analyses.vaccine import VACCINE
from ..core.data import library
from ..core.errors import InputError
from ..core.settings import Query
from .figures import compare, diseases, forecast, length, rolling, simulations, study, vaccine
from .figures.chart import Figure, FigureBuilder, Listing, settings_line, source_line


@dataclass(frozen=True)
class Entry:
    analysis: Analysis[Any]
    path: str  # of its page
    charts: Mapping[str, FigureBuilder]
    listings: Sequence[Listing] = ()

    def ask(self, query: Query) -> Question[Any]:
        """The question that an address asks. Its `data` names catalogue entries and uploads, and nothing else."""
        names = data_names(query)
        if len(names) > MOST_DATASETS:
            raise InputError(f"At most {MOST_DATASETS} data sets can be compared at once.")
        given = self.analysis.settings.keywords({key: texts for key, texts in query.items() if key != "data"})
        return self.analysis.ask(library.load_named(names, self.analysis.default_data), given)

    def drawings(self, result: Result[Any]) -> dict[str, Figure]:
        drawn = {name: self._draw(result, name) for name in self.charts}
        return {name: drawing for name, drawing in drawn.items() if drawing}

    def drawing(self, result: Result[Any], name: str | None = None) -> Figure:
        """The named figure, or the first that this result has."""
        for candidate in self.charts:
            if name in (None, "", candidate) and (drawing := self._draw(result, candidate)):
                return drawing
        raise InputError(f"This result has no figure “{name}”. Choose from: {', '.join(self.drawings(result))}.")

    def _draw(self, result: Result[Any], name: str) -> Figure | None:
        drawing = self.charts[name](result)
        if drawing is None or drawing.source:
            return drawing
        return replace(drawing, source=source_line(result), settings=settings_line(result))


def data_names(query: Query) -> list[str]:
    return list(dict.fromkeys(name for text in query.get("data", ()) for name in text.split(",") if name))


_ALL = [
    Entry(ROLLING, "rolling", rolling.CHARTS),
    Entry(LENGTH, "length", length.CHARTS),
    Entry(VACCINE, "vaccine", vaccine.CHARTS, vaccine.LISTINGS),
    Entry(COMPARE, "compare", compare.CHARTS, compare.LISTINGS),
    Entry(DISEASES, "compare/diseases", diseases.CHARTS, diseases.LISTINGS),
    Entry(FORECAST, "forecast", forecast.CHARTS, forecast.LISTINGS),
    Entry(STUDY_FIGURES, "study", study.CHARTS, study.LISTINGS),
    Entry(OUTBREAKS, "simulate", simulations.SIR_CHARTS),
    Entry(SCENARIO, "simulate/scenario", simulations.SCENARIO_CHARTS),
    Entry(NETWORKS, "simulate/network", simulations.NETWORK_CHARTS),
    Entry(SURROGATES, "simulate/markov", simulations.MARKOV_CHARTS),
]
ENTRIES = {entry.analysis.name: entry for entry in _ALL}


def entry_named(name: str) -> Entry:
    if name not in ENTRIES:
        raise InputError(f"There is no analysis “{name[:40]}”. Choose from: {', '.join(ENTRIES)}.")
    return ENTRIES[name]
