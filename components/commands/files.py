"""Reading a file, and managing stored uploads."""

import shlex
import sys
from contextlib import suppress
from typing import Any

import click
import pandas as pd

from ...core.analyses import as_known
from ...core.analyses.as_known import AsKnown
from ...core.data import reader, uploads
from ...core.data.dataset import Dataset
from ...core.data.reader.choices import NONE
from ...core.data.uploads import answers
from ...core.data.uploads.losses import losses_of
from ...core.errors import InputError
from .. import exports
from .flags import flags_for, given

_EMPTY = ("", ("",))  # a flag with no text


def read_datasets(file: str, choices: dict[str, Any], seeks_signals: bool = False) -> list[Dataset]:
    """One for each signal."""
    named = reader.Choices.build({name: value for name, value in choices.items() if value not in _EMPTY})
    return list(_announced(reader.read_named(_source(file), named, seeks_signals)).values())


def _source(file: str) -> str | bytes:
    return sys.stdin.buffer.read() if file == "-" else file


def _announced(reading: reader.Reading) -> dict[str, Dataset]:
    try:
        datasets = reading.datasets()
    except reader.UnclearError as question:
        raise InputError(question.with_answers(_as_flags)) from None
    for note in reading.notes:
        click.echo(note, err=True)
    return datasets


def _as_flags(name: str, value: Any) -> str:
    """A choice as it is typed after the running command, which may have renamed it."""
    flags = {parameter.name: parameter.opts[0] for parameter in click.get_current_context().command.params}
    flag = flags.get(f"{name}_column") or flags[name]
    if value is ...:
        return f"{flag} VALUE"
    if isinstance(value, bool):
        return flag if value else flag.replace("--", "--no-", 1)
    texts = reader.Choices.as_texts(name, value)
    return " ".join(f"{flag} {shlex.quote(text)}" for text in texts) or f"{flag} ''"


@click.command(
    params=[click.Argument(["file"]), *flags_for([*reader.Choices.options().values(), *AsKnown.options().values()])]
)
def read(file: str, as_of: str | None, **values: Any) -> None:
    """Print a file as it is understood: period,location,value, and with --signals the signal before them."""
    tables = []
    for found in read_datasets(file, given(values, values)):
        dataset = AsKnown(as_of=as_of).shape(found)
        for note in as_known.origin(dataset) if as_of else []:
            click.echo(note, err=True)
        table = dataset.table.rename_axis(columns="location")
        tables.append(pd.Series(table.unstack(), name="value").swaplevel().reset_index())
        if values["signals"] not in ((), (NONE,)):
            tables[-1].insert(0, "signal", dataset.title)
    click.echo(exports.to_csv(pd.concat(tables)), nl=False)


@click.group("uploads")
def uploads_commands() -> None:
    """List, replace or delete uploaded data sets."""


@uploads_commands.command("list")
def list_uploads() -> None:
    """Print every upload as CSV."""
    rows = []
    for upload in uploads.every():
        header = upload.header if upload.is_readable else {"title": "(cannot be read)", "saved": ""}
        with suppress(FileNotFoundError):  # deleted just now
            rows.append((upload.id, header["title"], header["saved"], upload.path.stat().st_size))
    click.echo(exports.to_csv(pd.DataFrame(rows, columns=["id", "title", "saved", "bytes"])), nl=False)


@uploads_commands.command("replace", params=flags_for(reader.Choices.options().values()))
@click.argument("upload_id", metavar="ID")
@click.argument("file")
@click.option("--allow-loss", is_flag=True, help="Replace even if periods, places or signals would be lost.")
def replace_upload(upload_id: str, file: str, allow_loss: bool, **values: Any) -> None:
    """Replace all of an upload's signals by a newer file's, keeping its link and its answers.

    If anything would be lost, or a question arises, it changes nothing and exits with 1.
    """
    from ..server import cache

    upload = uploads.find(upload_id)
    content = reader.content_of(_source(file))
    flags = {name: _as_texts(name, value) for name, value in given(values, values).items()}
    answered = answers.read(lambda choices: reader.read(content, choices, seeks_signals=True), flags, upload)
    lost = losses_of(upload, _announced(answered.reading))
    if lost and not allow_loss:
        raise InputError(f"{' '.join(lost)} Nothing was changed. To replace it anyway, add --allow-loss.")
    answered.save(title="", owner="")
    cache.forget(upload.id)


def _as_texts(name: str, value: Any) -> list[str]:
    """An empty flag takes an earlier answer back."""
    return [""] if value in _EMPTY else reader.Choices.as_texts(name, value)


@uploads_commands.command("delete")
@click.argument("upload_id", metavar="ID")
def delete_upload(upload_id: str) -> None:
    """Delete an upload and its cached results."""
    from ..server.ownership import remove

    remove(uploads.find(upload_id))
