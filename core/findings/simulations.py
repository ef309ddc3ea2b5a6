"""The simulations, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..data.periods import STEP, WEEK
from ..engine.significance import SIGNIFICANT
from ..phrases import counted, listed
from ..rows import rows_of
from ..simulation.network import RECOVERY
from . import formats

if TYPE_CHECKING:
    from ..analyses.markov import MarkovResult
    from ..analyses.network import NetworksResult
    from ..analyses.scenario import ScenarioResult
    from ..analyses.sir import OutbreaksResult

_NOTABLE_SHARE = 0.01  # of outbreaks


def sir_findings(result: OutbreaksResult) -> list[str]:
    return [_outbreaks_score(result), _outbreaks_against_theory(result)]


def _outbreaks_score(result: OutbreaksResult) -> str:
    best = result.curve.sort_values("above_chance").iloc[-1]
    which = "that did not die out" if result.outcomes.died_out < 1 else "that all died out early"
    top = "was still at its highest" if best["length"] == result.curve["length"].max() else "peaked"
    return (
        f"For simulated outbreaks {which}, the score {top} over the first {WEEK.count(best['length'])}, at "
        f"{formats.score(best['above_chance'])} above chance."
    )


def _outbreaks_against_theory(result: OutbreaksResult) -> str:
    outcomes = result.outcomes
    settings = result.settings
    sentences = [
        f"{outcomes.died_out:.0%} of {settings.runs:,} simulated outbreaks died out early (theory: "
        f"{outcomes.died_out_theory:.0%})."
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


def sir_methods(result: OutbreaksResult) -> str:
    settings = result.settings
    return (
        f"{settings.runs:,} stochastic SIR outbreaks were simulated in {settings.population:,} people with R0 = "
        f"{settings.r0:g}, a mean infectious period of {settings.infectious_days:g} days and "
        f"{settings.reporting:.0%} of cases reported. {formats.method_paragraph(settings, WEEK)}"
    )


def scenario_findings(result: ScenarioResult) -> list[str]:
    settings = result.settings
    cases = result.weekly_cases
    return [
        f"In this simulation, with {settings.coverage:.0%} of births vaccinated from {settings.year}, a region "
        f"averaged {cases.before:,.1f} cases a week before and {cases.after:,.1f} after.",
        "Open it in the other pages to see what a real change looks like. Set the coverage to 0 to see what no "
        "change looks like.",
    ]


def scenario_methods(result: ScenarioResult) -> str:
    settings = result.settings
    return (
        f"Weekly cases were simulated from a stochastic SIR model in {settings.regions} independent regions of "
        f"{settings.population:,} people (R0 = {settings.r0:g}, infectious for {settings.infectious_days:g} days, "
        f"{settings.births:g} births per 1,000, seasonal forcing {settings.seasonality:g}, {settings.imports:g} "
        f"imported cases a year, {settings.reporting:.0%} reported; seed {settings.seed}), with "
        f"{settings.coverage:.0%} of births vaccinated from {settings.year}."
    )


def network_findings(result: NetworksResult) -> list[str]:
    sentences = [network_contrast(result)]
    highest = rows_of(result.boxes[result.boxes["multiple"] == result.boxes["multiple"].max()])
    scores = [
        f"{formats.column_estimate(row, 'above_chance', '' if number else 'above chance')} "
        f"with {row['contacts'].lower()} contacts"
        for number, row in enumerate(highest)
    ]
    sentences.append(
        f"At {highest[0]['multiple']:g} times the epidemic threshold, simulated epidemics scored {listed(scores)}."
    )
    capped = result.boxes[result.boxes["capped"] > 0]
    if len(capped):
        sentences.append(
            f"From {capped['multiple'].min():g} times the threshold, some runs need a transmission probability above "
            "1. It is capped there, and marked so."
        )
    return sentences


def network_contrast(result: NetworksResult) -> str:
    contrasts = result.contrasts.dropna(subset="difference")
    if contrasts.empty:
        return "Too few runs had a score to compare regular and irregular contacts."
    clear = contrasts[contrasts["q_value"] <= SIGNIFICANT]
    if clear.empty:
        return (
            "Irregular contacts made no clear difference to these simulated epidemics at any transmissibility: the "
            f"scores differ by at most {formats.score(contrasts['difference'].abs().max())}."
        )
    largest = clear.iloc[int(clear["difference"].abs().argmax())].to_dict()
    return (
        f"Irregular contacts made these simulated epidemics {'more' if largest['difference'] > 0 else 'less'} "
        f"predictable at {largest['multiple']:g} times the epidemic threshold, by "
        f"{formats.score(abs(largest['difference']))} ({formats.p_text(largest['q_value'])}). The difference was clear "
        f"at {len(clear)} of {len(contrasts)} transmissibilities."
    )


def network_methods(result: NetworksResult) -> str:
    settings = result.settings
    return (
        f"SIR epidemics (recovery {RECOVERY} a step, restarted on extinction) ran for {settings.steps:,} steps on "
        f"simplicial activity-driven networks of {settings.nodes:,} nodes, {settings.runs} for each kind of contact "
        f"and transmissibility. New infections were summed over {settings.step} steps. "
        f"{formats.method_paragraph(settings, STEP)} The two kinds were compared by paired t tests over the runs, "
        "adjusted by the Benjamini–Hochberg procedure."
    )


def markov_findings(result: MarkovResult) -> list[str]:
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
        f"{'above' if agreement.difference > 0 else 'below'} the data.",
        "The study reports chains above the data, and reads that as longer memory or changing dynamics. A chain fitted "
        "to a series’ own transitions tends to repeat its pattern frequencies, so little difference is to be expected.",
    ]


def markov_methods(result: MarkovResult) -> str:
    settings = result.settings
    return (
        f"Transitions between successive complete ordinal patterns (d = {settings.d[0]}, τ = {settings.tau[0]}) were "
        f"counted in each place. From them {settings.chains} Markov chains of the same length were simulated from "
        f"random starts, restarting at a dead end (seed {settings.seed}). A place was matched if its normalised "
        "entropy lay within the chains’ 5–95% range."
    )
