"""One package for each paper, found by listing this folder.

A package holds `STUDY` (cheap to import), `protocol.PROTOCOL` and `appraisal.APPRAISAL`.
"""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ..errors import InputError
from ..study import Study

if TYPE_CHECKING:
    from ..exhibits.paper.appraisal import Appraisal
    from ..training.protocol import Protocol


@cache
def all_studies() -> dict[str, Study]:
    packages = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__) if module.ispkg)
    return {package.STUDY.key: package.STUDY for package in packages}


def find_study(key: str) -> Study:
    if key not in all_studies():
        raise InputError(f'There is no study "{key}". Choose from: {", ".join(all_studies())}.')
    return all_studies()[key]


def _part(study: Study, name: str) -> ModuleType:
    return import_module(f"{__name__}.{study.key.replace('-', '_')}.{name}")


def protocol_of(study: Study) -> "Protocol":
    return _part(study, "protocol").PROTOCOL


def appraisal_of(study: Study) -> "Appraisal":
    return _part(study, "appraisal").APPRAISAL
