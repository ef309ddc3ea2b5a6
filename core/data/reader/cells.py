"""From a file's bytes to a grid of text cells."""

import csv
import io
import re
import zipfile
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ...arrays import Ints
from ...errors import InputError
from ...phrases import quoted
from .choices import Reading, UnclearError

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 400 * 2**20
MAX_CELLS = 30_000_000
MAX_COLUMNS = 20_000
_SAMPLE = 300_000  # characters from which the separator and width are judged


class Cells(NamedTuple):
    """Cell (row, column) holds texts[codes[row, column]], so that each distinct text is parsed once."""

    codes: Ints
    texts: "pd.Series[str]"
    separator: str = ""  # empty where numbers are stored as numbers


def read_cells(content: bytes, reading: Reading) -> Cells:
    check_file_size(len(content))
    try:
        if content.startswith(b"PAR1"):
            return _parquet(content)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(content, reading)
        return _delimited(_decode(content, reading.choices.encoding))
    except (pa.ArrowException, OSError, CalamineError, zipfile.BadZipFile, csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")[:150]
        raise InputError(f"The file is damaged, locked or not a table ({cause}). Export it again.") from None


def _decode(content: bytes, encoding: str | None) -> str:
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1).best()
    if text is None or "\0" in str(text):
        raise UnclearError(
            f"This is not a CSV, TSV, Excel or Parquet file, or its text is not in {' or '.join(encodings)}. "
            "Save it as CSV UTF-8, or name its encoding.",
            "encoding",
        )
    return str(text)


def _delimited(text: str) -> Cells:
    if not text.strip():
        raise InputError("The file is empty.")

    def widths(sample: str, separator: str) -> list[int]:
        return [len(row) for row in islice(csv.reader(io.StringIO(sample, None), delimiter=separator), 2_000)]

    def agreement(separator: str) -> int:
        return max(Counter(width for width in widths(text[:_SAMPLE], separator) if width > 1).values(), default=0)

    # The comma loses a draw, because it also marks decimals.
    separator = max("\t;|,", key=agreement)
    ending = (line.count(separator) + 1 for line in text[-4_000:].splitlines())  # footnotes are seldom quoted
    width = max(*widths(text[:_SAMPLE], separator), *ending)
    _check_size(max(text.count("\n"), text.count("\r")), width)
    table = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        names=range(width),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    codes, texts = pd.factorize(table.to_numpy().ravel("F"))
    return _tidy(codes.reshape(table.shape, order="F"), texts, separator)


def _workbook(content: bytes, reading: Reading) -> Cells:
    if content.startswith(b"PK"):
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    reading.sheets, named = workbook.sheet_names, reading.choices.sheet
    if named and named not in reading.sheets:
        raise UnclearError(f"There is no sheet “{named}”. Choose a sheet from {quoted(reading.sheets)}.", "sheet")
    sheets = (
        workbook.get_sheet_by_name(name, load_merged_cells=True) for name in ([named] if named else reading.sheets)
    )
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    if sheet is None or not sheet.height:
        raise InputError("The sheet is empty.")
    if len(reading.sheets) > 1 and not named:
        reading.notes.append(f"Read “{sheet.name}”, the largest of {len(reading.sheets)} sheets.")
        reading.settle(sheet=sheet.name)
    grid = np.array(sheet.to_python(skip_empty_area=False), object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(grid) and left < grid.shape[1] and not _is_measurement(grid[top, left]):
            grid[top : bottom + 1, left] = grid[top, left]
    codes, values = pd.factorize(grid.ravel(), use_na_sentinel=False)
    # Numbers typed as text are as ambiguous as in a file with no commas to go by.
    typed_as_text = any(isinstance(value, str) and re.fullmatch(r"\d+\.\d{3}", value) for value in values)
    return _tidy(codes.reshape(grid.shape), [str(value).removesuffix(".0") for value in values], "\t" * typed_as_text)


def _is_measurement(value: Any) -> bool:
    """A label merged down its rows belongs to each of them, but a count does not."""
    return isinstance(value, float) and not 1900 <= value <= 2100


def _check_archive(archive: zipfile.ZipFile) -> None:
    _check_unpacked(sum(member.file_size for member in archive.infolist()))
    sheets = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
    if not sheets:
        raise InputError("This archive is not an .xlsx workbook. Unpack it, or save the table as .xlsx or CSV.")
    for name in sheets:
        # A sheet is held as a full rectangle, so one far-off cell would claim gigabytes.
        xml = archive.read(name)
        rows = max(map(int, re.findall(rb'[<:]row r="(\d{1,9})"', xml)), default=0)
        letters = set(re.findall(rb' r="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml))
        columns = (sum((letter - 64) * 26**power for power, letter in enumerate(own[::-1])) for own in letters)
        _check_size(rows, max(columns, default=0))


def _parquet(content: bytes) -> Cells:
    metadata = pq.read_metadata(io.BytesIO(content))
    _check_size(metadata.num_rows, metadata.num_columns)
    _check_unpacked(sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)))
    table = pq.ParquetFile(io.BytesIO(content), read_dictionary=metadata.schema.names).read().unify_dictionaries()
    codes = np.zeros((table.num_rows + 1, table.num_columns), np.int32, order="F")
    texts: list[Any] = ["", *table.column_names]
    codes[0] = np.arange(1, len(texts))
    for number, column in enumerate(table.columns):
        if not pa.types.is_nested(column.type) and column.null_count < len(column):
            encoded = column.combine_chunks().dictionary_encode()
            codes[1:, number] = encoded.indices.cast("int32").fill_null(-len(texts)).to_numpy() + len(texts)
            texts += encoded.dictionary.cast("string").fill_null("").to_pylist()
    return _tidy(codes, texts)


def _tidy(codes: Ints, texts: Any, separator: str = "") -> Cells:
    """Fold white space, look-alike characters and Excel's ="…" quoting, and give the empty text the code 0."""
    # A footnote's superscript must not become one more digit.
    tidied = (
        pd.Series(["", *texts], dtype="str").str.replace("([0-9])[¹²³⁰-⁹]+", r"\1*", regex=True).str.normalize("NFKC")
    )
    tidied = tidied.str.replace("[\\s\u200b\ufeff]+", " ", regex=True)
    merged, distinct = pd.factorize(tidied.str.strip().str.replace(r'^="(.*)"$', r"\1", regex=True))
    return Cells(merged[1:].astype(np.int32)[codes], pd.Series(distinct), separator)


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Remove columns that are not needed.")


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_CELLS:,} cells and "
            f"{MAX_COLUMNS:,} columns. Remove what is not needed."
        )


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Remove what is not needed.")
