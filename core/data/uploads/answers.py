"""Reading a file that is to be stored. The user's answers are kept for the next file, and all else is guessed anew."""

from collections.abc import Callable
from typing import NamedTuple

from ...errors import InputError
from ...phrases import counted, listed, quoted
from ...settings import Query
from ..reader import Choices, Reading, UnclearError, signals
from ..reader.choices import ALL, NONE
from ..reader.questions import Answer
from . import Upload, key_of, save

# Format 1 stored these whether they were answered or guessed.
_PERHAPS_GUESSED = ("sheet", "time", "dates", "weeks", "rows", "location", "value", "measure", "cumulative")


class Answered(NamedTuple):
    reading: Reading
    answers: Query
    replacing: Upload | None

    @property
    def earlier_title(self) -> str:
        return self.replacing.header["title"] if self.replacing and self.replacing.is_readable else ""

    def save(self, title: str, owner: str) -> Upload:
        datasets = self.reading.datasets()
        answers = {name: texts for name, texts in self.answers.items() if any(texts)}
        if confirmed := [text.casefold() for text in answers.get("rare_places", [])]:
            # By name, so that next week's export does not inherit the confirmation for its own slips.
            kept = [text for text in self.reading.rare_places if ALL in confirmed or text.casefold() in confirmed]
            answers["rare_places"] = kept or [NONE]
        unread = _unread(self.reading, answers)
        return save(datasets, title or self.earlier_title, answers, owner, self.replacing, unread)


def read(read_with: Callable[[Choices], Reading], given: Query, replacing: Upload | None) -> Answered:
    """`given` are today's answers. An empty one takes back that of the upload which is being replaced."""

    def answered(answers: Query) -> Answered:
        return Answered(read_with(Choices.build(Choices.keywords(answers))), answers, replacing)

    if replacing is None or not replacing.is_readable:
        return answered(given)
    earlier = replacing.header["choices"]
    if replacing.header["format"] == 1:
        doubtful = {name: earlier[name] for name in _PERHAPS_GUESSED if name in earlier and name not in given}
        certain = {name: texts for name, texts in earlier.items() if name not in doubtful}
        result = _with_those_needed(answered, {"signals": [NONE], **certain, **given}, doubtful)
    else:
        result = answered({**earlier, **given})
    if not isinstance(result.reading.outcome, InputError):
        _ask_about_new_columns(result, given, replacing)
    return result


def _with_those_needed(answered: Callable[[Query], Answered], answers: Query, doubtful: Query) -> Answered:
    """A choice that the reader does not make by itself was an answer. Where it makes another, the user must say."""
    result = answered(answers)
    reading = result.reading
    unsettled = [name for name in doubtful if name not in answers]
    guesses = reading.choices.query()
    if isinstance(reading.outcome, InputError):
        asked = {name for answer in getattr(reading.outcome, "answers", []) for name in answer.choices}
        needed = [name for name in unsettled if name in asked] or unsettled
    else:
        needed = [name for name in unsettled if name not in guesses]
    if needed:
        return _with_those_needed(answered, {**answers, **{name: doubtful[name] for name in needed}}, doubtful)
    for name in unsettled:
        if guesses[name] != doubtful[name]:
            reading.outcome = _which_reading(name, doubtful, guesses)
            break
    return result


def _which_reading(name: str, stored: Query, fresh: Query) -> UnclearError:
    old, new = (listed(choices[name]) for choices in (stored, fresh))
    answers = [
        Answer(label, {name: getattr(Choices.build(Choices.keywords(choices)), name)})
        for label, choices in ((f"As it reads now: {new}", fresh), (f"As before: {old}", stored))
    ]
    label = Choices.options()[name].label
    problem = f"The stored data were read with “{label}: {old}”, but this file reads as “{new}”. Which is right?"
    return UnclearError(problem, name, answers)


def _listing(reading: Reading, answers: Query) -> str:
    """The answer that lists columns of numbers, one for each signal or place, if there is one."""
    sheet = reading.sheet
    if sheet is None:
        return ""
    if sheet.numeric[sheet.columns(sheet.present(answers.get("signals", ())), "signals")].any():
        return "signals"
    return "value" if len(answers.get("value", ())) > 1 else ""


def _unread(reading: Reading, answers: Query) -> list[str]:
    """The columns of numbers that such a list leaves out."""
    choice = _listing(reading, answers)
    if reading.sheet is None or not choice:
        return []
    named = {name.casefold() for name in answers[choice]}
    return [name for name in signals.number_columns(reading.sheet, reading) if name.casefold() not in named]


def _ask_about_new_columns(result: Answered, given: Query, replacing: Upload) -> None:
    choice = _listing(result.reading, result.answers)
    new = [name for name in _unread(result.reading, result.answers) if key_of(name) not in replacing.header["unread"]]
    if new and choice not in given:
        before = list(result.answers[choice])
        answers = [Answer(f"Add {quoted(new, 4)}", {choice: before + new}), Answer("Read as before", {choice: before})]
        problem = f"The file has {counted(len(new), 'column')} of numbers that the stored data lack: {quoted(new)}."
        result.reading.outcome = UnclearError(problem, choice, answers, new)
