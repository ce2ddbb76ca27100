"""The checks of the reported model, one line each."""

import math
from collections.abc import Mapping
from dataclasses import replace

from reportgen.analysis.cautions import (
    Boundary,
    FewClusters,
    FewEvents,
    FiniteByPenalty,
    Overdispersion,
    Separated,
    UnequalVariance,
)
from reportgen.analysis.collinearity import HIGH_INFLATION
from reportgen.analysis.dispersion import FEWEST_DF, MATERIAL_DISPERSION, SIGNIFICANCE
from reportgen.analysis.linearity import Bend
from reportgen.report import numbers
from reportgen.report.deletions import influence_reading
from reportgen.report.document import Rich, Table, joined, styled
from reportgen.report.doubts import bent_by_next_model
from reportgen.report.omissions import obstacle, reason_in_words
from reportgen.report.separation import separation_check
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

_VERDICTS = ("not assessed", "ok", "small", "failed")


def checks_table(words: Wording, brief: bool = False) -> Table:
    """A check that could not apply to such a model has no line; one that lacks the data is not assessed."""
    subject, found = words.subject, words.subject.diagnostics
    strained = any(map(subject.has, (FewClusters, FewEvents)))
    separated = subject.has(Separated) or subject.has(FiniteByPenalty)
    lines = [_overall(words)]
    if found.proportional_odds:
        lines.append(("proportional_odds", found.proportional_odds.verdict, proportional_odds_reading(words)))
    if found.omitted.get("linearity") != "no_line" or found.partition:
        lines.append(("linearity", _worst(_shape_tests(words)), linearity_reading(words)))
    lines.append(
        ("sample_size", "failed" if strained else "" if separated else "ok", sample_size_reading(words))
    )
    if subject.has(Boundary):
        lines.append(("boundary", "failed", words.say("checks.boundary")))
    lines += [
        ("separation", "failed", separation_check(words, one))
        for one in subject.cautions()
        if isinstance(one, Separated)
    ]
    if any(inflation.is_high for inflation in found.collinearity.values()):
        lines.append(("collinearity", "failed", collinearity_reading(words)))
    if subject.results.leading:
        lines.append(("influence_check", found.deletions.verdict, influence_reading(words)))
    if reading := skill_reading(words):
        lines.append(("prediction", "", reading))

    passed, failed = styled(words.word("passed"), "good"), styled(words.word("failed"), "bad")
    rows = [
        row(
            {"ok": passed, "small": passed, "failed": failed}.get(verdict, ()),
            styled(words.word(key), "b"),
            reading,
        )
        for key, verdict, reading in lines
        if not brief or verdict == "failed" or key == lines[0][0]
    ]
    columns = [words.column("", "label"), words.column("", "label"), words.column("", "text")]
    return replace(table("checks", columns, rows), ruled=False)


def _overall(words: Wording) -> tuple[str, str, Rich]:
    """The test of fit or, where there is none, of the variance that the intervals rest on."""
    subject, found = words.subject, words.subject.diagnostics
    if subject.has(Overdispersion):
        return "fit", "failed", dispersion_reading(words)
    if found.variance:
        allowed = found.variance.verdict == "failed" and not subject.has(UnequalVariance)
        return "variance_check", "" if allowed else found.variance.verdict, variance_reading(words)
    if not found.fit.judged_by and found.dispersion and not math.isnan(found.dispersion.p):
        usual = 1 / MATERIAL_DISPERSION**2 < found.dispersion.estimate <= MATERIAL_DISPERSION
        return "dispersion", "ok" if usual else "", dispersion_reading(words)
    return "fit", found.fit.verdict, joined(fit_reading(words), _dispersion_hint(words))


def _dispersion_hint(words: Wording) -> Rich:
    """Cells too sparse for a test still show a dispersion, here two of its rough standard errors above 1."""
    found = words.subject.diagnostics
    if found.fit.judged_by or not (dispersion := found.dispersion):
        return ()
    if dispersion.estimate > MATERIAL_DISPERSION and dispersion.estimate > 1 + math.sqrt(8 / dispersion.df):
        return words.say(
            "checks.dispersion_hint",
            estimate=numbers.significant(dispersion.estimate),
            df=dispersion.df,
            few_df=dispersion.df < FEWEST_DF,
        )
    return ()


def unmade_checks(words: Wording) -> dict[str, str]:
    """Those of the section on fit, each with the reason."""
    omitted = words.subject.diagnostics.omitted
    # Single outcomes have no dispersion, so no reader would look for it.
    names = [
        name for name in ("dispersion", "collinearity") if omitted.get(name) not in (None, "single_subjects")
    ]
    if _worst(_shape_tests(words)) == "not assessed":
        names.insert(0, "linearity")
    reasons = {name: obstacle(words, name) for name in names}
    if reasons.get("dispersion") == "separation":  # Which hinders it only if it leaves no df.
        reasons["dispersion"] = "no_df"
    return {name: reason_in_words(words, reason) for name, reason in reasons.items()}


def unmade_reading(words: Wording, unmade: Mapping[str, str]) -> Rich:
    by_reason = {why: [name for name in unmade if unmade[name] == why] for why in unmade.values()}
    return words.say("checks.unmade", reasons=by_reason)


def fit_reading(words: Wording, prose: bool = False) -> Rich:
    subject, fit = words.subject, words.subject.diagnostics.fit
    if subject.has(Overdispersion):
        return dispersion_reading(words)
    test = getattr(fit, fit.judged_by or "deviance")
    return words.say(
        "checks.fit",
        prose=prose,
        verdict=fit.verdict,
        test=fit.judged_by,
        statistic=numbers.fixed(test.statistic, 1),
        # Another deviance stands in the analysis of deviance: that of the rows as entered.
        cells=test.df != subject.results.models[words.model].df_residual and numbers.count(fit.cells),
        df=numbers.count(test.df),
        p=None if math.isnan(test.p) else words.p_is(test.p),
    )


def dispersion_reading(words: Wording) -> Rich:
    if not (found := words.subject.diagnostics.dispersion):
        return ()
    offset = words.subject.spec.models[words.model].offset
    pearson = words.subject.diagnostics.fit.pearson
    is_sparse = math.isnan(pearson.p)
    p = found.score_p if found.excessive and math.isnan(found.p) else found.p
    return words.say(
        "checks.dispersion",
        estimate=numbers.significant(found.estimate),
        df=numbers.count(found.df),
        few_df=found.df < FEWEST_DF,
        # Valid for counts of mean 1, but beside a table that withholds Pearson's p it would look like that.
        p=None if math.isnan(p) or (is_sparse and not math.isnan(found.p)) else words.p_is(p),
        untested=math.isnan(p),
        excessive=found.excessive,
        separated=words.subject.has(Separated),
        pearson_df=pearson.df and numbers.count(pearson.df),
        bare_offset=words.subject.exhibits.exposure and offset and offset.is_name and offset.text,
    )


def variance_reading(words: Wording, prose: bool = False) -> Rich:
    if not (found := words.subject.diagnostics.variance):
        return ()
    return words.say(
        "checks.variance",
        prose=prose,
        verdict=found.verdict,
        statistic=numbers.fixed(found.statistic, 1),
        df=found.df,
        p=words.p_is(found.p),
        ratio=numbers.significant(found.error_ratio, 2),
    )


def proportional_odds_reading(words: Wording, prose: bool = False) -> Rich:
    if not (found := words.subject.diagnostics.proportional_odds):
        return ()
    terms = words.terms_by_name(words.model)
    unequal = sorted((test.p, name) for name, test in found.terms.items() if test.p < SIGNIFICANCE)
    return words.say(
        "checks.proportional_odds",
        prose=prose,
        verdict=found.verdict,
        statistic=words.text(
            "models.statistic_named",
            f=bool(found.df_denominator),
            statistic=numbers.fixed(found.statistic, 1),
        ),
        df=found.df,
        p=None if math.isnan(found.p) else words.p_is(found.p),
        labels=[words.names.term(terms[name]) for _, name in unequal if len(terms) > 1],
        unbounded=bool(found.unbounded),
        has_rival=any(model.family == "multinomial" for model in words.subject.results.models.values()),
    )


def linearity_reading(words: Wording, prose: bool = False) -> Rich:
    found = _shape_tests(words)
    if (verdict := _worst(found)) == "not assessed":
        return words.say("checks.not_assessed", why=reason_in_words(words, obstacle(words, "linearity")))
    bends = {name: bend for name, bend in found.items() if bend.verdict == verdict}
    if verdict == "failed":  # The headline names those that fail either test.
        diagnostics = words.subject.diagnostics
        bends = {
            name: bend for name, bend in diagnostics.partition.items() if bend.verdict == verdict
        } | bends
    return words.say(
        "checks.linearity",
        prose=prose,
        verdict=verdict,
        labels=list(map(words.names.variable, bends)),
        ps=[words.p_is(bend.p) for bend in bends.values()],
        p=words.p_is(min(bend.p for bend in bends.values())),
        is_near=min(bend.p for bend in bends.values()) < SIGNIFICANCE,
        banded=found is words.subject.diagnostics.partition,
        extended=bends == bent_by_next_model(words),
    )


def sample_size_reading(words: Wording) -> Rich:
    subject, size = words.subject, words.subject.diagnostics.sample_size
    sets = subject.results.models[subject.results.final].informative
    # So that 9.96 never reads as 10.
    each = numbers.fixed(
        min(size.per_slope, 9.9) if size.per_slope < 10 else size.per_slope, int(size.per_slope < 100)
    )
    return words.say(
        "checks.sample_size",
        basis=words.text(
            "checks.one_each" if sets and sets.has_one_event_each else "checks.sample_basis",
            size=numbers.count(size.rarer_outcome),
            is_event=size.rarer_outcome == subject.results.sample.events,
        ),
        slopes=size.slopes,
        each=each,
        few=subject.has(FewEvents),
        separated=subject.has(Separated) or subject.has(FiniteByPenalty),
        boundary=subject.has(Boundary),
        clusters=words.inference.clusters and numbers.count(words.inference.clusters),
        few_clusters=next((one.clusters for one in subject.cautions() if isinstance(one, FewClusters)), None),
    )


def collinearity_reading(words: Wording) -> Rich:
    found, terms = words.subject.diagnostics.collinearity, words.terms_by_name(words.subject.results.final)
    plain = {name: inflation for name, inflation in found.items() if not inflation.structural}
    if not plain:
        return ()
    return words.say(
        "checks.collinearity",
        labels=[words.names.term(terms[name]) for name, inflation in plain.items() if inflation.is_high],
        widening=numbers.fixed(max(inflation.widening for inflation in plain.values()), 1),
        structural=any(one.structural and one.widening**2 > HIGH_INFLATION for one in found.values()),
    )


def skill_reading(words: Wording) -> Rich:
    found = words.subject.diagnostics
    roc, validation = found.roc, found.validation
    if explained := found.explained:
        return words.say(
            "checks.explained",
            share=numbers.percent(round(explained.share, 9)),
            adjusted=numbers.percent(explained.adjusted),
            spread=numbers.significant(explained.residual_sd),
            corrected=validation and validation.explained and numbers.percent(validation.explained.corrected),
        )
    if "roc" in found.omitted or math.isnan(roc.auc):
        return ()
    limits = [] if math.isnan(roc.lower) else [numbers.fixed(limit, 2) for limit in (roc.lower, roc.upper)]
    corrected = validation and validation.auc and _area(validation.auc.corrected)
    return words.say("checks.auc", area=_area(roc.auc), limits=limits, corrected=corrected)


def _area(area: float) -> str:
    return numbers.fixed(area, 3 if 0.995 <= area < 1 else 2)


def _shape_tests(words: Wording) -> Mapping[str, Bend]:
    """Those against splines, unless those against bands or the next model have more to say."""
    found = words.subject.diagnostics
    kinds: list[Mapping[str, Bend]] = [found.linearity, found.partition, bent_by_next_model(words)]
    return max(kinds, key=lambda tests: _VERDICTS.index(_worst(tests)))


def _worst(tests: Mapping[str, Bend]) -> str:
    return max((test.verdict for test in tests.values()), key=_VERDICTS.index, default="not assessed")
