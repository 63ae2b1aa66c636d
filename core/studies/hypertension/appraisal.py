"""Zhang et al., appraised from their text."""

import math

from ...exhibits.paper.appraisal import Appraisal, Point
from ...stats.intervals import Z

PEOPLE, EVENTS = 4982, 1017
TESTED = math.ceil(PEOPLE / 10)
ACCURACY, PPV, SENSITIVITY = 0.670, 0.341, 0.930
HALF_WIDTH = Z * math.sqrt(ACCURACY * (1 - ACCURACY) / TESTED)
# Accuracy, PPV and sensitivity together fix the event rate, and so the share flagged.
IMPLIED_RATE = (1 - ACCURACY) / (1 - SENSITIVITY + SENSITIVITY * (1 - PPV) / PPV)
FLAGGED = IMPLIED_RATE * SENSITIVITY / PPV
TABNET_F1 = 2 * 0.421 * 0.476 / (0.421 + 0.476)

APPRAISAL = Appraisal(
    question="Does a transformer for tables predict new hypertension better than simpler models?",
    population="4,982 Chinese adults in CHNS, without hypertension in 2011 and seen again in 2015.",
    design="A 9:1 split, and six models on 16 and on 29 features. Baseline blood pressure is not among them.",
    headline="AMFormer on 29 features had a test AUC of 0.802, against 0.788 for logistic regression.",
    cohort="CHNS, China",
    people=PEOPLE,
    events=EVENTS,
    training_rows=PEOPLE - TESTED,
    candidates=29,
    published={
        "amformer": "AUC 0.802 (0.795 to 0.820)",
        "logistic": "AUC 0.788 (0.776 to 0.811)",
        "lightgbm": "AUC 0.753 (0.741 to 0.775)",
        "xgboost": "AUC 0.748 (0.735 to 0.773)",
        "tabnet": "AUC 0.734 (0.722 to 0.755)",
        "svm": "AUC 0.702 (0.689 to 0.726)",
    },
    auc=0.802,
    auc_note="the paper's own",
    strengths=(
        "It has a large cohort, with blood pressure measured three times at each visit.",
        "It gives its seed, grids and settings, and reports that logistic regression led on 16 features.",
        "It shows calibration plots for every model.",
    ),
    points=(
        Point(
            "Baseline blood pressure is left out",
            "It was measured for everyone, and is the main driver of onset within four years.",
        ),
        Point(
            "The threshold was tuned on the test set",
            "MCC was maximised on the test rows and then reported on them, which flatters every threshold metric.",
        ),
        Point(
            "The intervals are far too narrow",
            f"An accuracy of {ACCURACY:.3f} on {TESTED} people is uncertain by ±{HALF_WIDTH:.3f}. The printed 0.669 "
            f"to 0.675 is {HALF_WIDTH / 0.003:.0f} times narrower.",
        ),
        Point(
            "The high sensitivity comes from a low threshold",
            f"AMFormer's row implies that {FLAGGED:.0%} of people are flagged, {1 - PPV:.0%} of them wrongly. Flagging "
            f"nobody is right for {1 - EVENTS / PEOPLE:.1%}, against {ACCURACY:.1%}.",
        ),
        Point(
            "The metrics do not fit one table",
            f"TabNet's PPV and sensitivity on 16 features give an F1 of {TABNET_F1:.3f}, not the printed 0.468. "
            f"AMFormer's row implies an event rate of {IMPLIED_RATE:.1%}; the cohort's is {EVENTS / PEOPLE:.1%}.",
        ),
        Point(
            "The gain is not from banding alone",
            "The 29 features also add province, height, weight, waist and hip, which are new information.",
        ),
    ),
)
