"""Each variable of a model as results.json gives it: by name, and on the scale that the report shows."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.analysis.effects import Contrast, Effect, Stratum
from reportgen.analysis.inference import Interval, ModelTest
from reportgen.analysis.margins import Margins
from reportgen.analysis.scales import SCALES
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.language.values import spell
from reportgen.spec.schema import Spec


@dataclass(frozen=True)
class Compared(Interval):
    extrapolated: bool
    crude: Interval | None
    reversed: bool


@dataclass(frozen=True)
class StandardizedRisk(Interval):
    difference: Interval | None
    ratio: Interval | None
    slope: Interval | None
    cumulative: Interval | None


@dataclass(frozen=True)
class Reading:
    scale: str
    per: float | None  # The increment of a slope.
    contrasts: dict[str, Compared]  # "per 10", "2 vs 4", "per 1 at color=2", "fish vs other: per 1".
    test: ModelTest
    interaction: ModelTest | None
    risks: dict[str, dict[str | None, StandardizedRisk]]  # By value, then outcome.
    marginal_effect: dict[str | None, Interval] | None
    standardized: Interval | None  # The coefficient for one standard deviation.


def read_effects(
    spec: Spec,
    effects: Mapping[str, Effect],
    other_pairs: Mapping[str, Effect],
    margins: Mapping[str, Mapping[str | None, Margins]],
    variables: ModelVariables,
) -> dict[str, Reading]:
    scale = SCALES[variables.model.formula.measure]

    def value(name: str, x: float) -> str:
        levels = variables.sample.variables[name].levels
        return levels[int(x)] if levels else spell(float(f"{x:.10g}"))

    def key(effect: Effect, stratum: Stratum, contrast: Contrast) -> str:
        at, against = (value(effect.variable, x) for x in (contrast.value, effect.baseline))
        pair = " vs ".join(variables.sample.outcome.categories[one] for one in stratum.pair or ())
        per = spec.variable(effect.variable).per  # An SD goes by that name, which stays when the data change.
        change = (
            f"per {per if isinstance(per, str) else at}" if effect.shape == "slope" else f"{at} vs {against}"
        )
        return (
            (pair and f"{pair}: ") + change + where(" at ", stratum.setting) + where(" vs ", effect.against)
        )

    def where(link: str, setting: Setting) -> str:
        return link + ", ".join(f"{name}={value(name, x)}" for name, x in setting.items()) if setting else ""

    def reading(name: str, effect: Effect) -> Reading:
        contrasts = {
            key(effect, stratum, one): Compared(
                **vars(scale.of(one.change)),
                extrapolated=one.extrapolated,
                crude=one.crude and scale.of(one.crude),
                reversed=one.reversed,
            )
            for stratum in (*effect.strata, *(other_pairs[name].strata if name in other_pairs else ()))
            for one in stratum.contrasts
        }
        own, risks = margins.get(name, {}), dict[str, dict[str | None, StandardizedRisk]]()
        for outcome, one in own.items():
            for x, risk in one.risks.items():
                risks.setdefault(value(name, x), {})[outcome] = StandardizedRisk(
                    **vars(risk.mean),
                    difference=risk.difference,
                    ratio=risk.log_ratio and risk.log_ratio.exponentiated(),
                    slope=risk.slope,
                    cumulative=risk.cumulative,
                )
        standardized = None
        if effect.shape == "slope" and effect.is_single and (only := effect.contrasts[0]).estimable:
            standardized = only.change.times(variables.tally(name).standard_deviation() / only.value)
        test = ModelTest(effect.test.statistic, effect.test.df, effect.test.p, effect.test.df_denominator)
        interaction = effect.interaction if effect.moderators else None
        slopes = {outcome: one.average_slope for outcome, one in own.items() if one.average_slope}
        per = effect.contrasts[0].value if effect.shape == "slope" and effect.contrasts else None
        return Reading(scale.name, per, contrasts, test, interaction, risks, slopes or None, standardized)

    return {name: reading(name, effect) for name, effect in effects.items()}
