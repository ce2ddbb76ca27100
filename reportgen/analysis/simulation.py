"""Power by simulation: studies like this one, of another size, in which a term has a stated odds ratio."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.models import Model
from reportgen.analysis.power import Planned, Power, PowerPoint, critical_value, whole_size
from reportgen.analysis.resampling import distinct_subjects, generator
from reportgen.arrays import Array
from reportgen.engine.blocks import Block, select
from reportgen.engine.climbing import climb, fit_rows
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.method import AnyMethod, Method
from reportgen.engine.objective import likelihood_ratio
from reportgen.engine.restriction import restrict
from reportgen.errors import Mistake, listing, suggest
from reportgen.language.terms import term_name
from reportgen.parallel import tracked_map
from reportgen.spec.plans import PowerSpec

MOST_SIZES_TRIED = 12
CURVE_SHARES = (0.25, 0.5, 0.75, 1.5, 2)
CURVE_RUNS = 0.2  # As a share of the plan's.
STEEPEST = 10.0  # In log odds for one standard deviation.


@dataclass(frozen=True)
class _Population:
    """The sample's own covariates, with the tested column last."""

    cells: Block
    shares: Array
    probabilities: Array
    method: AnyMethod

    def draw(self, n: int, random: np.random.Generator) -> Block:
        if n < len(self.shares):  # A multinomial draw visits every cell.
            chosen, trials = np.unique(random.choice(len(self.shares), n, p=self.shares), return_counts=True)
        else:
            trials = random.multinomial(n, self.shares)
            chosen, trials = np.flatnonzero(trials), trials[trials > 0]
        events = random.binomial(trials, self.probabilities[chosen])
        return self.cells.taking(chosen).with_response(np.array([events, trials], float))

    def root(self, study: Block) -> float:
        """The signed root of the term's likelihood-ratio statistic; zero if the study cannot test it."""
        last = len(study.columns) - 1
        with suppress(ConvergenceError):
            if self.method.is_penalized:
                fit = fit_rows([study], self.method)
                unit = np.eye(last + 1)[last:]
                statistic = 0 if fit.aliased[last] else restrict(fit, unit).likelihood_ratio
                return math.copysign(math.sqrt(statistic), fit.finite_coefficients[last])
            null = climb(select([study], np.arange(last)), self.method)
            whole = climb([study], self.method, np.append(null.coefficients, 0) if null.is_finite else None)
            return math.copysign(
                math.sqrt(likelihood_ratio(whole.loglik, null.loglik)), whole.coefficients[last]
            )
        return 0.0


def simulate(name: str, plan: PowerSpec, model: Model, seed: int) -> Planned:
    population, needed = _population(plan, model), critical_value(plan)
    direction = math.copysign(1, math.log(plan.odds_ratio))

    def power_at(n: int, runs: int) -> PowerPoint:
        def rejects(run: int) -> bool:
            root = population.root(population.draw(n, generator(seed, f"power {name}", n, run)))
            return (abs(root) if plan.sided == 2 else direction * root) > needed

        threads = n > len(population.shares) and model.is_large
        power = sum(tracked_map(f"Simulating n = {n:,}", rejects, range(runs), threads)) / runs
        return PowerPoint(n, power, 2 * math.sqrt(power * (1 - power) / runs))

    found = power_at(plan.n or _first_guess(plan, population), plan.runs)
    tried = [found]
    while plan.power and (following := _next_size(plan, tried)):
        tried.append(power_at(following, plan.runs))
    if plan.power:
        if not (enough := [point for point in tried if point.power >= plan.power]):
            raise Mistake(
                f"no size up to {max(point.n for point in tried):,} reaches this power. Ask for less."
            )
        found = min(enough, key=lambda point: point.n)

    sizes = {max(round(share * found.n), 2) for share in CURVE_SHARES} - {found.n}
    curve = [found, *(power_at(n, round(CURVE_RUNS * plan.runs)) for n in sizes)]
    return Power(
        plan.method,
        found.n,
        found.power,
        found.n,
        plan.power,
        plan.alpha,
        plan.sided,
        plan.runs,
        found.margin / 2,
    ), tuple(sorted(curve, key=lambda point: point.n))


def tested_column(plan: PowerSpec, model: Model) -> int:
    """A term of one column, or one coefficient of a term; no interaction may hold it."""
    columns, term = model.formula.columns, plan.term.replace("`", "")
    names = {term, "".join(term.split())}
    found = [
        index for index, column in enumerate(columns) if names & {column.name, column.term} and column.parts
    ]
    if not found:
        choices = map(term_name, model.formula.terms.terms)
        raise Mistake(f'the model has no term "{term}". {suggest(term, choices, "terms")}')
    if len(found) > 1:
        each = listing([columns[index].name for index in found], 5)
        raise Mistake(f'"{term}" has several odds ratios. Name one of its coefficients: {each}.')
    if columns[found[0]].term not in map(term_name, model.formula.terms.droppable()):
        raise Mistake(
            f'"{term}" is part of an interaction, so has no one odds ratio. Use a model without it.'
        )
    if model.fit.aliased[found[0]] or model.fit.whole.basis.dependencies[found[0]].any():
        raise Mistake(f'the other terms of the model determine "{term}", so no study of it has any power.')
    return found[0]


def _population(plan: PowerSpec, model: Model) -> _Population:
    """The other coefficients are fitted again around the stated one, which keeps the share of events."""
    formula = model.formula
    if formula.strata or formula.measure != "logit" or not formula.terms.intercept:
        raise Mistake("a simulation needs a binomial model with the logit link, an intercept and no strata.")
    if model.inference.errors in ("quasi", "cluster"):
        kind = "overdispersed" if model.inference.errors == "quasi" else "clustered"
        raise Mistake(
            f"a simulation draws independent subjects, and so would overstate the power of {kind} data."
        )
    tested, cells = tested_column(plan, model), formula.block(distinct_subjects(model.sample))
    others = np.flatnonzero(~model.fit.aliased & (formula.unit(tested) == 0))
    # Centred, so that the intercept starts near its estimate.
    column = cells.columns[tested] - np.average(cells.columns[tested], weights=cells.response[1])
    spread = math.sqrt(np.average(column**2, weights=cells.response[1]))
    if abs(math.log(plan.odds_ratio)) * spread > STEEPEST:
        raise Mistake(
            f'"{plan.term}" has a standard deviation of {spread:,.4g}, so an odds ratio of '
            f"{plan.odds_ratio:g} for one unit of it would make every outcome certain. State the ratio for "
            "one unit, or derive a column in larger units."
        )
    stated = Block(cells.columns[others], cells.response, cells.offset + math.log(plan.odds_ratio) * column)
    return _Population(
        cells.with_columns(np.vstack([stated.columns, column])),
        cells.response[1] / cells.response[1].sum(),
        formula.family.mean(fit_rows([stated], formula.method).linear_predictor(stated))[0],
        formula.method,
    )


def _first_guess(plan: PowerSpec, population: _Population) -> int:
    """The statistic of a study that came out just as expected is its noncentrality (Self and others 1992)."""
    size = 1e6
    expected = (
        size * population.shares * np.stack([population.probabilities, np.ones(len(population.shares))])
    )
    ideal = replace(population, method=Method(population.method.family))
    root = abs(ideal.root(population.cells.with_response(expected)))
    return whole_size(size * ((critical_value(plan) + ndtri(plan.power or 0)) / max(root, 1e-100)) ** 2)


def _next_size(plan: PowerSpec, tried: list[PowerPoint]) -> int | None:
    """None once a size has the power, by no more than Monte Carlo error could explain."""
    target = plan.power or 0
    error = math.sqrt(target * (1 - target) / plan.runs)
    enough = min((point for point in tried if point.power >= target), key=lambda point: point.n, default=None)
    too_many = enough.n if enough else math.inf
    too_few = max((point.n for point in tried if point.n < too_many), default=1)
    if (
        len(tried) == MOST_SIZES_TRIED
        or (enough and enough.power <= target + 2 * error)
        or too_many - too_few < 2
    ):
        return None
    # The root of n is about proportional to the sum of the two normal quantiles.
    last, ceiling = tried[-1], 1 - 0.5 / plan.runs
    reached, aim = critical_value(plan) + ndtri(np.minimum([last.power, target + error], ceiling))
    proposal = whole_size(last.n * min(max(aim / max(reached, 1e-9), 0.5), 2) ** 2)
    return (
        proposal if too_few < proposal < too_many else whole_size((too_few + min(too_many, 2 * too_few)) / 2)
    )
