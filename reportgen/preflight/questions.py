"""The faults in what a spec asks of its models."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product

from reportgen.analysis.assessment import assess
from reportgen.analysis.cautions import sample_size
from reportgen.analysis.conditioning import condition_on
from reportgen.analysis.diagnostics import partition_breaks
from reportgen.analysis.fitting import Fitted
from reportgen.analysis.goodness import not_assessed
from reportgen.analysis.linearity import check_partitions
from reportgen.analysis.omissions import find_omissions, refuse_impossible
from reportgen.analysis.questions import answer_questions
from reportgen.analysis.variables import variables_of
from reportgen.data.columns import spelled_as_in_models
from reportgen.data.sample import Sample
from reportgen.data.scenario import Scenario
from reportgen.data.source import Source
from reportgen.errors import Problem, Problems
from reportgen.preflight.unfitted import NeedsFit
from reportgen.reproduce.provenance import record_provenance
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


def certain_faults(
    spec: Spec, document: Document, source: Source, studies: Iterable[Fitted]
) -> list[Problem]:
    """Those that a run would find whichever of these studies its fits gave."""
    others = iter(studies)
    first = next(others)
    faults = _faults(spec, document, source, first)
    while faults and (other := next(others, None)):
        faults = list(filter(set(_faults(spec, document, source, other)).__contains__, faults))
    if first.is_chosen and not faults:
        return _impossible_values(spec, document, first.models[first.final].sample)
    return faults


def _faults(spec: Spec, document: Document, source: Source, study: Fitted) -> list[Problem]:
    problems, sample = Problems(), study.models[study.final].sample
    with problems.at(document.place("models")):
        # An exact test asks no model, so would run to its end.
        answer_questions(
            spec.model_copy(update={"exact": {}}),
            document,
            study,
            record_provenance(spec, None, None),
            source,
        )
    for name, test in spec.exact.items():
        with problems.at(document.place("exact", name)):
            condition_on(sample, test.term, sample.given[name])
    if spec.diagnostics.model_fields_set:
        _check_diagnostics(spec, document, study, problems)
    return problems.found


def _check_diagnostics(spec: Spec, document: Document, study: Fitted, problems: Problems) -> None:
    model = study.models[study.final]
    variables = variables_of(model)
    numbers = [name for name in variables.names if not model.sample.variables[name].levels]
    with problems.at(document.place("diagnostics", "fit", "by")):
        assess(model, spec.diagnostics)
    with problems.at(document.place("diagnostics")):
        goodness = not_assessed(model.sample.counts.rows_used)
        omitted = find_omissions(spec, model, goodness, sample_size(model), numbers)
        refuse_impossible(spec, document, omitted, study.is_chosen)
    with problems.at(document.place("diagnostics", "fit", "partition")):
        for name, breaks in partition_breaks(spec, variables, numbers).items():
            with suppress(NeedsFit):
                check_partitions({name: breaks}, True, variables)


def _impossible_values(spec: Spec, document: Document, sample: Sample) -> list[Problem]:
    """A value that no subject could have is a slip, even if the final model may do without its column."""

    def check(*subjects: Mapping[str, str]) -> None:
        for given, name in product(subjects, sample.predictors):
            scenario = Scenario(spec, sample, spelled_as_in_models(spec, sample.variables, given))
            if not scenario.lacking([name]):
                scenario.value(name)

    problems = Problems()
    problems.each(spec.predictions, check, document.within("predictions"))
    problems.each(spec.contrasts, lambda both: check(both.start, both.end), document.within("contrasts"))
    return problems.found
