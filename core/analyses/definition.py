"""What an analysis is: settings, a pure function to tables, a cost and its findings in sentences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from ..data.dataset import Dataset
from ..errors import InputError
from ..settings import Settings

Tables = dict[str, pd.DataFrame]
Datasets = Sequence[Dataset]

MOST_DATASETS = 12
_RAW_TABLES = {"values"}
_RAW_COLUMNS = ["level", "level_before", "level_after"]


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings(Settings):
    view_only: ClassVar[tuple[str, ...]] = ()  # change what is shown, never the tables

    def shape(self, dataset: Dataset) -> Dataset:
        """The data set as it is analysed."""
        return dataset

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        """Defaults that follow the data."""
        return {}

    def check(self, datasets: Datasets) -> None:
        """Refuse settings that cannot work together, or on these data."""


S = TypeVar("S", bound=AnalysisSettings)


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[S]):
    name: str
    question: str
    settings: type[S]
    compute: Callable[[Datasets, S], Tables]  # the first table is the main one
    cost: Callable[[Datasets, S], float]  # rough seconds on one core
    findings: Callable[["Result[S]"], list[str]]  # the first sentence is the answer
    methods: Callable[["Result[S]"], str]  # for a paper's methods section
    default_data: tuple[str, ...] = ("measles",)  # empty if it takes none
    several: bool = False

    def ask(self, datasets: Datasets, given: Mapping[str, Any]) -> "Question[S]":
        most = MOST_DATASETS if self.several else len(self.default_data)
        if not bool(self.default_data) <= len(datasets) <= most:
            raise InputError(f"The {self.name} analysis takes {f'1 to {most}' if most > 1 else most} data set(s).")
        settings = self.settings.build(given)
        shaped = distinctly_titled([settings.shape(dataset) for dataset in datasets])
        suggested = {name: value for name, value in settings.suggested(shaped).items() if given.get(name) is None}
        settings = replace(settings, **suggested)
        settings.check(shaped)
        return Question(self, shaped, settings)


def distinctly_titled(datasets: Datasets) -> Datasets:
    """Tables and legends tell data sets apart by title."""
    titles = [dataset.title for dataset in datasets]
    return [
        replace(dataset, title=f"{dataset.title} ({number + 1})") if titles.count(dataset.title) > 1 else dataset
        for number, dataset in enumerate(datasets)
    ]


@dataclass(frozen=True)
class Question(Generic[S]):
    analysis: Analysis[S]
    datasets: Datasets
    settings: S

    @property
    def dataset(self) -> Dataset:
        return self.datasets[0]

    @property
    def private(self) -> bool:
        return any(dataset.private for dataset in self.datasets)

    def answer(self, tables: Tables | None = None) -> "Result[S]":
        """Compute the tables, unless they are known already."""
        tables = self.analysis.compute(self.datasets, self.settings) if tables is None else tables
        return Result(self.analysis, self.datasets, self.settings, tables)


@dataclass(frozen=True, repr=False)
class Result(Question[S]):
    """An answered question. Each table is also an attribute."""

    tables: Tables

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self.__dict__.get("tables", {}):
            raise AttributeError(name)
        return self.tables[name]

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"Tables: {', '.join(self.tables)}"])

    @cached_property
    def findings(self) -> list[str]:
        return self.analysis.findings(self)

    def table(self, name: str | None = None) -> pd.DataFrame:
        if name and name not in self.tables:
            raise InputError(f"There is no table “{name}”. Choose from: {', '.join(self.tables)}.")
        return self.tables[name or next(iter(self.tables))]

    def for_export(self, counts: bool) -> "Result[S]":
        """Private data leave without their raw values unless these are asked for: small counts identify people."""
        if counts or not self.private:
            return self
        kept = {name: table for name, table in self.tables.items() if name not in _RAW_TABLES}
        return replace(self, tables={name: t.drop(columns=_RAW_COLUMNS, errors="ignore") for name, t in kept.items()})
