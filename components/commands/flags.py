"""Command-line flags, made from the settings that they stand for."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from ...core.kinds import Flag
from ...core.settings import Option


def flags_for(options: Iterable[Option], rename: Callable[[str], str] = str) -> list[click.Parameter]:
    flags: list[click.Parameter] = []
    for spec in options:
        name = rename(spec.name)
        flag = name.replace("_", "-")
        help = spec.help
        if isinstance(spec.kind, Flag):
            flags.append(click.Option([f"--{flag}/--no-{flag}", name], default=None, help=help))
        else:
            help += "" if spec.kind.expects == "text" else f" Takes {spec.kind.expects}."
            flags.append(click.Option([f"--{flag}", name], multiple=spec.kind.repeats, metavar="VALUE", help=help))
    return flags


def given(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: values[name] for name in names if values.get(name) not in (None, ())}
