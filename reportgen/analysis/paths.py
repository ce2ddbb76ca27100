"""Expressions on the results, in which a name is a path: `models.main.coefficients.age.lower`."""

import math
from dataclasses import replace
from typing import get_args

from reportgen.analysis.cautions import Caution, OfSample
from reportgen.analysis.results import Json, PlanResults, Results, to_json
from reportgen.errors import Mistake, suggest
from reportgen.language.expressions import Expression
from reportgen.language.syntax import Name, quote_name
from reportgen.language.values import Column, constant

_ONLY_IF_SHOWN = ("lower", "upper", "p", "tests", "overall")


class Paths:
    def __init__(self, results: Results | PlanResults) -> None:
        tree = to_json(results)
        assert isinstance(tree, dict)
        # A claim is about the reported model, whatever befell the others.
        raised = {
            one.code for one in results.warnings if isinstance(one, OfSample) or one.model == tree["final"]
        }
        self.tree: Json = {**tree, "warnings": {kind.code: kind.code in raised for kind in get_args(Caution)}}

    def evaluate(self, expression: Expression) -> Column:
        return expression.evaluate(self._look_up)

    def _look_up(self, name: Name) -> Column:
        value, rest, path = self.tree, name.segments, written(name.segments)
        # All that lies inside a null, such as a diagnostic that could not be run, is null.
        while rest and value is not None:
            fields = value if isinstance(value, dict) else {}
            # A key may hold dots of its own, as a cutoff of 0.5 does.
            length = next((count for count in range(1, len(rest) + 1) if ".".join(rest[:count]) in fields), 0)
            if not length:
                raise Mistake(f'the results have no "{rest[0]}" in {path}. {_hint(rest[0], fields)}')
            value, rest = fields[".".join(rest[:length])], rest[length:]
        if isinstance(value, dict | list):
            hint = suggest("", map(quote_name, value), "fields there") if isinstance(value, dict) else ""
            raise Mistake(f"{path} is a group of results, not one value. {hint}".strip())
        if value in ("inf", "-inf"):
            value = float(value)
        return replace(constant(math.nan if value is None else value), may_be_infinite=True)


def written(path: tuple[str, ...]) -> str:
    """As a claim would write it."""
    return ".".join(key if key.isalnum() else quote_name(key) for key in path)


def _hint(key: str, fields: dict[str, Json]) -> str:
    is_untested = fields.keys() & {"se", "loglik"} and fields.keys().isdisjoint(_ONLY_IF_SHOWN)
    if is_untested and key in _ONLY_IF_SHOWN:
        return "Only the final model and those under report.show have intervals and tests."
    return suggest(key, map(quote_name, fields), "fields there")
