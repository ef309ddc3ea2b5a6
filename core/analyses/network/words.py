"""Epidemics on networks, in words."""

from ...data.periods import STEP
from ...phrases import listed
from ...simulation.network import RECOVERY
from .. import formats
from .result import Contrast, NetworkBox, NetworksResult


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
    contrasts = result.contrasts.dropna(subset="difference")
    if contrasts.empty:
        return "Too few runs had a score to compare regular and irregular contacts."
    clear = contrasts[contrasts["verdict"] != "unclear"]
    if clear.empty:
        return (
            "Irregular contacts made no clear difference to these simulated epidemics at any transmissibility: the "
            f"scores differ by at most {formats.score(contrasts['difference'].abs().max())}."
        )
    largest = max(Contrast.of(clear), key=lambda row: abs(row.difference))
    return (
        f"Irregular contacts made these simulated epidemics {'more' if largest.difference > 0 else 'less'} "
        f"predictable at {largest.multiple:g} times the epidemic threshold, by "
        f"{formats.score(abs(largest.difference))} ({formats.p_text(largest.q_value)}). The difference was clear "
        f"at {len(clear)} of {len(contrasts)} transmissibilities."
    )


def methods(result: NetworksResult) -> str:
    settings = result.settings
    return (
        f"SIR epidemics (recovery {RECOVERY} a step, restarted on extinction) ran for {settings.steps:,} steps on "
        f"simplicial activity-driven networks of {settings.nodes:,} nodes, {settings.runs} for each kind of contact "
        f"and transmissibility. New infections were summed over {settings.step} steps. "
        f"{formats.method_paragraph(settings, STEP)} The two kinds were compared by paired t tests over the runs, "
        "adjusted by the Benjamini–Hochberg procedure."
    )
