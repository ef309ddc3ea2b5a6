"""Serving the dashboard, and fetching its data."""

import sys

import click

from ...core.data import downloads
from ...core.data.published import SOURCES
from ...core.errors import InputError


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), default=8050, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Other host names must be in EPIHORIZON_HOSTS.")
def serve(port: int, host: str) -> None:
    """Serve the dashboard."""
    from ...app import server
    from ..server import local

    local.serve(server, host, port)


@click.command()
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
