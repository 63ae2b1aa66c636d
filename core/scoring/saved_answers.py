"""Answers about a file, kept for its next export. They hold column names and codes, and no patient's value."""

from msgspec import Struct, structs

from ..intake.answers import Answers, ColumnAnswer
from . import saved

_FORMATS = (1,)


class _Saved(Struct, forbid_unknown_fields=True):
    by_column: dict[str, ColumnAnswer] = {}
    decimal: str | None = None
    below_limit: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    dates: str | None = None
    id: str | None = None


def answers_to_json(answers: Answers) -> bytes:
    """Only answers that belong to a column are kept: see `matching.tied_to_columns`."""
    return saved.dumps("answers", _Saved(*(getattr(answers, name) for name in _Saved.__struct_fields__)), _FORMATS)


def answers_from_json(data: bytes) -> Answers:
    return Answers(**structs.asdict(saved.loads("answers", data, _Saved, formats=_FORMATS)))
