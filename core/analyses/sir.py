"""Single SIR outbreaks: their course, their size against theory, and their predictability by length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..engine import curves
from ..engine.method import Method
from ..engine.pool import stage
from ..engine.summary import mean_of
from ..errors import InputError
from ..findings import simulations as words
from ..kinds import Whole
from ..settings import option
from ..simulation import sir
from . import footprint
from .definition import Analysis, AnalysisSettings, Datasets, Question, Result, named

_SIZE_BINS = 50


@dataclass(frozen=True, kw_only=True)
class Outbreaks(Method, sir.Disease, AnalysisSettings):
    first_cases: int = option(2, Whole(1, 100), "First cases", "Infectious people on the first day.")
    runs: int = option(2_000, Whole(10, 50_000), "Outbreaks", "How many outbreaks to simulate.")
    weeks: int = option(52, Whole(10, 260), "Weeks", "How many weeks each outbreak is followed for.")

    def check(self, datasets: Datasets) -> None:
        self.check_window(self.weeks)


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """Shares of the outbreaks, beside theory. One that still has infectious people has neither died out nor ended."""

    died_out: float
    died_out_theory: float
    final_share: float  # of the population, in the large outbreaks that have ended; NaN unless most have
    final_share_theory: float
    still_running: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutbreaksResult(Result[Outbreaks]):
    curve: pd.DataFrame
    course: pd.DataFrame
    sizes: pd.DataFrame
    outcomes: Outcomes = named("theory")

    @property
    def theory(self) -> pd.DataFrame:
        """`outcomes`, as a table of one row."""
        return self.table("theory")


def compute(question: Question[Outbreaks]) -> OutbreaksResult:
    settings = question.settings
    with stage(0, 0.5):
        cases, sizes, running = sir.outbreaks(
            settings, settings.first_cases, settings.runs, settings.weeks, settings.seed
        )
    shares = sizes / settings.population
    expected = sir.final_share(settings.r0)
    # Between the few cases of an early end and the final size lies almost nothing.
    large = (sizes > settings.first_cases + np.sqrt(settings.population)) & (expected > 0)
    died_out = ~large & ~running
    ended = large & ~running
    shown = cases if died_out.all() else cases[~died_out]
    with stage(0.5, 1):
        curve = curves.of_outbreaks(shown, np.array(curves.usual_lengths(settings.weeks)), settings)
    if curve.empty:
        raise InputError("No outbreak had enough reported cases to form patterns. Raise R0 or the share reported.")
    q25, median, q75 = np.quantile(shown, [0.25, 0.5, 0.75], axis=0)
    course = {"week": np.arange(1, settings.weeks + 1), "q25": q25, "median": median, "q75": q75, "example": shown[0]}
    counts, edges = np.histogram(shares, _SIZE_BINS, (0, 1))
    outcomes = Outcomes(
        died_out=died_out.mean(),
        died_out_theory=sir.extinction_chance(settings.r0, settings.first_cases),
        final_share=float(mean_of(shares[ended])) if ended.sum() >= running.sum() else np.nan,
        final_share_theory=expected,
        still_running=running.mean(),
    )
    return OutbreaksResult(
        question=question,
        curve=curve,
        course=pd.DataFrame(course),
        sizes=pd.DataFrame({"share_infected": (edges[:-1] + edges[1:]) / 2, "outbreaks": counts}),
        outcomes=outcomes,
    )


def cost(question: Question[Outbreaks]) -> float:
    settings = question.settings
    weeks = settings.runs * settings.weeks
    return weeks * 1e-6 + 2 * settings.scan_cost(weeks, weeks)


def memory(question: Question[Outbreaks]) -> float:
    settings = question.settings
    lengths = len(curves.usual_lengths(settings.weeks))
    # All outbreaks are one series, whose windows are copied at once.
    curve = 1.6 * footprint.of_curve(1, settings.runs, lengths, settings.weeks, 0)
    return 42 * settings.runs * settings.weeks + curve


SIR = Analysis(
    name="sir",
    title="How predictable is one textbook outbreak?",
    settings=Outbreaks,
    result=OutbreaksResult,
    compute=compute,
    cost=cost,
    memory=memory,
    findings=words.sir_findings,
    methods=words.sir_methods,
    default_data=(),
)
