import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from riskdesk.core.model.encoder import Feature
from riskdesk.core.model.scorers import to_probabilities
from riskdesk.core.training import learners
from riskdesk.core.training.effort import Effort

pytestmark = pytest.mark.deep

FEATURES = (*(Feature(n, 1, False) for n in range(5)), Feature(5, 1, True), Feature(6, 3, True, np.array([1, 2])))


def toy(rows, seed=0):
    """An outcome with a product term, which logistic regression cannot learn."""
    random = np.random.default_rng(seed)
    numbers = random.standard_normal((rows, 5))
    x = np.column_stack([numbers, random.integers(2, size=rows), np.eye(3)[random.integers(3, size=rows)]])
    log_odds = 2 * numbers[:, 0] * numbers[:, 1] + numbers[:, 2]
    return x.astype(np.float32), (random.random(rows) < 1 / (1 + np.exp(-log_odds))) * 1


def fitted(learner, rows, **setting):
    return learner.build(learners.Context(0, FEATURES, Effort()), setting).fit(*toy(rows))


def test_amformer_clearly_beats_logistic_regression_on_a_product():
    x, y = toy(2000, seed=1)
    network, plain = fitted(learners.AMFORMER, 3000, size="small", epochs=40), LogisticRegression().fit(*toy(3000))
    assert roc_auc_score(y, network.predict_proba(x)[:, 1]) > roc_auc_score(y, plain.predict_proba(x)[:, 1]) + 0.08


@pytest.mark.parametrize(
    "learner, setting",
    [(learners.AMFORMER, {"size": "small"}), (learners.TABNET, {"patience": 30, "learning_rate": 0.001, "steps": 3})],
)
def test_a_patient_scores_the_same_alone_in_a_batch_and_through_onnx(learner, setting):
    network, x = fitted(learner, 600, epochs=3, **setting), toy(700, seed=1)[0]
    x[0, :5] = 40  # an outlier must not move anyone else
    together, served = network.predict_proba(x), learner.serve(network)
    assert together[1:].std(axis=0).min() > 1e-3
    assert np.vstack([network.predict_proba(x[[row]]) for row in range(5)]) == pytest.approx(together[:5], abs=1e-5)
    assert to_probabilities(served.log_odds(x)) == pytest.approx(together, abs=1e-4)
    assert to_probabilities(served.log_odds(x[[3]])) == pytest.approx(together[[3]], abs=1e-4)


@pytest.mark.parametrize("size", ["small", "paper"])
def test_a_training_step_reaches_every_parameter(size):
    import torch

    from riskdesk.core.training.learners.nets.amformer import SIZES, Amformer

    torch.manual_seed(0)
    network, (x, y) = Amformer(FEATURES, SIZES[size]), map(torch.as_tensor, toy(16))
    before = [parameter.detach().clone() for parameter in network.parameters()]
    torch.nn.functional.binary_cross_entropy_with_logits(network(x)[:, 0], y.float()).backward()
    torch.optim.Adam(network.parameters(), lr=0.001).step()
    assert [name for name, parameter in network.named_parameters() if not parameter.grad.abs().sum() > 0] == []
    assert all(not torch.equal(old, new) for old, new in zip(before, network.parameters(), strict=True))
    assert size == "small" or 6.5e6 < sum(parameter.numel() for parameter in network.parameters()) < 7.5e6
