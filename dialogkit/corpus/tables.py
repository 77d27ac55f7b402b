"""Tables as people save them: CSV, TSV and Excel, with every cell as text."""

import csv
import datetime
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dialogkit import limits
from dialogkit.corpus.files import File, head, open_zip, read_lines, reading, suffix
from dialogkit.errors import DialogkitError
from dialogkit.progress import log

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_DELIMITERS = "\x1f,;\t|"  # the first occurs in no text, so a table of one column is never split
_MOST_TITLE_ROWS = 30
_FAILED_FORMULAS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!"}  # Excel makes the first of text like "- see above"

_Row = tuple[int, list[str]]  # (line, cells)


@dataclass
class Table:
    columns: list[str]
    rows: list[tuple[str, dict[str, str]]]  # (place, cell by column)

    def column(self, names: Iterable[str]) -> str | None:
        """The column called by the first of `names` that the table has, in any case or spacing."""
        folded = {_fold(column): column for column in reversed(self.columns)}
        return next((folded[_fold(name)] for name in names if _fold(name) in folded), None)


def is_table(file: File) -> bool:
    """Whether a file that holds either a table or JSON holds a table."""
    if suffix(file) in (*TABLE_SUFFIXES, ".json", ".jsonl"):
        return suffix(file) in TABLE_SUFFIXES
    return not head(file).startswith(("{", "["))


def read_table(file: File, names: Sequence[str], most_rows: int = sys.maxsize) -> tuple[Table, str]:
    """A table and its key column. The header is the first row that has one of `names`."""
    rows = iter(_excel_rows(file, names)) if suffix(file) == ".xlsx" else _text_rows(file, names)
    if not (top := next(rows, None)):
        raise DialogkitError(f"{file}: no header row with a column named {names[0]!r}. Add one.")
    unit = "row" if suffix(file) == ".xlsx" else "line"
    first, header = top
    if first > 1:
        log.info(f"{file}: reading from the header on {unit} {first}.")
    header = [" ".join(name.split()) for name in header]
    table = Table([name for name in header if name], [])
    counts = Counter(name.casefold() for name in table.columns)
    if repeated := [name for name in table.columns if counts[name.casefold()] > 1]:
        raise DialogkitError(f"{file}, {unit} {first}: two columns are named {repeated[0]!r}. Rename one.")
    filled = ((line, cells) for line, cells in rows if any(cells) and (cells != header or len(header) == 1))
    body = list(islice(filled, most_rows))
    if over := next(filled, None):
        raise DialogkitError(f"{file}, {unit} {over[0]}: over the limit of {most_rows:,} rows. Split the table.")
    width = max(len(header), min((len(cells) for _, cells in body), default=0))
    header += [""] * (width - len(header))
    # Unnamed columns on the left are a margin or row numbers.
    unnamed = [at for at in range(header.index(table.columns[0]), width) if not header[at]]
    prefix = f"{file}, {unit}"
    for line, cells in body:
        cells += [""] * (width - len(cells))
        if len(cells) > width or (unnamed and any(cells[at] for at in unnamed)):
            fix = "Name every column" + (", and quote text that holds the separator" * (unit == "line"))
            raise DialogkitError(f"{prefix} {line}: more cells than the header has names. {fix}.")
        if failed := _FAILED_FORMULAS.intersection(cells):
            fix = "Fix the formula, or format the cell as text and type it again"
            raise DialogkitError(f"{prefix} {line}: {min(failed)} is a spreadsheet's error, not a value. {fix}.")
        table.rows.append((f"{prefix} {line}", dict(zip(header, cells, strict=True))))
    return table, table.column(names) or ""


def _fold(name: str) -> str:
    return re.sub(r"[\s_:-]", "", name.casefold())


def _is_header(cells: Iterable[str], names: Sequence[str]) -> bool:
    return not set(map(_fold, cells)).isdisjoint(map(_fold, names))


def _text_rows(file: File, names: Sequence[str]) -> Iterator[_Row]:
    lines = list(read_lines(file))
    while lines and lines[-1].strip() in ("", "```"):  # copied with a Markdown fence, whose start passes as a title
        lines.pop()
    line = 1
    try:
        for start in range(min(len(lines), _MOST_TITLE_ROWS)):
            top = lines[start : start + 3]
            splits = {d: next(csv.reader(top, delimiter=d, skipinitialspace=True)) for d in _DELIMITERS}
            if widths := {d: len(cells) for d, cells in splits.items() if _is_header(cells, names)}:
                delimiter = max(widths, key=widths.__getitem__)
                reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
                line = start + 1
                for cells in reader:
                    yield line, [cell.strip() for cell in cells]
                    line = start + reader.line_num + 1
                break
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {limits.UTTERANCE_CHARS:,} characters"
            raise DialogkitError(f"{file}, line {line}: {cause}. Shorten it, or close its quote.") from error
        fix = 'Put the whole cell in quotes, and write a quote inside it as ""'
        raise DialogkitError(f"{file}, line {line}: a quote is out of place ({error}). {fix}.") from error


def _excel_rows(file: File, names: Sequence[str]) -> list[_Row]:
    with reading(file):
        content = io.BytesIO(file.read_bytes())
    open_zip(content, file)
    try:
        sheets = dict(_sheets(content, results=False))
        has_formulas = any(cell.data_type == "f" for rows in sheets.values() for row in rows for cell in row)
        results = dict(_sheets(content, results=True)) if has_formulas else sheets
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise DialogkitError(f"{file}: not a readable workbook ({error}). Save it again as .xlsx.") from error
    tables = {}
    for title, sheet in sheets.items():
        # A formula that was never calculated has no result, and stays as it was typed.
        rows = [
            [_text(a if b.value is None and b.data_type == "n" else b) for a, b in zip(*pair, strict=True)]
            for pair in zip(sheet, results[title], strict=True)
        ]
        if starts := [at for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]) if _is_header(cells, names)]:
            for cells in rows:
                while cells and not cells[-1]:
                    cells.pop()
            tables[title] = list(enumerate(rows, 1))[starts[0] :]
    if len(tables) > 1:
        raise DialogkitError(f"{file}: the sheets {', '.join(tables)} each hold a table. Keep one per file.")
    return next(iter(tables.values()), [])


def _sheets(content: io.BytesIO, results: bool) -> Iterator[tuple[str, list[Any]]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        for sheet in openpyxl.load_workbook(content, read_only=True, data_only=results).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs state the wrong size
                yield sheet.title, list(sheet.rows)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.timedelta):
        value = (datetime.datetime.min + abs(value)).time()
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float() if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        case int() if re.fullmatch("0+", cell.number_format):
            return str(value).zfill(len(cell.number_format))
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return value.isoformat(" ", "minutes").removesuffix(" 00:00")
        case datetime.time():
            return value.isoformat("seconds").removesuffix(":00")
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()
