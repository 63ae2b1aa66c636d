"""Circulation Reports 2025;7:257, appraised from its text."""

from ...exhibits.paper.appraisal import Appraisal, Point
from ...stats.intervals import wilson
from ...stats.thresholds import Confusion

TRAINING, TRAINING_LOW, TEST_LOW = 275, 111, 27
FOUND = round(0.78 * TEST_LOW)
_, LOW, HIGH = wilson(FOUND, TEST_LOW)
SCREENING = Confusion.expected(0.95, 0.71, TRAINING_LOW / TRAINING, TRAINING).whole_people()

APPRAISAL = Appraisal(
    question="Can data short of maximal exercise identify a peak VO2 of 14 mL/kg/min or less in heart failure?",
    population="343 patients at one Japanese centre, with an LVEF under 50% and a maximal cycle test.",
    design="A 4:1 split; a filter, wrappers and a search of every subset of 14 candidates with a Gaussian SVM.",
    headline="Five predictors, led by VO2 at RER 1.00, had a test AUC of 0.94.",
    cohort="Osaka, Japan",
    people=343,
    events=138,
    training_rows=TRAINING,
    candidates=33,
    published={"svm": "AUC 0.94 (0.89 to 1.00)"},
    auc=0.928,
    auc_note="the paper's own, in training",
    strengths=(
        "It answers a real problem: many patients cannot exercise to their maximum.",
        "Its thresholds were fixed on training data, and its test figures agree with one another.",
        "It describes its signal processing fully enough to repeat, and supplies its model.",
    ),
    points=(
        Point(
            "The intended patients were excluded",
            "The tool is for people who cannot reach maximal effort, but everyone with a peak RER under 1.10 was "
            "left out. The median was 1.29.",
        ),
        Point(
            "One predictor does most of the work",
            f"VO2 at R1 alone has an AUC of 0.887, and four more add {0.928 - 0.887:.3f}. It also bounds the label: "
            "if it is over 14, so is the peak.",
        ),
        Point(
            "The test set is very small",
            f"Finding {FOUND} of {TEST_LOW} has a 95% interval of {LOW:.0%} to {HIGH:.0%}. Even {TEST_LOW} of "
            f"{TEST_LOW} allows {wilson(TEST_LOW, TEST_LOW)[1]:.0%}, so under 5% missed is not confirmed.",
        ),
        Point(
            "The five predictors may not be special",
            f"They won among {2**14 - 1:,} subsets on the same {TRAINING} people, while every size from 3 to 14 had "
            "an AUC of 0.907 to 0.928.",
        ),
        Point(
            "14 is not the guideline's threshold here",
            f"{320 / 343:.1%} took a beta-blocker, for whom it is 12. The low group's median was 12.3.",
        ),
        Point(
            "The screening F1 is really the PPV",
            f"A sensitivity of 0.95 and a specificity of 0.71 give a PPV of {SCREENING.ppv:.2f}, the figure printed "
            f"as F1. F1 is {SCREENING.f1:.2f}.",
        ),
    ),
)
