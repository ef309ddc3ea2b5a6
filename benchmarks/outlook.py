"""The outlook against the CDC hubs' ensembles on data as first published, its ranges on other data, and its speed.

Usage: python benchmarks/outlook.py FOLDER [PART ...], where PART is any of the PARTS below. FOLDER holds the published
data sets, hub-quantiles.parquet (the hubs' ensembles and baselines), flusight-admissions-versions.parquet and
ecdc-ili-ari.csv. `speed` needs statsforecast.

The model was chosen on the rounds and data sets marked "choosing", and then tried on the others.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import medians

import epihorizon as eh
from epihorizon.core.data.published.sources import STUDY
from epihorizon.core.forecast.forecasts import HUB_QUANTILES, Forecasts, Tasks, joined
from epihorizon.core.forecast.model import Forecaster
from epihorizon.core.forecast.scores import Scores
from epihorizon.core.forecast.series import Series, probably_incomplete
from epihorizon.core.forecast.simple import last_value

FOLDER = Path(sys.argv[1])
WEEKS_A_YEAR = 365.25 / 7
LEADS = np.arange(1, 5)
PAUSE = slice("2024-05-04", "2024-11-02")  # weeks in which hospitals did not have to report
CHOOSING = ["cdc-flu-visits", "cdc-covid-visits", "cdc-rsv-visits"]
CHOOSING += ["study-measles", "study-polio", "study-influenza", "study-dengue"]


def weekly_table(rows, date="target_end_date", value="observation"):
    table = rows.pivot_table(index=pd.to_datetime(rows[date]), columns="location", values=value).asfreq("7D")
    table.loc[PAUSE] = np.nan
    return table


def versions_in(rows):
    return [weekly_table(version) for _, version in rows.groupby("as_of")]


def first_published(versions, last_week, places):
    """The earliest version that holds this week, if it ends there and has half a year of history."""
    table = next((table for table in versions if last_week in table.index), None)
    if table is None or table.index[-1] != last_week or len(table) < 26:
        return None
    return Series(table.reindex(columns=places).to_numpy(), WEEKS_A_YEAR)


def scored_rounds(hub, versions, truth):
    """One row for each model's forecast of a task that the outlook and the ensemble both forecast."""
    rows = pd.read_parquet(FOLDER / "hub-quantiles.parquet").query("location != 'US'")
    rows = rows[rows["model_id"].str.startswith(hub)]
    models = (f"{hub}-ensemble", f"{hub}-baseline")
    states = np.flatnonzero(truth.columns != "US")
    cells = pd.MultiIndex.from_product([models, LEADS - 1, truth.columns[states]])
    scored = []
    for day, submitted in rows.groupby("reference_date"):
        last_week = pd.Timestamp(day) - pd.Timedelta(weeks=1)
        known = first_published(versions, last_week, truth.columns)
        if known is None:
            continue
        tasks = Tasks(LEADS, np.array([truth.index.get_loc(last_week)]), states)
        theirs = submitted.pivot_table("value", ["model_id", "horizon", "location"], "output_type_id").reindex(cells)
        theirs = Forecasts(models, tasks, HUB_QUANTILES, theirs.to_numpy().reshape(2, 4, 1, len(states), -1))
        ours = Forecaster(known, 4).quantiles(tasks._replace(origins=np.array([len(known.values) - 1])))
        both = joined([theirs, ours])
        scores = Scores(both, Series(truth.to_numpy(), WEEKS_A_YEAR))
        columns = {"wis": scores.wis, "log_wis": scores.log_wis, "80%": scores.held(0.8), "95%": scores.held(0.95)}
        labels = pd.MultiIndex.from_product([both.models, LEADS, states], names=["model", "lead", "place"])
        table = pd.DataFrame({name: column.ravel() for name, column in columns.items()}, labels)
        shared = np.isfinite(scores.wis[0] + scores.wis[-1]).ravel()
        scored.append(table[np.tile(shared, 3)].assign(day=pd.Timestamp(day)).reset_index())
    return pd.concat(scored)


def report(name, scored, held_out_from):
    held_out = scored["day"] >= held_out_from
    for part, rows in {"all": scored, "choosing": scored[~held_out], "held out": scored[held_out]}.items():
        means = rows.groupby("model", sort=False)[["wis", "log_wis", "80%", "95%"]].mean()
        means = means.join((means / means.iloc[0])[["wis", "log_wis"]].add_prefix("relative_"))
        print(f"\n{name}, {part}: {rows['day'].nunique()} rounds, {len(rows) // 3:,} forecasts")
        print(means.round(4).to_string())
    ours = scored.query("model == 'outlook' and lead in (2, 4)")
    by_month = ours.pivot_table("80%", "lead", ours["day"].dt.month.to_numpy())
    print(f"\nThe 80% range held, by lead and the month of the round\n{by_month.round(3)}")


def hubs():
    flu = weekly_table(pd.read_csv(FOLDER / "cdc-flu.csv", dtype={"location": str}), "date", "value")
    versions = versions_in(pd.read_parquet(FOLDER / "flusight-admissions-versions.parquet"))
    report("Influenza", scored_rounds("FluSight", versions, flu), "2024-08-01")
    versions = versions_in(pd.read_parquet(FOLDER / "cdc-covid.parquet").query("target == 'wk inc covid hosp'"))
    report("COVID-19", scored_rounds("CovidHub", versions, versions[-1]), "2026-01-01")


def europe(indicator):
    rows = pd.read_csv(FOLDER / "ecdc-ili-ari.csv").query("age == 'total' and indicator == @indicator")
    mondays = pd.to_datetime(rows["yearweek"] + "-1", format="%G-W%V-%u")
    return rows.pivot_table("value", mondays, "countryname").asfreq("7D")


def replayed(table, year=WEEKS_A_YEAR):
    """From every period after the first 26, on the data as last revised."""
    values = np.asarray(table, float)
    series = Series(np.where(values >= 0, values, np.nan), year)
    tasks = Tasks(np.array([1, 4]), np.arange(26, len(values)), np.arange(values.shape[1]))
    ours = Scores(Forecaster(series, 4).quantiles(tasks), series)
    last = Scores(last_value(series, tasks), series)
    mean = partial(np.nanmean, axis=(0, 2, 3))
    figures = [*mean(ours.held(0.8)), *mean(ours.held(0.95)), *mean(ours.error) / mean(last.error)]
    flagged = [100 * marked[series.reported].mean() for marked in (probably_incomplete(series), series.beyond != 0)]
    return [*figures, *flagged]


def ranges():
    names = [*CHOOSING, *(name for name in [*STUDY, "cdc-rsv"] if name not in CHOOSING)]
    rows = {f"{name}{', choosing' * (name in CHOOSING)}": replayed(eh.load(name)) for name in names}
    rows |= {f"ECDC {name}": replayed(europe(f"{name}consultationrate")) for name in ("ILI", "ARI")}
    for name in ("measles", "pertussis"):
        rows[f"{name}, monthly"] = replayed(eh.load(name)[:"1962"].resample("MS").mean(), 12)
    for mean in (0.1, 0.5, 3, 500):
        rows[f"Poisson({mean})"] = replayed(np.random.default_rng(0).poisson(mean, (520, 50)))
    columns = [f"{figure} at {lead}" for figure in ("80%", "95%", "error/last") for lead in (1, 4)]
    print(pd.DataFrame(rows, [*columns, "% incomplete", "% beyond"]).T.round(2).to_string())


def speed():
    from statsforecast.models import AutoETS

    flu = eh.load("cdc-flu").drop(columns="United States")
    logs = np.log1p(flu.interpolate().dropna().to_numpy().T)

    def auto_ets():
        return [AutoETS().forecast(row, h=4, level=[50, 80, 95]) for row in logs]

    ours, theirs = medians(partial(eh.outlook, flu), auto_ets)
    print(f"\n52 places: the outlook {ours * 1e3:.0f} ms, AutoETS {theirs * 1e3:.0f} ms, ratio {ours / theirs:.3f}")


PARTS = {part.__name__: part for part in (hubs, ranges, speed)}
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
