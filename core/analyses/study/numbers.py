"""The numbers that sum up each of the study's figures, beside what shuffled data give."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...draws import draws_for
from ...entropy import windows
from ...entropy.curves import mean_between
from ...entropy.divergence import multinomial_test
from ...entropy.measuring import histograms
from ...inference.significance import is_clear
from ..definition import Question, Result
from ..diseases.result import DiseasesResult
from ..length.result import LengthResult
from ..network.result import NetworkBox, NetworksResult
from ..rolling.result import RollingResult, RollingWindow
from ..selection import years_of
from ..vaccine.result import ComparisonBox, VaccineResult
from .result import PAPER_P, Fluctuations, Quantity

_FIG2_WEEKS = ((14, 18), (48, 52), (90, 100))


class _Number(NamedTuple):
    quantity: str
    value: float
    shuffled: float = np.nan


def answer(question: Question[Any]) -> Result[Any]:
    """A panel's result. Fig. 4b's boxes gain the medians of shuffled data."""
    result = question.answer()
    if not isinstance(result, VaccineResult):
        return result
    noise = replace(question, datasets=[_shuffled(question.dataset, result.settings.seed)]).answer()
    return replace(result, boxes=result.boxes.assign(chance=noise.table("boxes")["median"]))


def _shuffled(dataset: Dataset, seed: int) -> Dataset:
    """Each place's values in random order, around the same gaps."""
    values = dataset.values.copy()
    draws = draws_for(seed, "baseline")
    for row in values:
        row[~np.isnan(row)] = draws.permutation(row[~np.isnan(row)])
    return replace(dataset, table=pd.DataFrame(values.T, dataset.table.index, dataset.table.columns))


def fluctuations(result: Result[Any]) -> Fluctuations:
    assert isinstance(result, RollingResult)
    dataset = result.dataset
    settings = result.settings
    first = int(np.argmax(~np.isnan(dataset.values_of(settings.focus(dataset)))))
    laid_out = windows.consecutive(settings.window, first, years_of(dataset))
    years = result.windows.set_index("period").reindex(dataset.table.index[laid_out.ends - 1])
    laid_out = laid_out.take(years["entropy"].notna().to_numpy())
    years = years.dropna(subset="entropy")
    d, tau = map(int, years[["d", "tau"]].value_counts().index[0])
    panel = settings.panel(dataset, settings.places(dataset)).at_pair(d, tau)
    counts = histograms(panel, 0, laid_out)
    held = counts.sum(axis=1).astype(int)
    draws = panel.draws(0, "fluctuations")
    each = [multinomial_test(counts[year : year + 2], held[year : year + 2], draws) for year in range(len(held) - 1)]
    p_value = multinomial_test(counts, held, draws)
    return Fluctuations(
        years=years.reset_index(),
        share_differing=float(np.mean(is_clear(np.array(each)))),
        p_value=p_value,
        as_reported=p_value <= PAPER_P,
    )


def comparison(panels: Mapping[str, Result[Any]], fig1: Mapping[str, Fluctuations]) -> pd.DataFrame:
    """One row a quantity, with both methods side by side."""
    rows: dict[tuple[str, str], dict[str, float]] = {}
    for name, panel in panels.items():
        figure, method = name.split("-")
        numbers = _of_fluctuations(fig1[method]) if figure == "fig1" else _numbers(panel)
        for quantity, value, shuffled in numbers:
            rows.setdefault((figure, quantity), {}).update({method: value, f"{method}_chance": shuffled})
    return pd.DataFrame(
        [{"figure": key[0], "quantity": key[1], **row} for key, row in rows.items()], columns=Quantity.columns()
    )


def _of_fluctuations(found: Fluctuations) -> list[_Number]:
    entropy = found.years["entropy"]
    return [
        _Number("Mean entropy of one-year windows", entropy.mean(), 1 - found.years["chance"].mean()),
        _Number("Lowest entropy", entropy.min()),
        _Number("Highest entropy", entropy.max()),
        _Number("Share of years unlike the last (multinomial test)", found.share_differing),
        _Number("p of that test over all years", found.p_value),
    ]


def _numbers(result: Result[Any]) -> list[_Number]:
    match result:
        case LengthResult():
            return [
                _Number(f"{title}, {low}–{high} weeks", means["predictability"], means["chance"])
                for title, curve in result.curve.groupby("data", sort=False)
                for low, high in _FIG2_WEEKS
                if (means := mean_between(curve, low, high)) is not None
            ]
        case DiseasesResult():
            medians = result.whole.groupby("data", sort=False)[["predictability", "chance", "selected_d"]].median()
            scores = [_Number(f"{title}, median", value, chance) for title, value, chance, _ in medians.itertuples()]
            return scores + [_Number(f"{title}, median d", d) for title, d in medians["selected_d"].items()]
        case VaccineResult():
            boxes = ComparisonBox.of(result.boxes)
            return [_Number(f"Median JS, {row.comparison}", row.median, row.chance) for row in boxes]
        case NetworksResult():
            return [
                _Number(f"{row.contacts}, {row.multiple:g}× threshold", row.median, row.chance)
                for row in NetworkBox.of(result.boxes)
            ]
        case RollingResult():
            last = RollingWindow.of(result.windows.dropna(subset="entropy").tail(1))[0]
            return [_Number("Entropy of the whole series", last.entropy, 1 - last.chance)]
    raise NotImplementedError(type(result))
