"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...kinds import Span, Whole
from ...rows import Row
from ...settings import option
from ..definition import Datasets, Result, table_of
from ..selection import Selection


@dataclass(frozen=True, kw_only=True)
class Markov(Selection):
    unused = ("window", "select", "weighted", "keep_partial")

    d: tuple[int, int] = Selection.inherit("d", (4, 4), kind=Span(2, 7, single=True), carried=False)
    tau: tuple[int, int] = Selection.inherit(
        "tau",
        (1, 1),
        kind=Span(1, 26, single=True),
        help="How many periods apart a pattern’s values lie.",
        carried=False,
    )
    chains: int = option(99, Whole(10, 999), "Chains", "How many synthetic series are drawn for each place.")

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return {"tau": super().suggested(datasets)["tau"][0]}

    def check_length(self, datasets: Datasets) -> None:
        """It has no window."""


class Agreement(Row):
    places: int
    within: int  # places that are matched
    difference: float  # the chains' entropy minus the data's, on average
    allowance: float


class Chains(Row):
    """Entropies: the data's, and the mean and 5–95% range of its chains'."""

    location: str
    observed: float
    synthetic: float
    low: float
    high: float
    allowance: float  # the entropy that sampling takes from a series this long, and from its chains a second time
    matched: bool  # the data's lies in the chains' range, with that allowance


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MarkovResult(Result[Markov]):
    places: pd.DataFrame = table_of(Chains)
    agreement: Agreement
