"""An author's Markdown as document blocks. HTML stays text, and nothing is fetched."""

from typing import TYPE_CHECKING

from reportgen.report.document import Block, Heading, Paragraph, Rich, Span, plain

if TYPE_CHECKING:
    from markdown_it.token import Token

_STYLES = {"strong": "b", "em": "i"}


def markdown_blocks(text: str) -> list[Block]:
    if not text:
        return []
    from markdown_it import MarkdownIt  # Most specs have no introduction.

    # Links and images stay as they were typed: a printed page cannot follow them.
    parser = MarkdownIt("zero").enable(
        ["heading", "list", "emphasis", "backticks", "escape", "entity", "newline"]
    )
    blocks: list[Block] = []
    marker, heading, depth = "", False, 0
    for token in parser.parse(text):
        if token.type == "list_item_open":
            marker, depth = f"{token.info}. " if token.info else "• ", depth + 1
        elif token.type == "list_item_close":
            depth -= 1
        elif token.type == "inline":
            spans = plain(marker) + _spans(token)
            blocks.append(Heading(spans, 2) if heading else Paragraph(spans, "item" if depth else "body"))
            marker = ""
        heading = token.type == "heading_open"
    return blocks


def _spans(inline: "Token") -> Rich:
    spans, styles = [], list[str]()
    for token in inline.children or ():
        if token.nesting:
            styles = [*styles, _STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
        elif token.type == "code_inline":
            spans.append(Span(token.content, (*styles, "code")))
        else:
            spans.append(Span(" " if token.type.endswith("break") else token.content, tuple(styles)))
    return tuple(spans)
