"""Expressions on the results, in which a name is a path: `models.main.coefficients.age.lower`."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from reportgen.analysis.cautions import Caution, OfSample
from reportgen.analysis.goodness import Verdict
from reportgen.analysis.results import Json, PlanResults, Results, to_json
from reportgen.errors import Mistake, suggest
from reportgen.language.expressions import Expression
from reportgen.language.terms import Terms, term_name
from reportgen.language.tree import Name, quote_name
from reportgen.language.values import Column, constant
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import Planning, Spec

_ONLY_IF_SHOWN = {"lower", "upper", "p", "wald_lower", "wald_upper", "wald_p", "tests", "overall"}
_OF_THE_FINAL_MODEL = ("effects", "diagnostics", "sensitivity")


class Paths:
    """What the data left out of the results is null, so that a claim on it fails. Only a slip is an error."""

    def __init__(
        self, spec: Planning, results: Results | PlanResults, candidates: Mapping[str, Terms]
    ) -> None:
        """`candidates` are each model's terms before any selection."""
        tree = to_json(results)
        assert isinstance(tree, dict)
        self.tree: dict[str, Any] = tree
        # A claim is about the reported model, whatever befell the others.
        raised = {
            one.code
            for one in results.warnings
            if isinstance(one, OfSample) or one.model == self.tree["final"]
        }
        self.tree["warnings"] = {kind.code: kind.code in raised for kind in get_args(Caution)}
        self.is_final_chosen = False
        self.may_be_dropped: dict[tuple[str, ...], set[str]] = {}  # By the start of a path.
        if isinstance(spec, Spec):
            self._allow_for_the_data(spec, candidates)

    def evaluate(self, expression: Expression) -> Column:
        for name, text in expression.compared_texts():
            if name.endswith(".verdict") and text not in get_args(Verdict):
                raise Mistake(f'no verdict is "{text}". {suggest(text, get_args(Verdict), "verdicts")}')
        return expression.evaluate(self._look_up)

    def _allow_for_the_data(self, spec: Spec, candidates: Mapping[str, Terms]) -> None:
        self.is_final_chosen, final = isinstance(spec.final, Lowest), set[str]()
        for model, terms in candidates.items():
            names = {
                *map(term_name, terms.terms),
                *(name for one in terms.predictors.values() for name in one.names),
            }
            if spec.models[model].select:
                self.may_be_dropped["models", model] = names
            if self.is_final_chosen or (spec.models[model].select and model == self.tree["final"]):
                final |= names
            self.tree["sample"]["missing"] = (
                dict.fromkeys(terms.predictors, 0) | self.tree["sample"]["missing"]
            )
        self.may_be_dropped |= {(section,): final for section in _OF_THE_FINAL_MODEL}

    def _look_up(self, name: Name) -> Column:
        value: Json = self.tree
        rest = name.segments
        # All that lies inside a null, such as a diagnostic that could not be run, is null.
        while rest and value is not None:
            fields = value if isinstance(value, dict) else {}
            # A key may hold dots of its own, as a cutoff of 0.5 does.
            keys = [".".join(rest[:count]) for count in range(1, min(len(rest), 10) + 1)]
            if (key := next((key for key in keys if key in fields), None)) is not None:
                value, rest = fields[key], rest[keys.index(key) + 1 :]
            elif any(self._is_left_out(name, key, fields) for key in keys):
                value = None
            else:
                raise Mistake(_unknown(name, rest[0], fields))
        if isinstance(value, dict | list):
            hint = suggest("", map(quote_name, value), "fields there") if isinstance(value, dict) else ""
            raise Mistake(f"{written(name.segments)} is a group of results, not one value. {hint}".strip())
        if value in ("inf", "-inf"):
            value = float(value)
        return replace(constant(math.nan if value is None else value), may_be_infinite=True)

    def _is_left_out(self, name: Name, key: str, fields: Mapping[str, Json]) -> bool:
        if self.is_final_chosen and _needs_showing(key, fields):
            return True
        start = name.segments[: 2 if name.segments[0] == "models" else 1]
        droppable = self.may_be_dropped.get(start, set())
        return term_of(key) in droppable and term_of(key) not in map(term_of, fields)


def written(path: tuple[str, ...]) -> str:
    """As a claim would write it."""
    return ".".join(key if key.isalnum() else quote_name(key) for key in path)


def term_of(coefficient: str) -> str:
    """Without its levels, or the category of its equation."""
    return re.sub(r"\[.*?\](?=:|$)", "", coefficient).rpartition(": ")[2]


def _needs_showing(key: str, fields: Mapping[str, Json]) -> bool:
    is_untested = bool(fields.keys() & {"se", "loglik"}) and fields.keys().isdisjoint(_ONLY_IF_SHOWN)
    return is_untested and key in _ONLY_IF_SHOWN


def _unknown(name: Name, key: str, fields: Mapping[str, Json]) -> str:
    hint = suggest(key, map(quote_name, fields), "fields there")
    if len(name.segments) == 1:
        return f'the results have no "{key}". If it is text, put it in quotes. {hint}'
    if _needs_showing(key, fields):
        hint = "Only the final model and those under report.show have intervals and tests."
    return f'the results have no "{key}" in {written(name.segments)}. {hint}'
