"""Before and after a vaccine, or any other intervention."""

from .page import USUAL, analysis_page

PAGE = analysis_page(
    "vaccine",
    "Before and after",
    "The years before are compared with the years after, in every place. Any intervention’s year can be tested.",
    (*USUAL[:2], "year", "rollout", *USUAL[2:]),
)
