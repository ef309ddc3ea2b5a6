"""The outlook, in words."""

import numpy as np

from ...data.dataset import Dataset
from ...data.periods import Period
from ...forecast import model
from ...forecast.series import RECENT_YEARS
from ...phrases import counted
from .. import as_known, formats
from .result import FEWEST_LEADS, Held, OutlookResult, Step, WithOutlook

WITHHELD = (
    "The outlook’s values are left out, because a forecast of private counts is as private as the counts. To include "
    "them, tick “Raw counts in downloads”, or add --counts to the command."
)
_QUOTED_LEADS = (2, 4)
FEWEST_CHECKED = 10  # forecasts
TOO_RARELY = 0.7  # for an 80% range to hold


def findings(result: OutlookResult) -> list[str]:
    sentences = [" ".join(filter(None, [outside(result), likely(result)])), *trust(result)]
    return [*filter(None, sentences), *as_known.sentences(result.datasets, lambda _: result.origin.location)]


def periods(period: Period, lead: int) -> str:
    """Such as "two weeks", but "2 four-week periods"."""
    count = period.count(lead)
    return count if "-" in period.noun else count.replace(str(lead), {1: "one", 2: "two", 4: "four"}[lead], 1)


def _subject(result: WithOutlook) -> str:
    return formats.subject(result.dataset, [result.origin.location])


def is_or_are(dataset: Dataset) -> str:
    return "are" if formats.was(dataset) == "were" else "is"


def outside(result: WithOutlook) -> str:
    """The warning that comes before anything else."""
    if not result.origin.outside:
        return ""
    years = min(RECENT_YEARS, result.origin.reports // result.dataset.period.per_year)
    record = f"at this time of year in the last {years} years" if years > 1 else "earlier in this short record"
    course = "growth" if result.origin.outside == "above" else "decline"
    return (
        f"{_subject(result)} {is_or_are(result.dataset)} far {result.origin.outside} anything seen {record}. The past "
        f"is a poor guide here, and further {course} cannot be ruled out."
    )


def ends(low: float, high: float, dataset: Dataset) -> tuple[str, str]:
    """Two digits say as much as a range knows, unless they hide it."""
    for digits in range(2, 7):
        written = formats.amount(low, dataset, digits), formats.amount(high, dataset, digits)
        if high - low > 3 * high / 10**digits and len(set(written)) > 1:
            break
    return written


def between(step: Step, dataset: Dataset) -> str:
    low, high = ends(step.low_80, step.high_80, dataset)
    return f"between {low} and {high}" if low != high else low


def _unit(result: WithOutlook) -> str:
    """Empty if the title names it."""
    unit = result.dataset.unit_in(result.origin.location)
    said = f"{result.dataset.title} value values".casefold().split()
    return f" {formats.inside_sentence(unit)}" if unit and unit.casefold().split()[-1] not in said else ""


def likely(result: WithOutlook, past: bool = False) -> str:
    """The 80% range. An outlook that is `past` is not the one for the date that was asked about."""
    if result.course is None:
        return WITHHELD
    dataset = result.dataset
    near, far = Step.of(result.course[result.course["lead"].isin(_QUOTED_LEADS)])
    verb = formats.was(dataset) if past or result.origin.stopped else is_or_are(dataset)
    return (
        f"{_subject(result)} {verb} likely to be {between(near, dataset)}{_unit(result)} in "
        f"{periods(dataset.period, near.lead)}, and {between(far, dataset)} in {periods(dataset.period, far.lead)}, "
        f"counting from {formats.last_day(dataset, result.origin.period)}."
    )


def trust(result: WithOutlook) -> list[str]:
    """How far to trust it. Some sentences may be empty."""
    return [_stopped(result), _incomplete(result), _negative(result), _held(result), _short(result)]


def _stopped(result: WithOutlook) -> str:
    if not result.origin.stopped:
        return ""
    last_report = formats.last_day(result.dataset, result.origin.period)
    return f"Usable reports stop on {last_report}, so this outlook is not of the present."


def _negative(result: WithOutlook) -> str:
    if not result.origin.negative:
        return ""
    values = counted(result.origin.negative, "recent negative value")
    return f"The outlook leaves out {values}: it forecasts amounts of zero or more."


def _incomplete(result: WithOutlook) -> str:
    if not result.origin.incomplete:
        return ""
    return (
        f"The last {result.dataset.period.noun}’s value for {formats.inside_sentence(_subject(result))} is left out: "
        "it fell so suddenly that it is probably incomplete. If the fall is real, the outlook is too high."
    )


def _held(result: WithOutlook) -> str:
    row = Held.of(result.held)[FEWEST_LEADS - 1]
    if row.forecasts_in_place < FEWEST_CHECKED or result.origin.mostly_zero or result.origin.outside:
        return ""
    sentence = (
        f"{periods(result.dataset.period, row.lead).capitalize()} ahead, the 80% range held in {row.in_place:.0%} of "
        f"the last {row.forecasts_in_place:,} forecasts of {formats.inside_sentence(_subject(result))}"
    )
    in_season = row.in_season if row.forecasts_in_season >= FEWEST_CHECKED else np.nan
    if not np.isnan(in_season):
        where = " in all places" if len(result.dataset.places) > 1 else ""
        sentence += f", and in {in_season:.0%} of those at this time of year{where}"
    return sentence + (". Allow for a wider range." if np.fmin(row.in_place, in_season) < TOO_RARELY else ".")


def _short(result: WithOutlook) -> str:
    if not result.origin.short:
        return ""
    return (
        f"The record for {formats.inside_sentence(_subject(result))} is short: "
        f"{result.dataset.period.count(result.origin.reports)} of values. The outlook knows little of its seasons."
    )


METHOD = (
    "Forecasts of log(x + c) used only the values up to their date, with c = 1 for counts and the third smallest "
    "positive value so far for rates. The change at each lead was a ridge regression, shared by all places, on recent "
    "steps and growth in the place and over all places, its noise, its nearness to its record and its usual level for "
    f"the time of year. It began from fixed coefficients, and was refitted with a half-life of {model.HALF_LIFE} "
    "years. Quantiles were logistic on that scale, with a width that followed recent misses, the forecast change and "
    "count noise. Where values lay far outside the record, the 80% range was widened to include their present course."
)
