"""What the reader asks when a file does not settle a matter, and the answers that it offers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import InputError

MOST_ANSWERS = 30  # of one kind


class Answer(NamedTuple):
    label: str  # for a button
    choices: Mapping[str, Any]  # the keywords that give this answer


class UnclearError(InputError):
    """The file can be read once `choice` is made.

    `problem` names no keyword, so that the page and the command can each add the answers in their own terms. The
    error's own text adds them as Python keywords. `columns` and `lines` are the part of the file to look at.
    """

    def __init__(
        self,
        problem: str,
        choice: str = "",
        answers: Sequence[Answer] = (),
        columns: Sequence[str] = (),
        lines: Sequence[int] = (),
    ) -> None:
        self.problem = problem
        self.choice = choice
        self.answers = list(answers)
        self.columns = list(columns)
        self.lines = list(lines)
        super().__init__(self.with_answers(_as_keyword))

    def answered_by(self, answers: Sequence[Answer]) -> "UnclearError":
        return UnclearError(self.problem, self.choice, answers, self.columns, self.lines)

    def with_answers(self, spell: Callable[[str, Any], str]) -> str:
        """The problem and its answers. `spell` writes one choice with its value, or alone if that is `...`."""
        if not self.answers:
            return f"{self.problem} Set it with {spell(self.choice, ...)}." if self.choice else self.problem
        shown = self.answers[:MOST_ANSWERS]
        spelled = [" with ".join(spell(name, value) for name, value in answer.choices.items()) for answer in shown]
        more = ", or the like" if len(shown) < len(self.answers) else ""
        return f"{self.problem} Answer with {' or '.join(spelled)}{more}."


def column_answers(choice: str, names: Sequence[str]) -> list[Answer]:
    return [Answer(name, {choice: name}) for name in names]


def _as_keyword(name: str, value: Any) -> str:
    if value is ...:
        return f"{name}=…"
    if name == "where" and len(dict(value)) == len(value):
        return f"where={dict(value)!r}"
    return f"{name}={value!r}"
