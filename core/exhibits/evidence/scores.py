"""A points score, a marker or a test, which has cut-offs in its own units and no calibration."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..exhibit import Exhibit
from ..wording import with_interval

_RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}


def cutoff_table(name: str, summary: Mapping[str, Any], source: str) -> Exhibit:
    """`summary` is the score's entry in `Validation.summary`."""

    def figure(row: Mapping[str, Any], key: str, as_percent: bool = True) -> str:
        estimate = (np.nan if row[key + end] is None else row[key + end] for end in ("", "_low", "_high"))
        return with_interval(estimate, 0 if as_percent else 3, as_percent)

    table = pd.DataFrame(
        {"At or above": f"{row['cutoff']:g}" + " *" * (row["cutoff"] == summary["cutoff"])}
        | {cell.upper(): f"{row[cell]:,}" for cell in ("tp", "fp", "fn", "tn")}
        | {label: figure(row, key) for key, label in _RATES.items()}
        for row in summary["cutoffs"]
    )
    caption = (
        "* marks the chosen cut-off. Unless one was given, it is the best by Youden's index in these same people, "
        "which flatters it. A positive test counts as 1. A score is not a risk, so it has no calibration."
    )
    return Exhibit(f"cutoffs-{name}", f"{name} has an AUC of {figure(summary, 'auc', False)}", caption, source, table)
