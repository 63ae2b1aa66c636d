"""Derived measurements. Sex is 1 for male and 0 for female; NaN in gives NaN out."""

import numpy as np

from .logic import by_sex
from .values import Array

UNABLE_TO_RISE_S = 61.0
ACR_MG_MMOL = 0.113


def per_height_squared(kg: Array, height_cm: Array) -> Array:
    return kg / (height_cm / 100) ** 2


def egfr_ckd_epi_2021(creatinine_mg_dl: Array, age: Array, sex: Array) -> Array:
    """Inker et al., N Engl J Med 2021;385:1737."""
    ratio = creatinine_mg_dl / by_sex(sex, 0.9, 0.7)
    low_part = np.minimum(ratio, 1) ** by_sex(sex, -0.302, -0.241)
    return 142 * low_part * np.maximum(ratio, 1) ** -1.2 * 0.9938**age * by_sex(sex, 1, 1.012)


def egfr_chinese_mdrd(creatinine_mg_dl: Array, age: Array, sex: Array) -> Array:
    """The refitted form of Ma et al., J Am Soc Nephrol 2006;17:2937."""
    return 175 * creatinine_mg_dl**-1.234 * age**-0.179 * by_sex(sex, 1, 0.79)


KDIGO_G = ("G1", "G2", "G3a", "G3b", "G4", "G5")
KDIGO_A = ("A1", "A2", "A3")
KDIGO_RISK = ("low", "moderate", "high", "very high")
_KDIGO_GRID = np.array([[0, 1, 2], [0, 1, 2], [1, 2, 3], [2, 3, 3], [3, 3, 3], [3, 3, 3]])


def kdigo(egfr: Array, uacr_mg_g: Array, given_in_si: Array | bool = False) -> tuple[Array, Array, Array]:
    """Positions in KDIGO_G, KDIGO_A and KDIGO_RISK. An unknown measurement takes its best category.

    KDIGO's limits of 3 and 30 mg/mmol are not conversions of its 30 and 300 mg/g, so each unit is held to its own.
    """
    g = (egfr[:, None] < np.array([90, 60, 45, 30, 15])).sum(axis=1)
    ratio = np.round(uacr_mg_g * np.where(given_in_si, ACR_MG_MMOL, 0.1), 6)
    a = (ratio >= 3).astype(int) + (ratio > 30)
    return g, a, _KDIGO_GRID[g, a]


def remnant_cholesterol(total: Array, hdl: Array, ldl: Array) -> Array:
    return total - hdl - ldl


def asm_wen_kg(weight_kg: Array, height_cm: Array, age: Array, sex: Array) -> Array:
    """Wen et al., Asia Pac J Clin Nutr 2011;20:551, which codes men as 1 and women as 2."""
    return 0.193 * weight_kg + 0.107 * height_cm - 4.157 * by_sex(sex, 1, 2) - 0.037 * age - 2.631


def sppb_parts(together_s: Array, semi_s: Array, tandem_s: Array, walk_4m_s: Array, chair_s: Array) -> Array:
    """Balance, walk and chair points (Guralnik et al., J Gerontol 1994;49:M85). Balance stops at the first failure."""
    tandem = np.where(np.isnan(tandem_s), np.nan, (tandem_s >= 3).astype(float) + (tandem_s >= 10))
    semi = np.where(semi_s >= 10, 1 + tandem, semi_s * 0)
    balance = np.where(together_s >= 10, 1 + semi, together_s * 0)
    return np.stack([balance, _points(walk_4m_s, (4.81, 6.2, 8.7, 1e9)), _points(chair_s, (11.19, 13.69, 16.69, 60))])


def _points(seconds: Array, longest: tuple[float, ...]) -> Array:
    return np.where(np.isnan(seconds), np.nan, (np.round(seconds, 2)[:, None] <= np.array(longest)).sum(axis=1))


def bsa_du_bois_m2(weight_kg: Array, height_cm: Array) -> Array:
    return 0.007184 * weight_kg**0.425 * height_cm**0.725


def conut(albumin_g_dl: Array, lymphocytes_per_ul: Array, cholesterol_mg_dl: Array) -> Array:
    """Ignacio de Ulibarri et al., Nutr Hosp 2005;20:38."""

    def steps_below(value: Array, limits: tuple[float, ...]) -> Array:
        return (value[:, None] < np.array(limits)).sum(axis=1) + value * 0

    return (
        2 * steps_below(albumin_g_dl, (3.5, 3.0, 2.5))
        + steps_below(lymphocytes_per_ul, (1600, 1200, 800))
        + steps_below(cholesterol_mg_dl, (180, 140, 100))
    )


def pni(albumin_g_dl: Array, lymphocytes_per_ul: Array) -> Array:
    """Onodera et al., Nihon Geka Gakkai Zasshi 1984;85:1001."""
    return 10 * albumin_g_dl + 0.005 * lymphocytes_per_ul


def gnri(albumin_g_dl: Array, weight_kg: Array, height_cm: Array, sex: Array) -> Array:
    """Bouillanne et al., Am J Clin Nutr 2005;82:777: Lorentz ideal weight, with the ratio capped at 1."""
    ideal_kg = height_cm - 100 - (height_cm - 150) / by_sex(sex, 4, 2.5)
    return 14.89 * albumin_g_dl + 41.7 * np.minimum(weight_kg / ideal_kg, 1)


def predicted_threshold_vo2(age: Array, sex: Array) -> Array:
    """Japanese adults on a cycle, as printed in Circ Rep 2025;7:257."""
    return by_sex(sex, 21.44 - 0.100 * age, 19.35 - 0.069 * age)


def predicted_peak_vo2(age: Array, sex: Array) -> Array:
    """Japanese adults on a cycle, as printed in Circ Rep 2025;7:257."""
    return by_sex(sex, 42.29 - 0.272 * age, 35.58 - 0.196 * age)
