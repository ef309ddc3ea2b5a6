"""Predictability through time, and the window that was clicked."""

from ..components.controls.sidebar import Places
from ..core.analyses.rolling.result import MOST_DRAWN
from .page import USUAL, analysis_page

PAGE = analysis_page(
    "rolling",
    "Through time",
    "Each point scores one window of history against noise. Zero is chance; a strong season reaches about 0.3.",
    (*USUAL, "show"),
    places=Places(others=MOST_DRAWN - 1),
)
