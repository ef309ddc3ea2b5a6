"""Phrases that findings share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import Period
from ..engine.method import Method
from ..phrases import listed
from ..settings import Span


def day(moment: Any) -> str:
    return f"{moment.day} {moment:%b %Y}" if isinstance(moment, pd.Timestamp) else f"position {moment}"


def last_day(dataset: Dataset, period_start: Any) -> str:
    return day(dataset.period.last_day(period_start) if dataset.period.dated else period_start)


def score(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def span(ends: tuple[int, int]) -> str:
    return Span(*ends).text(ends)[0].replace("-", "–")


def subject(dataset: Dataset, places: Sequence[str]) -> str:
    """For example "Measles in Texas"."""
    if len(dataset.places) == 1 or not places:
        return dataset.title
    return f"{dataset.title} in {listed(places) if len(places) <= 4 else f'{len(places):,} places'}"


def method_paragraph(settings: Method, period: Period) -> str:
    gaps = {
        "skip": "Patterns that touched a missing value were not counted",
        "zero": "Missing values inside a series were taken as zero",
        "compare": "Every comparison with a missing value was taken as false",
    }
    ties = {"random": "at random", "order": "by position"}
    select = {
        "entropy": "the lowest entropy, among pairs with more than d! complete patterns and half of those possible",
        "observed": "the lowest entropy relative to the number of patterns observed (Brandmaier’s rule)",
    }
    return (
        f"Predictability was measured as one minus the normalised {'weighted ' * settings.weighted}permutation "
        f"entropy of {'changes in ' * settings.differences}{period.adjective} values, following Scarpino and Petri "
        f"(2019), with pattern length d = {span(settings.d)} and delay τ = {span(settings.tau)}. "
        + (f"Each window took the pair with {select[settings.select]}. " if len(settings.pairs) > 1 else "")
        + f"{gaps[settings.gaps]}, and ties were broken {ties[settings.ties]}. Chance was estimated by repeating the "
        f"analysis on copies in which reported values were shuffled and gaps kept in place (seed {settings.seed})."
    )


def inside_sentence(title: str) -> str:
    """A title without its opening capital, unless that belongs to an abbreviation."""
    return title[0].lower() + title[1:] if title[1:2].islower() else title
