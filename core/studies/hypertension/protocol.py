"""Plausibility limits with KNN repair, banded features, and six models on a 9:1 split."""

from dataclasses import replace

from ...model.encoder import Band
from ...training import learners
from ...training.balance import UNBALANCED
from ...training.preparation import Preparation, nearest_neighbours
from ...training.protocol import HELD_OUT_AND_NESTED, ON_EVERYONE, Arm, Plan, Protocol
from . import cohorts

PLAUSIBLE = {"waist": (40, 180), "hip": (40, 180), "whr": (0.6, 1.3), "bmi": (10, 50)}
BANDS = {
    "age": Band((25, 40, 55, 65)),
    "skinfold": Band((10, 16, 22)),
    "whr": Band((0.8, 0.85, 0.9, 1)),
    "hip": Band((80, 90, 100)),
    "waist": Band((70, 80, 90)),
    "bmi": Band((18.5, 24, 28)),
    "income": Band((10_000, 20_000, 30_000)),
    # The three-level education is a band of the seven-level one.
    "schooling": Band((3, 4)),
}
SHARED = (
    *(
        "rural",
        "insured",
        "employed",
        "diabetes",
        "sex",
        "smoking_history",
        "drinking",
        "marital_status",
        "bmi",
        "income",
    ),
    *("tea", "bed_hours", "age", "skinfold", "whr"),
)
CLINIC = ("age", "sex", "bmi", "smoker", "diabetes", "education", "total_cholesterol", "glucose", "heart_rate")
REQUIRED = ("age", "sex", "bmi", "sbp", "dbp")
SMOOTH = Preparation(nearest_neighbours, plausible=PLAUSIBLE)
BANDED = replace(SMOOTH, log_skewed=False, bands=BANDS)
ONLY_BANDS = replace(BANDED, bands={key: Band(BANDS[key].edges, replaces=True) for key in ("bmi", "income")})

RISK_FACTORS = ("age", "sbp", "dbp", "bmi", "smoker", "diabetes", "glucose", "total_cholesterol")
WITH_BP = Arm(
    "with-bp",
    "With baseline BP",
    (*CLINIC, "sbp", "dbp"),
    REQUIRED,
    SMOOTH,
    directions=dict.fromkeys(RISK_FACTORS, 1),
    judging=ON_EVERYONE,
)
WITHOUT_BP = Arm("without-bp", "Without BP, as in the paper", CLINIC, REQUIRED, BANDED, judging=HELD_OUT_AND_NESTED)
SIXTEEN = Arm("16-features", "The paper's 16 features", (*SHARED, "education"), REQUIRED, ONLY_BANDS)
TWENTY_NINE = Arm(
    "29-features",
    "The paper's 29 features",
    (*SHARED, "province", "schooling", "height", "weight", "waist", "hip"),
    REQUIRED,
    BANDED,
)

_COSTS = (0.01, 0.001, 0.1, 1.0, 10.0, 100.0)
_BOOSTING = {
    "max_depth": (2, 3, 4, 5, 6),
    "n_estimators": (50, 100, 150, 200),
    "learning_rate": [0.05],
    "subsample": [0.8],
    "colsample_bytree": [0.8],
}

PROTOCOL = Protocol(
    seed=3123,
    test_share=0.1,
    learners=(
        learners.LOGISTIC.tuned(C=_COSTS),
        # Here and for TabNet, the paper's settings come first. Its kernel has only cubic terms, without an offset.
        learners.SVM.tuned(
            {"C": [1.0], "degree": [3]}, {"C": (0.01, 0.1, 1.0), "degree": [3], "offset": [1.0], "gamma": (0.003, 0.03)}
        ),
        learners.XGBOOST.tuned(_BOOSTING),
        learners.LIGHTGBM.tuned(_BOOSTING),
        learners.TABNET.tuned(
            {"learning_rate": [0.001], "steps": [3], "epochs": [150], "patience": [30]},
            {"learning_rate": [0.02], "steps": (1, 3), "epochs": [60], "patience": [10]},
        ),
        # size=["paper"] trains the published size, which takes minutes an epoch on one core.
        learners.AMFORMER.tuned(size=["small"], epochs=[60]),
    ),
    balance=UNBALANCED,
    plans={
        "framingham": Plan(cohorts.from_framingham, (WITH_BP, WITHOUT_BP)),
        "simulated": Plan(cohorts.simulated, (TWENTY_NINE, SIXTEEN)),
    },
    own_arms=(WITH_BP, TWENTY_NINE, SIXTEEN),
)
