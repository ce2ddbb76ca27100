"""What every mapping of keys in a spec has in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # Building validators on first use spares each section its own, at every start.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, arbitrary_types_allowed=True)
