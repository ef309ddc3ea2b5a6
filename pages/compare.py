"""Places compared, and diseases compared."""

from .page import ALL_PLACES, USUAL, analysis_page

PLACES = analysis_page(
    "compare", "Compare", "Every place over the chosen years. Click one to see it through time.", tabs=("Places",)
)
DISEASES = analysis_page(
    "diseases",
    "Compare",
    "Diseases side by side, over short windows.",
    (*USUAL, "show"),
    places=ALL_PLACES,
    tabs=("Diseases",),
    takes_selection=False,
)
