"""What a user can say about a file, and what the reader says back."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from ...errors import InputError
from ...kinds import Choice, Flag, Kind, Names, Pairs, Whole
from ...phrases import quoted
from ...settings import Settings, option
from ..dataset import Dataset
from ..periods import PERIODS
from .sheet import Sheet

NONE = "none"
ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Choices(Settings):
    """Whatever is left unset is worked out from the file, or asked for."""

    time: tuple[str, ...] = option((), Names(), "Time", "A date column, or year and week (or month) columns.")
    location: tuple[str, ...] = option(
        (), Names(), "Place", f"The columns that name the place, or {NONE}.", emptied=NONE
    )
    rare_places: tuple[str, ...] = option(
        (),
        Names(),
        "Rare places to keep",
        f"Labels on one or two rows of a line list that are places: {ALL}, {NONE} or their names.",
        emptied=NONE,
    )
    value: tuple[str, ...] = option((), Names(), "Value", "One column, or one for each place.")
    signals: tuple[str, ...] = option(
        (),
        Names(),
        "Signals",
        f"The column that names each row’s signal, or the columns that hold one each, or {NONE}.",
        emptied=NONE,
    )
    names: tuple[tuple[str, str], ...] = option((), Pairs(), "Name", "What to call a signal, as signal=name.")
    units: tuple[tuple[str, str], ...] = option((), Pairs(), "Unit", "A signal’s unit, as signal=unit.")
    where: tuple[tuple[str, str], ...] = option((), Pairs(), "Keep only rows with", "A filter, as column=value.")
    rows: str | None = option(
        None,
        Choice({"values": "A count or rate", "cases": "One case (line list)"}),
        "Each row holds",
        "The rows of a line list are counted.",
    )
    absent: str | None = option(
        None,
        Choice({"zero": "Zero: there were no cases", "missing": "Missing: nothing is known"}),
        "Blanks and absent rows are",
        "What a blank, a dash or an absent row stands for.",
    )
    measure: str | None = option(
        None, Choice({"counts": "Counts", "rates": "Rates"}), "Values are", "Counts can be added; rates never are."
    )
    per: str | None = option(
        None,
        Choice({name: period.noun.capitalize() for name, period in PERIODS.items()}),
        "One value per",
        "The period that a date stands for. Line lists are counted by week.",
    )
    dates: str | None = option(
        None,
        Choice({"day-first": "Day first", "month-first": "Month first"}),
        "Dates are written",
        "Whether 03/01/2024 is in January or March.",
    )
    weeks: str | None = option(
        None,
        Choice({"mmwr": "MMWR (from Sunday)", "iso": "ISO (from Monday)"}),
        "Weeks are",
        "The calendar behind week numbers.",
    )
    season_start: int | None = option(
        None, Whole(1, 53), "Seasons start in", "The week or month that opens a season named after its first year."
    )
    decimal: str | None = option(
        None, Choice({"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}), "Decimal mark", "As numbers are written."
    )
    cumulative: bool | None = option(None, Flag(), "Running totals", "Turn them into increases.", emptied="no")
    add_rows: bool = option(False, Flag(), "Add repeated rows", "Sum the counts that share a place and period.")
    versions: str | None = option(
        None, Kind(), "Versions", f"The column that says when each value was published, or {NONE}."
    )
    header: int | None = option(None, Whole(0, 100), "Header row", "The row that names the columns, or 0 for none.")
    sheet: str | None = option(None, Kind(), "Sheet", "The sheet of a workbook.")
    encoding: str | None = option(None, Kind(), "Text encoding", "Such as cp1251, if names look garbled.")

    @classmethod
    def as_texts(cls, name: str, value: Any) -> list[str]:
        """One keyword's value as it is written in an address or after a flag."""
        spec = cls.options()[name]
        return spec.kind.text(spec.parse(value))


@dataclass
class Reading:
    """How a file was understood. It is filled in as far as the reader got, so that a guess can be corrected."""

    choices: Choices
    most_values: float = inf  # the memory that a server allows
    sheet: Sheet | None = None  # the table before any filter
    sheets: list[str] = field(default_factory=list)
    rare_places: list[str] = field(default_factory=list)  # the labels that the user may confirm
    notes: list[str] = field(default_factory=list)
    outcome: Dataset | InputError = field(default_factory=lambda: InputError("The file has not been read."))
    signals: dict[str, Dataset] = field(default_factory=dict)  # by the file's names; the outcome is the first

    @property
    def has_signals(self) -> bool:
        """Whether the file is read as several."""
        return self.choices.signals not in ((), (NONE,))

    @property
    def counts_rows(self) -> bool:
        """Whether the file is a line list."""
        return self.choices.rows == "cases"

    @property
    def one_series(self) -> bool:
        """Whether the user has cleared the place."""
        return self.choices.location == (NONE,)

    def settle(self, **guesses: Any) -> None:
        self.choices = replace(self.choices, **guesses)

    def aside(self) -> "Reading":
        """For a look at another column, which must leave no note and settle nothing."""
        return Reading(self.choices, self.most_values)

    def dataset(self) -> Dataset:
        first, *others = self.datasets().values()
        if others:
            raise InputError(f"This takes one signal, not {quoted(self.signals)}. In Python, use eh.read_signals.")
        return first

    def datasets(self) -> dict[str, Dataset]:
        """By the names of their signals. A file's only signal has none."""
        if isinstance(self.outcome, InputError):
            self.sheet = None  # the error's traceback will hold this reading in a cycle, and must not hold the file
            raise self.outcome
        return self.signals or {"": self.outcome}
