"""The notes that follow from a study's spec and fits, whatever code is written for it."""

from reportgen.analysis.fitting import Fitted
from reportgen.reproduce.r.notes import Notes, quoted
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import Spec


def study_notes(spec: Spec, fitted: Fitted) -> Notes:
    return Notes(_given(spec, fitted), _left_out(spec, fitted), _differences(fitted))


def _given(spec: Spec, fitted: Fitted) -> list[str]:
    notes = [
        f'The terms of "{name}", which a selection chose ({given.select}, by {given.by}).'
        for name, given in spec.models.items()
        if given.select
    ]
    inference = fitted.models[fitted.final].inference
    if isinstance(spec.final, Lowest):
        notes.append(
            f'That "{fitted.final}" is the final model, for its lowest {spec.final.criterion.upper()}.'
        )
    elif len(spec.models) > 1:
        notes.append(f'That "{fitted.final}" is the final model.')
    if spec.inference.errors == "auto" and inference.errors == "quasi":
        notes.append("Quasi-likelihood, which was chosen because the final model is overdispersed.")
    if (spec.inference.intervals, inference.intervals) == ("wald", "profile"):
        notes.append(
            "Profile limits in place of Wald's, since only Firth's penalty keeps an estimate finite."
        )
    if inference.errors == "quasi" and any(model.fit.separation for model in fitted.models.values()):
        notes.append(
            "The df of a separated model's dispersion, which omit the counts that are fitted as zero."
        )
    return notes


def _left_out(spec: Spec, fitted: Fitted) -> list[str]:
    notes = [
        "The diagnostics and figures; the report's ratios, standardised means and overall and score tests."
    ]
    if validation := spec.diagnostics.validation:
        notes.append(f"The validation by {validation.bootstrap:,} bootstrap resamples.")
    if spec.comparisons is not None or all(model.formula.terms.terms for model in fitted.models.values()):
        notes.append("Any test in the report's analysis of deviance that is not among the comparisons below.")
    if spec.claims:
        notes.append("The claims, which the report judges by its own figures.")
    if spec.contrasts:
        notes.append(f"The contrasts {quoted(spec.contrasts)}.")
    return notes


def _differences(fitted: Fitted) -> list[str]:
    notes = ["Coefficients are on the scale of the link, for one unit, and levels go by their values."]
    if separated := [name for name, model in fitted.models.items() if model.fit.separation]:
        notes.append(
            f"Separation in {quoted(separated)}: R prints where it stopped in place of an infinite estimate, "
            "and NA for a limit that it cannot reach."
        )
    if aliased := [name for name, model in fitted.models.items() if model.fit.aliased.any()]:
        notes.append(f"Aliasing in {quoted(aliased)}: coefficients that others determine are not printed.")
    return notes
