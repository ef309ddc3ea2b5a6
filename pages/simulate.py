"""The simulation lab."""

from .page import ALL_PLACES, analysis_page

PAGES = [
    analysis_page(
        "sir",
        "Learn",
        "Stochastic SIR outbreaks in one well-mixed population.",
        ("r0", "infectious_days", "population", "reporting", "d", "tau"),
        tabs=("Simulate", "One outbreak"),
        takes_selection=False,
    ),
    analysis_page(
        "scenario",
        "Learn",
        "The SIR model with births, seasons and imported cases, and a vaccine from a chosen year.",
        ("coverage", "year", "r0", "infectious_days", "population", "reporting"),
        tabs=("Simulate", "Vaccination"),
        takes_selection=False,
    ),
    analysis_page(
        "network",
        "Learn",
        "Epidemics where active people meet groups of four (regular), or of varying size (irregular).",
        ("step", "runs", "d", "tau"),
        tabs=("Simulate", "Networks"),
        takes_selection=False,
    ),
    analysis_page(
        "markov",
        "Learn",
        "Synthetic series in which each pattern depends only on the one before it.",
        ("data", "location", "d", "tau", "start", "end"),
        places=ALL_PLACES,
        tabs=("Simulate", "Markov chains"),
    ),
]
