"""The study's figures as published and under the default method, put together from the ordinary analyses."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.published import SOURCES, STUDY
from ..engine.divergence import multinomial_test
from ..engine.method import AS_PUBLISHED, seed_option
from ..engine.pool import in_stages
from ..engine.series import Windows, stream_of
from ..errors import InputError
from ..findings import formats
from ..settings import Choice, option
from .definition import Analysis, AnalysisSettings, Datasets, Question, Result, Tables
from .diseases import DISEASES
from .length import LENGTH
from .networks import NETWORKS
from .rolling import ROLLING
from .selection import SIGNIFICANT
from .vaccine import VACCINE

METHODS = {"published": "As published", "default": "Default method"}
_TERRITORIES = ["American Samoa", "Guam", "Northern Mariana Islands", "Pac Trust Terr", "Virgin Islands"]
_SCORES = ["predictability", "chance"]
YEARS_DIFFERING = "Share of years unlike the last (multinomial test)"
FLUCTUATION_TEST = "p of that test over all years"
_FIG2_BINS = ((14, 18), (48, 52), (90, 100))

_TEXAS = {"location": "Texas", "start": 1929, "show": "entropy"}
_FIG2 = {"d": (2, 5), "group": "reported", "window": 101, "lengths": range(12, 102), "starts": 500}
_VARIANT = {"starts": 50}  # enough for curves pooled over every state

# Each figure: its analysis, the options of both versions, and those of the published one alone.
_FIGURES: dict[str, dict[str, tuple[Analysis[Any], dict[str, Any], dict[str, Any]]]] = {
    "main": {
        "fig1": (ROLLING, _TEXAS | {"end": 1964, "references": True}, {}),
        "fig2": (LENGTH, {}, _FIG2),
        "fig3": (DISEASES, {}, {"d": (2, 5), "show": "predictability", "whole_as_study": True}),
        "fig4a": (ROLLING, _TEXAS | {"end": 1983, "expanding": True}, {}),
        "fig4b": (VACCINE, {}, {"differences": True}),
    },
    "supplement": {
        "sweep": (LENGTH, _VARIANT | {"d": (2, 5), "tau": (1, 4)}, _FIG2),
        "weighted": (LENGTH, _VARIANT | {"weighted": True}, _FIG2),
    },
    "networks": {"fig5": (NETWORKS, {}, {"d": 4})},
}


@dataclass(frozen=True, kw_only=True)
class Study(AnalysisSettings):
    part: str = option(
        "main",
        Choice({"main": "Figs. 1–4", "networks": "Fig. 5", "supplement": "Supp. Figs. 4–5"}),
        "Part",
        "Which of the study’s figures to compute.",
    )
    seed: int = seed_option()

    def shape(self, dataset: Dataset) -> Dataset:
        return _states_only(dataset)

    def check(self, datasets: Datasets) -> None:
        if not any(dataset.name in ("study-measles", "measles") for dataset in datasets):
            raise InputError("The study needs its measles data. Leave out the data setting, or add “measles” to it.")


@lru_cache(maxsize=2 * len(STUDY))
def _states_only(dataset: Dataset) -> Dataset:
    return replace(dataset, table=dataset.table.drop(columns=_TERRITORIES, errors="ignore"))


def panel_names(settings: Study) -> list[str]:
    return [f"{figure}-{method}" for figure in _FIGURES[settings.part] for method in METHODS]


def panel(datasets: Datasets, settings: Study, name: str) -> Question[Any]:
    """The ordinary question behind a panel such as "fig1-published"."""
    figure, method = name.split("-")
    analysis, shared, published = _FIGURES[settings.part][figure]
    options = (AS_PUBLISHED | published if method == "published" else {}) | shared | {"seed": settings.seed}
    measles = [dataset for dataset in datasets if dataset.name in ("study-measles", "measles")][-1:]
    return analysis.ask(datasets if analysis.several else measles if analysis.default_data else [], options)


def panel_result(result: Result[Study], name: str) -> Result[Any]:
    tables = {key.removeprefix(f"{name}-"): table for key, table in result.tables.items() if key.startswith(f"{name}-")}
    return panel(result.datasets, result.settings, name).answer(tables)


def compute(datasets: Datasets, settings: Study) -> Tables:
    names = panel_names(settings)
    results = dict(zip(names, in_stages(lambda name: _answer(panel(datasets, settings, name)), names), strict=True))
    rows = [
        {
            "figure": name.split("-")[0],
            "quantity": quantity,
            name.split("-")[1]: value,
            f"{name.split('-')[1]}_chance": luck,
        }
        for name, result in results.items()
        for quantity, value, luck in _key_values(result)
    ]
    values = pd.DataFrame(rows).groupby(["figure", "quantity"], sort=False).first().reset_index()
    panels = {f"{name}-{key}": table for name, result in results.items() for key, table in result.tables.items()}
    return {"comparison": values} | {name: table for name, table in panels.items() if not name.endswith("-pairs")}


def _answer(question: Question[Any]) -> Result[Any]:
    result = question.answer()
    if question.analysis is VACCINE:
        noise = replace(question, datasets=[_shuffled(question.dataset, question.settings.seed)])
        result.boxes["chance"] = noise.answer().boxes["median"]
    return result


def _shuffled(dataset: Dataset, seed: int) -> Dataset:
    """Each place's values in random order, around the same gaps."""
    values, draws = dataset.values.copy(), np.random.default_rng(stream_of(seed, "baseline"))
    for row in values:
        row[~np.isnan(row)] = draws.permutation(row[~np.isnan(row)])
    return replace(dataset, table=pd.DataFrame(values.T, dataset.table.index, dataset.table.columns))


def _key_values(result: Result[Any]) -> list[tuple[Any, ...]]:
    """The numbers that sum a panel up, each with what shuffled data give."""
    if result.analysis is LENGTH:
        return [
            (f"{title}, {low}–{high} weeks", *(np.average(own[name], weights=own["windows"]) for name in _SCORES))
            for title, curve in result.curve.groupby("data", sort=False)
            for low, high in _FIG2_BINS
            if len(own := curve[curve["length"].between(low, high)])
        ]
    if result.analysis is DISEASES:
        medians = result.whole.groupby("data", sort=False)[[*_SCORES, "selected_d"]].median()
        scores = [(f"{title}, median", *row[:2]) for title, *row in medians.itertuples()]
        return scores + [(f"{title}, median d", d, np.nan) for title, d in medians["selected_d"].items()]
    if result.analysis is VACCINE:
        return [(f"Median JS, {row['comparison']}", row["median"], row["chance"]) for _, row in result.boxes.iterrows()]
    if result.analysis is NETWORKS:
        boxes = result.boxes.to_dict("records")
        return [(f"{row['contacts']}, {row['multiple']:g}× threshold", row["median"], row["chance"]) for row in boxes]
    if result.settings.expanding:
        last = result.windows.dropna(subset="entropy").iloc[-1]
        return [("Entropy of the whole series", last["entropy"], 1 - last["chance"])]
    return _fluctuations(result)


def _fluctuations(result: Result[Any]) -> list[tuple[str, float, float]]:
    """Entropy over consecutive one-year windows, and the study's test of whether their patterns vary."""
    dataset, settings = result.dataset, result.settings
    series = settings.series(dataset, "Texas")
    starts = np.arange(series.first, series.end - settings.window, settings.window)
    yearly = result.windows.set_index("period").reindex(dataset.table.index[starts + settings.window - 1])
    starts, yearly = starts[yearly["entropy"].notna()], yearly.dropna(subset="entropy")
    d, tau = (int(value) for value in yearly[["d", "tau"]].value_counts().index[0])
    histograms = series.histograms(Windows(starts, starts + settings.window), d, tau, settings)
    held, draws = histograms.sum(axis=1).astype(int), series.draws("fluctuations")
    each = [
        multinomial_test(histograms[year : year + 2], held[year : year + 2], draws) for year in range(len(held) - 1)
    ]
    return [
        ("Mean entropy of one-year windows", yearly["entropy"].mean(), 1 - yearly["chance"].mean()),
        ("Lowest entropy", yearly["entropy"].min(), np.nan),
        ("Highest entropy", yearly["entropy"].max(), np.nan),
        (YEARS_DIFFERING, float(np.mean(np.array(each) <= SIGNIFICANT)), np.nan),
        (FLUCTUATION_TEST, multinomial_test(histograms, held, draws), np.nan),
    ]


def cost(datasets: Datasets, settings: Study) -> float:
    questions = [panel(datasets, settings, name) for name in panel_names(settings)]
    return sum(question.analysis.cost(question.datasets, question.settings) for question in questions)


def findings(result: Result[Study]) -> list[str]:
    if result.settings.part == "networks":
        return panel_result(result, "fig5-default").findings[:2]
    first = "fig2" if result.settings.part == "main" else "sweep"
    rows = result.comparison[result.comparison["figure"] == first]
    short, long = (rows[rows["quantity"].str.match(f"Measles.*{low}–")].iloc[0] for low in (14, 90))
    above = [formats.score(row["default"] - row["default_chance"]) for row in (short, long)]
    sentences = [
        f"For measles, predictability falls as windows grow: from {formats.score(short['published'])} at about 16 "
        f"weeks to {formats.score(long['published'])} at about 95 as published, and from {above[0]} to {above[1]} "
        "above chance under the default method.",
        "The method is Scarpino and Petri’s. Their code lets missing weeks and runs of equal counts form patterns, so "
        f"shuffled data with the same gaps score {formats.score(short['published_chance'])} at 16 weeks. The default "
        "method skips gaps, breaks ties at random and sets every number beside chance.",
    ]
    if absent := [SOURCES[name].title for name in STUDY if name not in {dataset.name for dataset in result.datasets}]:
        sentences.append(
            f"{len(absent)} of the study’s {len(STUDY)} data sets are not here, so this shows what the others allow "
            "and will differ from the paper. Run “epihorizon fetch”, or set EPIHORIZON_MIRROR, to get them."
        )
    return sentences


def methods(result: Result[Study]) -> str:
    return (
        "Figures of Scarpino and Petri (2019) were computed twice. As published: comparisons with a missing value are "
        "false, ties are ranked by position, and d is chosen by Brandmaier’s rule at τ = 1. Default method: patterns "
        "that touch a gap are skipped, ties are broken at random, and the lowest entropy over τ = 1–4 at d = 3 is "
        f"taken. Each is set beside the same analysis of shuffled values (seed {result.settings.seed}). The Pacific "
        "territories and the Virgin Islands were left out."
    )


STUDY_FIGURES = Analysis(
    name="study",
    question="What does the original study show?",
    settings=Study,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    default_data=STUDY,
    several=True,
)
