"""What a change in the linear predictor means under each link, or in each family."""

from dataclasses import dataclass

from reportgen.analysis.inference import Interval


@dataclass(frozen=True)
class Scale:
    name: str
    is_ratio: bool

    def of(self, change: Interval) -> Interval:
        return change.exponentiated() if self.is_ratio else change


SCALES = {
    "logit": Scale("odds ratio", True),
    "log": Scale("risk ratio", True),
    "cloglog": Scale("rate ratio", True),  # Of the rates -log(1 - p): a ratio of hazards.
    "identity": Scale("difference", False),
    "probit": Scale("difference", False),
    "multinomial": Scale("odds ratio", True),
    "ordinal": Scale("odds ratio", True),
    "poisson": Scale("rate ratio", True),
    "rate": Scale("rate ratio", True),
    "linear": Scale("difference", False),
    "linear_probability": Scale("difference", False),
}
