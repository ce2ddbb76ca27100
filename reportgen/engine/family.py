"""What the solver needs to know of a response distribution."""

from typing import Protocol

from reportgen.arrays import Array


class Family(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def link(self) -> str: ...

    def derivatives(
        self, linear: Array, response: Array, curvature: bool
    ) -> tuple[float, Array, Array | None]:
        """The rows' summed log-likelihood, and each row's score and (if asked for) curvature."""

    def saturated_loglik(self, response: Array) -> float:
        """The log-likelihood of a model that reproduces every row."""

    def escape(self, response: Array) -> Array:
        """Where each row's likelihood is highest: +1 or -1 for an infinite linear predictor, else 0."""

    def softened(self, response: Array) -> Array:
        """The response drawn slightly towards its mean, so that no fit to it can be infinite."""
