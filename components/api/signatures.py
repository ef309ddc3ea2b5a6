"""Giving a public function the keywords of a Settings class, so that `help` shows what it takes."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from ...core.settings import Option, Settings

Function = TypeVar("Function", bound=Callable[..., Any])


class _Written(str):
    """An annotation that prints without quotes."""

    __repr__ = str.__str__


def takes(settings: type[Settings]) -> Callable[[Function], Function]:
    """The function's `**` parameter stands for these settings. `make generated` copies the outcome for editors."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [item for item in signature.parameters.values() if item.kind != item.VAR_KEYWORD]
        options = settings.options()
        added = [_parameter(spec) for name, spec in options.items() if name not in signature.parameters]
        function.__signature__ = signature.replace(parameters=[*named, *added])  # type: ignore[attr-defined]
        parameters = "\n".join(map(_documented, options.values()))
        function.__doc__ = f"{inspect.getdoc(function)}\n\nParameters\n----------\n{parameters}"
        return function

    return describe


def _parameter(spec: Option) -> inspect.Parameter:
    default = None if spec.follows_data else spec.default
    annotation = f"{spec.kind.annotation} | None" if default is None else spec.kind.annotation
    return inspect.Parameter(
        spec.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=_Written(annotation)
    )


def _documented(spec: Option) -> str:
    return f"{spec.name} : {spec.kind.expects}\n{textwrap.indent(textwrap.fill(spec.help, 100), '    ')}"
