"""How well each measure ranks later forecast skill, and whether any ordinal setting beats spectral entropy.

Usage: python benchmarks/forecast_skill.py FOLDER, where FOLDER holds flusight-scores-2023-2024.csv and
flusight-scores-2024-2025.csv (the FluSight dashboard's published scores by model and state).
"""

import itertools
import sys
from pathlib import Path

import pandas as pd

import epihorizon as eh
from epihorizon.core.data.published import STUDY
from epihorizon.core.data.states import STATES

CHOOSING, HELD_OUT = STUDY[::2], STUDY[1::2]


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


for window in (52, 104):
    print(f"\nAll nine diseases, {window}-week windows\n{correlations(STUDY, window).round(3)}")

admissions = eh.rolling(eh.load("cdc-flu"))
for season in (2023, 2024):
    scores = pd.read_csv(Path(sys.argv[1]) / f"flusight-scores-{season}-{season + 1}.csv", dtype={"location": str})
    scores = scores[scores["model_id"] == "FluSight-ensemble"].set_index("location")
    skill = 1 - scores["wis_scaled_relative_skill"].rename({state.fips: state.name for state in STATES})
    # Forecasting rounds ran to the end of April 2024, and to the end of May 2025.
    ending = admissions[admissions.index <= {2023: "2024-04-21", 2024: "2025-05-25"}[season]]
    above = ending[ending.index == ending.index.max()].set_index("location")["above_chance"]
    print(
        f"FluSight {season}–{season + 1}: {above.corr(skill, method='spearman'):.2f} over {(above + skill).count()} "
        "states"
    )

candidates = [
    *itertools.product([False, True], [3, (3, 4)], [4, 8, 13], [False]),
    *itertools.product([False, True], [3], [4, 8], [True]),
]
for window in (52, 104):
    tried = {candidate: ordinal(CHOOSING, window, *candidate) for candidate in candidates}
    best, rivals = max(tried, key=tried.get), correlations(HELD_OUT, window)["correlation"]
    print(
        f"\n{window} weeks. Best of {len(tried)} on {', '.join(CHOOSING)}: (weighted, d, longest τ, averaged) = "
        f"{best}, {tried[best]:.2f} against spectral "
        f"{correlations(CHOOSING, window)['correlation']['spectral']:.2f}.\nOn the others: "
        f"{ordinal(HELD_OUT, window, *best):.2f}; default {rivals['above_chance']:.2f}; spectral "
        f"{rivals['spectral']:.2f}."
    )
