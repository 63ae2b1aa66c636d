"""Rewriting a bundle of format 1 in place, so that it no longer holds a line for each person."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..clinical.catalog import CATALOG
from ..clinical.values import Array
from ..model.fitted import FittedModel
from ..stats.disclosure import rounded_outward
from ..study import Study
from .archive import packed
from .bundle import Bundle, save_bundle
from .contents import evidence_key, models_key
from .manifest import FORMAT, with_nulls


def _coarse(variables: tuple[str, ...], limits: Array) -> Array:
    return np.column_stack(
        [
            pair if variable.levels else rounded_outward(pair, variable.skewed).clip(variable.low, variable.high)
            for variable, pair in zip(map(CATALOG.__getitem__, variables), limits.T, strict=True)
        ]
    )


def _with_coarse_limits(model: FittedModel) -> FittedModel:
    encoder, imputer, variables = model.encoder, model.imputer, model.variables
    extremes = np.array([imputer.low, imputer.high])
    low, high = _coarse(variables, extremes)
    # A paper's tighter fences come from quartiles or an SD. They are nobody's value, and many patients lie beyond them.
    fenced = np.array([encoder.clamp[0] > extremes[0], encoder.clamp[1] < extremes[1]])
    clamp = np.where(fenced, encoder.clamp, _coarse(variables, encoder.clamp))
    return replace(
        model,
        encoder=replace(encoder, clamp=clamp, familiar=_coarse(variables, encoder.familiar)),
        imputer=replace(imputer, low=low, high=high),
    )


def upgrade_bundle(folder: Path, study: Study) -> bool:
    """Whether it needed rewriting. Its models keep their identity, so their recalibrations still apply."""
    bundle = Bundle(folder, study)
    if bundle.stored_format == FORMAT:
        return False
    arms, files = {}, {}
    for arm, record in bundle.manifest.arms.items():
        models = {key: bundle.model(arm, key) for key in record.models}
        files[models_key(arm)] = packed({key: _with_coarse_limits(model) for key, model in models.items()})
        files[evidence_key(arm)] = bundle.evidence_file(arm)
        # A canary beyond the old limits was scored at them, and would not be now.
        canaries = np.clip(np.array(record.canaries, dtype=float), *models[record.default_model].encoder.clamp)
        arms[arm] = replace(record, canaries=with_nulls(canaries))
    save_bundle(folder, replace(bundle.manifest, arms=arms), files)
    return True
