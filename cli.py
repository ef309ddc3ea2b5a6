"""The command line. Each analysis's command and flags come from its settings."""

import gc
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from . import __version__
from .components import exports
from .components.catalog import ENTRIES, Entry
from .components.figures.chart import WORD_PAGE_SCALE, WORD_PAGE_WIDTH
from .core.analyses.definition import Datasets, Result
from .core.data import downloads, library, reader, uploads
from .core.data.dataset import Dataset
from .core.data.published import SOURCES
from .core.engine.pool import reporting
from .core.errors import InputError
from .core.settings import Flag, Option
from .core.simulation import scenario

_IMAGES = (".png", ".svg", ".pdf")
_MAIN_ANALYSES = ("rolling", "length", "vaccine")
# An analysis has a --location of its own, so there the reader's is --location-column.
_READER_FLAGS = {name: f"{name}_column" if name == "location" else name for name in reader.Choices.options()}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context) -> None:
    """How predictable is an infectious disease, where and when? With no command, serves the dashboard."""
    gc.freeze()  # spares the collector what the imports made, now and at exit
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if context.invoked_subcommand is None:
        context.invoke(serve)


@main.command()
@click.option("--port", type=click.IntRange(1, 65_535), default=8050, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Other host names must be in EPIHORIZON_HOSTS.")
def serve(port: int, host: str) -> None:
    """Serve the dashboard."""
    from .app import server
    from .components.server import local

    local.serve(server, host, port)


def _flags(options: Iterable[Option], rename: Callable[[str], str] = str) -> list[click.Parameter]:
    flags: list[click.Parameter] = []
    for spec in options:
        name = rename(spec.name)
        flag, help = name.replace("_", "-"), spec.help
        if isinstance(spec.kind, Flag):
            flags.append(click.Option([f"--{flag}/--no-{flag}", name], default=None, help=help))
        else:
            help += "" if spec.kind.expects == "text" else f" Takes {spec.kind.expects}."
            flags.append(click.Option([f"--{flag}", name], multiple=spec.kind.repeats, metavar="VALUE", help=help))
    return flags


def _given(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: values[name] for name in names if values.get(name) not in (None, ())}


_DATA_FLAGS = [
    click.Option(
        ["--data"], multiple=True, metavar="NAME|FILE", help=f"A file, or one of: {', '.join(SOURCES)}, simulated."
    ),
    click.Option(["--counts"], is_flag=True, help="Include the raw values of your own data in what is written."),
]
_OUT = click.Option(["--out"], type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")


def _read(file: str, choices: dict[str, Any]) -> Dataset:
    dataset, notes = reader.read_file(sys.stdin.buffer.read() if file == "-" else file, reader.Choices.build(choices))
    for note in notes:
        click.echo(note, err=True)
    return dataset


def _datasets(entry: Entry, values: dict[str, Any]) -> Datasets:
    if not values.get("data") or not entry.analysis.default_data:
        return library.load_named((), entry.analysis.default_data)
    choices = {name: values[flag] for name, flag in _READER_FLAGS.items() if _given(values, [flag])}
    return [_read(name, choices) if _is_file(name) else library.load(name) for name in values["data"]]


def _is_file(name: str) -> bool:
    catalogued = name in SOURCES or name.partition(":")[0] == scenario.NAME
    return not catalogued and (name == "-" or bool(Path(name).suffix) or Path(name).exists())


def _answer(entry: Entry, datasets: Datasets, values: dict[str, Any]) -> Result[Any]:
    question = entry.analysis.ask(datasets, _given(values, entry.analysis.settings.options()))
    style = "{desc} {percentage:3.0f}% {bar}"
    with (
        tqdm(total=1, desc=entry.analysis.name, bar_format=style, delay=1, leave=False, disable=None) as bar,
        reporting(lambda share: bar.update(max(share - bar.n, 0))),
    ):
        return question.answer().for_export(values.get("counts", False))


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
        return bytes(kaleido.calc_fig_sync(plot, size | {"format": suffix[1:]}, kopts={"mathjax": False}))
    except kaleido.errors.ChromeNotFoundError:
        raise InputError(f"Writing {suffix} needs Chrome or Chromium. Install one, or write .html instead.") from None


def _analysis_command(entry: Entry) -> click.Command:
    def run(out: Path | None, table: str | None, figure: str | None, **values: Any) -> None:
        suffix = out.suffix.lower() if out else ".csv"
        if suffix not in (".csv", ".html", *_IMAGES):
            raise InputError(f"--out must end in .csv, .html or {', '.join(_IMAGES)}.")
        _refuse_overwriting(out, values.get("data", ()))
        result = _answer(entry, _datasets(entry, values), values)
        click.echo("\n".join(result.findings), err=True)
        if out is None:
            click.echo(exports.to_csv(result.table(table)), nl=False)
        elif suffix == ".csv":
            _write(out, exports.to_csv_file(result.table(table)))
        else:
            from .components.server.report import standalone

            drawing = entry.drawing(result, figure)
            _write(out, standalone(drawing) if suffix == ".html" else _image(drawing.titled(), suffix))

    flags = [
        *_flags(entry.analysis.settings.options().values()),
        click.Option(["--table"], help="Which table to print; the main one by default."),
        click.Option(["--figure"], help=f"Which figure --out draws: {', '.join(entry.charts)}."),
        _OUT,
    ]
    if entry.analysis.default_data:
        flags = [*_DATA_FLAGS, *flags, *_flags(reader.Choices.options().values(), _READER_FLAGS.__getitem__)]
    return click.Command(entry.analysis.name, callback=run, params=flags, help=entry.analysis.question)


for _entry in ENTRIES.values():
    main.add_command(_analysis_command(_entry))

_REPORTABLE = {name: entry for name, entry in ENTRIES.items() if entry.analysis.default_data}
_REPORT_OPTIONS = {
    name: spec for entry in reversed(_REPORTABLE.values()) for name, spec in entry.analysis.settings.options().items()
}


@main.command(
    params=[
        click.Option(
            ["--analysis"], type=click.Choice(list(ENTRIES)), multiple=True, help="By default the three main ones."
        ),
        *_DATA_FLAGS,
        *_flags(_REPORT_OPTIONS.values()),
        *_flags(reader.Choices.options().values(), _READER_FLAGS.__getitem__),
        _OUT,
    ]
)
def report(analysis: tuple[str, ...], out: Path | None, **values: Any) -> None:
    """Write one self-contained HTML report."""
    from .components.server.report import report as render

    _refuse_overwriting(out, values["data"])
    entries, results, left_out = [ENTRIES[name] for name in analysis or _MAIN_ANALYSES], [], []
    named = _datasets(ENTRIES["rolling"], values) if values["data"] else None
    for entry in entries:
        try:
            datasets = named if named and entry.analysis.default_data else _datasets(entry, {})
            results.append(_answer(entry, datasets, values))
        except InputError as error:
            if analysis or entry is entries[0]:
                raise
            left_out.append(f"{entry.analysis.question} {error}")
            click.echo(f"Left out: {left_out[-1]}", err=True)
    if out:
        _write(out, render(results, left_out))
    else:
        click.echo(render(results, left_out))


@main.command(params=[click.Argument(["file"]), *_flags(reader.Choices.options().values())])
def read(file: str, **values: Any) -> None:
    """Print a file as it is understood: period,location,value."""
    table = _read(file, _given(values, values)).table.rename_axis(columns="location")
    click.echo(exports.to_csv(table.melt(ignore_index=False, value_name="value").reset_index()), nl=False)


@main.command()
def fetch() -> None:
    """Download every data set ahead of time."""
    sources, failures = list({source.file: source for source in SOURCES.values() if source.url}.values()), []
    for number, source in enumerate(sources, 1):
        click.echo(f"[{number}/{len(sources)}] {source.file}", err=True)
        try:
            if not downloads.is_current(source):
                downloads.download(source, progress=sys.stderr.isatty())
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError(f"{len(failures)} of {len(sources)} files could not be fetched. {failures[0]}")
    click.echo(f"The data are in {downloads.path_of(sources[0]).parent}.", err=True)


@main.group("uploads")
def uploads_commands() -> None:
    """List or delete uploaded data sets."""


@uploads_commands.command("list")
def list_uploads() -> None:
    """Print every upload as CSV."""
    rows = [
        (upload.id, upload.header["title"], upload.header["saved"], upload.path.stat().st_size)
        for upload in uploads.every()
    ]
    click.echo(exports.to_csv(pd.DataFrame(rows, columns=["id", "title", "saved", "bytes"])), nl=False)


@uploads_commands.command("delete")
@click.argument("upload_id", metavar="ID")
def delete_upload(upload_id: str) -> None:
    """Delete an upload and its cached results."""
    from .components.server.upload_routes import remove

    remove(uploads.find(upload_id))
