"""`check`'s findings for a terminal, for a pull request (Markdown) and for a CI server (JUnit XML)."""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from reportgen.errors import Failure
from reportgen.report.document import Rich
from reportgen.reproduce.verdict import Part, Verdict, failures_of
from reportgen.text import printable

LONGEST_MARKDOWN = 60_000  # A comment on GitHub holds 65,536 characters.

Checked = Sequence[tuple[str, Verdict | Failure]]  # Each with the name of its spec.


def as_text(heading: str, parts: Sequence[Part]) -> str:
    return "\n".join(map(printable, [heading, *(f"  {text}" for part in parts for text in _lines(part))]))


def verdict_as_text(spec: str, verdict: Verdict) -> str:
    but = ", but a claim fails" if verdict.agrees and not verdict.passes else ""
    return as_text(f"{spec}: {verdict.comparison} {verdict.stored}{but}", verdict.outline())


def as_markdown(checked: Checked) -> str:
    passed = [spec for spec, found in checked if isinstance(found, Verdict) and found.passes]
    failed = len(checked) - len(passed)
    count = f"{failed or len(passed)} of {len(checked)} {'study' if len(checked) == 1 else 'studies'}"
    sections = [f"## reportgen check: {count} {'failed' if failed else 'passed'}"]
    sections += [part for spec, found in checked if spec not in passed for part in _section(spec, found)]
    if passed:
        sections.append(f"### Passed\n\n{', '.join(map(_code, passed))}")
    text = ""
    for section in sections:
        if len(text) + len(section) > LONGEST_MARKDOWN:
            return f"{text}The rest is in the log.\n"
        text += f"{section}\n\n"
    return text.removesuffix("\n")


def as_junit(checked: Checked) -> str:
    """A suite for each spec, with a case for its stored results and one for each claim."""
    root = ElementTree.Element("testsuites", name="reportgen check")
    for spec, found in checked:
        suite = ElementTree.SubElement(root, "testsuite", name=printable(spec))
        for name, fault, text in _cases(found):
            case = ElementTree.SubElement(suite, "testcase", classname=printable(spec), name=printable(name))
            if fault:
                ElementTree.SubElement(case, fault, message=text.partition("\n")[0]).text = text
    for element in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(total, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _cases(found: Verdict | Failure) -> Iterator[tuple[str, str | None, str]]:
    """Each with its name, its kind of fault and its explanation."""
    if isinstance(found, Failure):
        yield "stored results", "error", "\n".join(map(printable, found.message.splitlines()))
        return
    explained = as_text(f"{found.comparison} {found.stored}", found.explanation())
    yield "stored results", None if found.agrees else "failure", explained
    for claim in found.claims:
        explained = as_text("the results do not support this claim", failures_of([claim]))
        yield f"claim: {claim.written}", None if claim.holds else "failure", explained


def _lines(part: Part) -> Iterator[str]:
    yield part.heading
    for rich in part.lines:
        yield "  " + "".join(f'"{span.text}"' if "quoted" in span.styles else span.text for span in rich)
    widths = [max(map(len, column)) for column in zip(*part.table, strict=True)]
    for name, *values in part.table:
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, values, widths[1:])]).rstrip()


def _section(spec: str, found: Verdict | Failure) -> Iterator[str]:
    if isinstance(found, Failure):
        yield f"### {_code(spec)} could not be checked"
        yield "\n".join(f"- {_code(text)}" for text in found.message.splitlines())
        return
    yield f"### {_code(spec)}"
    yield f"{found.comparison.capitalize()} {_code(found.stored.as_posix())}."
    for part in found.outline():
        yield f"**{part.heading}**" if part.lines or part.table else part.heading
        if part.lines:
            yield "\n".join(f"- {_markdown(rich)}" for rich in part.lines)
        if part.table:
            header, *rows = part.table
            cells = ([_code(cell).replace("|", "\\|") for cell in row] for row in rows)
            yield "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---", *["---:"] * 3], *cells])


def _markdown(rich: Rich) -> str:
    return "".join(_code(span.text) if span.styles else span.text for span in rich)


def _code(text: str) -> str:
    """Only in a code span is nothing a link, a mention or markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if len(fence) > 1 else ""
    return text and f"{fence}{space}{printable(text)}{space}{fence}"
