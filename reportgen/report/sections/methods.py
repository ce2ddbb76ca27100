"""What was done, as a paper would state it."""

import math

from reportgen.analysis.cautions import Boundary, Separated
from reportgen.analysis.results import Provenance
from reportgen.report import numbers
from reportgen.report.document import Paragraph, Rich, joined
from reportgen.report.figures import Gallery
from reportgen.report.names import capitalized
from reportgen.report.phrases import Phrases
from reportgen.report.sections import Section
from reportgen.report.sections.power import plans_of
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest


def methods(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    results, found = subject.results, subject.diagnostics
    model, cluster = results.models[results.final], subject.spec.inference.cluster
    risks = [
        risk
        for each in subject.exhibits.margins.values()
        for one in each.values()
        for risk in one.risks.values()
    ]
    strata = model.strata and words.names.column(model.strata)
    fitting = joined(
        words.say("study.fitting", strata=strata, offset=model.offset), words.say("study.family")
    )
    inference = words.say(
        "study.methods",
        choice=model.informative
        and model.informative.events == model.informative.sets
        and subject.spec.design != "case-control",
        strata=strata,
        lowest=isinstance(rule := subject.spec.final, Lowest) and len(results.models) > 1 and rule.criterion,
        splines=bool(model.knots),
        selection=model.selection and (model.selection.method, model.selection.by),
        cluster=cluster and words.names.column(cluster),
        df=results.inference.df and numbers.count(results.inference.df),
        compared=len(subject.exhibits.sequence) > 1,
        missing=results.sample.dropped.missing > 0,
        separated=any(isinstance(warning, Separated) for warning in results.warnings),
        bounded=any(isinstance(warning, Boundary) for warning in results.warnings),
        standardized=bool(risks),
        delta=any(not math.isnan(risk.mean.lower) for risk in risks),
        linearity=any(not math.isnan(test.p) for test in found.linearity.values()),
        brant=bool(found.proportional_odds and found.proportional_odds.df),
        variance=bool(found.variance),
        refits=found.deletions.worst and len(found.deletions.without),
        unit=words.cell_noun,
        roc="roc" not in found.omitted and bool(subject.exhibits.diagnostics.fit.roc),
        bootstrap=found.validation and numbers.count(found.validation.bootstrap),
        seed=subject.spec.seed,
    )
    tables = any(not math.isnan(test.mantel_haenszel_lower) for test in results.exact.values())
    exact = words.say("exact.methods", tables=tables) if results.exact else ()
    yield Paragraph(joined(fitting, inference, exact, plans_of(words).methods(), words.say("study.source")))
    yield Paragraph(provenance_reading(words, results.provenance))


def provenance_reading(words: Phrases, provenance: Provenance) -> Rich:
    versions = [
        f"{capitalized(name) if name == 'python' else name} {number}"
        for name, number in provenance.versions.items()
    ]
    data = provenance.data and provenance.data[:16]
    facts = vars(provenance) | {"spec": provenance.spec[:16], "data": data, "versions": versions}
    return words.say("study.provenance", **facts)
