"""Predictability through time: rolling or expanding windows (the study's Figs. 1 and 4a)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..engine.chance import chance
from ..engine.estimates import estimate
from ..engine.kernels import CONSTANT
from ..engine.pool import in_stages
from ..engine.series import Series, Windows, stream_of
from ..findings import formats
from ..settings import Choice, Day, Flag, option
from .definition import Analysis, Datasets, Result, Tables
from .one_window import against_last_year, describe_window, window_tables
from .selection import SIGNIFICANT, Selection, shuffles_option

MOST_DRAWN = 4
_NOTABLE_STEP = 0.05
_REASONS = pd.CategoricalDtype(["too few complete patterns", "all reported values are equal"])


@dataclass(frozen=True, kw_only=True)
class Rolling(Selection):
    view_only = ("show",)

    show: str = option(
        "predictability",
        Choice({"predictability": "Predictability", "above_chance": "Above chance", "entropy": "Entropy"}),
        "Show",
        "Predictability is 1 minus entropy. Above chance subtracts what shuffled data score.",
    )
    expanding: bool = option(False, Flag(), "Expanding window", "Each window reaches back to the first value.")
    references: bool = option(False, Flag(), "Noise and sine references", "The two extremes, scored the same way.")
    shuffles: int = shuffles_option(199, fewest=0)
    at: str | None = option(None, Day("12-31"), "Window ending", "The window to look inside. Or click the chart.")
    test: str = option(
        "blocks",
        Choice({"blocks": "Regroup blocks", "multinomial": "As in the study"}),
        "Test against the year before",
        "The study’s multinomial test ignores serial order, so it fires too often.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        named = self.location or self.combine or len(datasets[0].places) == 1
        return super().suggested(datasets) | ({} if named else {"location": self.focus(datasets[0])})

    def windows(self, series: Series) -> Windows:
        edges = np.arange(len(series.values) + 1, dtype=np.int32)
        starts = edges[: -self.window]
        return Windows(np.minimum(series.first, starts) if self.expanding else starts, edges[self.window :])


def score_windows(dataset: Dataset, place: str, settings: Rolling) -> tuple[pd.DataFrame, float]:
    """Every window of one place, labelled by its last period, and p for their mean within the date range."""
    series = settings.series(dataset, place)
    windows = settings.windows(series)
    found = estimate(series, windows, settings)
    columns: dict[str, Any] = {"entropy": found.entropy, "predictability": 1 - found.entropy}
    overall_p = np.nan
    if settings.shuffles:
        block = max(series.end - series.first, 1) if settings.expanding else settings.window
        counted = settings.in_range(dataset)[settings.window - 1 :]
        luck = chance(series, windows, settings, settings.shuffles, block, columns["predictability"], counted)
        columns |= {"chance": luck.mean, "above_chance": columns["predictability"] - luck.mean}
        columns |= {"p_value": luck.p_value, "chance_low": luck.low, "chance_high": luck.high}
        overall_p = luck.overall_p
    missing = found.pair < 0
    for name, by_pair in zip(("d", "tau"), np.array(settings.pairs, np.int16).T, strict=True):
        fixed = by_pair[0] == by_pair[-1]
        values = np.full(len(missing), by_pair[0]) if fixed else by_pair.take(found.pair, mode="clip")
        columns[name] = pd.arrays.IntegerArray(values, missing.copy())
    columns["patterns"] = found.patterns
    if settings.select == "observed":
        columns["score"] = np.where(missing, np.nan, found.score)
    reasons = (missing.view(np.int8) - 1) + (found.pair == CONSTANT)
    columns["reason"] = pd.Categorical.from_codes(reasons, dtype=_REASONS, validate=False)
    return pd.DataFrame(columns, dataset.table.index[settings.window - 1 :].rename("period"), copy=False), overall_p


def score_places(dataset: Dataset, settings: Rolling) -> dict[str, tuple[pd.DataFrame, float]]:
    """`score_windows` for each chosen place. It is an error if no window in the date range has an estimate."""
    places = settings.places(dataset)
    scored = dict(zip(places, in_stages(lambda place: score_windows(dataset, place, settings), places), strict=True))
    inside = settings.in_range(dataset)[settings.window - 1 :]
    if not any((inside & ~np.isnan(table["entropy"].to_numpy())).any() for table, _ in scored.values()):
        raise settings.no_estimate(dataset, places)
    return scored


def within_range(table: pd.DataFrame, settings: Rolling) -> pd.DataFrame:
    return table.loc[settings.start : settings.end] if settings.start or settings.end else table


def compute(datasets: Datasets, settings: Rolling) -> Tables:
    dataset = datasets[0]
    scored = score_places(dataset, settings)
    shown = {place: within_range(table, settings) for place, (table, _) in scored.items()}
    values = {place: within_range(dataset.table[[place]].set_axis(["value"], axis=1), settings) for place in shown}
    tables = {
        "windows": _stacked(shown, "location"),
        "places": pd.DataFrame([_overview(place, shown[place], scored[place][1]) for place in shown]),
        "values": _stacked(values, "location"),
    }
    if settings.references:
        tables["references"] = _stacked(_references(dataset, settings), "reference")
    place = next(place for place, table in shown.items() if table["entropy"].notna().any())
    inspected = _inspected(shown[place], settings)
    series = settings.series(dataset, place)
    return tables | window_tables(
        dataset, place, settings.windows(series), scored[place][0], inspected, settings, settings.test
    )


def _stacked(tables: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    return pd.concat(tables, names=[key, "period"]).reset_index()


def _inspected(shown: pd.DataFrame, settings: Rolling) -> Any:
    """The last period of the window asked for, or of the final one; if that is empty, of the last well-reported."""
    if settings.at and isinstance(shown.index, pd.DatetimeIndex):
        return shown.index[max(len(shown.loc[: settings.at]) - 1, 0)]
    patterns = shown["patterns"].where(shown["entropy"].notna())
    return shown.index[-1] if patterns.notna().iloc[-1] else patterns.index[patterns >= 0.9 * patterns.max()][-1]


def _overview(place: str, table: pd.DataFrame, overall_p: float) -> dict[str, Any]:
    known = np.isfinite(table["entropy"].to_numpy())
    row = {"location": place, "windows": known.sum(), "predictability": table["predictability"].mean()}
    if "chance" not in table or not known.any():
        return row
    above, flagged = table["above_chance"].to_numpy()[known], table["p_value"].to_numpy()[known] <= SIGNIFICANT
    row |= {"above_chance": np.nanmean(above), "share_significant": flagged.mean(), "p_value": overall_p}
    # The split that explains most of the variation, with a tenth of the windows or more on each side.
    sizes = np.arange(len(above) // 10 + 1, len(above) * 9 // 10)
    if len(sizes):
        excess = np.nancumsum(above - row["above_chance"])[sizes - 1]
        split = sizes[np.argmax(excess**2 / (sizes * (len(above) - sizes)))]
        row |= {"step": table.index[known][split], "before": above[:split].mean(), "after": above[split:].mean()}
        row |= {"share_before": flagged[:split].mean(), "share_after": flagged[split:].mean()}
    return row


def _references(dataset: Dataset, settings: Rolling) -> dict[str, pd.DataFrame]:
    size = len(dataset.table)
    noise = np.random.default_rng(stream_of(settings.seed, "references")).normal(size=size)
    sine = np.sin(2 * np.pi * np.arange(size) / max(dataset.period.per_year, 12)) + 0.01 * noise
    tables = {}
    for name, values in {"White noise": noise, "Sine wave": sine}.items():
        series = Series.prepare(values, name, dataset.days, settings)
        entropy = estimate(series, settings.windows(series), settings).entropy
        table = pd.DataFrame({"entropy": entropy, "predictability": 1 - entropy}, dataset.table.index[-len(entropy) :])
        tables[name] = within_range(table, settings)
    return tables


def cost(datasets: Datasets, settings: Rolling) -> float:
    size = len(datasets[0].table) * len(settings.places(datasets[0]))
    # Copies of long windows are held together, so their memory is charged as time.
    held = min(len(datasets[0].table), size if settings.expanding else 4 * settings.window) * settings.shuffles
    return settings.scan_cost(size, size) * (settings.shuffles + 3) + 2e-6 * size + 1e-6 * held


def findings(result: Result[Rolling]) -> list[str]:
    sentences = [_verdict(result, row) for _, row in result.places.head(MOST_DRAWN).iterrows()]
    if len(result.places) > MOST_DRAWN:
        sentences.append(f"Only the first {MOST_DRAWN} places are drawn. The table of windows holds them all.")
    if (first := notable_step(result)) is not None:
        sentences.append(
            f"The largest {'fall' if first['after'] < first['before'] else 'rise'} comes with the window ending "
            f"{formats.last_day(result.dataset, first['step'])}: from {formats.score(first['before'])} above chance "
            f"before it ({first['share_before']:.0%} of windows beat chance) to {formats.score(first['after'])} after "
            f"({first['share_after']:.0%})."
        )
    window = result.window.iloc[0]
    if window["period"] == result.dataset.table.index[-1] and (season := against_last_year(window)):
        sentences.append(f"The latest window, to {formats.last_day(result.dataset, window['period'])}, is {season}")
    return sentences


def notable_step(result: Result[Rolling]) -> "pd.Series[Any] | None":
    """The one place's row, if it is predictable and its level moves enough to speak of."""
    first = result.places.iloc[0]
    moved = abs(first.get("after", 0) - first.get("before", 0)) >= _NOTABLE_STEP
    predictable = len(result.places) == 1 and first.get("p_value", 1) <= SIGNIFICANT
    return first if predictable and moved and not result.settings.expanding else None


def _verdict(result: Result[Rolling], row: "pd.Series[Any]") -> str:
    subject = formats.subject(result.dataset, [row["location"]])
    if not row["windows"]:
        return str(result.settings.no_estimate(result.dataset, [row["location"]]))
    if 1 / (1 + result.settings.shuffles) > SIGNIFICANT:
        return (
            f"{subject} scored {formats.score(row['predictability'])} on average. Noise scores above zero too: "
            "use 19 shuffles or more to tell the two apart."
        )
    if row["p_value"] > SIGNIFICANT:
        return (
            f"{subject} cannot be told from noise: {formats.score(row['above_chance'])} above chance on average "
            f"({formats.p_text(row['p_value'])})."
        )
    return (
        f"{subject} looked more predictable than chance in {row['share_significant']:.0%} of windows (noise would in "
        f"about 5%), and {formats.score(row['above_chance'])} above chance on average."
    )


def inside_window(result: Result[Rolling]) -> list[str]:
    return describe_window(result.dataset, result.window.iloc[0])


def methods(result: Result[Rolling]) -> str:
    settings, period = result.settings, result.dataset.period
    windows = "expanded from the first value, starting at" if settings.expanding else "rolled one period at a time over"
    return (
        f"{formats.method_paragraph(settings, period)} Windows {windows} {period.count(settings.window)} and are "
        f"labelled by their last period. p-values rank each window among {settings.shuffles} copies, shuffled within "
        "blocks as long as the longest window."
    )


ROLLING = Analysis(
    name="rolling",
    question="When is it predictable?",
    settings=Rolling,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
)
