"""The forecast check."""

from .page import USUAL, analysis_page

PAGE = analysis_page(
    "forecast",
    "Learn",
    "Forecasts are tried on the year after each window. Their skill is the share of the trailing mean’s error "
    "that they remove. This checks the measure; it does not forecast for you.",
    (*USUAL, "model", "ahead"),
    tabs=("Forecast check",),
)
