"""The study's figures in words. What the paper reports is fixed; what is said of these data is computed."""

from collections.abc import Callable

import numpy as np

from ... import library
from ...data.published.sources import SOURCES, STUDY
from ...entropy.curves import mean_between
from ...phrases import listed
from ..diseases import words as diseases
from ..diseases.result import DiseaseBox, DiseasesResult
from ..formats import inside_sentence, p_text, score
from ..length.result import LengthResult
from ..network import words as network
from ..network.result import NetworksResult
from ..rolling.result import RollingResult
from ..vaccine.result import ComparisonBox, VaccineResult
from .result import PAPER_P, StudyResult

_SHORT = (14, 18)
_LONG = (90, 100)
_PAPER_SLOPE = 1  # of Fig. 3b


def findings(result: StudyResult) -> list[str]:
    if result.settings.part == "networks":
        sentences = [_fig5b(result)]
    else:
        sentences = [
            _by_length(result, "fig2" if result.settings.part == "main" else "sweep"),
            "The method is Scarpino and Petri’s. Their code lets missing weeks and runs of equal counts form patterns, "
            "so shuffled data score high too. The default method skips gaps, breaks ties at random and sets every "
            "number beside chance.",
        ]
    if failures := _not_reproduced(result):
        sentences.append(f"What did not reproduce here: {'; '.join(failures)}.")
    return sentences + _absent_data(result)


def _absent_data(result: StudyResult) -> list[str]:
    present = {dataset.name for dataset in result.datasets}
    absent = [SOURCES[name].title for name in STUDY if name not in present]
    if not absent or result.settings.part == "networks":
        return []
    sentences = [
        f"{len(absent)} of the study’s {len(STUDY)} data sets are not here, so this will differ from the paper."
    ]
    sentences += [] if result.question.left_out else [library.REMEDY]  # otherwise it follows their causes
    if result.measles is None and result.settings.part == "main":
        sentences.append("Figs. 1 and 4 are about measles, and so are left out.")
    return sentences


def _not_reproduced(result: StudyResult) -> list[str]:
    failures = []
    if (fig1 := result.fluctuations.get("published")) and not fig1.as_reported:
        failures.append(f"Fig. 1’s p < {PAPER_P} (here {p_text(fig1.p_value)})")
    if "fig3-published" in result.panels:
        model = result.panel("fig3-published", DiseasesResult).mixed_model
        if model and model.slope_verdict != "unclear":
            failures.append(f"Fig. 3b’s slope of {_PAPER_SLOPE} (here {score(model.slope)})")
    if "fig5-published" in result.panels:
        contrasts = result.panel("fig5-published", NetworksResult).contrasts
        if not ((contrasts["multiple"] < 1) & (contrasts["verdict"] != "unclear")).any():
            failures.append("Fig. 5b’s contrast between the two kinds of contact below the epidemic threshold")
    return failures


def _by_length(result: StudyResult, figure: str) -> str:
    title = (result.measles or result.dataset).title
    ends = []
    for method in ("published", "default"):
        curve = result.panel(f"{figure}-{method}", LengthResult).curve
        ends += [mean_between(curve[curve["data"] == title], *weeks) for weeks in (_SHORT, _LONG)]
    if any(end is None for end in ends):
        return f"{title} has too few windows to compare short and long ones."
    short, long, default_short, default_long = (
        f"{score(end['predictability'])} (shuffled: {score(end['chance'])})" for end in ends if end is not None
    )
    return (
        f"As published, {inside_sentence(title)} scored {short} over 14–18 weeks and {long} over 90–100. With the "
        f"default method the scores were {default_short} and {default_long}."
    )


def _fig1(result: StudyResult) -> str:
    published = result.fluctuations["published"]
    ranges = [
        f"{score(found.years['entropy'].min())} to {score(found.years['entropy'].max())}"
        for found in result.fluctuations.values()
    ]
    return (
        f"Consecutive years of measles in Texas (the dots) have an entropy of {ranges[0]} as published, and "
        f"{ranges[1]} "
        "with the default method, which also tries delays of up to four weeks. As published, the study’s test finds "
        f"{published.share_differing:.0%} of years unlike the one before, and gives {p_text(published.p_value)} over "
        f"all years. The paper reports p < {PAPER_P}."
    )


def _peaks(figure: str) -> Callable[[StudyResult], str]:
    def comment(result: StudyResult) -> str:
        horizons = result.panel(f"{figure}-default", LengthResult).horizons
        peaked = [inside_sentence(title) for title in horizons.dropna(subset="peak")["data"]]
        standing = (
            f"{listed(peaked)} clearly peaked above chance" if peaked else "no disease clearly peaked above chance"
        )
        return f"{_by_length(result, figure)} By the default method, {standing}."

    return comment


def _fig2b(result: StudyResult) -> str:
    published = DiseaseBox.of(result.panel("fig3-published", DiseasesResult).boxes.sort_values("median"))[-1]
    return (
        f"As published, the highest median is that of {inside_sentence(published.data)}: "
        f"{score(published.median)}, "
        f"where shuffled data give {score(published.chance)}. The default method subtracts that. "
        f"{diseases.ranking(result.panel('fig3-default', DiseasesResult))}"
    )


def _fig3a(result: StudyResult) -> str:
    published, default = (result.panel(f"fig3-{method}", DiseasesResult).whole for method in ("published", "default"))
    if published.empty:
        return "No whole series has an estimate."
    sentence = (
        f"As published, the median series scores {score(published['predictability'].median())}, and shuffled around "
        f"the same gaps {score(published['chance'].median())}."
    )
    return (
        f"{sentence} With gaps skipped, {len(default):,} of those {len(published):,} series have enough patterns for "
        "an estimate."
    )


def _fig3b(result: StudyResult) -> str:
    published, default = (
        result.panel(f"fig3-{method}", DiseasesResult).mixed_model for method in ("published", "default")
    )
    slopes = [
        f"{score(model.slope)} ± {score(model.slope_margin)} {label}{'' if model.converged else ' (a rough fit)'}"
        for model, label in ((published, "as published"), (default, "with the default method"))
        if model
    ]
    found = f"Here it is {listed(slopes)}." if slopes else "There are too few diseases here to fit one."
    return f"The paper reports a common slope of {_PAPER_SLOPE}. {found}"


def _selected_d(result: StudyResult) -> str:
    return "Both sides use the study’s rule for choosing d. They differ in how gaps and ties are treated."


def _slopes(result: StudyResult) -> str:
    model = result.panel("fig3-published", DiseasesResult).mixed_model
    if model is None or np.isnan(model.explained_by_d):
        return "The selected d varies too little here to explain anything."
    return (
        f"As published, the selected d explains {model.explained_by_d:.0%} of the differences between the diseases’ "
        "slopes. With so few diseases, any trend is weak evidence."
    )


def _fig4a(result: StudyResult) -> str:
    parts = []
    for method, label in (("published", "as published"), ("default", "with the default method")):
        panel = result.panel(f"fig4a-{method}", RollingResult)
        entropy = panel.windows.dropna(subset="entropy").set_index("period")["entropy"]
        at_vaccine = entropy[: str(panel.dataset.vaccine_year)].iloc[-1]
        parts.append(f"from {at_vaccine:.3f} to {entropy.iloc[-1]:.3f} {label}")
    return (
        "The window grows from the first week, so each new year moves it less. Between the vaccine’s year and the last "
        f"shown, the entropy of measles in Texas goes {listed(parts)}."
    )


def _fig4b(result: StudyResult) -> str:
    parts = []
    for method, label in (("published", "As published"), ("default", "With the default method")):
        before, across, _ = ComparisonBox.of(result.panel(f"fig4b-{method}", VaccineResult).boxes)
        parts.append(
            f"{label}, two years of measles before the vaccine differ by a median of {before.median:.3f} bits, and "
            f"two that straddle it by {across.median:.3f} (shuffled: {before.chance:.3f} and "
            f"{across.chance:.3f})."
        )
    return " ".join(parts)


def _fig5a(result: StudyResult) -> str:
    return "Windows from every transmissibility are pooled. Only a line’s height above the grey counts."


def _fig5b(result: StudyResult) -> str:
    return (
        f"{network.contrast(result.panel('fig5-default', NetworksResult))} The study’s script sums the "
        "regular series over 10 steps and leaves the irregular ones as they are. Here both are summed."
    )


COMMENTS: dict[str, Callable[[StudyResult], str]] = {
    "1": _fig1,
    "2a": _peaks("fig2"),
    "2b": _fig2b,
    "3a": _fig3a,
    "3b": _fig3b,
    "s2": _selected_d,
    "s3": _slopes,
    "4a": _fig4a,
    "4b": _fig4b,
    "5a": _fig5a,
    "5b": _fig5b,
    "s4": _peaks("sweep"),
    "s5": _peaks("weighted"),
}


def methods(result: StudyResult) -> str:
    return (
        "Figures of Scarpino and Petri (2019) were computed twice. As published: comparisons with a missing value are "
        "false, ties are ranked by position, and d is chosen by Brandmaier’s rule at τ = 1. Default method: patterns "
        "that touch a gap are skipped, ties are broken at random, and the lowest entropy over τ = 1–4 at d = 3 is "
        f"taken. Each is set beside the same analysis of shuffled values (seed {result.settings.seed}). Partial "
        "windows were kept. The Pacific territories and the Virgin Islands were left out."
    )
