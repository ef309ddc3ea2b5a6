"""The weekly briefing."""

from dataclasses import replace

from ..components.controls.sidebar import Places
from ..core.data.published.sources import SOURCES
from ..core.data.states import STATES
from .page import analysis_page

_SIGNALS = [source for source in SOURCES.values() if source.is_signal]
_PLACES = [place for source in _SIGNALS for place in (source.example_place, *source.signal_in)]
_PAGE = analysis_page(
    "briefing",
    "Briefing",
    "One place, one row a signal. Bookmark it to come back each week; Report gives the sheet to print.",
    ("location", "data", "as_of"),
    places=Places(with_own_data=[*_PLACES, *(state.name for state in STATES)]),
)
PAGE = replace(
    _PAGE,
    carries=("data", "location", "as_of"),
    shows_anyway=[source.name for source in _SIGNALS],
    with_own_data=[place for source in _SIGNALS for place in source.signal_in],
    reads_as={"end": "as_of"},
)
