"""Each variable against the outcome, before any model."""

from collections.abc import Mapping

from reportgen.analysis.curves import MOST_CATEGORIES
from reportgen.analysis.description import Characteristic, Described, Spread
from reportgen.report import drawing
from reportgen.report.characteristics import outcome_labels
from reportgen.report.document import Drawing, Figure, text_of
from reportgen.report.wording import Wording


def observed_figures(words: Wording) -> dict[str, Figure]:
    found, figures = words.subject.results.characteristics, {}
    for name, shown in words.subject.exhibits.described.items():
        if shown.observed and (drawn := _drawing(words, name, found[name], shown)):
            kind, figure = drawn
            label = words.names.variable(name)
            grouped = any(curve.grouped for curve in shown.observed.values())
            caption = words.say(f"sample.{kind}", label=label, grouped=grouped)
            figures[name] = Figure(figure, caption, text_of(caption), f"observed {name}")
    return figures


def _drawing(
    words: Wording, name: str, found: Characteristic, shown: Described
) -> tuple[str, Drawing] | None:
    """With the name of its caption."""
    names, outcomes, curve = words.names, outcome_labels(words), next(iter(shown.observed.values()))
    spreads = {key: one for key, one in found.by_outcome.items() if isinstance(one, Spread)}
    if spreads:
        boxes = [(one, *shown.ranges[key]) for key, one in spreads.items()]
        return "boxes", drawing.box_plots(boxes, outcomes, names.axis(name))
    if isinstance(found.all, Spread):
        return "means", drawing.mean_curve(curve, names.axis(name), words.text("sample.axis"), percent=False)
    levels, share = (
        [names.recorded(name, value) for value in shown.values],
        words.text("sample.axis"),
    )
    if not outcomes:
        return "means", drawing.mean_by_level(curve, levels, words.text("sample.axis"), percent=False)
    if words.subject.has_risks:
        shares = [[y for _, y in one.observed] for one in shown.observed.values()]
        return "shares", drawing.stacked_shares(shares, outcomes if words.categories else [], levels, share)
    # The design has set the outcome's share, so the question is turned round.
    if len(levels) > MOST_CATEGORIES:
        return None
    counted = [one for one in found.by_outcome.values() if isinstance(one, Mapping)]
    shares = [[one[level] / sum(one.values()) for one in counted] for level in found.all]
    return "composition", drawing.stacked_shares(shares, levels, outcomes, share)
