"""The files of Stata, SPSS and SAS, with their labels. What they declare missing arrives as missing."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from reportgen.data.readers.clocks import clock_of
from reportgen.data.readers.file import DataFile
from reportgen.data.source import Labels, Reading
from reportgen.language.values import spell
from reportgen.text import as_value

_READERS: dict[str, Callable[..., Any]] = {
    ".dta": pyreadstat.read_dta,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}
_TRANSPORT_RECORD = 80


class StatisticalFile(DataFile):
    KEYS = (*DataFile.KEYS, "encoding")

    def open(self) -> Sequence[str]:
        self.suffix = self.path.suffix.lower()
        # A transport file has no count of its rows, so one that is cut short would just have fewer.
        if self.suffix == ".xpt" and len(self.content) % _TRANSPORT_RECORD:
            raise self.error(None, "this SAS transport file ends in the middle of a record. Copy it again.")
        _, self.about = self._call(_READERS[self.suffix], self.path, metadataonly=True)
        self.loaded: dict[str, pa.ChunkedArray] = {}
        self.names = [str(name) for name in self.about.column_names]
        self.catalog = b""
        values = self.about.variable_value_labels or self._catalog_labels()
        self.labels = {
            as_value(name): Labels(
                self.about.column_names_to_labels.get(name),
                {_level(value): label for value, label in values.get(name, {}).items()},
            )
            for name in self.names
        }
        return self.names

    def cells(self, readings: Mapping[int, Reading]) -> Sequence[pa.ChunkedArray]:
        names = [self.names[position] for position in readings]
        if not self.loaded.keys() >= set(names):
            # Any column costs a pass over the whole file, so all that the spec names come at once.
            needed = [name for name in self.names if name in names or name in self.wanted]
            columns, _ = self._call(
                _READERS[self.suffix], self.path, usecols=needed, disable_datetime_conversion=True
            )
            self.loaded |= {name: self._typed(name, values) for name, values in columns.items()}
        return [self.loaded[name] for name in names]

    def digest(self) -> str:
        """With any catalog, whose labels decide which columns are categorical."""
        digest = hashlib.sha256(self.content)
        digest.update(self.catalog)
        return digest.hexdigest()

    def _typed(self, name: str, values: Sequence[object]) -> pa.ChunkedArray:
        stored = self.about.readstat_variable_types[name]
        if stored == "string":
            return pa.chunked_array([values], pa.large_string())
        numbers = np.array(values, float)
        # pyreadstat knows only some formats as dates, and wraps a duration at 24 hours.
        if clock := clock_of(self.suffix, self.about.original_variable_types[name] or ""):
            ticks = np.clip(np.round(numbers * clock.milliseconds + clock.offset), -1e15, 1e15)
            return pa.chunked_array(
                [pa.array(ticks, from_pandas=True).cast(pa.int64()).cast(pa.timestamp("ms"))]
            )
        return pa.chunked_array([numbers.astype(np.float32) if stored == "float" else numbers])

    def _catalog_labels(self) -> dict[str, dict[object, str]]:
        """SAS keeps value labels in a catalog beside the data."""
        catalogs = [self.path.with_suffix(".sas7bcat"), self.path.with_name("formats.sas7bcat")]
        found = next((catalog for catalog in catalogs if catalog.is_file()), None)
        if not found or self.suffix not in (".sas7bdat", ".xpt"):
            return {}
        self.catalog = found.read_bytes()
        _, catalog = self._call(pyreadstat.read_sas7bcat, found)
        formats = {_format_name(name): labels for name, labels in catalog.value_labels.items()}
        named = self.about.original_variable_types
        return {name: formats.get(_format_name(named[name] or ""), {}) for name in self.names}

    def _call(self, reader: Callable[..., Any], path: object, **options: object) -> Any:
        try:
            return reader(str(path), output_format="dict", encoding=self.options.encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError, ValueError) as error:
            hint = (
                "Name its encoding under data"
                if "encod" in str(error) or "codec" in str(error)
                else "Save it again"
            )
            raise self.error(None, f"cannot be read as a {self.suffix} file ({error}). {hint}.") from None


def _format_name(written: str) -> str:
    """Without its width: SEXF8. is SEXF."""
    return written.upper().rstrip(".0123456789")


def _level(value: object) -> str:
    return spell(float(value)) if isinstance(value, int | float) else as_value(str(value))
