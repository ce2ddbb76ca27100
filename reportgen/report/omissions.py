"""Why a check was not made."""

from reportgen.analysis.cautions import Boundary, Separated
from reportgen.report.document import Rich
from reportgen.report.wording import Wording


def omission(words: Wording, name: str) -> Rich:
    reason = words.subject.diagnostics.omitted.get(name)
    return (
        words.say("checks.omitted", name=name, reason=reason, why=reason_in_words(words, reason))
        if reason
        else ()
    )


def reason_in_words(words: Wording, reason: str | None) -> str:
    return words.text("checks.too_few") if reason == "few_events" else words.text("checks.why", reason=reason)


def obstacle(words: Wording, check: str) -> str | None:
    """Why it was left out or, if it was tried, gave no verdict."""
    subject = words.subject
    state = "separation" if subject.has(Separated) else "boundary" if subject.has(Boundary) else None
    reason = subject.diagnostics.omitted.get(check, state)
    shapes = {effect.shape for effect in subject.effects.values()}
    if reason == "no_line" and "slope" not in shapes:
        return "curved" if "curve" in shapes else "categorical"
    return reason
