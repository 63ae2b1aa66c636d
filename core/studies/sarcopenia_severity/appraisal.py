"""Ruziboev et al., appraised from their text."""

from ...exhibits.paper.appraisal import Appraisal, Point
from ...stats.intervals import wilson

TESTED, PEOPLE = 133, 664
STACK_RIGHT, XGBOOST_RIGHT, TREE_WRONG = round(0.9699 * TESTED), round(0.9624 * TESTED), round((1 - 0.8797) * TESTED)
_, LOW, HIGH = wilson(STACK_RIGHT, TESTED)
TREE_BRIER = 2 * TREE_WRONG / TESTED

APPRAISAL = Appraisal(
    question="Can a stack of models grade sarcopenia into four levels of severity?",
    population="664 community-dwelling older adults in Incheon, Korea, with 97 variables.",
    design="An 80:20 split with SMOTE, LASSO and forest selection to 31 features, and a stack against single models.",
    headline="The stack was right for 97.0% of 133 test cases on four levels.",
    cohort="Incheon, Korea; events inferred from its test set",
    people=PEOPLE,
    # The paper gives no class counts. Its stratified test set has 28 positives.
    events=round(PEOPLE * 28 / TESTED),
    training_rows=PEOPLE - TESTED,
    candidates=97,
    published={
        "stack": "accuracy 0.970 on four levels; AUC 0.997 on two",
        "xgboost": "accuracy 0.962 on four levels",
        "boosting": "accuracy 0.947 on four levels",
        "forest": "accuracy 0.917 on four levels",
        "adaboost": "accuracy 0.880 on four levels",
        "tree": "accuracy 0.880 on four levels",
        "svm": "accuracy 0.820 on four levels",
        "mlp": "accuracy 0.805 on four levels",
    },
    auc=0.95,
    auc_note="a stand-in for the paper's near-perfect figure",
    shows_circularity=True,
    strengths=(
        "It grades severity, where most papers stop at yes or no.",
        "It prints every model's settings and confusion matrix, so its figures can be checked.",
        "It includes an ablation, and adds XGBoost as a further benchmark.",
    ),
    points=(
        Point(
            "The predictors define the label",
            "Grip, muscle mass, SPPB, chair stand and sex make the label and are also inputs. Anyone who holds them "
            "can apply the rule and be right every time.",
        ),
        Point(
            "The cut-offs are AWGS 2019, not EWGSOP2",
            "It names EWGSOP2 but uses grip 28/18 kg, gait 1.0 m/s and 12 s. EWGSOP2 has 27/16 kg, 0.8 m/s and 15 s, "
            "with different logic.",
        ),
        Point(
            "The stack is not shown to be best",
            f"It gets {STACK_RIGHT} of {TESTED} right (95% interval {LOW:.1%} to {HIGH:.1%}) and XGBoost gets "
            f"{XGBOOST_RIGHT}. On two classes, boosting alone does better.",
        ),
        Point(
            "The kappa printed is not the kappa defined",
            "Its formula is unweighted, which cannot exceed accuracy, yet 0.9738 is above 0.9699. It must be the "
            "quadratic-weighted kind.",
        ),
        Point(
            "The four-level Brier score is divided by four",
            f"A tree with {TREE_WRONG} errors in {TESTED} scores {TREE_BRIER:.4f}; a quarter of that is the printed "
            f"{TREE_BRIER / 4:.4f}. On the usual scale the stack's 0.0125 is {4 * 0.0125:.3f}.",
        ),
        Point(
            "Averaging hides the missed cases",
            f"On two classes the stack finds 23 of 28 cases, a sensitivity of {23 / 28:.2f}. The printed 0.91 is its "
            "mean with specificity.",
        ),
    ),
)
