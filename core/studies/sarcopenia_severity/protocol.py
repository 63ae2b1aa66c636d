"""Robust scaling, SMOTE, LASSO or forest selection, and a stack against its comparators, on four levels and on two."""

from dataclasses import replace

from ...model.encoder import Band
from ...training import learners
from ...training.analyses import ablation
from ...training.balance import SMOTE
from ...training.merit import f1
from ...training.parts import PartsArm
from ...training.preparation import Preparation, chained_equations, median_and_iqr
from ...training.protocol import HELD_OUT, HELD_OUT_AND_NESTED, ON_EVERYONE, Arm, Judging, Plan, Protocol
from ...training.selection.lasso import lasso_or_forest
from ..older_adults import BEDSIDE
from . import cohorts

THIRTY_ONE = (
    *("grip_right", "grip_left", "grip_right_1", "grip_right_2", "grip_left_2", "grip_dominant", "grip_non_dominant"),
    *("grip_right_grade", "grip_left_grade", "sppb", "sppb_chair", "rises_30s", "rises_30s_grade", "up_and_go"),
    *("up_and_go_grade", "asm", "skeletal_muscle", "fat_mass", "metabolic_rate", "calf", "weight", "bmi", "bmi_grade"),
    *("composition_score", "plantar_flexion", "dorsal_flexion", "age", "sex", "education", "smoker", "sleep_disorder"),
)
# What other cohorts hold in place of the paper's own columns.
STAND_INS = ("height", "grip", "knee_force", "gait_speed", "chair_stand", "asmi", "body_fat")
REQUIRED = ("age", "sex", "height", "weight", "bmi", "gait_speed")

PARTS = PartsArm(
    "parts",
    "The rule, on predicted parts",
    (*BEDSIDE, "low_performance"),
    ("age", "sex", "height", "weight"),
    Preparation(chained_equations),
    directions={"age": 1, "weight": -1, "calf": -1, "arm": -1},
    judging=ON_EVERYONE,
    given="low_performance",
    parts=cohorts.measured_parts,
    rule=cohorts.level_of,
    part_count=3,
)
SCREENING = Arm(
    "screening",
    "No scan or dynamometer",
    (*BEDSIDE, "gait_speed"),
    REQUIRED,
    # The label changes at exactly 1 m/s. A slope beside that step makes faster walking raise some patients' risk.
    Preparation(chained_equations, scaling=median_and_iqr, bands={"gait_speed": Band((1.0,), replaces=True)}),
    judging=ON_EVERYONE,
    analyses=(ablation,),
)
DEFINING = Arm(
    "defining",
    "With the defining measures",
    (*THIRTY_ONE, *STAND_INS),
    REQUIRED,
    Preparation(chained_equations, log_skewed=False, scaling=median_and_iqr),
    lasso_or_forest,
    always=("sex",),
    merit=f1,
    judging=HELD_OUT_AND_NESTED,
    analyses=(ablation,),
)


def _on_four_levels_and_two(arm: Arm, judging: Judging) -> tuple[Arm, Arm]:
    two = replace(
        arm,
        key=f"{arm.key}-binary",
        label=f"{arm.label}, two classes",
        two_levels=True,
        variables_from=arm.key,
        selector=None,
        judging=judging,
    )
    return arm, two


SCREENING_ARMS = _on_four_levels_and_two(SCREENING, ON_EVERYONE)
DEFINING_ARMS = _on_four_levels_and_two(DEFINING, HELD_OUT)

PROTOCOL = Protocol(
    seed=2907,
    test_share=0.2,
    learners=(
        learners.ORDINAL,
        learners.LOGISTIC.tuned(C=(1.0, 0.1, 100.0)),
        learners.TREE.tuned(min_samples_leaf=(5, 40)),
        learners.SVM.tuned({"C": (1.0, 10.0)}, {"C": [100.0], "gamma": [0.001]}),
        learners.ADABOOST.tuned(
            {"n_estimators": [50], "learning_rate": [0.01]}, {"n_estimators": [200], "learning_rate": [1.0]}
        ),
        learners.FOREST.tuned(n_estimators=[300], min_samples_leaf=[5]),
        learners.BOOSTING.tuned(
            {"n_estimators": [200], "max_depth": [3], "learning_rate": [0.05], "max_features": ["log2"]},
            {
                "n_estimators": [300],
                "max_depth": [7],
                "learning_rate": [0.05],
                "subsample": [0.8],
                "max_features": ["log2"],
            },
        ),
        learners.XGBOOST.tuned(n_estimators=[150], max_depth=(2, 4), learning_rate=[0.05], subsample=[0.8]),
        learners.MLP.tuned(
            hidden_layer_sizes=[50], learning_rate_init=[0.01], activation=("relu", "tanh"), alpha=(1e-4, 0.1)
        ),
    ),
    stack=("forest", "boosting", "mlp"),
    balance=SMOTE,
    plans={
        "nhanes": Plan(cohorts.from_nhanes, (PARTS, *SCREENING_ARMS, *DEFINING_ARMS)),
        "bilbao": Plan(cohorts.from_bilbao, DEFINING_ARMS),
    },
    own_arms=(*SCREENING_ARMS, *DEFINING_ARMS),
)
