"""The Cleveland Clinic's heart-failure cohort, and the paper's Table 2 as a simulation."""

import numpy as np

from ...cohorts.simulate import Recipe, normal, percent, quartiles, shares, simulate
from ...cohorts.sources import Sources
from ...exercise.verdict import LOW_PEAK, MAXIMAL_RER
from ...intake.cohort import Cohort, Exclusion, cleaned, enrol

_CLEVELAND = {
    **{"age": "age", "sex": "male", "bmi": "bmi", "sbp": "resting.systolic.bp", "heart_rate": "resting.hr"},
    **{"lvef": "lvef.metabl", "smoker": "smknow", "insulin": "insulin", "ischaemic": "cad", "q_wave": "q.wave.mi"},
    **{"pacemaker": "surgery.pacemaker", "defibrillator": "surgery.aicd.implant", "bypass": "surgery.cabg"},
    **{"angioplasty": "surgery.pci", "beta_blocker": "betablok", "ace_inhibitor": "acei", "digoxin": "digoxin"},
    **{"angiotensin_blocker": "angioten.II", "antiarrhythmic": "anti.arrhy", "anticoagulant": "anti.coag"},
    **{"nitrate": "nitrates", "loop_diuretic": "diuretic.loop", "thiazide": "diuretic.thiazide"},
    **{"potassium_sparing": "diuretic.potassium.spar", "statin": "lipidrx.statin"},
}
_LABORATORY = {"bun": "bun", "sodium": "sodium", "hemoglobin": "hgb", "glucose": "glucose"}


def from_cleveland(sources: Sources) -> Cohort:
    raw = sources.r_table("cleveland/peakVO2.rda", "peakVO2").astype(float)
    columns = {key: raw[name] for key, name in _CLEVELAND.items()}
    # Values with more than two decimals were imputed using the outcome, and would leak it.
    columns |= {
        key: raw[name].where((raw[name] - raw[name].round(2)).abs() < 1e-9) for key, name in _LABORATORY.items()
    }
    columns |= {
        "creatinine_clearance": raw["crcl"].where(columns["bun"].notna()),
        "diabetes": raw[["niddm", "insulin"]].max(axis=1),
    }
    exclusions = (
        Exclusion("Under 20", raw["age"].to_numpy() < 20),
        Exclusion("Peak RER under 1.10", raw["peak.rer"].to_numpy() < MAXIMAL_RER),
    )
    return enrol(
        cleaned(columns), raw["peak.vo2"].to_numpy() <= LOW_PEAK, "Patients tested", exclusions, sources.hashes
    )


TABLE_2 = Recipe(
    sizes=(205, 138),
    margins={
        "age": (lambda z: quartiles(51, 42, 61)(z).clip(20, 85), lambda z: quartiles(59, 51, 67)(z).clip(20, 85)),
        "sex": (percent(82.9), percent(78.3)),
        "bmi": (normal(23.1, 3.7), normal(23.6, 3.9)),
        "ischaemic": (percent(23.4), percent(34.1)),
        "atrial_arrhythmia": (percent(4.9), percent(10.1)),
        "paced_rhythm": (percent(8.8), percent(24.6)),
        "pacemaker": (percent(20.5), percent(44.2)),
        "beta_blocker": (percent(91.7), percent(95.7)),
        "hemoglobin": (normal(13.9, 1.6), normal(13.1, 1.6)),
        "sodium": (quartiles(140, 138, 141), quartiles(138, 136, 140)),
        "creatinine": (quartiles(0.93, 0.79, 1.05), quartiles(1.06, 0.88, 1.33)),
        "bnp": (quartiles(97, 41, 214), quartiles(226, 127, 405)),
        "conut": (shares(34, 34.3, 19, 9, 3.7), shares(18, 24.8, 28, 18, 11.2)),
        "pni": (normal(50.6, 4.7), normal(48.1, 4.8)),
        "gnri": (normal(105.0, 9.5), normal(103.8, 9.4)),
        "lvedd": (normal(64.6, 10.5), normal(68.3, 12.0)),
        "lvesd": (normal(56.2, 12.2), normal(61.5, 13.1)),
        "lvef": (lambda z: quartiles(31, 24, 37)(z).clip(max=49), lambda z: quartiles(25, 20, 33)(z).clip(max=49)),
        "la_diameter": (normal(43, 8), normal(48, 9)),
        "lavi": (quartiles(42.7, 31.7, 57.9), quartiles(54.8, 42.4, 69.8)),
        "cardiothoracic_ratio": (quartiles(51, 48, 55), quartiles(55, 52, 59)),
        "heart_rate": (quartiles(76, 70, 84), quartiles(75, 69, 81)),
        "vo2_rest": (quartiles(3.7, 3.4, 4.1), quartiles(3.4, 3.1, 3.7)),
        "hr_r1": (quartiles(101, 91, 111), quartiles(90, 79, 102)),
        "vo2_r1": (quartiles(10.8, 9.4, 12.9), lambda z: quartiles(7.8, 6.5, 8.9)(z).clip(max=LOW_PEAK)),
        "load_r1": (quartiles(57, 46, 76), quartiles(41, 31, 50)),
    },
    correlations={
        ("lvedd", "lvesd"): 0.95,
        ("lvedd", "lvef"): -0.45,
        ("lvesd", "lvef"): -0.6,
        ("vo2_r1", "load_r1"): 0.65,
        ("vo2_r1", "vo2_rest"): 0.3,
        ("vo2_r1", "hr_r1"): 0.35,
        ("load_r1", "hr_r1"): 0.3,
        ("heart_rate", "hr_r1"): 0.55,
        ("la_diameter", "lavi"): 0.65,
        ("lavi", "bnp"): 0.35,
        ("lavi", "cardiothoracic_ratio"): 0.35,
        ("bnp", "lvef"): -0.15,
        ("paced_rhythm", "pacemaker"): 0.6,
        ("pni", "conut"): -0.6,
        ("pni", "gnri"): 0.45,
        ("gnri", "bmi"): 0.6,
        ("pni", "hemoglobin"): 0.3,
        ("age", "creatinine"): 0.25,
    },
    assumed={
        "vo2_r1": lambda values, _: np.maximum(values["vo2_r1"], values["vo2_rest"]),
        "height": lambda values, random: random.normal(156 + 13 * values["sex"], 6),
        "weight": lambda values, _: values["bmi"] * (values["height"] / 100) ** 2,
        "sinus_rhythm": lambda values, _: (1 - values["paced_rhythm"]) * (1 - values["atrial_arrhythmia"]),
    },
    derive=("bsa", "estimated_asmi", "predicted_threshold_vo2", "predicted_peak_vo2"),
)


def simulated(sources: Sources) -> Cohort:
    return simulate(TABLE_2, seed=3)
