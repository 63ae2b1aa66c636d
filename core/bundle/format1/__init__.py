"""Opening a bundle of format 1, by turning it into today's format in memory, one arm at a time."""

from collections.abc import Callable
from functools import cached_property

import msgspec

from ...study import Study
from ..archive import packed
from ..contents import evidence_key, models_key
from ..manifest import FORMAT, Manifest, StoredFile
from .evidence import OldTables
from .models import read_models

_FLOORED = (
    "Its four-level logistic regression and SVM were recalibrated on rounded probabilities, so some of their risks are "
    "too high. Train it again."
)


class Migration:
    def __init__(self, text: bytes, study: Study, read: Callable[[StoredFile], bytes]) -> None:
        self._old, self._study, self._read = msgspec.json.decode(text), study, read

    def _stored(self, name: str) -> bytes:
        return self._read(StoredFile(*self._old["files"][name]))

    @cached_property
    def _tables(self) -> OldTables:
        names = (name for name in self._old["files"] if not name.startswith("models-"))
        return OldTables.read({name: self._stored(name) for name in names})

    @cached_property
    def manifest(self) -> Manifest:
        old = {key: value for key, value in self._old.items() if key != "protocol_hash"}
        graded = any(len(arm["levels"]) > 2 for arm in old["arms"].values())
        fields = {
            "format": FORMAT,
            "recipe": None,
            "arms": {key: self._arm(key, arm) for key, arm in old["arms"].items()},
            "omitted": old["omitted"] + [_FLOORED] * graded,
            "files": {},
        }
        return msgspec.convert(old | fields, Manifest)

    def _arm(self, key: str, old: dict) -> dict:
        models = {
            name: {field: value for field, value in model.items() if field not in ("setting", "export_mean_gap")}
            | {"hyperparameters": model["setting"]}
            for name, model in old["models"].items()
        }
        added = {"forced": [], "roles": self._tables.roles(key), "defaults_in_folds": [], "models": models}
        return {field: value for field, value in old.items() if field != "comparators"} | added

    def file(self, key: str) -> bytes:
        """What today's format would hold under this key."""
        arms = self.manifest.arms
        if key in map(models_key, arms):
            return packed(read_models(self._stored(key)))
        arm = dict(zip(map(evidence_key, arms), arms, strict=True))[key]
        return self._tables.evidence(self._study, arms, arm, self._old["arms"][arm]["comparators"]).file()
