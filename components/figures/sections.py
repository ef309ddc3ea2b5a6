"""How a result's figures and tables are grouped under words, on its page and in its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ...core.analyses.briefing import words as briefing_words
from ...core.analyses.briefing.result import BriefingResult
from ...core.analyses.compare.result import CompareResult
from ...core.analyses.diseases.result import DiseasesResult
from ...core.analyses.horizon import words as horizon_words
from ...core.analyses.horizon.result import HowFarAheadResult
from ...core.analyses.rolling import words as rolling_words
from ...core.analyses.rolling.result import RollingResult
from ...core.analyses.scenario.result import ScenarioResult
from ...core.analyses.sir.result import OutbreaksResult
from ...core.analyses.study.result import METHODS, StudyResult
from ...core.analyses.study.words import COMMENTS
from .briefing_rows import Board, board
from .figure import source_line
from .study import PAIRS

_YEAR_STEPS = {"‹ A year earlier": -1, "A year later ›": 1}


@dataclass(frozen=True)
class Link:
    label: str
    settings: Mapping[str, str] | None  # None while it leads nowhere
    path: str = ""  # another page, which gets these settings alone


@dataclass(frozen=True)
class Section:
    figures: Sequence[str] = ()
    heading: str = ""
    text: str = ""
    numbers: Sequence[tuple[str, str, str]] = ()  # label, value, remark
    hint: str = ""  # with `links`, on the page only
    links: Sequence[Link] = field(default_factory=list)
    tables: bool = False  # the result's tables follow
    board: Callable[[], Board] | None = None  # the briefing's rows. They stand in for its figure, which is only shared


def through_time(result: RollingResult) -> list[Section]:
    inside = Section(
        ["seasons", "patterns", "grid"],
        "Inside one window",
        rolling_words.inside_heading(result),
        rolling_words.inside_window(result),
        "Click the chart to pick another.",
        _year_steps(result) if result.dataset.period.dated else [],
    )
    return [Section(["rolling"], tables=True), inside]


def _year_steps(result: RollingResult) -> list[Link]:
    period = result.dataset.period
    starts = result.windows["period"].array[: len(result.windows) // len(result.places)]  # every place has the same
    inspected = int(starts.searchsorted(result.inspected.period))
    steps = []
    for label, years in _YEAR_STEPS.items():
        row = inspected + years * period.per_year
        exists = 0 <= row < len(starts)
        steps.append(Link(label, {"at": str(period.last_day(starts[row]).date())} if exists else None))
    return steps


def places(result: CompareResult) -> list[Section]:
    return [Section(["map", "ranks", "size", "periods"], tables=True), Section(["years"])]


def diseases(result: DiseasesResult) -> list[Section]:
    """Its other figures are the paper's, and stand on the study's page."""
    return [Section(["boxes"], tables=True)]


def horizon(result: HowFarAheadResult) -> list[Section]:
    record = ["leads", "stretches", "history", "map"]
    return [
        Section(["model", "model-places", "outlook"]),
        Section(record, "The track record", horizon_words.background(result), tables=True),
    ]


def briefing(result: BriefingResult) -> list[Section]:
    return [Section(["curves"], briefing_words.heading(result), source_line(result), board=partial(board, result))]


def study(result: StudyResult) -> list[Section]:
    pairs = [
        Section([f"{key}-{method}" for method in METHODS], f"{pair.number}: {pair.topic}", COMMENTS[key](result))
        for key, pair in PAIRS.items()
        if f"{pair.panel}-default" in result.panels
    ]
    return [*pairs, Section(tables=True)]


def outbreaks(result: OutbreaksResult) -> list[Section]:
    return [Section(["length", "course", "sizes"])]


def scenario(result: ScenarioResult) -> list[Section]:
    data = {"data": result.settings.name}
    links = [Link("Open it through time", data, "rolling"), Link("Test before and after", data, "vaccine")]
    return [Section(["cases"]), Section(links=links)]
