"""The list of analyses. Pages, routes, reports, commands and the Python API are all made from it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ..core import library
from ..core.analyses.briefing.compute import BRIEFING
from ..core.analyses.compare.compute import COMPARE
from ..core.analyses.definition import MOST_DATASETS, Analysis, Question, Result
from ..core.analyses.diseases.compute import DISEASES
from ..core.analyses.forecast.compute import FORECAST
from ..core.analyses.formats import capitalised
from ..core.analyses.horizon.compute import HOW_FAR_AHEAD
from ..core.analyses.length.compute import LENGTH
from ..core.analyses.markov.compute import MARKOV
from ..core.analyses.network.compute import NETWORK
from ..core.analyses.outlook.compute import OUTLOOK
from ..core.analyses.rolling.compute import ROLLING
from ..core.analyses.scenario.compute import SCENARIO
from ..core.analyses.sir.compute import SIR
from ..core.analyses.study.compute import STUDY_FIGURES
from ..core.analyses.vaccine.compute import VACCINE
from ..core.errors import InputError
from ..core.settings import Query
from .addresses import data_names
from .figures import (
    briefing,
    compare,
    diseases,
    forecast,
    horizon,
    length,
    models,
    outlook,
    rolling,
    sections,
    simulations,
    study,
    vaccine,
)
from .figures.figure import Figure, FigureBuilder, settings_line, source_line
from .figures.listing import Listing
from .figures.sections import Section
from .figures.viewing import Viewing


@dataclass(frozen=True)
class Entry:
    analysis: Analysis[Any, Any]
    path: str  # of its page
    builders: Mapping[str, FigureBuilder]
    listings: Sequence[Listing] = ()
    arrange: Callable[[Any], list[Section]] | None = None  # by default all figures, then all tables
    among_words: Mapping[str, FigureBuilder] = field(default_factory=dict)  # versions for the page and the report
    template: str = "results.html"
    report_template: str = "report.html"  # when it is reported alone
    place_path: str = "rolling"  # the page that a click on a place opens

    def settings_in(self, query: Query) -> Query:
        """The part of an address that this analysis reads; the rest may have come along from another page."""
        names = data_names(query)[: None if self.analysis.several else len(self.analysis.default_data)]
        settings = {key: query[key] for key in self.analysis.settings.options() if key in query}
        return {"data": names, **settings} if names else settings

    def ask(self, query: Query) -> Question[Any]:
        """The question that an address asks. Its `data` names catalogue entries and uploads, and nothing else."""
        names = data_names(query)
        if len(names) > MOST_DATASETS:
            raise InputError(f"At most {MOST_DATASETS} data sets can be compared at once.")
        given = self.analysis.settings.keywords({key: texts for key, texts in query.items() if key != "data"})
        datasets, missing = library.load_named(names, self.analysis.data_for(given))
        if len(names) == 1 and not self.analysis.several:
            datasets = datasets[:1]  # of an upload's signals
        return self.analysis.ask(datasets, given, missing)

    def sections(self, result: Result[Any]) -> list[Section]:
        return self.arrange(result) if self.arrange else [Section(list(self.builders), tables=True)]

    def shown(self, result: Result[Any]) -> Iterator[tuple[str, Figure]]:
        """The figures of the page and the report, each built when it is asked for."""
        builders = {**self.builders, **self.among_words}
        arranged = {name: builders[name] for section in self.sections(result) for name in section.figures}
        return ((name, figure) for name, figure in self._drawn(result, arranged) if not figure.trivial)

    def figure(self, result: Result[Any], name: str | None = None) -> Figure:
        """The named figure, or the first that this result has."""
        candidates = {key: builder for key, builder in self.builders.items() if not name or key == name}
        telling = (drawn for drawn in self._drawn(result, candidates) if not drawn[1].withheld)
        found = next(telling, None) or next(self._drawn(result, candidates), None)
        if found is None:
            names = dict(self._drawn(result, self.builders))
            raise InputError(f"This result has no figure “{name}”. Choose from: {', '.join(names)}.")
        return found[1]

    def rows(
        self, result: Result[Any], viewing: Viewing, table: str | None, figure: str | None
    ) -> tuple[str, pd.DataFrame]:
        """A table's name and rows. One that is asked for by name is whole, and a figure's is what that shows."""
        if table or (figure is None and not viewing.query()):
            return table or "", result.table(table)
        drawn = self.figure(result, figure)
        return drawn.table, viewing.rows(result, drawn)

    def listed(self, result: Result[Any]) -> list[tuple[Listing, pd.DataFrame]]:
        """The tables that are shown, each with its rows."""
        tables = [(listing, listing.of(result)) for listing in self.listings]
        return [(listing, table) for listing, table in tables if table is not None and len(table)]

    @staticmethod
    def _drawn(result: Result[Any], builders: Mapping[str, FigureBuilder]) -> Iterator[tuple[str, Figure]]:
        for name, builder in builders.items():
            if figure := builder(result):
                source = figure.source or source_line(result)
                settings = figure.settings or settings_line(result)
                yield name, replace(figure, title=capitalised(figure.title), source=source, settings=settings)


_ALL = [
    Entry(
        ROLLING,
        "rolling",
        rolling.FIGURES,
        rolling.LISTINGS,
        sections.through_time,
        {"rolling": rolling.with_window_shaded},
    ),
    Entry(LENGTH, "length", length.FIGURES, length.LISTINGS),
    Entry(VACCINE, "vaccine", vaccine.FIGURES, vaccine.LISTINGS),
    Entry(COMPARE, "compare", compare.FIGURES, compare.LISTINGS, sections.places),
    Entry(DISEASES, "compare/diseases", diseases.FIGURES, diseases.LISTINGS, sections.diseases),
    Entry(
        HOW_FAR_AHEAD,
        "horizon",
        models.FIGURES | horizon.FIGURES,
        models.LISTINGS + horizon.LISTINGS,
        sections.horizon,
        place_path="horizon",
    ),
    Entry(OUTLOOK, "horizon", outlook.FIGURES, place_path="horizon"),
    Entry(FORECAST, "forecast", forecast.FIGURES, forecast.LISTINGS),
    Entry(BRIEFING, "briefing", briefing.FIGURES, arrange=sections.briefing, report_template="sheet.html"),
    Entry(STUDY_FIGURES, "study", study.FIGURES, study.LISTINGS, sections.study),
    Entry(SIR, "simulate", simulations.SIR_FIGURES, arrange=sections.outbreaks),
    Entry(SCENARIO, "simulate/scenario", simulations.SCENARIO_FIGURES, arrange=sections.scenario),
    Entry(NETWORK, "simulate/network", simulations.NETWORK_FIGURES),
    Entry(MARKOV, "simulate/markov", simulations.MARKOV_FIGURES),
]
ENTRIES = {entry.analysis.name: entry for entry in _ALL}


def entry_named(name: str) -> Entry:
    if name not in ENTRIES:
        raise InputError(f"There is no analysis “{name[:40]}”. Choose from: {', '.join(ENTRIES)}.")
    return ENTRIES[name]
