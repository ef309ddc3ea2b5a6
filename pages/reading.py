"""On the page Your data: how a file was read, or the question about it, beside the controls that correct it."""

import json
from collections import Counter
from typing import Any

import numpy as np
from dash import dcc, html

from ..components.controls.cards import data, graph
from ..components.controls.fields import Controls, field, folded
from ..components.figures.preview import preview_plot
from ..core.analyses import formats
from ..core.data.dataset import Dataset
from ..core.data.periods import DAY
from ..core.data.reader import Choices, Reading, UnclearError, filters
from ..core.data.reader.choices import NONE
from ..core.data.reader.questions import Answer
from ..core.data.reader.signals import TOTAL
from ..core.data.uploads import Upload, key_of
from ..core.data.uploads.losses import losses_of
from ..core.errors import InputError
from ..core.phrases import counted, listed, quoted

_COLUMN_CHOICES = ("time", "location", "value")
_ANSWERS_IN_VIEW = 6
_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 16
_LONGEST_CELL = 40


def show_reading(reading: Reading, title: str, replacing: Upload | None) -> Any:
    if isinstance(reading.outcome, Dataset):
        verdict = _result(reading, reading.outcome, title, replacing)
    else:
        verdict = _question(reading, reading.outcome)
    columns = json.dumps({name: getattr(reading.choices, name) for name in _COLUMN_CHOICES})
    choices = html.Div(_choices(reading), id="choices", className="sidebar", **data(columns=columns))
    return html.Div([choices, html.Div(verdict, className="card")], className="columns")


def _result(reading: Reading, dataset: Dataset, title: str, replacing: Upload | None) -> list[Any]:
    first_rows = html.Details([html.Summary("The first rows of your file"), _sample(reading)], className="folded")
    return [
        html.H2("Here is how your file was read", className="figure-title"),
        *(_signals(reading) if reading.signals else _preview(dataset)),
        _notes([*reading.notes, *_advice(dataset)]),
        *_acceptance(reading, title, replacing),
        first_rows,
    ]


def _preview(dataset: Dataset, number: int = 0) -> list[Any]:
    plot = graph(preview_plot(dataset), f"preview{number or ''}", "The values that were read")
    return [html.P(_facts(dataset), className="answer"), plot]


def _signals(reading: Reading) -> list[Any]:
    """The first is in view, and the others fold away."""
    folds = []
    for number, (name, dataset) in enumerate(reading.signals.items()):
        wording = [_wording("names", name, dataset.title, reading), _wording("units", name, dataset.unit, reading)]
        parts = [html.Div(wording, className="accept"), *_preview(dataset, number)]
        folds.append(html.Details([html.Summary(dataset.title), *parts], open=not number, className="folded signal"))
    titles = listed([dataset.title for dataset in reading.signals.values()])
    return [html.P(f"{counted(len(folds), 'signal')}: {titles}.", className="answer"), *folds]


def _wording(choice: str, signal: str, shown: str, reading: Reading) -> Any:
    """Left empty, it follows the file."""
    answer = dict(getattr(reading.choices, choice)).get(signal, "")
    typed = dcc.Input(answer, "text", id=f"{choice}-{key_of(signal)}", placeholder=shown, maxLength=80)
    return html.Div(field(Choices.options()[choice].label, typed), **data(choice=choice, signal=signal))


def _facts(dataset: Dataset) -> str:
    span = f"from {formats.day(dataset.table.index[0])} to {formats.day(dataset.last_day)}"
    missing = np.isnan(dataset.values).mean()
    share = f"{max(missing, 0.001):.1%}" if missing else "none"
    return (
        f"{dataset.period.adjective.capitalize()} {dataset.measure} for {counted(len(dataset.places), 'place')}: "
        f"{dataset.period.count(len(dataset.table))} {span}, with {share} missing."
    )


def _advice(dataset: Dataset) -> list[str]:
    advice = [f"Places: {quoted(dataset.places)}."] if len(dataset.places) > 1 else []
    if dataset.period == DAY:
        advice.append(
            "Daily values are analysed by week unless you ask otherwise, so weekend dips do not count as a pattern."
        )
    elif len(dataset.table) < dataset.period.default_window:
        advice.append(
            f"The series is shorter than the usual window of {dataset.period.count(dataset.period.default_window)}."
        )
    return advice


def _notes(notes: list[str]) -> Any:
    return html.Ul([html.Li(note) for note in notes], className="notes") if notes else None


def _acceptance(reading: Reading, title: str, replacing: Upload | None) -> list[Any]:
    name = field(
        "Name of the data set" if reading.signals else "Name", dcc.Input(title, "text", id="upload-title", maxLength=80)
    )
    lost = losses_of(replacing, reading.datasets()) if replacing else []
    # With the place in its address, a bookmark stays on the total when another place is better reported.
    has_total = reading.signals and all(TOTAL in dataset.places for dataset in reading.signals.values())
    opens = "briefing" if reading.signals else "rolling"
    accepting = data(action="accept", opens=opens, place=TOTAL if has_total else "")
    if not lost:
        label = "Replace the data" if replacing else "Use this data"
        accept = html.Button(label, className="button primary", **accepting)
        return [html.Div([name, accept], className="accept")]
    buttons = [
        html.Button("Keep the stored data", className="button primary", **data(action="cancel")),
        html.Button("Replace the data anyway", className="button", **accepting),
    ]
    warning = [
        html.H2("Replace, and lose stored data?"),
        html.P(" ".join([*lost, "This cannot be undone."])),
        html.Div(buttons, className="answers"),
    ]
    return [html.Div(name, className="accept"), html.Div(warning, className="problem losing", role="alert")]


def _question(reading: Reading, error: InputError) -> list[Any]:
    question = error if isinstance(error, UnclearError) else UnclearError(str(error))
    heading = "A question about your file" if question.answers else "This file needs your help"
    parts: list[Any] = [html.H2(heading), html.P(question.problem)]
    if question.answers:
        parts += _answers(question.answers)
    elif question.choice:
        parts.append(html.P(f"Set it under “{Choices.options()[question.choice].label}”."))
    problem = html.Div(parts, className="problem", role="alert")
    return [problem, _sample(reading, question), _notes(reading.notes)]


def _answers(answers: list[Answer]) -> list[Any]:
    """Of many answers of one kind, the first few are in view and the rest fold away."""
    in_view = []
    more = []
    seen: Counter[str] = Counter()
    for answer in answers:
        kind = min(answer.choices)
        seen[kind] += 1
        if seen[kind] <= _ANSWERS_IN_VIEW or len(answers) <= _ANSWERS_IN_VIEW + 2:
            in_view.append(_button(answer))
        else:
            more.append(_button(answer))
    rest = html.Details([html.Summary(f"{len(more)} more"), html.Div(more, className="answers")], className="rest")
    return [html.Div(in_view, className="answers"), rest if more else None]


def _button(answer: Answer) -> Any:
    choices = {name: Choices.as_texts(name, value) for name, value in answer.choices.items()}
    return html.Button(answer.label, className="button", **data(action="answer", choices=json.dumps(choices)))


def _sample(reading: Reading, question: UnclearError | None = None) -> Any:
    """A few rows of the file. The columns that a question is about are marked, and always among those shown."""
    sheet = reading.sheet
    if sheet is None:
        return None
    asked = set(question.columns if question else ())
    lines = question.lines if question and question.lines else sheet.lines[:_ROWS_SHOWN]
    by_need = sorted(range(len(sheet.names)), key=lambda column: column > 2 and sheet.names[column] not in asked)
    columns = sorted(by_need[:_COLUMNS_SHOWN])

    def cells(tag: Any, texts: list[str]) -> list[Any]:
        marks = ["asked" if sheet.names[column] in asked else "" for column in columns]
        return [tag(_shortened(texts[column]), className=mark) for column, mark in zip(columns, marks, strict=True)]

    rows = zip(lines, sheet.rows_as_text(np.searchsorted(sheet.lines, lines)), strict=True)
    head = html.Thead(html.Tr([html.Th("Row"), *cells(html.Th, sheet.names)]))
    body = html.Tbody([html.Tr([html.Td(f"{line:,}"), *cells(html.Td, texts)]) for line, texts in rows])
    size = f"Your file has {counted(len(sheet), 'row')} and {counted(len(sheet.names), 'column')}."
    table = html.Div(html.Table([head, body]), className="scroll", tabIndex=0)
    return html.Div([table, html.P(size, className="help")], className="sample")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _choices(reading: Reading) -> list[Any]:
    fields = {name: _control(name, reading) for name in Choices.options() if name not in ("names", "units")}
    if len(reading.sheets) < 2 and not reading.choices.sheet:
        del fields["sheet"]
    asked = reading.outcome.choice if isinstance(reading.outcome, UnclearError) else ""
    answered = "absent" if reading.choices.absent else ""
    if not reading.rare_places:
        del fields["rare_places"]
    in_view = dict.fromkeys([asked, "sheet", *_COLUMN_CHOICES, "signals", "rare_places", "where", answered])
    shown = [fields.pop(name) for name in in_view if name in fields]
    return [html.Div(shown, className="fields"), folded("More about this file", list(fields.values()), False)]


def _control(name: str, reading: Reading) -> Any:
    controls = Controls("choice")
    spec = Choices.options()[name]
    value = getattr(reading.choices, name)
    if name == "sheet":
        return controls.dropdown(name, spec.label, reading.sheets, value if value in reading.sheets else None)
    if name in ("season_start", "header", "versions"):
        names = reading.sheet.names if reading.sheet else []
        among: dict[str, Any] = {"season_start": range(1, 54), "header": range(101), "versions": [NONE, *names]}
        return controls.dropdown(name, spec.label, list(among[name]), value, help=spec.help, placeholder="Automatic")
    if name == "rare_places":
        kept = [text for text in value if text in reading.rare_places]
        return controls.dropdown(
            name, spec.label, sorted(reading.rare_places), kept, multi=True, placeholder="None", emptied=spec.emptied
        )
    if name not in (*_COLUMN_CHOICES, "signals", "where"):
        return controls.of(spec, value, folded=True, placeholder="Automatic")
    chosen = spec.kind.text(value)
    if name == "where":
        options = [f"{column}={text}" for column, text in filters.offered(reading)]
    else:
        options = reading.sheet.names if reading.sheet else []
        chosen = reading.sheet.present(chosen) if reading.sheet else []
    options = list(dict.fromkeys([*options, *chosen]))
    # With a place column there is one value column, so a pick must replace it.
    several = name != "value" or len(chosen) > 1 or reading.one_series or not reading.choices.location
    shown = chosen if several else next(iter(chosen), None)
    return controls.dropdown(
        name, spec.label, options, shown, multi=several, emptied=spec.emptied, placeholder=_when_empty(name, reading)
    )


def _when_empty(name: str, reading: Reading) -> str:
    if name == "where":
        return "All rows"
    if name == "signals":
        return "One signal"
    if name == "value" and reading.signals and not reading.counts_rows:
        return "Automatic"
    if name == "location" and reading.one_series:
        return "None: one series"
    if name == "value" and reading.counts_rows:
        return "Rows are counted"
    if not isinstance(reading.outcome, Dataset):
        return "Choose"
    return {"time": "In the column names", "location": "No place column", "value": "Every number column"}[name]
