"""Made-up data."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtri

from epihorizon.core.data.dataset import Dataset
from epihorizon.core.data.periods import WEEK
from epihorizon.core.forecast.forecasts import HUB_QUANTILES

AWKWARD_NAMES = ["<b>x</b>", "=1+1", "Zürich, Süd"]

CODES = {"Alabama": "01", "Ohio": "39", "Utah": "49"}


def weekly(values, columns=None):
    return pd.DataFrame(values, pd.date_range("1990-01-07", periods=len(values), freq="7D"), columns)


def as_counts(values):
    """Weekly counts that no reader mistakes for running totals."""
    return Dataset(table=weekly(values), period=WEEK, measure="counts")


def season(weeks):
    return np.sin(2 * np.pi * np.arange(weeks) * 7 / 365.25)[:, None]


def seasonal_counts(weeks=520, places=("North", "South"), seed=0):
    counts = np.random.default_rng(seed).poisson(60 + 50 * season(weeks), (weeks, len(places)))
    return weekly(counts.astype(float), list(places))


def drifting(phi, weeks=520, places=1, seed=0):
    """Counts that are AR(1) on the log scale."""
    steps = np.random.default_rng(seed).normal(size=(weeks, places))
    return weekly(np.exp(8 + 0.3 * lfilter([1], [1, -phi], steps, axis=0)).round())


def long_csv(frame):
    rows = frame.rename_axis("date").melt(var_name="region", value_name="cases", ignore_index=False)
    return rows.to_csv(float_format="%g").encode()


def varying_seasons(draws, weeks, places, shared=0.0):
    """Expected cases: one epidemic a year, of its own size and onset. `shared` of their variance is national."""
    years = weeks // 52 + 2

    def varying():
        return np.sqrt(shared) * draws.normal(size=(years, 1)) + np.sqrt(1 - shared) * draws.normal(
            size=(years, places)
        )

    sizes = 200 * np.exp(0.6 * varying())
    peaks = 52.18 * np.arange(years)[:, None] + 4 * varying()
    return 5 + (sizes * np.exp(-0.5 * ((np.arange(weeks)[:, None, None] - peaks) / 5) ** 2)).sum(axis=1)


def county_export(weeks=160, counties=("Adams", "Brook", "Clay"), pathogens=("Influenza", "COVID-19", "RSV")):
    """One row for each week, county and pathogen. A longer one repeats a shorter one's rows."""
    ends = pd.date_range("2023-12-09", periods=weeks, freq="7D")
    parts = []
    for county in counties:
        for pathogen in pathogens:
            draws = np.random.default_rng(list(f"{county}{pathogen}".encode()))
            expected = (12 + len(pathogen) * 3) * np.exp(1.2 * season(weeks + len(pathogen))[-weeks:, 0])
            columns = {"week_ending": ends, "county": county, "pathogen": pathogen}
            parts.append(pd.DataFrame(columns | {"admissions": draws.poisson(expected)}))
    return pd.concat(parts).sort_values("week_ending", kind="stable", ignore_index=True)


def hub_rows(predicted, codes=CODES, leads=(1, 2, 3, 4)):
    """`predicted(lead)` has the forecast of each week. Dates are Saturdays, and horizon 0 is a lead of one week."""
    parts = []
    for lead in leads:
        rows = predicted(lead)[-104:].rename(columns=codes).melt(var_name="location", ignore_index=False)
        ending = rows.index + pd.Timedelta(days=6)
        made_on = ending - pd.Timedelta(weeks=lead - 1)
        parts.append(rows.assign(reference_date=made_on, horizon=lead - 1, target_end_date=ending))
    return pd.concat(parts, ignore_index=True).assign(target="cases", output_type="quantile", output_type_id=0.5)


def with_ranges(rows, width=1.0, levels=HUB_QUANTILES):
    """At a width of 1 they are right for the last value of a `drifting` series with φ = 0.9."""
    spread = 0.3 * np.sqrt(2 * (1 - 0.9 ** (rows["horizon"] + 1)) / 0.19) * width
    parts = [rows.assign(output_type_id=level, value=rows["value"] * np.exp(spread * ndtri(level))) for level in levels]
    return pd.concat(parts, ignore_index=True)
