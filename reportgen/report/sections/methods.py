"""What was done, as a paper would state it."""

import math

from reportgen.analysis.cautions import Boundary, Separated
from reportgen.report import numbers
from reportgen.report.document import Paragraph
from reportgen.report.figures import Gallery
from reportgen.report.names import capitalized
from reportgen.report.sections import Section
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest


def methods(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    results, provenance, found = subject.results, subject.results.provenance, subject.diagnostics
    model, cluster = results.models[results.final], subject.spec.inference.cluster
    risks = [risk for margins in subject.exhibits.margins.values() for risk in margins.risks.values()]
    yield Paragraph(
        words.say(
            "study.methods",
            lowest=isinstance(rule := subject.spec.final, Lowest)
            and len(results.models) > 1
            and rule.criterion,
            offset=model.offset,
            splines=bool(model.knots),
            selection=model.selection and (model.selection.method, model.selection.by),
            cluster=cluster and words.names.column(cluster),
            df=results.inference.df and numbers.count(results.inference.df),
            compared=len(subject.exhibits.sequence) > 1,
            missing=results.sample.dropped.missing > 0,
            separated=any(isinstance(warning, Separated) for warning in results.warnings),
            bounded=any(isinstance(warning, Boundary) for warning in results.warnings),
            standardized=bool(risks),
            delta=any(not math.isnan(risk.probability.lower) for risk in risks),
            linearity=any(not math.isnan(test.p) for test in found.linearity.values()),
            refits=found.deletions.worst and len(found.deletions.without),
            unit=words.cell_noun,
            roc="roc" not in found.omitted,
            bootstrap=found.validation and numbers.count(found.validation.bootstrap),
            seed=subject.spec.seed,
        )
    )
    versions = [
        f"{capitalized(name) if name == 'python' else name} {number}"
        for name, number in provenance.versions.items()
    ]
    yield Paragraph(
        words.say("study.provenance", spec=provenance.spec[:16], data=provenance.data[:16], versions=versions)
    )
