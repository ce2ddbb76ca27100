"""Does each of the author's sentences still hold, and what numbers belong in the author's text?"""

import math
from collections.abc import Iterator, Mapping

from reportgen.analysis.paths import Paths, written
from reportgen.analysis.results import PlanResults, Results
from reportgen.errors import Mistake, Problems
from reportgen.language.expressions import Expression
from reportgen.language.functions import FUNCTIONS
from reportgen.language.terms import Terms
from reportgen.language.tree import Call, Literal, Name, names_in, walk
from reportgen.report.authored import Authored, Claim, as_markdown, fill
from reportgen.report.numbers import apart
from reportgen.spec.document import Document
from reportgen.spec.schema import Planning


def apply_results(
    spec: Planning, document: Document, results: Results | PlanResults, candidates: Mapping[str, Terms]
) -> Authored:
    paths, problems, claims = Paths(spec, results, candidates), Problems(), []
    alpha = 1 - results.inference.level if isinstance(results, Results) else 0.05
    title = introduction = ""
    with problems.at(document.place("title")):
        title = fill(spec.title, paths, alpha)
    with problems.at(document.place("introduction")):
        introduction = fill(spec.introduction, paths, alpha, as_markdown)
    for sentence, condition in spec.claims.items():
        with problems.at(document.place("claims", sentence.text)):
            holds, values = _holds(condition, paths), tuple(_evidence(condition, paths))
            claims.append(Claim(sentence.text, fill(sentence, paths, alpha), condition.text, holds, values))
    problems.raise_if_any()
    return Authored(title, introduction, tuple(claims))


def _holds(condition: Expression, paths: Paths) -> bool:
    """One that a null leaves undecided does not."""
    outcome = paths.evaluate(condition)
    if outcome.kind != "logical" and not math.isnan(outcome.values[0]):
        raise Mistake(
            f'a claim needs a condition, but this is "{outcome.shown(0)}". Compare it with a value.'
        )
    return bool(outcome.values[0] == 1)


def _evidence(condition: Expression, paths: Paths) -> Iterator[str]:
    """Each result and function of results, with the digits that tell it from what it is compared with."""
    nodes = list(walk(condition.tree))
    found = {
        written(node.segments) if isinstance(node, Name) else node.source: paths.evaluate(
            Expression("", node)
        )
        for node in nodes
        if isinstance(node, Name)
        or (isinstance(node, Call) and node.function in FUNCTIONS and names_in(node))
    }
    stated = [node.value for node in nodes if isinstance(node, Literal) and isinstance(node.value, float)]
    computed = [float(column.values[0]) for column in found.values()]
    shown = apart(*computed, *stated, *(-limit for limit in stated))
    for (name, column), value, number in zip(found.items(), computed, shown, strict=False):
        text = "null" if math.isnan(value) else number if column.kind == "number" else column.shown(0)
        yield f"{name} = {text}"
