"""Plain HTML from results: an embed, one figure in a file, or a whole report."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import jinja2

from ...core.analyses.definition import Result
from .. import exports
from ..catalog import ENTRIES
from ..figures.figure import Figure
from ..figures.theme import CONFIG

PLOTLY = files("plotly") / "package_data" / "plotly.min.js"
PLOTLY_PATH = f"vendor/plotly-{version('plotly')}.min.js"
_ASSETS = files("epihorizon") / "assets"
_MOST_ROWS = 100

templates = jinja2.Environment(loader=jinja2.PackageLoader("epihorizon.components.server"), autoescape=True)
templates.globals |= {
    "plot_json": lambda figure: exports.to_browser(figure.plot | {"config": CONFIG}),
    "asset": lambda name: (_ASSETS / name).read_text("utf-8"),
    "plotly_source": lambda: PLOTLY.read_text("utf-8"),
    "plotly_path": PLOTLY_PATH,
    "version": version("epihorizon"),
}


def embed(figure: Figure | None, base: str, link: str, problem: str = "") -> str:
    return templates.get_template("figure.html").render(figure=figure, base=base, link=link, problem=problem)


def standalone(figure: Figure) -> str:
    return templates.get_template("figure.html").render(figure=figure)


def report(results: Sequence[Result[Any]], left_out: Sequence[str] = ()) -> str:
    """One file that opens offline. Pass results that `for_export` has cleared."""
    sections = []
    for result in results:
        entry = ENTRIES[result.analysis.name]
        sections.append({"result": result, "figures": entry.figures(result).values(), "listings": entry.listed(result)})
    datasets = {dataset.digest: dataset for result in results for dataset in result.datasets}.values()
    return templates.get_template("report.html").render(
        sections=sections, datasets=datasets, left_out=left_out, today=date.today(), most_rows=_MOST_ROWS
    )
