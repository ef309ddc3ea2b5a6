"""The command that puts several analyses in one report."""

from pathlib import Path
from typing import Any

import click

from ...core.data import reader
from ...core.errors import InputError
from .. import carrying
from ..catalog import ENTRIES, Entry
from ..figures.viewing import Viewing
from .common import DATA_FLAGS, OUT_FLAG, READER_FLAGS, answer, datasets_for, refuse_overwriting, viewing_in, write
from .extras import EXTRAS, Extras
from .flags import flags_for, given

_MAIN_ANALYSES = ("rolling", "length", "vaccine")
_REPORT_OPTIONS = {
    name: spec for entry in reversed(ENTRIES.values()) for name, spec in entry.analysis.settings.options().items()
}


def _report_flag(name: str) -> str:
    """A report can also read a file, whose choices keep their flags."""
    return f"simulated_{name}" if name in READER_FLAGS.values() else name


@click.command(
    params=[
        click.Option(
            ["--analysis"], type=click.Choice(list(ENTRIES)), multiple=True, help="By default the three main ones."
        ),
        *DATA_FLAGS,
        *EXTRAS["horizon"].flags,
        *flags_for(_REPORT_OPTIONS.values(), _report_flag),
        *flags_for(Viewing.options().values()),
        *flags_for(reader.Choices.options().values(), READER_FLAGS.__getitem__),
        OUT_FLAG,
    ]
)
def report(analysis: tuple[str, ...], out: Path | None, **values: Any) -> None:
    """Write one self-contained HTML report."""
    from ..server.report import report as render

    refuse_overwriting(out, filter(None, [*values["data"], values["forecasts"]]))
    if "horizon" not in analysis and given(values, ["forecasts", "forecasts_where", "forecasts_focus"]):
        analysis = ("horizon", *analysis)
    entries = [ENTRIES[name] for name in analysis or _MAIN_ANALYSES]
    reading_for = entries[0] if analysis == ("briefing",) else ENTRIES["rolling"]  # which takes a file's one signal
    named = datasets_for(reading_for, values) if values["data"] else None
    values |= {name: values[_report_flag(name)] for name in _REPORT_OPTIONS}
    _refuse_unused(entries, values)
    results = []
    left_out = []
    for entry in entries:
        try:
            datasets = named if named and entry.analysis.default_data else datasets_for(entry, values)
            result = answer(entry, *datasets, _meant_for(entry, entries, values))
            results.append(EXTRAS.get(entry.analysis.name, Extras()).extend(result, values))
        except InputError as error:
            if analysis or entry is entries[0]:
                raise
            left_out.append(f"{entry.analysis.title} {error}")
            click.echo(f"Left out: {left_out[-1]}", err=True)
    written = render(results, left_out, viewing_in(values))
    if out:
        write(out, written)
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
