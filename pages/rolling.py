"""Predictability through time, and the window that was clicked."""

from dataclasses import replace

from ..components.controls.sidebar import Places
from ..core.analyses.rolling.result import MOST_DRAWN
from .page import USUAL, analysis_page

_PAGE = analysis_page(
    "rolling",
    "Through time",
    "Each point scores one window of history against noise. Zero is chance; a strong season reaches about 0.3.\n"
    "Predictability matters because a disease with a pattern gives warning of what comes next.",
    (*USUAL, "show"),
    places=Places(others=MOST_DRAWN - 1),
)
PAGE = replace(_PAGE, leads_to=("See this week’s outlook ›", "briefing"))
