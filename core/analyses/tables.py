"""Pieces of tables that analyses share."""

import numpy as np

from ..arrays import Floats

FIVE_NUMBERS = "low q25 median q75 high"


def five_numbers(values: Floats) -> dict[str, float]:
    """The parts of a box plot."""
    quantiles = np.quantile(np.sort(values), [0, 0.25, 0.5, 0.75, 1]).tolist()
    return dict(zip(FIVE_NUMBERS.split(), quantiles, strict=True))
