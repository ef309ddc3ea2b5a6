"""Writes what is copied from the settings: the signatures that editors read, and the reference's tables."""

import inspect
import re
import subprocess
import sys
import textwrap
from dataclasses import fields
from pathlib import Path

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.analyses.selection import Selection

ROOT = Path(__file__).parents[1]
STUB = ROOT / "__init__.pyi"
REFERENCE = ROOT / "docs" / "settings.md"
_QUALIFIED = re.compile(r"\b(epihorizon[\w.]*|datetime|pathlib[\w.]*|collections\.abc|pandas[\w.]*|typing)\.(\w+)")
_FILLER = re.compile(r"^(one of|a whole number from|a number from) | such as 1963-03-21")
_STUB_HEAD = f'''"""{eh.__doc__}"""

# Made by `make generated`. Editors read this file, and the settings themselves are on their classes.

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, overload

import plotly.graph_objects as go
from pandas import DataFrame

from .core.analyses.definition import Result
from .core.errors import InputError
'''
_REFERENCE_HEAD = """# Settings

The same names are Python keywords, address parameters and flags. Dates are written as 1963-03-21.

## Shared settings

Analyses that take no data use only those from `d` to `seed`. `location` narrows `rolling`, `length`, `diseases` and
`markov` to those places. The other analyses cover every place and single that one out.
"""


def stub():
    results = {name: entry.analysis.result for name, entry in ENTRIES.items()}
    imports = [f"from {kind.__module__.removeprefix('epihorizon')} import {kind.__name__}" for kind in results.values()]
    parts = [_STUB_HEAD, *imports, "__version__: str", f"__all__ = {eh.__all__!r}"]
    for name in eh.__all__:
        function = getattr(eh, name)
        if function is eh.analyse:
            for analysis, kind in results.items():
                signature = f"(analysis: Literal[{analysis!r}], data: Any = None, **options: Any) -> {kind.__name__}"
                parts.append(f"@overload\ndef analyse{signature}: ...")
            parts.append("@overload")
        if inspect.isfunction(function):
            signature = _QUALIFIED.sub(r"\2", str(inspect.signature(function)))
            documentation = textwrap.indent(f'"""{inspect.getdoc(function)}\n"""', "    ")
            parts.append(f"def {name}{signature}:\n{documentation}")
    text = "\n".join(parts)
    for action in (["check", "--quiet", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *action, "--stdin-filename", str(STUB), "-"]
        text = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True, cwd=ROOT).stdout
    return text


def reference():
    shared = Selection.options()
    explained = {}
    parts = [_REFERENCE_HEAD, _table(shared.values(), "shared", explained)]
    for name, entry in ENTRIES.items():
        analysis = entry.analysis
        options = analysis.settings.options().values()
        particular = [spec for spec in options if spec.name not in shared or _row(spec) != _row(shared[spec.name])]
        held = [item for item in fields(analysis.result)[1:] if "Mapping" not in str(item.type)]
        tables = [item.metadata.get("table") or item.name for item in held]
        parts += [f"## `{name}`\n", f"{analysis.title}\n", _table(particular, name, explained)]
        parts.append(f"- Tables: {_named(tables)}.\n- Figures: {_named(entry.builders)}.\n")
    return "\n".join(parts)


def _named(names):
    return ", ".join(f"`{name}`" for name in names)


def _row(spec, meaning=""):
    default = "" if spec.default in (None, ()) else spec.kind.text(spec.default)[0]
    takes = _FILLER.sub("", spec.kind.expects)
    return f"| `{spec.name}` | {takes} | {default} | {meaning or spec.help} |\n"


def _table(options, section, explained):
    """`explained` gains the section where each meaning first stands."""
    rows = [_row(spec, explained.get(spec.help)) for spec in options]
    for spec in options:
        explained.setdefault(spec.help, "As above." if section == "shared" else f"As in `{section}`.")
    return "| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows)


GENERATED = {STUB: stub, REFERENCE: reference}

if __name__ == "__main__":
    for path, write in GENERATED.items():
        path.write_text(write(), "utf-8")
