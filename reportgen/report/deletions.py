"""What leaving out each of the weightiest cells does, in words."""

import math

from reportgen.analysis.cautions import Separated
from reportgen.analysis.deletions import MOST_ERRORS
from reportgen.analysis.influence import REFITTED
from reportgen.report import numbers
from reportgen.report.document import Rich, text_of
from reportgen.report.doubts import leading_changes
from reportgen.report.omissions import obstacle, reason_in_words
from reportgen.report.ratios import contrast_label
from reportgen.report.wording import Wording


def watched_variables(words: Wording) -> str:
    watched = words.subject.exhibits.diagnostics.watched
    return words.text(
        "checks.watched", labels=list(dict.fromkeys(words.names.variable(one) for one, _ in watched))
    )


def refitted_all_informative(words: Wording) -> bool:
    """Separated cells bear on no finite estimate, so there may be few to leave out."""
    return words.subject.has(Separated) and len(words.subject.diagnostics.deletions.without) < REFITTED


def influence_reading(words: Wording, prose: bool = False) -> Rich:
    subject, found = words.subject, words.subject.diagnostics.deletions
    shown = subject.exhibits.diagnostics
    if found.worst is None:
        leading = leading_changes(words)
        is_infinite = bool(leading) and all(math.isinf(change.estimate) for _, change in leading)
        reason = "infinite" if is_infinite else obstacle(words, "influence")
        return words.say("checks.not_assessed", why=reason_in_words(words, reason))
    index = shown.most_moved
    name, position = shown.watched[index]
    full = subject.effects[name].contrasts[position].change.estimate
    known = [estimates[index] for estimates in shown.without.values() if not math.isnan(estimates[index])]
    culprits = [
        cell
        for cell, one in shown.without.items()
        if cell == found.worst or (math.isinf(one[index]) and one[index] == shown.without[found.worst][index])
    ]
    # Each with the digits that it has elsewhere in the report, unless they would then look alike.
    pair = (shown.without[found.worst][index], full)
    apart = [words.measure.shown(estimate)[0] for estimate in pair]
    worst, whole = apart if words.measure.is_ratio and apart[0] != apart[1] else words.measure.shown(*pair)
    return words.say(
        "checks.influence",
        prose=prose,
        verdict=found.verdict,
        unit=words.cell_noun,
        id=words.names.identifier,
        count=len(shown.without),
        every=len(shown.without) == subject.diagnostics.fit.cells,
        informative=refitted_all_informative(words),
        label=text_of(contrast_label(words, subject.effects[name], position)),
        several=len(shown.watched) > 1 and watched_variables(words),
        shift=numbers.fixed(min(found.without[found.worst].largest_shift, 1e6), 2),
        is_weighty=found.without[found.worst].largest_shift > MOST_ERRORS
        and not shown.influence.large_residuals,
        ends=words.measure.shown(min(known), max(known)),
        names=sorted(culprits, key=lambda cell: (len(cell), cell))
        if len(culprits) > 1
        else [words.names.cell(found.worst)],
        grouped=words.group_noun == "group",
        without=worst,
        whole=whole,
        lost=len(known) < len(shown.without),
    )
