"""How often would the model's verdict on a subject be right?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.models import Model
from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.passes import total
from reportgen.spec.fields import PREVALENCE

# A probability that equals the cutoff predicts no event, whichever way rounding takes it.
ABOVE = 1 + 1e-9


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    sensitivity: float
    specificity: float
    accuracy: float


@dataclass(frozen=True)
class Classification(Confusion):
    cutoff: float
    base_rate: float  # The accuracy of always predicting the commoner outcome.
    leave_one_out: Confusion | None  # None under separation or on a boundary, where one step is no guide.


def classify(model: Model, written: Sequence[str]) -> dict[str, Classification]:
    """Leaving one subject out takes one Newton step, as in SAS's classification table."""
    fit, family, counts = model.fit, model.formula.family, model.sample.counts
    prevalence, all_events = counts.mean, counts.events or 0
    cutoffs = [prevalence if text == PREVALENCE else float(text) for text in written]
    stepped = not (fit.separation or fit.on_boundary)

    def of_block(block: Block) -> Array:
        linear, (events, trials) = fit.linear_predictor(block), block.response
        judged = [linear, linear]
        if stepped:
            variance, kinds = (
                fit.variances(block.columns),
                [one for one, _ in family.subjects(block.response)],
            )
            reach = variance / np.maximum(1 - family.information(linear, kinds[0]) * variance, 1e-12)
            judged += [linear - family.scores(linear, one) * reach for one in kinds]
        weights = [events, trials - events] * 2
        limits = family.linear_of(np.minimum(ABOVE * np.array(cutoffs), 1 - 1e-16))
        return np.array(
            [
                [weight @ (values > limit) for values, weight in zip(judged, weights, strict=False)]
                for limit in limits
            ]
        )

    def confusion(hits: int, alarms: int) -> Confusion:
        misses, rejections = all_events - hits, counts.n - all_events - alarms
        shares = hits / all_events, rejections / (alarms + rejections), (hits + rejections) / counts.n
        return Confusion(hits, misses, alarms, rejections, *shares)

    positives = total(of_block, fit.rows).astype(int).tolist()
    return {
        text: Classification(
            **vars(confusion(*found[:2])),
            cutoff=cutoff,
            base_rate=max(prevalence, 1 - prevalence),
            leave_one_out=confusion(*found[2:]) if stepped else None,
        )
        for text, cutoff, found in zip(written, cutoffs, positives, strict=True)
    }
