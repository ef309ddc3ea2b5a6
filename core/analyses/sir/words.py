"""Simulated outbreaks, in words."""

import numpy as np

from ...data.periods import WEEK
from ...phrases import counted
from .. import formats
from ..tables import CurvePoint
from .result import OutbreaksResult

_NOTABLE_SHARE = 0.01  # of outbreaks


def findings(result: OutbreaksResult) -> list[str]:
    return [_outbreaks_score(result), _outbreaks_against_theory(result)]


def shown(result: OutbreaksResult) -> str:
    count = result.outcomes.shown
    if count < result.settings.runs:
        return f"the {counted(count, 'simulated outbreak')} that did not die out early"
    return f"all {count:,} simulated outbreaks" + (
        ", most of which died out early" if result.outcomes.died_out > 0.5 else ""
    )


def _outbreaks_score(result: OutbreaksResult) -> str:
    best = CurvePoint.of(result.curve.sort_values("above_chance"))[-1]
    top = "was still at its highest" if best.length == result.curve["length"].max() else "peaked"
    return (
        f"For {shown(result)}, the score {top} over the first {WEEK.count(best.length)}, at "
        f"{formats.score(best.above_chance)} above chance."
    )


def _outbreaks_against_theory(result: OutbreaksResult) -> str:
    outcomes = result.outcomes
    settings = result.settings
    sentences = [
        f"{outcomes.died_out * settings.runs:,.0f} of {settings.runs:,} simulated outbreaks died out early "
        f"(theory: {outcomes.died_out_theory * settings.runs:,.0f})."
    ]
    if not np.isnan(outcomes.final_share):
        sentences.append(
            f"Those that ran their course infected {outcomes.final_share:.0%} of the population (theory: "
            f"{outcomes.final_share_theory:.0%})."
        )
    if outcomes.still_running >= _NOTABLE_SHARE:
        sentences.append(
            f"{outcomes.still_running:.0%} were still going after {settings.weeks} weeks: follow them for longer."
        )
    return " ".join(sentences)


def methods(result: OutbreaksResult) -> str:
    settings = result.settings
    return (
        f"{settings.runs:,} stochastic SIR outbreaks were simulated in {settings.population:,} people with R0 = "
        f"{settings.r0:g}, a mean infectious period of {settings.infectious_days:g} days and "
        f"{settings.reporting:.0%} of cases reported. {formats.method_paragraph(settings, WEEK)}"
    )
