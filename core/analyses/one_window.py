"""Inside one window: its patterns, its (d, τ) grid, its gaps and ties, and the years before it."""

from itertools import combinations, permutations
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from epihorizon.core.analyses import wording
from epihorizon.core.analyses.definition import Tables
from epihorizon.core.analyses.selection import SIGNIFICANT, Selection
from epihorizon.core.arrays import Floats
from epihorizon.core.data.dataset import Dataset
from epihorizon.core.engine.divergence import block_test, multinomial_test, row_divergences
from epihorizon.core.engine.estimates import estimate
from epihorizon.core.engine.method import Method
from epihorizon.core.engine.series import Series, Windows
from epihorizon.core.phrases import counted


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
        row["previous_year"] = earlier[0] if len(earlier) else np.nan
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
        f"In {row['location']}, the {dataset.period.count(row['periods'])} from {wording.day(row['first_period'])} "
        f"to {wording.last_day(dataset, row['period'])}"
    )
    gaps = f"{row['share_missing']:.0%} of its {dataset.period.nouns} are missing"
    if np.isnan(row["entropy"]):
        return [f"{opening} have no estimate: {row['reason']}.", f"{gaps}. Pick another window, or a longer one."]
    sentences = [f"{opening} score {wording.score(row['predictability'])}"]
    if "chance" in row:
        verdict = "more than" if row["p_value"] <= SIGNIFICANT else "not clearly more than"
        sentences[0] += f", {verdict} the {wording.score(row['chance'])} of chance ({wording.p_text(row['p_value'])})"
    sentences[0] += "."
    if "earlier_years" in row:
        earlier = []
        if not np.isnan(row["previous_year"]):
            earlier.append(f"{wording.score(row['previous_year'])} a year earlier")
        if row["earlier_years"] > len(earlier):
            earlier.append(
                f"{wording.score(row['earlier_low'])} to {wording.score(row['earlier_high'])} in the same season of "
                f"{counted(row['earlier_years'], 'earlier year')}"
            )
        sentences.append(
            f"That is {wording.score(row['above_chance'])} above chance, against {', and '.join(earlier)}."
        )
    if "js" in row:
        verdict = "differ from" if row["js_p_value"] <= SIGNIFICANT else "cannot be told from"
        sentences.append(
            f"Its patterns {verdict} those of the same season in {_year(row['compared_with'])} "
            f"(divergence {row['js']:.3f} bits, {wording.p_text(row['js_p_value'])})."
        )
    else:
        sentences.append("No separate window from the year before has enough patterns to compare with.")
    return [*sentences, f"{gaps}, and {row['share_tied']:.0%} of its patterns hold a tie."]


def _year(last: Any) -> str:
    return str(last.year) if isinstance(last, pd.Timestamp) else f"the window ending at {wording.day(last)}"
