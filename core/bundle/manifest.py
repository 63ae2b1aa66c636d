"""What a bundle says about itself. Part of the stored format."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import BundleError

FORMAT = 1


@dataclass(frozen=True)
class ModelRecord:
    label: str
    setting: dict[str, Any]
    # Cross-validated on training rows, after recalibration.
    log_loss: float
    log_loss_error: float
    # Largest and mean difference in probability between the fitted model and its served form, on training rows.
    export_gap: float
    export_mean_gap: float
    # Largest difference from the shap library's values, and between the baseline and the cohort's mean risk.
    shap_error: float
    baseline_gap: float
    # The probabilities of the arm's canary patients.
    canaries: list[list[float]]


@dataclass(frozen=True)
class ArmRecord:
    label: str
    variables: list[str]
    required: list[str]
    levels: list[str]
    cut: int
    # A subgroup's key and the levels of it that this arm is for.
    within: list[Any] | None
    # The arm whose selection chose the variables, and the candidates that were too often missing.
    selected_by: str
    dropped: list[str]
    training_counts: list[int]
    test_counts: list[int]
    default_model: str
    models: dict[str, ModelRecord]
    comparators: dict[str, str]
    # Invented patients; None is an unknown input.
    canaries: list[list[float | None]]


@dataclass(frozen=True)
class Manifest:
    format: int
    study: str
    cohort: str
    # For a user's own file: the name of its outcome column.
    own_outcome: str | None
    quick: bool
    seed: int
    balance: str
    protocol_hash: str
    data_hash: str
    source_hashes: dict[str, str]
    libraries: dict[str, str]
    flow: list[list[Any]]
    level_counts: list[int]
    # The first is the default.
    arms: dict[str, ArmRecord]
    # What falls short: a small sample, or arms and models that could not be trained.
    omitted: list[str]
    # Each table's and each arm's file name and SHA-256.
    files: dict[str, list[str]]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Manifest":
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise BundleError(f"it is in format {fields['format']}, and this Riskdesk reads format {FORMAT}")
        arms = {
            key: ArmRecord(**arm | {"models": {name: ModelRecord(**model) for name, model in arm["models"].items()}})
            for key, arm in fields["arms"].items()
        }
        return cls(**fields | {"arms": arms})
