"""What the analyses' commands and the report share: their data, running a question, and writing a file."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ...core import library
from ...core.analyses.definition import Datasets, Result
from ...core.data import reader
from ...core.data.dataset import Dataset
from ...core.data.published.sources import SOURCES
from ...core.errors import InputError
from ...core.pool import reporting
from ...core.simulation import simulated
from ..catalog import Entry
from ..figures.viewing import Viewing
from .extras import EXTRAS, Extras
from .files import read_datasets
from .flags import given

# An analysis has a --location of its own, so there the reader's is --location-column.
READER_FLAGS = {name: f"{name}_column" if name == "location" else name for name in reader.Choices.options()}


DATA_FLAGS = [
    click.Option(
        ["--data"], multiple=True, metavar="NAME|FILE", help=f"A file, or one of: {', '.join(SOURCES)}, simulated."
    ),
    click.Option(["--counts"], is_flag=True, help="Include the raw values of your own data in what is written."),
]
OUT_FLAG = click.Option(["--out"], type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")


def datasets_for(entry: Entry, values: dict[str, Any]) -> tuple[Datasets, Mapping[str, str]]:
    """Those that can be had, and why the others cannot."""
    if not values.get("data") or not entry.analysis.default_data:
        return library.load_named((), entry.analysis.data_for(values))
    if not any(map(_is_file, values["data"])):
        return library.load_named(values["data"], ())
    choices = {name: values[flag] for name, flag in READER_FLAGS.items() if given(values, [flag])}
    if EXTRAS.get(entry.analysis.name, Extras()).skips_unreadable_files:
        return _each_that_can_be_had(values["data"], choices)
    return [dataset for name in values["data"] for dataset in _datasets(name, choices, seeks_signals=False)], {}


def _datasets(name: str, choices: dict[str, Any], seeks_signals: bool) -> Datasets:
    if _is_file(name):
        return read_datasets(name, choices, seeks_signals)
    return [library.load(signal) for signal in library.signals_named([name])]


def _each_that_can_be_had(names: Iterable[str], choices: dict[str, Any]) -> tuple[Datasets, Mapping[str, str]]:
    datasets: list[Dataset] = []
    missing = {}
    for name in names:
        try:
            datasets += _datasets(name, choices, seeks_signals=True)
        except InputError as error:
            click.echo(error, err=True)
            # The full message may quote a private file's cells, so it stays out of what is written.
            missing[SOURCES[name].title if name in SOURCES else Path(name).name] = "it could not be read"
    if not datasets:
        raise InputError("None of these data sets could be had.")
    return datasets, missing


def _is_file(name: str) -> bool:
    catalogued = name in SOURCES or name.partition(":")[0] == simulated.NAME
    return not catalogued and (name == "-" or bool(Path(name).suffix) or Path(name).exists())


def answer(entry: Entry, datasets: Datasets, missing: Mapping[str, str], values: dict[str, Any]) -> Result[Any]:
    question = entry.analysis.ask(datasets, given(values, entry.analysis.settings.options()), missing)
    style = "{desc} {percentage:3.0f}% {bar}"
    with (
        tqdm(total=1, desc=entry.analysis.name, bar_format=style, delay=1, leave=False, disable=None) as bar,
        reporting(lambda share: bar.update(max(share - bar.n, 0))),
    ):
        result = question.answer()
    ask = EXTRAS.get(entry.analysis.name, Extras()).may_show_values
    return result.for_export(values.get("counts") or (result.private and ask()))


def viewing_in(values: dict[str, Any]) -> Viewing:
    return Viewing.build(given(values, Viewing.options()))


def write(path: Path, content: str | bytes) -> None:
    try:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"“{path}” cannot be written: {error.strerror}.") from None


def refuse_overwriting(out: Path | None, inputs: Iterable[str]) -> None:
    if out and any(Path(name).resolve() == out.resolve() for name in inputs):
        raise InputError(f"“{out}” is the file being read. Choose another name for --out.")
