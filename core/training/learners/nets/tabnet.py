"""TabNet from pytorch-tabnet, with Adam and a stepped schedule."""

import contextlib
import io
import warnings

import torch
from pytorch_tabnet.tab_model import TabNetClassifier
from pytorch_tabnet.tab_network import GBN
from torch import Tensor, nn

from ....clinical.values import Array
from .fitting import BATCH, Network, with_stopping_set


class _Probabilities(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor) -> Tensor:
        return self.network(x)[0].softmax(dim=1)


class TabNet(Network):
    def __init__(self, seed: int, epochs: int, patience: int, learning_rate: float, steps: int) -> None:
        self.seed, self.epochs, self.patience = seed, epochs, patience
        self.learning_rate, self.steps = learning_rate, steps

    def fit(self, x: Array, y: Array) -> "TabNet":
        x_fit, x_stop, y_fit, y_stop = with_stopping_set(x, y, self.seed)
        model = TabNetClassifier(
            n_steps=self.steps,
            optimizer_params={"lr": self.learning_rate, "fused": True},
            scheduler_fn=torch.optim.lr_scheduler.StepLR,
            scheduler_params={"step_size": 10, "gamma": 0.9},
            mask_type="sparsemax",
            seed=self.seed,
            verbose=0,
            device_name="cpu",
        )
        # It announces early stopping on standard output, which is for results.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Best weights")
            model.fit(
                x_fit,
                y_fit,
                eval_set=[(x_stop, y_stop)],
                eval_metric=["logloss"],
                max_epochs=self.epochs,
                patience=self.patience,
                batch_size=BATCH,
                virtual_batch_size=BATCH,
                drop_last=len(x_fit) > BATCH,
                compute_importance=False,
            )
        for module in model.network.modules():
            if isinstance(module, GBN):
                # Ghost batches matter only in training, and would fix the exported graph to one batch size.
                module.forward = module.bn.forward
        self.module, self.columns = _Probabilities(model.network), x.shape[1]
        return self
