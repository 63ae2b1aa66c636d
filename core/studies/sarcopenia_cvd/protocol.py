"""Chained equations, four screens, SMOTE and four models, over 100 splits."""

from ...training import learners
from ...training.analyses import odds_ratios, repeated_splits
from ...training.balance import SMOTE
from ...training.merit import area_under_roc
from ...training.preparation import Preparation, chained_equations
from ...training.protocol import ON_EVERYONE, Arm, Plan, Protocol
from ...training.selection.screens import screen
from ..older_adults import BEDSIDE
from . import cohorts

SIXTEEN = (
    *("bmi", "height", "age", "waist", "dbp", "sex", "sleep_hours", "child_contact", "bp_treated", "cesd"),
    *("sensory_problem", "comorbidity", "bun", "glucose", "hdl", "uric_acid"),
)
OTHER_CANDIDATES = (
    "married",
    "education",
    "rural",
    "smoker",
    "drinker",
    "sbp",
    "diabetes",
    "triglycerides",
    "hemoglobin",
    "albumin",
    "crp",
    "hba1c",
)
REQUIRED = ("age", "sex", "height", "weight", "bmi")
AS_IN_THE_PAPER = Preparation(chained_equations, log_skewed=False)

BEDSIDE_ARM = Arm(
    "bedside",
    "Bedside set, no blood tests",
    BEDSIDE,
    REQUIRED,
    Preparation(chained_equations),
    directions={"age": 1, "weight": -1, "calf": -1, "arm": -1},
    judging=ON_EVERYONE,
    analyses=(odds_ratios,),
)
PAPER = Arm(
    "paper",
    "The paper's set",
    SIXTEEN,
    REQUIRED,
    AS_IN_THE_PAPER,
    merit=area_under_roc,
    analyses=(odds_ratios, repeated_splits),
)
SCREENED = Arm(
    "screened",
    "Chosen by the paper's screens",
    (*SIXTEEN, *OTHER_CANDIDATES),
    REQUIRED,
    AS_IN_THE_PAPER,
    screen,
    merit=area_under_roc,
    analyses=(odds_ratios,),
)

PROTOCOL = Protocol(
    seed=2025,
    test_share=0.3,
    learners=(
        learners.LOGISTIC.tuned(C=(1.0, 0.1, 10.0)),
        learners.SVM.tuned(C=(1.0, 0.3), gamma=(0.02, 0.1)),
        learners.FOREST.tuned(n_estimators=[100], min_samples_leaf=(5, 20)),
        learners.XGBOOST.tuned(n_estimators=(60, 150), max_depth=(2, 4), learning_rate=[0.05], subsample=[0.8]),
    ),
    balance=SMOTE,
    plans={"nhanes": Plan(cohorts.from_nhanes, (BEDSIDE_ARM, PAPER, SCREENED))},
    own_arms=(PAPER, SCREENED, BEDSIDE_ARM),
)
