"""Small pieces of English for messages and findings."""

from collections.abc import Collection, Sequence
from typing import Any


def counted(number: Any, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Collection[Any], most: int = 6) -> str:
    shown = [f"“{str(name)[:60]}”" for name in list(names)[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")
