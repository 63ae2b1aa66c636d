"""Heart failure: imaging, exercise testing, rhythm, procedures and drugs."""

from ..formulas import predicted_peak_vo2, predicted_threshold_vo2
from ..variable import Unit
from .declare import MASS, MILLIMETRES, OXYGEN, PER_MINUTE, PERCENT, derived, number, treatment, yes_no

_IMAGING, _EXERCISE, _DRUGS = "Heart size and function", "Exercise test", "Heart-failure drugs"

VARIABLES = (
    number(
        "lvef", "LVEF", (PERCENT, Unit("fraction", 0.01)), 3, 85, aliases=("ef", "ejection fraction"), group=_IMAGING
    ),
    number("lvedd", "LV end-diastolic diameter", MILLIMETRES, 25, 120, aliases=("lvidd",), group=_IMAGING),
    number("lvesd", "LV end-systolic diameter", MILLIMETRES, 12, 115, aliases=("lvids",), group=_IMAGING),
    number("la_diameter", "Left atrial diameter", MILLIMETRES, 15, 100, aliases=("lad",), group=_IMAGING),
    number("lavi", "Left atrial volume index", Unit("mL/m²"), 8, 300, group=_IMAGING, skewed=True),
    number("cardiothoracic_ratio", "Cardiothoracic ratio", PERCENT, 30, 90, aliases=("ctr",), group=_IMAGING),
    number("vo2_rest", "VO2 at rest", OXYGEN, 1, 12, aliases=("resting vo2",), group=_EXERCISE),
    number("vo2_r1", "VO2 at RER 1.00", OXYGEN, 2, 80, aliases=("vo2 at r1",), group=_EXERCISE),
    number("hr_r1", "Heart rate at RER 1.00", PER_MINUTE, 30, 220, aliases=("hr at r1",), group=_EXERCISE),
    number("load_r1", "Load at RER 1.00", Unit("W", spellings=("watt", "watts")), 0, 500, group=_EXERCISE),
    number("peak_vo2", "Highest VO2 reached", OXYGEN, 3, 95, aliases=("vo2 peak",)),
    number("test_weight", "Weight at the exercise test", MASS, 22, 300),
    number("peak_rer", "Highest RER reached", Unit(""), 0.6, 1.9, aliases=("rer peak",)),
    number(
        "predicted_threshold_vo2",
        "Age-predicted threshold VO2",
        OXYGEN,
        5,
        30,
        derivation=derived(predicted_threshold_vo2, "age", "sex", typed=False),
    ),
    number(
        "predicted_peak_vo2",
        "Age-predicted peak VO2",
        OXYGEN,
        5,
        50,
        derivation=derived(predicted_peak_vo2, "age", "sex", typed=False),
    ),
    yes_no("ischaemic", "Ischaemic cause", "ischemic", "icm", "cad"),
    yes_no("sinus_rhythm", "Sinus rhythm"),
    yes_no("atrial_arrhythmia", "Atrial arrhythmia", "af", "atrial fibrillation"),
    treatment("paced_rhythm", "Paced rhythm", "pacing rhythm"),
    treatment("pacemaker", "Pacemaker"),
    treatment("defibrillator", "Defibrillator", "icd implanted"),
    treatment("bypass", "Bypass surgery", "cabg"),
    treatment("angioplasty", "Angioplasty", "pci"),
    yes_no("q_wave", "Q-wave infarct"),
    treatment("beta_blocker", "Beta-blocker", "beta blockers", group=_DRUGS),
    treatment("ace_inhibitor", "ACE inhibitor", "acei", group=_DRUGS),
    treatment("angiotensin_blocker", "Angiotensin blocker", "arb", group=_DRUGS),
    treatment("loop_diuretic", "Loop diuretic", group=_DRUGS),
    treatment("thiazide", "Thiazide", group=_DRUGS),
    treatment("potassium_sparing", "Potassium-sparing diuretic", "mra", group=_DRUGS),
    treatment("digoxin", "Digoxin", group=_DRUGS),
    treatment("nitrate", "Nitrate", "nitrates", group=_DRUGS),
    treatment("antiarrhythmic", "Antiarrhythmic", group=_DRUGS),
    treatment("anticoagulant", "Anticoagulant", group=_DRUGS),
    treatment("insulin", "On insulin"),
    yes_no("hf_exclusion", "Transplant, assist device, dialysis, congenital or pulmonary vascular disease"),
)
