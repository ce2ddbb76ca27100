"""The files that a study is made from, and waiting until one of them changes."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import iglob
from pathlib import Path
from stat import S_ISDIR
from threading import Event

import watchfiles

from reportgen.errors import InputError
from reportgen.report.overrides.folder import SUFFIXES
from reportgen.spec.document import read_document

QUIET_MS = 15  # An editor's save is several writes and renames, closer together than this.
BACKSTOP_MS = 400  # For changes that raise no event, as on a network drive.

Stamps = dict[Path, tuple[int, ...]]


@dataclass(frozen=True)
class Inputs:
    """Events only say when to look. Comparing stamps covers every way of saving, moving and deleting."""

    paths: tuple[Path, ...]
    seen: Stamps

    @classmethod
    def of(cls, spec: Path) -> "Inputs":
        before_reading = _stamps([spec])
        paths = (spec, *_named_by(spec))
        return cls(paths, _stamps(paths) | before_reading)

    def have_changed(self) -> bool:
        return _stamps(self.paths) != self.seen

    def await_change(self, stop: Event) -> None:
        while not (stop.is_set() or self.have_changed()):
            try:
                next(filter(lambda _: self.have_changed(), self._events(stop)), None)
            except (OSError, RuntimeError, ValueError):  # A folder gone or oddly named, or no watches left.
                stop.wait(BACKSTOP_MS / 1000)

    def _events(self, stop: Event) -> Iterator[object]:
        """Of folders, since saving by rename makes a new file, and a missing file cannot be watched."""
        files = {Path(locate(path)) for path in self.seen for locate in (os.path.abspath, os.path.realpath)}
        return watchfiles.watch(
            *{next(filter(os.path.isdir, (file, *file.parents))) for file in files},
            watch_filter=None,
            recursive=False,
            step=QUIET_MS,
            debounce=BACKSTOP_MS,
            rust_timeout=BACKSTOP_MS,
            yield_on_timeout=True,
            stop_event=stop,
        )


def _named_by(spec: Path) -> list[Path]:
    """Before the schema has its say, so that a spec with faults still leads to its files."""
    try:
        document = read_document(spec)
    except InputError:
        return []
    names = [document.get("data"), document.get("data", "file"), document.get("report", "templates")]
    paths = [document.folder / name for name in names if isinstance(name, str) and name and "\0" not in name]
    sas_files = [path for path in paths if path.suffix.lower() in (".sas7bdat", ".xpt")]
    catalogs = [path.with_name(f"{stem}.sas7bcat") for path in sas_files for stem in (path.stem, "formats")]
    return paths + catalogs


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {file: _stamp(file) for path in paths for file in (path, *_within(path))}


def _within(folder: Path) -> list[Path]:
    """What may be a template or data, and so not an editor's hidden files and backups."""
    # Path.glob would raise for a name that the system refuses.
    names = (name for depth in ("*", "*/*", "*/*/*") for name in iglob(depth, root_dir=folder))  # noqa: PTH207
    return [folder / name for name in names if name.endswith((*SUFFIXES, ".parquet"))]


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    if S_ISDIR(status.st_mode):  # Its times move with any file in it.
        return (status.st_ino,)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
