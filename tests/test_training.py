"""The engine, on simulated cohorts at quick effort."""

from dataclasses import replace

import joblib
import numpy as np
import pytest
from sklearn.impute import KNNImputer
from sklearn.svm import SVC

from riskdesk.core.bundle import bundle as bundles
from riskdesk.core.bundle.bundle import Bundle
from riskdesk.core.clinical.values import Values
from riskdesk.core.cohorts.simulate import Recipe, normal, percent, simulate
from riskdesk.core.errors import InputError
from riskdesk.core.intake.cohort import Cohort
from riskdesk.core.model.encoder import Band
from riskdesk.core.studies import all_studies, protocol_of
from riskdesk.core.training import job, learners
from riskdesk.core.training.balance import SMOTE, Rows
from riskdesk.core.training.effort import Effort
from riskdesk.core.training.engine import Training, held_out_rows
from riskdesk.core.training.finishing import default_model
from riskdesk.core.training.preparation import Preparation, by_normality, nearest_neighbours, tukey_fences
from tests.support import STUDIES, bundle_holds_a_row, holds_a_row

QUICK = Effort(quick=True)
SPREADS = {"age": (70, 5), "sbp": (120, 8), "dbp": (75, 6), "height": (165, 8), "weight": (70, 10), "bmi": (26, 3)}
SPREADS |= {
    "waist": (92, 9),
    "calf": (35, 3),
    "gait_speed": (1, 0.2),
    "lvef": (30, 6),
    "egfr": (80, 14),
    "hemoglobin": (13, 1.2),
}


def small_cohort(levels=2, seed=0):
    """Invented people with the commonest variables of every study, and a few gaps."""
    margins = {
        key: tuple(normal(mean + 0.6 * sd * level, sd) for level in range(levels))
        for key, (mean, sd) in SPREADS.items()
    }
    cohort = simulate(Recipe((260, *(90,) * (levels - 1)), margins | {"sex": (percent(50),) * levels}), seed)
    gaps = np.random.default_rng(seed).random(cohort.values.rows) < 0.1
    return replace(cohort, values=cohort.values.replace({"waist": np.where(gaps, np.nan, cohort.values["waist"])}))


def parts(key):
    """A study's own-data protocol, less the networks and the analyses, which do not change what is served."""
    study = all_studies()[key]
    protocol = protocol_of(study)
    protocol = replace(protocol, learners=tuple(learner for learner in protocol.learners if not learner.needs))
    return study, protocol, tuple(replace(arm, analyses=()) for arm in protocol.own_arms if not arm.within)


@pytest.mark.parametrize("key", STUDIES)
def test_scrambling_the_test_rows_changes_nothing_that_was_learned(key):
    study, protocol, arms = parts(key)
    cohort, other = small_cohort(len(study.levels)), small_cohort(len(study.levels), seed=1)
    held_out = held_out_rows(cohort.outcome, protocol)
    scrambled = Cohort(
        Values(
            {
                name: np.where(held_out, other.values[name] * (1 if name == "sex" else 1.1), cohort.values[name])
                for name in cohort.values
            }
        ),
        outcome=np.where(held_out, other.outcome, cohort.outcome),
    )
    first, second = (Training(study, protocol, one, held_out, QUICK).run("test", arms) for one in (cohort, scrambled))
    assert joblib.hash(first.predictors) == joblib.hash(second.predictors)
    for arm, record in first.manifest.arms.items():
        assert (record.models, record.default_model) == (
            second.manifest.arms[arm].models,
            second.manifest.arms[arm].default_model,
        )

    def risks(result, role):
        table = result.tables["predictions"]
        return np.sort(table.loc[table["role"] == role, "risk_1"])

    # Thresholds are a function of the out-of-fold predictions alone.
    assert np.array_equal(risks(first, "folds"), risks(second, "folds"))
    assert not np.array_equal(risks(first, "test"), risks(second, "test"))


def train(folder, key="sarcopenia-cvd", seed=0, **options):
    study, protocol, arms = parts(key)
    job.train_bundle(
        study,
        protocol,
        small_cohort(len(study.levels), seed),
        arms[: 1 + bool(arms[0].variables_from)],
        folder,
        QUICK,
        **options,
    )
    return Bundle(folder)


@pytest.mark.parametrize("key", STUDIES)
def test_no_training_row_is_in_a_bundle(tmp_path, key):
    assert not bundle_holds_a_row(train(tmp_path, key), small_cohort(len(all_studies()[key].levels)).values)


def test_the_search_for_rows_finds_those_that_common_estimators_keep():
    cohort = small_cohort()
    rows = cohort.values.matrix(list(SPREADS)[:6])
    assert holds_a_row(SVC().fit(rows, cohort.outcome), rows) and holds_a_row({"imputer": KNNImputer().fit(rows)}, rows)


def test_results_do_not_depend_on_the_number_of_workers(tmp_path):
    alone = train(tmp_path / "a" / "own", "ckm-cvd")
    with joblib.parallel_config(n_jobs=2):
        together = train(tmp_path / "b" / "own", "ckm-cvd")
    assert alone.manifest.arms == together.manifest.arms
    assert alone.table("predictions").equals(together.table("predictions"))


def test_an_interrupted_run_leaves_the_old_bundle_and_then_resumes(tmp_path):
    before = train(tmp_path).manifest

    def interrupt(stage, done, total):
        if "explanations" in stage and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, seed=1, progress=interrupt)
    assert Bundle(tmp_path).manifest == before and Bundle(tmp_path).predictor("paper", "logistic")
    first_reports = {}
    resumed = train(tmp_path, seed=1, progress=lambda stage, done, total: first_reports.setdefault(stage, done))
    assert (first_reports["paper: models"], first_reports["paper: explanations"]) == (4, 2)
    assert resumed.manifest.arms == train(tmp_path.with_name("fresh"), seed=1).manifest.arms != before.arms
    assert {path.name for path in tmp_path.iterdir()} == {
        "manifest.json",
        *(name for name, _ in resumed.manifest.files.values()),
    }


def test_a_failure_while_saving_leaves_the_old_bundle_whole(tmp_path, monkeypatch):
    before = train(tmp_path)
    table = before.table("predictions")
    monkeypatch.setattr(bundles.Manifest, "to_json", lambda self: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tmp_path, seed=1)
    assert Bundle(tmp_path).table("predictions").equals(table) and Bundle(tmp_path).predictor("paper", "svm")


def test_without_pytorch_networks_are_named_and_never_dropped_from_a_bundle(tmp_path):
    study, protocol, arms = parts("hypertension")
    simple = learners.LOGISTIC.tuned(C=[1.0])
    pretend = replace(simple, key="amformer", label="AMFormer")
    absent = replace(protocol, learners=(simple, replace(pretend, needs=("a_module_that_is_not_installed",))))
    said = []
    job.train_bundle(study, absent, small_cohort(), arms[:1], tmp_path, QUICK, say=said.append)
    assert "AMFormer" in said[0] and "[deep]" in said[0] and Bundle(tmp_path).manifest.omitted == said[:1]
    job.train_bundle(study, replace(protocol, learners=(simple, pretend)), small_cohort(), arms[:1], tmp_path, QUICK)
    with pytest.raises(InputError, match="would lose"):
        job.train_bundle(study, absent, small_cohort(), arms[:1], tmp_path, QUICK)
    assert "amformer" in Bundle(tmp_path).manifest.arms["with-bp"].models


def test_rebalanced_output_is_inflated_and_recalibration_undoes_it(tmp_path):
    table = train(tmp_path, "ckm-cvd").table("predictions").query("model == 'logistic'")
    held_out, folds = table[table["role"] == "test"], table[table["role"] == "folds"]
    assert held_out["raw_1"].mean() > held_out["risk_1"].mean() + 0.05
    assert folds["risk_1"].mean() == pytest.approx(folds["truth"].mean(), abs=1e-3)


def test_the_simplest_model_within_one_standard_error_is_the_default(tmp_path):
    record = train(tmp_path).manifest.arms["paper"].models["logistic"]
    losses = {"simple": 0.53, "middling": 0.515, "complex": 0.50}
    assert (
        default_model({key: replace(record, log_loss=loss, log_loss_error=0.02) for key, loss in losses.items()})
        == "middling"
    )


def test_clamping_rules():
    assert tukey_fences(np.array([-50, 1, 2, 3, 4, 5, 6, 7, 90.0])).tolist() == [-4, 12]
    bell = np.random.default_rng(0).normal(100, 10, 500)
    assert by_normality(bell) == pytest.approx(bell.mean() + np.array([-2, 2]) * bell.std(ddof=1))
    assert by_normality(np.exp(bell / 10)) == pytest.approx(tukey_fences(np.exp(bell / 10)))


def test_implausible_training_values_are_repaired_and_bands_close_on_the_left():
    values = small_cohort().values
    values = values.replace({"bmi": np.r_[75, values["bmi"][1:]]})
    preparation = Preparation(
        nearest_neighbours, plausible={"bmi": (10, 50)}, bands={"bmi": Band((24, 28), replaces=True)}
    )
    _, encoder, matrix = preparation.fit(values, ["bmi", "weight"], seed=0)
    assert 15 < matrix[0, 0] < 40
    assert encoder.encode(np.array([[23.9, 70], [24, 70], [28, 70]]))[:, 1:].tolist() == np.eye(3).tolist()


def test_smote_balances_without_fractions_of_a_sex():
    cohort = small_cohort()
    _, encoder, matrix = Preparation(nearest_neighbours).fit(cohort.values, ["sex", "age", "bmi"], seed=0)
    rows = SMOTE.apply(Rows(encoder.encode(matrix), cohort.outcome), encoder, 0)
    assert np.bincount(rows.y).tolist() == [260, 260] and set(rows.x[:, 0]) == {0, 1}


def test_an_unknown_input_takes_its_conditional_mean():
    recipe = Recipe((20_000,), {"sbp": (normal(130, 15),), "dbp": (normal(80, 10),)}, {("sbp", "dbp"): 0.7})
    imputer = Preparation(nearest_neighbours).fit(simulate(recipe, 0).values, ["sbp", "dbp"], seed=0)[0]
    assert imputer.complete(np.array([[160, np.nan]]))[0] == pytest.approx([160, 80 + 0.7 * 10 * 2], abs=0.4)


def test_the_simulated_tables_keep_the_papers_figures_and_corrections():
    ckm, failure, pressure = (
        protocol_of(all_studies()[key]).plans["simulated"].build(None)
        for key in ("ckm-cvd", "low-peak-vo2", "hypertension")
    )
    cases = ckm.values.take(ckm.outcome == 1)
    assert (cases.rows, cases["sbp"].mean(), cases["age"].mean()) == pytest.approx((1373, 134.6, 60.2), abs=1.2)
    assert (cases["bmi"].std(), 0.02586 * cases["remnant_cholesterol"].mean()) == pytest.approx((3.8, 0.7), rel=0.06)
    assert np.median(failure.values["vo2_r1"][failure.outcome == 1]) == pytest.approx(7.8, abs=0.4)
    assert np.mean(pressure.values["bmi"][pressure.outcome == 1] >= 28) == pytest.approx(0.1229, abs=0.025)
