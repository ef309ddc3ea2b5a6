"""Serving the dashboard, and fetching its data."""

import click

from ...core.data.published import downloads
from ...core.data.published.failures import DownloadError
from ...core.data.published.sources import SOURCES, Source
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
@click.option("--again", is_flag=True, help="Download up-to-date files too, which checks every address.")
@click.option("--accept-losses", is_flag=True, help="Take a new file even if it lacks values that the kept one has.")
def fetch(again: bool, accept_losses: bool) -> None:
    """Download every data set ahead of time, repair damaged files, and give a verdict on each."""
    sources = list({source.file: source for source in SOURCES.values() if source.url}.values())
    width = max(len(source.file) for source in sources)
    failed = 0
    for source in sources:
        try:
            verdict = _fetched(source, again, accept_losses)
        except DownloadError as error:
            failed += 1
            verdict = f"FAILED: {error}." + (" The last good copy stays in use." if downloads.kept(source) else "")
        click.echo(f"{source.file:{width}}  {verdict}")
    if failed:
        raise InputError(
            f"{failed} of {len(sources)} files could not be fetched. If the publishers cannot be reached from here, "
            "set EPIHORIZON_MIRROR to a folder or address that holds these files. If a publisher has really withdrawn "
            "values, add --accept-losses."
        )
    click.echo(f"The data are in {downloads.path_of(sources[0]).parent}.", err=True)


def _fetched(source: Source, again: bool, accept_losses: bool) -> str:
    held = downloads.sharing_file(source)
    if not again and all(downloads.is_current(one) for one in held):
        return "up to date"
    damaged = downloads.path_of(source).exists() and not all(downloads.kept(one) for one in held)
    downloads.download(source, accept_losses=accept_losses)
    contents = [f"{data.name} runs to {data.last_day:%Y-%m-%d}" for one in held if (data := downloads.kept(one))]
    return f"{'repaired' if damaged else 'downloaded'}: {', '.join(contents)}"
