"""One command for each analysis."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ...core.data import reader
from ...core.errors import InputError
from .. import exports
from ..catalog import ENTRIES, Entry
from ..figures.figure import WORD_PAGE_SCALE, WORD_PAGE_WIDTH
from ..figures.viewing import Viewing
from .common import DATA_FLAGS, OUT_FLAG, READER_FLAGS, answer, datasets_for, refuse_overwriting, viewing_in, write
from .extras import EXTRAS, Extras
from .flags import flags_for

_IMAGES = (".png", ".svg", ".pdf")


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
        refuse_overwriting(out, filter(None, [*values.get("data", ()), values.get("forecasts")]))
        result = extras.extend(answer(entry, *datasets_for(entry, values), values), values)
        click.echo("\n".join(result.findings), err=True)
        viewing = viewing_in(values)
        if out is None:
            click.echo(exports.to_csv(entry.rows(result, viewing, table, figure)[1]), nl=False)
        elif suffix == ".csv":
            write(out, exports.to_csv_file(entry.rows(result, viewing, table, figure)[1]))
        elif suffix in extras.writers:
            write(out, extras.writers[suffix](result))
        else:
            from ..server.report import standalone

            drawn = viewing.figure(entry.figure(result, figure))
            write(out, standalone(drawn) if suffix == ".html" else _image(drawn.titled(), suffix))
        extras.check(result, values)

    flags = [
        *flags_for(entry.analysis.settings.options().values()),
        *extras.flags,
        click.Option(["--table"], help="Which table to print; the main one by default."),
        click.Option(
            ["--figure"], help=f"Which figure to draw, or to print the numbers of: {', '.join(entry.builders)}."
        ),
        *flags_for(Viewing.options().values()),
        OUT_FLAG,
    ]
    if entry.analysis.default_data:
        flags = [*DATA_FLAGS, *flags, *flags_for(reader.Choices.options().values(), READER_FLAGS.__getitem__)]
    return click.Command(
        entry.analysis.name, callback=run, params=flags, help=entry.analysis.title, epilog=extras.epilog
    )


COMMANDS = [_analysis_command(entry) for entry in ENTRIES.values()]
