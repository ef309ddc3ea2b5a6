"""Does a Markov chain on the patterns give the same entropy as the data (the study's Supp. Fig. 6)?"""

from dataclasses import dataclass
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..engine.estimates import normalised_entropy
from ..engine.pool import in_parallel
from ..errors import InputError
from ..phrases import counted
from ..settings import Whole, option
from ..simulation.markov import chain_histograms
from .definition import Analysis, Datasets, Result, Tables
from .selection import Selection


@dataclass(frozen=True, kw_only=True)
class Surrogates(Selection):
    unused = ("window", "select", "weighted")

    d: tuple[int, int] = Selection.inherit("d", (4, 4))
    chains: int = option(99, Whole(10, 999), "Chains", "Synthetic series for each place.")

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return {"tau": super().suggested(datasets)["tau"][:1] * 2}

    def check_length(self, datasets: Datasets) -> None:
        if len(self.pairs) > 1:
            raise InputError("A Markov chain needs one d and one τ. Narrow both ranges to a single value.")


def compute(datasets: Datasets, settings: Surrogates) -> Tables:
    dataset = datasets[0]
    places = settings.places(dataset)
    rows = [row for row in in_parallel(lambda place: _place(dataset, place, settings), places) if row]
    if not rows:
        raise settings.no_estimate(dataset, places)
    return {"places": pd.DataFrame(rows)}


def _place(dataset: Dataset, place: str, settings: Surrogates) -> dict[str, Any] | None:
    series, (d, tau) = settings.series(dataset, place), settings.pairs[0]
    inside = series.first + np.flatnonzero(settings.in_range(dataset)[series.first : series.end])
    codes = series.patterns(d, tau, settings)[0][inside[: -(d - 1) * tau]]
    counts = np.bincount(codes, minlength=factorial(d) + 1)[:-1].astype(float)
    if counts.sum() <= factorial(d) or not np.fmax.reduce(series.values[inside]) > np.fmin.reduce(
        series.values[inside]
    ):
        return None
    chains = chain_histograms(codes, factorial(d), settings.chains, series.draws("markov"))
    synthetic = [normalised_entropy(chain, d) for chain in chains]
    row = {"location": place, "observed": normalised_entropy(counts, d), "synthetic": np.mean(synthetic)}
    return row | dict(zip(["low", "high"], np.quantile(synthetic, [0.05, 0.95]), strict=True))


def cost(datasets: Datasets, settings: Surrogates) -> float:
    size, places = datasets[0].table.shape
    return places * (3e-4 + settings.chains * (1.5e-8 * size + 1e-8 * factorial(settings.d[0]) + 2e-6))


def findings(result: Result[Surrogates]) -> list[str]:
    places = result.places
    difference = (places["synthetic"] - places["observed"]).mean()
    return [
        f"The chains’ entropy is {abs(difference):.3f} {'above' if difference > 0 else 'below'} the data’s on average. "
        f"The data lie within the chains’ 5–95% range in "
        f"{places['observed'].between(places['low'], places['high']).sum():,} of {counted(len(places), 'place')}.",
        "The study reports chains above the data, and reads that as longer memory or changing dynamics. A chain fitted "
        "to a series’ own transitions tends to repeat its pattern frequencies, so little difference is to be expected.",
    ]


def methods(result: Result[Surrogates]) -> str:
    settings = result.settings
    return (
        f"Transitions between successive complete ordinal patterns (d = {settings.d[0]}, τ = {settings.tau[0]}) were "
        f"counted in each place. From them {settings.chains} Markov chains of the same length were simulated from "
        f"random starts, restarting at a dead end (seed {settings.seed}), and their normalised entropy compared with "
        "the data’s."
    )


SURROGATES = Analysis(
    name="markov",
    question="Could a memoryless chain of patterns explain the data?",
    settings=Surrogates,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
)
