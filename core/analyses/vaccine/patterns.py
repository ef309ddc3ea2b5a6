"""The shapes that the years trace, before against after (the study's Fig. 4b)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...entropy import separation
from ...entropy.scoring import score
from ...entropy.yearly import Yearly
from ...inference.eras import FEWEST_YEARS
from ..tables import five_numbers
from .result import Sides, Vaccine

_COMPARISONS = ["pre-pre", "pre-post", "post-post"]


class Patterns(NamedTuple):
    d: int
    tau: int
    present: Bools  # by place and year
    divergence: Floats
    separation: separation.Separation


def compare_patterns(yearly: Yearly, split: Sides, tested: Bools, to_test: Bools, settings: Vaccine) -> Patterns:
    """Compare the years' patterns. That needs one pair for all, so the most often chosen is taken."""
    scores = yearly.scores
    d, tau = settings.pairs[np.bincount(scores.found.pair[yearly.counted]).argmax()]
    at_pair = replace(yearly, scores=score(replace(scores.panel.at_pair(d, tau), tie_breaks=1), scores.windows, 0))
    present = ~np.isnan(at_pair.by_year(at_pair.scores.predictability)) & (split.before | split.after) & tested[:, None]
    divergences = separation.between_years(at_pair, present)
    enough = np.minimum(*(present[:, era].sum(axis=1) for era in split)) >= FEWEST_YEARS
    testable = present & (enough & to_test)[:, None]
    between_eras = separation.separation(divergences.levelled, testable, *split, settings.seed, settings.shuffles)
    return Patterns(d, tau, present, divergences.plain, between_eras)


def pair_table(dataset: Dataset, patterns: Patterns, first_years: np.ndarray, split: Sides) -> pd.DataFrame:
    place, first, second = np.nonzero(np.triu(patterns.present[:, :, None] & patterns.present[:, None, :], 1))
    years_after = split.after[first].astype(np.int8) + split.after[second]
    columns = {
        "location": pd.Categorical.from_codes(place, pd.Index(dataset.places)),
        "comparison": pd.Categorical.from_codes(years_after, pd.Index(_COMPARISONS)),
        "js": patterns.divergence[place, first, second],
        "first_year": first_years[first].astype(np.int16),
        "second_year": first_years[second].astype(np.int16),
    }
    return pd.DataFrame(columns)


def boxes(pairs: pd.DataFrame) -> pd.DataFrame:
    grouped = pairs.groupby("comparison", observed=True)["js"]
    # Only the study's figure fills in what shuffled data give.
    return pd.DataFrame([{"comparison": name, **five_numbers(js.to_numpy()), "chance": np.nan} for name, js in grouped])
