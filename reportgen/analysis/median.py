"""Where does the probability cross one half?"""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.inference import Interval
from reportgen.analysis.models import Model


@dataclass(frozen=True)
class MedianEffective(Interval):
    predictor: str  # On whose scale it is: log(dose) is not turned back into a dose.
    slope: float  # Of the probability there, for one unit.
    extrapolated: bool


def median_effective(model: Model) -> MedianEffective | None:
    """Of a model that is a straight line in one number (Agresti 2007, section 4.1.1); delta method."""
    formula, fit = model.formula, model.fit
    parts = [part for column in formula.columns for part in column.parts]
    is_line = formula.terms.intercept and len(parts) == 1 and parts[0][1] is None and not formula.offset
    if not is_line or model.sample.outcome.kind != "binary" or fit.separation or fit.aliased.any():
        return None
    (name, _), (intercept, slope) = parts[0], fit.finite_coefficients.tolist()
    least, greatest = model.sample.span(lambda cells: cells.columns[name].values)
    if abs(slope) * (greatest - least) < 1e-9:  # A level line never crosses.
        return None
    middle = formula.family.linear_of(np.array([0.5]))
    level = float(middle[0] - intercept) / slope
    interval = model.around(level, -np.array([1, level]) / slope)
    steepness = slope * float(formula.family.mean(middle)[2][0])
    rounding = 1e-9 * (greatest - least)  # The line may cross exactly at an end of the range.
    is_outside = not least - rounding <= level <= greatest + rounding
    return MedianEffective(level, interval.lower, interval.upper, name, steepness, is_outside)
