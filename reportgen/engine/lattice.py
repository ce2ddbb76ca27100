"""Numbers as whole multiples of a step, so that equal sums of them are equal exactly."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from reportgen.arrays import Array

MOST_STEPS = 10**6
FINE_STEPS = 2.0**40
EXACT_BELOW = 2.0**52


@dataclass(frozen=True)
class Lattice:
    multiples: Array
    step: float
    slack: float  # In steps: how far rounding can part two sums that are equal.


def on_lattice(values: Array, noise: float, terms: float) -> Lattice:
    """Of values from zero up, each good to `noise`, of which so many `terms` will be summed."""
    top = float(values.max(initial=0)) or 1.0
    shares, steps = values / top, 1
    while (misses := np.abs(shares * steps - np.round(shares * steps)) > steps * noise / top).any():
        finer = Fraction(shares[misses.argmax()] * steps).limit_denominator(MOST_STEPS // steps).denominator
        if finer == 1:  # As for logarithms, which have no common step.
            fine = min(FINE_STEPS, EXACT_BELOW / terms)
            return Lattice(np.round(shares * fine), top / fine, terms * (1 + noise / top * fine))
        steps *= finer
    return Lattice(np.round(shares * steps), top / steps, 0.0)
