"""What commands do beyond the usual: the horizon reads a model's forecasts, and the briefing suits scheduled jobs."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import orjson

from ...core.analyses.briefing import words as briefing_words
from ...core.analyses.briefing.result import BriefingResult, Signal
from ...core.analyses.horizon import own_model
from ...core.analyses.horizon.result import HowFarAheadResult
from ...core.errors import InputError
from ...core.forecast import hub_forecasts
from ...core.kinds import Pairs
from ...core.phrases import counted
from ...core.settings import Option
from .. import exports
from .flags import flags_for

_FORECASTS_WHERE = Option(
    "forecasts_where", (), Pairs(), "Forecasts where", "Keep the forecasts with this value, such as one target’s."
)


@dataclass(frozen=True, kw_only=True)
class Extras:
    flags: Sequence[click.Parameter] = ()
    epilog: str | None = None
    skips_unreadable_files: bool = False
    may_show_values: Callable[[], bool] = lambda: False  # of private data, without --counts
    extend: Callable[[Any, dict[str, Any]], Any] = lambda result, values: result  # given the flags' values
    writers: Mapping[str, Callable[[Any], str | bytes]] = field(default_factory=dict)  # by the ending of --out
    check: Callable[[Any, dict[str, Any]], None] = lambda result, values: (
        None
    )  # may fail the command, once everything is written


def _with_model(result: HowFarAheadResult, values: dict[str, Any]) -> HowFarAheadResult:
    where = dict(_FORECASTS_WHERE.parse(values["forecasts_where"]))
    if values["forecasts"] is None:
        if where:
            raise InputError("--forecasts-where picks among forecasts. Name them with --forecasts.")
        return result
    return own_model.compared(result, hub_forecasts.read(values["forecasts"], where)).for_export(values["counts"])


def _ask_about_values() -> bool:
    """Without them a briefing has no charts and no outlook. A scheduled job cannot be asked, so it is told."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        return click.confirm("May your data’s values be shown? Small counts can identify people", err=True)
    click.echo("Your data’s values, charts and outlook are left out. To show them, add --counts.", err=True)
    return False


def _sheet(result: BriefingResult) -> str:
    from ..server.report import report

    return report([result])


def _as_json(result: BriefingResult) -> bytes:
    content = {
        "location": briefing_words.place(result),
        "as_of": result.settings.as_of,
        "findings": result.findings,
        "signals": orjson.loads(exports.to_json(result.signals)),
        "left_out": {**result.question.left_out, **result.absent},
    }
    return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _refuse_old_data(result: BriefingResult, values: dict[str, Any]) -> None:
    limit = result.settings.max_age
    if limit is None:
        return
    old = Signal.of(result.signals[result.signals["old"]])
    faults = [f"{row.data} ({counted(row.age_days, 'day')} old)" for row in old]
    # Of the default signals, a place has only those that it reports.
    never_reported = [dataset.title for dataset in result.datasets if not result.settings.place_in(dataset)]
    absent = [title for title in result.absent if values["data"] or title not in never_reported]
    faults += [f"{title} (missing)" for title in [*result.question.left_out, *absent]]
    if faults:
        raise InputError(f"Not every signal has data from the last {counted(limit, 'day')}: {', '.join(faults)}.")


EXTRAS = {
    "horizon": Extras(
        flags=[
            click.Option(
                ["--forecasts"],
                type=click.Path(path_type=Path),
                help="A hubverse model-output file or folder, to compare with the outlook.",
            ),
            *flags_for([_FORECASTS_WHERE]),
        ],
        extend=_with_model,
    ),
    "briefing": Extras(
        epilog="--out writes the sheet as .html, and everything as .json. With --max-age, an old or missing signal "
        "makes the command fail, after it has written what it could.",
        skips_unreadable_files=True,
        may_show_values=_ask_about_values,
        writers={".html": _sheet, ".json": _as_json},
        check=_refuse_old_data,
    ),
}
