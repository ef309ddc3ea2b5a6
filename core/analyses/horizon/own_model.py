"""Is it my model or the data? Models' forecasts beside the outlook's, on the same places, dates and leads."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...data.revisions import known_on
from ...errors import InputError
from ...forecast import comparing, hub_files, hub_forecasts
from ...forecast.forecasts import HUB_QUANTILES, Forecasts, Tasks
from ...forecast.horizon import longest_lead
from ...forecast.model import NAME, Forecaster
from ...forecast.series import Series
from ...phrases import quoted
from ...pool import in_parallel
from ...rows import Row
from ..outlook.result import series_of
from .model_result import HARD, LeftOut, ModelLead, ModelPlace, ModelVerdict
from .result import HowFarAheadResult

_AXES = ("lead", "origin", "place")


def compared(
    result: HowFarAheadResult, source: hub_files.Source, where: Mapping[str, object], focus: str | None = None
) -> HowFarAheadResult:
    """The result with its tables about models filled in. They start with the `focus`, or else the best model."""
    dataset = result.dataset
    series = result.settings.known(dataset)
    submitted = hub_files.read(source, where)
    rows = hub_forecasts.on_dataset(submitted.tasks, dataset).replace({"model_id": {NAME: f"{NAME} (submitted)"}})
    rows["origin"] = rows["position"] - rows["lead"]
    rows["reason"] = _reasons(rows.assign(median=submitted.quantiles[0.5]), result, series)
    left_out = _left_out(rows, submitted.faults)
    scored = rows[rows["reason"] == ""]
    if scored.empty:
        reason = left_out["reason"].iloc[0]
        raise InputError(f"None of these forecasts can be scored against {dataset.title}. Most are {reason}.")
    contest = _Contest.of(scored, submitted.quantiles, result, series)
    names = scored["model_id"].unique().tolist()
    parts = zip(*in_parallel(contest.tables, [*names, NAME]), strict=True)
    models, leads, places = (pd.concat(tables, ignore_index=True) for tables in parts)
    models = models.assign(
        model=models["model_id"],
        p_value=models["q_value"],
        left_out=models["model_id"].map(left_out.groupby("model_id")["forecasts"].sum()).fillna(0).astype(int),
        relative_to=contest.baseline.models[0],
        lead_is_horizon=rows["counts_from_origin"].all(),
    )
    order = _ranked(models, focus, left_out)
    detailed = order if len(names) > 1 else names  # a lone model's rows already hold the outlook's scores
    places = places.sort_values("against_outlook", ascending=False, kind="stable")
    return replace(
        result,
        models=_in_order(models, order, ModelVerdict),
        model_leads=_in_order(_with_hard(leads, "lead"), detailed, ModelLead),
        model_places=_in_order(_with_hard(places, "location"), detailed, ModelPlace),
        model_left_out=left_out,
    )


def _reasons(rows: pd.DataFrame, result: HowFarAheadResult, series: Series) -> "pd.Series[str]":
    """Why each forecast cannot be scored, if it cannot."""

    def reported(periods: "pd.Series[int]") -> Bools:
        last = len(series.values) - 1
        return np.asarray(periods.between(0, last) & series.reported[periods.clip(0, last), rows["place"]])

    in_range = result.settings.in_range(result.dataset).take(rows["position"], mode="clip")
    faults = {
        "dated at odds with the horizon": rows["disagrees"],
        "given twice with different values": rows["disputed"],
        "without a median": rows["median"].isna(),
        "for a place that the data lack": rows["place"] < 0,
        "for a period that had ended": rows["lead"] < 1,
        "further ahead than the outlook reaches": rows["lead"] > longest_lead(series.year),
        "outside the chosen dates": ~in_range,
        "for a period with no reported value": ~reported(rows["position"]),
        "made after a period with no reported value": ~reported(rows["origin"]),
    }
    reasons = pd.DataFrame(faults | {"": True}).idxmax(axis=1)  # the first that applies
    usable = rows[reasons == ""].sort_values("made_on", kind="stable")
    replaced = usable.index[usable.duplicated(["model_id", *_AXES], keep="last")]
    return reasons.mask(rows.index.isin(replaced), "replaced by a later forecast")


def _left_out(rows: pd.DataFrame, faults: Mapping[str, str]) -> pd.DataFrame:
    """The commonest reason comes first."""
    table = (
        rows[rows["reason"] != ""]
        .groupby(["model_id", "reason"], as_index=False)
        .agg(forecasts=("lead", "size"), **{name: (name, "first") for name in ("location", "made_on", "horizon")})
        .sort_values("forecasts", ascending=False, kind="stable")
    )
    unread = pd.DataFrame({"model_id": list(faults), "reason": list(faults.values()), "forecasts": 0})
    return pd.concat([table, unread] if faults else [table], ignore_index=True)[LeftOut.columns()]


@dataclass(frozen=True)
class _Contest:
    """What every model is scored on, and against."""

    dataset: Dataset
    series: Series
    rows: pd.DataFrame  # of the forecasts that can be scored
    quantiles: pd.DataFrame
    outlook: Forecasts
    baseline: Forecasts
    revised: Bools  # by origin: whether the outlook saw later versions than the models could

    @classmethod
    def of(cls, rows: pd.DataFrame, quantiles: pd.DataFrame, result: HowFarAheadResult, series: Series) -> "_Contest":
        tasks = Tasks(*(np.unique(rows[axis]) for axis in _AXES))
        levels = np.union1d(quantiles.columns, HUB_QUANTILES)
        outlook, revised = _replayed(result, series, tasks, levels)
        contest = cls(result.dataset, series, rows, quantiles, outlook, outlook, revised)
        return replace(contest, baseline=contest.forecasts(_baseline(rows["model_id"].value_counts().index.tolist())))

    def forecasts(self, model: str) -> Forecasts:
        """The outlook's own are the hubs' quantiles, of every task that some model forecast."""
        levels = self.outlook.quantiles
        rows = self.rows if model == NAME else self.rows[self.rows["model_id"] == model]
        axes = zip(self.outlook.tasks, _AXES, strict=True)
        cells: tuple[Any, ...] = (0, *(labels.searchsorted(rows[name]) for labels, name in axes))
        values = np.full(self.outlook.values.shape, np.nan)
        if model == NAME:
            values[cells] = np.where(np.isin(levels, HUB_QUANTILES), self.outlook.values[cells], np.nan)
        else:
            values[cells] = self.quantiles.loc[rows.index].reindex(columns=levels).to_numpy().clip(min=0)
        return replace(self.outlook, models=(model,), values=values)

    def tables(self, model: str) -> list[pd.DataFrame]:
        """Its scores over all, by lead and by place."""
        tasks = self.outlook.tasks
        baseline = self.outlook if self.baseline.models == (NAME,) else self.baseline
        found = comparing.measures(self.forecasts(model), self.outlook, baseline, self.series, self.revised)
        made = np.isfinite(found["wis"])
        places = pd.Index(self.dataset.places)[tasks.places]
        # A national total would count its states twice.
        parts = places.isin(self.dataset.parts)
        pooled = parts if made[..., parts].any() else ~parts
        periods = self.dataset.table.index[(tasks.leads[:, None] + tasks.origins)[made[..., pooled].any(axis=2)]]
        by_lead = {name: values[..., pooled] for name, values in found.items()}
        overall = {name: np.hstack(list(values))[None] for name, values in by_lead.items()}
        by_place = {name: values.T for name, values in found.items()}
        blocks = comparing.blocks_of(tasks.origins, tasks.leads[-1])
        tables = [
            comparing.summary(overall, blocks).assign(first_period=periods.min(), last_period=periods.max()),
            comparing.summary(by_lead, blocks).assign(lead=tasks.leads),
            comparing.summary(by_place, blocks).assign(location=places),
        ]
        return [table[table["forecasts"] > 0].assign(model_id=model) for table in tables]


def _baseline(models: list[str]) -> str:
    """A hub publishes its baseline beside its ensemble, which tells it from a team's own."""
    hubs = {model.split("-")[0] for model in models if "ensemble" in model.casefold()}
    named = [model for model in models if model.casefold().endswith("baseline") and len(models) > 1]
    return max(named, key=lambda model: model.split("-")[0] in hubs, default=NAME)


def _replayed(result: HowFarAheadResult, series: Series, tasks: Tasks, levels: Floats) -> tuple[Forecasts, Bools]:
    """The outlook from each origin as it was first published. Where it cannot be, revised values stand in."""
    outlook = Forecaster(series, tasks.leads[-1]).quantiles(tasks, levels)
    revised = np.ones(outlook.values.shape[2:4], bool)
    for row, origin in enumerate(tasks.origins):
        if version := _first_published(result.dataset, result.dataset.table.index[origin]):
            known = series_of(version, result.settings.gaps)
            last = np.array([len(known.values) - 1])
            then = Forecaster(known, tasks.leads[-1]).quantiles(tasks._replace(origins=last), levels)
            revised[row] = ~known.reported[-1, tasks.places]
            outlook.values[:, :, row, ~revised[row]] = then.values[:, :, 0, ~revised[row]]
    return outlook, revised


def _first_published(dataset: Dataset, period: pd.Timestamp) -> Dataset | None:
    """The first version that holds this period, unless it holds later ones too, and so has had time to be revised."""
    dates = dataset.archive.dates if dataset.archive else pd.DatetimeIndex([])
    for day in dates[dates >= dataset.period.last_day(period)]:
        with suppress(InputError):  # an early version may hold no whole period
            table = known_on(dataset, day).table.reindex(columns=dataset.table.columns)
            last = table.dropna(how="all").index.max()
            if last >= period:
                return replace(dataset, table=table[:period]) if last == period else None
    return None


def _ranked(models: pd.DataFrame, focus: str | None, left_out: pd.DataFrame) -> list[str]:
    """The focus, then the rest as a hub ranks them."""
    order: list[str] = models.sort_values("relative_wis", kind="stable")["model_id"].tolist()
    entrants = [name for name in order if name != NAME]
    if focus and focus not in entrants:
        reasons = "".join(f" ({reason})" for reason in left_out["reason"][left_out["model_id"] == focus][:1])
        raise InputError(f"No forecast by “{focus}” can be scored{reasons}. Choose from: {quoted(entrants)}.")
    # A model that sat out most rounds can rank first by luck.
    regular = set(_regular(models, "relative_to")["model_id"]) - set(models["relative_to"])
    first = focus or max(entrants, key=lambda name: name in regular)
    return [first, *(name for name in order if name != first)]


def _regular(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """The rows of models that made at least half of their group's forecasts."""
    return table[2 * table["forecasts"] >= table.groupby(by)["forecasts"].transform("max")]


def _with_hard(table: pd.DataFrame, by: str) -> pd.DataFrame:
    best = table[by].map(_regular(table, by).groupby(by)["model"].min())
    return table.assign(best_miss=best, hard=best > HARD)


def _in_order(table: pd.DataFrame, models: list[str], row: type[Row]) -> pd.DataFrame:
    table = table.assign(verdict=table["verdict"].mask(table["model_id"] == NAME, ""))
    return table.set_index("model_id").loc[models].reset_index()[row.columns()]
