"""Invented patients for all the studies at once, in canonical units."""

_NO_HISTORY = dict.fromkeys(("smoker", "diabetes", "hypertension", "bp_treated", "statin", "cvd", "asian"), "no")

EXAMPLES: dict[str, dict[str, object]] = {
    "Woman of 68, slowing down": {
        **_NO_HISTORY,
        **{"age": 68, "sex": "female", "sbp": 132, "dbp": 78, "heart_rate": 74, "education": "high school"},
        **{"height": 158, "weight": 55, "waist": 82, "calf": 32.5, "arm": 26.5, "gait_speed": 0.9, "grip": 17},
        **{"total_cholesterol": 215, "hdl": 58, "triglycerides": 120, "glucose": 94, "fasting_glucose": 94},
        **{"hba1c": 5.6, "creatinine": 0.8, "uacr": 12, "subclinical_cvd": "no"},
    },
    "Man of 74, heart failure": {
        **_NO_HISTORY,
        **dict.fromkeys(("hypertension", "bp_treated", "statin", "cvd", "beta_blocker", "angioplasty"), "yes"),
        **{"age": 74, "sex": "male", "sbp": 118, "dbp": 70, "heart_rate": 70, "lvef": 30, "vo2_r1": 8.4},
        **{"height": 172, "weight": 69, "waist": 94, "calf": 34, "arm": 28, "gait_speed": 0.8},
        **{"total_cholesterol": 160, "hdl": 44, "creatinine": 1.3, "hemoglobin": 12.8, "creatinine_clearance": 49},
    },
}
