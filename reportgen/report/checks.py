"""The checks of the reported model, one line each."""

import math
from dataclasses import replace

from reportgen.analysis.cautions import FewEvents, Separated
from reportgen.report import numbers
from reportgen.report.document import Rich, Table, styled
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording


def checks_table(words: Wording) -> Table:
    results = words.subject.results
    raised = [
        w for w in results.warnings if isinstance(w, FewEvents | Separated) and w.model == results.final
    ]
    passed, failed = styled(words.word("passed"), "good"), styled(words.word("failed"), "bad")
    fit_status = {"ok": passed, "small": passed, "failed": failed}.get(results.diagnostics.fit.verdict, ())
    size = results.diagnostics.sample_size
    sample_size = words.say(
        "checks.sample_size",
        rarer=numbers.count(size.rarer_outcome),
        slopes=size.slopes,
        each=numbers.fixed(math.floor(10 * size.per_slope) / 10, 1 if size.per_slope < 100 else 0)
        if size.slopes
        else "",
        few=any(isinstance(warning, FewEvents) for warning in raised),
        separated=any(isinstance(warning, Separated) for warning in raised),
    )
    rows = [
        row(fit_status, styled(words.word("fit"), "b"), fit_reading(words)),
        row(failed if raised else passed, styled(words.word("sample_size"), "b"), sample_size),
    ]
    if size.slopes:
        rows.append(row("", styled(words.word("prediction"), "b"), auc_reading(words)))
    columns = [words.column("", "label"), words.column("", "label"), words.column("", "text")]
    return replace(table(columns, rows), ruled=False)


def fit_reading(words: Wording) -> Rich:
    fit = words.subject.results.diagnostics.fit
    test = fit.hosmer_lemeshow if fit.judged_by == "hosmer_lemeshow" else fit.deviance
    return words.say(
        "checks.fit",
        verdict=fit.verdict,
        test=fit.judged_by,
        statistic=numbers.fixed(test.statistic, 1),
        df=numbers.count(test.df),
        p=None if math.isnan(test.p) else words.p_is(test.p),
    )


def auc_reading(words: Wording) -> Rich:
    roc = words.subject.results.diagnostics.roc
    limits = [] if math.isnan(roc.lower) else [numbers.fixed(limit, 2) for limit in (roc.lower, roc.upper)]
    return words.say(
        "checks.auc", area=numbers.fixed(roc.auc, 3 if 0.995 <= roc.auc < 1 else 2), limits=limits
    )
