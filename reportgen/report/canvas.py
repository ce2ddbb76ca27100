"""The frame, axes and legend of a figure. Margins are fixed, since automatic layout is slow.

matplotlib is imported late: a run that has an assistant to draw for it never needs it.
"""

from __future__ import annotations

import io
import locale
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, Any, Literal

from reportgen.report import numbers
from reportgen.report.templating import theme
from reportgen.text import shortened

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

WIDTH, HEIGHT = 3.35, 2.2  # Inches: half the width of a page's text.
TEXT_POINTS, MEASURING_FONT = 8.5, "DejaVu Serif"
RULE_POINTS, TICK_POINTS, TICK_LABEL_POINTS = 0.6, 2.5, 6
LABEL_CHARACTERS, CHARACTER_WIDTH = 52, 0.06
LEGEND_CHARACTERS, LEGEND_WIDTH = 22, 54
TALLEST_LEGEND = 0.35  # A taller one makes the figure taller.
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def svg(
    draw: Callable[[Axes], None],
    x_label: str,
    y_label: str = "",
    left: float | None = None,
    top: float = 0.04,
    height: float = HEIGHT,
) -> str:
    import matplotlib
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    ink, rule = theme()["ink"], theme()["rule"]
    style: dict[Any, object] = {
        # Text stays text, set by whatever shows the page. matplotlib measures it in a font of its own,
        # since the machine's would move it.
        "svg.fonttype": "none",
        "svg.hashsalt": "reportgen",
        "font.family": "serif",
        "font.serif": [MEASURING_FONT],
        "font.size": TEXT_POINTS,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": rule,
        "axes.linewidth": RULE_POINTS,
        "axes.titley": 1,  # Or it would look for a place.
    }
    lines = textwrap.wrap(x_label, LABEL_CHARACTERS, max_lines=2, placeholder="…")
    height += max(top - TALLEST_LEGEND, 0)
    is_default = left is None
    left, bottom = left or (0.56 if y_label else 0.42), 0.27 + 0.14 * len(lines)
    with matplotlib.rc_context(), warnings.catch_warnings(), _plain_locale():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcParams.update(_defaults() | style)
        figure = Figure((WIDTH, height))
        axes = figure.add_axes(
            (left / WIDTH, bottom / height, 1 - (left + 0.12) / WIDTH, 1 - (top + bottom) / height)
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_visible(False)
        draw(axes)
        # Long numbers need a wider margin than percentages.
        longest = max((len(label.get_text()) for label in axes.texts if label.get_label() == "y"), default=0)
        if (extra := CHARACTER_WIDTH * (longest - 5) / WIDTH) > 0 and is_default:
            x, y, across, up = axes.get_position().bounds
            axes.set_position((x + extra, y, across - extra, up))
        middle = axes.get_position().get_points().mean(axis=0)
        for index, line in enumerate(reversed(lines)):
            across = min(
                middle[0], 1 - CHARACTER_WIDTH * len(line) / 2 / WIDTH
            )  # A long one must not run off.
            figure.text(across, (0.05 + 0.14 * index) / height, line, ha="center", color=ink)
        figure.text(
            0.12 / WIDTH, middle[1], y_label, ha="center", rotation=90, rotation_mode="anchor", color=ink
        )
        buffer = io.StringIO()
        FigureCanvasSVG(figure).print_svg(  # type: ignore[no-untyped-call]
            buffer, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    fonts = "".join(f"'{name}', " for name in theme()["fonts"].split(", "))
    svg = re.sub(r'<text style="[^"]*font-family: ', lambda opening: opening[0] + fonts, buffer.getvalue())
    return _NOT_XML.sub(" ", svg[svg.index("<svg") :])


@contextmanager
def _plain_locale() -> Iterator[None]:
    """Whatever `text.language` says, text is measured in the locale's: Turkish has no fi ligature."""
    usual = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C")
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, usual)


def _defaults() -> dict[Any, object]:
    """Undoes the user's own matplotlib settings, which must not change a report."""
    import matplotlib

    defaults = dict.items(matplotlib.rcParamsDefault)
    return {key: value for key, value in defaults if key != "backend" and matplotlib.rcParams[key] != value}


def dots(axes: Axes, x: Sequence[float], y: Sequence[float], size: float = 4) -> None:
    axes.plot(x, y, "o", color=theme()["ink"], markersize=size, markeredgewidth=0)


def top_share(shares: Sequence[float]) -> float:
    """A round top for the axis, so that a rare outcome is not flattened against zero."""
    highest = max(max(share for share in shares if not math.isnan(share)), 1e-9)
    decade = 10.0 ** math.floor(math.log10(highest))
    return (
        1.0
        if highest > 0.6
        else next(step * decade for step in (1, 2, 4, 6, 8, 10) if step * decade >= highest)
    )


def percent_ticks(top: float) -> tuple[list[float], list[str]]:
    steps = 3 if f"{top:e}".startswith("6") else 4
    ticks = [top * step / steps for step in range(steps + 1)]
    return ticks, [f"{100 * tick:.4g}%" for tick in ticks]


def set_ticks(axes: Axes, which: str, ticks: Sequence[float], labels: Sequence[str]) -> None:
    """As one line and some text. An axis's own ticks would take as long as all the rest of a figure."""
    from matplotlib import lines, markers, transforms

    is_x = which == "x"
    if ticks:
        (axes.xaxis if is_x else axes.yaxis).set_view_interval(min(ticks), max(ticks))
    on_edge = axes.get_xaxis_transform() if is_x else axes.get_yaxis_transform()
    edge = [0.0] * len(ticks)
    marker: Any = markers.TICKDOWN if is_x else markers.TICKLEFT
    x, y = (ticks, edge) if is_x else (edge, ticks)
    style: dict[str, Any] = {"markersize": TICK_POINTS, "markeredgewidth": RULE_POINTS, "clip_on": False}
    axes.add_artist(lines.Line2D(x, y, ls="", marker=marker, c=theme()["rule"], transform=on_edge, **style))
    shift = (0, -TICK_LABEL_POINTS) if is_x else (-TICK_LABEL_POINTS, 0)
    beside = transforms.offset_copy(on_edge, axes.figure.figure, *shift, units="points")
    align: dict[str, Any] = (
        {"ha": "center", "va": "top"} if is_x else {"ha": "right", "va": "center_baseline"}
    )
    for text in zip(x, y, labels, strict=True):
        axes.text(*text, label=which, color=theme()["ink"], transform=beside, **align)


def number_ticks(axes: Axes, which: str, whole: bool = False) -> None:
    from matplotlib.ticker import MaxNLocator

    for name in which:
        low, high = axes.get_xlim() if name == "x" else axes.get_ylim()
        for most in (8, 5, 3) if name == "x" else (6,):
            locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
            ticks = [float(tick) for tick in locator.tick_values(low, high) if low <= tick <= high]
            step = ticks[1] - ticks[0] if len(ticks) > 1 else 1.0
            labels = [numbers.tick(tick, step) for tick in ticks]
            if sum(map(len, labels)) < 36:
                break
        set_ticks(axes, name, ticks, labels)


def styles() -> Iterator[tuple[str, Any, str]]:
    """Colours, each with dashes and a marker of its own: for print, and for the colour-blind."""
    return zip(cycle(theme()["groups"].split(", ")), cycle(_DASHES), cycle("os^DvPX<>"))


def legend(axes: Axes, artists: Sequence[Artist], names: Sequence[str]) -> None:
    """Above the plot, across the whole figure."""
    short = [shortened(name, LEGEND_CHARACTERS) for name in names]
    if len(set(short)) < len(set(names)):
        short = [
            shortened(f"{place}. {name}", LEGEND_CHARACTERS) for place, name in enumerate(names, start=1)
        ]
    axes.figure.legend(
        artists, short, loc="upper right", ncols=_legend_columns(names), frameon=False, borderpad=0,
        borderaxespad=0.2, columnspacing=0.8, handletextpad=0.3, handlelength=1.5, labelspacing=0.2,
    )  # fmt: skip


def legend_height(names: Sequence[str]) -> float:
    return 0.05 + 0.15 * math.ceil(len(names) / _legend_columns(names))


def _legend_columns(names: Sequence[str]) -> int:
    return max(LEGEND_WIDTH // (max(map(len, names)) + 5), 2)


def mean_axis(
    axes: Axes, which: Literal["x", "y"], values: Sequence[float], percent: bool, margin: float
) -> float:
    """For probabilities, from zero to a round top, which is returned; for other means, around the values."""
    known = [value for value in values if math.isfinite(value)]
    top = top_share([0, *known])
    low, high = (min([0, *known]), max([top, *known])) if percent else (min(known), max(known))
    extra = margin * (high - low or abs(high) or 1)
    axes.set(**{f"{which}lim": (low - extra, high + extra)})
    if percent:
        set_ticks(axes, which, *percent_ticks(top))
    else:
        number_ticks(axes, which)
    return top
