"""From the question to its result."""

from collections.abc import Mapping
from typing import Any

from ...data.published.sources import STUDY
from ...pool import in_stages
from ...size import Size
from ..definition import Analysis, Question, Result
from . import numbers, words
from .result import (
    METHODS,
    Study,
    StudyResult,
    panel_questions,
)


def compute(question: Question[Study]) -> StudyResult:
    panels: dict[str, Result[Any]] = {}
    questions = panel_questions(question)

    def add(name: str) -> None:
        panels[name] = numbers.answer(questions[name])
        if name.endswith("-default") and len(panels) < len(questions):
            question.show_unfinished(_result(question, panels))

    in_stages(add, list(questions))
    return _result(question, panels)


def _result(question: Question[Study], panels: Mapping[str, Result[Any]]) -> StudyResult:
    fluctuations = {
        method: numbers.fluctuations(panels[f"fig1-{method}"]) for method in METHODS if f"fig1-{method}" in panels
    }
    return StudyResult(
        question=question,
        comparison=numbers.comparison(panels, fluctuations),
        fluctuations=fluctuations,
        computed_panels={name: panel.computed for name, panel in panels.items()},
    )


def size(question: Question[Study]) -> Size:
    """One panel is held at a time."""
    sizes = [panel.analysis.size(panel) for panel in panel_questions(question).values()]
    return Size(max(one.held for one in sizes), sum(one.scanned for one in sizes))


STUDY_FIGURES = Analysis(
    name="study",
    title="What does the original study show?",
    settings=Study,
    result=StudyResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=STUDY,
    several=True,
)
