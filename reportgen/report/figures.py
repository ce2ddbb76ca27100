"""A study's figures with their captions, each drawn once however many pages show it."""

import math
from collections.abc import Sequence
from functools import cached_property

from reportgen.analysis.curves import Curve
from reportgen.report import drawing, numbers
from reportgen.report.document import Figure, text_of
from reportgen.report.names import capitalized
from reportgen.report.wording import Wording

MOST_CELLS_UNBINNED = 30
FEWEST_BINS = 4


class Gallery:
    def __init__(self, words: Wording) -> None:
        self.words = words
        self.subject = words.subject

    @cached_property
    def curves(self) -> list[Figure]:
        return list(map(self._curve, self.subject.exhibits.curves.values()))

    @property
    def summary_residuals(self) -> Figure:
        """Residuals of single subjects say little until they are binned."""
        cells, n = self.subject.results.diagnostics.fit.cells, self.subject.results.sample.n
        few_large_cells = cells <= MOST_CELLS_UNBINNED and n >= 5 * cells
        return self.pearson if few_large_cells else self.binned or self.pearson

    @cached_property
    def binned(self) -> Figure | None:
        groups = self.subject.exhibits.binned_residuals
        if len(groups) < FEWEST_BINS:
            return None
        x, label = self._against_fitted([group.fitted for group in groups])
        svg = drawing.binned_residuals(x, groups, label, self._word("mean_residual"))
        return self._figure(svg, "binned", groups=len(groups))

    @cached_property
    def pearson(self) -> Figure:
        return self._residuals("pearson")

    @cached_property
    def deviance(self) -> Figure:
        return self._residuals("deviance")

    @cached_property
    def roc(self) -> Figure:
        svg = drawing.roc_curve(
            self.subject.exhibits.roc, self._word("false_positive"), self._word("true_positive")
        )
        return self._figure(svg, "roc")

    def _curve(self, curve: Curve) -> Figure:
        names, name = self.words.names, curve.variable
        effect, unit = self.subject.effects[name], names.unit(name)
        axis = capitalized(names.variable(name)) + (f" ({unit})" if unit else "")
        if curve.baseline is not None:
            svg = drawing.odds_ratio_curve(curve, axis, self._word("odds_ratio"))
            return self._figure(
                svg, "odds_curve", baseline=names.value(name, curve.baseline), others=effect.adjusted_for
            )
        facts = {
            "fitted": bool(curve.fitted),
            "banded": any(not math.isnan(point.lower) for point in curve.fitted.values()),
            "others": [names.variable(other) for other in (*effect.moderators, *effect.adjusted_for)],
        }
        if effect.shape != "levels":
            groups = len(curve.observed) if curve.grouped else 0
            return self._figure(drawing.probability_curve(curve, axis), "curve", groups=groups, **facts)
        labels = [names.value(name, level) for level, _ in curve.observed]
        svg = drawing.probability_by_level(curve, labels, self._word("probability"))
        return self._figure(svg, "levels", label=names.variable(name), **facts)

    def _residuals(self, kind: str) -> Figure:
        exhibits, fit = self.subject.exhibits, self.subject.results.diagnostics.fit
        x, label = self._against_fitted([cell.fitted for cell in exhibits.residuals.plotted])
        y = [getattr(cell, kind) for cell in exhibits.residuals.plotted]
        return self._figure(
            drawing.residuals(x, y, label, self._word(f"{kind}_residual")),
            "residuals",
            kind=kind,
            cells=numbers.count(fit.cells),
            grouped=exhibits.grouped,
            sparse=math.isnan(fit.deviance.p),
            saturated=fit.verdict == "saturated",
            thinned=exhibits.residuals.thinned,
        )

    def _against_fitted(self, fitted: Sequence[float]) -> tuple[Sequence[float], str]:
        """Where probabilities mean nothing, only their order is shown."""
        if self.subject.has_risks:
            return fitted, self._word("fitted_probability")
        rank = {value: position for position, value in enumerate(sorted(set(fitted)), start=1)}
        return [rank[value] for value in fitted], self._word("fitted_rank")

    def _figure(self, svg: str, sentence: str, **facts: object) -> Figure:
        caption = self.words.say(f"figures.{sentence}", **facts)
        return Figure(svg, caption, text_of(caption))

    def _word(self, key: str) -> str:
        return text_of(self.words.word(key))
