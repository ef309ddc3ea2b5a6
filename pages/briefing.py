"""The weekly briefing."""

from dataclasses import replace

from .page import analysis_page

_PAGE = analysis_page(
    "briefing",
    "Briefing",
    "One place, one row a signal. Bookmark it to come back each week; Report gives the sheet to print.",
    ("location", "data"),
)
# It keeps its own signals, whichever disease the page before was about.
PAGE = replace(_PAGE, carries=("location",))
