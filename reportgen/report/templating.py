"""The Jinja environment, and the theme that every format shares."""

from functools import cache
from importlib.resources import files

import yaml
from jinja2 import PackageLoader, StrictUndefined, select_autoescape
from jinja2.sandbox import SandboxedEnvironment

PACKAGE = "reportgen.templates"


@cache
def environment() -> SandboxedEnvironment:
    return SandboxedEnvironment(
        loader=PackageLoader(PACKAGE, ""),
        autoescape=select_autoescape(disabled_extensions=["typ.j2", "css"], default=True),
        undefined=StrictUndefined,
        auto_reload=False,
        optimized=False,  # Folding constants costs more than one rendering could save.
    )


@cache
def values_in(name: str) -> dict[str, str]:
    return dict(yaml.load(files(PACKAGE).joinpath(name).read_bytes(), Loader=yaml.BaseLoader))


def theme() -> dict[str, str]:
    return values_in("theme.yaml")
