"""Exhibits on what moves a model's predictions across a cohort."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...clinical.catalog import CATALOG
from ...evidence.drivers import Drivers
from ...scoring.calculator import Calculator
from ...scoring.evaluations import evaluation_of
from ..exhibit import CHOSEN, REFERENCE, Axis, Bars, Chart, Exhibit, Line, Mark, Points, exhibit, measure_axis, upright
from ..wording import decimal, listed

_MOST_VARIABLES = 20
_POINTS = "Contribution, percentage points"
_GROUPED = "Each dot is the mean of five or more people with similar values."
_NOT_CAUSE = "These are associations in the model, not causes; correlated variables share their credit."


def groups_of(calculator: Calculator) -> dict[str, Drivers]:
    """The sets of people explained for the level in use, by name. The first stands for the cohort."""
    names = {"test": "Held-out", "training": "Training"} if calculator.record.holds_out else {"training": "Everyone"}
    stored = (one for one in calculator.bundle.drivers(calculator.arm, calculator.model) if one.cut == calculator.cut)
    ordered = sorted(stored, key=lambda one: list(names).index(one.role))
    return {", ".join(filter(None, (names[one.role], one.subgroup))): one for one in ordered}


@dataclass(frozen=True)
class DriverFigures:
    calculator: Calculator
    # A key of `groups_of`.
    group: str

    @property
    def _drivers(self) -> Drivers:
        return groups_of(self.calculator)[self.group]

    @property
    def variables(self) -> list[str]:
        """Most important first."""
        return list(self._drivers.variables)

    @property
    def reference(self) -> str | None:
        """The whole set of people to compare this one with: a subgroup's own, or else the other."""
        wholes = (name for name, one in groups_of(self.calculator).items() if not one.subgroup)
        return next((name for name in wholes if name != self.group), None)

    def _dots(self, key: str) -> pd.DataFrame:
        found = self._drivers.variables[key]
        return pd.DataFrame({"variable": key, "value": found.value, "shap": found.shap, "smooth": found.smooth})

    def _exhibit(self, key: str, title: str, caption: str, table: pd.DataFrame, chart: Chart) -> Exhibit:
        calculator, drivers = self.calculator, self._drivers
        evaluation = evaluation_of(calculator, drivers.role)
        source = f"{evaluation.footer}; {drivers.people} explained" + f" ({drivers.subgroup})" * bool(drivers.subgroup)
        target = f" For {calculator.outcome}." if len(calculator.record.levels) > 2 else ""
        drawn = exhibit(evaluation, key, title, f"{caption}{target} {_NOT_CAUSE}", table, chart)
        return replace(drawn, source=source)

    def importance(self, most: int = _MOST_VARIABLES, beside: str | None = None) -> Exhibit:
        """`beside` is another group to draw for comparison."""
        groups, keys = groups_of(self.calculator), self.variables[:most]
        means = {
            name: [groups[name].variables[key].mean_size for key in keys] for name in filter(None, (self.group, beside))
        }
        rows = [CATALOG[key].label for key in keys]
        marks = [
            Bars(
                name * (len(means) > 1), values, REFERENCE if number else CHOSEN, texts=[decimal(v, 1) for v in values]
            )
            for number, (name, values) in enumerate(means.items())
        ]
        longest = max(map(max, means.values()))
        return self._exhibit(
            "importance",
            f"{listed(rows[:3])} {'move' if len(rows) > 1 else 'moves'} the prediction most",
            "The mean size of each variable's SHAP value, on the calibrated probability.",
            pd.DataFrame({"variable": rows, **means}),
            Chart(marks, Axis("Mean contribution, percentage points", (0, 1.15 * longest)), rows=rows),
        )

    def beeswarm(self) -> Exhibit | None:
        parts = {key: dots for key in self.variables[:_MOST_VARIABLES] if len(dots := self._dots(key))}
        if not parts:
            return None
        dots = pd.concat(
            part.assign(
                row=row + _swarm(part["shap"].to_numpy()),
                # Levels such as provinces have no order, so they get no shade.
                shade=np.nan
                if len(CATALOG[key].levels) > 2
                else part["value"]
                if CATALOG[key].levels
                else part["value"].rank(pct=True),
            )
            for row, (key, part) in enumerate(parts.items())
        )
        shaded, plain = dots[dots["shade"].notna()], dots[dots["shade"].isna()]
        marks: list[Mark] = [
            upright(0, len(parts)),
            Points("", plain["shap"], plain["row"], REFERENCE, 6),
            Points("", shaded["shap"], shaded["row"], size=6, shade=shaded["shade"]),
        ]
        first = next(iter(parts.values()))["shap"]
        return self._exhibit(
            "beeswarm",
            f"{CATALOG[next(iter(parts))].label} moves a group's prediction by {decimal(first.min(), 0, True)} to "
            f"{decimal(first.max(), 0, True)} points",
            f"{_GROUPED} High means yes, or male; grey levels have no order.",
            dots[["variable", "value", "shap"]],
            Chart(marks, Axis(_POINTS), rows=[CATALOG[key].label for key in parts]),
        )

    def dependence(self, key: str) -> Exhibit | None:
        part, variable = self._dots(key), CATALOG[key]
        if part.empty:
            return None
        table = part[["value", "shap", "smooth"]]
        if variable.levels:
            dots = Points("", part["shap"], part["value"] + _swarm(part["shap"].to_numpy()), size=5)
            chart = Chart([upright(0, len(variable.levels)), dots], Axis(_POINTS), rows=variable.levels)
            title, caption = (
                f"The contribution of {variable.label}, by level",
                f"{_GROUPED} A level with fewer is not drawn.",
            )
        else:
            marks: list[Mark] = [
                Points("", part["value"], part["shap"], REFERENCE, 5),
                Line("LOWESS", part["value"], part["smooth"], width=3),
            ]
            chart = Chart(
                marks,
                measure_axis(variable.label, variable.unit.name, part["value"], variable.skewed),
                Axis(_POINTS),
            )
            low, high = part.iloc[0], part.iloc[-1]
            title = (
                f"{variable.label} contributes {decimal(low['smooth'], 1, True)} points at "
                f"{variable.text(low['value'])} and {decimal(high['smooth'], 1, True)} at "
                f"{variable.text(high['value'])}"
            )
            caption = _GROUPED
        return self._exhibit("dependence", title, caption, table, chart)


def main_drivers(calculator: Calculator, most: int) -> Exhibit | None:
    return next((DriverFigures(calculator, group).importance(most) for group in groups_of(calculator)), None)


def _swarm(values: np.ndarray) -> np.ndarray:
    """Offsets that spread crowded dots across their row."""
    bins = np.digitize(values, np.linspace(values.min(initial=0), values.max(initial=0), 30))
    crowding = np.bincount(bins)[bins]
    return 0.38 * np.sqrt(crowding / crowding.max(initial=1)) * np.random.default_rng(0).uniform(-1, 1, len(values))
