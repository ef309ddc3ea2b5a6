"""Diseases compared, in words."""

import numpy as np

from ...phrases import listed
from .. import formats
from ..formats import inside_sentence, p_text
from .result import DiseaseBox, DiseasesResult


def findings(result: DiseasesResult) -> list[str]:
    return [sentence for sentence in [ranking(result), _dates(result)] if sentence]


def ranking(result: DiseasesResult) -> str:
    rows = DiseaseBox.of(result.boxes.sort_values("above_chance", ascending=False))
    first = rows[0]
    stretches = f"Over stretches of {result.dataset.period.count(result.settings.window)}"
    if chosen := result.settings.chosen(result.dataset):
        stretches += f" {formats.in_places(chosen)}"
    top = formats.box_mean(first, "above chance")
    if len(rows) == 1:
        return f"{stretches}, {inside_sentence(first.data)} scored {top}. A comparison needs a second disease."
    leader, second, last = (inside_sentence(row.data) for row in (first, rows[1], rows[-1]))
    runner_up = formats.box_mean(rows[1])
    tests = result.ranking
    asked = len(result.datasets) + len(result.question.left_out)
    among = f"the {len(rows)} diseases that could be compared" if len(rows) < asked else f"these {len(rows)} diseases"
    if tests.lead_verdict == "higher":
        best = (
            f"more predictable than {second}"
            if len(rows) == 2
            else f"the most predictable of {among}, ahead of {second}"
        )
        return f"{stretches}, {leader} came out {best}: {top} against {runner_up}, {p_text(tests.lead_p_value)}."
    if tests.range_verdict == "higher":
        return (
            f"{stretches}, {among} differ, but none is clearly first. {first.data} scored {top}, close to {second} "
            f"at {runner_up}, and clearly above {last} at {formats.box_mean(rows[-1])}, "
            f"{p_text(tests.range_p_value)}."
        )
    verdict = "there are too few years to tell" if np.isnan(tests.lead_p_value) else "there is no clear difference"
    return f"{stretches}, {verdict} between {among}: {leader} scored {top}, and {second} {runner_up}."


def _dates(result: DiseasesResult) -> str:
    if len(result.boxes) < 2 or not result.dataset.period.dated:
        return ""
    names = listed([inside_sentence(title) for title in result.boxes["data"]]) if len(result.boxes) < 4 else "they"
    if result.ranking.shared_from is None:
        reason = "not all overlap by a year" if result.settings.shared_dates else "shared dates are switched off"
        return f"Each disease is scored on its own years, because {reason}. The era may differ as much as the disease."
    shared = formats.stretch(result.dataset, result.ranking.shared_from, result.ranking.shared_to)
    return (
        f"The comparison keeps to the dates that {names} {'all' if len(result.boxes) > 2 else 'both'} cover, {shared}."
    )


def methods(result: DiseasesResult) -> str:
    settings = result.settings
    period = result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} Each disease’s score is the mean over random windows of "
        f"{period.count(settings.window)} in all its places, with a 95% interval over the years. The first disease was "
        "compared with the second, and (allowing for the number of pairs) with the last, by t tests over the years. "
        "As in the study, each place’s mean also entered an ANOVA by disease and place, with Tukey’s test, and "
        "whole-series log entropy was regressed on log(reported periods / R0), with a random intercept and slope for "
        "each disease."
    )
