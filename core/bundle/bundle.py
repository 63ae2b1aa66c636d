"""A trained study and cohort on disk: a manifest, tables of results, and predictors loaded on demand."""

import hashlib
import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import BundleError
from ..model.fitted import Predictor
from .manifest import Manifest

if TYPE_CHECKING:
    import pandas as pd

MANIFEST = "manifest.json"
_CANARY_TOLERANCE = 1e-5
_STORED_FILE = re.compile(r".+\.[0-9a-f]{10}\.(parquet|joblib)")


class Bundle:
    """Holds no patient's values, so one copy can serve every visitor."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tables: dict[str, pd.DataFrame] = {}
        self._arms: dict[str, dict[str, Predictor]] = {}
        self._checked: set[tuple[str, str]] = set()
        try:
            self.manifest = Manifest.from_json((folder / MANIFEST).read_text(encoding="utf-8"))
        except BundleError as error:
            raise self._unusable(str(error)) from error
        except FileNotFoundError as error:
            raise self._unusable("it is missing") from error
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unusable(f"its {MANIFEST} is damaged") from error

    def _unusable(self, reason: str) -> BundleError:
        name = f"{self.folder.parent.name}/{self.folder.name}"
        return BundleError(
            f"The bundle {name} cannot be used: {reason}. Reinstall Riskdesk, or train the bundle again."
        )

    def _read(self, key: str) -> io.BytesIO:
        try:
            name, digest = self.manifest.files[key]
            data = (self.folder / name).read_bytes()
        except (OSError, KeyError) as error:
            raise self._unusable(f"its {key} file is missing") from error
        if hashlib.sha256(data).hexdigest() != digest:
            raise self._unusable(f"{name} is damaged")
        return io.BytesIO(data)

    def table(self, name: str, arm: str | None = None) -> "pd.DataFrame":
        """A table of results, or one arm's part of it. Empty if the protocol makes no such table."""
        import pandas as pd
        from pyarrow import parquet

        if name not in self.manifest.files:
            return pd.DataFrame()
        if name not in self._tables:
            self._tables[name] = (
                parquet.ParquetFile(self._read(name)).read(use_threads=False).to_pandas(use_threads=False)
            )
        table = self._tables[name]
        return table if arm is None else table[table["arm"] == arm].drop(columns="arm")

    def predictor(self, arm: str, model: str) -> Predictor:
        if arm not in self._arms:
            import joblib

            file = self._read(f"models-{arm}")
            try:
                self._arms[arm] = joblib.load(file)
            except Exception as error:  # unpickling can raise anything
                raise self._unusable(f"its models do not load with the installed libraries ({error})") from error
        predictor, record = self._arms[arm][model], self.manifest.arms[arm]
        if (arm, model) not in self._checked:
            gap = np.abs(
                predictor.probabilities(np.array(record.canaries, dtype=float)) - record.models[model].canaries
            )
            if not gap.max() <= _CANARY_TOLERANCE:
                raise self._unusable(f"its {model} model no longer gives the risks recorded at training")
            self._checked.add((arm, model))
        return predictor


def _parquet(table: "pd.DataFrame") -> bytes:
    texts = table.select_dtypes(["str", "object"]).columns if len(table) > 1000 else []
    floats = list(table.select_dtypes("float32"))
    return table.astype(dict.fromkeys(texts, "category")).to_parquet(
        index=False,
        compression="zstd",
        compression_level=15,
        use_dictionary=[name for name in table if name not in floats],
        use_byte_stream_split=floats,
    )


def save_bundle(
    folder: Path, manifest: Manifest, tables: Mapping[str, "pd.DataFrame"], arms: Mapping[str, Mapping[str, Predictor]]
) -> None:
    """Files are named by their contents and the manifest is swapped last, so the old bundle stays whole."""
    import joblib

    from ..render.spreadsheet import write_whole

    contents = {name: (_parquet(table), "parquet") for name, table in tables.items()}
    for arm, predictors in arms.items():
        file = io.BytesIO()
        joblib.dump(dict(predictors), file, compress=3)
        contents[f"models-{arm}"] = (file.getvalue(), "joblib")
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for key, (data, suffix) in contents.items():
        digest = hashlib.sha256(data).hexdigest()
        files[key] = [f"{key}.{digest[:10]}.{suffix}", digest]
        write_whole(folder / files[key][0], data)
    write_whole(folder / MANIFEST, replace(manifest, files=files).to_json().encode())
    current = {name for name, _ in files.values()}
    for path in folder.iterdir():
        if _STORED_FILE.fullmatch(path.name) and path.name not in current:
            path.unlink()
