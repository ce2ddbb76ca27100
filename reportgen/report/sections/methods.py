"""What was done, as a paper would state it."""

import math

from reportgen.analysis.cautions import Boundary, Separated
from reportgen.report import numbers
from reportgen.report.deletions import refitted_all_informative
from reportgen.report.document import Rich, joined
from reportgen.report.figures import Gallery
from reportgen.report.references import methods_blocks
from reportgen.report.sections import Section
from reportgen.report.sections.effects import shown_margins
from reportgen.report.sections.power import plans_of
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest


def methods(words: Wording, _: Gallery) -> Section:
    results = words.subject.results
    tables = any(not math.isnan(test.mantel_haenszel_lower) for test in results.exact.values())
    exact = words.say("exact.methods", tables=tables) if results.exact else ()
    paragraphs = [
        joined(_model(words), _inference(words)),
        joined(_checks(words), _rounding(words), exact, plans_of(words).methods()),
    ]
    yield from methods_blocks(words, paragraphs, results.provenance)


def _model(words: Wording) -> Rich:
    spec, results = words.subject.spec, words.subject.results
    model, terms = results.models[results.final], words.terms_by_name(results.final).values()
    sets, count = model.informative, len(results.models)
    kinds = {
        name: words.text(
            "methods.kind", regression=words.about(name).measure.words["regression"], method=one.method
        )
        for name, one in results.models.items()
    }
    return joined(
        words.say(
            "methods.fitting",
            strata=model.strata and words.names.column(model.strata),
            offset=model.offset,
            choice=sets and sets.has_one_event_each and spec.design != "case-control",
        ),
        words.say("methods.family"),
        words.say(
            "methods.terms",
            labels=[words.names.term(term) for term in terms if len(term) == 1],
            interactions=[words.names.term(term) for term in terms if len(term) > 1],
            models=count,
            others=[kind for kind in dict.fromkeys(kinds.values()) if kind != kinds[results.final]],
            splines=bool(model.knots),
            selection=model.selection and (model.selection.method, model.selection.by),
            lowest=isinstance(spec.final, Lowest) and count > 1 and spec.final.criterion,
        ),
        words.say(
            "methods.rows",
            condition=spec.data.where and spec.data.where.text,
            missing=results.sample.dropped.missing > 0,
            models=count,
            complete=bool(results.complete_rows),
        ),
    )


def _inference(words: Wording) -> Rich:
    subject, results = words.subject, words.subject.results
    cluster, tests = (
        subject.spec.inference.cluster,
        [*results.sequence.values(), *results.comparisons.values()],
    )
    risks = [risk for _, _, one in shown_margins(words) for risk in one.risks.values()]
    return words.say(
        "methods.inference",
        strata=subject.is_conditional,
        cluster=cluster and words.names.column(cluster),
        df=results.inference.df and numbers.count(results.inference.df),
        compared={
            "nested": any(test.df for test in tests),
            "criteria": any(not math.isnan(test.delta_aic) for test in tests),
        },
        separated=any(isinstance(warning, Separated) for warning in results.warnings),
        bounded=any(isinstance(warning, Boundary) for warning in results.warnings),
        standardized=bool(subject.exhibits.margins) and len(subject.effects) > 1,
        delta=any(not math.isnan(risk.mean.lower) for risk in risks),
    )


def _rounding(words: Wording) -> Rich:
    exhibits = words.subject.exhibits
    if not exhibits.rounding:
        return ()
    error = exhibits.diagnostics.fit.area_error
    return words.say(
        "methods.rounding",
        share=numbers.measured(math.ceil(1e5 * exhibits.rounding) / 1e3),
        area=error and numbers.measured(math.ceil(1e5 * error) / 1e5),
    )


def _checks(words: Wording) -> Rich:
    subject, found = words.subject, words.subject.diagnostics
    grouped = found.fit.hosmer_lemeshow
    return words.say(
        "methods.checks",
        cells=not math.isnan(found.fit.deviance.p),
        groups=0 if math.isnan(grouped.p) or not found.fit.judged_by else len(grouped.groups),
        linearity=any(not math.isnan(test.p) for test in found.linearity.values()),
        brant=bool(found.proportional_odds and found.proportional_odds.df),
        variance=bool(found.variance),
        collinearity=bool(found.collinearity),
        influence="influence" not in found.omitted and bool(found.influence),
        refits=found.deletions.worst and len(found.deletions.without),
        every=len(found.deletions.without) == found.fit.cells,
        informative=refitted_all_informative(words),
        unit=words.cell_noun,
        roc="roc" not in found.omitted and bool(subject.exhibits.diagnostics.fit.roc),
        bootstrap=found.validation and numbers.count(found.validation.bootstrap),
        seed=subject.spec.seed,
        subsets=len(subject.results.sensitivity),
    )
