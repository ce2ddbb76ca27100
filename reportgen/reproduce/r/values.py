"""An R expression, with what reportgen and R each hold when it is evaluated."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.language.values import Column, as_number, spell
from reportgen.reproduce.r import code

# A date is a number, of days. Text stays text until a model needs it as a factor.
Storage = Literal["number", "logical", "text", "factor"]
ATOM = 10
DATE_AS_CATEGORY = "a date is used both as a date and as a category"


@dataclass(frozen=True)
class Value:
    code: str
    column: Column
    storage: Storage
    precedence: int = ATOM
    is_constant: bool = False

    @property
    def is_text(self) -> bool:
        return self.storage in ("text", "factor")

    @property
    def has_gaps(self) -> bool:
        return not np.isfinite(self.column.values).all()

    def within(self, precedence: int) -> str:
        """As an operand that must bind at least so tightly."""
        return self.code if self.precedence >= precedence else f"({self.code})"

    def as_number(self) -> "Value":
        """Or true/false, which R's arithmetic takes as it is."""
        return self._through("as_number", "number") if self.is_text else self

    def as_days(self) -> "Value":
        return self._through("as_days", "number") if self.is_text else self

    def as_text(self) -> "Value":
        if self.storage == "text":
            return self
        if self.is_constant:
            return replace(self, code=code.string(self.column.shown(0)), storage="text", precedence=ATOM)
        if self.column.kind == "date":
            raise code.Unsupported(DATE_AS_CATEGORY)
        return self._through(
            {"number": "as_text", "logical": "tolower"}.get(self.storage, "as.character"), "text"
        )

    def level(self, level: str) -> str | float | bool:
        """One of reportgen's levels, as R holds it."""
        if self.storage == "logical":
            return level == "true"
        if not self.is_text and math.isnan(as_number(level)):
            raise code.Unsupported(DATE_AS_CATEGORY)
        return level if self.is_text else float(level)

    def _through(self, function: str, storage: Storage) -> "Value":
        return replace(self, code=f"{function}({self.code})", storage=storage, precedence=ATOM)


def storage_of(column: Column) -> Storage:
    """Numbers are text where their spelling tells them apart, as that of 01 and 1 does."""
    if column.kind == "logical":
        return "logical"
    is_spelled = any(level != spell(as_number(level)) for level in column.levels or ())
    return "text" if column.is_textual or is_spelled else "number"
