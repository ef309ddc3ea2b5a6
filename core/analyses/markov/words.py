"""Markov chains against the data, in words."""

from ...phrases import counted
from .. import formats
from .result import MarkovResult


def findings(result: MarkovResult) -> list[str]:
    agreement = result.agreement
    disease = formats.inside_sentence(result.dataset.title)
    if agreement.places == 1:
        who = formats.inside_sentence(formats.subject(result.dataset, result.places["location"].tolist()))
        verdict = f"A memoryless chain {'gives' if agreement.within else 'does not give'} the entropy of {who}."
    else:
        verdict = (
            f"A memoryless chain gives the entropy of {disease} in {agreement.within:,} of "
            f"{counted(agreement.places, 'place')}."
        )
    return [
        f"{verdict} On average the chains lie {abs(agreement.difference):.3f} "
        f"{'above' if agreement.difference > 0 else 'below'} the data, where sampling alone would put them "
        f"{agreement.allowance:.3f} below.",
        "The study reports chains above the data, and reads that as longer memory or changing dynamics. A chain fitted "
        "to a series’ own transitions tends to repeat its pattern frequencies, so little difference is to be expected.",
    ]


def methods(result: MarkovResult) -> str:
    settings = result.settings
    return (
        f"Transitions between successive complete ordinal patterns (d = {settings.d[0]}, τ = {settings.tau[0]}) were "
        f"counted in each place. From them {settings.chains} Markov chains of the same length were simulated from "
        f"random starts, restarting at a dead end (seed {settings.seed}). A place was matched if its normalised "
        "entropy lay within the chains’ 5–95% range, raised at the top by the Miller–Madow bias, which "
        "fitted chains suffer twice."
    )
