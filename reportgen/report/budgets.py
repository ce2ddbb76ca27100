"""What the summary may show, from the most to the least."""

from dataclasses import dataclass

from reportgen.report.findings import Length


@dataclass(frozen=True)
class Budget:
    """How much the summary may show. Type never shrinks; the content gives way instead."""

    ratios: int
    models: int
    exposures: int = 2
    figures: bool = True
    length: Length = "full"


BUDGETS = (
    Budget(16, 8, exposures=3),
    Budget(13, 6),
    Budget(10, 5),
    Budget(7, 4),
    Budget(7, 4, length="short"),
    Budget(7, 3, exposures=1, length="short"),
    Budget(4, 2, exposures=1, length="short"),
    Budget(4, 1, exposures=1, length="short"),
    Budget(10, 5, figures=False, length="short"),
    Budget(5, 3, exposures=1, figures=False, length="short"),
    Budget(2, 1, exposures=1, figures=False, length="short"),
    Budget(3, 1, exposures=1, figures=False, length="headline"),
)
