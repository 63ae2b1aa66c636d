"""The small JSON files that users keep: saved cases and local recalibrations. They are data and never run."""

import json
from typing import Any

from ..errors import InputError

FORMAT = 1
_LARGEST = 1_000_000


def dumps(kind: str, fields: dict[str, Any]) -> bytes:
    return json.dumps(
        {"riskdesk": kind, "format": FORMAT, **fields}, indent=1, ensure_ascii=False, allow_nan=False
    ).encode()


def damaged(kind: str, fault: str = "a part is missing, unknown or of the wrong kind") -> InputError:
    return InputError(f"This {kind} file is damaged: {fault}.")


def loads(kind: str, data: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(data) if len(data) <= _LARGEST else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.pop("riskdesk", None) != kind:
        raise InputError(f"This is not a Riskdesk {kind} file.")
    if (version := fields.pop("format", None)) != FORMAT:
        raise InputError(
            f"This {kind} file is in format {version}, and this Riskdesk reads format {FORMAT}. Upgrade Riskdesk."
        )
    return fields
