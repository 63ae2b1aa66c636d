"""The NHANES years with both a DXA scan and a timed walk, which the two sarcopenia studies share."""

from ..clinical.values import Values
from ..cohorts import nhanes
from ..cohorts.sources import Sources
from ..intake.cohort import cleaned

BEDSIDE = ("age", "sex", "height", "weight", "waist", "calf", "arm")


def scanned_participants(sources: Sources) -> Values:
    people = nhanes.with_limb_mass(sources, nhanes.participants(sources, (1999, 2001)))
    return cleaned(dict(people.items()), derive=("bmi", "egfr", "asmi", "estimated_asmi"))
