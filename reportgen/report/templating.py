"""The Jinja environment, and the theme that every format shares."""

from functools import cache
from pathlib import Path

import yaml
from jinja2 import FileSystemLoader, StrictUndefined, select_autoescape
from jinja2.sandbox import SandboxedEnvironment

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package. A checkout holds them beside it, and Python started in a
# checkout imports that copy even if a wheel is installed.
FOLDER = (_PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent) / "templates"


@cache
def environment() -> SandboxedEnvironment:
    return SandboxedEnvironment(
        loader=FileSystemLoader(FOLDER),
        autoescape=select_autoescape(disabled_extensions=["typ.j2", "css"], default=True),
        undefined=StrictUndefined,
        auto_reload=False,
        optimized=False,  # Folding constants costs more than one rendering could save.
    )


@cache
def values_in(name: str) -> dict[str, str]:
    return dict(yaml.load((FOLDER / name).read_bytes(), Loader=yaml.BaseLoader))


@cache
def _measures() -> dict[str, dict[str, str]]:
    return dict(yaml.load((FOLDER / "text/measures.yaml").read_bytes(), Loader=yaml.BaseLoader))


def measure_words(name: str) -> dict[str, str]:
    own = _measures()[name]
    return own if name == "default" else measure_words(own.get("like", "default")) | own


def theme() -> dict[str, str]:
    return values_in("theme.yaml")
