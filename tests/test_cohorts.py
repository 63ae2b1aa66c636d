"""The open cohorts, and the committed bundles against them."""

import functools
import hashlib
import http.server
import threading

import numpy as np
import pytest

from riskdesk.core import api
from riskdesk.core.cohorts.sources import Sources
from riskdesk.core.errors import InputError
from riskdesk.core.evidence.evaluation import evidence_of
from riskdesk.core.studies import all_studies, protocol_of
from riskdesk.core.training.design import Method, design
from riskdesk.core.training.effort import Effort
from riskdesk.core.training.engine import held_out_rows
from riskdesk.core.training.fitting import fit_for_serving
from riskdesk.core.training.protocol import Sample
from tests.support import COHORTS, bundle_holds_a_row, every_model

# People in each outcome level, from an independent build of each cohort.
COUNTS = {
    ("ckm-cvd", "nhanes"): (9339, 514),
    ("sarcopenia-cvd", "nhanes"): (1410, 191),
    ("sarcopenia-severity", "nhanes"): (807, 982, 135, 128),
    ("sarcopenia-severity", "bilbao"): (209, 910, 78, 56),
    ("low-peak-vo2", "cleveland"): (833, 402),
    ("hypertension", "framingham"): (2278, 356),
}


@functools.cache
def built(study, cohort, folder):
    return protocol_of(all_studies()[study]).plans[cohort].build(Sources(folder))


@pytest.mark.cohorts
@pytest.mark.parametrize("study, cohort", COUNTS)
def test_counts(study, cohort, sources_folder):
    found = built(study, cohort, sources_folder)
    assert np.bincount(found.outcome).tolist() == pytest.approx(COUNTS[study, cohort], abs=2)
    assert found.flow[0][1] - sum(count for _, count in found.flow[1:]) == found.values.rows


@pytest.mark.cohorts
def test_leaked_laboratory_values_are_gone(sources_folder):
    values = built("low-peak-vo2", "cleveland", sources_folder).values
    for key in ("bun", "sodium", "hemoglobin", "glucose"):
        assert np.nanmax(np.abs(values[key] - values[key].round(2))) < 1e-9
    assert not (values.known("creatinine_clearance") & ~values.known("bun")).any()
    assert "peak_vo2" not in values and "peak_rer" not in values


@pytest.mark.cohorts
@pytest.mark.parametrize("study, cohort", COHORTS)
def test_a_committed_bundle_matches_the_code_and_holds_no_row(study, cohort, sources_folder):
    data, calculator, protocol = (
        built(study, cohort, sources_folder),
        api.model(study, cohort),
        protocol_of(all_studies()[study]),
    )
    assert calculator.bundle.manifest.data_hash == data.digest()
    assert not bundle_holds_a_row(calculator.bundle, data.values)

    held_out, variables = held_out_rows(data.outcome, protocol), tuple(calculator.record.variables)
    matrix = data.values.matrix(variables)[held_out]
    for served in every_model(study, cohort, calculator.arm):
        risks = served.risk(served.predictor.probabilities(matrix))
        assert np.sort(risks) == pytest.approx(np.sort(evidence_of(served).risk), abs=1e-5), served.model

    method = Method(protocol, protocol.plans[cohort].arms[0], Effort(), protocol.seed, protocol.folds)
    made = design(method, Sample(data.values, data.outcome).take(~held_out), variables)
    refitted = fit_for_serving(
        method, made, next(learner for learner in protocol.learners if learner.key == "logistic")
    )
    expected = calculator.bundle.predictor(calculator.arm, "logistic").probabilities(matrix)
    assert refitted.probabilities(made.whole.encode(Sample(data.values, data.outcome).take(held_out))) == pytest.approx(
        expected, abs=2e-3
    )


@pytest.fixture
def served_file(tmp_path):
    (tmp_path / "table.csv").write_bytes(b"a,b\n1,2\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/table.csv", hashlib.sha256(b"a,b\n1,2\n").hexdigest()
        server.shutdown()


def test_a_source_is_downloaded_once_and_checked(tmp_path, served_file):
    url, digest = served_file
    sources = Sources(
        registry={"x/table.csv": (digest, url), "x/wrong.csv": ("0" * 64, url), "x/gone.csv": (digest, url + "x")},
        cache=tmp_path / "cache",
    )
    assert sources.path("x/table.csv").read_bytes() == b"a,b\n1,2\n"
    for name in ("x/wrong.csv", "x/gone.csv"):
        with pytest.raises(InputError, match=f"Cannot fetch {name}"):
            sources.path(name)
    (tmp_path / "table.csv").unlink()
    assert sources.path("x/table.csv").exists() and sources.hashes == {"x/table.csv": digest}


def test_a_changed_file_in_a_sources_folder_is_refused(tmp_path):
    (tmp_path / "framingham").mkdir()
    (tmp_path / "framingham" / "framingham.csv").write_text("AGE\n50\n")
    with pytest.raises(InputError, match="SHA-256 differs"):
        Sources(tmp_path).path("framingham/framingham.csv")
