"""What the solver needs to know of a response distribution."""

from typing import Protocol

from reportgen.arrays import Array, Mask


class Family(Protocol):
    @property
    def is_canonical(self) -> bool:
        """Whether the curvature is also the expected information."""

    @property
    def is_bounded(self) -> bool:
        """Whether some finite linear predictors are impossible."""

    def derivatives(
        self, linear: Array, response: Array, curvature: bool
    ) -> tuple[float, Array, Array | None]:
        """The rows' summed log-likelihood, and each row's score and (if asked for) curvature."""

    def information(self, linear: Array, response: Array) -> Array:
        """Each row's expected curvature."""

    def escape(self, response: Array) -> Array:
        """Where each row's likelihood is highest: +1 or -1 for an infinite linear predictor, else 0."""

    def walls(self, response: Array, margin: float) -> tuple[Array, Array]:
        """Each row's least and greatest linear predictor, `margin` inside any where its likelihood is 0."""

    def touches(self, linear: Array) -> Mask:
        """Which linear predictors are at a bound."""

    def snapped(self, linear: Array) -> Array:
        """With those that only rounding keeps from a bound put on it."""

    def softened(self, response: Array) -> Array:
        """The response drawn slightly towards its mean, so that no fit to it can be infinite."""
