"""Epidemics on networks, in words."""

import numpy as np

from ...data.periods import STEP
from ...inference.eras import SMALLEST_STEP
from ...phrases import listed
from ...simulation.network import RECOVERY
from .. import formats
from .result import NetworkBox, NetworksResult


def findings(result: NetworksResult) -> list[str]:
    sentences = [contrast(result)]
    highest = NetworkBox.of(result.boxes[result.boxes["multiple"] == result.boxes["multiple"].max()])
    scores = [
        f"{formats.box_mean(row, '' if number else 'above chance')} with {row.contacts.lower()} contacts"
        for number, row in enumerate(highest)
    ]
    sentences.append(
        f"At {highest[0].multiple:g} times the epidemic threshold, simulated epidemics scored {listed(scores)}."
    )
    capped = result.boxes[result.boxes["capped"] > 0]
    if len(capped):
        sentences.append(
            f"From {capped['multiple'].min():g} times the threshold, some runs need a transmission probability above "
            "1. It is capped there, and marked so."
        )
    return sentences


def contrast(result: NetworksResult) -> str:
    effects = result.effects
    if np.isnan(effects.low):
        return "Too few runs had a score to compare regular and irregular contacts."
    direction = "more" if effects.difference > 0 else "less"
    if effects.verdict != "unclear":
        claim = f"made these simulated epidemics {direction} predictable"
    elif abs(effects.difference) < SMALLEST_STEP:
        claim = "made little difference to these simulated epidemics"
    else:
        claim = f"may make these simulated epidemics {direction} predictable, but that is uncertain"
    return (
        f"Irregular contacts {claim}: they moved the score by "
        f"{formats.estimate(effects.difference, effects.low, effects.high, 'on average')}, and transmissibility by "
        f"{formats.score(effects.of_transmissibility)}."
    )


def methods(result: NetworksResult) -> str:
    settings = result.settings
    return (
        f"SIR epidemics (recovery {RECOVERY} a step, restarted on extinction) ran for {settings.steps:,} steps on "
        f"simplicial activity-driven networks of {settings.nodes:,} nodes, {settings.runs} for each kind of contact "
        f"and transmissibility. New infections were summed over {settings.step} steps. "
        f"{formats.method_paragraph(settings, STEP)} The two kinds were compared by a paired t test over the "
        "runs, and at each transmissibility by tests adjusted by the Benjamini–Hochberg procedure."
    )
