"""Complete measurements to the numbers that a model sees."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..clinical.values import Array
from .imputer import LogScale

# Rounding stops two values that differ in their last bit from falling on different sides of a tree's split.
DECIMALS = 5


@dataclass(frozen=True)
class Band:
    """A banded copy of a variable. Bands are closed on the left."""

    edges: tuple[float, ...]
    replaces: bool = False


class Feature(NamedTuple):
    """One number, one yes/no column, or one block of columns with a 1 at the patient's level."""

    variable: int
    width: int
    categorical: bool
    edges: Array | None = None


@dataclass(frozen=True)
class Encoder:
    """Each encoded column depends on one variable, so explanations can swap variables after encoding."""

    variables: tuple[str, ...]
    levels: Array
    clamp: Array
    # Where 99% of training values lie.
    familiar: Array
    scale: LogScale
    centre: Array
    spread: Array
    bands: Mapping[str, Band]

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        direct, blocks = [], []
        for index, (key, levels) in enumerate(zip(self.variables, self.levels, strict=True)):
            if band := self.bands.get(key):
                blocks.append(Feature(index, len(band.edges) + 1, True, np.array(band.edges)))
            if band and band.replaces:
                continue
            if levels > 2:
                blocks.append(Feature(index, levels, True, np.arange(1, levels)))
            else:
                direct.append(Feature(index, 1, levels == 2))
        return *direct, *blocks

    @cached_property
    def owners(self) -> Array:
        """The variable behind each encoded column."""
        return np.repeat([feature.variable for feature in self.features], [feature.width for feature in self.features])

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def standardise(self, matrix: Array) -> Array:
        return np.round((self.scale.forward(np.clip(matrix, *self.clamp)) - self.centre) / self.spread, DECIMALS)

    def encode(self, matrix: Array) -> Array:
        direct = self.standardise(matrix)[:, [feature.variable for feature in self.features if feature.edges is None]]
        blocks = [
            np.eye(feature.width)[np.searchsorted(feature.edges, matrix[:, feature.variable], side="right")]
            for feature in self.features
            if feature.edges is not None
        ]
        return np.hstack([direct, *blocks])
