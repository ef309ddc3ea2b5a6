"""How a model did, in words."""

import numpy as np
import pandas as pd

from ...forecast.comparing import EDGE, SHORTEST_BLOCK
from ...forecast.model import NAME
from ...phrases import listed
from .. import formats
from .model_result import HARD, LeftOut, ModelPlace, ModelVerdict
from .result import HowFarAheadResult

METHOD = (
    "Models were scored by the weighted interval score (WIS), twice the mean pinball loss over their quantiles, in the "
    "data’s unit and on the log scale. Two models were compared on the forecasts and quantiles that both gave, without "
    "totals. Log WIS was tested against the outlook’s, and the 95% range’s coverage against 95% on one side, by "
    f"t tests over blocks of {SHORTEST_BLOCK} periods or twice the longest lead, adjusted across leads and places by "
    "the Benjamini–Hochberg procedure. Where the outlook saw revised data, a model was called worse only if it "
    f"stayed so with its score cut by {EDGE:.0%}, and its forecasts raised by any usual shortfall, up to {EDGE:.0%}."
)
_MOST_NAMED = 5
_LOW_COVERAGE = 0.9  # of a 95% range, which is remarked on even where chance could explain it
_OTHER_QUANTITY = 3  # a model's error this many times the outlook's suggests a mix-up


def findings(result: HowFarAheadResult, model: ModelVerdict) -> list[str]:
    says = (_verdict, _rank, _ranges, _gains, _in_place, _hard, _fairness, _left_out)
    return [sentence for say in says if (sentence := say(result, model))]


def own(result: HowFarAheadResult, table: str) -> pd.DataFrame:
    """The rows of the model that the sentences are about."""
    rows = result.table(table)
    return rows[rows["model_id"].isin(result.table("model")["model_id"][:1])]


def subject(result: HowFarAheadResult) -> str:
    """The disease and the places that the model's figures pool."""
    return formats.subject(result.dataset, _pooled(result)["location"].tolist())


def _pooled(result: HowFarAheadResult) -> pd.DataFrame:
    places = own(result, "model_places")
    parts = places[places["location"].isin(result.dataset.parts)]
    return parts if len(parts) else places


def named(model: str) -> str:
    return "the outlook" if model == NAME else model


def _verdict(result: HowFarAheadResult, model: ModelVerdict) -> str:
    stretch = formats.stretch(result.dataset, model.first_period, model.last_period)
    scope = f"for {formats.inside_sentence(subject(result))} {stretch}"
    if np.isnan(model.against_outlook):
        return f"{model.model} cannot improve on the outlook {scope}: that never missed."
    numbers = f"its log WIS was {model.against_outlook:.2f} times the outlook’s"
    if model.verdict != "unclear":
        sentence = (
            f"{model.model} did {model.verdict} than the outlook {scope}: {numbers}, {formats.p_text(model.p_value)}."
        )
    elif np.isnan(model.p_value) and model.against_outlook != 1:
        sentence = f"There are too few dates to tell {model.model} from the outlook {scope}: {numbers}."
    else:
        edge = ", but the outlook saw revised data" if model.revised > 0.5 and model.against_outlook > 1 else ""
        sentence = (
            f"{model.model} was neither clearly better nor clearly worse than the outlook {scope}: {numbers}{edge}."
        )
    mixed_up = model.relative_error > _OTHER_QUANTITY
    return sentence + " Check that it forecasts this quantity, in the same unit." * mixed_up


def _rank(result: HowFarAheadResult, model: ModelVerdict) -> str:
    if np.isnan(model.relative_wis):
        return ""
    sentence = f"Its WIS, as the hubs score it, was {model.relative_wis:.2f} times that of {named(model.relative_to)}"
    parts = {"at {} of {} leads": own(result, "model_leads"), "in {} of {} places": _pooled(result)}
    gains = [part.format((rows["relative_wis"] < 1).sum(), len(rows)) for part, rows in parts.items() if len(rows) > 1]
    sentence += f", and it gained on that {listed(gains)}." if gains else "."
    ranked = result.table("model").query(f"model_id != '{NAME}'")["relative_wis"].dropna()
    rank = f" It ranks {(ranked < model.relative_wis).sum() + 1} of the {len(ranked)} models given."
    return sentence + rank * (len(ranked) > 2)


def _where(result: HowFarAheadResult, column: str, value: object, *, order: str, rising: bool) -> str:
    """The leads and places with this value, such as "at 1 and 2 weeks ahead, and in Ohio"."""
    leads = own(result, "model_leads")
    places = own(result, "model_places").sort_values(order, ascending=rising)
    names = places["location"][places[column] == value].tolist()
    marked = leads["lead"][leads[column] == value].tolist()
    parts = []
    if marked:
        ahead = listed([*map(str, marked[:-1]), result.dataset.period.count(marked[-1])])
        parts.append("at every lead" if 1 < len(marked) == len(leads) else f"at {ahead} ahead")
    if names and len(places) > 1:
        parts.append("in every place" if len(names) == len(places) else f"in {_few(names)}")
    return ", and ".join(parts)


def _gains(result: HowFarAheadResult, model: ModelVerdict) -> str:
    found = {
        verdict: _where(result, "verdict", verdict, order="against_outlook", rising=verdict == "better")
        for verdict in ("better", "worse")
    }
    return " ".join(f"It was clearly {verdict} than the outlook {where}." for verdict, where in found.items() if where)


def _in_place(result: HowFarAheadResult, model: ModelVerdict) -> str:
    """The place that was asked for, which the pooled verdict does not speak for."""
    places = own(result, "model_places")
    if len(places) < 2 or not result.settings.location:
        return ""
    rows = ModelPlace.of(places[places["location"] == result.place].dropna(subset="against_outlook"))
    if not rows:
        return f"In {result.place}, {model.model} cannot be compared with the outlook."
    unclear = "chance or revisions could explain that" if model.revised else "chance could explain that"
    verdict = unclear if rows[0].verdict == "unclear" else f"clearly {rows[0].verdict}"
    return f"In {result.place} alone, its log WIS was {rows[0].against_outlook:.2f} times the outlook’s: {verdict}."


def _ranges(result: HowFarAheadResult, model: ModelVerdict) -> str:
    sentences = []
    shares = {"50%": model.coverage_50, "95%": model.coverage_95}
    if held := [f"its {name} range held {share:.0%} of values" for name, share in shares.items() if share >= 0]:
        sentences.append(f"Its ranges are too narrow: {listed(held)}." if model.too_narrow else f"{listed(held)}.")
    if where := _where(result, "too_narrow", True, order="coverage_95", rising=True):
        sentences.append(f"The 95% range was clearly too narrow {where}.")
    elif model.coverage_95 < _LOW_COVERAGE and not model.too_narrow:
        lowest = _pooled(result).nsmallest(_MOST_NAMED, "coverage_95").query(f"coverage_95 < {_LOW_COVERAGE}")
        least = f", and it held least in {listed(lowest['location'].tolist())}" if len(lowest) > 1 else ""
        sentences.append(f"The 95% range may be too narrow{least}, but that is uncertain over these dates.")
    if model.median_only:
        share = "Its forecasts" if model.median_only == 1 else f"{max(model.median_only, 0.01):.0%} of its forecasts"
        sentences.append(f"{share} have only a median, and are scored by its absolute error, against other medians.")
    return " ".join(sentences)


def _hard(result: HowFarAheadResult, model: ModelVerdict) -> str:
    within = f"kept eight medians in ten within a factor of {HARD}"
    if where := _where(result, "hard", True, order="best_miss", rising=False):
        return f"Look to the data {where}: there no model, nor the outlook, {within}."
    known = own(result, "model_places")["best_miss"].notna().all()
    return f"The data are nowhere too hard: at each lead and place, a model or the outlook {within}." if known else ""


def _fairness(result: HowFarAheadResult, model: ModelVerdict) -> str:
    noun = result.dataset.period.noun
    lead = "the horizon" if model.lead_is_horizon else f"1 for the {noun} that holds its date"
    edge = "That favours the outlook, so “worse” is said only where revisions could not explain it."
    if not model.revised:
        seen = "The outlook was replayed on the data as first published."
    elif model.revised == 1:
        seen = f"No versions of these dates are kept, so the outlook was replayed on revised data. {edge}"
    else:
        share = f"{max(model.revised, 0.01):.0%}"
        seen = f"The outlook was replayed on first reports, but on revised data for {share} of the forecasts. {edge}"
    return f"{seen} A forecast’s lead is {lead}."


def _left_out(result: HowFarAheadResult, model: ModelVerdict) -> str:
    table = result.table("model_left_out")
    reasons = []
    for row in LeftOut.of(own(result, "model_left_out")):
        horizon = "" if np.isnan(row.horizon) else f" with horizon {row.horizon:g}"
        example = f"{'such as ' * (row.forecasts > 1)}“{row.location}” on {formats.day(row.made_on)}{horizon}"
        reasons.append(f"{row.forecasts:,} {row.reason} ({example})")
    sentences = [f"Of the forecasts by {model.model}, these are left out: {'; '.join(reasons)}."] if reasons else []
    if absent := table["model_id"][~table["model_id"].isin(result.table("model")["model_id"])].unique().tolist():
        sentences.append(f"Nothing is scored from {_few(absent)}; the table model_left_out says why.")
    return " ".join(sentences)


def _few(names: list[str]) -> str:
    others = len(names) - _MOST_NAMED
    return listed(names if others <= 1 else [*names[:_MOST_NAMED], f"{others} others"])
