"""The pages of a planning study, which has power calculations and no data."""

from reportgen.report.budgets import Budget
from reportgen.report.claims import analyst_notes, claims_in_full, failed_claims, failed_claims_in_brief
from reportgen.report.document import Block, Document, Figures, Heading, Paragraph
from reportgen.report.markdown import markdown_blocks
from reportgen.report.numbering import numbered
from reportgen.report.phrases import Phrases
from reportgen.report.plans import Plans
from reportgen.report.references import methods_blocks
from reportgen.report.subject import PlanSubject
from reportgen.report.summary import byline


class PlanPages:
    def __init__(self, subject: PlanSubject) -> None:
        self.subject = subject
        self.words = Phrases(subject.spec.data.subjects)
        self.plans = Plans(self.words, subject.spec, subject.results.power, subject.curves)

    def summary(self, budget: Budget) -> Document:
        plans = self.plans
        first, *rest = map(plans.sentence, list(plans.found)[: budget.exposures])
        blocks = failed_claims_in_brief(self.words, self.subject.authored, budget.exposures)
        blocks += [Paragraph(first, "finding"), *map(Paragraph, rest)]
        blocks += [Heading(self.words.word("sample_sizes")), plans.table(budget.ratios)]
        return self._titled([*blocks, Figures(plans.curves[:2])])

    def report(self) -> Document:
        words, authored, provenance = self.words, self.subject.authored, self.subject.results.provenance
        sections: dict[str, list[Block]] = {
            "power": [Heading(words.word("sample_sizes")), *self.plans.in_full()],
            "findings": claims_in_full(words, authored.claims),
            "methods": [
                Heading(words.word("methods")),
                *methods_blocks(words, [self.plans.methods()], provenance),
            ],
        }
        blocks = [*failed_claims(words, authored), *markdown_blocks(authored.introduction)]
        blocks += [
            block
            for key, own in sections.items()
            if key in self.subject.spec.report.sections
            for block in own
        ]
        blocks += analyst_notes(words, authored, listed="findings" in self.subject.spec.report.sections)
        return self._titled(numbered(words, blocks), in_full=True)

    def _titled(self, blocks: list[Block], in_full: bool = False) -> Document:
        words, subject = self.words, self.subject
        return Document(
            subject.authored.title or words.text("power.title"),
            words.say("power.subtitle", count=len(self.plans.found)),
            tuple(blocks),
            words.say("power.footer", spec=subject.spec_file, command=subject.results.provenance.command),
            byline(words, subject.spec.authors, in_full),
        )
