"""Summaries to SVG. Margins are fixed, because automatic layout would take longer than drawing."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reportgen.analysis.calibration import CalibrationGroup
from reportgen.analysis.curves import Curve
from reportgen.analysis.goodness import BinnedResidual
from reportgen.analysis.influence import LARGE_RESIDUAL
from reportgen.analysis.power import Power, PowerPoint
from reportgen.report import numbers
from reportgen.report.forest import scale_for
from reportgen.report.measures import RATIO
from reportgen.report.names import shortened
from reportgen.report.templating import theme

WIDTH, HEIGHT = 3.35, 2.2  # Inches: half the width of a page's text.
TEXT_POINTS = 8.5
LABEL_CHARACTERS = 52
LEGEND_CHARACTERS = 12
_GAP = 2 * "\N{NO-BREAK SPACE}"
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def probability_curve(curve: Curve, label: str) -> str:
    def draw(axes: Axes) -> None:
        _band_and_line(axes, curve)
        x, y = zip(*curve.observed, strict=True)
        _dots(axes, x, y)
        top = _top_share(
            [*y, *(value for fitted in curve.fitted.values() for value in vars(fitted).values())]
        )
        for height, values in zip((-0.045 * top, 1.045 * top), curve.rugs, strict=True):
            axes.plot(
                values, [height] * len(values), "|", color=theme()["muted"], markersize=4, markeredgewidth=0.4
            )
        axes.set_ylim(-0.09 * top, 1.09 * top)
        axes.set_yticks(*_percent_ticks(top))
        _number_ticks(axes, "x")

    return _svg(draw, label)


def group_curves(curves: Sequence[tuple[str, Mapping[float, float]]], label: str) -> str:
    """Lines differ in pattern as well as in colour, for print and for the colour-blind."""

    def draw(axes: Axes) -> None:
        for (_, curve), colour, dashes in zip(curves, theme()["groups"].split(", "), _DASHES, strict=False):
            marker = "o" if len(curve) == 1 else ""
            axes.plot(
                list(curve),
                list(curve.values()),
                color=colour,
                linestyle=dashes,
                marker=marker,
                linewidth=1.4,
            )
        top = _top_share([0, *(share for _, curve in curves for share in curve.values())])
        axes.set_ylim(-0.04 * top, 1.04 * top)
        axes.set_yticks(*_percent_ticks(top))
        _number_ticks(axes, "x")
        names = [shortened(name, LEGEND_CHARACTERS) for name, _ in curves]
        axes.legend(
            axes.lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False,
            borderpad=0, borderaxespad=0.2, columnspacing=1, handletextpad=0.4, labelspacing=0.2,
        )  # fmt: skip

    return _svg(draw, label, top=0.05 + 0.15 * math.ceil(len(curves) / 3))


def probability_by_level(curve: Curve, labels: Sequence[str], label: str) -> str:
    labels = [shortened(text, 22) for text in labels]

    def draw(axes: Axes) -> None:
        levels, shares = zip(*curve.observed, strict=True)
        position = {level: index for index, level in enumerate(levels)}
        for level, fitted in curve.fitted.items():
            axes.plot(
                [fitted.lower, fitted.upper], [position[level]] * 2, color=theme()["accent"], linewidth=1.4
            )
            axes.plot(fitted.estimate, position[level], "o", color=theme()["accent"], markersize=4.5)
        offsets = [index + 0.04 * len(levels) + 0.05 for index in range(len(levels))]
        axes.plot(
            shares, offsets, "o", color=theme()["ink"], markersize=4, fillstyle="none", markeredgewidth=0.8
        )
        top = _top_share(
            [*shares, *(value for fitted in curve.fitted.values() for value in vars(fitted).values())]
        )
        axes.set(xlim=(-0.04 * top, 1.04 * top), ylim=(len(levels) - 0.3, -0.6))
        axes.set_xticks(*_percent_ticks(top))
        axes.set_yticks(range(len(levels)), labels)

    return _svg(draw, label, left=0.2 + 0.06 * max(map(len, labels)))


def odds_ratio_curve(curve: Curve, label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        _band_and_line(axes, curve)
        scale = scale_for(list(curve.fitted.values()), RATIO)
        axes.set_yticks(*zip(*scale.ticks(), strict=True))
        axes.set_ylim(scale.low, scale.high)
        _number_ticks(axes, "x")

    return _svg(draw, label, y_label)


def binned_residuals(x: Sequence[float], groups: Sequence[BinnedResidual], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        margins = [group.margin for group in groups]
        axes.fill_between(x, [-margin for margin in margins], margins, color=theme()["shade"], linewidth=0)
        axes.axhline(0, color=theme()["rule"], linewidth=0.6)
        _dots(axes, x, [group.residual for group in groups])
        _number_ticks(axes, "xy")

    return _svg(draw, x_label, y_label)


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
        _dots(axes, x, y, size=4 if len(x) <= 40 else 2.2)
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
        _number_ticks(axes, "xy")

    return _svg(draw, x_label, y_label)


def calibration(groups: Sequence[CalibrationGroup], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        x = [group.fitted for group in groups]
        top = _top_share([*x, *(group.upper for group in groups)])
        axes.plot([0, top], [0, top], color=theme()["rule"], linewidth=0.6)
        axes.vlines(
            x,
            [group.lower for group in groups],
            [group.upper for group in groups],
            theme()["accent"],
            linewidth=1,
        )
        _dots(axes, x, [group.observed for group in groups])
        axes.set_xticks(*_percent_ticks(top))
        axes.set_yticks(*_percent_ticks(top))

    return _svg(draw, x_label, y_label)


def roc_curve(points: Sequence[tuple[float, float]], x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=theme()["rule"], linewidth=0.6)
        axes.plot(*zip(*points, strict=True), color=theme()["accent"], linewidth=1.4)
        axes.set_xticks(*_percent_ticks(1))
        axes.set_yticks(*_percent_ticks(1))

    return _svg(draw, x_label, y_label)


def power_curve(points: Sequence[PowerPoint], plan: Power, x_label: str, y_label: str) -> str:
    def draw(axes: Axes) -> None:
        n, power = [point.n for point in points], [point.power for point in points]
        axes.plot([0, plan.n, plan.n], [plan.power, plan.power, 0], color=theme()["rule"], linewidth=0.6)
        axes.plot(n, power, color=theme()["accent"], linewidth=1.6)
        if plan.runs:
            low, high = ([min(one.power + side * one.margin, 1) for one in points] for side in (-1, 1))
            axes.vlines(n, low, high, theme()["accent"], linewidth=1)
        _dots(axes, [plan.n], [plan.power], size=6)
        axes.set(xlim=(0, 1.03 * max(n)), ylim=(0, 1.04))
        axes.set_yticks(*_percent_ticks(1))
        _number_ticks(axes, "x")

    return _svg(draw, x_label, y_label)


def _svg(
    draw: Callable[[Axes], None],
    x_label: str,
    y_label: str = "",
    left: float | None = None,
    top: float = 0.04,
) -> str:
    ink, rule = theme()["ink"], theme()["rule"]
    style: dict[Any, object] = {
        # Text stays text, set by whatever shows the page; matplotlib's own font only measures it.
        "svg.fonttype": "none",
        "svg.hashsalt": "reportgen",
        "font.family": "serif",
        "font.serif": [*theme()["fonts"].split(", "), "DejaVu Serif"],
        "font.size": TEXT_POINTS,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        **dict.fromkeys(["axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], ink),
        **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], rule),
        **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 0.6),
        **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 2.5),
    }
    lines = textwrap.wrap(x_label, LABEL_CHARACTERS, max_lines=2, placeholder="…")
    left, bottom = left or (0.56 if y_label else 0.42), 0.27 + 0.14 * len(lines)
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcParams.update(_defaults() | style)
        figure = Figure((WIDTH, HEIGHT))
        axes = figure.add_axes(
            (left / WIDTH, bottom / HEIGHT, 1 - (left + 0.12) / WIDTH, 1 - (top + bottom) / HEIGHT)
        )
        draw(axes)
        # Placed by hand: an axis would lay out all its tick labels again to find the spot.
        middle = axes.get_position().get_points().mean(axis=0)
        for index, line in enumerate(reversed(lines)):
            figure.text(middle[0], (0.05 + 0.14 * index) / HEIGHT, line, ha="center", color=ink)
        figure.text(
            0.12 / WIDTH, middle[1], y_label, ha="center", rotation=90, rotation_mode="anchor", color=ink
        )
        buffer = io.StringIO()
        FigureCanvasSVG(figure).print_svg(  # type: ignore[no-untyped-call]
            buffer, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = buffer.getvalue()
    return _NOT_XML.sub(" ", svg[svg.index("<svg") :])


def _defaults() -> dict[Any, object]:
    """Undoes the user's own matplotlib settings, which must not change a report."""
    defaults = dict.items(matplotlib.rcParamsDefault)
    return {key: value for key, value in defaults if key != "backend" and matplotlib.rcParams[key] != value}


def _band_and_line(axes: Axes, curve: Curve) -> None:
    x, fitted = list(curve.fitted), curve.fitted.values()
    if x:
        lower, upper = [point.lower for point in fitted], [point.upper for point in fitted]
        axes.fill_between(x, lower, upper, color=theme()["band"], linewidth=0)
        axes.plot(x, [point.estimate for point in fitted], color=theme()["accent"], linewidth=1.6)


def _dots(axes: Axes, x: Sequence[float], y: Sequence[float], size: float = 4) -> None:
    axes.plot(x, y, "o", color=theme()["ink"], markersize=size, markeredgewidth=0)


def _top_share(shares: Sequence[float]) -> float:
    """A round top for the axis, so that a rare outcome is not flattened against zero."""
    highest = max(max(share for share in shares if not math.isnan(share)), 1e-9)
    decade = 10.0 ** math.floor(math.log10(highest))
    return (
        1.0
        if highest > 0.6
        else next(step * decade for step in (1, 2, 4, 6, 8, 10) if step * decade >= highest)
    )


def _percent_ticks(top: float) -> tuple[list[float], list[str]]:
    steps = 3 if f"{top:e}".startswith("6") else 4
    ticks = [top * step / steps for step in range(steps + 1)]
    return ticks, [f"{100 * tick:.4g}%" for tick in ticks]


def _number_ticks(axes: Axes, which: str) -> None:
    for axis in (axes.xaxis, axes.yaxis)[: len(which)]:
        low, high = axes.get_xlim() if axis is axes.xaxis else axes.get_ylim()
        for most in (8, 5, 3) if axis is axes.xaxis else (6,):
            locator = MaxNLocator(most, steps=[1, 2, 5, 10])
            ticks = [float(tick) for tick in locator.tick_values(low, high) if low <= tick <= high]
            step = ticks[1] - ticks[0] if len(ticks) > 1 else 1.0
            labels = [numbers.tick(tick, step) for tick in ticks]
            if sum(map(len, labels)) < 36:
                break
        axis.set_ticks(ticks, labels)
