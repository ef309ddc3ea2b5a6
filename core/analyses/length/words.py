"""Predictability by length, in words."""

import numpy as np

from ...entropy import curves
from .. import formats
from .result import LengthResult, Peak


def findings(result: LengthResult) -> list[str]:
    sentences = []
    period = result.dataset.period
    for dataset, row in zip(result.datasets, Peak.of(result.horizons), strict=True):
        subject = formats.subject(dataset, result.settings.places(dataset))
        if np.isnan(row.peak):
            sentences.append(f"{subject} showed no clear peak: at no length did the score stand well above chance.")
            continue
        peak = formats.estimate(row.peak_above_chance, row.low, row.high, "above chance")
        if row.peak == row.longest:
            sentences.append(
                f"{subject} showed a clear pattern, but no peak. The score was highest over "
                f"{period.count(row.peak)}, the longest stretch measured: {peak}."
            )
            continue
        if np.isnan(row.half_length):
            halved = f"had not halved by {period.count(row.longest)}, the longest measured"
        else:
            halved = f"had halved by {period.count(row.half_length)}"
        sentences.append(
            f"{subject} showed a clear pattern over stretches of about {period.count(row.peak)}. The score peaked "
            f"there at {peak}, and {halved}."
        )
    if result.horizons["peak"].notna().any():
        advice = "compare with its line" if result.settings.walk else "switch on that reference to compare"
        sentences.append(
            "These are lengths of history, not how far ahead one can forecast. They move with the τ range, and a "
            f"random walk has a peak too: {advice}."
        )
    return sentences


def methods(result: LengthResult) -> str:
    settings = result.settings
    period = result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} From up to {settings.starts:,} random starts in each place, "
        f"windows of {settings.measured[0]} to {period.count(settings.measured[-1])} were scored and grouped by "
        f"{'length' if settings.group == 'length' else 'the number of periods reported'}. 95% intervals took runs of "
        "years, twice as long as the windows, as their units. A peak was accepted if it reached "
        f"{curves.SMALLEST_PEAK} above chance, and either its interval did too or it exceeded the peaks of "
        f"{curves.PEAK_COPIES} copies."
    )
