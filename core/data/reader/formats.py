"""From a file's bytes to its cells: delimited text, gzip, Excel and Parquet."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError
from . import limits
from .cells import Cells, as_texts, tidied
from .choices import Reading
from .questions import UnclearError, column_answers

# The separator and the width are judged from this many characters, or lines if those are long.
_SAMPLE_CHARACTERS = 300_000
_SAMPLE_LINES = 12
_SAMPLE_ROWS = 50  # of a sheet, to tell a table from notes
_RIVAL_SHEET = 0.2  # of the largest one's cells
_CELLS_AT_ONCE = 1_000_000  # as Python strings, which take ten times the memory of their codes
_BYTES_AT_ONCE = 2**22
_OLD_WORKBOOK = (65_536, 64)  # the rows of an .xls sheet, and more columns than they usually fill
_DAMAGE = (
    pa.ArrowException,
    OSError,
    EOFError,
    zlib.error,
    CalamineError,
    zipfile.BadZipFile,
    csv.Error,
    pd.errors.ParserError,
)


def read_cells(content: bytes, reading: Reading) -> Cells:
    limits.check_file(len(content))
    try:
        if content.startswith(b"\x1f\x8b"):
            content = _unzipped(content, reading)
        if content.startswith(b"PAR1"):
            return _parquet(content, reading)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(content, reading)
        return _delimited(content, reading)
    except _DAMAGE as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")[:150]
        raise InputError(f"The file is damaged, locked or not a table ({cause}). Export it again.") from None


def _unzipped(content: bytes, reading: Reading) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as packed:
        while piece := packed.read(_BYTES_AT_ONCE):
            limits.check_unpacked(unpacked.tell() + len(piece), reading)
            unpacked.write(piece)
    return unpacked.getvalue()


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1).best()
    if match is None or "\0" in str(match):
        raise UnclearError(
            f"This is not a CSV, TSV, Excel or Parquet file, or its text is not in {' or '.join(encodings)}. "
            "Save it as CSV UTF-8, or name its text encoding.",
            "encoding",
        )
    return str(match).encode()


def _delimited(content: bytes, reading: Reading) -> Cells:
    limits.check_unpacked(len(content), reading)
    if not content.isascii():  # one such character can make Python hold four bytes for each of them
        limits.check_size(len(content) / 5, reading)
    content = _as_utf8(content, reading.choices.encoding)
    if not content or content.isspace():
        raise InputError("The file is empty.")
    separator, widths = _separator_and_widths(content)
    # Footnotes are seldom quoted.
    last_widths = [line.count(separator.encode()) + 1 for line in content[-4_000:].splitlines()]
    width = max(*widths, *last_widths)
    if _has_unheaded_row_numbers(content, separator):
        content = separator.encode() + content
        widths[0] += 1
    most_rows = content.count(b"\n") + content.count(b"\r") - content.count(b"\r\n") + 1
    limits.check_cells(most_rows - 1, width, reading)

    codes = np.zeros((most_rows, width), np.int32, order="F")
    pieces = []
    rows = 0
    texts = 0
    with pd.read_csv(
        io.BytesIO(content),
        sep=separator,
        names=range(width),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=max(_CELLS_AT_ONCE // width, 200),
    ) as chunks:
        for chunk in chunks:
            found, distinct = pd.factorize(chunk.to_numpy().ravel("F"))
            codes[rows : rows + len(chunk)] = found.reshape(chunk.shape, order="F") + texts
            pieces.append(as_texts(distinct))
            rows += len(chunk)
            texts += len(distinct)
            limits.check_size(4 * texts, reading)
    return tidied(codes[:rows], pieces, separator)._replace(widths=widths)


def _separator_and_widths(content: bytes) -> tuple[str, list[int]]:
    first_lines = re.match(rb"(?:[^\r\n]{0,2000000}[\r\n]{0,2}){%d}" % _SAMPLE_LINES, content)
    sample = content[: max(_SAMPLE_CHARACTERS, first_lines.end() if first_lines else 0)].decode(errors="ignore")

    def widths(separator: str) -> list[int]:
        return [len(row) for row in islice(csv.reader(io.StringIO(sample, None), delimiter=separator), 2_000)]

    def agreement(separator: str) -> int:
        try:
            return max(Counter(width for width in widths(separator) if width > 1).values(), default=0)
        except csv.Error:  # with the wrong separator, a long line is one overlong cell
            return -1

    # The comma loses a draw, because it also marks decimals.
    separator = max([mark for mark in "\t;|," if mark in sample] or ",", key=agreement)
    return separator, widths(separator)


def _has_unheaded_row_numbers(content: bytes, separator: str) -> bool:
    """R writes no heading above its row numbers, which would put every other heading over the wrong column."""
    lines = io.StringIO(content[:_SAMPLE_CHARACTERS].decode(errors="ignore"), None)
    header, *rows = islice(csv.reader(lines, delimiter=separator), _SAMPLE_LINES)
    one_longer = all(len(row) == len(header) + 1 > 2 and row[0].isdecimal() for row in rows)
    return one_longer and any(row[-1] for row in rows) and [row[0] for row in rows[:3]] == ["1", "2", "3"]


def _workbook(content: bytes, reading: Reading) -> Cells:
    if content.startswith(b"PK"):
        _check_archive(zipfile.ZipFile(io.BytesIO(content)), reading)
    else:
        limits.check_workbook(*_OLD_WORKBOOK, reading)
        limits.check_size(len(content), reading)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    reading.sheets = workbook.sheet_names
    named = reading.choices.sheet
    if named and named not in reading.sheets:
        raise UnclearError(f"There is no sheet “{named}”.", "sheet", column_answers("sheet", reading.sheets))
    sheet = workbook.get_sheet_by_name(named or _main_sheet(workbook, reading), load_merged_cells=True)
    if not sheet.height:
        raise InputError("The sheet is empty.")
    limits.check_workbook(*(sheet.end or (0, 0)), reading)
    grid = np.array(sheet.to_python(skip_empty_area=False), object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(grid) and left < grid.shape[1] and not _is_measurement(grid[top, left]):
            grid[top : bottom + 1, left] = grid[top, left]
    codes, values = pd.factorize(grid.ravel(), use_na_sentinel=False)
    # Numbers typed as text are as ambiguous as in a file with no commas to go by.
    typed_as_text = any(isinstance(value, str) and re.fullmatch(r"\d+\.\d{3}", value) for value in values)
    texts = as_texts([str(value).removesuffix(".0") for value in values])
    return tidied(codes.reshape(grid.shape).astype(np.int32, order="F"), [texts], "\t" if typed_as_text else "")


def _main_sheet(workbook: CalamineWorkbook, reading: Reading) -> str:
    """The largest, unless another holds numbers too and is not far smaller, as with a sheet for each year."""
    if not reading.sheets:
        raise InputError("The workbook has no sheets.")
    if len(reading.sheets) == 1:
        return reading.sheets[0]
    sizes = {}
    tables = []
    for name in reading.sheets:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        sizes[name] = sheet.height * sheet.width
        if _holds_numbers(sheet.to_python(nrows=_SAMPLE_ROWS)):
            tables.append(name)
    largest = max(sizes, key=sizes.__getitem__)
    rivals = [
        name for name in sizes if name == largest or (name in tables and sizes[name] >= _RIVAL_SHEET * sizes[largest])
    ]
    if len(rivals) > 1:
        raise UnclearError(
            "Several sheets hold a table. Which is wanted? To read them together, copy their rows into one sheet.",
            "sheet",
            column_answers("sheet", rivals),
        )
    reading.notes.append(f"Read “{largest}”, the largest of {len(sizes)} sheets.")
    reading.settle(sheet=largest)
    return largest


def _holds_numbers(rows: list[list[Any]]) -> bool:
    """In most of its rows, as dates, numbers or text. Notes and lists of terms do not."""
    filled = [row for row in rows if any(cell != "" for cell in row)]
    numbered = [row for row in filled if any(re.match(r"\d", str(cell)) for cell in row)]
    return 2 * len(numbered) > len(filled)


def _is_measurement(value: Any) -> bool:
    """A label merged down its rows belongs to each of them, but a count does not."""
    return isinstance(value, float) and not 1900 <= value <= 2100


def _check_archive(archive: zipfile.ZipFile, reading: Reading) -> None:
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()), reading)
    sheets = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
    if not sheets:
        raise InputError("This archive is not an .xlsx workbook. Unpack it, or save the table as .xlsx or CSV.")
    for name in sheets:
        # A sheet is held as a full rectangle, so one far-off cell would claim gigabytes.
        xml = archive.read(name)
        rows = max(map(int, re.findall(rb'[<:]row r="(\d{1,9})"', xml)), default=0)
        filled_columns = set(re.findall(rb' r="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml))
        limits.check_workbook(rows, max(map(_column_number, filled_columns), default=0), reading)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _parquet(content: bytes, reading: Reading) -> Cells:
    metadata = pq.read_metadata(pa.BufferReader(content))
    rows = metadata.num_rows
    limits.check_cells(rows, metadata.num_columns, reading)
    stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    # Values of a fixed length are unpacked for every row, however few different ones are stored.
    repeated = rows * sum(max(metadata.schema.column(number).length, 0) for number in range(metadata.num_columns))
    limits.check_unpacked(stored + repeated, reading)

    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=metadata.schema.names)
    names = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    codes = np.zeros((rows + 1, len(names)), np.int32, order="F")
    codes[0] = np.arange(len(names)) + 1
    pieces = [pa.array(["", *names], "large_string")]
    texts = len(names) + 1
    at_once = max(_CELLS_AT_ONCE // max(rows, 1), 1)
    for first in range(0, len(names), at_once):
        table = file.read(names[first : first + at_once], use_threads=False).unify_dictionaries()
        for number, column in zip(range(first, len(names)), table.columns, strict=False):
            if column.null_count == rows:
                continue
            encoded = column.combine_chunks().dictionary_encode()
            # Stored as differences, millions of numbers or times can take almost no room.
            limits.check_size(4 * (texts + len(encoded.dictionary)), reading)
            codes[1:, number] = encoded.indices.cast("int32").fill_null(-texts).to_numpy() + texts
            pieces.append(encoded.dictionary.cast("large_string"))
            texts += len(encoded.dictionary)
    return tidied(codes, [as_texts(pa.concat_arrays(pieces).fill_null(""))])
