"""Predictability by the length of history."""

from .page import ALL_PLACES, USUAL, analysis_page

PAGE = analysis_page(
    "length",
    "By length",
    "Many windows of each length are scored, from a few weeks to a few years.",
    (*USUAL, "show", "walk"),
    places=ALL_PLACES,
)
