"""An imagined subject, from the values that a prediction or a contrast gives for some columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.data.sample import Sample
from reportgen.data.table import MAX_MAGNITUDE
from reportgen.errors import Mistake, suggest
from reportgen.language.expressions import Expression
from reportgen.language.values import LOGICAL_LEVELS, Column, as_number, constant, find_level
from reportgen.spec.schema import Spec

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Scenario:
    spec: Spec
    sample: Sample
    given: Mapping[str, str]

    def value(self, name: str) -> float:
        """Of a variable of the sample, as its column would hold it. It must not be `lacking` anything."""
        variable, column = self.sample.variables[name], self._column(name)
        if variable.levels is None:
            number = float(column.numbers()[0]) if column.kind != "text" else math.nan
            if not abs(number) <= MAX_MAGNITUDE:
                found = (
                    f'found "{self.given[name]}"' if name in self.given else "it is undefined at these values"
                )
                raise Mistake(f'"{name}" needs a number, but {found}.')
            return number
        if (level := find_level(text := column.shown(0), variable.levels)) is None:
            labelled = dict(zip(variable.level_labels, variable.levels, strict=True))
            hint = suggest(text, variable.levels, "levels")
            if text in labelled:
                hint = f'A level goes by its value in the data: write "{labelled[text]}".'
            raise Mistake(f'no subject in the sample has "{text}" for "{name}". {hint}')
        return float(level)

    def lacking(self, names: Iterable[str]) -> list[str]:
        """The columns that would have to be given too."""
        found = [column for name in names for column in self._roots(name) if column not in self.given]
        return list(dict.fromkeys(found))

    def used(self, names: Iterable[str]) -> set[str]:
        return {column for name in names for column in self._roots(name) if column in self.given}

    def _roots(self, name: str) -> list[str]:
        made = self._definition(name)
        if name in self.given or not made:
            return [name]
        roots = [root for used in made.names for root in self._roots(used)]
        # A derived column may be given in place of its sources.
        return (
            [name]
            if name in self.spec.data.derive and roots and self.given.keys().isdisjoint(roots)
            else roots
        )

    def _definition(self, name: str) -> Expression | None:
        if name in self.spec.data.derive:
            return self.spec.derivation(name)
        computed = self.sample.predictors.get(name)
        return None if not computed or computed.is_name else computed

    def _column(self, name: str, scored: bool = True) -> Column:
        if name in self.given:
            column = self._typed(name, self.given[name])
        else:
            made = self._definition(name)
            assert made
            in_terms, spelled = name not in self.spec.data.derive, made.spelled_names()
            column = made.evaluate(
                lambda used: self._column(used.text, in_terms and used.text not in spelled)
            )
        scores = self.spec.variable(name).scores or {}
        if scored and (level := find_level(column.shown(0), list(scores))) is not None:
            return constant(list(scores.values())[level])
        return column

    def _typed(self, name: str, text: str) -> Column:
        held = self.sample.first_cell.columns.get(name)
        if text.lower() in (
            _TRUTHS if held and held.kind == "logical" else LOGICAL_LEVELS if not held else ()
        ):
            return constant(_TRUTHS[text.lower()])
        return Column(np.zeros(1), "text" if math.isnan(as_number(text)) else "number", (text,))
