"""What a spec asks of each row, before any is read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from reportgen.data.predictors import Predictor
from reportgen.data.sample import set_column
from reportgen.data.source import Source
from reportgen.errors import Mistake, Problems
from reportgen.language.expressions import Expression, name_alone
from reportgen.language.terms import Terms, expand_terms, parse_terms
from reportgen.language.tree import Call
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec
from reportgen.text import folded


@dataclass(frozen=True)
class Recipe:
    spec: Spec
    document: Document
    terms: Mapping[str, Terms]  # By model.
    given: Mapping[str, Terms]  # By exact test.
    offsets: Mapping[str, Expression]  # By model.
    modelled: Mapping[str, Expression]  # The predictors of all the models, with their offsets.
    predictors: Mapping[str, Predictor]  # Those, and the exact tests'.

    @property
    def expressions(self) -> list[Expression]:
        """All that are evaluated on the table, apart from those of the data section."""
        conditions = [subset.where for subset in self.spec.sensitivity.values()]
        return [
            *self.spec.response.expressions,
            *(one.expression for one in self.predictors.values()),
            *conditions,
        ]

    @property
    def is_grouped(self) -> bool:
        return not (self.spec.response.event or self.spec.response.category_column)

    @property
    def sources(self) -> list[str]:
        """The columns in which rows must agree to share a cell."""
        names = (name for used in self.modelled.values() for name in used.names)
        return list(dict.fromkeys([*names, *map(set_column, self.spec.strata)]))


def write_recipe(spec: Spec, document: Document, source: Source) -> Recipe:
    terms, given = _expand_terms(spec, document, source)
    predictors: dict[str, Predictor] = {}
    for model, expanded in terms.items():
        for name, expression in expanded.predictors.items():
            predictors.setdefault(name, Predictor(expression, document.place("models", model)))
    offsets = {model: _offset(written.offset) for model, written in spec.models.items() if written.offset}
    for model, offset in offsets.items():
        predictors.setdefault(offset.text, Predictor(offset, document.place("models", model, "offset")))
    modelled = {name: predictor.expression for name, predictor in predictors.items()}
    for test, expanded in given.items():
        term = spec.exact[test].term
        for name, expression in {term: name_alone(term), **expanded.predictors}.items():
            predictors.setdefault(name, Predictor(expression, document.place("exact", test)))
    return Recipe(spec, document, terms, given, offsets, modelled, predictors)


def _expand_terms(
    spec: Spec, document: Document, source: Source
) -> tuple[dict[str, Terms], dict[str, Terms]]:
    """Those of each model, and those that each exact test is given.

    A "." is every column but the response's (and its sources), the frequency, the id, the cluster and strata.
    """
    data = spec.data
    reserved = {name for expression in spec.response.expressions for name in expression.names}
    for name, expression in reversed(data.derive.items()):
        reserved |= set(expression.names) if name in reserved else set()
    taken = {folded(name) for name in (*reserved, data.frequency, data.id, *spec.groupings) if name}
    everything = [name for name in dict.fromkeys([*source.header, *data.derive]) if folded(name) not in taken]

    problems, terms, given = Problems(), {}, {}
    for name, model in spec.models.items():
        with problems.at(document.place("models", name)):
            found = expand_terms(model.terms, everything)
            # Each set or cut has an intercept of its own, whatever the terms say.
            has_own = model.strata or spec.family(name) == "ordinal"
            terms[name] = replace(found, intercept=True) if has_own else found
    for name, test in spec.exact.items():
        with problems.at(document.place("exact", name, "given")):
            others = [column for column in everything if folded(column) != folded(test.term)]
            given[name] = _with_factors(expand_terms(test.given or parse_terms("1"), others), spec.strata)
        with problems.at(document.place("exact", name, "term")):
            if spec.response.kind != "binary":
                raise Mistake('an exact test needs a response of "event", or "events" and "trials".')
            if any(test.term == outcome.text for outcome in spec.response.expressions):
                raise Mistake(f'"{test.term}" is the response. Name the predictor to test against it.')
    problems.raise_if_any()
    return terms, given


def _with_factors(terms: Terms, sets: Collection[str]) -> Terms:
    """The numbers of matched sets only name them."""
    predictors, renamed = {}, {}
    for name, used in terms.predictors.items():
        renamed[name] = text = f"factor({name})" if name in sets else name
        predictors[text] = Expression(text, Call("factor", (used.tree,))) if name in sets else used
    return Terms(tuple(tuple(renamed[name] for name in term) for term in terms.terms), True, predictors)


def _offset(expression: Expression) -> Expression:
    """As a predictor. The sign makes a number of a condition, and refuses text."""
    return Expression(f"offset({''.join(expression.text.split())})", Call("+", (expression.tree,)))
