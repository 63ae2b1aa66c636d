"""Where bundles are found. Only the package and one named folder are read."""

import os
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from ..errors import InputError
from ..study import Study
from .bundle import MANIFEST, Bundle

EXTRA_BUNDLES = "RISKDESK_BUNDLES"


def packaged() -> Path:
    return Path(str(files("riskdesk.artifacts")))


def output_folder(named: str | Path | None, shippable: bool) -> Path:
    """Where training writes. Only a full run on the open cohorts, in a checkout, replaces the bundled models."""
    if named is None:
        import platformdirs

        in_checkout = (packaged().parent / "pyproject.toml").exists()
        return (
            packaged()
            if shippable and in_checkout
            else platformdirs.user_data_path("riskdesk") / ("bundles" if shippable else "trials")
        )
    if not shippable and Path(named).resolve() == packaged().resolve():
        raise InputError(
            "Quick runs and users' own models are never put among the bundled ones. Choose another folder."
        )
    return Path(named)


def own_folders(study: Study, root: Path) -> list[Path]:
    return [manifest.parent for manifest in sorted((root / study.key).glob(f"*/{MANIFEST}"))]


def cohort_folders(study: Study, extra: Path | None = None) -> dict[str, Path]:
    """The bundled cohorts, default first, then the user's. A user's never replaces a bundled one."""
    folders = {setting.key: packaged() / study.key / setting.key for setting in study.settings}
    extra = extra or (Path(named) if (named := os.environ.get(EXTRA_BUNDLES)) else None)
    if extra and not extra.is_dir():
        raise InputError(f"There is no folder {extra}.")
    for folder in own_folders(study, extra) if extra else ():
        folders[f"local-{folder.name}" if folder.name in folders else folder.name] = folder
    return folders


@lru_cache(maxsize=32)
def _opened(folder: Path, study: Study, changed: int) -> Bundle:
    return Bundle(folder, study)


def open_bundle(folder: Path, study: Study) -> Bundle:
    """Opened once, and again if it has been retrained since."""
    manifest = folder / MANIFEST
    return _opened(folder, study, manifest.stat().st_mtime_ns if manifest.exists() else 0)
