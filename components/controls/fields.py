"""Dash controls, made from the settings that they stand for. The page's script keeps them and the address in step."""

import json
from collections.abc import Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ...core.kinds import Choice, Flag, Real, Span
from ...core.settings import Option
from .cards import data

_MOST_SEGMENTS = 3


class Controls:
    """The controls of one `role`: an analysis's settings, or the choices about a file."""

    def __init__(self, role: str) -> None:
        self._role = role

    def id(self, name: str, part: int = 0) -> dict[str, Any]:
        """Controls that share a name add up to one setting."""
        return {"role": self._role, "name": name, "part": part}

    def dropdown(
        self,
        name: str,
        label: str,
        options: Any,
        value: Any,
        part: int = 0,
        help: str = "",
        emptied: str = "",
        **more: Any,
    ) -> Component:
        labels: Any = {"search": "Search", "select_all": "", "deselect_all": "None"}
        control = dcc.Dropdown(options, value, id=self.id(name, part), labels=labels, maxHeight=340, **more)
        return field(label, control, help, emptied=emptied)

    def slider(self, spec: Option, value: int, low: int, high: int, unit: str) -> Component:
        control = dcc.Slider(min(low, value), max(high, value), 1, value=value, marks=None, id=self.id(spec.name))
        return field(f"{spec.label} ({unit})", control, wide=True)

    def of(self, spec: Option, value: Any, folded: bool = False, placeholder: str = "") -> Component:
        """The usual control for a setting. Folded ones carry their line of help."""
        kind = spec.kind
        control_id = self.id(spec.name)
        help = spec.help if folded else ""
        if isinstance(kind, Flag):
            ticked = ["yes"] if value else []
            box = dcc.Checklist([{"label": spec.label, "value": "yes"}], ticked, id=control_id)
            parts = [box, html.P(help, className="help") if help else None]
            return html.Div(parts, className="field wide tick", **data(emptied=spec.emptied))
        if isinstance(kind, Span):
            marks = {str(end): str(end) for end in _marks(kind)}
            slider: Any = dcc.Slider if kind.single else dcc.RangeSlider
            ends = value[0] if kind.single else list(value)
            control = slider(kind.low, kind.high, 1, marks, ends, id=control_id, allow_direct_input=False)
            return field(spec.label, control, help, shown="–".join(map(str, dict.fromkeys(value))))
        if isinstance(kind, Choice):
            if not folded and len(kind.labels) <= _MOST_SEGMENTS and max(map(len, kind.labels.values())) < 16:
                radios = dcc.RadioItems(dict(kind.labels), value, id=control_id, className="segments", inline=True)
                return field(spec.label, radios, wide=True)
            options = [{"label": label, "value": key} for key, label in kind.labels.items()]
            more: dict[str, Any] = {"searchable": False, "clearable": spec.default is None, "placeholder": placeholder}
            return self.dropdown(spec.name, spec.label, options, value, help=help, emptied=spec.emptied, **more)
        text = (
            "" if value in (None, (), spec.emptied) else f"{value:g}" if isinstance(kind, Real) else kind.text(value)[0]
        )
        typed = dcc.Input(text, "text", id=control_id, debounce=True, placeholder=placeholder, autoComplete="off")
        return field(spec.label, typed, help, emptied=spec.emptied)


def _marks(kind: Span) -> Sequence[int]:
    every = range(kind.low, kind.high + 1)
    return every if len(every) <= 8 else [kind.low, *every[7::6]]


def field(
    label: str, control: Any, help: str = "", wide: bool = False, shown: str = "", emptied: str = ""
) -> Component:
    target = (
        json.dumps(control.id, sort_keys=True, separators=(",", ":")) if isinstance(control.id, dict) else control.id
    )
    caption = html.Label([label, html.Output(shown) if shown else None], htmlFor=target)
    return html.Div(
        [caption, control, html.P(help, className="help") if help else None],
        className="field wide" if wide else "field",
        **data(emptied=emptied),
    )


def folded(summary: str, fields: Sequence[Component], is_open: bool) -> Component:
    return html.Details(
        [html.Summary(summary), html.Div(list(fields), className="fields")], open=is_open, className="folded"
    )
