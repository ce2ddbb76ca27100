"""Which of the things that a reader would conclude differ between stored results and fresh ones."""

import math
import re
from collections.abc import Iterator

from reportgen.analysis.cautions import MISSING_IN_HEADLINE
from reportgen.analysis.paths import term_of
from reportgen.analysis.results import Json
from reportgen.analysis.scales import SCALES
from reportgen.errors import listing
from reportgen.report import numbers
from reportgen.report.document import Rich
from reportgen.reproduce.changes import ABSOLUTE
from reportgen.reproduce.crossings import Pair, interval_crossing, level_crossing, now
from reportgen.reproduce.lines import line
from reportgen.reproduce.stored import Fields, at, fields_at, number, warnings_of

_NULLS = {scale.name: float(scale.is_ratio) for scale in SCALES.values()}
_MOST_NAMES = 8


def changed_conclusions(stored: Fields, fresh: Fields) -> list[Rich]:
    both = Pair(stored, fresh, (_alpha(stored), _alpha(fresh)))
    old, new = (at(side, "models", str(side.get("final"))) for side in (stored, fresh))
    final = Pair(old, new, both.alphas)
    return [
        *_choices(both, final),
        *_effects(both, final),
        *_models(both),
        *_comparisons(both),
        *_questions(both),
        *_plans(both),
        *_warnings(Pair(warnings_of(stored), warnings_of(fresh), both.alphas), both["models"].gone),
        *_verdicts(both["diagnostics"], ()),
        *_claims(both),
    ]


def _alpha(results: Fields) -> float:
    return 0.05 if math.isnan(level := number(at(results, "inference", "level"))) else round(1 - level, 10)


def _choices(both: Pair, final: Pair) -> Iterator[Rich]:
    settings = {
        "The final model": both["final"],
        "The design": both["design"],
        "The kind of standard errors": both["inference"]["errors"],
        **{f"The final model's {key}": final[key] for key in ("family", "link", "method")},
    }
    for subject, setting in settings.items():
        if setting.is_another:
            yield line(f"{subject} is now {{}}; it was {{}}.", setting.new, setting.old)
    for name, model in both["models"].items():
        if (terms := model["terms"]).is_another and model["selection"].new:
            yield line("Selection in model {} now keeps {}; it kept {}.", name, terms.new, terms.old)
    if (coefficients := final["coefficients"]).old:
        for verb, names in (
            ("now estimates", coefficients.added),
            ("no longer estimates", coefficients.gone),
        ):
            if names:
                yield line(f"The final model {verb} {{}}.", listing(names, _MOST_NAMES), quoted=False)
    yield from _names(line("The finding now rests on"), both["leading"])


def _names(opening: Rich, names: Pair) -> Iterator[Rich]:
    if names.is_another and isinstance(names.old, list) and isinstance(names.new, list):
        new, old = (
            listing(list(map(str, side)), _MOST_NAMES) or "nothing" for side in (names.new, names.old)
        )
        yield opening + line(" {}, in place of {}.", new, old, quoted=False)


def _nulls(scale: Pair) -> tuple[float, float]:
    new = _NULLS.get(str(scale.new), 0)
    return _NULLS.get(str(scale.old), new), new


def _effects(both: Pair, final: Pair) -> Iterator[Rich]:
    has_same_levels = not (final["coefficients"].gone or final["coefficients"].added)
    for name, effect in both["effects"].items():
        contrasts = effect["contrasts"]
        for key, contrast in [*contrasts.items(), *(_at_other_values(contrasts) if has_same_levels else ())]:
            subject = line(f"The {effect['scale'].new} for {{}} ({{}})", name, key)
            yield from interval_crossing(subject, contrast, _nulls(effect["scale"]))
            if (reversal := contrast["reversed"]).is_another:
                yield subject + line(f" is {now(reversal.new)} reversed by adjustment.")
        if both["final"].is_another or name not in dict(final["tests"].items()):
            yield from level_crossing(line("The test of {} as a whole", name), effect["test"])
        yield from level_crossing(line("The test of the interactions of {}", name), effect["interaction"])


def _at_other_values(contrasts: Pair) -> Iterator[tuple[str, Pair]]:
    """With the same levels, keys differ only by quartiles, which move with the data but keep their order."""
    if len(contrasts.gone) == len(contrasts.added):
        for old, new in zip(contrasts.gone, contrasts.added, strict=True):
            yield f"{new}, which was {old}", Pair(contrasts[old].old, contrasts[new].new, contrasts.alphas)


def _models(both: Pair) -> Iterator[Rich]:
    for name, model in both["models"].items():
        read = fields_at(both["effects"].new) if name == both["final"].new == both["final"].old else {}
        for key, coefficient in _slopes(model):
            if term_of(key) not in read and "lower" in dict(coefficient.items()):
                yield from interval_crossing(
                    line("The coefficient of {} in model {}", key, name), coefficient
                )
        for term, test in model["tests"].items():
            yield from level_crossing(line("The test of {} in model {}", term, name), test)
        if len(fields_at(model.new, "tests")) != 1:
            yield from level_crossing(line("The test of all terms of model {}", name), model["overall"])


def _slopes(model: Pair) -> list[tuple[str, Pair]]:
    """Nothing follows from the sign of an intercept or a threshold."""
    return [
        item
        for item in model["coefficients"].items()
        if not re.search(r"^\(Intercept\)$|\|", term_of(item[0]))
    ]


def _comparisons(both: Pair) -> Iterator[Rich]:
    for name, comparison in both["comparisons"].items():
        yield from level_crossing(line("The comparison {}", name), comparison)
        for criterion in ("AIC", "BIC"):
            old, new = comparison[f"delta_{criterion.lower()}"].numbers
            if old * new < 0 and min(abs(old), abs(new)) > ABSOLUTE:
                yield line(
                    f"In {{}}, {criterion} now prefers the {'second' if new < 0 else 'first'} model.", name
                )
    compared: list[Json] = [one.new for _, one in both["comparisons"].items()]
    for name, step in both["sequence"].items():
        if step.new not in compared:
            yield from level_crossing(line("The step to model {} in the analysis of deviance", name), step)


def _questions(both: Pair) -> Iterator[Rich]:
    for name, contrast in both["contrasts"].items():
        is_single = isinstance(contrast["scale"].new, str)
        for category, one in [("", contrast)] if is_single else contrast.items():
            subject = line("The contrast {}", f"{name}: {category}" if category else name)
            yield from interval_crossing(subject, one, _nulls(one["scale"]))
    for name, refit in both["sensitivity"].items():
        for key, coefficient in _slopes(refit):
            subject = line("The coefficient of {} in the sensitivity analysis {}", key, name)
            yield from interval_crossing(subject, coefficient)
    for name, test in both["exact"].items():
        yield from level_crossing(line("The exact test {}", name), test)
        yield from interval_crossing(line("The exact odds ratio of {}", name), test, (1, 1), "odds_ratio")
        yield from level_crossing(line("The test of homogeneity in {}", name), test["homogeneity"])


def _plans(both: Pair) -> Iterator[Rich]:
    for name, plan in both["power"].items():
        if plan["n"].is_another:
            old, new = map(numbers.count, plan["n"].numbers)
            yield line(f"The plan {{}} now has n = {new}; it had {old}.", name)
        old, new = (
            numbers.percent(power if 0 <= power <= 1 else math.nan) for power in plan["power"].numbers
        )
        if plan["target"].new is None and plan["power"].is_another and old != new:
            yield line(f"The plan {{}} now has a power of {new}; it had {old}.", name)


def _warnings(warnings: Pair, gone_models: list[str]) -> Iterator[Rich]:
    def named(warning: Json) -> Rich:
        code, model = at(warning, "code"), at(warning, "model")
        return line("{} in model {}", code, model) if model else line("{}", code)

    for name in warnings.added:
        yield line("New warning: ") + named(warnings[name].new) + line(".")
    for name in warnings.gone:
        if warnings[name]["model"].old not in gone_models:
            yield line("No longer a warning: ") + named(warnings[name].old) + line(".")
    for _, warning in warnings.items():
        for key in ("names", "variables", "coefficients"):
            yield from _names(line("The warning ") + named(warning.new) + line(" now concerns"), warning[key])
    lost = warnings["missing_rows"]
    was, is_now = (
        max(shares) > MISSING_IN_HEADLINE
        for shares in zip(lost["share"].numbers, lost["share_of_subjects"].numbers, strict=True)
    )
    if was != is_now:
        yield line(
            f"Missing values {now(is_now)} cost over {numbers.percent(MISSING_IN_HEADLINE)} of the sample."
        )


def _verdicts(diagnostic: Pair, path: tuple[str, ...]) -> Iterator[Rich]:
    for key, inner in diagnostic.items():
        if key == "verdict" and isinstance(inner.new, str) and inner.is_another:
            yield line("The check {} is now {}; it was {}.", ": ".join(path), inner.new, inner.old)
        yield from _verdicts(inner, (*path, key))


def _claims(both: Pair) -> Iterator[Rich]:
    for sentence, claim in both["claims"].items():
        if claim.is_another:
            yield line(f"The claim {{}} {now(claim.new)} holds.", sentence)
