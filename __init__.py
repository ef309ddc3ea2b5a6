"""How predictable is an infectious disease, where and when?

Every analysis takes a list, an array, a Series, a DataFrame (one column a place) or a data set's name, and the
settings of its page as keywords. Unusable data or settings raise `InputError`, a ValueError that says what to change.
"""

from .components.api import (
    analyse,
    briefing,
    by_length,
    compare,
    figure,
    figure_table,
    forecast_check,
    horizon,
    js_divergence,
    load,
    markov_surrogates,
    outlook,
    permutation_entropy,
    read,
    read_signals,
    rolling,
    simulate_network,
    simulate_sir,
    simulate_vaccination,
    vaccine_shift,
)
from .core.analyses.definition import Result
from .core.errors import InputError

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Result",
    "analyse",
    "briefing",
    "by_length",
    "compare",
    "figure",
    "figure_table",
    "forecast_check",
    "horizon",
    "js_divergence",
    "load",
    "markov_surrogates",
    "outlook",
    "permutation_entropy",
    "read",
    "read_signals",
    "rolling",
    "simulate_network",
    "simulate_sir",
    "simulate_vaccination",
    "vaccine_shift",
]
