"""The author's claims on the page. One that fails stands above all else."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.report.authored import Authored, Claim
from reportgen.report.document import Block, Heading, Paragraph, Rich, joined, styled
from reportgen.report.phrases import Phrases
from reportgen.report.tables import row, table
from reportgen.text import shortened

LONGEST_IN_BRIEF = 200


def failed_claims(words: Phrases, authored: Authored) -> list[Block]:
    return [
        Paragraph(words.say("claims.failed", claim=claim.sentence), "alarm")
        for claim in authored.failed_claims
    ]


def failed_claims_in_brief(words: Phrases, authored: Authored, most: int) -> list[Block]:
    failed = authored.failed_claims
    texts = [
        words.say("claims.failed", claim=shortened(claim.sentence, LONGEST_IN_BRIEF))
        for claim in failed[:most]
    ]
    if more := len(failed[most:]):
        texts[-1] = joined(texts[-1], words.say("claims.more", count=more))
    return [Paragraph(text, "alarm") for text in texts]


def claims_in_full(words: Phrases, claims: Sequence[Claim]) -> list[Block]:
    if not claims:
        return []
    marks = {True: styled(words.word("holds"), "good"), False: styled(words.word("fails"), "bad")}
    rows = [row(marks[claim.holds], claim.sentence) for claim in sorted(claims, key=lambda one: one.holds)]
    listed = table("claims", [words.column("", "label"), words.column("", "text")], rows)
    return [Heading(words.word("claims"), 2), replace(listed, ruled=False)]


def analyst_notes(words: Phrases, authored: Authored, listed: bool, more: Sequence[Rich] = ()) -> list[Block]:
    """What is in the spec's own syntax comes last: the condition of each claim shown, and any `more`."""
    claims = sorted(authored.claims, key=lambda claim: claim.holds) if listed else authored.failed_claims
    notes = [
        words.say(
            "claims.basis", claim=one.sentence, holds=one.holds, condition=one.condition, values=one.values
        )
        for one in claims
    ]
    notes += more
    return [Heading(words.word("analyst_notes")), *map(Paragraph, notes)] if notes else []
