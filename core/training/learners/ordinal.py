"""The proportional-odds model, behind scikit-learn's estimator contract."""

import warnings

import numpy as np

from ...clinical.values import Array
from ...model.scorers import CumulativeLink


class Ordinal:
    def fit(self, x: Array, y: Array) -> "Ordinal":
        from statsmodels.miscmodels.ordinal_model import OrderedModel
        from statsmodels.tools.sm_exceptions import ConvergenceWarning

        self.model = OrderedModel(y, x, distr="logit", hasconst=False)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # predictors that define the label separate it
            self.parameters = self.model.fit(method="lbfgs", maxiter=300, disp=False, skip_hessian=True).params
        return self

    def predict_proba(self, x: Array) -> Array:
        return np.asarray(self.model.predict(self.parameters, exog=x))

    def link(self) -> CumulativeLink:
        cuts = self.model.transform_threshold_params(self.parameters)[1:-1]
        return CumulativeLink(self.parameters[: -len(cuts)], cuts)
