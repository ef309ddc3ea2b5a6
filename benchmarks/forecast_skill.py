"""How well each measure foretells forecast skill, and the horizons, on the study's data and the CDC's.

Usage: python benchmarks/forecast_skill.py FOLDER [PART ...], where PART is any of the PARTS below. FOLDER holds
flusight-scores-2023-2024.csv and flusight-scores-2024-2025.csv (the FluSight dashboard's published scores by model
and state).
"""

import itertools
import sys
from pathlib import Path

import pandas as pd

import epihorizon as eh
from epihorizon.core.data.published.sources import STUDY
from epihorizon.core.data.states import STATES

FOLDER = Path(sys.argv[1])
CHOOSING = STUDY[::2]
HELD_OUT = STUDY[1::2]


def ordinal(diseases, window, weighted, d, longest_tau, averaged):
    """The correlation with skill, searching the delays or averaging over them."""
    delays = range(1, longest_tau + 1) if averaged else [(1, longest_tau)]
    runs = [
        eh.forecast_check(diseases, window=window, weighted=weighted, d=d, tau=tau, shuffles=39).windows
        for tau in delays
    ]
    return (
        pd.concat([run["above_chance"] for run in runs], axis=1).mean(axis=1).corr(runs[0]["skill"], method="spearman")
    )


def correlations(diseases, window):
    return eh.forecast_check(diseases, window=window).correlations.set_index("measure")


def skill():
    for window in (52, 104):
        print(f"\nAll nine diseases, {window}-week windows\n{correlations(STUDY, window).round(3)}")
    admissions = eh.rolling(eh.load("cdc-flu"))
    # Forecasting rounds ran to the end of April 2024, and to the end of May 2025.
    for season, last_week in {2023: "2024-04-21", 2024: "2025-05-25"}.items():
        scores = pd.read_csv(FOLDER / f"flusight-scores-{season}-{season + 1}.csv", dtype={"location": str})
        scores = scores[scores["model_id"] == "FluSight-ensemble"].set_index("location")
        gain = 1 - scores["wis_scaled_relative_skill"].rename({state.fips: state.name for state in STATES})
        above = admissions.loc[last_week].set_index("location")["above_chance"]
        correlation = above.corr(gain, method="spearman")
        print(f"FluSight {season}–{season + 1}: {correlation:.2f} over {(above + gain).count()} states")


def ordinal_settings():
    """Does any ordinal setting beat spectral entropy?"""
    candidates = [
        *itertools.product([False, True], [3, (3, 4)], [4, 8, 13], [False]),
        *itertools.product([False, True], [3], [4, 8], [True]),
    ]
    for window in (52, 104):
        tried = {candidate: ordinal(CHOOSING, window, *candidate) for candidate in candidates}
        best = max(tried, key=tried.get)
        rivals = correlations(HELD_OUT, window)["correlation"]
        print(
            f"\n{window} weeks. Best of {len(tried)} on {', '.join(CHOOSING)}: (weighted, d, longest τ, averaged) = "
            f"{best}, {tried[best]:.2f} against spectral "
            f"{correlations(CHOOSING, window)['correlation']['spectral']:.2f}.\nOn the others: "
            f"{ordinal(HELD_OUT, window, *best):.2f}; default {rivals['above_chance']:.2f}; spectral "
            f"{rivals['spectral']:.2f}."
        )


def horizons():
    print("\nMedian horizon, and typical miss at 1 and 4 weeks")
    for name, end in {"measles": 1962, "cdc-flu": None, "cdc-covid": None, "cdc-rsv-visits": None}.items():
        places = eh.horizon(name, end=end).places.query("location != 'United States'")
        print(name, places[["horizon", "miss_1", "miss_4"]].median().round(2).tolist())


PARTS = {part.__name__: part for part in (skill, horizons, ordinal_settings)}
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
