"""Plain HTML from results: an embed, one figure in a file, or a whole report."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from ...core.analyses.definition import Result
from .. import exports
from ..catalog import ENTRIES
from ..figures.figure import Figure
from ..figures.sections import Section
from ..figures.viewing import Viewing
from .paging import Paged
from .templating import templates

_MOST_ROWS_SHOWN = 100
_MOST_BYTES_EMBEDDED = 16 * 2**20  # of CSV, in one chapter


@dataclass(frozen=True)
class _Chapter:
    result: Result[Any]
    sections: Sequence[Section]
    figures: dict[str, Figure]
    tables: list[Paged]
    files: dict[str, str | None]  # each table's CSV as a data address, or None if it is too large


def embed(figure: Figure | None, base: str, link: str, problem: str = "") -> str:
    return templates.get_template("figure.html").render(figure=figure, base=base, link=link, problem=problem)


def standalone(figure: Figure) -> str:
    return templates.get_template("figure.html").render(figure=figure)


def report(results: Sequence[Result[Any]], left_out: Sequence[str] = (), viewing: Viewing | None = None) -> str:
    """One file that opens offline. Pass results that `for_export` has cleared."""
    datasets = {dataset.digest: dataset for result in results for dataset in result.datasets}
    template = ENTRIES[results[0].analysis.name].report_template if len(results) == 1 else "report.html"
    return templates.get_template(template).render(
        chapters=[_chapter(result, viewing or Viewing()) for result in results],
        datasets=datasets.values(),
        left_out=left_out,
        today=date.today(),
        file_name=exports.file_name,
    )


def _chapter(result: Result[Any], viewing: Viewing) -> _Chapter:
    entry = ENTRIES[result.analysis.name]
    return _Chapter(
        result,
        entry.sections(result),
        {name: viewing.figure(figure) for name, figure in entry.shown(result)},
        [Paged(listing, table, {}, _MOST_ROWS_SHOWN) for listing, table in entry.listed(result)],
        _embedded(result.tables),
    )


def _embedded(tables: Mapping[str, pd.DataFrame]) -> dict[str, str | None]:
    """The smallest first, so that one huge table keeps no other out."""
    files: dict[str, str | None] = dict.fromkeys(tables)
    room = _MOST_BYTES_EMBEDDED
    for name in sorted(tables, key=lambda name: tables[name].size):
        content = bytearray()
        for piece in exports.csv_pieces(tables[name]):
            content += piece
            if len(content) > room:
                return files
        room -= len(content)
        files[name] = f"data:text/csv;base64,{b64encode(content).decode()}"
    return files
