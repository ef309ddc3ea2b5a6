"""Single SIR outbreaks: their course, their size against theory, and their predictability by length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.periods import WEEK
from ..engine import curves
from ..engine.method import Method
from ..engine.pool import stage
from ..errors import InputError
from ..findings import formats
from ..settings import Whole, option
from ..simulation import sir
from .definition import Analysis, AnalysisSettings, Datasets, Result, Tables
from .summaries import mean

_SIZE_BINS = 50


@dataclass(frozen=True, kw_only=True)
class Outbreaks(Method, sir.Disease, AnalysisSettings):
    first_cases: int = option(2, Whole(1, 100), "First cases", "Infectious people on the first day.")
    runs: int = option(2_000, Whole(10, 50_000), "Outbreaks", "How many to simulate.")
    weeks: int = option(52, Whole(10, 260), "Weeks", "How long each is followed.")

    def check(self, datasets: Datasets) -> None:
        self.check_window(self.weeks)


def compute(datasets: Datasets, settings: Outbreaks) -> Tables:
    with stage(0, 0.5):
        cases, sizes = sir.outbreaks(settings, settings.first_cases, settings.runs, settings.weeks, settings.seed)
    shares, expected = sizes / settings.population, sir.final_share(settings.r0)
    # Between the few cases of an early end and the final size lies almost nothing.
    large = (sizes > settings.first_cases + np.sqrt(settings.population)) & (expected > 0)
    shown = cases[large] if large.any() else cases
    with stage(0.5, 1):
        curve = curves.of_outbreaks(shown, np.array(curves.usual_lengths(settings.weeks)), settings)
    if curve.empty:
        raise InputError("No outbreak had enough reported cases to form patterns. Raise R0 or the share reported.")
    course = dict(zip(["q25", "median", "q75"], np.quantile(shown, [0.25, 0.5, 0.75], axis=0), strict=True))
    counts, edges = np.histogram(shares, _SIZE_BINS, (0, 1))
    theory = {"died_out": 1 - large.mean(), "died_out_theory": sir.extinction_chance(settings.r0, settings.first_cases)}
    theory |= {"final_share": mean(shares[large]), "final_share_theory": expected}
    return {
        "curve": curve,
        "course": pd.DataFrame({"week": np.arange(1, settings.weeks + 1), **course, "example": shown[0]}),
        "sizes": pd.DataFrame({"share_infected": (edges[:-1] + edges[1:]) / 2, "outbreaks": counts}),
        "theory": pd.DataFrame([theory | {"still_running": (shown[:, -1] > 0).mean()}]),
    }


def cost(datasets: Datasets, settings: Outbreaks) -> float:
    return settings.runs * settings.weeks * 1e-6 + 2 * settings.scan_cost(*[settings.runs * settings.weeks] * 2)


def findings(result: Result[Outbreaks]) -> list[str]:
    theory, best = result.theory.iloc[0], result.curve.sort_values("above_chance").iloc[-1]
    sizes = f"{theory['died_out']:.0%} of {result.settings.runs:,} outbreaks died out early"
    sizes += f" (theory: {theory['died_out_theory']:.0%})"
    if theory["died_out"] < 1:
        sizes += f", and the rest infected {theory['final_share']:.0%} (theory: {theory['final_share_theory']:.0%})"
    sentences = [
        f"{sizes}.",
        f"{'Those that took off' if theory['died_out'] < 1 else 'They'} scored highest over their first "
        f"{WEEK.count(best['length'])}, at {formats.score(best['above_chance'])} above chance.",
    ]
    if theory["still_running"] > 0.1:
        sentences.append(f"{theory['still_running']:.0%} had not ended yet: follow them for more weeks.")
    return sentences


def methods(result: Result[Outbreaks]) -> str:
    settings = result.settings
    return (
        f"{settings.runs:,} stochastic SIR outbreaks were simulated in {settings.population:,} people with R0 = "
        f"{settings.r0:g}, a mean infectious period of {settings.infectious_days:g} days and "
        f"{settings.reporting:.0%} of cases reported. {formats.method_paragraph(settings, WEEK)}"
    )


OUTBREAKS = Analysis(
    name="sir",
    question="How predictable is one textbook outbreak?",
    settings=Outbreaks,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    default_data=(),
)
