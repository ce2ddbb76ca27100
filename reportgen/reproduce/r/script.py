"""A whole script: its header, the functions that it needs, and its steps."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from reportgen.analysis.fitting import Fitted
from reportgen.data.sample import Sample
from reportgen.data.source import Source
from reportgen.language.placeholders import AuthorText
from reportgen.reproduce.r import code, inference, library, questions
from reportgen.reproduce.r.caveats import study_notes
from reportgen.reproduce.r.fitters import Fitter, fitter_class
from reportgen.reproduce.r.notes import Notes
from reportgen.reproduce.r.sample import Prepared, prepare
from reportgen.spec.document import Document
from reportgen.spec.schema import Planning, Spec

# The lists that a script fills and prints, with their headings.
_HEADINGS = {
    "comparisons": "Comparisons",
    "coefficients": "Coefficients",
    "tests": "Tests of terms",
    "sensitivity": "Sensitivity analyses",
    "predictions": "Predictions",
    "exact": "Exact tests",
    "plans": "Sample size and power",
}


@dataclass
class _Script:
    notes: Notes
    sections: list[list[str]] = field(default_factory=list)

    @contextmanager
    def part(self, description: str) -> Iterator[None]:
        """What R cannot do is named in the header."""
        try:
            yield
        except code.Unsupported as reason:
            self.notes.left_out.append(f"{description}: {reason}.")

    def add_list(self, name: str, steps: Sequence[str]) -> None:
        if steps:
            self.sections.append([f"{name} <- list()", *steps, f'print_as("{_HEADINGS[name]}", {name})'])

    def text(self, title: AuthorText, settings: Sequence[str] = (), classes: Collection[str] = ()) -> str:
        body = ["\n".join(section) for section in self.sections]
        helpers = library.helpers("\n".join(body), classes)
        parts = ["\n".join(settings), *_titled("Functions", helpers), *_titled("The study", body)]
        header = self.notes.header(title, library.packages("\n".join(parts)))
        return "\n\n".join([header, *map(code.wrapped, filter(None, parts))]) + "\n"


def _titled(title: str, parts: Sequence[str]) -> list[str]:
    """The dashes make a section that RStudio can fold."""
    return [f"# {title} ----", *parts] if parts else []


def plan_script(spec: Planning) -> str:
    script = _Script(Notes())
    _add_plans(script, spec)
    return script.text(spec.title)


def study_script(spec: Spec, document: Document, source: Source, fitted: Fitted) -> str:
    script, final = _Script(study_notes(spec, fitted)), fitted.models[fitted.final]
    try:
        data = prepare(spec, document, source, final.sample, final.inference.errors)
    except code.Unsupported as reason:
        message = f"This study cannot be read into R as reportgen read it: {reason}."
        stopping = _Script(Notes(left_out=[f"Everything. {message}"]), [[f"stop({code.string(message)})"]])
        return stopping.text(spec.title)
    script.notes.differs += [f'The column "{name}" is called {own}.' for name, own in data.renamed.items()]
    fitters = _fitters(script, spec, fitted, data)
    needs_long = spec.exact or any(fitter.rows.steps for fitter in fitters.values())
    script.sections.append([*data.steps, *(data.single.steps if needs_long else ())])
    _add_models(script, fitters)
    with_errors = _add_errors(script, fitters)
    _add_comparisons(script, spec, fitters)
    _add_estimates(script, fitters, with_errors, {fitted.final, *spec.report.show})
    if fitted.final in fitters:
        _add_questions(script, spec, fitters[fitted.final])
    _add_exact_tests(script, spec, final.sample, data)
    _add_plans(script, spec)

    classes = {fitter.R_CLASS for fitter in fitters.values()}
    settings = [
        f"data_file <- {code.string((document.folder / source.name).as_posix())}",
        f"level <- {code.literal(final.inference.level)}",
        'options(na.action = "na.fail", contrasts = c("contr.treatment", "contr.treatment"))',
    ]
    if any("%b" in step or "%p" in step for step in data.steps):
        settings.append('invisible(Sys.setlocale("LC_TIME", "C"))  # The dates are in English.')
    return script.text(spec.title, [*settings, *["library(survival)"] * bool(spec.strata)], classes)


def _fitters(script: _Script, spec: Spec, fitted: Fitted, data: Prepared) -> dict[str, Fitter]:
    cluster = spec.inference.cluster and data.columns[spec.inference.cluster].code
    fitters = {}
    for name, model in fitted.models.items():
        fitter = fitter_class(model)(name, model, spec.models[name].terms, data, cluster)
        if fitter.unfittable:
            script.notes.left_out.append(f'The model "{name}", and all that uses it: {fitter.unfittable}.')
        else:
            fitters[name] = fitter
            script.notes.differs += fitter.caveats
            if not fitter.is_plain and model.fit.finite.basis.rotated:
                script.notes.differs.append(
                    f'The columns of "{name}" are nearly collinear, as a calendar year and its square are. R '
                    "may lose digits of its errors, and print NA for a limit that it cannot reach."
                )
    return fitters


def _add_models(script: _Script, fitters: Mapping[str, Fitter]) -> None:
    ranks = code.vector(fitter.model.fit.rank for fitter in fitters.values())
    steps = [
        "models <- list()",
        *(f"{fitter.fit} <- {fitter.call()}" for fitter in fitters.values()),
        "fits <- t(sapply(models, FUN = overview))",
        f'stopifnot("the report has other parameters" = fits[, "parameters"] == {ranks})',
        'print_as("Models", fits)',
    ]
    script.sections += [steps] if fitters else []


def _add_errors(script: _Script, fitters: Mapping[str, Fitter]) -> Collection[str]:
    """Returns the models whose errors R can give."""
    found = {}
    for name, fitter in fitters.items():
        with script.part(f'The standard errors, intervals and tests of "{name}"'):
            found[name] = fitter.error_steps() if fitter.model.fit.rank else {}
    if lists := dict.fromkeys(name for steps in found.values() for name in steps):
        steps = [step for steps in found.values() for step in steps.values()]
        script.sections.append([" <- ".join([*lists, "list()"]), *steps])
    return found.keys()


def _add_comparisons(script: _Script, spec: Spec, fitters: Mapping[str, Fitter]) -> None:
    steps = []
    for first, second in spec.pairs:
        name = f"{first} vs {second}"
        if first not in fitters or second not in fitters:
            continue
        with script.part(f'The comparison "{name}"'):
            test = inference.comparison(fitters[first], fitters[second])
            if not test and inference.have_like_criteria(fitters[first], fitters[second]):
                test = " - ".join(f'fits[{code.string(one)}, c("AIC", "BIC")]' for one in (second, first))
            verdict = test or '"There is no test, and no AIC to compare."'
            steps.append(f"{code.item('comparisons', name)} <- {verdict}")
    script.add_list("comparisons", steps)


def _add_estimates(
    script: _Script, fitters: Mapping[str, Fitter], with_errors: Collection[str], shown: Collection[str]
) -> None:
    tables, tests = [], []
    for name, fitter in fitters.items():
        target = code.item("coefficients", name)
        if not fitter.model.fit.rank:
            continue
        if name not in with_errors:
            tables.append(f"{target} <- cbind(estimate = estimates({fitter.fit}))")
            continue
        if name not in shown:
            tables.append(f"{target} <- {inference.estimate_table(fitter)}")
            continue
        tables += inference.interval_table(fitter, target)
        if fitter.model.formula.terms.terms:
            with script.part(f'The tests of the terms of "{name}"'):
                tests.append(f"{code.item('tests', name)} <- {inference.term_tests(fitter)}")
    script.add_list("coefficients", tables)
    script.add_list("tests", tests)


def _add_questions(script: _Script, spec: Spec, final: Fitter) -> None:
    refits, predictions = [], []
    for name, subset in spec.sensitivity.items():
        with script.part(f'The sensitivity analysis "{name}"'):
            kept = final.model.sample.subsets[name](final.model.sample)
            refits += questions.sensitivity(final, subset.where, kept, code.item("sensitivity", name))
    for name, given in spec.predictions.items():
        with script.part(f'The prediction "{name}"'):
            predictions.append(
                f"{code.item('predictions', name)} <- {questions.prediction(final, spec, given)}"
            )
    script.add_list("sensitivity", refits)
    script.add_list("predictions", predictions)


def _add_exact_tests(script: _Script, spec: Spec, sample: Sample, data: Prepared) -> None:
    steps = []
    for name, asked in spec.exact.items():
        with script.part(f'The exact test "{name}"'):
            test = questions.exact_test(asked, sample.given[name], sample, data)
            steps.append(f"{code.item('exact', name)} <- {test}")
    if steps:
        script.notes.left_out.append("The mid-p values and large-sample figures beside each exact test.")
        script.notes.differs.append("R's exact odds ratios and limits are rougher; one-sided if the test is.")
    script.add_list("exact", steps)


def _add_plans(script: _Script, spec: Planning) -> None:
    steps = []
    for name, asked in spec.power.items():
        with script.part(f'The plan "{name}"'):
            steps.append(f"{code.item('plans', name)} <- {questions.plan(asked)}")
            script.notes.left_out.append("The power curves, and the second opinions on each formula's power.")
    script.add_list("plans", steps)
