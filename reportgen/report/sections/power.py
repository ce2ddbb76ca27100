"""The power calculations of a study that has data."""

from reportgen.report.figures import Gallery
from reportgen.report.names import quoted
from reportgen.report.plans import Plans, Simulated
from reportgen.report.sections import Section
from reportgen.report.wording import Wording


def power(words: Wording, _: Gallery) -> Section:
    if words.subject.results.power:
        yield from plans_of(words).in_full()


def plans_of(words: Wording) -> Plans:
    subject = words.subject
    simulated = {name: _simulated(words, name) for name in subject.exhibits.simulated}
    return Plans(words, subject.spec, subject.results.power, subject.exhibits.power_curves, simulated)


def _simulated(words: Wording, plan: str) -> Simulated:
    subject, names = words.subject, words.names
    column, model = subject.exhibits.simulated[plan], subject.spec.power[plan].model or subject.results.final
    terms, described = words.terms_by_name(model), quoted(column.name)
    (name, part), *others = column.parts
    if not others and not callable(part):
        reference = subject.exhibits.variables[name].reference
        described = words.text(
            "estimates.contrast",
            label=names.variable(name),
            per=names.increment(name, 1) if part is None else None,
            pair=() if part is None else (names.in_prose(name, part), names.in_prose(name, reference)),
            setting="",
        )
    rest = [used for term in terms.values() for used in term if used not in terms[column.term]]
    return Simulated(
        described,
        list(dict.fromkeys(map(names.variable, rest))),
        subject.results.models[model].method == "firth",
    )
