"""How a model's estimates are printed: as ratios, or as differences."""

import math
from dataclasses import dataclass

from reportgen.analysis.inference import Interval
from reportgen.analysis.scales import SCALES
from reportgen.report import numbers
from reportgen.report.templating import link_words


@dataclass(frozen=True)
class Measure:
    link: str

    @property
    def is_ratio(self) -> bool:
        return SCALES[self.link].is_ratio

    @property
    def words(self) -> dict[str, str]:
        return link_words()[self.link]

    @property
    def factor(self) -> int:
        """Differences of probabilities are printed in percentage points."""
        return 100 if self.link == "identity" else 1

    def shown(self, *changes: float) -> list[str]:
        """Changes in the linear predictor, with digits enough to tell them apart and from no change."""
        if not self.is_ratio:
            return numbers.together(*(self.factor * change for change in changes))
        known = iter(numbers.ratios(*(change for change in changes if not math.isnan(change))))
        return [numbers.UNDEFINED if math.isnan(change) else next(known) for change in changes]

    def interval(self, change: Interval) -> list[str]:
        return self.shown(change.estimate, change.lower, change.upper)


ODDS, RATIO, POINTS, PLAIN = Measure("logit"), Measure("log"), Measure("identity"), Measure("probit")
