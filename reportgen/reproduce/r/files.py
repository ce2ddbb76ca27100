"""Reading a data file in R, into `raw`: text files and sheets as text, so that R guesses no types."""

import codecs
import re
from dataclasses import dataclass
from itertools import islice

from reportgen.data.readers.delimited import TextFile
from reportgen.data.readers.file import DataFile
from reportgen.data.readers.parquet import ParquetData
from reportgen.data.readers.pieces import Piece, open_parquet
from reportgen.data.readers.statistical import StatisticalFile
from reportgen.data.readers.workbook import Workbook
from reportgen.data.source import Source
from reportgen.reproduce.r import code

_HAVEN = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas",
    ".xpt": "read_xpt",
}
# Where iconv does not know Python's name in capitals.
_ENCODINGS = {"ascii": "UTF-8", "utf-8-sig": "UTF-8", "utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE"}
_ENCODINGS |= {"euc_jp": "EUC-JP", "euc_kr": "EUC-KR", "mac-roman": "MACINTOSH"}


@dataclass(frozen=True)
class RawTable:
    file: DataFile
    steps: list[str]
    names: list[str]  # As R has them; empty if it reads no header.

    def column(self, name: str) -> str:
        """By position, where R might spell the name otherwise."""
        if name.isascii() and self.names.count(name) == 1:
            return code.item("raw", name)
        return f"raw[[{self.file.positions[name] + 1}]]"


def read_raw(source: Source, rows: int) -> RawTable:
    match source:
        case TextFile():
            return _text(source, rows)
        case Workbook():
            return RawTable(source, _sheet(source), [])
        case ParquetData():
            return RawTable(source, _parquet(source), source.names)
        case StatisticalFile():
            encoding = source.options.encoding if source.suffix != ".xpt" else None
            reader = f"haven::{_HAVEN[source.suffix]}"
            read = code.call(reader, "data_file", encoding=encoding and code.string(_iconv_name(encoding)))
            return RawTable(source, [f"raw <- haven::zap_labels({read})"], source.names)
    raise code.Unsupported("its data are not in a file")


def _iconv_name(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return _ENCODINGS.get(name, name.upper().replace("ISO8859", "ISO-8859"))


def _parquet(data: ParquetData) -> list[str]:
    if not data.path.is_dir():
        return ["raw <- nanoparquet::read_parquet(data_file)"]

    def read(piece: Piece) -> str:
        file = code.string(piece.file.relative_to(data.path).as_posix())
        keys = (
            f", {code.string(key)} = {'NA' if text is None else code.string(text)}"
            for key, text in piece.keys.items()
        )
        return f"  cbind(nanoparquet::read_parquet(file.path(data_file, {file})){''.join(keys)})"

    steps = ["raw <- rbind(", ",\n".join(dict.fromkeys(map(read, data.pieces))), ")"]
    # R orders the columns as the first file with rows does, and reportgen as the first of all.
    with open_parquet(data.pieces[0].path) as first:
        names = [*first.schema_arrow.names, *data.pieces[0].keys]
    if names != data.names:
        steps.append(f"raw <- raw[{code.positions(list(map(names.index, data.names)))}]")
    return steps


def _text(file: TextFile, rows: int) -> RawTable:
    widths = {len(cells) for _, cells in file.glance}
    has_header = file.separator == " " or widths == {len(file.names)}
    is_tidy = has_header and file.lines.count() == file.header_line + rows
    is_marked = bytes(file.content[:3]) == codecs.BOM_UTF8
    encoding = "UTF-8-BOM" if is_marked else _iconv_name(file.lines.encoding)
    unwanted = sorted({*range(1, file.header_line + (not has_header)), *file.options.skip_rows})
    steps, origin = [], 'data_file, encoding = "UTF-8"'
    if unwanted or encoding != "UTF-8":
        steps.append(f"lines <- readLines(file(data_file, encoding = {code.string(encoding)}), warn = FALSE)")
        origin = f"text = lines[-{code.vector(unwanted)}]" if unwanted else "text = lines"
    read = code.call(
        "read.csv",
        origin,
        sep={",": None, " ": '""'}.get(file.separator, code.string(file.separator)),
        quote='""' if _has_only_stray_quotes(file) else None,
        header=None if has_header else "FALSE",
        col_names=None if has_header else f"1:{max(len(file.names), *widths)}",
        flush=None if is_tidy else "TRUE",
        colClasses='"character"',
        na_strings="NULL",
        strip_white="TRUE",
        check_names="FALSE",
    )
    steps.append(f"raw <- {read}")
    if not is_tidy:
        steps.append('raw <- raw[rowSums(raw != "") > 0, , drop = FALSE]')
    return RawTable(file, steps, list(file.names) if has_header else [])


def _has_only_stray_quotes(file: TextFile) -> bool:
    """R opens a quotation at the inches of 5'10", which reportgen does only at the start of a cell."""
    if not file.lines.has_quotes():
        return False
    quoted_cell = f'(?m)(?:^|{re.escape(file.separator)}) *"(?:[^"]|"")*+"'
    rest, quoted = re.subn(quoted_cell, "", "".join(islice(file.lines, file.header_line - 1, None)))
    if quoted and '"' in rest:
        raise code.Unsupported("the file has quoted cells, and also a quote within an unquoted one")
    return '"' in rest


def _sheet(book: Workbook) -> list[str]:
    """Read from the first cell, so that rows keep the numbers that the sheet gives them."""
    sheet, (_, left) = code.string(book.sheet), book.start
    first, last, width = book.rows[0][0], book.rows[-1][0], len(book.rows[0][1])
    if book.path.suffix.lower() == ".ods":
        area = code.string(f"R1C{left + 1}:R{last}C{left + width}")
        read = code.call("readODS::read_ods", "data_file", sheet, "FALSE", "NA", range=area)
        steps = [f"raw <- as.data.frame(suppressMessages({read}))"]
        if book.notation.decimal != ".":
            raise code.Unsupported("readODS does not tell numbers from text with a decimal comma")
    else:
        area = f"readxl::cell_limits(c(1, {left + 1}), c({last}, {left + width}))"
        read = code.call("readxl::read_excel", "data_file", sheet, area, "FALSE", '"list"')
        decimal = None if book.notation.decimal == "." else code.string(book.notation.decimal)
        texts = code.call("lapply", "cells", "function(column) " + code.call("cell_texts", "column", decimal))
        steps = [f"cells <- suppressMessages({read})", f"raw <- data.frame({texts})"]
    for (top, column), (bottom, _) in book.merges:
        if bottom > top and bottom + 1 >= first and 0 <= column - left < width:
            at = column - left + 1
            steps.append(f"raw[{top + 2}:{bottom + 1}, {at}] <- raw[{top + 1}, {at}]  # A merged cell.")
    unwanted = sorted(set(range(first, last)) - {line for line, _ in book.rows})
    kept = f"setdiff({first}:{last}, {code.vector(unwanted)})" if unwanted else f"{first}:{last}"
    return [*steps, f"raw <- raw[{kept}, , drop = FALSE]"]
