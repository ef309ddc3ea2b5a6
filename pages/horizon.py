"""How far ahead a place can be forecast."""

from .page import analysis_page

PAGE = analysis_page(
    "horizon",
    "How far ahead",
    "The outlook’s range widens until it says no more than the usual range does. That point is the horizon. "
    "Set “To” to forecast from an earlier date, and see what then happened.",
    ("data", "location", "start", "end", "as_of"),
)
