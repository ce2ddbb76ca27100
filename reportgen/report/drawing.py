"""Summaries to SVG."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from reportgen.analysis.calibration import CalibrationGroup
from reportgen.analysis.curves import Curve
from reportgen.analysis.description import Spread
from reportgen.analysis.goodness import BinnedResidual
from reportgen.analysis.inference import Interval
from reportgen.analysis.influence import LARGE_RESIDUAL
from reportgen.analysis.power import Power, PowerPoint
from reportgen.report.canvas import (
    HEIGHT,
    dots,
    legend,
    legend_height,
    mean_axis,
    number_ticks,
    percent_ticks,
    set_ticks,
    styles,
    svg,
    top_share,
)
from reportgen.report.easel import deferred
from reportgen.report.forest import scale_for
from reportgen.report.measures import RATIO
from reportgen.report.templating import theme
from reportgen.text import shortened

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_GAP = 2 * "\N{NO-BREAK SPACE}"
LEVEL_CHARACTERS = 22
LOW = 1.6  # Inches: the height of a figure of a few bars.


@deferred
def mean_curve(curve: Curve, label: str, y_label: str, percent: bool) -> str:
    def draw(axes: Axes) -> None:
        _band_and_line(axes, curve)
        dots(axes, [x for x, _ in curve.observed], [y for _, y in curve.observed])
        top = mean_axis(axes, "y", _heights(curve), percent, 0.09)
        for height, values in zip((-0.045 * top, 1.045 * top), curve.rugs, strict=True):
            axes.plot(
                values, [height] * len(values), "|", color=theme()["muted"], markersize=4, markeredgewidth=0.4
            )
        number_ticks(axes, "x")

    return svg(draw, label, y_label)


@deferred
def category_curves(curves: Sequence[tuple[str, Curve]], label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        keys = []
        for (_, curve), (colour, dashes, marker) in zip(curves, styles(), strict=False):
            x, fitted = list(curve.fitted), curve.fitted.values()
            lower, upper = [one.lower for one in fitted], [one.upper for one in fitted]
            axes.fill_between(x, lower, upper, color=colour, alpha=0.13, linewidth=0)
            axes.plot(x, [one.estimate for one in fitted], color=colour, linestyle=dashes, linewidth=1.4)
            axes.plot(
                *zip(*curve.observed, strict=True), marker, color=colour, markersize=3.2, markeredgewidth=0
            )
            keys += axes.plot(
                [], [], color=colour, linestyle=dashes, marker=marker, markersize=3.2, linewidth=1.2
            )
        mean_axis(axes, "y", [height for _, curve in curves for height in _heights(curve)], True, 0.04)
        number_ticks(axes, "x")
        legend(axes, keys, [name for name, _ in curves])

    return svg(draw, label, y_label, top=legend_height([name for name, _ in curves]))


@deferred
def group_curves(
    curves: Sequence[tuple[str, Mapping[float, float]]], label: str, y_label: str, percent: bool
) -> str:
    def draw(axes: Axes) -> None:
        for (_, curve), (colour, dashes, _) in zip(curves, styles(), strict=False):
            marker = "o" if len(curve) == 1 else ""
            axes.plot(
                list(curve),
                list(curve.values()),
                color=colour,
                linestyle=dashes,
                marker=marker,
                linewidth=1.4,
            )
        legend(axes, list(axes.lines), [name for name, _ in curves])
        mean_axis(axes, "y", [mean for _, curve in curves for mean in curve.values()], percent, 0.04)
        number_ticks(axes, "x")

    return svg(draw, label, y_label, top=legend_height([name for name, _ in curves]))


@deferred
def mean_by_level(curve: Curve, labels: Sequence[str], label: str, percent: bool) -> str:
    def draw(axes: Axes) -> None:
        levels, means = zip(*curve.observed, strict=True)
        _intervals(axes, {levels.index(level): fitted for level, fitted in curve.fitted.items()})
        offsets = [index + 0.04 * len(levels) + 0.05 for index in range(len(levels))]
        axes.plot(
            means, offsets, "o", color=theme()["ink"], markersize=4, fillstyle="none", markeredgewidth=0.8
        )
        mean_axis(axes, "x", _heights(curve), percent, 0.04)

    return _by_level(draw, labels, label)


@deferred
def categories_by_level(curves: Sequence[tuple[str, Curve]], labels: Sequence[str], label: str) -> str:
    """The fitted probabilities, above thin bars of the observed shares."""
    names, levels = [name for name, _ in curves], [level for level, _ in curves[0][1].observed]
    observed = [[share for _, share in curve.observed] for _, curve in curves]
    if not curves[0][1].fitted:
        return _shares(observed, names, labels, label)

    def draw(axes: Axes) -> None:
        _stack(axes, observed, 0.33, 0.14)
        fitted = [[curve.fitted[level].estimate for level in levels] for _, curve in curves]
        legend(axes, _stack(axes, fitted, -0.04, 0.52), names)
        mean_axis(axes, "x", [1], True, 0.01)

    return _by_level(draw, labels, label, legend_height(names))


@deferred
def stacked_shares(
    shares: Sequence[Sequence[float]], names: Sequence[str], labels: Sequence[str], label: str
) -> str:
    """A bar for each label, with a part for each name. With no names, the one part has no legend."""
    return _shares(shares, names, labels, label)


def _shares(
    shares: Sequence[Sequence[float]], names: Sequence[str], labels: Sequence[str], label: str
) -> str:
    def draw(axes: Axes) -> None:
        parts = _stack(axes, shares, 0, 0.6)
        mean_axis(axes, "x", [1] if names else shares[0], True, 0.01)
        if names:
            legend(axes, parts, names)

    return _by_level(draw, labels, label, legend_height(names) if names else 0.04, compact=True)


@deferred
def box_plots(boxes: Sequence[tuple[Spread, float, float]], labels: Sequence[str], label: str) -> str:
    """Each with its least and greatest value."""

    def draw(axes: Axes) -> None:
        accent = theme()["accent"]
        for place, (one, least, greatest) in enumerate(boxes):
            axes.plot([least, greatest], [place] * 2, "-|", color=accent, linewidth=0.8, zorder=1)
            axes.fill(
                [one.lower_quartile] * 2 + [one.upper_quartile] * 2,
                [place - 0.25, place + 0.25, place + 0.25, place - 0.25],
                facecolor=theme()["band"],
                edgecolor=accent,
                linewidth=0.8,
                joinstyle="miter",
                zorder=2,
            )
            axes.plot(
                [one.median] * 2,
                [place - 0.25, place + 0.25],
                color=accent,
                linewidth=1.8,
                solid_capstyle="butt",
            )
        number_ticks(axes, "x")

    return _by_level(draw, labels, label, compact=True)


@deferred
def ratios_by_cut(ratios: Sequence[Interval], common: float, labels: Sequence[str], label: str) -> str:
    def draw(axes: Axes) -> None:
        known = {cut: ratio for cut, ratio in enumerate(ratios) if math.isfinite(ratio.lower)}
        scale = scale_for([*known.values(), Interval(common, common, common)], RATIO)
        axes.axvline(0, color=theme()["rule"], linewidth=0.6)
        axes.axvline(common, color=theme()["ink"], linewidth=0.9, linestyle="--")
        _intervals(axes, known)
        set_ticks(axes, "x", *zip(*scale.ticks(), strict=True))
        axes.set_xlim(scale.low, scale.high)

    return _by_level(draw, labels, label)


@deferred
def binned_together(
    splits: Sequence[tuple[str, Sequence[BinnedResidual]]], x_label: str, y_label: str
) -> str:
    def draw(axes: Axes) -> None:
        for (_, groups), (colour, _, marker) in zip(splits, styles(), strict=False):
            y = [group.residual / group.margin if group.margin else 0 for group in groups]
            axes.plot(
                [group.fitted for group in groups], y, marker, color=colour, markersize=3.6, markeredgewidth=0
            )
        legend(axes, list(axes.lines), [name for name, _ in splits])
        axes.axhspan(-1, 1, color=theme()["shade"], linewidth=0)
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        number_ticks(axes, "xy")

    return svg(draw, x_label, y_label, top=legend_height([name for name, _ in splits]))


@deferred
def normal_quantiles(points: Sequence[tuple[float, float]], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        ends = [points[0][0], points[-1][0]]
        axes.plot(ends, ends, color=theme()["rule"], linewidth=0.6)
        dots(axes, [x for x, _ in points], [y for _, y in points], size=4 if len(points) <= 40 else 2.2)
        number_ticks(axes, "xy")

    return svg(draw, x_label, y_label)


@deferred
def odds_ratio_curve(curve: Curve, label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        _band_and_line(axes, curve)
        scale = scale_for(list(curve.fitted.values()), RATIO)
        set_ticks(axes, "y", *zip(*scale.ticks(), strict=True))
        axes.set_ylim(scale.low, scale.high)
        number_ticks(axes, "x", whole=min(curve.fitted) % 1 == max(curve.fitted) % 1 == 0)

    return svg(draw, label, y_label)


@deferred
def binned_residuals(x: Sequence[float], groups: Sequence[BinnedResidual], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        margins = [group.margin for group in groups]
        axes.fill_between(x, [-margin for margin in margins], margins, color=theme()["shade"], linewidth=0)
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        dots(axes, x, [group.residual for group in groups])
        number_ticks(axes, "xy")

    return svg(draw, x_label, y_label)


@deferred
def scatter(
    x: Sequence[float], y: Sequence[float], x_label: str, y_label: str, names: Mapping[int, str], banded: bool
) -> str:
    """`names` label some of the points, by position. A band marks the usual range of a residual."""

    def draw(axes: Axes) -> None:
        known = [value for value in y if math.isfinite(value)]
        if banded:
            axes.axhspan(-LARGE_RESIDUAL, LARGE_RESIDUAL, color=theme()["shade"], linewidth=0)
            axes.set_ylim(1.1 * min([-2.5, *known]), 1.1 * max([2.5, *known]))
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        dots(axes, x, y, size=4 if len(x) <= 40 else 2.2)
        for index, name in names.items():
            rightwards = x[index] - min(x) < max(x) - x[index]
            text = f"{_GAP}{shortened(name, 20)}{_GAP}"
            axes.text(
                x[index],
                y[index],
                text,
                ha="left" if rightwards else "right",
                va="center",
                color=theme()["accent"],
            )
        number_ticks(axes, "x", whole=all(value % 1 == 0 for value in x))
        number_ticks(axes, "y")

    return svg(draw, x_label, y_label)


@deferred
def calibration(groups: Sequence[CalibrationGroup], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        x = [group.fitted for group in groups]
        top = top_share([*x, *(group.upper for group in groups)])
        axes.plot([0, top], [0, top], color=theme()["rule"], linewidth=0.6)
        axes.vlines(
            x,
            [group.lower for group in groups],
            [group.upper for group in groups],
            theme()["accent"],
            linewidth=1,
        )
        dots(axes, x, [group.observed for group in groups])
        set_ticks(axes, "x", *percent_ticks(top))
        set_ticks(axes, "y", *percent_ticks(top))

    return svg(draw, x_label, y_label)


@deferred
def roc_curve(points: Sequence[tuple[float, float]], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=theme()["rule"], linewidth=0.6)
        axes.plot(*zip(*points, strict=True), color=theme()["accent"], linewidth=1.4)
        set_ticks(axes, "x", *percent_ticks(1))
        set_ticks(axes, "y", *percent_ticks(1))

    return svg(draw, x_label, y_label)


@deferred
def power_curve(points: Sequence[PowerPoint], plan: Power, x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        n, power = [point.n for point in points], [point.power for point in points]
        axes.plot([0, plan.n, plan.n], [plan.power, plan.power, 0], color=theme()["rule"], linewidth=0.6)
        axes.plot(n, power, color=theme()["accent"], linewidth=1.6)
        if plan.runs:
            low, high = ([min(one.power + side * one.margin, 1) for one in points] for side in (-1, 1))
            axes.vlines(n, low, high, theme()["accent"], linewidth=1)
        dots(axes, [plan.n], [plan.power], size=6)
        axes.set(xlim=(0, 1.03 * max(n)), ylim=(0, 1.04))
        set_ticks(axes, "y", *percent_ticks(1))
        number_ticks(axes, "x")

    return svg(draw, x_label, y_label)


def _band_and_line(axes: Axes, curve: Curve) -> None:
    x, fitted = list(curve.fitted), curve.fitted.values()
    if x:
        lower, upper = [point.lower for point in fitted], [point.upper for point in fitted]
        axes.fill_between(x, lower, upper, color=theme()["band"], linewidth=0)
        axes.plot(x, [point.estimate for point in fitted], color=theme()["accent"], linewidth=1.6)


def _heights(curve: Curve) -> list[float]:
    return [
        *(y for _, y in curve.observed),
        *(end for one in curve.fitted.values() for end in vars(one).values()),
    ]


def _intervals(axes: Axes, by_row: Mapping[int, Interval]) -> None:
    for position, one in by_row.items():
        axes.plot([one.lower, one.upper], [position] * 2, color=theme()["accent"], linewidth=1.4)
        axes.plot(one.estimate, position, "o", color=theme()["accent"], markersize=4.5)


def _stack(axes: Axes, shares: Sequence[Sequence[float]], shift: float, height: float) -> list[Artist]:
    """Returns one bar of each part, for a legend."""
    starts, parts = [0.0] * len(shares[0]), list["Artist"]()
    places = [index + shift for index in range(len(starts))]
    for widths, (colour, _, _) in zip(shares, styles(), strict=False):
        parts.append(
            axes.barh(places, widths, height, starts, color=colour, edgecolor="white", linewidth=0.5)[0]
        )
        starts = [start + width for start, width in zip(starts, widths, strict=True)]
    return parts


def _by_level(
    draw: Callable[[Axes], None], labels: Sequence[str], label: str, top: float = 0.04, compact: bool = False
) -> str:
    """With a row for each label, from the top."""
    labels = [shortened(text, LEVEL_CHARACTERS) for text in labels]

    def with_rows(axes: Axes) -> None:
        draw(axes)
        axes.set_ylim(len(labels) - 0.3, -0.6)
        set_ticks(axes, "y", range(len(labels)), labels)

    return svg(
        with_rows,
        label,
        left=0.2 + 0.06 * max(map(len, labels)),
        top=top,
        height=LOW if compact and len(labels) <= 5 else HEIGHT,
    )
