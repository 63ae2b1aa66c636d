"""NHANES adults with CVD or hypertension, and whether they had sarcopenia at the examination."""

from ...clinical.logic import YES, all_of
from ...clinical.sarcopenia import low_mass, low_performance
from ...cohorts.sources import Sources
from ...intake.cohort import Cohort, Exclusion, enrol, under_age
from ..older_adults import scanned_participants


def from_nhanes(sources: Sources) -> Cohort:
    values = scanned_participants(sources)
    exclusions = (
        under_age(values, 60),
        Exclusion("Neither CVD nor hypertension", (values["cvd"] != 1) & (values["hypertension"] != 1)),
        Exclusion("No DXA scan, height or timed walk", ~values.known("asmi", "gait_speed"), for_missing_data=True),
    )
    return enrol(
        values,
        all_of(low_mass(values), low_performance(values)) == YES,
        "NHANES participants",
        exclusions,
        sources.hashes,
    )
