"""What is asked, and the tables that answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, TypeVar

import pandas as pd

from ...data.dataset import Dataset
from ...data.published.sources import STUDY
from ...draws import seed_option
from ...entropy.method import AS_PUBLISHED
from ...kinds import Choice
from ...rows import Row
from ...settings import option
from ..definition import Analysis, AnalysisSettings, Datasets, Question, Result, table_of
from ..diseases.compute import DISEASES
from ..length.compute import LENGTH
from ..network.compute import NETWORK
from ..rolling.compute import ROLLING
from ..vaccine.compute import VACCINE

METHODS = {"published": "As published", "default": "Default method"}
PAPER_P = 0.001  # of Fig. 1's test
MEASLES = ("study-measles", "measles")  # the study's own file, or else the built-in data
_TERRITORIES = ["American Samoa", "Guam", "Northern Mariana Islands", "Pac Trust Terr", "Virgin Islands"]

R = TypeVar("R", bound=Result[Any])


class _Figure(NamedTuple):
    analysis: Analysis[Any, Any]
    both: dict[str, Any]  # the options of both versions
    published: dict[str, Any]  # and those of the published one alone


_TEXAS = {"location": "Texas", "start": 1929, "show": "entropy"}
_CURVES = {"show": "predictability"}
_FIG2 = {"d": (2, 5), "group": "reported", "window": 101, "lengths": range(12, 102), "starts": 500}
_VARIANT = _CURVES | {"starts": 50}  # enough for curves pooled over every state
_FIGURES = {
    "main": {
        "fig1": _Figure(ROLLING, _TEXAS | {"end": 1964, "references": True}, {}),
        "fig2": _Figure(LENGTH, _CURVES, _FIG2),
        "fig3": _Figure(
            DISEASES, {"shared_dates": False}, {"d": (2, 5), "show": "predictability", "whole_as_study": True}
        ),
        "fig4a": _Figure(ROLLING, _TEXAS | {"end": 1983, "expanding": True}, {}),
        "fig4b": _Figure(VACCINE, {"shuffles": 19, "keep_partial": True}, {"differences": True}),
    },
    "supplement": {
        "sweep": _Figure(LENGTH, _VARIANT | {"d": (2, 5), "tau": (1, 4)}, _FIG2),
        "weighted": _Figure(LENGTH, _VARIANT | {"weighted": True}, _FIG2),
    },
    "networks": {"fig5": _Figure(NETWORK, {}, {"d": 4})},
}


@dataclass(frozen=True, kw_only=True)
class Study(AnalysisSettings):
    part: str = option(
        "main",
        Choice({"main": "Figs. 1–4", "networks": "Fig. 5", "supplement": "Supp. Figs. 4–5"}),
        "Part",
        "Which of the study’s figures to compute.",
    )
    seed: int = seed_option()

    def shape(self, dataset: Dataset) -> Dataset:
        return _states_only(dataset) if dataset.name in STUDY else dataset


@lru_cache(maxsize=2 * len(STUDY))
def _states_only(dataset: Dataset) -> Dataset:
    return replace(dataset, table=dataset.table.drop(columns=_TERRITORIES, errors="ignore"))


@dataclass(frozen=True, kw_only=True)
class Fluctuations:
    """Entropy over consecutive one-year windows, and the study's test of whether their patterns vary."""

    years: pd.DataFrame  # their rows in the table of windows
    share_differing: float  # from the year before
    p_value: float
    as_reported: bool  # p is as small as the paper's


class Quantity(Row):
    figure: str
    quantity: str
    published: float
    published_chance: float
    default: float
    default_chance: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StudyResult(Result[Study]):
    comparison: pd.DataFrame = table_of(Quantity)
    fluctuations: Mapping[str, Fluctuations]  # Fig. 1's, by method
    computed_panels: Mapping[str, Mapping[str, Any]]  # by names such as "fig1-published"

    @cached_property
    def panels(self) -> dict[str, Result[Any]]:
        questions = panel_questions(self.question)
        return {name: questions[name].recall(computed) for name, computed in self.computed_panels.items()}

    @property
    def is_finished(self) -> bool:
        return len(self.computed_panels) == len(panel_questions(self.question))

    def panel(self, name: str, kind: type[R]) -> R:
        found = self.panels[name]
        assert isinstance(found, kind)
        return found

    @cached_property
    def measles(self) -> Dataset | None:
        return _measles(self.datasets)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The comparison, and each panel's tables under names such as "fig2-published-curve"."""
        return {"comparison": self.comparison} | {
            f"{name}-{key}": table for name, panel in self.panels.items() for key, table in panel.tables.items()
        }

    def for_export(self, counts: bool) -> Self:
        cleared = {name: panel.for_export(counts).computed for name, panel in self.panels.items()}
        # Fig. 1 is of published data alone.
        return replace(super().for_export(counts), fluctuations=self.fluctuations, computed_panels=cleared)


def _measles(datasets: Datasets) -> Dataset | None:
    return next((dataset for name in MEASLES for dataset in datasets if dataset.name == name), None)


def panel_questions(question: Question[Study]) -> dict[str, Question[Any]]:
    """The ordinary question behind each panel. Without measles, the figures about it are left out."""
    measles = _measles(question.datasets)
    questions = {}
    for name, (analysis, both, published) in _FIGURES[question.settings.part].items():
        if not analysis.default_data:
            datasets: Datasets = []
        elif analysis.several:
            datasets = question.datasets
        elif measles:
            datasets = [measles]
        else:
            continue
        shared = both | {"seed": question.settings.seed}
        questions[f"{name}-published"] = analysis.ask(datasets, AS_PUBLISHED | published | shared)
        questions[f"{name}-default"] = analysis.ask(datasets, shared)
    return questions
