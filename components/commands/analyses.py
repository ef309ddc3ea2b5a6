"""One command for each analysis, and the report."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ...core.analyses.definition import Datasets, Result
from ...core.data import library, reader, simulated
from ...core.data.published import SOURCES
from ...core.engine.pool import reporting
from ...core.errors import InputError
from .. import carrying, exports
from ..catalog import ENTRIES, Entry
from ..figures.figure import WORD_PAGE_SCALE, WORD_PAGE_WIDTH
from ..figures.viewing import Viewing
from .extras import EXTRAS, Extras
from .files import read_dataset
from .flags import flags_for, given

_IMAGES = (".png", ".svg", ".pdf")
_MAIN_ANALYSES = ("rolling", "length", "vaccine")
# An analysis has a --location of its own, so there the reader's is --location-column.
_READER_FLAGS = {name: f"{name}_column" if name == "location" else name for name in reader.Choices.options()}


_DATA_FLAGS = [
    click.Option(
        ["--data"], multiple=True, metavar="NAME|FILE", help=f"A file, or one of: {', '.join(SOURCES)}, simulated."
    ),
    click.Option(["--counts"], is_flag=True, help="Include the raw values of your own data in what is written."),
]
_OUT = click.Option(["--out"], type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")


def _datasets(entry: Entry, values: dict[str, Any]) -> tuple[Datasets, Mapping[str, str]]:
    """Those that can be had, and why the others cannot."""
    if not values.get("data") or not entry.analysis.default_data:
        return library.load_named((), entry.analysis.default_data)
    if not any(map(_is_file, values["data"])):
        return library.load_named(values["data"], ())
    choices = {name: values[flag] for name, flag in _READER_FLAGS.items() if given(values, [flag])}
    if EXTRAS.get(entry.analysis.name, Extras()).skips_unreadable_files:
        return _each_that_can_be_had(values["data"], choices)
    return [read_dataset(name, choices) if _is_file(name) else library.load(name) for name in values["data"]], {}


def _each_that_can_be_had(names: Iterable[str], choices: dict[str, Any]) -> tuple[Datasets, Mapping[str, str]]:
    datasets = []
    missing = {}
    for name in names:
        try:
            datasets.append(read_dataset(name, choices) if _is_file(name) else library.load(name))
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


def _answer(entry: Entry, datasets: Datasets, missing: Mapping[str, str], values: dict[str, Any]) -> Result[Any]:
    question = entry.analysis.ask(datasets, given(values, entry.analysis.settings.options()), missing)
    style = "{desc} {percentage:3.0f}% {bar}"
    with (
        tqdm(total=1, desc=entry.analysis.name, bar_format=style, delay=1, leave=False, disable=None) as bar,
        reporting(lambda share: bar.update(max(share - bar.n, 0))),
    ):
        return question.answer().for_export(values.get("counts", False))


def _viewing(values: dict[str, Any]) -> Viewing:
    return Viewing.build(given(values, Viewing.options()))


def _write(path: Path, content: str | bytes) -> None:
    try:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"“{path}” cannot be written: {error.strerror}.") from None


def _refuse_overwriting(out: Path | None, inputs: Iterable[str]) -> None:
    if out and any(Path(name).resolve() == out.resolve() for name in inputs):
        raise InputError(f"“{out}” is the file being read. Choose another name for --out.")


def _image(plot: dict[str, Any], suffix: str) -> bytes:
    if not find_spec("kaleido"):
        raise InputError(f'Writing {suffix} needs Chrome and the images extra: pip install ".[images]" in a clone.')
    import kaleido

    size = {
        "width": WORD_PAGE_WIDTH,
        "height": plot["layout"]["height"],
        "scale": WORD_PAGE_SCALE if suffix == ".png" else 1,
    }
    try:
        image = bytes(kaleido.calc_fig_sync(plot, size | {"format": suffix[1:]}, kopts={"mathjax": False}))
    except kaleido.errors.ChromeNotFoundError:
        raise InputError(f"Writing {suffix} needs Chrome or Chromium. Install one, or write .html instead.") from None
    return exports.with_dpi(image) if suffix == ".png" else image


def _analysis_command(entry: Entry) -> click.Command:
    extras = EXTRAS.get(entry.analysis.name, Extras())
    suffixes = list(dict.fromkeys([".csv", ".html", *extras.writers, *_IMAGES]))

    def run(out: Path | None, table: str | None, figure: str | None, **values: Any) -> None:
        suffix = out.suffix.lower() if out else ".csv"
        if suffix not in suffixes:
            raise InputError(f"--out must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}.")
        _refuse_overwriting(out, filter(None, [*values.get("data", ()), values.get("forecasts")]))
        result = extras.extend(_answer(entry, *_datasets(entry, values), values), values)
        click.echo("\n".join(result.findings), err=True)
        if out is None:
            click.echo(exports.to_csv(result.table(table)), nl=False)
        elif suffix == ".csv":
            _write(out, exports.to_csv_file(result.table(table)))
        elif suffix in extras.writers:
            _write(out, extras.writers[suffix](result))
        else:
            from ..server.report import standalone

            drawn = _viewing(values).figure(entry.figure(result, figure))
            _write(out, standalone(drawn) if suffix == ".html" else _image(drawn.titled(), suffix))
        extras.check(result)

    flags = [
        *flags_for(entry.analysis.settings.options().values()),
        *extras.flags,
        click.Option(["--table"], help="Which table to print; the main one by default."),
        click.Option(["--figure"], help=f"Which figure --out draws: {', '.join(entry.builders)}."),
        *flags_for(Viewing.options().values()),
        _OUT,
    ]
    if entry.analysis.default_data:
        flags = [*_DATA_FLAGS, *flags, *flags_for(reader.Choices.options().values(), _READER_FLAGS.__getitem__)]
    return click.Command(
        entry.analysis.name, callback=run, params=flags, help=entry.analysis.title, epilog=extras.epilog
    )


COMMANDS = [_analysis_command(entry) for entry in ENTRIES.values()]

_REPORT_OPTIONS = {
    name: spec for entry in reversed(ENTRIES.values()) for name, spec in entry.analysis.settings.options().items()
}


def _report_flag(name: str) -> str:
    """A report can also read a file, whose choices keep their flags."""
    return f"simulated_{name}" if name in _READER_FLAGS.values() else name


@click.command(
    params=[
        click.Option(
            ["--analysis"], type=click.Choice(list(ENTRIES)), multiple=True, help="By default the three main ones."
        ),
        *_DATA_FLAGS,
        *flags_for(_REPORT_OPTIONS.values(), _report_flag),
        *flags_for(Viewing.options().values()),
        *flags_for(reader.Choices.options().values(), _READER_FLAGS.__getitem__),
        _OUT,
    ]
)
def report(analysis: tuple[str, ...], out: Path | None, **values: Any) -> None:
    """Write one self-contained HTML report."""
    from ..server.report import report as render

    _refuse_overwriting(out, values["data"])
    entries = [ENTRIES[name] for name in analysis or _MAIN_ANALYSES]
    named = _datasets(ENTRIES["rolling"], values) if values["data"] else None
    values |= {name: values[_report_flag(name)] for name in _REPORT_OPTIONS}
    _refuse_unused(entries, values)
    results = []
    left_out = []
    for entry in entries:
        try:
            datasets = named if named and entry.analysis.default_data else _datasets(entry, {})
            results.append(_answer(entry, *datasets, _meant_for(entry, entries, values)))
        except InputError as error:
            if analysis or entry is entries[0]:
                raise
            left_out.append(f"{entry.analysis.title} {error}")
            click.echo(f"Left out: {left_out[-1]}", err=True)
    written = render(results, left_out, _viewing(values))
    if out:
        _write(out, written)
    else:
        click.echo(written)


def _refuse_unused(entries: list[Entry], values: dict[str, Any]) -> None:
    used = {name for entry in entries for name in entry.analysis.settings.options()}
    if unused := sorted(given(values, _REPORT_OPTIONS).keys() - used):
        raise InputError(f"No analysis in this report has --{unused[0].replace('_', '-')}. Add one with --analysis.")


def _meant_for(entry: Entry, entries: list[Entry], values: dict[str, Any]) -> dict[str, Any]:
    """A name that analyses share, such as the window, skips one in which it means something else."""
    shared = {name for other in entries for name, spec in other.analysis.settings.options().items() if spec.carried}
    return {name: value for name, value in values.items() if name not in shared or name in carrying.carried_by(entry)}
