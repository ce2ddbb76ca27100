"""Replacing a study's output files, so that a failed run leaves the earlier ones whole."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from reportgen.errors import InputError, Place, Problem

# Every page that we write carries this in its metadata.
SIGNATURE = "generated-by-reportgen"
PAGES = [f"{page}.{suffix}" for page in ("summary", "report") for suffix in ("html", "pdf")]


def replace_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Nothing is replaced until everything is written. Our own pages from an earlier run do not linger."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if blocked := [name for name in files if (folder / name).is_dir()]:
            raise InputError(
                Problem(Place(str(folder / blocked[0])), "a folder is in the way of this file. Move it.")
            )
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as staging:
            for name, content in files.items():
                Path(staging, name).write_bytes(content)
            for name in files:
                Path(staging, name).replace(folder / name)
        for stale in (folder / name for name in PAGES if name not in files):
            if stale.is_file() and SIGNATURE.encode() in stale.read_bytes():
                stale.unlink()
    except OSError as error:
        raise InputError(
            Problem(Place(str(folder)), f"cannot write the outputs: {error.strerror}.")
        ) from None
    return [folder / name for name in files]
