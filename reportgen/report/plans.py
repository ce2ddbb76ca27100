"""Power calculations as sentences, a table and curves; for a study with data or without."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace

from reportgen.analysis.power import Power, PowerPoint, suits_hsieh
from reportgen.report import drawing, numbers
from reportgen.report.document import Block, Figure, Figures, Paragraph, Rich, Table, joined, text_of
from reportgen.report.names import quoted
from reportgen.report.phrases import Phrases
from reportgen.report.tables import row, table
from reportgen.spec.schema import Planning

MOST_CURVES = 12
NOTABLE_GAP = 0.05


@dataclass(frozen=True)
class Simulated:
    """What a simulation tested, in words."""

    term: str = ""
    adjusted: Sequence[str] = ()
    firth: bool = False


@dataclass(frozen=True)
class Plans:
    words: Phrases
    spec: Planning
    found: Mapping[str, Power]
    points: Mapping[str, Sequence[PowerPoint]]
    simulated: Mapping[str, Simulated] = field(default_factory=dict)

    def sentence(self, name: str) -> Rich:
        label = self.words.say("power.named", name=name) if len(self.found) > 1 else ()
        return joined(label, self.words.say("power.grant", it=self._facts(name)))

    def table(self, most: int | None = None, caption: Rich = ()) -> Table:
        words, rows = self.words, []
        for name in list(self.found)[:most]:
            it = self._facts(name)
            each = it.n if it.method == "two-proportions" else ""
            described = words.say("power.effect", it=it), words.say("power.test", it=it)
            rows.append(row(name, *described, each, it.total, words.say("power.reached", it=it)))
        columns = [
            words.column("plan", "text"),
            words.column("effect", "text"),
            words.column("test", "label"),
        ]
        note = words.say("power.note", omitted=len(self.found) - len(rows))
        return table(
            "power", [*columns, *map(words.column, ["per_group", "in_all", "power"])], rows, caption, note
        )

    @cached_property
    def curves(self) -> tuple[Figure, ...]:
        def curve(name: str) -> Figure:
            it, words = self._facts(name), self.words
            labels = words.text("power.axis", it=it), text_of(words.word("power"))
            caption = words.say("power.curve", name=quoted(name), it=it)
            return Figure(
                drawing.power_curve(self.points[name], self.found[name], *labels),
                caption,
                text_of(caption),
                f"power {name}",
            )

        return tuple(map(curve, list(self.found)[:MOST_CURVES]))

    def in_full(self) -> list[Block]:
        return [
            *(Paragraph(self.sentence(name)) for name in self.found),
            self.table(caption=self.words.word("power_caption")),
            Figures(self.curves),
        ]

    def methods(self) -> Rich:
        kinds = [
            "steep" if plan.method == "logistic" and not suits_hsieh(plan) else plan.method
            for plan in self.spec.power.values()
        ]
        return self.words.say("power.methods", kinds=kinds, seed=self.spec.seed)

    def _facts(self, name: str) -> SimpleNamespace:
        plan, found = self.spec.power[name], self.found[name]
        pearson, other = found.pearson, found.likelihood_ratio_power
        return SimpleNamespace(
            method=plan.method,
            n=numbers.count(found.n),
            total=numbers.count(found.total),
            power=numbers.percent_at_least(found.power, plan.power),
            sided=plan.sided,
            odds_ratio=min(
                numbers.ratio(math.log(plan.odds_ratio)), numbers.measured(plan.odds_ratio), key=len
            ),
            r=plan.r and numbers.measured(abs(plan.r)),
            runs=numbers.count(plan.runs),
            error=numbers.fixed(100 * (found.monte_carlo_se or 0), 1),
            other_power=other is not None
            and abs(other - found.power) > NOTABLE_GAP
            and numbers.percent_at_least(other, None),
            exact_power=pearson and pearson.falls_short and numbers.percent_at_least(pearson.power, None),
            exact_n=pearson and pearson.n and numbers.count(pearson.n),
            **{key: numbers.stated_percent(getattr(plan, key)) for key in ("alpha", "p1", "p2", "baseline")},
            **vars(self.simulated.get(name, Simulated())),
        )
