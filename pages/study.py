"""The study's figures as published, beside the default method."""

from .page import analysis_page

PAGE = analysis_page(
    "study",
    "Learn",
    "Scarpino and Petri (2019), computed live: with their method first, then with this product’s defaults.",
    ("part",),
    tabs=("The study",),
    takes_selection=False,
)
