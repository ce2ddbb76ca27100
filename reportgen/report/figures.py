"""A study's figures with their captions, each drawn once however many pages show it."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from reportgen.analysis.cautions import NonProportional, Separated
from reportgen.analysis.curves import MOST_CATEGORIES, Curve
from reportgen.analysis.goodness import BinnedResidual
from reportgen.analysis.inference import Interval
from reportgen.report import drawing, numbers
from reportgen.report.document import Drawing, Figure, text_of
from reportgen.report.observed import observed_figures
from reportgen.report.ratios import contrast_label
from reportgen.report.wording import Wording

MOST_CELLS_UNBINNED = 30
FEWEST_BINS = 4
MOST_SEPARATE = 4


class Gallery:
    def __init__(self, words: Wording) -> None:
        self.words = words
        self.subject = words.subject

    @cached_property
    def curves(self) -> list[Figure]:
        every = self.subject.exhibits.curves
        if self.subject.has_risks:
            return [
                self._curve(curves) for name, curves in every.items() if not self._is_drawn_by_group(name)
            ]
        return [self._odds_curve(*item) for curves in every.values() for item in curves.items()]

    def _is_drawn_by_group(self, name: str) -> bool:
        """And in no other way, since an average curve would hide the interaction."""
        groups = self.subject.exhibits.group_curves
        return bool(
            groups
            and len(groups.fitted) == 1
            and name in (groups.variable, groups.group)
            and groups.group in self.subject.effects[groups.variable].moderators
        )

    @cached_property
    def observed(self) -> dict[str, Figure]:
        return observed_figures(self.words)

    @property
    def summary_curve(self) -> Figure | None:
        """Where the model draws nothing, the data stand in."""
        first = next(iter(self.subject.results.leading), "")
        if self._is_drawn_by_group(first):
            return self.by_group[0]
        return self.curves[0] if self.curves else self.observed.get(first)

    @cached_property
    def by_group(self) -> list[Figure]:
        if not (curves := self.subject.exhibits.group_curves):
            return []
        words, names, group = self.words, self.words.names, curves.group
        others = [
            names.variable(name) for name in self.subject.effects if name not in (curves.variable, group)
        ]

        def figure(outcome: str | None, by_level: Mapping[float, Mapping[float, float]]) -> Figure:
            lines = [(names.value(group, level), curve) for level, curve in by_level.items()]
            drawn = drawing.group_curves(
                lines,
                names.axis(curves.variable),
                self._word("probability"),
                bool(words.measure.words["percent"]),
            )
            return self._figure(
                drawn,
                "by_group",
                variable=names.variable(curves.variable),
                label=names.variable(group),
                others=others,
                outcome=words.outcome(outcome),
            )

        return [figure(*item) for item in curves.fitted.items()]

    @property
    def summary_check(self) -> Figure | None:
        """Residuals of single subjects say little until they are binned."""
        cells, counts = self.subject.diagnostics.fit.cells, self.subject.results.sample
        if self.is_exact:  # A plot of zeros would say nothing.
            return None
        if self.subject.has(NonProportional) and self.separate_logits:
            return self.separate_logits[0]
        if cells <= MOST_CELLS_UNBINNED and max(counts.n, counts.events or 0) >= 5 * cells:
            return self.residuals
        splits = self._splits
        if len(splits) > 1 and self.subject.has_risks:
            named = [
                (re.sub("[“”]", "", self.words.text("figures.split", index=index)), groups)
                for index, groups in splits.items()
            ]
            drawn = drawing.binned_together(
                named, self._word("fitted_probability"), self._word("axis_margins")
            )
            return self._figure(drawn, "binned_together")
        return self.binned[0] if splits else self.residuals

    @cached_property
    def binned(self) -> list[Figure]:
        def figure(index: int, groups: Sequence[BinnedResidual]) -> Figure:
            x, label = self._against_fitted([group.fitted for group in groups])
            drawn = drawing.binned_residuals(x, groups, label, self._word("mean_residual"))
            return self._figure(
                drawn, "binned", groups=len(groups), split=self.words.text("figures.split", index=index)
            )

        return [figure(*split) for split in self._splits.items()]

    @property
    def _splits(self) -> dict[int, Sequence[BinnedResidual]]:
        each = enumerate(self.subject.exhibits.diagnostics.fit.binned[:MOST_CATEGORIES])
        return {index: groups for index, groups in each if len(groups) >= FEWEST_BINS}

    @cached_property
    def separate_logits(self) -> list[Figure]:
        """For the variables of most interest, the contrast that differs most between the cuts."""
        words, figures = self.words, []
        each = self.subject.exhibits.diagnostics.separate_logits
        for name in list(each)[:MOST_SEPARATE]:
            effect = self.subject.effects[name]
            gaps = [
                _gap(cuts, contrast.change)
                for cuts, contrast in zip(each[name], effect.contrasts, strict=True)
            ]
            if max(gaps, default=-1) >= 0:
                position = gaps.index(max(gaps))
                labels = [words.text("figures.split", index=cut) for cut in range(len(each[name][position]))]
                common = effect.contrasts[position].change.estimate
                drawn = drawing.ratios_by_cut(
                    each[name][position], common, labels, words.measure.words["heading"]
                )
                label = text_of(contrast_label(words, effect, position))
                figures.append(
                    (
                        max(gaps),
                        self._figure(drawn, "separate_logits", f"separate logits {name}", label=label),
                    )
                )
        return [figure for _, figure in sorted(figures, key=lambda pair: -pair[0])]

    @cached_property
    def is_exact(self) -> bool:
        """Whether every residual is zero, as separation can make them in a model that is not saturated."""
        plotted = self.subject.exhibits.diagnostics.influence.plotted
        return self.subject.diagnostics.fit.verdict == "saturated" or all(
            abs(cell.pearson) < 1e-6 for cell, _ in plotted
        )

    @cached_property
    def residuals(self) -> Figure | None:
        """Standardised, if the model gives leverages."""
        if self.subject.is_conditional:
            return (
                None
                if "influence" in self.subject.diagnostics.omitted
                else self._cells("standardized_residual", by_row=True)
            )
        return self._cells(
            "pearson" if "influence" in self.subject.diagnostics.omitted else "standardized_residual",
            by_row=False,
        )

    @property
    def influence(self) -> list[Figure]:
        by_row = ["deviance"]
        if "influence" in self.subject.diagnostics.omitted:
            return [self._cells(measure, by_row=True) for measure in by_row]
        by_row += ["leverage", "dfbeta" if self.subject.exhibits.diagnostics.watched else "c"]
        if self.subject.is_conditional or self.words.has_variance:
            return [*self._quantiles(), *(self._cells(measure, by_row=True) for measure in by_row[1:])]
        return [
            *(self._cells(measure, by_row=True) for measure in by_row),
            self._cells("delta_chi_square", by_row=False),
        ]

    def _quantiles(self) -> list[Figure]:
        if not (points := self.subject.exhibits.diagnostics.fit.quantiles):
            return []
        drawn = drawing.normal_quantiles(points, self._word("normal_quantile"), self._word("axis_residual"))
        return [self._figure(drawn, "quantiles")]

    @cached_property
    def calibration(self) -> Figure | None:
        found = self.subject.diagnostics.calibration
        if not found or len(found.groups) < FEWEST_BINS:
            return None
        drawn = drawing.calibration(
            found.groups, self._word("fitted_probability"), self._word("observed_share")
        )
        return self._figure(drawn, "calibration", groups=len(found.groups))

    @cached_property
    def roc(self) -> Figure | None:
        if not (points := self.subject.exhibits.diagnostics.fit.roc):
            return None
        drawn = drawing.roc_curve(points, self._word("false_positive"), self._word("true_positive"))
        return self._figure(drawn, "roc")

    def _odds_curve(self, outcome: str | None, curve: Curve) -> Figure:
        words, name = self.words, curve.variable
        return self._figure(
            drawing.odds_ratio_curve(curve, self.words.names.axis(name), words.measure.words["heading"]),
            "odds_curve",
            f"curve {name}",
            label=words.names.variable(name),
            median=words.names.value(name, curve.baseline or 0),
            others=list(map(words.names.variable, self.subject.effects[name].adjusted_for)),
            outcome=words.outcome(outcome),
        )

    def _curve(self, curves: Mapping[str | None, Curve]) -> Figure:
        curve, names = next(iter(curves.values())), self.words.names
        name, percent = curve.variable, bool(self.words.measure.words["percent"])
        effect, axis = self.subject.effects[name], self.words.names.axis(name)
        facts = {
            "fitted": bool(curve.fitted),
            "banded": any(not math.isnan(point.lower) for point in curve.fitted.values()),
            "others": [names.variable(other) for other in (*effect.moderators, *effect.adjusted_for)],
        }
        several = (
            []
            if None in curves
            else [(names.category(index), one) for index, one in enumerate(curves.values())]
        )
        if effect.shape != "levels":
            drawn = (
                drawing.category_curves(several, axis, self._word("probability"))
                if several
                else drawing.mean_curve(curve, axis, self._word("probability"), percent)
            )
            return self._figure(
                drawn, "curve", f"curve {name}", groups=len(curve.observed) if curve.grouped else 0, **facts
            )
        labels, axis = [names.value(name, level) for level, _ in curve.observed], self._word("probability")
        drawn = (
            drawing.categories_by_level(several, labels, axis)
            if several
            else drawing.mean_by_level(curve, labels, axis, percent)
        )
        return self._figure(drawn, "levels", f"curve {name}", label=names.variable(name), **facts)

    def _cells(self, measure: str, by_row: bool) -> Figure:
        """One measure of each cell, with the most extreme one named."""
        shown, diagnostics = self.subject.exhibits.diagnostics, self.subject.diagnostics
        cells, dfbetas = zip(*shown.influence.plotted, strict=True)
        x, label = (
            (
                [cell.row for cell in cells],
                self._word("first_row" if self.subject.is_conditional else "row_number"),
            )
            if by_row
            else self._against_fitted([cell.fitted for cell in cells])
        )
        y = dfbetas if measure == "dfbeta" else [round(getattr(cell, measure), 9) for cell in cells]
        extreme = max(range(len(y)), key=lambda index: abs(y[index]) if math.isfinite(y[index]) else 0)
        names = {cell.row: name for name, cell in diagnostics.influence.items()}
        name = names.get(cells[extreme].row) if math.isfinite(y[extreme]) else None
        banded = measure in ("pearson", "deviance", "standardized_residual")
        watched = next(iter(shown.watched), None)
        return self._figure(
            drawing.scatter(
                x, y, label, self._word(f"axis_{measure}"), {extreme: name} if name else {}, banded
            ),
            "cells",
            measure,
            measure=measure,
            cells=numbers.count(diagnostics.fit.cells),
            unit=self.words.cell_noun,
            sparse=math.isnan(diagnostics.fit.deviance.p),
            separated=self.subject.has(Separated),
            thinned=shown.influence.thinned,
            watched=watched
            and text_of(contrast_label(self.words, self.subject.effects[watched[0]], watched[1])),
        )

    def _against_fitted(self, fitted: Sequence[float]) -> tuple[Sequence[float], str]:
        """Where probabilities mean nothing, only their order is shown."""
        if self.subject.has_risks:
            return fitted, self._word("fitted_probability")
        rank = {value: position for position, value in enumerate(sorted(set(fitted)), start=1)}
        return [rank[value] for value in fitted], self._word("fitted_rank")

    def _figure(self, drawn: Drawing, sentence: str, name: str = "", **facts: object) -> Figure:
        caption = self.words.say(f"figures.{sentence}", **facts)
        return Figure(drawn, caption, text_of(caption), name or sentence)

    def _word(self, key: str) -> str:
        return text_of(self.words.word(key))


def _gap(cuts: Sequence[Interval], common: Interval) -> float:
    """How far the furthest is from the common estimate, in widths of its interval; -1 if none has one."""
    gaps = (abs(one.estimate - common.estimate) / (one.upper - one.lower or math.nan) for one in cuts)
    return round(max(filter(math.isfinite, gaps), default=-1), 6)
