"""Inside one window: its patterns, its (d, τ) grid, its gaps and ties, and the years before it."""

from dataclasses import replace
from itertools import combinations, permutations
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.dataset import Dataset
from ..engine.chance import mean_of_copies
from ..engine.divergence import block_test, multinomial_test, row_divergences
from ..engine.estimates import estimate, own_shuffles
from ..engine.method import Method
from ..engine.series import Series, Windows
from ..findings import formats
from .definition import Tables
from .selection import SIGNIFICANT, Selection

_DIFFERENT_GAPS, _COPIES = 0.1, 199


def window_tables(
    dataset: Dataset, place: str, windows: Windows, scored: pd.DataFrame, last: Any, settings: Selection, test: str
) -> Tables:
    """`scored` has a row for each of `windows`; `last` labels the one to look inside."""
    series, number = settings.series(dataset, place), int(np.flatnonzero(scored.index == last)[-1])
    start, end = int(windows.starts[number]), int(windows.ends[number])
    values = dataset.values_of(place)[start:end]
    row: dict[Any, Any] = {
        "location": place,
        "first_period": dataset.table.index[start],
        "period": last,
        "periods": end - start,
    }
    row |= scored.iloc[number].to_dict() | {"share_missing": np.isnan(values).mean()}
    if np.isnan(row["entropy"]):
        return {"window": pd.DataFrame([row])}

    d, tau = int(row["d"]), int(row["tau"])
    row["share_tied"] = _share_tied(np.diff(values) if settings.differences else values, d, tau)
    year = 365.25 / dataset.period.days if dataset.period.days else dataset.period.per_year
    same_season = number - np.rint(year * np.arange(1, number / year + 1)).astype(int)
    if "above_chance" in scored:
        earlier = scored["above_chance"].to_numpy()[same_season[same_season >= 0]]
        if len(earlier) and not np.isnan(earlier[0]):
            row["previous_year"] = earlier[0]
            row |= _on_shared_periods(series, windows.take(np.array([number, same_season[0]])), settings)
        if len(earlier := earlier[~np.isnan(earlier)]):
            row |= {"earlier_years": len(earlier), "earlier_low": earlier.min(), "earlier_high": earlier.max()}

    own = windows.take(slice(number, number + 1))
    frequencies = series.histograms(own, d, tau, settings)[0]
    shapes = ["".join(map(str, ranks)) for ranks in permutations(range(1, d + 1))]
    patterns = pd.DataFrame({"pattern": shapes, "share": frequencies / frequencies.sum()})
    apart = [other for other in same_season if other >= 0 and windows.ends[other] <= start]
    if apart and not np.isnan(estimate(series, windows.take(np.array(apart[:1])), settings.at_pair(d, tau)).entropy[0]):
        both = windows.take(np.array([apart[0], number]))
        histograms = series.histograms(both, d, tau, settings)
        patterns["share_before"] = histograms[0] / histograms[0].sum()
        row |= {"compared_with": scored.index[apart[0]], "js": row_divergences(histograms[:1], histograms[1:])[0]}
        row["js_p_value"] = _differ(series, both, histograms, settings.at_pair(d, tau), test)
    grid = pd.DataFrame(settings.pairs, columns=["d", "tau"])
    grid["entropy"] = [estimate(series, own, settings.at_pair(*pair)).entropy[0] for pair in settings.pairs]
    grid["chosen"] = [pair == (d, tau) for pair in settings.pairs]
    return {"window": pd.DataFrame([row]), "patterns": patterns, "grid": grid}


def _on_shared_periods(series: Series, both: Windows, method: Method) -> dict[str, float]:
    """Both windows above chance with each other's gaps, if those differ: a missing off-season raises a score."""
    length, other = both.ends - both.starts
    if length != other:
        return {}
    positions = both.starts[:, None] + np.arange(length)
    gaps = np.isnan(series.values[positions])
    if (gaps[0] != gaps[1]).mean() < _DIFFERENT_GAPS:
        return {}
    stacked, _, _ = series.stack(both.starts, length, method)
    masked = stacked.values.reshape(2, -1).copy()
    masked[:, -length:][:, gaps.any(axis=0)] = np.nan
    starts = (1 + np.arange(2)) * masked.shape[1] - length
    observed, copies = own_shuffles(replace(stacked, values=masked.ravel()), starts, length, method, _COPIES)
    now, before = observed - mean_of_copies(copies)
    return {"shared_periods": 1 - gaps.any(axis=0).mean(), "shared_now": now, "shared_previous": before}


def against_last_year(row: "pd.Series[Any]") -> str:
    """The end of a sentence; empty if the year before has no estimate."""
    if "previous_year" not in row:
        return ""
    own = f"{formats.score(row['above_chance'])} above chance"
    if "shared_now" not in row:
        return f"{own}, against {formats.score(row['previous_year'])} a year earlier."
    if np.isnan(row["shared_now"] + row["shared_previous"]):
        return f"{own}. The year before has other gaps, and too little is left to compare the two."
    return (
        f"{own}. The year before has other gaps; on the {row['shared_periods']:.0%} of periods that both report, it "
        f"scores {formats.score(row['shared_now'])} against {formats.score(row['shared_previous'])} a year earlier."
    )


def _share_tied(values: Floats, d: int, tau: int) -> float:
    """The share of complete patterns that hold two equal values."""
    columns = [values[step * tau : len(values) - (d - 1 - step) * tau] for step in range(d)]
    complete = ~np.isnan(columns).any(axis=0)
    tied = np.any([first == second for first, second in combinations(columns, 2)], axis=0)
    return float(tied[complete].mean()) if complete.any() else 0.0


def _differ(series: Series, both: Windows, histograms: Floats, method: Method, test: str) -> float:
    (d, tau), bins = method.pairs[0], histograms.shape[1]
    codes, weights = series.patterns(d, tau, method)
    inside = [np.arange(start, end - (d - 1) * tau) for start, end in zip(*both, strict=True)]
    complete = [positions[codes[positions] < factorial(d)] for positions in inside]
    if test == "multinomial":
        return multinomial_test(histograms, np.array([len(own) for own in complete]), series.draws("multinomial"))
    return block_test([codes[own] for own in complete], [weights[own] for own in complete], bins)


def describe_window(dataset: Dataset, row: "pd.Series[Any]") -> list[str]:
    opening = (
        f"In {row['location']}, the {dataset.period.count(row['periods'])} from {formats.day(row['first_period'])} "
        f"to {formats.last_day(dataset, row['period'])}"
    )
    gaps = f"{row['share_missing']:.0%} of its {dataset.period.nouns} are missing"
    if np.isnan(row["entropy"]):
        return [f"{opening} have no estimate: {row['reason']}.", f"{gaps}. Pick another window, or a longer one."]
    sentences = [f"{opening} score {formats.score(row['predictability'])}"]
    if "chance" in row:
        verdict = "more than" if row["p_value"] <= SIGNIFICANT else "not clearly more than"
        sentences[0] += f", {verdict} the {formats.score(row['chance'])} of chance ({formats.p_text(row['p_value'])})"
    sentences[0] += "."
    if season := against_last_year(row):
        sentences.append(f"That is {season}")
    if row.get("earlier_years", 0) > 1:
        sentences.append(
            f"The same season of {row['earlier_years']} earlier years scored {formats.score(row['earlier_low'])} to "
            f"{formats.score(row['earlier_high'])} above chance."
        )
    if "js" in row:
        verdict = "differ from" if row["js_p_value"] <= SIGNIFICANT else "cannot be told from"
        sentences.append(
            f"Its patterns {verdict} those of the same season in {_year(row['compared_with'])} "
            f"(divergence {row['js']:.3f} bits, {formats.p_text(row['js_p_value'])})."
        )
    else:
        sentences.append("No separate window from the year before has enough patterns to compare with.")
    return [*sentences, f"{gaps}, and {row['share_tied']:.0%} of its patterns hold a tie."]


def _year(last: Any) -> str:
    return str(last.year) if isinstance(last, pd.Timestamp) else f"the window ending at {formats.day(last)}"
