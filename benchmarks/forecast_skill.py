"""How well each measure foretells forecast skill and the horizon, on the study's data and the CDC's.

Usage: python benchmarks/forecast_skill.py FOLDER [PART ...], where PART is any of the PARTS below. FOLDER holds
flusight-scores-2023-2024.csv and flusight-scores-2024-2025.csv (the FluSight dashboard's published scores by model
and state) and flusight-ensemble-medians.parquet (its ensemble's forecasts).
"""

import itertools
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import epihorizon as eh
from epihorizon.core import library
from epihorizon.core.analyses.horizon.compute import track_of
from epihorizon.core.data.published.sources import STUDY
from epihorizon.core.data.states import STATES
from epihorizon.core.forecast.track_record import horizons_of, track_records
from epihorizon.core.inference.estimates import ratio

FOLDER = Path(sys.argv[1])
CHOOSING = STUDY[::2]
HELD_OUT = STUDY[1::2]
CHECKED_LEADS = (1, 4, 8)
HALF_LIVES = (0.5, 1, 2, 4)  # years
AVERAGED_LEADS = (1, 2, 4, 8, 13)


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


def stated_and_checked(track, end):
    """What could be said after the period `end`, and what the following year then showed."""
    errors = track.errors
    following = slice(end + 1, end + 53)
    gain = 1 - ratio(np.nansum(errors.simple[:, following], axis=1), np.nansum(errors.reference[:, following], axis=1))
    row = {"horizon": track.horizons[end], "next_horizon": horizons_of(gain[:, None].copy())[0]}
    for lead in CHECKED_LEADS:
        miss = track.recent_miss(errors.simple[lead - 1, : end + 1])
        later = errors.simple[lead - 1, following]
        row[f"record_{lead}"] = track.records[lead - 1, end]
        row[f"gain_{lead}"] = gain[lead - 1]
        row[f"held_{lead}"] = np.nan if np.isnan(miss) else np.mean(later[~np.isnan(later)] <= np.log(miss) + 1e-12)
    return row


@cache
def place_years():
    """The forecast check's windows, each with its horizon and with rival ways to foretell the next one."""
    windows = eh.forecast_check(STUDY).windows
    rows = {}
    for name in STUDY:
        dataset = library.load(name)
        for place, cases in windows[windows["data"] == dataset.title].groupby("location"):
            track = track_of(dataset, dataset.values_of(place))
            records = {
                years: track_records(track.errors.simple, track.errors.reference, track.year, 0.5 ** (1 / (52 * years)))
                for years in HALF_LIVES
            }
            for case, end in zip(cases.index, dataset.table.index.get_indexer(cases["period"]), strict=True):
                rivals = {
                    f"mean record to lead {leads}, half-life {years}": records[years][:leads, end].mean()
                    for years, leads in itertools.product(HALF_LIVES, AVERAGED_LEADS)
                }
                rows[case] = {"name": name} | stated_and_checked(track, end) | rivals
    return windows.join(pd.DataFrame.from_dict(rows, orient="index")).dropna(subset=["horizon", "next_horizon"])


def horizons():
    print("\nMedian horizon, and typical miss at 1 and 4 weeks")
    for name, end in {"measles": 1962, "cdc-flu": None, "cdc-covid": None, "cdc-rsv-visits": None}.items():
        places = eh.horizon(name, end=end).places.query("location != 'United States'")
        print(name, places[["horizon", "miss_1", "miss_4"]].median().round(2).tolist())
    cases = place_years()
    print(f"\nMedian horizon over years\n{cases.groupby('name')['horizon'].median().to_string()}")

    checks = {"skill": "track_record", **{f"gain_{lead}": f"record_{lead}" for lead in CHECKED_LEADS}}
    table = {
        outcome: cases[[record, "spectral", "above_chance"]].corrwith(cases[outcome], method="spearman").tolist()
        for outcome, record in (checks | {"next_horizon": "horizon"}).items()
    }
    print(f"\nRank correlations over {len(cases):,} place-years")
    print(pd.DataFrame(table, ["track record", "spectral", "above chance"]).T.round(2))
    held = cases.set_index("name").filter(like="held_")
    print(f"\nShare of the next year's forecasts within the typical miss: {held.mean().round(3).tolist()}")
    print(held.groupby("name").mean().round(2))


def next_horizon():
    """Can anything foretell next year's horizon better than this year's does?"""
    cases = place_years()
    rivals = cases.filter(like="mean record").columns.tolist()
    cases = cases.dropna(subset=[*rivals, "spectral"])
    choosing = cases["name"].isin(CHOOSING)
    terms = cases[[*rivals, "spectral", "horizon"]].assign(constant=1)
    weights = np.linalg.lstsq(terms[choosing], cases["next_horizon"][choosing].rank(), rcond=None)[0]
    measures = cases[["horizon", *rivals]].assign(regression=terms @ weights)
    found = pd.DataFrame(
        {
            part: measures[rows].corrwith(cases["next_horizon"][rows], method="spearman")
            for part, rows in {"choosing": choosing, "held out": ~choosing, "all": choosing | True}.items()
        }
    )
    best = found.loc[rivals, "choosing"].idxmax()
    print(f"\nNext year's horizon. Chosen among {len(rivals)}, or fitted, on {', '.join(CHOOSING)}")
    print(found.loc[["horizon", best, "regression"]].round(2))


def ensemble():
    states = eh.load("cdc-flu").drop(columns=["Puerto Rico", "United States"])
    forecasts = FOLDER / "flusight-ensemble-medians.parquet"
    print(f"\nThe FluSight ensemble\n{eh.horizon(states, forecasts=forecasts).model_leads.round(2).to_string()}")
    for season in (2023, 2024):
        dates = {"start": f"{season}-09-01", "end": f"{season + 1}-08-31"}
        places = eh.horizon(states, forecasts=forecasts, **dates).model_places
        correlation = places["model_error"].corr(places["simple_error"], method="spearman")
        print(f"{season}–{season + 1}: by state, its error and the simple forecasts' correlate at {correlation:.2f}")


PARTS = {part.__name__: part for part in (skill, horizons, next_horizon, ensemble, ordinal_settings)}
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
