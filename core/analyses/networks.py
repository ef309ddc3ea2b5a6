"""Epidemics on networks with regular and irregular contacts (the study's Fig. 5)."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.periods import STEP
from ..engine import curves
from ..engine.estimates import own_shuffles
from ..engine.method import Method
from ..engine.pool import in_parallel, stage
from ..engine.series import Series, stream_of
from ..errors import InputError
from ..findings import formats
from ..settings import Whole, option
from ..simulation.network import CONTACTS, RECOVERY, Network
from .definition import Analysis, AnalysisSettings, Datasets, Result, Tables
from .summaries import five_numbers, mean

MULTIPLES = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)
_COPIES, _STARTS, _LONGEST = 9, 50, 100


@dataclass(frozen=True, kw_only=True)
class Networks(Method, AnalysisSettings):
    step: int = option(10, Whole(1, 100), "Time step", "Simulation steps summed into one value, for both kinds alike.")
    runs: int = option(20, Whole(3, 200), "Runs", "Networks drawn for each kind and transmissibility.")
    nodes: int = option(1_000, Whole(100, 20_000), "Nodes", "People in the network.")
    steps: int = option(5_000, Whole(100, 50_000), "Steps", "The length of each run.")

    def check(self, datasets: Datasets) -> None:
        if self.steps // self.step < self.shortest_window:
            raise InputError(
                f"Each run gives {self.steps // self.step} values, and these d and τ need {self.shortest_window:,}. "
                "Shorten the time step, run more steps, or lower d or τ."
            )


def compute(datasets: Datasets, settings: Networks) -> Tables:
    plan = list(product(CONTACTS, MULTIPLES, range(settings.runs)))
    with stage(0, 0.8):
        rows, series = zip(*in_parallel(lambda run: _run(*run, settings), plan), strict=True)
    runs = pd.DataFrame(rows)
    if runs["predictability"].isna().all():
        raise InputError("No run had enough infections to form patterns. Run more steps, or lengthen the time step.")
    boxes = [
        {"contacts": own["contacts"].iloc[0], "multiple": own["multiple"].iloc[0], "capped": own["capped"].mean()}
        | five_numbers(own["predictability"].to_numpy())
        | {"chance": own["chance"].mean(), "above_chance": own["above_chance"].median()}
        for _, own in runs.dropna().groupby(["contacts", "multiple"], sort=False)
    ]
    size = settings.steps // settings.step
    lengths, everywhere = np.array(curves.usual_lengths(min(_LONGEST, size))), np.ones(size, bool)
    by_length, examples = {}, {}
    for contacts in CONTACTS:
        own = [one for one, run in zip(series, plan, strict=True) if run[0] == contacts]
        samples = [curves.Sample.draw(one, lengths, _STARTS, everywhere, lengths[-1]) for one in own]
        by_length[contacts] = curves.with_chance(samples, settings)
        for multiple in MULTIPLES:
            cases = _simulate(contacts, multiple, 0, settings)[0]
            examples[contacts, multiple] = pd.DataFrame(
                {"step": settings.step * np.arange(1, size + 1), "cases": cases}
            )
    return {
        "boxes": pd.DataFrame(boxes),
        "runs": runs,
        "curve": pd.concat(by_length, names=["contacts"]).reset_index(level=0),
        "epidemics": pd.concat(examples, names=["contacts", "multiple"]).reset_index(level=[0, 1]),
    }


def _simulate(contacts: str, multiple: float, run: int, settings: Networks) -> tuple[Floats, float]:
    """New infections by time step, and the transmission probability before it is capped at 1."""
    # Both kinds get the same activities, so that they differ in their contacts alone.
    draws = np.random.default_rng(stream_of(settings.seed, f"network {multiple} {run}"))
    network = Network.draw(settings.nodes, CONTACTS[contacts], draws)
    transmission = multiple * network.threshold * RECOVERY
    incidence, _ = network.run(min(transmission, 1.0), settings.steps // settings.step * settings.step, draws)
    return incidence.reshape(-1, settings.step).sum(axis=1, dtype=float), transmission


def _run(contacts: str, multiple: float, run: int, settings: Networks) -> tuple[dict[str, Any], Series]:
    cases, transmission = _simulate(contacts, multiple, run, settings)
    series = Series.prepare(cases, f"{contacts} {multiple} {run}", None, settings)
    observed, copies = own_shuffles(series, np.array([0]), len(cases), settings, _COPIES)
    row = {"contacts": contacts, "multiple": multiple, "transmission": min(transmission, 1), "capped": transmission > 1}
    scores = {"predictability": observed[0], "chance": mean(copies), "above_chance": observed[0] - mean(copies)}
    return row | scores, series


def cost(datasets: Datasets, settings: Networks) -> float:
    scanned = (_COPIES + 3) * settings.steps / settings.step + 2 * _STARTS * _LONGEST
    one = 1e-3 + 1.2e-9 * settings.steps * settings.nodes + settings.scan_cost(scanned, _STARTS * _LONGEST)
    return len(CONTACTS) * len(MULTIPLES) * settings.runs * one


def findings(result: Result[Networks]) -> list[str]:
    above = result.boxes.pivot(index="multiple", columns="contacts", values="above_chance").reindex(
        columns=list(CONTACTS)
    )

    def both(multiple: Any) -> str:
        regular, irregular = map(formats.score, above.loc[multiple])
        return f"{regular} with regular contacts and {irregular} with irregular ones at {multiple:g} times"

    sentences = [
        f"Predictability above chance was {both(above.index[0])} the epidemic threshold, and {both(above.index[-1])}.",
        f"The two kinds differ by at most {(above['Regular'] - above['Irregular']).abs().max():.2f} at any "
        "transmissibility. The study reports a contrast below the threshold; its script sums the regular series over "
        "10 steps and leaves the irregular ones as they are, while here both are treated alike.",
    ]
    if len(capped := result.boxes.query("capped > 0")):
        sentences.append(
            f"From {capped['multiple'].min():g} times the threshold, some runs need a transmission probability above "
            "1. It is capped there, and marked so."
        )
    return sentences


def methods(result: Result[Networks]) -> str:
    settings = result.settings
    return (
        f"SIR epidemics (recovery {RECOVERY} a step, restarted on extinction) ran for {settings.steps:,} steps on "
        f"simplicial activity-driven networks of {settings.nodes:,} nodes, {settings.runs} for each kind of contact "
        f"and transmissibility. New infections were summed over {settings.step} steps. "
        f"{formats.method_paragraph(settings, STEP)}"
    )


NETWORKS = Analysis(
    name="network",
    question="Do irregular contacts make epidemics more predictable?",
    settings=Networks,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    default_data=(),
)
