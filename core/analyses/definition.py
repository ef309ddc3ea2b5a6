"""What an analysis is: settings, a pure function to a typed result, a size, and that result in words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from functools import cached_property
from math import nan
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from .. import library
from ..data.dataset import Dataset
from ..data.published.sources import own_signals
from ..errors import InputError
from ..phrases import listed
from ..rows import Row
from ..settings import Settings
from ..size import Size
from .formats import capitalised, inside_sentence, is_plural

Datasets = Sequence[Dataset]

MOST_DATASETS = 12


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings(Settings):
    def reason_to_leave_out(self, dataset: Dataset) -> str:
        """Why one of several data sets cannot take part; empty if it can."""
        return ""

    def shape(self, dataset: Dataset) -> Dataset:
        """The data set as it is analysed."""
        return dataset

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        """Defaults that follow the data."""
        return {}

    def check(self, datasets: Datasets) -> None:
        """Refuse settings that cannot work together, or on these data."""


S = TypeVar("S", bound=AnalysisSettings)
R = TypeVar("R", bound="Result[Any]")


@dataclass(frozen=True)
class Question(Generic[S]):
    analysis: "Analysis[S, Any]"
    datasets: Datasets
    settings: S
    left_out: Mapping[str, str] = field(
        default_factory=dict
    )  # the titles of other data sets, and why they are not here
    show_unfinished: Callable[["Result[S]"], object] = lambda result: None  # for an analysis that has parts

    @property
    def dataset(self) -> Dataset:
        return self.datasets[0]

    def answer(self) -> "Result[S]":
        result: Result[S] = self.analysis.compute(self)
        return result

    def recall(self, computed: Mapping[str, Any]) -> "Result[S]":
        """The result from an earlier answer's `computed`."""
        result: Result[S] = self.analysis.result(question=self, **computed)
        return result


def table_of(row: type[Row], *, private: bool = False, name: str = "") -> Any:
    """Declare a result's table. One that is `private` stays behind whole when private data are exported."""
    return field(metadata={"row": row, "private": private, "table": name})


def named(table: str) -> Any:
    """Declare a record whose name among the tables is not the field's."""
    return field(metadata={"table": table})


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(Generic[S]):
    """An answered question. Each analysis adds its tables and records as fields, the main table first."""

    question: Question[S]

    def __getattr__(self, name: str) -> pd.DataFrame:
        """A record that is `named` is also a table under that name."""
        if any(item.metadata.get("table") == name for item in fields(self)):
            return self.table(name)
        raise AttributeError(name)

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"Tables: {', '.join(self.tables)}"])

    @property
    def analysis(self) -> "Analysis[S, Any]":
        return self.question.analysis

    @property
    def settings(self) -> S:
        return self.question.settings

    @property
    def datasets(self) -> Datasets:
        return self.question.datasets

    @property
    def dataset(self) -> Dataset:
        return self.question.dataset

    @property
    def private(self) -> bool:
        return any(dataset.private for dataset in self.datasets)

    @property
    def is_finished(self) -> bool:
        """Until then it has figures, but no findings."""
        return True

    @property
    def computed(self) -> dict[str, Any]:
        """Everything but the question, which is what a cache keeps."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.name != "question"}

    @property
    def findings(self) -> list[str]:
        """The result in sentences. The first is the answer, and any notices come last."""
        return self.conclusions + self.notices

    @cached_property
    def conclusions(self) -> list[str]:
        return [capitalised(sentence) for sentence in self.analysis.findings(self)]

    @cached_property
    def notices(self) -> list[str]:
        """What is missing from the data, or may be wrong with them."""
        return [capitalised(sentence) for sentence in [*_left_out(self.left_out), *library.notices(self.datasets)]]

    @property
    def left_out(self) -> Mapping[str, str]:
        return self.question.left_out

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return self.analysis.methods(self)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name. A record is a table of one row."""
        tables = {}
        for item in fields(self)[1:]:
            value = getattr(self, item.name)
            if isinstance(value, pd.DataFrame | Row):
                name = item.metadata.get("table") or item.name
                tables[name] = value if isinstance(value, pd.DataFrame) else value.table([value])
        return tables

    def table(self, name: str | None = None) -> pd.DataFrame:
        withheld = {item.name for item in fields(self) if item.metadata.get("private")} - set(self.tables)
        if self.private and name in withheld:
            raise InputError(
                f"The table “{name}” is as private as your values. Ask for it with --counts, or counts=yes."
            )
        if name and name not in self.tables:
            raise InputError(f"There is no table “{name}”. Choose from: {', '.join(self.tables)}.")
        return self.tables[name or next(iter(self.tables))]

    def for_export(self, counts: bool) -> Self:
        """Private data leave with only the declared columns that are not `Private`: small counts identify people."""
        if counts or not self.private:
            return self
        return replace(self, **{item.name: _shareable(getattr(self, item.name), item) for item in fields(self)[1:]})


def _left_out(reasons: Mapping[str, str]) -> list[str]:
    """Data sets that share a reason share a sentence."""
    sentences = []
    for reason in dict.fromkeys(reasons.values()):
        first, *others = [title for title in reasons if reasons[title] == reason]
        titles = listed([first, *map(inside_sentence, others)])
        alone = "are" if is_plural(first) else "is"
        sentences.append(f"{titles} {'are each' if others else alone} left out: {reason}.")
    return sentences + library.remedy(reasons)


def _shareable(value: Any, declared: Field[Any]) -> Any:
    if isinstance(value, Row):
        return replace(value, **{name: nan for name in value.columns() if name not in value.shareable()})
    if value is None or declared.metadata.get("private", True):
        return None
    return value[value.columns.intersection(declared.metadata["row"].shareable())]


def size_of_data(question: Question[Any], passes: float = 100) -> Size:
    """For an analysis that holds little besides its data, and goes over them so many times."""
    values = sum(dataset.table.size for dataset in question.datasets)
    return Size(values, values * passes)


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[S, R]):
    name: str
    title: str  # the question that it answers
    settings: type[S]
    result: type[R]
    compute: Callable[[Question[S]], R]
    size: Callable[[Question[S]], Size] = size_of_data  # by which a server caps and queues it
    findings: Callable[[R], list[str]]
    methods: Callable[[R], str]
    default_data: tuple[str, ...] = ("measles",)  # empty if it takes none
    several: bool = False

    def data_for(self, given: Mapping[str, Any]) -> tuple[str, ...]:
        """The names of the data sets that these settings use by default. A country has its own."""
        if "location" not in self.settings.options():
            return self.default_data
        places = self.settings.options()["location"].parse(given.get("location") or ())
        own = own_signals(next(iter(places), ""))
        return own[: None if self.several else len(self.default_data)] or self.default_data

    def ask(
        self, datasets: Datasets, given: Mapping[str, Any], missing: Mapping[str, str] | None = None
    ) -> Question[S]:
        """A question that can be answered. `missing` names the data sets that could not be had, and why."""
        most = MOST_DATASETS if self.several else len(self.default_data)
        if not bool(self.default_data) <= len(datasets) <= most:
            raise InputError(f"The {self.name} analysis takes {f'1 to {most}' if most > 1 else most} data set(s).")
        question = self.draft(datasets, given)
        question.settings.check(question.datasets)
        return replace(question, left_out={**(missing or {}), **question.left_out})

    def draft(self, datasets: Datasets, given: Mapping[str, Any]) -> Question[S]:
        """The question with its data shaped and its defaults filled in, but not yet checked."""
        settings = self.settings.build(given)
        titled = _distinctly_titled(datasets)
        left_out = {dataset.title: reason for dataset in titled if (reason := settings.reason_to_leave_out(dataset))}
        if len(left_out) == len(titled):
            left_out = {}  # the check will say what is wrong
        shaped = [settings.shape(dataset) for dataset in titled if dataset.title not in left_out]
        suggested = {name: value for name, value in settings.suggested(shaped).items() if given.get(name) is None}
        return Question(self, shaped, replace(settings, **suggested), left_out)


def _distinctly_titled(datasets: Datasets) -> Datasets:
    """Tables and legends tell data sets apart by title."""
    titles = [dataset.title for dataset in datasets]
    return [
        replace(dataset, title=f"{dataset.title} ({number + 1})") if titles.count(dataset.title) > 1 else dataset
        for number, dataset in enumerate(datasets)
    ]
