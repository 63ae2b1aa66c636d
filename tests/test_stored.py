"""What users have stored must open in every release. Never regenerate the files in fixtures/format-1."""

import json
import shutil

import pandas as pd
import pytest

from riskdesk.core import api
from riskdesk.core.errors import BundleError, InputError
from riskdesk.core.exhibits.paper.talk import Talk
from riskdesk.core.render.deck import deck_bytes
from riskdesk.core.scoring.case import Case
from riskdesk.core.scoring.result import Result
from riskdesk.core.studies import appraisal_of
from tests.support import FIXTURES

FROZEN = FIXTURES / "format-1"
# Written when the fixtures were frozen.
EXPECTED = json.loads((FROZEN / "expected.json").read_text())


def frozen(bundles=FROZEN / "bundles", **choices):
    return api.model("sarcopenia-severity", "frozen", bundles=bundles, **choices)


@pytest.mark.parametrize("model", EXPECTED["risks"])
def test_a_format_1_bundle_scores_and_explains_as_it_did(model):
    scored = api.score(frozen(model=model), pd.DataFrame([EXPECTED["patient"]]), explain=True)
    assert [scored["risk"][0], scored["shap_age"][0]] == pytest.approx(EXPECTED["risks"][model], abs=1e-5)


def test_a_format_1_bundle_still_makes_a_talk():
    assert deck_bytes(Talk(frozen(), appraisal_of(frozen().study), 0.2)).startswith(b"PK")


def test_a_format_1_case_and_recalibration_open_whole():
    case = Case.from_json((FROZEN / "case.json").read_bytes())
    calculator = case.recalibrated(frozen(arm=case.arm, model=case.model, level=case.level))
    assert Result(calculator, case.entries).risk == pytest.approx(EXPECTED["recalibrated"], abs=1e-6)
    assert json.loads(case.to_json()) == json.loads((FROZEN / "case.json").read_bytes())
    assert frozen(recalibration=FROZEN / "recalibration.json").shift == calculator.shift


def edit(path, change):
    fields = json.loads(path.read_text())
    change(fields)
    path.write_text(json.dumps(fields))


def wrong_canary(fields):
    arm = next(iter(fields["arms"].values()))
    arm["models"][arm["default_model"]]["canaries"][0][0] += 0.001


DAMAGE = {
    "in format 2": lambda folder: edit(folder / "manifest.json", lambda fields: fields.update(format=2)),
    "manifest.json is damaged": lambda folder: (folder / "manifest.json").write_text("{"),
    "file is missing": lambda folder: next(folder.glob("models-*")).unlink(),
    "joblib is damaged": lambda folder: next(folder.glob("models-*")).write_bytes(b"junk"),
    "no longer gives the risks": lambda folder: edit(folder / "manifest.json", wrong_canary),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_damaged_bundle_gives_no_number(tmp_path, reason):
    shutil.copytree(FROZEN / "bundles", tmp_path / "bundles")
    DAMAGE[reason](tmp_path / "bundles" / "sarcopenia-severity" / "frozen")
    with pytest.raises(BundleError, match=reason):
        api.score(frozen(tmp_path / "bundles"), pd.DataFrame([EXPECTED["patient"]]))


@pytest.mark.parametrize(
    "change, reason",
    [
        ({"format": 2}, "Upgrade"),
        ({"riskdesk": "recalibration"}, "not a Riskdesk case"),
        ({"entries": {"age": [70, "years"]}}, "damaged"),
        ({"entries": {"age": ["70", "kg"]}}, "damaged"),
        ({"entries": {"nothing": ["70", ""]}}, "damaged"),
        ({"threshold": {"value": 7.5}}, "damaged"),
        ({"notes": {"Outcome": 1}}, "damaged"),
    ],
)
def test_a_damaged_case_is_refused(change, reason):
    with pytest.raises(InputError, match=reason):
        Case.from_json(json.dumps(json.loads((FROZEN / "case.json").read_bytes()) | change).encode())


def test_a_recalibration_is_refused_once_its_model_has_been_retrained():
    fields = json.loads((FROZEN / "recalibration.json").read_bytes())
    fields["canaries"][0][0] += 0.01
    with pytest.raises(InputError, match="retrained"):
        frozen(recalibration=api.LocalFit.from_json(json.dumps(fields).encode()))
