"""Reading a file, and managing stored uploads."""

import sys
from typing import Any

import click
import pandas as pd

from ...core.data import reader, uploads
from ...core.data.dataset import Dataset
from .. import exports
from .flags import flags_for, given


def read_dataset(file: str, choices: dict[str, Any]) -> Dataset:
    dataset, notes = reader.read_file(sys.stdin.buffer.read() if file == "-" else file, reader.Choices.build(choices))
    for note in notes:
        click.echo(note, err=True)
    return dataset


@click.command(params=[click.Argument(["file"]), *flags_for(reader.Choices.options().values())])
def read(file: str, **values: Any) -> None:
    """Print a file as it is understood: period,location,value."""
    table = read_dataset(file, given(values, values)).table.rename_axis(columns="location")
    click.echo(exports.to_csv(table.melt(ignore_index=False, value_name="value").reset_index()), nl=False)


@click.group("uploads")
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
    from ..server.upload_routes import remove

    remove(uploads.find(upload_id))
