"""From the question to its result."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.periods import STEP
from ...draws import draws_for
from ...entropy import curves, windows
from ...entropy.panel import Panel
from ...entropy.scoring import score
from ...entropy.windows import Years
from ...errors import InputError
from ...inference.eras import SMALLEST_STEP
from ...inference.estimates import compare_paired, mean_of, summarise
from ...inference.significance import adjusted, verdict
from ...inference.verdicts import Verdict
from ...pool import in_parallel, stage
from ...simulation.network import CONTACTS, RECOVERY, Network
from ...size import Size
from ..definition import Analysis, Question
from ..tables import five_numbers
from . import words
from .result import Effects, Networks, NetworksResult

MULTIPLES = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)
_COPIES = 19
_STARTS = 50
_LONGEST = 100


def compute(question: Question[Networks]) -> NetworksResult:
    settings = question.settings
    plan = list(product(CONTACTS, MULTIPLES, range(settings.runs)))
    with stage(0, 0.9):
        simulated = in_parallel(lambda run: _simulate(*run, settings), plan)
    cases = np.array([cases for cases, _ in simulated])
    transmission = np.array([transmission for _, transmission in simulated])
    panel = Panel.prepare(cases, [" ".join(map(str, run)) for run in plan], None, settings).for_mean_of(settings.runs)
    scores = score(panel, windows.whole(settings.size), _COPIES)
    if not scores.known.any():
        raise InputError("No run had enough infections to form patterns. Run more steps, or lengthen the time step.")
    runs = pd.DataFrame([run[:2] for run in plan], columns=["contacts", "multiple"]).assign(
        transmission=np.minimum(transmission, 1),
        capped=transmission > 1,
        predictability=scores.predictability[:, 0],
        chance=scores.chance[:, 0],
        above_chance=scores.above_chance[:, 0],
    )
    by_kind = {kind: _by_length(panel.take((runs["contacts"] == kind).to_numpy()), settings) for kind in CONTACTS}
    steps = settings.step * np.arange(1, settings.size + 1)
    examples = {
        (contacts, multiple): pd.DataFrame({"step": steps, "cases": cases[row]})
        for row, (contacts, multiple, run) in enumerate(plan)
        if run == 0
    }
    above = scores.above_chance.reshape(len(CONTACTS), len(MULTIPLES), -1)
    return NetworksResult(
        question=question,
        boxes=pd.DataFrame([_box(alike) for _, alike in runs.dropna().groupby(["contacts", "multiple"], sort=False)]),
        runs=runs,
        contrasts=_contrasts(above),
        effects=_effects(above),
        curve=pd.concat(by_kind, names=["contacts"]).reset_index(level=0).reset_index(drop=True),
        epidemics=pd.concat(examples, names=["contacts", "multiple"]).reset_index(level=[0, 1]).reset_index(drop=True),
    )


def _simulate(contacts: str, multiple: float, run: int, settings: Networks) -> tuple[Floats, float]:
    """New infections by time step, and the transmission probability before it is capped at 1."""
    # Both kinds get the same activities, so that they differ in their contacts alone.
    draws = draws_for(settings.seed, f"network {multiple} {run}")
    network = Network.draw(settings.nodes, CONTACTS[contacts], draws)
    transmission = multiple * network.threshold * RECOVERY
    incidence, _ = network.run(min(transmission, 1.0), settings.size * settings.step, draws)
    return incidence.reshape(-1, settings.step).sum(axis=1, dtype=float), transmission


def _box(runs: pd.DataFrame) -> dict[str, Any]:
    above = summarise(runs["above_chance"].to_numpy())
    return {
        "contacts": runs["contacts"].iloc[0],
        "multiple": runs["multiple"].iloc[0],
        "capped": runs["capped"].mean(),
        **five_numbers(runs["predictability"].to_numpy()),
        "chance": runs["chance"].mean(),
        **{name: float(value) for name, value in above.columns("above_chance").items()},
    }


def _contrasts(above: Floats) -> pd.DataFrame:
    regular, irregular = above
    table = pd.DataFrame(list(map(compare_paired, irregular, regular)))
    table.insert(0, "multiple", MULTIPLES)
    table["q_value"] = adjusted(table["p_value"].to_numpy())
    return table.assign(verdict=list(map(_verdict, table["difference"], table["q_value"])))


def _effects(above: Floats) -> Effects:
    regular, irregular = above
    overall = compare_paired(irregular.ravel(), regular.ravel())
    by_multiple = mean_of(np.hstack([regular, irregular]), axis=1)
    return Effects(
        difference=overall.difference,
        low=overall.difference - overall.margin,
        high=overall.difference + overall.margin,
        p_value=overall.p_value,
        verdict=_verdict(overall.difference, overall.p_value),
        of_transmissibility=float(np.nanmax(by_multiple) - np.nanmin(by_multiple)),
    )


def _verdict(difference: float, p_value: float) -> Verdict:
    """Enough runs make any difference clear, however little it matters."""
    return verdict(difference, p_value) if abs(difference) >= SMALLEST_STEP else "unclear"


def _by_length(panel: Panel, settings: Networks) -> pd.DataFrame:
    lengths = np.array(curves.usual_lengths(min(_LONGEST, settings.size)))
    everywhere = np.ones(settings.size, bool)
    years = Years(np.arange(settings.size) // STEP.per_year, STEP.per_year)
    sample = curves.Sample.draw(panel, years, everywhere, lengths, _STARTS, lengths[-1])
    return curves.curve(sample)


def size(question: Question[Networks]) -> Size:
    settings = question.settings
    runs = len(CONTACTS) * len(MULTIPLES) * settings.runs
    scored = (_COPIES + 3) * settings.size + 2 * _STARTS * _LONGEST
    one_run = settings.steps * settings.nodes / 8 + scored * settings.passes
    return Size(runs * (3 * settings.size + _STARTS * _LONGEST / 4), runs * one_run)


NETWORK = Analysis(
    name="network",
    title="Do irregular contacts make epidemics more predictable?",
    settings=Networks,
    result=NetworksResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    default_data=(),
)
