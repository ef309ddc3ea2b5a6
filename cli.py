"""The command line."""

import gc
import sys
from typing import Any

import click

from . import __version__
from .components.commands import analyses, files, report, upkeep
from .core.errors import InputError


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
        context.invoke(upkeep.serve)


for _command in [upkeep.serve, upkeep.fetch, files.read, files.uploads_commands, report.report, *analyses.COMMANDS]:
    main.add_command(_command)
