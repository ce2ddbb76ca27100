"""A table's forest plot as SVG: whole, as a figure of its own, or in strips for the cells of a Word table."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.report.document import Axis, Bar, Figure, Rich, Table, text_of
from reportgen.report.templating import theme
from reportgen.report.writers.grid import FOREST_WIDTH, MARGIN, Box, fitted
from reportgen.report.writers.measuring import LINE
from reportgen.report.writers.xml import render_xml

FIGURE_WIDTH = 490.0  # Points: two columns of a journal.
ROW = 14.0


@dataclass(frozen=True)
class _Text:
    spans: Rich
    x: float
    y: float
    anchor: str


@dataclass(frozen=True)
class _Plot:
    """One row's part of the plot: the axis's labels, or the null line with any bar."""

    axis: Axis
    x: float
    y: float
    height: float
    bar: Bar | None = None
    is_heading: bool = False


def strip(axis: Axis, bar: Bar | None, is_heading: bool, height: float) -> str:
    return _svg(FOREST_WIDTH + 2 * MARGIN, height, [_Plot(axis, MARGIN, 0, height, bar, is_heading)])


def forest_figure(table: Table) -> Figure | None:
    if not any(column.axis for column in table.columns):
        return None
    grid = fitted(table, FIGURE_WIDTH)
    texts, plots, bottoms = list[_Text](), list[_Plot](), [1.0]
    head = list(filter(None, [grid.groups, grid.headings]))
    for index, boxes in enumerate([*head, *map(grid.boxes, grid.table.rows)]):
        left, top = 0.0, bottoms[-1]
        height = ROW + (max(len(box.lines(grid.size)) for box in boxes) - 1) * LINE * grid.size
        for box in boxes:
            texts += _lines(box, left, top, grid.size)
            if box.column.axis and index >= len(head) - 1:
                x = left + (box.width - FOREST_WIDTH) / 2
                plots.append(_Plot(box.column.axis, x, top, height, box.cell.bar, index < len(head)))
            left += box.width
        bottoms.append(top + height)
    rules = {"outer": [bottoms[0], bottoms[-1]], "inner": bottoms[len(head)]}
    svg = _svg(sum(grid.widths), bottoms[-1] + 1, plots, texts=texts, rules=rules, size=grid.size)
    kind = next(column.heading for column in table.columns if column.axis)
    described = ": ".join(filter(None, map(text_of, (kind, table.caption))))
    return Figure(lambda: svg, (), described, name=table.name and f"forest-{table.name}")


def _lines(box: Box, left: float, top: float, size: float) -> list[_Text]:
    if box.column.holds == "number":
        x, anchor = left + box.width - MARGIN - box.after, "end"
    else:
        x, anchor = left + MARGIN + box.before, "start"
    baseline = top + ROW / 2 + size / 3
    lines = enumerate(box.lines(size))
    return [_Text(line, x, baseline + index * LINE * size, anchor) for index, line in lines if line]


def _svg(width: float, height: float, plots: Sequence[_Plot], **table: object) -> str:
    shape = {"width": width, "height": height, "span": FOREST_WIDTH, "row": ROW}
    return render_xml("svg/forest.svg.j2", theme=theme(), plots=plots, table=table, **shape)
