"""Replacing a study's output files, so that a failed run leaves the earlier ones whole."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from reportgen.errors import InputError, Place, Problem

# Every page that we write carries this in its metadata.
SIGNATURE = "generated-by-reportgen"
PAGES = [f"{page}.{suffix}" for page in ("summary", "report") for suffix in ("html", "pdf")]


def replace_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """All are replaced, or none. Our own pages from an earlier run do not linger."""
    try:
        # A pull request could bring a link that leads anywhere.
        if folder.is_symlink():
            raise _refusal(
                folder, "this is a link, and nothing is written outside the output folder. Remove it."
            )
        folder.mkdir(parents=True, exist_ok=True)
        if blocked := [name for name in files if (folder / name).is_dir()]:
            raise _refusal(folder / blocked[0], "a folder is in the way of this file. Move it.")
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as staging:
            _swap(folder, Path(staging), files)
    except OSError as error:
        raise _refusal(folder, f"cannot write the outputs: {error.strerror}.") from None
    return [folder / name for name in files]


def _swap(folder: Path, staging: Path, files: Mapping[str, bytes]) -> None:
    stale = [name for name in PAGES if name not in files and _is_ours(folder / name)]
    earlier = [name for name in [*files, *stale] if (folder / name).is_file() or (folder / name).is_symlink()]
    for name, content in files.items():
        (staging / name).write_bytes(content)
    for name in earlier:
        shutil.copy2(folder / name, staging / f"earlier-{name}", follow_symlinks=False)

    # Only renames remain. If one fails, as it does for a PDF that is open on Windows, the others are undone.
    with ExitStack() as undo:
        for name in [*files, *stale]:
            target, backup = folder / name, staging / f"earlier-{name}"
            if name not in earlier:
                undo.callback(target.unlink, missing_ok=True)
            elif name in PAGES and not _is_ours(target):
                aside = _free_name(target)
                backup.replace(aside)
                undo.callback(aside.replace, target)
            else:
                undo.callback(backup.replace, target)
            if name in files:
                (staging / name).replace(target)
            else:
                target.unlink()
        undo.pop_all()


def _is_ours(page: Path) -> bool:
    return page.is_file() and not page.is_symlink() and SIGNATURE.encode() in page.read_bytes()


def _free_name(taken: Path) -> Path:
    names = (taken.with_stem(f"{taken.stem}.kept-{number}") for number in count(1))
    return next(name for name in names if not (name.exists() or name.is_symlink()))


def _refusal(path: Path, message: str) -> InputError:
    return InputError(Problem(Place(str(path)), message))
