"""The sections of the full report. Each yields its blocks, and None for any that does not apply."""

from collections.abc import Iterator

from reportgen.report.document import Block

Section = Iterator[Block | None]
