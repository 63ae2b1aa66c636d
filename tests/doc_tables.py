"""The docs' result tables, from the bundles. After retraining, run `python -m tests.doc_tables` to rewrite them."""

import re

import numpy as np

from riskdesk.core import api
from riskdesk.core.evidence.evaluation import evidence_of, roles_of
from riskdesk.core.exhibits.wording import decimal, with_interval
from riskdesk.core.stats.calibration import calibration_intercept, calibration_slope
from riskdesk.core.stats.discrimination import auc, auc_difference
from tests.support import ROOT

DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"(<!-- results: (\S+) -->\n).*?(<!-- end -->)", re.S)


def _table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _compared(evidence, key):
    """A comparator beside the model in focus, on the people who have both."""
    has = ~np.isnan(evidence.tracks[key].risk)
    truth, ours, theirs = evidence.truth[has], evidence.risk[has], evidence.tracks[key].risk[has]
    return truth, auc(truth, ours).value, auc(truth, theirs).value, auc_difference(truth, ours, theirs).estimate


def _overview():
    rows = []
    for study in api.studies():
        calculator = api.model(study)
        evidence, (key, label) = evidence_of(calculator), next(iter(calculator.record.comparators.items()))
        truth, ours, theirs, _ = _compared(evidence, key)
        rows.append(
            (
                f"[`{study}`](docs/studies/{study}.md)",
                f"Risk of {calculator.setting.outcome}",
                calculator.setting.label,
                f"{ours:.3f}",
                f"{label} {theirs:.3f}",
                f"{len(truth):,} ({truth.sum()})",
            )
        )
    return _table(("Study", "Question", "Cohort", "Held-out AUC", "Comparator, same people", "n (events)"), rows)


def _row(calculator, role):
    evidence = evidence_of(calculator, role)
    truth, risk = evidence.truth, evidence.risk
    figures = (
        with_interval(auc(truth, risk), 3),
        with_interval(calibration_slope(truth, risk)),
        decimal(calibration_intercept(truth, risk).value),
    )
    return f"{len(truth):,} ({truth.sum()})", *figures


def _study(study):
    default, columns = api.model(study), ("n (events)", "AUC", "Calibration slope", "Intercept")
    arms = [
        (f"`{setting.key}`", f"`{arm}`", f"`{(one := api.model(study, setting.key, arm)).model}`", *_row(one, "test"))
        for setting in default.study.settings
        for arm in api.model(study, setting.key).bundle.manifest.arms
    ]
    text = "Each arm's default model, on held-out people:\n\n" + _table(("Cohort", "Arm", "Model", *columns), arms)
    for role in (role for role in roles_of(default) if role in ("test", "nested")):
        evidence, rows = evidence_of(default, role), []
        for key in (key for key in evidence.tracks if key != default.model):
            truth, ours, theirs, difference = _compared(evidence, key)
            rows.append(
                (
                    evidence.tracks[key].label,
                    f"{len(truth):,} ({truth.sum()})",
                    f"{theirs:.3f}",
                    f"{ours:.3f}",
                    with_interval(difference, 3, signed=True),
                )
            )
        who = "held-out people" if role == "test" else "everyone, by nested cross-validation"
        text += f"\nThe default ({default.label.lower()}) against the rest of its arm, on {who}:\n\n"
        text += _table(("Model or score", "n (events)", "Its AUC", "The default's", "The default's lead"), rows)
    role = "nested" if "nested" in roles_of(default) else "folds"
    how = (
        "in nested cross-validation"
        if role == "nested"
        else "out of fold on training rows, where the slope is fitted to be 1"
    )
    _, area, slope, _ = _row(default, role)
    return f"{text}\nThe default has an AUC of {area} and a slope of {slope} {how}.\n"


def up_to_date(text):
    return _BLOCK.sub(
        lambda block: block[1] + (_overview() if block[2] == "overview" else _study(block[2])) + block[3], text
    )


if __name__ == "__main__":
    for document in DOCUMENTS:
        document.write_text(up_to_date(document.read_text(encoding="utf-8")), encoding="utf-8")
