"""Format 1's models, which joblib pickled. Nothing that the file names is imported or called."""

import io
import lzma
import math
import pickle
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ...errors import BundleError
from ...model.encoder import Band, Encoder
from ...model.fitted import FittedModel
from ...model.imputer import Imputer, LogScale, level_shares
from ...model.scorers import CumulativeLink, Graph, KernelMap, Linear, Stacked

_ARRAY = "joblib.numpy_pickle.NumpyArrayWrapper"


class _Inert:
    """Stands in for whatever the file names, and only remembers what it was given."""

    name: str
    array: np.ndarray

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _number_type(described: _Inert) -> np.dtype:
    kind = np.dtype(str(described.arguments[0])).newbyteorder(described.state[1])
    if kind.kind not in "biuf":
        raise BundleError("its models hold an array of something other than numbers")
    return kind


def _model(imputer: dict[str, Any], background: np.ndarray, shift: None, **rest: Any) -> FittedModel:
    # Format 1 kept only the commonest level. The invented patients have the cohort's shares, roughly.
    shares = level_shares(background, imputer["levels"])
    return FittedModel(imputer=Imputer(**imputer, shares=shares), background=background, **rest)


_MADE_FROM_FIELDS: dict[str, Callable[..., Any]] = {
    "riskdesk.core.serving.predictor.Predictor": _model,
    "riskdesk.core.modelling.imputer.Imputer": dict,
    "riskdesk.core.modelling.imputer.LogScale": LogScale,
    "riskdesk.core.modelling.encoder.Encoder": Encoder,
    "riskdesk.core.modelling.encoder.Band": Band,
    "riskdesk.core.modelling.scorers.Linear": Linear,
    "riskdesk.core.modelling.scorers.CumulativeLink": CumulativeLink,
    "riskdesk.core.modelling.scorers.KernelMap": KernelMap,
    "riskdesk.core.modelling.scorers.Graph": lambda packed: Graph.of(lzma.decompress(packed)),
    "riskdesk.core.modelling.scorers.Stacked": Stacked,
}
_SCALAR = "numpy._core.multiarray.scalar"
_KNOWN = {*_MADE_FROM_FIELDS, _ARRAY, _SCALAR, "numpy.ndarray", "numpy.dtype"}


class _Unpickler(pickle._Unpickler):
    """The one written in Python, because joblib puts each array's bytes straight after the step that describes it."""

    dispatch = pickle._Unpickler.dispatch.copy()
    stack: list[Any]

    def __init__(self, data: bytes) -> None:
        self._file = io.BytesIO(data)
        super().__init__(self._file)

    def find_class(self, module: str, name: str) -> type:
        if f"{module}.{name}" not in _KNOWN:
            raise BundleError(f"its models name {module}.{name}, which is no part of a Riskdesk model")
        return type(name, (_Inert,), {"name": f"{module}.{name}"})

    def _build(self) -> None:
        super().load_build()  # type: ignore[misc]
        if (built := self.stack[-1]).name == _ARRAY:
            kind, shape = _number_type(built.state["dtype"]), built.state["shape"]
            self._file.read(self._file.read(1)[0])  # padding
            flat = np.frombuffer(self._file.read(math.prod(shape) * kind.itemsize), kind)
            built.array = flat.reshape(shape, order=built.state["order"])

    dispatch[pickle.BUILD[0]] = _build  # type: ignore[assignment]


def _converted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _converted(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_converted, value))
    if not isinstance(value, _Inert):
        return value
    if value.name == _SCALAR:
        return np.frombuffer(value.arguments[1], _number_type(value.arguments[0])).item()
    return value.array if value.name == _ARRAY else _MADE_FROM_FIELDS[value.name](**_converted(value.state))


def read_models(data: bytes) -> dict[str, FittedModel]:
    try:
        return _converted(_Unpickler(zlib.decompress(data)).load())
    except (zlib.error, pickle.UnpicklingError, EOFError, TypeError, AttributeError, IndexError) as error:
        raise BundleError("its models are damaged") from error
