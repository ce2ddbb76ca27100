"""How a family's rows become a function to maximise."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from reportgen.arrays import Array
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.family import Family
from reportgen.engine.objective import Likelihood

Response = TypeVar("Response", bound=Family, covariant=True)


@dataclass(frozen=True)
class Method(Generic[Response]):
    """Ordinary maximum likelihood. Each other method overrides what it does differently."""

    family: Response
    name: ClassVar[str] = "ml"
    # A penalty keeps every estimate finite, but its height does not compare between models.
    is_penalized: ClassVar[bool] = False
    # Whether rows count only against the others of their set.
    is_conditional: ClassVar[bool] = False

    def arranged(self, rows: Rows) -> Rows:
        """The design as the likelihood sees it."""
        return rows

    def likelihood(self, rows: Rows, reach: Array) -> Likelihood:
        """Of rows that are arranged."""
        return Likelihood(rows, self.family, reach)

    def anchored(self, block: Block, direction: Array) -> Block:
        """Each row less the point that it must stay clear of along a separating direction: here, zero."""
        return block


AnyMethod = Method[Family]
