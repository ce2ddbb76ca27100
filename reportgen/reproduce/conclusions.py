"""Which of the things that a reader would conclude differ between stored results and fresh ones."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analysis.results import Json
from reportgen.analysis.scales import SCALES
from reportgen.report import numbers
from reportgen.report.document import Rich
from reportgen.reproduce.changes import ABSOLUTE, agree
from reportgen.reproduce.lines import line
from reportgen.reproduce.stored import Fields, at, fields_at, number, warnings_of

_SCALES = {scale.name: float(scale.is_ratio) for scale in SCALES.values()}  # With the value of no effect.


@dataclass(frozen=True)
class Pair:
    """One place in both sets of results, each with the level that its own tests use."""

    old: Json
    new: Json
    alphas: tuple[float, float]

    def __getitem__(self, key: str) -> "Pair":
        return Pair(at(self.old, key), at(self.new, key), self.alphas)

    def items(self) -> list[tuple[str, "Pair"]]:
        """The fields that both have."""
        return [(key, self[key]) for key in fields_at(self.new) if key in fields_at(self.old)]

    @property
    def numbers(self) -> tuple[float, float]:
        return number(self.old), number(self.new)

    @property
    def has_moved(self) -> bool:
        return not agree(self.old, self.new)

    @property
    def is_another(self) -> bool:
        return self.has_moved and None not in (self.old, self.new)


def changed_conclusions(stored: Fields, fresh: Fields) -> list[Rich]:
    both = Pair(stored, fresh, (_alpha(stored), _alpha(fresh)))
    return [
        *_choices(both),
        *_effects(both),
        *_models(both),
        *_questions(both),
        *_warnings(stored, fresh),
        *_verdicts(both["diagnostics"], ()),
        *_claims(both),
    ]


def _alpha(results: Fields) -> float:
    return 0.05 if math.isnan(level := number(at(results, "inference", "level"))) else round(1 - level, 10)


def _choices(both: Pair) -> Iterator[Rich]:
    if (final := both["final"]).is_another:
        yield line("The final model is now {}; it was {}.", final.new, final.old)
    for name, model in both["models"].items():
        if (terms := model["terms"]).is_another and model["selection"].new:
            yield line("Selection in model {} now keeps {}; it kept {}.", name, terms.new, terms.old)
    if (errors := both["inference"]["errors"]).is_another:
        yield line("The standard errors are now {}; they were {}.", errors.new, errors.old)


def _claims(both: Pair) -> Iterator[Rich]:
    for sentence, claim in both["claims"].items():
        if claim.is_another:
            yield line(f"The claim {{}} {'now holds' if claim.new else 'no longer holds'}.", sentence)


def _effects(both: Pair) -> Iterator[Rich]:
    for name, effect in both["effects"].items():
        if not effect["scale"].has_moved:
            scale = str(effect["scale"].new)
            for key, contrast in _matched(effect["contrasts"]):
                subject = line(f"The {scale} for {{}} ({{}})", name, key)
                yield from _interval(subject, contrast, _SCALES[scale])
                if (reversal := contrast["reversed"]).is_another:
                    yield subject + line(f" is {_now(reversal.new)} reversed by adjustment.")
        if (
            name not in fields_at(both["models"][str(both["final"].new)].new, "tests")
            or both["final"].has_moved
        ):
            yield from _test(line("The test of {} as a whole", name), effect["test"])
        yield from _test(line("The test of the interactions of {}", name), effect["interaction"])


def _matched(contrasts: Pair) -> Iterator[tuple[str, Pair]]:
    """A key that holds an SD or a quartile moves with the data, so such keys are matched by their order."""
    yield from contrasts.items()
    old, new = fields_at(contrasts.old), fields_at(contrasts.new)
    gone, added = [key for key in old if key not in new], [key for key in new if key not in old]
    if [_shape(key) for key in gone] == [_shape(key) for key in added]:
        for before, after in zip(gone, added, strict=True):
            yield f"{after}, which was {before}", Pair(old[before], new[after], contrasts.alphas)


def _shape(key: str) -> str:
    return re.sub(r"-?\d[\d.e+-]*", "0", key)


def _models(both: Pair) -> Iterator[Rich]:
    for name, model in both["models"].items():
        is_final = name == both["final"].new == both["final"].old
        read = fields_at(both["effects"].new) if is_final else {}
        for key, coefficient in _slopes(model):
            variable = re.sub(r"\[[^]]*\]$", "", key.rpartition(": ")[2])
            if variable not in read and "lower" in fields_at(coefficient.old).keys() & fields_at(
                coefficient.new
            ):
                yield from _interval(line("The coefficient of {} in model {}", key, name), coefficient, 0)
        for term, test in model["tests"].items():
            yield from _test(line("The test of {} in model {}", term, name), test)
        if len(fields_at(model.new, "tests")) != 1:
            yield from _test(line("The test of all terms of model {}", name), model["overall"])
    for name, comparison in both["comparisons"].items():
        yield from _test(line("The comparison {}", name), comparison)
        for criterion in ("AIC", "BIC"):
            old, new = comparison[f"delta_{criterion.lower()}"].numbers
            if _side(old, 0) * _side(new, 0) < 0:
                which = "second" if new < 0 else "first"
                yield line(f"In {{}}, {criterion} now prefers the {which} model.", name)


def _slopes(model: Pair) -> list[tuple[str, Pair]]:
    """Nothing follows from the sign of an intercept or a threshold."""
    return [item for item in model["coefficients"].items() if not re.search(r"\(Intercept\)$|\|", item[0])]


def _questions(both: Pair) -> Iterator[Rich]:
    for name, contrast in both["contrasts"].items():
        is_single = isinstance(contrast["scale"].new, str)
        for category, one in [("", contrast)] if is_single else contrast.items():
            if not one["scale"].has_moved and (scale := one["scale"].new) in _SCALES:
                subject = line("The contrast {}", f"{name}: {category}" if category else name)
                yield from _interval(subject, one, _SCALES[str(scale)])
    for name, refit in both["sensitivity"].items():
        for key, coefficient in _slopes(refit):
            subject = line("The coefficient of {} in the sensitivity analysis {}", key, name)
            yield from _interval(subject, coefficient, 0)
    for name, test in both["exact"].items():
        yield from _test(line("The exact test {}", name), test)
        yield from _interval(line("The exact odds ratio of {}", name), test, 1, "odds_ratio")
        yield from _test(line("The test of homogeneity in {}", name), test["homogeneity"])
    for name, plan in both["power"].items():
        if plan["n"].is_another:
            old, new = map(numbers.count, plan["n"].numbers)
            yield line(f"The plan {{}} now has n = {new}; it had {old}.", name)


def _warnings(stored: Fields, fresh: Fields) -> Iterator[Rich]:
    old, new = warnings_of(stored), warnings_of(fresh)
    for own, other, opening in ((new, old, "New warning: {}"), (old, new, "No longer a warning: {}")):
        for warning in (warning for name, warning in own.items() if name not in other):
            code, model = at(warning, "code"), at(warning, "model")
            yield line(f"{opening} in model {{}}.", code, model) if model else line(f"{opening}.", code)


def _verdicts(diagnostic: Pair, path: tuple[str, ...]) -> Iterator[Rich]:
    for key, inner in diagnostic.items():
        if key == "verdict" and isinstance(inner.new, str) and inner.is_another:
            yield line("The check {} is now {}; it was {}.", ": ".join(path), inner.new, inner.old)
        yield from _verdicts(inner, (*path, key))


def _interval(subject: Rich, interval: Pair, null: float, estimate: str = "estimate") -> Iterator[Rich]:
    parts = [interval[key] for key in (estimate, "lower", "upper")]
    if not any(part.has_moved for part in parts):
        return
    old, new = zip(*(part.numbers for part in parts), strict=True)
    events = []
    if math.isnan(old[0]) != math.isnan(new[0]):
        events.append(f"can {_now(math.isnan(old[0]))} be estimated")
    if _side(old[0], null) * _side(new[0], null) < 0:
        events.append("has changed direction")
    if not any(map(math.isnan, (*old[1:], *new[1:]))) and _excludes(old, null) != _excludes(new, null):
        events.append(
            f"has an interval that now {'excludes' if _excludes(new, null) else 'includes'} {null:g}"
        )
    if events:
        yield subject + line(
            f" {', and '.join(events)}: it was {_shown(old, null)}, and is {_shown(new, null)}."
        )


def _test(subject: Rich, test: Pair) -> Iterator[Rich]:
    ps = test["p"].numbers
    was, is_now = (p < alpha for p, alpha in zip(ps, test.alphas, strict=True))
    is_known = all("p" in fields_at(side) for side in (test.old, test.new))
    if is_known and was != is_now and (test["p"].has_moved or len(set(test.alphas)) > 1):
        old, new = (
            "undefined" if math.isnan(p) else numbers.p_value(p, alpha)
            for p, alpha in zip(ps, test.alphas, strict=True)
        )
        yield subject + line(
            f" is {_now(is_now)} significant at {test.alphas[1]:g}: p was {old}, and is {new}."
        )


def _side(value: float, null: float) -> int:
    """Zero if it is undefined, or if only rounding keeps it from the null."""
    return (value - null > ABSOLUTE) - (null - value > ABSOLUTE)


def _excludes(interval: tuple[float, ...], null: float) -> bool:
    _, lower, upper = interval
    return lower > null or upper < null


def _now(holds: object) -> str:
    return "now" if holds else "no longer"


def _shown(interval: tuple[float, ...], null: float) -> str:
    is_ratio = null == 1 and not any(value < 0 for value in interval)
    estimate, lower, upper = (
        numbers.ratios(*(math.log(value) if value else -math.inf for value in interval))
        if is_ratio
        else map(numbers.significant, interval)
    )
    estimate = "undefined" if math.isnan(interval[0]) else estimate
    return estimate if numbers.UNDEFINED in (lower, upper) else f"{estimate} ({lower} to {upper})"
