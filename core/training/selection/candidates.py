"""What a selector is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from ...clinical.values import Array
from ..effort import Effort


@dataclass(frozen=True)
class Candidates:
    """Training rows only: complete and standardised, with one column for each variable."""

    keys: tuple[str, ...]
    x: Array
    y: Array
    categorical: Array
    seed: int
    effort: Effort

    def names(self, chosen: Array) -> tuple[str, ...]:
        return tuple(pd.Index(self.keys)[chosen])


@dataclass(frozen=True)
class Selection:
    variables: tuple[str, ...]
    # How the choice was made, for the paper's selection figures.
    tables: Mapping[str, pd.DataFrame]


Selector = Callable[[Candidates], Selection]
