"""Exhibits on what moves a model's predictions across a cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...clinical.catalog import CATALOG
from ...evidence.evaluation import evidence_of
from ...scoring.calculator import Calculator
from ..exhibit import CHOSEN, REFERENCE, Axis, Bars, Chart, Exhibit, Line, Mark, Points, measure_axis, upright
from ..wording import decimal, listed, subject_text

_MOST_VARIABLES = 20
_POINTS = "Contribution, percentage points"
_NOT_CAUSE = "These are associations in the model, not causes; correlated variables share their credit."


def _stored(calculator: Calculator) -> pd.DataFrame:
    table = calculator.bundle.table("drivers", calculator.arm)
    return table[table["model"] == calculator.model]


def groups_of(calculator: Calculator) -> dict[str, str]:
    names = {"test": "Held-out", "training": "Training"}
    for subgroup in calculator.study.subgroups:
        names |= {
            f"{subgroup.key}={number}": f"Held-out, {subgroup.label}: {level}"
            for number, level in enumerate(subgroup.levels)
        }
    present = set(_stored(calculator)["group"].unique())
    return {key: name for key, name in names.items() if key in present}


@dataclass(frozen=True)
class Drivers:
    calculator: Calculator
    group: str = "test"

    def _by_variable(self, group: str | None = None) -> dict[str, pd.DataFrame]:
        """Most important first."""
        table = _stored(self.calculator)
        parts = dict(list(table[table["group"] == (group or self.group)].groupby("variable", observed=True)))
        return dict(sorted(parts.items(), key=lambda item: -item[1]["shap"].abs().mean()))

    @property
    def variables(self) -> list[str]:
        return list(self._by_variable())

    def _exhibit(self, key: str, title: str, caption: str, table: pd.DataFrame, chart: Chart) -> Exhibit:
        calculator, record = self.calculator, self.calculator.record
        evidence = evidence_of(calculator, "training" if self.group == "training" else "test")
        sampled = len(next(iter(self._by_variable().values())))
        within = groups_of(calculator)[self.group].partition(", ")[2]
        source = f"{evidence.footer}; {sampled} explained" + (f" ({within})" if within else "")
        target = f' For level "{record.levels[record.cut]}" or worse.' if len(record.levels) > 2 else ""
        subject = subject_text(calculator.label, calculator.outcome)
        return Exhibit(
            key, title, f"{caption}{target} {_NOT_CAUSE}", source, table, chart, stamp=evidence.stamp, subject=subject
        )

    def importance(self, most: int = _MOST_VARIABLES, beside: str | None = None) -> Exhibit:
        """`beside` is another group to draw for comparison."""
        names = groups_of(self.calculator)
        keys = self.variables[:most]
        means = {
            names[group]: [parts[key]["shap"].abs().mean() for key in keys]
            for group in dict.fromkeys(filter(None, (self.group, beside)))
            if (parts := self._by_variable(group))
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

    def beeswarm(self) -> Exhibit:
        parts = dict(list(self._by_variable().items())[:_MOST_VARIABLES])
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
            Points("", plain["shap"], plain["row"], REFERENCE, 4),
            Points("", shaded["shap"], shaded["row"], size=4, shade=shaded["shade"]),
        ]
        first = next(iter(parts.values()))["shap"]
        return self._exhibit(
            "beeswarm",
            f"{CATALOG[next(iter(parts))].label} moves a prediction by {decimal(first.min(), 0, True)} to "
            f"{decimal(first.max(), 0, True)} points",
            "One dot for each person. High means yes, or male; grey levels have no order.",
            dots[["variable", "value", "shap"]],
            Chart(marks, Axis(_POINTS), rows=[CATALOG[key].label for key in parts]),
        )

    def dependence(self, key: str) -> Exhibit:
        part, variable = self._by_variable()[key].dropna(subset="value"), CATALOG[key]
        table = part[["value", "shap", "smooth"]]
        if variable.levels:
            dots = Points("", part["shap"], part["value"] + _swarm(part["shap"].to_numpy()), size=5)
            chart = Chart([upright(0, len(variable.levels)), dots], Axis(_POINTS), rows=variable.levels)
            title, caption = (
                f"The contribution of {variable.label}, by level",
                "Levels with under five people are not drawn.",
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
            caption = "Values are means of five or more people."
        return self._exhibit("dependence", title, caption, table, chart)


def _swarm(values: np.ndarray) -> np.ndarray:
    """Offsets that spread crowded dots across their row."""
    bins = np.digitize(values, np.linspace(values.min(initial=0), values.max(initial=0), 30))
    crowding = np.bincount(bins)[bins]
    return 0.38 * np.sqrt(crowding / crowding.max(initial=1)) * np.random.default_rng(0).uniform(-1, 1, len(values))
