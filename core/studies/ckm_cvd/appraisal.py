"""Chen, Lin and Zhang, appraised from their text."""

from ...exhibits.paper.appraisal import Appraisal, Point
from ...stats.thresholds import Confusion

PEOPLE, EVENTS, BRIER, MEAN_OUTPUT = 6049, 1373, 0.242, 0.54
RATE = EVENTS / PEOPLE
NO_SKILL = RATE * (1 - RATE)
PPV = float(Confusion.expected(0.670, 0.608, RATE).ppv)
REMNANT_MG_DL = 132.3 / 5

APPRAISAL = Appraisal(
    question="Can routine measurements predict new cardiovascular disease across CKM stages 0 to 3?",
    population="6,049 Chinese adults aged 45 or over in CHARLS, without CVD in 2011 and followed to 2018.",
    design="A 70:30 split, Boruta and recursive elimination to 11 predictors, then five class-weighted models for each "
    "group of stages.",
    headline="A random forest had a test AUC of 0.704, against 0.604 for logistic regression.",
    cohort="CHARLS, China",
    people=PEOPLE,
    events=EVENTS,
    training_rows=round(0.7 * PEOPLE),
    candidates=42,
    published={
        "forest": "AUC 0.704 (0.673 to 0.734); Brier 0.242",
        "logistic": "AUC 0.604; Brier 0.264",
        "lightgbm": "AUC 0.669 (0.638 to 0.700)",
    },
    auc=0.704,
    auc_note="the paper's own",
    strengths=(
        "It splits the data first, and keeps imputation inside the folds.",
        "It compares included with excluded people, using standardised differences.",
        "It reports calibration and paired tests, and calls its own discrimination moderate.",
        "It warns that correlated features share their SHAP credit.",
    ),
    points=(
        Point(
            "The probabilities score worse than no model",
            f"The forest's Brier score is {BRIER}. Giving everyone the event rate, {RATE:.1%}, scores {NO_SKILL:.3f}; "
            "lower is better.",
        ),
        Point(
            "The predicted risks are too high",
            f"The SHAP base value, the model's mean output, is {MEAN_OUTPUT}: {MEAN_OUTPUT / RATE:.1f} times the "
            "event rate. Class weights do this unless the output is recalibrated.",
        ),
        Point(
            "Most positive calls are wrong",
            f"A sensitivity of 67.0% and a specificity of 60.8% give a PPV of {PPV:.0%} at this event rate.",
        ),
        Point(
            "Remnant cholesterol has the wrong unit",
            f"Mean triglycerides of 132.3 mg/dL imply about {REMNANT_MG_DL:.0f} mg/dL, or "
            f"{REMNANT_MG_DL * 0.02586:.2f} mmol/L. Table 1 prints 0.7 as mg/dL.",
        ),
        Point(
            "BMI holds entry errors",
            "Its SD among cases is 15.4 kg/m², larger than the SD of waist in centimetres (13.2). Winsorising hides "
            "such errors without correcting them.",
        ),
        Point(
            "The established score is not compared",
            "Framingham risk was computed for staging, but the models were set only against each other.",
        ),
    ),
)
