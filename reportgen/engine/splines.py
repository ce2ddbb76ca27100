"""Natural cubic splines, written so that a coefficient is the height at one knot above the first."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.lazy import cached


@dataclass(frozen=True)
class Spline:
    """The knots ascend and include both ends. With the same knots, the span is that of R's `ns`."""

    knots: tuple[float, ...]

    @property
    def pieces(self) -> list["SplinePiece"]:
        return [SplinePiece(self.knots, knot) for knot in range(1, len(self.knots))]


@dataclass(frozen=True)
class SplinePiece:
    """The spline that is 1 at one knot and 0 at the others, and straight beyond the ends."""

    knots: tuple[float, ...]
    knot: int

    def __call__(self, values: Array) -> Array:
        # Among so few knots, comparing is quicker than searching.
        left = sum((values >= knot for knot in self.knots[1:]), np.zeros(values.shape, np.int16))
        start, height, slope, bend, twist = self._cubics.take(left, axis=1)
        run = values - start
        return np.asarray(height + run * (slope + np.maximum(run, 0) * (bend + run * twist)))

    @cached
    def _cubics(self) -> Array:
        """Each knot, and the coefficients of the cubic that starts there."""
        knots, heights = np.array(self.knots), np.eye(len(self.knots))[self.knot]
        gaps = np.diff(knots)
        chords = np.diff(heights) / gaps
        # Second derivatives that make the slopes agree at each knot (Green and Silverman 1994, chapter 2).
        band = np.diag(gaps[:-1] + gaps[1:]) / 3 + (np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)) / 6
        bends = np.pad(np.linalg.solve(band, np.diff(chords)), 1) if len(gaps) > 1 else np.zeros(2)
        slopes = np.append(
            chords - gaps * (2 * bends[:-1] + bends[1:]) / 6, chords[-1] + gaps[-1] * bends[-2] / 6
        )
        twists = np.append(np.diff(bends) / gaps, 0)
        return np.array([knots, heights, slopes, bends / 2, twists / 6])
