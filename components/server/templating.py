"""The templates of results, embeds and reports, and what they all may use."""

import re
from html import escape
from importlib.metadata import version
from importlib.resources import files

import jinja2

from ... import __version__
from .. import exports
from ..addresses import address
from ..figures.theme import CONFIG

PLOTLY = files("plotly") / "package_data" / "plotly.min.js"
PLOTLY_PATH = f"vendor/plotly-{version('plotly')}.min.js"
_ASSETS = files("epihorizon") / "assets"
_EQUATION = re.compile(r"\b[pdτ] (=|&lt;) \d+(\.\d+)?")


def _unbroken(words: str) -> str:
    """HTML that keeps “p = 0.005” on one line, with no odd characters for those who copy it."""
    return _EQUATION.sub(r'<span class="unbroken">\g<0></span>', escape(words))


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("epihorizon.components.server"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters["unbroken"] = _unbroken
templates.globals |= {
    "address": address,
    "plot_config": CONFIG,
    "plot_json": lambda figure: exports.to_browser(figure.plot | {"config": CONFIG}),
    "asset": lambda name: (_ASSETS / name).read_text("utf-8"),
    "plotly_source": lambda: PLOTLY.read_text("utf-8"),
    "plotly_path": PLOTLY_PATH,
    "version": __version__,
}
