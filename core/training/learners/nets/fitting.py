"""What the networks share: a stopping set, prediction and export. And AMFormer's training loop."""

import copy
import io
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.model_selection import train_test_split
from torch import Tensor, nn

from ....clinical.values import Array
from ....model.encoder import Feature
from .amformer import Amformer, Size

BATCH = 128
_LEARNING_RATE = 0.001
_PATIENCE = 6


def with_stopping_set(x: Array, y: Array, seed: int) -> list[Array]:
    """Fitting and stopping x, then y: 15% of the training rows decide when to stop."""
    torch.set_num_threads(1)
    return train_test_split(x.astype(np.float32), y, test_size=0.15, stratify=y, random_state=seed)


class Network:
    """A fitted module that maps encoded rows to the probability of each level."""

    module: nn.Module
    columns: int

    def predict_proba(self, x: Array) -> Array:
        with torch.no_grad():
            return self.module.eval()(torch.as_tensor(x, dtype=torch.float32)).numpy()

    def to_onnx(self) -> bytes:
        file = io.BytesIO()
        with warnings.catch_warnings():
            # Tracing warns of what it might get wrong. Training compares every export with its source instead.
            warnings.simplefilter("ignore")
            torch.onnx.export(
                self.module.eval(),
                (torch.zeros(3, self.columns),),
                file,  # type: ignore[arg-type]
                input_names=["x"],
                output_names=["probabilities"],
                dynamic_axes={"x": {0: "rows"}, "probabilities": {0: "rows"}},
                dynamo=False,  # the newer exporter fails on TabNet
            )
        return file.getvalue()


class _BothLevels(nn.Module):
    def forward(self, logit: Tensor) -> Tensor:
        return torch.cat([torch.zeros_like(logit), logit], dim=1).softmax(dim=1)


class AmformerClassifier(Network):
    def __init__(self, features: Sequence[Feature], size: Size, seed: int, epochs: int) -> None:
        self.features, self.size, self.seed, self.epochs = features, size, seed, epochs

    def fit(self, x: Array, y: Array) -> "AmformerClassifier":
        x_fit, x_stop, y_fit, y_stop = (torch.as_tensor(part).float() for part in with_stopping_set(x, y, self.seed))
        torch.manual_seed(self.seed)
        network, loss = Amformer(self.features, self.size), nn.BCEWithLogitsLoss()
        optimiser = torch.optim.Adam(network.parameters(), lr=_LEARNING_RATE, fused=True)
        best, best_epoch, best_state = np.inf, 0, network.state_dict()
        for epoch in range(self.epochs):
            network.train()
            for rows in torch.randperm(len(x_fit)).split(BATCH):
                optimiser.zero_grad()
                loss(network(x_fit[rows])[:, 0], y_fit[rows]).backward()
                optimiser.step()
            with torch.no_grad():
                stopping = float(loss(network.eval()(x_stop)[:, 0], y_stop))
            if stopping < best:
                best, best_epoch, best_state = stopping, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= _PATIENCE:
                break
        network.load_state_dict(best_state)
        self.module, self.columns = nn.Sequential(network, _BothLevels()), x.shape[1]
        return self
