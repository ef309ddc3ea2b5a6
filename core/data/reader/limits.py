"""How large a file may be, and how much memory reading it takes."""

from ...errors import InputError
from .choices import Reading

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_CELLS = 30_000_000
MAX_COLUMNS = 20_000
MAX_PLACES = 5_000
MAX_VALUES = 10_000_000

# Bytes of memory at the peak, rounded up from measurements on files at the limits.
_PER_UNPACKED_BYTE = 4
_PER_ROW = 90
_PER_CELL = 14
_PER_WORKBOOK_CELL = 130
_PER_TEXT = 100
BYTES_PER_VALUE = 50


def check_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Remove columns that are not needed.")


def check_unpacked(size: int, reading: Reading) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Remove what is not needed.")
    reading.make_room(size * _PER_UNPACKED_BYTE)


def check_cells(rows: int, columns: int, reading: Reading, texts: int = 0) -> None:
    """`texts` is how many different ones the cells hold, as far as is known."""
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_CELLS:,} cells and "
            f"{MAX_COLUMNS:,} columns. Remove what is not needed."
        )
    reading.make_room(rows * _PER_ROW + rows * columns * _PER_CELL + texts * _PER_TEXT)


def check_workbook(rows: int, columns: int, reading: Reading) -> None:
    check_cells(rows, columns, reading)
    reading.make_room(rows * _PER_ROW + rows * columns * _PER_WORKBOOK_CELL)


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
    reading.make_room(periods * places * BYTES_PER_VALUE)
