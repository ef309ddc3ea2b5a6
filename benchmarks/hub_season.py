"""The time and memory that a made-up season of a hub takes to score: 40 models, 30 rounds, 53 places and 4 leads.

Usage: python benchmarks/hub_season.py FOLDER. The season is written there, unless it already is.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import csv
from scipy.special import ndtri

import epihorizon as eh
from epihorizon.core.data.states import FIPS_NAMES
from epihorizon.core.forecast.forecasts import HUB_QUANTILES

FOLDER = Path(sys.argv[1])
MODELS = ["Hub-baseline", "Hub-ensemble", *(f"Team{number}-model" for number in range(1, 39))]
WEEKS = 208
ROUNDS = range(WEEKS - 45, WEEKS - 15)


def write_season():
    draws = np.random.default_rng(0)
    saturdays = pd.date_range("2021-07-10", periods=WEEKS, freq="7D")
    waves = 1.5 * np.sin(2 * np.pi * np.arange(WEEKS) / 52.18 - 1.5)[:, None]
    logs = draws.uniform(1, 6, 53) + waves + 0.1 * draws.normal(size=(WEEKS, 53)).cumsum(axis=0)
    truth = pd.DataFrame(draws.poisson(np.exp(logs)), saturdays, list(FIPS_NAMES.values()))
    truth["United States"] = truth.iloc[:, :-1].sum(axis=1)
    logs[:, -1] = np.log(truth["United States"])
    horizon, place, level = np.indices((4, 53, len(HUB_QUANTILES))).reshape(3, -1)
    for model in MODELS:
        (FOLDER / "model-output" / model).mkdir(parents=True)
        noise, width = draws.uniform(0.08, 0.3), draws.uniform(0.4, 1.6)
        for week in ROUNDS:
            errors = draws.normal(size=(4, 53))[horizon, place] + width * ndtri(HUB_QUANTILES[level])
            columns = {
                "reference_date": [saturdays[week].date()] * len(place),
                "target": ["wk inc hosp"] * len(place),
                "horizon": horizon,
                "target_end_date": saturdays[week + horizon].date,
                "location": np.array(list(FIPS_NAMES))[place],
                "output_type": ["quantile"] * len(place),
                "output_type_id": HUB_QUANTILES[level],
                "value": np.exp(logs[week + horizon, place] + noise * np.sqrt(1 + horizon) * errors).round(3),
            }
            path = FOLDER / "model-output" / model / f"{saturdays[week].date()}-{model}.csv"
            csv.write_csv(pyarrow.table(columns), path, csv.WriteOptions(quoting_style="none"))
    truth.shift(-6, "D").to_csv(FOLDER / "truth.csv", index_label="period")


def score():
    truth = pd.read_csv(FOLDER / "truth.csv", index_col="period", parse_dates=True)
    eh.horizon(truth)  # loads the kernels
    started = time.perf_counter(), time.process_time()
    result = eh.horizon(truth, forecasts=FOLDER / "model-output")
    wall, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
    size = sum(path.stat().st_size for path in FOLDER.rglob("*.csv"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(
        f"{len(result.models) - 1} models, {size / 1e6:.0f} MB: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB at most"
    )


if (FOLDER / "truth.csv").exists():
    score()
else:
    write_season()
    subprocess.run([sys.executable, *sys.argv], check=True)  # a new process, whose memory is the scoring's alone
