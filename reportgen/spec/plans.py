"""The keys of a power calculation."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from reportgen.errors import Mistake, listing
from reportgen.spec import fields
from reportgen.spec.fields import between, whole_number
from reportgen.spec.section import Section

MAX_SIZE = 10**9
MAX_RUNS = 100_000

Share = Annotated[float, between(0, 1)]

# The keys that each method needs, and those that it may also have.
_KEYS = {
    "two-proportions": (["p1", "p2"], []),
    "logistic": (["baseline", "odds_ratio"], ["r"]),
    "simulation": (["term", "odds_ratio"], ["model", "runs"]),
}
_SHARED = {"method", "power", "n", "alpha", "sided"}


class PowerSpec(Section):
    """The defaults of the keys that a method needs are never read."""

    method: Literal["two-proportions", "logistic", "simulation"]
    power: Share | None = None
    n: Annotated[int, whole_number(2, MAX_SIZE)] | None = None
    alpha: Annotated[float, between(1e-100, 0.5)] = 0.05
    sided: Annotated[int, whole_number(1, 2)] = 2
    p1: Share = 0.5
    p2: Share = 0.5
    baseline: Share = 0.5
    odds_ratio: Annotated[float, between(1e-6, 1e6)] = 1.0
    r: Annotated[float, between(-1, 1)] = 0.0
    model: fields.ModelName | None = None
    term: fields.Text = ""
    runs: Annotated[int, whole_number(100, MAX_RUNS)] = 1000

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        (needed, optional), given = _KEYS[self.method], self.model_fields_set
        if strays := sorted(given - _SHARED - {*needed, *optional}):
            own = listing([*needed, *optional])
            raise Mistake(f'the method {self.method} takes no "{strays[0]}". Its own keys are {own}.')
        if lacking := [key for key in needed if key not in given]:
            raise Mistake(f"the method {self.method} also needs {listing(lacking)}.")
        if (self.power is None) == (self.n is None):
            raise Mistake('give either "power", to find the sample size, or "n", to find the power.')
        if self.power is not None and self.power <= self.alpha:
            raise Mistake(
                f"a power of {self.power:g} is not above alpha, {self.alpha:g}, which a test has with no "
                "effect at all. A usual power is 0.8 or 0.9."
            )
        if "p1" in given and self.p1 == self.p2:
            raise Mistake("p1 and p2 are equal, so there is no difference to detect. Give two proportions.")
        if "odds_ratio" in given and self.odds_ratio == 1:
            raise Mistake("an odds ratio of 1 is no effect to detect. Give the smallest that would matter.")
        return self
