"""The forecast check, in words."""

from collections.abc import Mapping

import numpy as np

from ...data.dataset import Dataset
from ...inference.correlation import FEWEST_SEASONS, RESAMPLES
from ...phrases import counted, listed
from .. import formats
from ..formats import p_text, score
from .result import MODELS, REPORTED, ForecastResult, LatestWindow, MeasureCorrelation

_MOST_NAMED = 3  # diseases


def findings(result: ForecastResult) -> list[str]:
    rows = {row.measure: row for row in MeasureCorrelation.of(result.correlations)}
    above = rows["above_chance"]
    sentences = [
        _verdict(result, above),
        _before_size(rows),
        _track_record(result, rows["track_record"]),
    ]
    checked = set(result.windows["data"])
    for dataset in result.datasets:
        if dataset.title not in checked:
            sentences.append(f"{dataset.title} is left out: no window of it is followed by a well-reported year.")
        elif len(checked) <= _MOST_NAMED:
            sentences.append(_latest(result, dataset))
    return [
        *filter(None, sentences),
        "The backtest uses revised data, which flatters the skill that forecasts would have had in real time.",
    ]


def subject(result: ForecastResult) -> str:
    """The diseases that the correlations pool."""
    titles = [formats.inside_sentence(title) for title in result.windows["data"].unique()]
    named = listed(titles) if len(titles) <= _MOST_NAMED else f"these {len(titles)} diseases"
    return f"{named} together" if len(titles) > 1 else named


def both_correlations(row: MeasureCorrelation, unit: str = "") -> str:
    """The answer allows for size, so a bare correlation would flatter a measure beside it."""
    plain = formats.estimate(row.correlation, row.low, row.high, unit)
    adjusted = formats.estimate(row.adjusted, row.adjusted_low, row.adjusted_high)
    return plain if np.isnan(row.adjusted) else f"{plain}, or {adjusted} allowing for size"


def _verdict(result: ForecastResult, row: MeasureCorrelation) -> str:
    if np.isnan(row.adjusted):
        return f"There is no telling for {subject(result)}: apart from size, the scores or the skills do not vary."
    if row.seasons < FEWEST_SEASONS:
        verdict = f"Too early to tell for {subject(result)}: {FEWEST_SEASONS} seasons are needed."
    elif np.isnan(row.adjusted_low):
        verdict = f"Too few places and seasons to tell for {subject(result)}."
    elif row.verdict == "yes":
        verdict = f"Yes, for {subject(result)}: forecasts did better after a more predictable year."
    elif row.verdict == "weakly":
        verdict = f"Only weakly, for {subject(result)}: forecasts did a little better after a more predictable year."
    elif row.verdict == "unclear":
        verdict = f"Unclear for {subject(result)}: the data neither show nor rule out a link."
    else:
        verdict = f"Not for {subject(result)}: forecasts did no clearly better after a more predictable year."
    correlation = formats.estimate(row.adjusted, row.adjusted_low, row.adjusted_high, "with the next year’s skill")
    return (
        f"{verdict} Over {counted(row.seasons, 'season')} in {counted(row.places, 'place')}, and allowing for "
        f"the size of the values, predictability has a rank correlation of {correlation}."
    )


def _before_size(rows: Mapping[str, MeasureCorrelation]) -> str:
    above = rows["above_chance"]
    if np.isnan(above.correlation):
        return ""
    rivals = {"size": "size alone", "spectral": "spectral entropy", "published": "the study’s published measure"}
    found = {name: rows[measure].correlation for measure, name in rivals.items()}
    given = [f"{score(correlation)} for {name}" for name, correlation in found.items() if not np.isnan(correlation)]
    others = f", against {listed(given)}" if given else ""
    correlation = formats.estimate(above.correlation, above.low, above.high)
    return f"Before allowing for size the correlation is {correlation}{others}."


def _track_record(result: ForecastResult, row: MeasureCorrelation) -> str:
    if np.isnan(row.correlation):
        return ""
    return (
        f"For {subject(result)}, a place’s own track record, as on How far ahead, has a rank correlation of "
        f"{both_correlations(row, 'with the next year’s skill')}."
    )


def _latest(result: ForecastResult, dataset: Dataset) -> str:
    place = result.settings.focus(dataset)
    who = formats.subject(dataset, [place])
    rows = result.latest[(result.latest["data"] == dataset.title) & (result.latest["location"] == place)]
    if rows.empty:
        return f"{who} has no window with a score."
    row = LatestWindow.of(rows)[0]
    opening = (
        f"{who} scored {score(row.above_chance)} above chance in the latest well-reported window, to "
        f"{formats.last_day(dataset, row.period)} ({p_text(row.p_value)})."
    )
    similar = counted(row.similar, "similar window")
    if np.isnan(row.skill_low):
        return f"{opening} With {similar}, there is too little history to say what skill follows."
    return (
        f"{opening} After {similar}, the next year’s skill lay between {score(row.skill_low)} and "
        f"{score(row.skill_high)} eight times in ten."
    )


def methods(result: ForecastResult) -> str:
    settings = result.settings
    period = result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Windows of {period.count(settings.window)}, one a year, were "
        f"kept if they and the following year were {REPORTED:.0%} reported. Forecasts "
        f"({MODELS[settings.model].lower()}) of log(x + c), {period.count(settings.ahead)} ahead, were scored "
        "out of sample on revised data. Skill is one minus their mean absolute error over that of the trailing mean. "
        "The track record is the outlook’s at the window’s end, from which the forecast horizon is read. "
        "Size is the rank of a window’s mean value within its disease, and was allowed for by partial correlation. "
        f"Intervals for Spearman’s correlation come from {RESAMPLES} resamples of whole places and whole seasons."
    )
