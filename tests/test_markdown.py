"""Markdown pages, read back with a parser."""

import re

from conftest import ANALYSES
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import reportgen
from reportgen.report.document import (
    Document,
    Figure,
    Figures,
    Heading,
    Paragraph,
    Span,
    TableColumn,
    plain,
    text_of,
)
from reportgen.report.markdown import markdown_blocks
from reportgen.report.tables import row, table
from reportgen.report.writers.markdown import inline, to_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEMPTING = [
    *"\\`*_[]()<>|$~^&#@{}!:;.,-+=%\"' \n\t\xa0a1é", "    ", "1. ", "a) ", "---", "```", "<b>", "&amp;",
    "<!--", "[a](b)", "![a](b)", "<http://a.b>", "http://a.b", "www.a.org", "a@b.org", "{{< x >}}",
    "$x$", "[a]: b",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(TEMPTING), min_size=1, max_size=5).map("".join)
STYLES = st.lists(st.sampled_from(["b", "i", "sub", "code", "muted"]), max_size=2, unique=True).map(tuple)
RICH = st.lists(st.builds(Span, TEXTS, STYLES), min_size=1, max_size=4).map(tuple)
TAGS = {"strong": "b", "em": "i"}


def characters(tokens):
    """Each that can be seen, with its styles. Markup of any other kind is an error."""
    styles, found = [], []
    for token in tokens:
        if token.type in ("text", "code_inline"):
            own = {*styles, "code"} if token.type == "code_inline" else set(styles)
            found += [(one, own) for one in token.content if not one.isspace() and one != "\u2060"]
            continue
        tag = (
            token.content
            if token.type == "html_inline"
            else f"<{'/' * (token.nesting < 0)}{TAGS[token.tag]}>"
        )
        closing, name = re.fullmatch(r"<(/?)(b|i|sub|code)>", tag).groups()
        styles.remove(name) if closing else styles.append(name)
    return found


def parsed(text):
    columns = [TableColumn(text, "text"), TableColumn(text, "number")]
    figure = Figure(lambda: "<svg/>", text, text_of(text))
    blocks = (
        Heading(text),
        Paragraph(text),
        Paragraph(text, "finding"),
        table("t", columns, [row(text, text)], text, text),
    )
    document = Document(text_of(text), text, (*blocks, Figures((figure,))), text, text_of(text))
    return PARSER.parse(to_markdown(document, {"<svg/>": "figures/a.svg"}))


@settings(max_examples=200)
@given(RICH.filter(lambda text: text_of(text).strip()))
def test_no_text_changes_the_structure_of_a_page(text):
    tokens = parsed(text)
    assert [token.type for token in tokens] == [token.type for token in parsed(plain("word"))]
    for children in (token.children for token in tokens if token.children):
        if children[0].type == "image":
            assert (children[0].attrs["src"], children[1].type) == ("figures/a.svg", "hardbreak")
            children = children[2:]
        assert "".join(one for one, _ in characters(children)) == "".join(text_of(text).split())


@settings(max_examples=300)
@given(RICH)
def test_each_character_keeps_its_styles(text):
    expected = [
        (one, set(span.styles) - {"muted"}) for span in text for one in span.text if not one.isspace()
    ]
    assert characters(PARSER.parseInline(inline(text))[0].children) == expected


@settings(max_examples=200)
@given(TEXTS)
def test_nothing_is_left_for_github_or_quarto_to_act_on(text):
    written = inline(plain(text))
    assert not re.search(r"(?<!\\)\$|www\.", written)
    assert not re.search(r"://|@\w|\{\{", PARSER.renderInline(written))


def test_an_introductions_lists_are_lists_again():
    page = to_markdown(Document("Title", (), tuple(markdown_blocks("- *one*\n\n3. two")), ()), {})
    assert "- *one*\n\n3. two" in page


def test_every_figure_that_a_page_shows_is_written_beside_it():
    analysed = reportgen.analyze(ANALYSES / "alligators.yaml")
    for formats, suffix in ((["md"], ".svg"), (["md", "png"], ".png")):
        files = analysed.render(formats)
        html = PARSER.render((files["summary.md"] + files["report.md"]).decode())
        figures = {name for name in files if name.endswith(suffix)}
        assert set(re.findall(r'<img src="(.*?)"', html)) == figures > {f"figures/forest-estimates{suffix}"}
