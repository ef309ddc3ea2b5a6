"""How large a file may be."""

from ...errors import InputError, TooLargeError
from .choices import Reading

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_CELLS = 30_000_000
MAX_COLUMNS = 20_000
MAX_PLACES = 5_000
MAX_SIGNALS = 12  # as many as a briefing takes
MAX_VALUES = 10_000_000


def check_size(values: float, reading: Reading) -> None:
    """Stop before a step that takes more memory than the caller allows. It is counted in values, as a `Size` is."""
    if values > reading.most_values:
        raise TooLargeError


def check_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Remove columns that are not needed.")


def check_unpacked(size: int, reading: Reading) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Remove what is not needed.")
    check_size(size / 10, reading)


def check_cells(rows: int, columns: int, reading: Reading) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_CELLS:,} cells and "
            f"{MAX_COLUMNS:,} columns. Remove what is not needed."
        )
    check_size(rows * (3 + columns / 4), reading)


def check_workbook(rows: int, columns: int, reading: Reading) -> None:
    check_cells(rows, columns, reading)
    check_size(5 * rows * columns, reading)  # each cell becomes a Python object


def check_table(periods: int, places: int, reading: Reading) -> None:
    if places > MAX_PLACES:
        raise InputError(
            f"There are {places:,} places; the limit is {MAX_PLACES:,}. Check the place column, or filter."
        )
    if periods * places > MAX_VALUES:
        raise InputError(
            f"{periods:,} periods in {places:,} places is more than {MAX_VALUES:,} values. "
            "Keep fewer places or years, and look for a mistyped year."
        )
    check_size(2 * periods * places, reading)
