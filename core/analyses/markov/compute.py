"""From the question to its result."""

from math import factorial

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...entropy.measuring import normalised_entropy
from ...entropy.panel import Panel, within_reports
from ...pool import in_parallel
from ...simulation.markov import chain_histograms
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from . import words
from .result import Agreement, Markov, MarkovResult


def compute(question: Question[Markov]) -> MarkovResult:
    dataset = question.dataset
    settings = question.settings
    places = settings.places(dataset)
    panel = settings.panel(dataset, places)
    inside = within_reports(panel.values) & settings.in_range(dataset)
    found = in_parallel(lambda row: _place(panel, row, np.flatnonzero(inside[row]), settings), range(len(places)))
    table = pd.DataFrame([{"location": place, **row} for place, row in zip(places, found, strict=True) if row])
    if table.empty:
        raise settings.no_estimate(dataset, places)
    agreement = Agreement(
        places=len(table),
        within=int(table["matched"].sum()),
        difference=(table["synthetic"] - table["observed"]).mean(),
        allowance=table["allowance"].mean(),
    )
    return MarkovResult(question=question, places=table, agreement=agreement)


def _place(panel: Panel, row: int, positions: Ints, settings: Markov) -> dict[str, float] | None:
    d, tau = settings.pairs[0]
    codes = panel.patterns(row)[0][positions[: -(d - 1) * tau]]
    counts = np.bincount(codes, minlength=factorial(d) + 1)[:-1].astype(float)
    if counts.sum() <= factorial(d):
        return None
    values = panel.values[row, positions]
    if not np.fmax.reduce(values) > np.fmin.reduce(values):
        return None
    chains = chain_histograms(codes, factorial(d), settings.chains, panel.draws(row, "markov"))
    synthetic = [normalised_entropy(chain, d) for chain in chains]
    low, high = np.quantile(synthetic, [0.05, 0.95])
    observed = normalised_entropy(counts, d)
    # Miller and Madow's estimate of what sampling takes. The chains lose it twice: once in the fit, once in their run.
    allowance = (np.count_nonzero(counts) - 1) / (2 * counts.sum() * np.log(factorial(d)))
    return {
        "observed": observed,
        "synthetic": float(np.mean(synthetic)),
        "low": low,
        "high": high,
        "allowance": allowance,
        "matched": low <= observed <= high + allowance,
    }


def size(question: Question[Markov]) -> Size:
    chains = question.settings.chains
    data = size_of_data(question, 2 * chains)
    counts = chains * factorial(question.settings.d[0])
    return Size(data.held + counts, data.scanned + counts * len(question.dataset.places))


MARKOV = Analysis(
    name="markov",
    title="Could a memoryless chain of patterns explain the data?",
    settings=Markov,
    result=MarkovResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
)
