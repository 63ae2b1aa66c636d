"""The copy of a visit that its tab holds, from which a server that has forgotten the visit carries on."""

from typing import Any

import msgspec

from riskdesk.core.clinical.units import Units
from riskdesk.core.errors import InputError
from riskdesk.core.scoring.case import Case
from riskdesk.core.studies import all_studies
from riskdesk.dashboard.visit import Visit

_PLAIN = ("study", "grouped", "from_peers", "export_patient", "image_format", "slide", "uploaded", "generation")


def copy_of(visit: Visit) -> dict[str, Any]:
    """The tab keeps this in memory. Only `lasting`, which holds no patient's value, goes to its storage."""
    visit.revision += 1
    notes = {study: one.notes for study, one in visit.case.studies.items() if any(one.notes.values())}
    return (
        {name: getattr(visit, name) for name in (*_PLAIN, "identity", "revision", "notes_restored")}
        | {"work": msgspec.json.encode((visit.case, visit.stand_ins, visit.units)).decode()}
        | {"lasting": {"study": visit.study, "notes": notes}}
    )


def restore(visit: Visit, change: dict[str, Any]) -> None:
    """Takes what a tab offers: its copy after a lost connection, and its stored notes after a reload."""
    if (copy := change.get("copy")) and copy["identity"] != visit.identity:
        _restore_copy(visit, copy)
    if (lasting := change.get("lasting")) and not visit.notes_restored:
        _restore_notes(visit, lasting)


def _restore_copy(visit: Visit, copy: dict[str, Any]) -> None:
    # Even if the rest fails, or the tab would go on offering it.
    visit.identity, visit.revision, visit.notes_restored = copy["identity"], copy["revision"], copy["notes_restored"]
    try:
        visit.case, visit.stand_ins, visit.units = msgspec.json.decode(
            copy["work"], type=tuple[Case, dict[str, Case], Units]
        )
    except (InputError, msgspec.DecodeError):
        visit.errors.append("The server lost this visit, and it could not be restored.")
        return
    for name in _PLAIN:
        setattr(visit, name, copy[name])


def _restore_notes(visit: Visit, lasting: dict[str, Any]) -> None:
    visit.notes_restored = True
    if lasting["study"] in all_studies():
        visit.turn_to(lasting["study"])
    for study in lasting["notes"].keys() & all_studies().keys():
        choices = visit.choices(study)
        choices.notes = {topic: str(text) for topic, text in lasting["notes"][study].items()} | choices.notes
