"""The tables that score other people's forecasts."""

import pandas as pd

from ...rows import Row

HARD = 2  # a typical miss above this, by every model, is put down to the data


class _Scored(Row):
    model_id: str
    wis: float
    log_wis: float
    relative_wis: float  # over that of the baseline, on the forecasts and quantiles that both gave
    coverage_50: float
    coverage_95: float
    too_narrow: bool  # the 95% range held clearly less often than that
    simple_log_wis: float  # the outlook's, on the same forecasts and quantiles
    against_outlook: float  # `log_wis` over that, which the verdict is about


class _Overall(Row):
    model: str
    first_period: pd.Timestamp
    last_period: pd.Timestamp
    forecasts: int
    left_out: int
    relative_error: float  # its median's mean error over that of the outlook
    p_value: float  # NaN with too few dates
    verdict: str  # better, worse or unclear


class ModelVerdict(_Scored, _Overall):
    """A model's forecasts over all places and leads."""

    relative_to: str  # the baseline
    median_only: float  # the share of its forecasts
    revised: float  # the share for which the outlook saw revised data
    lead_is_horizon: bool  # otherwise the period that holds a forecast's date is lead 1


class _Part(_Scored):
    best_miss: float  # the lowest typical miss of any model
    hard: bool


class _LeadMisses(Row):
    lead: int
    model: float  # these three are typical misses
    simple: float
    last_value: float
    model_error: float
    simple_error: float
    last_value_error: float
    forecasts: int


class ModelLead(_Part, _LeadMisses):
    q_value: float
    verdict: str


class _PlaceMisses(Row):
    location: str
    model: float
    simple: float
    model_error: float
    simple_error: float
    forecasts: int
    relative_error: float
    q_value: float
    verdict: str


class ModelPlace(_Part, _PlaceMisses):
    pass


class LeftOut(Row):
    """A model's forecasts that share a reason, and the first of them. What could not be read at all counts none."""

    model_id: str
    reason: str
    forecasts: int
    location: str
    made_on: pd.Timestamp
    horizon: float
