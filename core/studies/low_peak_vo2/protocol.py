"""A filter, wrappers and an exhaustive search with a Gaussian SVM, in ten folds."""

from ...training import learners
from ...training.analyses import selection_stability
from ...training.balance import UNBALANCED
from ...training.merit import accuracy_times_area
from ...training.preparation import Preparation, by_normality, nearest_neighbours
from ...training.protocol import ON_EVERYONE, Arm, Plan, Protocol
from ...training.selection.subsets import exhaustive_search, search_of_ten
from . import cohorts

FIVE = ("age", "bnp", "lvedd", "vo2_rest", "vo2_r1")
PAPERS_CANDIDATES = (
    *FIVE,
    *(
        "sex",
        "height",
        "weight",
        "bmi",
        "bsa",
        "estimated_asm",
        "estimated_asmi",
        "ischaemic",
        "predicted_threshold_vo2",
    ),
    *(
        "predicted_peak_vo2",
        "hemoglobin",
        "sodium",
        "creatinine",
        "conut",
        "pni",
        "gnri",
        "lvesd",
        "lvef",
        "la_diameter",
    ),
    *(
        "lavi",
        "cardiothoracic_ratio",
        "sinus_rhythm",
        "atrial_arrhythmia",
        "paced_rhythm",
        "heart_rate",
        "hr_r1",
        "load_r1",
    ),
)
RESTING = (
    *(
        "age",
        "sex",
        "bmi",
        "sbp",
        "heart_rate",
        "lvef",
        "smoker",
        "diabetes",
        "insulin",
        "ischaemic",
        "q_wave",
        "pacemaker",
    ),
    *(
        "defibrillator",
        "bypass",
        "angioplasty",
        "beta_blocker",
        "ace_inhibitor",
        "angiotensin_blocker",
        "digoxin",
        "nitrate",
    ),
    *("antiarrhythmic", "anticoagulant", "loop_diuretic", "thiazide", "potassium_sparing", "statin"),
    *("bun", "sodium", "hemoglobin", "glucose", "creatinine_clearance"),
)
REQUIRED = ("age", "sex", "bmi", "vo2_r1")
DIRECTIONS = {
    **dict.fromkeys(("age", "heart_rate", "diabetes", "bun"), 1),
    **dict.fromkeys(("lvef", "hemoglobin", "creatinine_clearance", "vo2_r1"), -1),
}
CLAMPED = Preparation(nearest_neighbours, by_normality, log_skewed=False)


def _searched(candidates: tuple[str, ...]) -> Arm:
    return Arm(
        "search",
        "The paper's search and clamping",
        candidates,
        REQUIRED,
        CLAMPED,
        exhaustive_search,
        merit=accuracy_times_area,
        analyses=(selection_stability,),
    )


def _unclamped(key: str, label: str, candidates: tuple[str, ...]) -> Arm:
    return Arm(
        key,
        label,
        candidates,
        REQUIRED,
        Preparation(nearest_neighbours),
        search_of_ten,
        always=("age", "sex", "bmi"),
        directions=DIRECTIONS,
        judging=ON_EVERYONE,
    )


PAPER = Arm("paper", "The paper's five predictors", FIVE, REQUIRED, CLAMPED, merit=accuracy_times_area)

PROTOCOL = Protocol(
    seed=135,
    test_share=0.2,
    folds=10,
    missing_limit=0.6,
    learners=(
        learners.LOGISTIC.tuned(C=(1.0, 0.1, 10.0)),
        learners.SVM.tuned(C=(1.0, 0.3, 3.0, 10.0), gamma=(0.01, 0.03, 0.1, 0.3)),
        learners.FOREST.tuned(n_estimators=[200], min_samples_leaf=(5, 15)),
    ),
    balance=UNBALANCED,
    plans={
        "cleveland": Plan(cohorts.from_cleveland, (_unclamped("resting", "Resting data", RESTING), _searched(RESTING))),
        "simulated": Plan(cohorts.simulated, (PAPER, _searched(PAPERS_CANDIDATES))),
    },
    own_arms=(
        _unclamped("selected", "The search's choice, with age, sex and BMI", PAPERS_CANDIDATES),
        _searched(PAPERS_CANDIDATES),
        PAPER,
    ),
)
