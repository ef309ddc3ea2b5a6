"""The idea, in one worked picture."""

from typing import Any

from dash import html

from ..components.cards import graph
from ..components.figures.worked_example import worked_example
from ..core.settings import Query
from .page import Page

_CAVEATS = [
    "A score describes the window’s past. It is no forecast and no alert.",
    "Few cases alone lower it. Sum places or periods when counts are small.",
    "Running totals and moving averages look predictable. Use plain, unsmoothed counts.",
    "The peak and half-length are lengths of history, not how far ahead anyone can forecast.",
]


def _body(query: Query) -> list[Any]:
    example = worked_example()
    steps = [
        (
            "Keep only the ups and downs.",
            "Take d = 3 values, τ = 1 week apart, and note their order: rising, falling, a peak, a dip. Three values "
            "can fall in six orders, called patterns. Slide along one week at a time.",
        ),
        (
            "Count the patterns.",
            f"Noise uses all six equally. This outbreak mostly rises or falls, so its {example.patterns} patterns are "
            f"uneven. Entropy measures that evenness, from 0 to 1; here it is {example.entropy:.2f}. Predictability "
            f"is what is left: {1 - example.entropy:.2f}.",
        ),
        (
            "Compare with chance.",
            "A short stretch of noise is uneven too, just by luck. So the same values are shuffled many times and "
            f"scored the same way. Shuffled, these score {example.chance:.2f} on average, so the outbreak is "
            f"{example.above_chance:.2f} above chance. That is the number to quote; chance is always "
            "drawn in grey.",
        ),
    ]
    return [
        html.Div(
            [
                html.Ol([html.Li([html.Strong(lead), " ", rest]) for lead, rest in steps], className="steps"),
                html.Div(
                    graph(example.plot, "example", "A made-up outbreak, and how often each pattern occurs"),
                    className="card",
                ),
            ],
            className="lesson",
        ),
        html.Div(
            [
                html.H2("What d and τ do"),
                html.P(
                    "A larger d sees longer shapes but needs far longer windows. A larger τ steps over week-to-week "
                    "noise to see slower waves. Given ranges, each window takes its most regular pair, and so does "
                    "every shuffled copy. Patterns that touch a gap are skipped, and ties are broken at random."
                ),
                html.H2("What it cannot tell you"),
                html.Ul([html.Li(caveat) for caveat in _CAVEATS]),
                html.P(html.A("Try it on measles in Texas", href="rolling", className="button primary")),
            ],
            className="prose",
        ),
    ]


PAGE = Page(
    path="how",
    label="How it works",
    title="How is predictability measured?",
    intro="With permutation entropy: the fewer shapes a curve repeats, the more predictable it is.",
    body=_body,
)
