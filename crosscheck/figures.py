"""Pairing each of reportgen's figures with the one that R computed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reportgen.reproduce.changes import ABSOLUTE, RELATIVE
from reportgen.reproduce.r.fitters import BOUNDED_LINKS

Json = dict[str, Any]

TEST = ("statistic", "df", "p")
COEFFICIENT = ("estimate", "se", "lower", "upper", "p")
INTERVAL = ("estimate", "lower", "upper")


@dataclass(frozen=True)
class Figure:
    path: str
    ours: float | str | None
    theirs: float | None
    excuse: str = ""  # Why R may lack it.

    @property
    def skipped(self) -> str:
        """Why the two cannot be compared, if they cannot."""
        if isinstance(self.ours, str):
            return "infinite"
        if self.ours is None:
            return "undefined in reportgen"
        return self.excuse if self.theirs is None else ""

    @property
    def difference(self) -> float:
        """Relative, with the floor that `check` has."""
        if self.theirs is None:
            return float("inf")
        return abs(float(self.ours or 0) - self.theirs) / max(ABSOLUTE / RELATIVE, abs(self.theirs))


def pair_figures(ours: Json, theirs: Json, left_out: str) -> Iterator[Figure]:
    """R may lack a part of the results only if `left_out`, from the script's header, names it."""
    theirs = {key: value or {} for key, value in theirs.items()}  # An empty list of R's has no names.

    def excuse(*phrases: str) -> str:
        return "left out, as the header says" if any(phrase in left_out for phrase in phrases) else ""

    def lacking(name: str) -> tuple[str, str]:
        return f'The model "{name}"', f'intervals and tests of "{name}"'

    aliased = {one["model"]: one["coefficients"] for one in ours["warnings"] if one["code"] == "aliased"}
    for name, model in ours.get("models", {}).items():
        absent = excuse(*lacking(name))
        model = {**model, "aliased": aliased.get(name, ())}
        fit = theirs["models"].get(name, {})
        is_quasi = fit.get("loglik") is None and fit.get("deviance") is not None
        heights = ("deviance",) if is_quasi or theirs["grouped"].get(name) else ("loglik", "aic", "bic")
        found = {key.lower(): value for key, value in fit.items()}
        yield from _keys(f"models.{name}", model, found, ("parameters", *heights), absent)
        bound = "at a bound of the link" if _is_bounded(model) else ""
        yield from _coefficients(f"models.{name}", model, theirs["coefficients"].get(name), absent, bound)
        tests = {term: test for term, test in model.get("tests", {}).items() if test["df"]}
        rows = [row for row in theirs["tests"].get(name, []) if row["df"]]
        for (term, test), row in zip(tests.items(), rows or [{}] * len(tests), strict=True):
            reason = absent or excuse(f'terms of "{name}"') or bound
            yield from _keys(f"models.{name}.tests.{term}", test, row, TEST, reason)

    for name, compared in ours.get("comparisons", {}).items():
        (row,) = theirs["comparisons"].get(name) or [{}]
        reason = excuse(f'comparison "{name}"', *(lacking(model)[0] for model in name.split(" vs ")))
        if compared["df"]:
            yield from _keys(f"comparisons.{name}", compared, row, TEST, reason)
        else:
            found = {"delta_aic": row.get("AIC"), "delta_bic": row.get("BIC")}
            yield from _keys(f"comparisons.{name}", compared, found, tuple(found), reason)

    for name, refit in ours.get("sensitivity", {}).items():
        reason = excuse(f'analysis "{name}"', lacking(ours["final"])[0])
        yield from _coefficients(f"sensitivity.{name}", refit, theirs["sensitivity"].get(name), reason, "")
    for name, found in ours.get("predictions", {}).items():
        reason = excuse(f'prediction "{name}"', lacking(ours["final"])[0])
        for interval in [found] if "estimate" in found else found.values():
            yield from _keys(
                f"predictions.{name}", interval, theirs["predictions"].get(name, {}), INTERVAL, reason
            )
    for name, test in ours.get("exact", {}).items():
        yield from _keys(
            f"exact.{name}", test, theirs["exact"].get(name, {}), ("p",), excuse(f'test "{name}"')
        )
    for name, plan in ours["power"].items():
        found = theirs["plans"].get(name, {})
        yield from _keys(f"power.{name}", plan, found, ("n", "power"), excuse(f'plan "{name}"'))


def _is_bounded(model: Json) -> bool:
    return model["family"] == "binomial" and model["link"] in BOUNDED_LINKS


def _keys(path: str, ours: Json, theirs: Json, keys: tuple[str, ...], excuse: str) -> Iterator[Figure]:
    return (Figure(f"{path}.{key}", ours[key], theirs.get(key), excuse) for key in keys if key in ours)


def _coefficients(
    path: str, model: Json, rows: list[Json] | None, absent: str, bound: str
) -> Iterator[Figure]:
    """By position, so the columns must also come in R's order. R does not print the aliased ones."""
    kept = {name: one for name, one in model["coefficients"].items() if name not in model.get("aliased", ())}
    for (name, coefficient), row in zip(kept.items(), rows or [{}] * len(kept), strict=True):
        yield from _keys(f"{path}.{name}", coefficient, row, COEFFICIENT[:2], absent)
        yield from _keys(f"{path}.{name}", coefficient, row, COEFFICIENT[2:], absent or bound)
