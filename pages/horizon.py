"""How far ahead a place can be forecast."""

from .page import analysis_page

PAGE = analysis_page(
    "horizon",
    "How far ahead",
    "Simple forecasts are replayed through the place’s own history, each from what was known at the time. "
    "Set “To” for the horizon at an earlier date.",
    ("data", "location", "start", "end"),
    tabs=("Horizon",),
)
