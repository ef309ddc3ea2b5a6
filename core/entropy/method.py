"""How one window is scored."""

from dataclasses import dataclass
from functools import cached_property
from math import factorial
from typing import Any, ClassVar

from ..draws import seed_option
from ..errors import InputError
from ..kinds import Choice, Flag, Span
from ..settings import Settings, option

AS_PUBLISHED: dict[str, Any] = {"gaps": "compare", "ties": "order", "select": "observed", "tau": 1}


@dataclass(frozen=True, kw_only=True)
class Method(Settings):
    reports_selection_score: ClassVar[bool] = False  # in place of the entropy

    d: tuple[int, int] = option(
        (3, 3), Span(2, 7), "Pattern length d", "How many values make one pattern.", carried=True
    )
    tau: tuple[int, int] = option(
        (1, 4),
        Span(1, 26),
        "Delay τ",
        "How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.",
        follows_data=True,
        carried=True,
        reset_by=("period",),
    )
    gaps: str = option(
        "skip",
        Choice({"skip": "Skip them", "zero": "Count as zero", "compare": "As in the study"}),
        "Gaps",
        "What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.",
        carried=True,
    )
    ties: str = option(
        "random",
        Choice({"random": "Break at random", "order": "Earlier is smaller"}),
        "Ties",
        "How to rank equal values. Ranking them by position makes a run of zeros look like growth.",
        carried=True,
    )
    select: str = option(
        "entropy",
        Choice({"entropy": "Lowest entropy", "observed": "As in the study"}),
        "Choice of d and τ",
        "How a window picks its d and τ. The study divides by the number of patterns seen, and sets no minimum count.",
        carried=True,
    )
    weighted: bool = option(
        False, Flag(), "Weight by size", "Let large swings count for more than small wobbles.", carried=True
    )
    differences: bool = option(
        False, Flag(), "Analyse changes", "Use the change from one period to the next, not the value.", carried=True
    )
    seed: int = seed_option()

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Every (d, τ) in range, in the order that settles equal scores."""
        return [(d, tau) for tau in range(self.tau[0], self.tau[1] + 1) for d in range(self.d[0], self.d[1] + 1)]

    @property
    def depends_on_values(self) -> bool:
        """Whether chance depends on more than a window's length and gaps."""
        return self.weighted or self.differences or self.ties == "order"

    @cached_property
    def method_keywords(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Method.options()}

    def at_pair(self, d: int, tau: int) -> "Method":
        return Method.build(self.method_keywords | {"d": d, "tau": tau})

    @property
    def shortest_window(self) -> int:
        d, tau = self.pairs[0]
        return (d - 1) * tau + (factorial(d) + 1 if self.select == "entropy" else 2)

    def check_window(self, window: int) -> None:
        if window < self.shortest_window:
            d, tau = self.pairs[0]
            raise InputError(
                f"A window of {window} is too short for d = {d} and τ = {tau}, which need {self.shortest_window:,}. "
                "Lengthen the window, or lower d or τ."
            )

    @property
    def passes(self) -> int:
        """What scoring a value is worth in plain scans of it."""
        return len(self.pairs) * (4 if self.weighted else 2 if self.select == "observed" else 1)


class SelectionScore(Method):
    """The study's Fig. 3 plots the score that picked d, and not the entropy."""

    reports_selection_score = True
