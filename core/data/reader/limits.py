"""How large a file may be, and how much memory reading it takes."""

from ...errors import InputError
from .choices import Reading

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_CELLS = 30_000_000
MAX_COLUMNS = 20_000
MAX_PLACES = 5_000
MAX_VALUES = 10_000_000

# Bytes of memory at the peak, fitted to measurements on files at the limits.
_PER_UNPACKED_BYTE = 2.5
_PER_ROW = 80
_PER_CELL = 7
_PER_WORKBOOK_CELL = 130
_PER_TEXT = 30
_PER_BYTE_OF_TEXT = 3
_PER_TIME_TEXT = 500  # each becomes several Python objects
BYTES_PER_VALUE = 55


def check_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Remove columns that are not needed.")


def check_unpacked(size: int, reading: Reading) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Remove what is not needed.")
    reading.need("bytes", size * _PER_UNPACKED_BYTE)


def check_cells(rows: int, columns: int, reading: Reading) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_CELLS:,} cells and "
            f"{MAX_COLUMNS:,} columns. Remove what is not needed."
        )
    reading.need("cells", rows * _PER_ROW + rows * columns * _PER_CELL)


def check_texts(count: int, size: int, reading: Reading) -> None:
    """For the different texts that have been found so far, which take `size` bytes."""
    reading.need("texts", count * _PER_TEXT + size * _PER_BYTE_OF_TEXT)


def check_times(count: int, reading: Reading) -> None:
    reading.need("times", count * _PER_TIME_TEXT)


def check_values(count: int, reading: Reading) -> None:
    reading.need("values", count * BYTES_PER_VALUE)


def check_workbook(rows: int, columns: int, reading: Reading) -> None:
    check_cells(rows, columns, reading)
    reading.need("workbook", rows * columns * _PER_WORKBOOK_CELL)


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
    check_values(periods * places, reading)
