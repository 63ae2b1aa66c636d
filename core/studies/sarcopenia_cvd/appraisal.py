"""Yu et al., appraised from their text."""

import numpy as np

from ...clinical.formulas import asm_wen_kg
from ...exhibits.paper.appraisal import Appraisal, Point
from ...stats.thresholds import Confusion

CASES, OTHERS, ACCURACY = 60, 263, 0.8050
# Read with no sarcopenia as the positive class, the printed sensitivity and accuracy give whole numbers.
_TN = round(0.8061 * OTHERS)
_TP = round(ACCURACY * (CASES + OTHERS)) - _TN
XGBOOST = Confusion(*map(np.array, (_TP, OTHERS - _TN, CASES - _TP, _TN)))
BEST_POSSIBLE_PPV = CASES / (CASES + round(0.10 * OTHERS))
_WEIGHTS = np.linspace(40, 90, 5001)
LOW_MASS_BMI = (
    float(np.interp(7.35 * 1.63**2, asm_wen_kg(_WEIGHTS, np.array(163), np.array(70), np.array(1)), _WEIGHTS)) / 1.63**2
)

APPRAISAL = Appraisal(
    question="Which older adults with cardiovascular disease will develop sarcopenia within four years?",
    population="1,080 Chinese adults aged 60 or over in CHARLS, with heart disease "
    "or stroke and no sarcopenia in 2011.",
    design="Screening to 16 predictors, a 70:30 split with SMOTE, four models, and 100 random seeds.",
    headline="XGBoost had a test AUC of 0.867, against 0.846 for logistic regression.",
    cohort="CHARLS, China",
    people=1080,
    events=201,
    training_rows=757,
    candidates=16,
    published={
        "xgboost": "AUC 0.867 (0.818 to 0.916)",
        "logistic": "AUC 0.846 (0.792 to 0.900)",
        "forest": "AUC 0.877 (0.837 to 0.917)",
    },
    auc=0.867,
    auc_note="the paper's own; only the retained predictors are counted",
    strengths=(
        "It asks a prospective question in a national cohort, and excludes sarcopenia at baseline.",
        "It oversamples the training rows only, and includes logistic regression.",
        "It gives intervals, and repeats its explanation by sex.",
    ),
    points=(
        Point(
            "The positive class is reversed",
            f"With {CASES} cases and a specificity of 0.90, PPV cannot exceed {BEST_POSSIBLE_PPV:.2f}, yet 0.97 is "
            "printed. The figures fit if "
            f"no sarcopenia is positive. For sarcopenia, XGBoost's PPV is {XGBOOST.ppv:.2f} and its F1 is "
            f"{XGBOOST.f1:.2f}.",
        ),
        Point(
            "The Brier score is the error rate",
            f"The printed 0.1950 equals 1 − accuracy, {1 - ACCURACY:.4f}, as 0/1 predictions give. So calibration was "
            "not measured.",
        ),
        Point(
            "Accuracy is below doing nothing",
            f"Calling everyone healthy is right for {OTHERS / (CASES + OTHERS):.1%}; the model is right for "
            f"{ACCURACY:.1%}.",
        ),
        Point(
            "The label is partly a formula of the predictors",
            "Mass is estimated from weight, height, age and sex. For a man of 70 and 163 cm, low mass means only a "
            f"BMI under {LOW_MASS_BMI:.1f}. BMI, height and age are the top three features.",
        ),
        Point(
            "The odds ratio's interval is on the wrong scale",
            f"The interval 1.87 to 23.02 has its midpoint, {(1.87 + 23.02) / 2:.3f}, at the estimate of 12.45. It "
            "should be symmetric in logarithms.",
        ),
        Point(
            "The test set chose the model and the threshold",
            "That flatters both. The threshold of 0.457 is also on SMOTE's 1:1 scale, so it is not a risk of 45.7%.",
        ),
    ),
)
