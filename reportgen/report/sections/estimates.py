"""Ratios, coefficients and tests, for the final model and those under report.show."""

from reportgen.analysis.estimates import TestedModel
from reportgen.report.coefficients import coefficient_table, equation, test_table
from reportgen.report.document import Heading
from reportgen.report.figures import Gallery
from reportgen.report.names import quoted
from reportgen.report.ratios import crude_table, ratio_table
from reportgen.report.sections import Section
from reportgen.report.wording import Wording


def estimates(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    for name in subject.exhibits.effects:
        model, reported = subject.results.models[name], name == subject.results.final
        assert isinstance(model, TestedModel)
        if len(subject.exhibits.effects) > 1:
            yield Heading(words.say("estimates.model", model=quoted(name), reported=reported), 2)
        caption = words.say("estimates.ratios", model=quoted(name), link=words.measure_of(name).words)
        yield ratio_table(words, name, caption=caption)
        yield crude_table(words) if reported else None
        yield coefficient_table(words, name, model)
        yield equation(words, name, model)
        yield test_table(words, name, model)
