"""An arm that predicts the parts from which a rule makes the outcome, and not the outcome itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..clinical.values import Array, Values
from ..model.scorers import Linear, Parts, to_probabilities
from .balance import UNBALANCED
from .learners import Context, Hyperparameters, Learner
from .learners.signed import SignedLogistic
from .protocol import Arm, Protocol, Sample


class _Chain:
    """A logistic regression for each part after the first. A part that is "yes" may only make the next likelier."""

    def __init__(self, given: int, directions: Array, levels: Array, C: float) -> None:
        self.given, self.directions, self.levels, self.C = given, directions, levels, C

    def fit(self, x: Array, answers: Array) -> "_Chain":
        count, others = answers.shape[1], np.arange(x.shape[1]) != self.given
        weights, intercept, carried = np.zeros((x.shape[1], count)), np.zeros(count), np.zeros((count, count))
        weights[self.given, 0] = 1
        for part in range(1, count):
            fitted = SignedLogistic(np.r_[self.directions[others], np.ones(part)], self.C).fit(
                np.hstack([x[:, others], answers[:, :part]]), answers[:, part]
            )
            weights[others, part], carried[:part, part] = np.split(fitted.coef_[0], [others.sum()])
            intercept[part] = fitted.intercept_[0]
        self.served = Parts(Linear(weights, intercept), carried, self.levels)
        return self

    def predict_proba(self, x: Array) -> Array:
        return to_probabilities(self.served.log_odds(x))


@dataclass(frozen=True, kw_only=True)
class PartsArm(Arm):
    # The yes/no input that is the first part.
    given: str
    # One column for each part, known for everyone in the cohort.
    parts: Callable[[Values], Array]
    # The level, from such columns.
    rule: Callable[[Array], Array]
    part_count: int

    def _build(self, context: Context, chosen: Hyperparameters) -> _Chain:
        assert context.directions is not None
        levels = self.rule(np.array(list(product((0.0, 1.0), repeat=self.part_count))))
        return _Chain(context.columns.index(self.given), context.directions, levels, **chosen)

    def adapted(self, protocol: Protocol) -> Protocol:
        learner = Learner("logistic", "Logistic regression", self._build, lambda chain: chain.served)
        return replace(protocol, learners=(learner.tuned(C=(1.0, 0.1, 10.0)),), stack=(), balance=UNBALANCED)

    def targets(self, sample: Sample) -> Array:
        return self.parts(sample.values)
