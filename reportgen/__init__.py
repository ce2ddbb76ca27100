"""From a short YAML spec to a logistic regression report."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import InputError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.pipeline import Study, analyze
    from reportgen.regression import Regression, fit

__all__ = ["InputError", "Regression", "Study", "__version__", "analyze", "fit"]

_HOMES = {"Study": "pipeline", "analyze": "pipeline", "Regression": "regression", "fit": "regression"}


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line never pays for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)
