"""What a figure's Share menu offers."""

from html import escape
from typing import Any, NamedTuple

from ...core.analyses.definition import Result
from ...core.data import uploads
from ...core.data.dataset import Dataset
from ...core.data.reader.choices import Choices
from ...core.settings import Query
from .. import exports
from ..addresses import address
from ..catalog import Entry
from ..figures.describing import alt_text
from ..figures.figure import WORD_PAGE_SCALE, WORD_PAGE_WIDTH, Figure
from ..figures.viewing import Viewing

_AROUND_EMBEDDED_PLOT = 170  # pixels for the title and the source
_ALWAYS_WRITTEN = ("window", "d", "tau", "seed")
# `fileEncoding` would convert to the locale's encoding, and stop at the first letter that this lacks.
_IN_R = """table <- read.csv("@URL@", encoding = "UTF-8", check.names = FALSE, na.strings = "")
names(table) <- sub("\\ufeff", "", names(table))  # the mark by which Excel knows UTF-8
head(table)
"""


class Offer(NamedTuple):
    """`action` names a function of the page's script, which gets the `details`. There, @URL@ becomes the full `url`."""

    label: str
    action: str
    details: dict[str, Any]


def offers(entry: Entry, result: Result[Any], query: Query, name: str, figure: Figure) -> list[Offer]:
    def url(route: str, ending: str = "") -> str:
        return address(f"{route}/{entry.analysis.name}{ending}", query, figure=name)

    viewing = Viewing.of(query)
    shown = viewing.figure(figure)
    title = shown.title
    # The page draws an upload's raw values, and its words must not carry them away.
    described = alt_text(shown, viewing.zoom, with_numbers=not result.private)
    words = f"Caption: {title}. {shown.reading} {shown.footer}\n\nAlt text: {described}"
    height = figure.plot["layout"]["height"] + _AROUND_EMBEDDED_PLOT
    frame = f'<iframe src="@URL@" title="{escape(title)}" width="100%" height="{height}" style="border:0"></iframe>'
    image = {"url": url("api", ".plotly"), "name": exports.file_name(result, name), "width": WORD_PAGE_WIDTH}
    png = {"format": "png", "scale": WORD_PAGE_SCALE, "chunk": exports.PNG_DPI_CHUNK.hex()}
    return [
        Offer("Copy link", "copy", {"url": address(entry.path, query)}),
        Offer("Copy embed code", "embed", {"text": frame, "url": url("embed")}),
        Offer("Copy caption and alt text", "show", {"text": words}),
        Offer("PNG for Word", "image", image | png),
        Offer("SVG", "image", image | {"format": "svg", "scale": 1}),
        Offer("Standalone HTML", "download", {"url": url("api", ".html")}),
        Offer("CSV", "download", {"url": url("api", ".csv")}),
        Offer("Reproduce in Python", "show", {"text": _in_python(result, viewing, name)}),
        Offer("Load in R", "show", {"text": _IN_R, "url": url("api", ".csv")}),
    ]


def _in_python(result: Result[Any], viewing: Viewing, figure: str) -> str:
    lines = ["import epihorizon as eh", ""]
    arguments = [repr(result.analysis.name)]
    if result.datasets:
        loads = [_loading(dataset) for dataset in result.datasets]
        lines.append(f"data = {loads[0]}" if len(loads) == 1 else f"data = [{', '.join(loads)}]")
        arguments.append("data")
    for name, spec in result.settings.options().items():
        value = getattr(result.settings, name)
        if value != spec.default or name in _ALWAYS_WRITTEN:
            arguments.append(f"{name}={value!r}")
    shown = ", ".join([f"name={figure!r}", *(f"{name}={getattr(viewing, name)!r}" for name in viewing.query())])
    lines += [f"result = eh.analyse({', '.join(arguments)})", f"figure = eh.figure(result, {shown})"]
    if result.private:
        lines.append("result = result.for_export(counts=False)  # as in downloads; True keeps the raw counts")
    return "\n".join([*lines, f"table = eh.figure_table(result, {shown})", "print(table)", ""])


def _loading(dataset: Dataset) -> str:
    if not dataset.private:
        return f"eh.load({dataset.name!r})"
    choices = Choices.keywords(uploads.find(dataset.name).header["choices"])
    arguments = ", ".join(["'your-file.csv'", *(f"{name}={value!r}" for name, value in choices.items())])
    if dataset.name == uploads.id_in(dataset.name):
        return f"eh.read({arguments})"
    return f"eh.read_signals({arguments})[{dataset.title!r}]"
