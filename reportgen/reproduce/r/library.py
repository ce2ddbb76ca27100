"""The R functions of templates/r/, of which a script gets only those that it needs."""

import re
from collections.abc import Collection
from functools import cache

from reportgen.report.templating import FOLDER
from reportgen.reproduce.r.code import STRING

_FILES = ("data.R", "fitting.R", "holding.R", "inference.R", "power.R")
_SHIPPED_WITH_R = {"splines"}


def helpers(code: str, classes: Collection[str]) -> list[str]:
    """The definitions that the code uses, directly or not, with their methods for these classes of fit."""
    definitions, found = _definitions(), set[str]()
    waiting = [code]
    while waiting:
        for used in _references(waiting.pop()):
            for name in {used, *(f"{used}.{kind}" for kind in classes)} & definitions.keys() - found:
                found.add(name)
                waiting.append(definitions[name])
    return [definition for name, definition in definitions.items() if name in found]


def packages(code: str) -> list[str]:
    named = re.findall(r"(\w+)::|library\((\w+)\)", _without_text(code))
    return sorted({"".join(groups) for groups in named} - _SHIPPED_WITH_R, key=str.casefold)


@cache
def _definitions() -> dict[str, str]:
    """An empty line ends each."""
    texts = ((FOLDER / "r" / name).read_text(encoding="utf-8") for name in _FILES)
    blocks = [block for text in texts for block in text.strip().split("\n\n")]
    return {_without_text(block).split()[0]: block for block in blocks}


def _references(code: str) -> set[str]:
    """What is called, or passed as the way to fit. A column of the same name is neither."""
    found = re.findall(r"(?<![\w.$])([\w.]+)\(|\b(?:method|control|FUN) = (\w+)", _without_text(code))
    return {"".join(groups) for groups in found}


def _without_text(code: str) -> str:
    return re.sub(f"{STRING}|#.*", "", code)
