"""The study's figures in pairs, drawn by the ordinary figure builders."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...core.analyses.definition import Result
from ...core.analyses.study import FLUCTUATION_TEST, METHODS, YEARS_DIFFERING, Study, panel_names, panel_result
from ...core.findings.formats import p_text
from . import diseases, length, rolling, simulations, vaccine
from .chart import Figure, FigureBuilder, Listing, settings_line, source_line


class Pair(NamedTuple):
    figure: str  # in the analysis
    chart: FigureBuilder
    heading: str
    comment: str


PAIRS = {
    "1": Pair(
        "fig1",
        rolling.through_time,
        "Fig. 1: entropy varies through time",
        "As published, neighbouring weeks are compared, and there reporting noise hides much of the season. The "
        "default also tries delays of up to four weeks, and so finds most pre-vaccine years clearly more ordered "
        "than chance.",
    ),
    "2a": Pair(
        "fig2",
        length.by_length,
        "Fig. 2a: predictability falls with length",
        "Much of the published fall is shared by shuffled data, because short windows and gaps both lower entropy. "
        "What stands above chance belongs to the strongly seasonal diseases, measles among them.",
    ),
    "2b": Pair(
        "fig3",
        diseases.at_one_length,
        "Fig. 2b: diseases differ at 16 weeks",
        "They differ under both methods, but in another order. The published scores rise with the share of missing "
        "weeks, which count as steady growth; the grey diamonds show how much of each that explains.",
    ),
    "3a": Pair(
        "fig3",
        diseases.whole_series,
        "Fig. 3a: whole series",
        "As published, a series with fewer reported weeks has more gaps and so scores higher, shuffled or not. With "
        "gaps skipped that trend goes, and series that are mostly gaps get no estimate.",
    ),
    "3b": Pair(
        "fig3",
        diseases.rescaled,
        "Fig. 3b: length rescaled by R0",
        "The shuffled series follow the published slope closely, so it mostly reflects how completely each was "
        "reported.",
    ),
    "s2": Pair(
        "fig3",
        diseases.selected_d,
        "Supp. Fig. 2: the selected d",
        "Both sides use the study’s rule for choosing d. They differ in how gaps and ties are treated.",
    ),
    "s3": Pair(
        "fig3",
        diseases.slope_by_d,
        "Supp. Fig. 3: slopes against d",
        "With nine diseases at most, and few values of d, any trend here is weak evidence.",
    ),
    "4a": Pair(
        "fig4a",
        rolling.through_time,
        "Fig. 4a: entropy after the vaccine",
        "The window grows from the first week, so each new year moves it less. Entropy rises after vaccination under "
        "both methods.",
    ),
    "4b": Pair(
        "fig4b",
        vaccine.divergence_boxes,
        "Fig. 4b: patterns shift after the vaccine",
        "Gaps became more common after 1963, and as published they form patterns, so shuffled data shift as well. "
        "Under the default method the shuffled data stay level and the real shift remains.",
    ),
    "5a": Pair(
        "fig5",
        simulations.network_curves,
        "Fig. 5a: simulated epidemics by length",
        "The fall with length appears in both, as it does for chance.",
    ),
    "5b": Pair(
        "fig5",
        simulations.network_boxes,
        "Fig. 5b: regular and irregular contacts",
        "The study’s script sums the regular series over 10 steps and leaves the irregular ones as they are. On its "
        "own simulated series the two score alike whether neither or both are summed. Here both are summed.",
    ),
    "s4": Pair(
        "sweep",
        length.by_length,
        "Supp. Fig. 4: a sweep over d = 2–5 and τ = 1–4",
        "A wider search raises every score, and chance with it.",
    ),
    "s5": Pair(
        "weighted",
        length.by_length,
        "Supp. Fig. 5: weighted entropy",
        "Weights let a few large swings dominate a window, in shuffled data too. A pattern that touches a gap has no "
        "weight under either method.",
    ),
}


def comment(result: Result[Study], key: str) -> str:
    if key != "1":
        return PAIRS[key].comment
    values = result.comparison.set_index("quantity")["published"]
    return (
        f"{PAIRS[key].comment} As published, the study’s multinomial test finds {values[YEARS_DIFFERING]:.0%} of "
        f"years unlike the one before, and gives {p_text(values[FLUCTUATION_TEST])} over all years; the paper reports "
        "p < 0.001."
    )


def _panel(pair: Pair, method: str, result: Result[Study]) -> Figure | None:
    name = f"{pair.figure}-{method}"
    if name not in panel_names(result.settings):
        return None
    own = panel_result(result, name)
    if (drawing := pair.chart(own)) is None:
        return None
    title = f"{pair.heading.partition(':')[0]}, {METHODS[method].lower()}. {drawing.title}"
    words = {"title": title, "settings": settings_line(own), "source": source_line(own)}
    return replace(drawing, table=f"{name}-{drawing.table}", half=True, **words)  # type: ignore[arg-type]


CHARTS: dict[str, FigureBuilder] = {
    f"{key}-{method}": partial(_panel, pair, method) for key, pair in PAIRS.items() for method in METHODS
}
LISTINGS = [
    Listing(
        "The numbers behind the figures",
        "comparison",
        {
            "figure": ("Figure", ""),
            "quantity": ("Quantity", ""),
            "published": ("Published method", ".3f"),
            "published_chance": ("Shuffled", ".3f"),
            "default": ("Default method", ".3f"),
            "default_chance": ("Shuffled, default", ".3f"),
        },
        labels={pair.figure: pair.heading.partition(":")[0] for pair in reversed(PAIRS.values())} | {"fig3": "Fig. 3a"},
    )
]
