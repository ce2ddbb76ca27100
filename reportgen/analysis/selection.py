"""Choosing among a model's terms: stepwise, or from all subsets.

No model has a higher likelihood than one that contains it. So each fit bounds those of all its submodels,
and most candidates can be ruled out unfitted, with the same result as fitting them all.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from reportgen.analysis.design import Design, Formula
from reportgen.analysis.inference import NO_TEST, ModelTest, model_test
from reportgen.analysis.models import Inference, Model, fit_model
from reportgen.analysis.nesting import nested_test
from reportgen.engine.climbing import Summit, climb
from reportgen.engine.failures import InfeasibleError
from reportgen.engine.objective import likelihood_ratio
from reportgen.errors import Mistake
from reportgen.language.terms import Term, term_name
from reportgen.lazy import cached
from reportgen.progress import progress

SIGNIFICANCE = 0.05
MAX_SUBSET_TERMS = 20
MAX_STEPWISE_TERMS = 200
SUBSETS_SHOWN = 8
DIGITS = 6  # Criteria that agree to here are tied, on any machine.

Method = Literal["backward", "forward", "both", "subsets"]
Criterion = Literal["aic", "bic", "p"]
Chosen = frozenset[Term]


@dataclass(frozen=True)
class Rule:
    method: Method
    by: Criterion
    keep: Chosen


@dataclass(frozen=True)
class Stop:
    """One model on the path or, from all subsets, one of the best."""

    terms: tuple[str, ...]
    action: Literal["start", "drop", "add", "subset"]
    term: str | None
    parameters: int
    loglik: float
    aic: float
    bic: float
    separated: bool
    test: ModelTest | None  # Of the term that was dropped or added.


@dataclass(frozen=True)
class Selection:
    method: Method
    by: Criterion
    candidates: str
    kept: tuple[str, ...]
    path: dict[str, Stop]  # By step, from 0; subsets by rank, from 1.


def refuse_too_many(full: Formula, rule: Rule) -> None:
    most = MAX_SUBSET_TERMS if rule.method == "subsets" else MAX_STEPWISE_TERMS
    if (count := len(full.terms.terms) - len(rule.keep)) > most:
        advice = "Keep some, or select stepwise." if rule.method == "subsets" else "Offer fewer."
        raise Mistake(f"select: {rule.method} chooses among at most {most} terms, not {count}. {advice}")


def select(full: Formula, rule: Rule, design: Design, inference: Inference) -> tuple[Formula, Selection]:
    with progress("Selecting terms") as advance:
        search = Search(full, rule, design, inference, advance)
        if rule.method == "subsets":
            best = search.best_subsets(SUBSETS_SHOWN)
            chosen, stops = best[0], [search.describe(subset, None) for subset in best]
        else:
            path = search.steps()
            chosen, stops = path[-1], list(map(search.describe, path, [path[0], *path]))
    numbered = {str(step): stop for step, stop in enumerate(stops, start=rule.method == "subsets")}
    kept = tuple(term_name(term) for term in full.terms.terms if term in rule.keep)
    return search.formula(chosen), Selection(rule.method, rule.by, full.terms.text, kept, numbered)


@dataclass
class Search:
    full: Formula
    rule: Rule
    design: Design
    inference: Inference
    advance: Callable[[], None] = lambda: None
    _formulas: dict[Chosen, Formula] = field(default_factory=dict)
    _summits: dict[Chosen, Summit] = field(default_factory=dict)
    _models: dict[Chosen, Model] = field(default_factory=dict)

    def __post_init__(self) -> None:
        terms = self.full.terms.terms
        self.everything = frozenset(terms)
        self.optional = [term for term in terms if term not in self.rule.keep]
        self.margins = {term: {other for other in terms if set(other) < set(term)} for term in terms}
        self.rows = self.design.rows(self.full)  # Keeps the columns that all candidates share.

    def choose(self) -> Chosen:
        return self.best_subsets(1)[0] if self.rule.method == "subsets" else self.steps()[-1]

    def formula(self, chosen: Chosen) -> Formula:
        if chosen not in self._formulas:
            self._formulas[chosen] = self.design.recoded(self.full, self.full.terms.only(chosen))
        return self._formulas[chosen]

    def summit(self, chosen: Chosen, near: Chosen | None = None) -> Summit:
        if chosen not in self._summits:
            formula, start, curvature = self.formula(chosen), None, None
            if near is not None and (known := self.summit(near)).is_finite:
                if kept := formula.positions_in(self.formula(near)):
                    start, curvature = known.keeping(kept)
                else:
                    start = formula.start_from(self.formula(near), known.coefficients)
            try:
                self._summits[chosen] = climb(self.design.rows(formula), formula.method, start, curvature)
            except InfeasibleError:
                if near is None:
                    raise
                self._summits[chosen] = Summit(-math.inf, len(formula.columns), known.coefficients, False)
            self.advance()
        return self._summits[chosen]

    def steps(self) -> list[Chosen]:
        """Never returns to a model, so tests that disagree cannot make it cycle."""
        if self.rule.method == "forward" and not (self.rule.keep or self.full.terms.intercept):
            raise Mistake(
                'with no intercept, forward selection needs a term to start from. Name it in "keep".'
            )
        path = [self.rule.keep if self.rule.method == "forward" else self.everything]
        while (following := self._step(path[-1], set(path))) is not None:
            path.append(following)
        return path

    def best_subsets(self, count: int) -> list[Chosen]:
        """Branch and bound (Furnival and Wilson 1974). Of tied subsets, that with earlier terms is first."""
        self.summit(self.everything)
        loss = {
            term: -self.summit(less, self.everything).loglik for term, less in self._removals(self.everything)
        }
        # Interactions are settled before their margins; and dropping what matters most rules out most.
        order = sorted(self.optional, key=lambda term: (-len(term), -loss.get(term, -math.inf)))
        widths = [len(self.full.columns_of(term_name(term))) for term in order]
        best: list[tuple[tuple[float, int, list[bool]], Chosen]] = []

        def visit(chosen: Chosen, first: int) -> None:
            absent = [term not in chosen for term in self.optional]
            best.append(((self._criterion(self.summit(chosen)), len(chosen), absent), chosen))
            best[:] = sorted(best, key=lambda entry: entry[0])[:count]
            removals = dict(self._removals(chosen))
            for index in reversed(range(first, len(order))):
                if (less := removals.get(order[index])) is not None:
                    fewest = self.summit(chosen).rank - sum(widths[index:])
                    ceiling = min(self.summit(chosen).loglik, -loss.get(order[index], -math.inf))
                    if len(best) < count or self._value(ceiling, fewest) <= best[-1][0][0]:
                        self.summit(less, chosen)
                        visit(less, index + 1)

        visit(self.everything, 0)
        return [chosen for _, chosen in best]

    def describe(self, chosen: Chosen, before: Chosen | None) -> Stop:
        summit = self.summit(chosen)
        aic, bic = (self.design.criterion(self.full, summit.loglik, summit.rank, by) for by in ("aic", "bic"))
        separated = not (summit.is_finite or self.full.family.is_bounded)
        numbers = summit.rank, self.design.loglik(self.full, summit.loglik), aic, bic, separated
        terms = tuple(map(term_name, self.formula(chosen).terms.terms))
        if before is None or before == chosen:
            return Stop(terms, "subset" if before is None else "start", None, *numbers, None)
        (term,) = chosen ^ before
        action: Literal["add", "drop"] = "add" if term in chosen else "drop"
        return Stop(terms, action, term_name(term), *numbers, self._test(chosen, before))

    def _step(self, current: Chosen, visited: set[Chosen]) -> Chosen | None:
        here, method = self.summit(current), self.rule.method
        drops = [less for _, less in self._removals(current) if method != "forward" and less not in visited]
        adds = [more for more in self._additions(current) if method != "backward" and more not in visited]
        if not self._ranks_are_known:  # As in R, a term that adds no column goes at once.
            for less in reversed(drops):
                if self.summit(less, current).rank == here.rank:
                    return less
        if self.rule.by == "p":
            worst = self._least(drops, current, lambda less, bound: -self._evidence(less, current, bound))
            if worst is not None and self._test(worst, current).p > SIGNIFICANCE:
                return worst
            best = self._least(adds, current, lambda more, bound: self._evidence(more, current, bound))
            return best if best is not None and self._test(best, current).p < SIGNIFICANCE else None
        # In the order of the terms, which breaks ties.
        moves = sorted([*drops, *adds], key=lambda move: self.optional.index(min(move ^ current)))
        best = self._least(moves, current, lambda _, summit: self._criterion(summit))
        return (
            best if best is not None and self._criterion(self.summit(best)) < self._criterion(here) else None
        )

    def _least(
        self, moves: list[Chosen], current: Chosen, cost: Callable[[Chosen, Summit], float]
    ) -> Chosen | None:
        """The first move of least cost. Costs fall as the likelihood rises, so its ceiling bounds them."""
        hopes = [cost(move, ceiling) if (ceiling := self._ceiling(move)) else -math.inf for move in moves]
        best = math.inf, len(moves)
        for hope, index in sorted(zip(hopes, range(len(moves)), strict=True)):
            if (hope, index) < best:
                best = min(best, (cost(moves[index], self.summit(moves[index], current)), index))
        return moves[best[1]] if best[1] < len(moves) else None

    def _ceiling(self, chosen: Chosen) -> Summit | None:
        """As good as the model could be, if its rank is known and only its likelihood will judge it."""
        if not self._ranks_are_known or (self.rule.by == "p" and not self._heights_compare):
            return None
        above = [summit for terms, summit in self._summits.items() if terms >= chosen]
        lowest = min(above, key=lambda summit: summit.loglik)
        return Summit(lowest.loglik, len(self.formula(chosen).columns), lowest.coefficients, False)

    @property
    def _heights_compare(self) -> bool:
        return self.inference.compares_heights(self.full)

    @cached
    def _ranks_are_known(self) -> bool:
        """They are if no column is aliased. A forward search never asks: its full model may be too large."""
        return self.rule.method != "forward" and self.summit(self.everything).rank == len(self.full.columns)

    def _evidence(self, move: Chosen, current: Chosen, summit: Summit) -> float:
        """log p, continued where p underflows; infinite against a move that has no test."""
        test = self._test(move, current, summit)
        if math.isnan(test.p):
            return math.inf if move > current else -math.inf
        return round(math.log(test.p) if test.p else -1000 - test.statistic / test.df, DIGITS)

    def _test(self, move: Chosen, current: Chosen, summit: Summit | None = None) -> ModelTest:
        if self._heights_compare:
            here, there = self.summit(current), summit or self.summit(move)
            smaller, larger = (there, here) if move < current else (here, there)
            return model_test(
                likelihood_ratio(larger.loglik, smaller.loglik), larger.rank - smaller.rank, None
            )
        if current not in self._models:
            self._models = {current: fit_model(self.formula(current), self.design, self.inference)}
        pair = self._models[current], self._models[current].relative(self.formula(move))
        outer, inner = pair if move < current else pair[::-1]
        return nested_test(outer, inner.fit, known=True) or NO_TEST

    def _removals(self, chosen: Chosen) -> Iterator[tuple[Term, Chosen]]:
        needed = set[Term]().union(*(self.margins[term] for term in chosen))
        if len(chosen) > 1 or self.full.terms.intercept:
            yield from (
                (term, chosen - {term}) for term in self.optional if term in chosen and term not in needed
            )

    def _additions(self, chosen: Chosen) -> Iterator[Chosen]:
        return (
            chosen | {term} for term in self.optional if term not in chosen and self.margins[term] <= chosen
        )

    def _criterion(self, summit: Summit) -> float:
        return self._value(summit.loglik, summit.rank)

    def _value(self, loglik: float, rank: int) -> float:
        return round(self.design.criterion(self.full, loglik, rank, self.rule.by), DIGITS)
