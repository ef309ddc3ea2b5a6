"""From the question to its result."""

import numpy as np
import pandas as pd

from ...entropy import curves
from ...errors import InputError
from ...inference.estimates import mean_of
from ...pool import stage
from ...simulation import sir
from ...size import Size
from ..definition import Analysis, Question
from . import words
from .result import Outbreaks, OutbreaksResult, Outcomes

_SIZE_BINS = 50
_TAKING_OFF = 0.05  # of the outbreaks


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
    # A few lucky chains of infection are no epidemic, and must not stand for the rest.
    shown = cases[~died_out] if expected > 0 and (~died_out).mean() >= _TAKING_OFF else cases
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
        shown=len(shown),
    )
    return OutbreaksResult(
        question=question,
        curve=curve,
        course=pd.DataFrame(course),
        sizes=pd.DataFrame({"share_infected": (edges[:-1] + edges[1:]) / 2, "outbreaks": counts}),
        outcomes=outcomes,
    )


def size(question: Question[Outbreaks]) -> Size:
    settings = question.settings
    weeks = settings.runs * settings.weeks
    return Size(1.6 * weeks + 40 * settings.runs, weeks * (100 + 3 * settings.passes))


SIR = Analysis(
    name="sir",
    title="How predictable is one textbook outbreak?",
    settings=Outbreaks,
    result=OutbreaksResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=(),
)
