"""Which reader a file needs. Each is imported only when it is."""

from importlib import import_module
from pathlib import Path

from reportgen.data.readers.file import DataFile, Wanted
from reportgen.errors import Mistake, suggest
from reportgen.spec.files import FileSpec

_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".tab", ".gz"], ("delimited", "TextFile")),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], ("workbook", "Workbook")),
    ".parquet": ("parquet", "ParquetData"),
    **dict.fromkeys([".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"], ("statistical", "StatisticalFile")),
}


def open_file(folder: Path, options: FileSpec, wanted: Wanted) -> DataFile:
    name = str(options.file)
    path = folder / name
    try:
        _refuse_other_than_data(path, name)
        suffix = ".parquet" if path.is_dir() else path.suffix
        module, kind = _READERS[suffix.lower()]
        reader: type[DataFile] = getattr(import_module(f"{__package__}.{module}"), kind)
        if idle := sorted(options.model_fields_set & FileSpec.model_fields.keys() - {"file", *reader.KEYS}):
            raise Mistake(f'"{idle[0]}" does not apply to a {suffix} file. Remove it.')
        return reader(path, options, wanted)
    except OSError as error:
        raise Mistake(f'cannot read "{name}": {error.strerror or error}.') from None


def _refuse_other_than_data(path: Path, name: str) -> None:
    """Messages quote a file, so a spec from a stranger must not reach keys or settings, even by a link."""
    if "://" in name:
        raise Mistake("the data must be a local file: nothing is downloaded. Save it beside the spec.")
    if path.is_dir():
        from reportgen.data.readers.pieces import files_in

        if link := next((one for one in path.rglob("*") if one.is_symlink() and one.is_dir()), None):
            raise Mistake(
                f'"{link.name}" in "{name}" links to a folder, which is not followed. Link its files.'
            )
        if not (files := files_in(path)):
            raise Mistake(f'"{name}" is a folder with no .parquet file. Other data must be in one file.')
        for file in files:
            _refuse_other_than_data(file, f"{name}/{file.relative_to(path).as_posix()}")
        return
    if not path.is_file():
        beside = sorted(file.name for file in path.parent.glob("*") if file.suffix.lower() in _READERS)
        hint = suggest(path.name, beside, "data files in that folder")
        slash = ' Write "/" between folders.' if "\\" in name else ""
        raise Mistake(f'no file "{name}" (paths start from the folder of the spec).{slash} {hint}')
    if not {path.suffix.lower(), path.resolve().suffix.lower()} <= _READERS.keys():
        subject = f'the file that "{name}" links to' if path.suffix.lower() in _READERS else f'"{name}"'
        raise Mistake(f"{subject} is not of a kind that can be read. Those are {' '.join(_READERS)}.")
