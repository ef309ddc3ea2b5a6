"""The idea, in one worked picture."""

from collections.abc import Iterator

from ..components.figures.worked_example import worked_example
from ..components.server.live import Screen
from ..core.analyses.formats import score
from ..core.settings import Query
from .page import Page


def _results(query: Query, screen: Screen) -> Iterator[str]:
    example = worked_example()
    yield from screen.html("how.html", example=example, score=score)
    yield from screen.plot("example", example.plot)


PAGE = Page(
    path="how",
    label="Learn",
    tabs=("How it works",),
    title="How is predictability measured?",
    intro="With permutation entropy: the fewer shapes a curve repeats, the more predictable it is.",
    results=_results,
)
