"""The ways in which a fit can fail."""

from reportgen.errors import Mistake


class ConvergenceError(Mistake):
    def __init__(self) -> None:
        super().__init__(
            "the fit did not converge, so nothing is reported. The data are all but separated, or a "
            "predictor spans too many orders of magnitude: drop a term, merge rare levels or take logarithms."
        )


class InfeasibleError(Mistake):
    def __init__(self) -> None:
        super().__init__(
            "with this link, no coefficients keep every probability between 0 and 1. "
            "Give the model an intercept, check its offset, or use the logit link."
        )
