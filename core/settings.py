"""Self-validating settings, and the one mapping between them and text.

Controls, addresses, command-line flags and Python keywords all come from the `option` fields of a class.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Self

from .errors import InputError
from .kinds import Kind

Query = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    kind: Kind
    label: str
    help: str
    view_only: bool = False  # changes what is shown, never what is computed
    follows_data: bool = False  # its default is only the usual one
    carried: bool = False  # follows the analyst to other pages that carry it
    reset_by: tuple[str, ...] = ()  # a change of one of these settings, or of "data", drops it
    survives: Callable[[Any, Sequence[Any]], Any] | None = None  # what of it suits the data sets after that
    emptied: str = ""  # the text that its emptied control stands for, where that is not the default

    def parse(self, value: Any) -> Any:
        try:
            return self.kind.parse(value)
        except (ValueError, TypeError, OverflowError):
            subject = self.label if self.name in self.label.lower().split() else f"{self.label} ({self.name})"
            raise InputError(f"{subject} must be {self.kind.expects}, not “{str(value)[:40]}”.") from None


def option(default: Any, kind: Kind, label: str, help: str, **rules: Any) -> Any:
    """Declare a field of a Settings class. `rules` are the later fields of Option."""
    return field(default=default, metadata={"kind": kind, "label": label, "help": help, **rules})


@dataclass(frozen=True, kw_only=True)
class Settings:
    unused: ClassVar[tuple[str, ...]] = ()  # inherited fields that mean nothing here, and so cannot be set

    def __post_init__(self) -> None:
        for name, spec in self.options().items():
            value = getattr(self, name)
            if value is not spec.default:
                object.__setattr__(self, name, spec.default if value is None else spec.parse(value))

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        used = (item for item in fields(cls) if item.name not in cls.unused)
        return {item.name: Option(item.name, item.default, **item.metadata) for item in used}

    @classmethod
    def inherit(cls, name: str, default: Any, **changes: Any) -> Any:
        """Declare one of this class's fields again, with another default or other rules."""
        return field(default=default, metadata=cls.__dataclass_fields__[name].metadata | changes)

    @classmethod
    def build(cls, given: Mapping[str, Any]) -> Self:
        if unknown := given.keys() - cls.options().keys():
            raise InputError(f"There is no setting “{min(unknown)}”. Choose from: {', '.join(cls.options())}.")
        return cls(**given)

    @classmethod
    def keywords(cls, query: Query) -> dict[str, Any]:
        """The keywords that a query stands for. Empty text leaves a setting at its default."""
        filled = {name: [text for text in texts if text] for name, texts in query.items()}
        repeating = {name for name, spec in cls.options().items() if spec.kind.repeats}
        return {name: texts if name in repeating else texts[-1] for name, texts in filled.items() if texts}

    def query(self) -> dict[str, list[str]]:
        """Every setting that has a value, as text."""
        values = {name: getattr(self, name) for name in self.options()}
        return {
            name: self.options()[name].kind.text(value) for name, value in values.items() if value not in (None, (), "")
        }
