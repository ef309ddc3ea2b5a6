"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...entropy.method import Method
from ...errors import InputError
from ...inference.verdicts import Verdict
from ...kinds import Whole
from ...rows import Row
from ...settings import option
from ..definition import AnalysisSettings, Datasets, Result, table_of
from ..tables import BoxWithMean, CurvePoint, Scored


@dataclass(frozen=True, kw_only=True)
class Networks(Method, AnalysisSettings):
    step: int = option(10, Whole(1, 100), "Time step", "Simulation steps summed into one value, for both kinds alike.")
    runs: int = option(20, Whole(3, 200), "Runs", "Networks drawn for each kind of contact and transmissibility.")
    nodes: int = option(1_000, Whole(100, 20_000), "Nodes", "People in the network.")
    steps: int = option(5_000, Whole(100, 50_000), "Steps", "The length of each run, in simulation steps.")

    @property
    def size(self) -> int:
        """The values that a run gives."""
        return self.steps // self.step

    def check(self, datasets: Datasets) -> None:
        if self.size < self.shortest_window:
            raise InputError(
                f"Each run gives {self.size} values, and these d and τ need {self.shortest_window:,}. "
                "Shorten the time step, run more steps, or lower d or τ."
            )


class Kind(Row):
    contacts: str
    multiple: float  # of the epidemic threshold


class NetworkBox(BoxWithMean, Kind):
    capped: float


class Run(Scored, Kind):
    transmission: float
    capped: bool


class Contrast(Row):
    """Irregular minus regular."""

    multiple: float
    difference: float
    p_value: float
    margin: float
    q_value: float
    verdict: Verdict


class Effects(Row):
    """Irregular minus regular over all transmissibilities, beside how far transmissibility moves the score."""

    difference: float
    low: float
    high: float
    p_value: float
    verdict: Verdict
    of_transmissibility: float


class NetworkCurvePoint(CurvePoint):
    contacts: str


class Incidence(Kind):
    step: int
    cases: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NetworksResult(Result[Networks]):
    boxes: pd.DataFrame = table_of(NetworkBox)
    runs: pd.DataFrame = table_of(Run)
    contrasts: pd.DataFrame = table_of(Contrast)
    effects: Effects
    curve: pd.DataFrame = table_of(NetworkCurvePoint)
    epidemics: pd.DataFrame = table_of(Incidence)
