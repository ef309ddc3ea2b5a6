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
from ...core.errors import InputError
from .. import exports
from .flags import flags_for, given


def read_dataset(file: str, choices: dict[str, Any]) -> Dataset:
    content = sys.stdin.buffer.read() if file == "-" else file
    try:
        dataset, notes = reader.read_file(content, reader.Choices.build(choices))
    except reader.UnclearError as question:
        raise InputError(question.with_answers(_as_flags)) from None
    for note in notes:
        click.echo(note, err=True)
    return dataset


def _as_flags(name: str, value: Any) -> str:
    """A choice as it is typed after the running command, which may have renamed it."""
    flags = {parameter.name: parameter.opts[0] for parameter in click.get_current_context().command.params}
    flag = flags.get(f"{name}_column") or flags[name]
    if value is ...:
        return f"{flag} VALUE"
    if isinstance(value, bool):
        return flag if value else flag.replace("--", "--no-", 1)
    texts = reader.Choices.as_texts(name, value)
    return " ".join(f"{flag} {shlex.quote(text)}" for text in texts) or f"no {flag}"


@click.command(
    params=[click.Argument(["file"]), *flags_for([*reader.Choices.options().values(), *AsKnown.options().values()])]
)
def read(file: str, as_of: str | None, **values: Any) -> None:
    """Print a file as it is understood: period,location,value."""
    dataset = AsKnown(as_of=as_of).shape(read_dataset(file, given(values, values)))
    for note in as_known.origin(dataset) if as_of else []:
        click.echo(note, err=True)
    table = dataset.table.rename_axis(columns="location")
    rows = pd.Series(table.unstack(), name="value").swaplevel().reset_index()
    click.echo(exports.to_csv(rows), nl=False)


@click.group("uploads")
def uploads_commands() -> None:
    """List or delete uploaded data sets."""


@uploads_commands.command("list")
def list_uploads() -> None:
    """Print every upload as CSV."""
    rows = []
    for upload in uploads.every():
        header = upload.header if upload.is_readable else {"title": "(cannot be read)", "saved": ""}
        with suppress(FileNotFoundError):  # deleted just now
            rows.append((upload.id, header["title"], header["saved"], upload.path.stat().st_size))
    click.echo(exports.to_csv(pd.DataFrame(rows, columns=["id", "title", "saved", "bytes"])), nl=False)


@uploads_commands.command("delete")
@click.argument("upload_id", metavar="ID")
def delete_upload(upload_id: str) -> None:
    """Delete an upload and its cached results."""
    from ..server.ownership import remove

    remove(uploads.find(upload_id))
