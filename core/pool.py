"""Spreading work over the cores, and reporting how far it has come."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from . import environment
from .arrays import Ints

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_report: ContextVar[Callable[[float], object]] = ContextVar("report", default=lambda share: None)
_serial = ContextVar("serial", default=False)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: threads do not survive a fork."""
    return ThreadPoolExecutor(max(environment.cores() - 1, 1), "engine")


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on every item, in order. The caller works too, so a busy pool never makes a small job wait."""
    if len(items) < 2 or _serial.get():
        return [work(item) for item in items]
    report = _report.get()
    waiting = iter(range(len(items)))
    outcomes: dict[int, Outcome] = {}

    def drain() -> None:
        try:
            with serially():
                for number in waiting:
                    outcomes[number] = work(items[number])
                    report(len(outcomes) / len(items))
        finally:
            list(waiting)  # after an error, leave nothing for the other threads

    helpers = [_pool(os.getpid()).submit(drain) for _ in range(min(environment.cores(), len(items)) - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [outcomes[number] for number in range(len(items))]


def in_parts(items: Ints, size: int) -> list[Ints]:
    """Pieces of work of at most this size, and at least one item."""
    size = max(size, 1)
    return [items[begin : begin + size] for begin in range(0, len(items), size)]


@contextmanager
def serially() -> Iterator[None]:
    """Keep the enclosed work on this thread."""
    token = _serial.set(True)
    try:
        yield
    finally:
        _serial.reset(token)


@contextmanager
def reporting(report: Callable[[float], object]) -> Iterator[None]:
    """Tell `report` the share of the enclosed work that is done."""
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


@contextmanager
def stage(begin: float, end: float) -> Iterator[None]:
    """The enclosed work makes up this part of the whole."""
    outer = _report.get()
    with reporting(lambda share: outer(begin + share * (end - begin))):
        yield
    outer(end)


def in_stages(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on one item after another, each an equal part of the progress."""
    outcomes = []
    for number, item in enumerate(items):
        with stage(number / len(items), (number + 1) / len(items)):
            outcomes.append(work(item))
    return outcomes
