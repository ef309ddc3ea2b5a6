"""From the question to its result."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...data.dataset import Dataset
from ...entropy import windows
from ...entropy.method import AS_PUBLISHED, Method
from ...entropy.panel import Panel
from ...entropy.scoring import score
from ...errors import InputError
from ...forecast import simple
from ...forecast.forecasts import joined
from ...forecast.horizon import Track, errors_by_target, every_task, place_parts
from ...forecast.model import Forecaster
from ...forecast.series import divided, trailing_sum
from ...inference.correlation import FEWEST_SEASONS, Correlation, rank_correlation
from ...inference.estimates import mean_of
from ...pool import in_parallel, in_stages
from ...size import Size
from ..definition import Analysis, Question, size_of_data
from ..outlook.compute import size_of_fit
from ..outlook.result import series_of
from ..selection import values_of, years_of
from ..yearly import score_years
from . import words
from .result import MEASURES, MODELS, MOST_AHEAD, REPORTED, Forecast, ForecastResult
from .spectral import spectral_predictability

_USEFUL = 0.2  # the least correlation that counts as a yes
_FEWEST_CASES = 10
_FEWEST_SIMILAR = 20
_SIMILAR = 0.03
_NO_ERROR = 1e-3  # a year's errors that sum to so little are rounding
_VALUES_AT_ONCE = 200_000


def following_year(dataset: Dataset) -> int:
    return max(dataset.period.per_year, 4)


def compute(question: Question[Forecast]) -> ForecastResult:
    settings = question.settings
    datasets = question.datasets
    tried = in_stages(lambda dataset: _backtest(dataset, settings), datasets)
    skills = np.concatenate([skills for _, skills in tried])
    cases = pd.concat([cases for cases, _ in tried], ignore_index=True)
    cases["skill"] = skills[:, list(MODELS).index(settings.model), settings.ahead - 1]
    known = cases["skill"].notna().to_numpy()
    cases = cases[known].reset_index(drop=True)
    latest = pd.concat([_latest(dataset, settings) for dataset in datasets], ignore_index=True)
    if latest.empty:
        raise settings.no_estimate(datasets[0], datasets[0].places)
    if cases["above_chance"].count() < _FEWEST_CASES:
        raise InputError(
            f"There is too little history to check forecasts: it takes {_FEWEST_CASES} windows that are followed by "
            f"a year with {REPORTED:.0%} reported, and the data have {cases['above_chance'].count()}. Use "
            "more places or years, or a shorter window. The horizon needs only a year and a half of weekly data."
        )
    return ForecastResult(
        question=question,
        windows=cases,
        correlations=pd.DataFrame([_correlation(cases, measure, settings.seed) for measure in MEASURES]),
        models=_models(cases["above_chance"], skills[known]),
        latest=_with_similar(latest, cases),
    )


def _backtest(dataset: Dataset, settings: Forecast) -> tuple[pd.DataFrame, Floats]:
    """One row for each well-reported window that a well-reported year follows, and the skills in that year."""
    span = following_year(dataset)
    # Counted from the first value, so that later data move none of them.
    laid_out = windows.a_year_apart(settings.window, years_of(dataset), settings.window - 1)
    laid_out = laid_out.take(
        (laid_out.ends + span <= len(dataset.table)) & settings.in_range(dataset)[laid_out.ends - 1]
    )
    panel = settings.panel(dataset, dataset.parts)
    as_published = Panel.prepare(values_of(dataset, dataset.parts), dataset.parts, dataset.days, Method(**AS_PUBLISHED))
    values = values_of(dataset, dataset.parts)
    values = np.where(np.isnan(panel.values), np.nan, np.nan_to_num(values))  # with gaps as the method sees them
    reported = np.pad(~np.isnan(values), ((0, 0), (1, 0))).cumsum(axis=1)
    kept = reported[:, laid_out.ends] - reported[:, laid_out.starts] >= REPORTED * settings.window
    kept &= reported[:, laid_out.ends + span] - reported[:, laid_out.ends] >= REPORTED * span
    place, window = np.nonzero(kept)
    positions = laid_out.positions()
    # Long windows overlap, so all their values together may be many times the data.
    parts = np.array_split(np.arange(len(place)), 1 + len(place) * settings.window // _VALUES_AT_ONCE)

    def in_windows(table: Floats) -> Iterator[Floats]:
        return (table[place[part, None], positions[window[part]]] for part in parts)

    spectral = np.concatenate([spectral_predictability(part) for part in in_windows(values)])
    sizes = np.concatenate([mean_of(part, axis=1) for part in in_windows(values)])

    records, skills = _replay(dataset, settings, laid_out.ends - 1)
    columns = {
        "data": dataset.title,
        "location": pd.Index(dataset.parts)[place],
        "period": dataset.table.index[laid_out.ends[window] - 1],
        "season": dataset.years[laid_out.ends[window] - 1],
        "above_chance": score(panel, laid_out, settings.shuffles).above_chance[kept],
        "track_record": records[kept],
        "spectral": spectral,
        "published": score(as_published, laid_out, 0).predictability[kept],
        # A rank, so that diseases in different units can be pooled.
        "size": pd.Series(sizes).rank(pct=True).to_numpy(),
    }
    return pd.DataFrame(columns), skills[kept]


def _replay(dataset: Dataset, settings: Forecast, ends: Ints) -> tuple[Floats, Floats]:
    """By place and window: the track record at its end, as on How far ahead, and the next year's skills.

    Those are by model and lead: 1 − the mean absolute error over that of the trailing mean.
    """
    series = series_of(dataset, settings.gaps)
    forecaster = Forecaster(series, MOST_AHEAD)
    span = following_year(dataset)

    def next_year(errors: Floats) -> Floats:
        return trailing_sum(np.fmax(errors, 0).transpose(2, 3, 0, 1), span)[ends + span].swapaxes(0, 1)

    def of_places(places: Ints) -> tuple[Floats, Floats]:
        track = Track.of(forecaster, places, MOST_AHEAD, whole=True)
        tasks = every_task(series, places, MOST_AHEAD)
        made = [model(series, tasks) for model in (simple.smoothing, simple.last_value, simple.last_year)]
        errors = np.concatenate([errors_by_target(joined(made), series), track.errors[:1]])
        of_mean = next_year(np.where(np.isnan(errors), np.nan, track.errors[1]))
        skills = 1 - divided(next_year(errors), np.where(of_mean > _NO_ERROR, of_mean, 0))
        return track.records[settings.ahead - 1, ends].T, skills

    parts = place_parts(series, len(MODELS) * MOST_AHEAD, whole=True)
    records, skills = zip(*in_parallel(of_places, parts), strict=True)
    rows = pd.Index(dataset.places).get_indexer(pd.Index(dataset.parts))
    return np.concatenate(records, dtype=float)[rows], np.concatenate(skills, dtype=float)[rows]


def _latest(dataset: Dataset, settings: Forecast) -> pd.DataFrame:
    """Each place's latest year that counts, scored as on the page through time."""
    panel = settings.panel(dataset, dataset.places)
    yearly = score_years(dataset, panel, settings, 0)
    if yearly is None:
        return pd.DataFrame()
    every = yearly.scores.windows
    last = len(every) - 1 - yearly.counted[:, ::-1].argmax(axis=1)
    scores = score(
        panel,
        replace(every, starts=every.starts[last, None], ends=every.ends[last, None]),
        settings.shuffles,
        tested=True,
    )
    columns = {
        "data": dataset.title,
        "location": dataset.places,
        "period": dataset.table.index[every.ends[last] - 1],
        "above_chance": scores.above_chance[:, 0],
        "p_value": scores.p_value[:, 0],
    }
    return pd.DataFrame(columns).dropna(subset="above_chance")


def _correlation(cases: pd.DataFrame, measure: str, seed: int) -> dict[str, float | str]:
    known = cases.dropna(subset=measure)
    found = rank_correlation(known[measure], known["skill"], known["size"], known["location"], known["season"], seed)
    counts = {"windows": len(known), "places": known["location"].nunique(), "seasons": known["season"].nunique()}
    return {"measure": measure, **found._asdict(), **counts, "verdict": _verdict(found, counts["seasons"])}


def _verdict(found: Correlation, seasons: int) -> str:
    if seasons < FEWEST_SEASONS or np.isnan(found.adjusted_low):
        return "unclear"
    if found.adjusted_low > 0:
        return "yes" if found.adjusted_low > _USEFUL else "weakly"
    return "unclear" if found.adjusted_high > _USEFUL else "no"


def _models(above_chance: "pd.Series[float]", skills: Floats) -> pd.DataFrame:
    labels = pd.MultiIndex.from_product([MODELS, range(1, MOST_AHEAD + 1)], names=["model", "ahead"])
    table = pd.DataFrame(skills.reshape(len(skills), -1), columns=labels)[above_chance.notna()]
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = table.rank().corrwith(above_chance.rank())
    return pd.DataFrame({"median_skill": table.median(), "correlation": correlation}).reset_index()


def _with_similar(latest: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """The middle 80% of the skill that followed windows of the same disease, about as predictable as each latest."""
    known = cases.dropna(subset="above_chance")
    rounded = latest["above_chance"].round(2)
    latest = latest.assign(similar=0, skill_low=np.nan, skill_high=np.nan)
    for (title, _), group in latest.groupby(["data", rounded]):
        rows = group.index
        above = rounded[rows[0]]
        skill = known["skill"][(known["data"] == title) & ((known["above_chance"] - above).abs() <= _SIMILAR)]
        latest.loc[rows, "similar"] = len(skill)
        if len(skill) >= _FEWEST_SIMILAR:
            latest.loc[rows, ["skill_low", "skill_high"]] = np.quantile(skill, [0.1, 0.9])
    return latest


def size(question: Question[Forecast]) -> Size:
    """The windows start a year apart, so long ones overlap."""
    settings = question.settings
    years = sum(dataset.table.size / dataset.period.per_year for dataset in question.datasets)
    data = size_of_data(question)
    copies = years * settings.window * (settings.shuffles * settings.passes + 30)
    fits = [size_of_fit(dataset, MOST_AHEAD) for dataset in question.datasets]
    held = max(fit.held for fit in fits) + data.held + 40 * years
    return Size(held, sum(fit.scanned for fit in fits) + data.scanned + copies)


FORECAST = Analysis(
    name="forecast",
    title="Does predictability say when to trust a forecast?",
    settings=Forecast,
    result=ForecastResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    several=True,
)
