"""What every model offers, whether it was fitted here or published as an equation."""

from typing import Protocol

from ..clinical.values import Array


class Model(Protocol):
    @property
    def variables(self) -> tuple[str, ...]:
        """The columns of every matrix that it takes, in canonical units, with NaN for unknown."""

    @property
    def background(self) -> Array:
        """Invented patients, from whom an explanation starts."""

    @property
    def orders(self) -> Array:
        """For each background patient and walk, the variable that an explanation swaps in at each step."""

    @property
    def owners(self) -> Array:
        """The variable behind each encoded column."""

    def probabilities(self, matrix: Array) -> Array:
        """One row for each patient and one column for each level."""

    def draws(self, matrix: Array) -> Array:
        """Equally likely ways to fill in each patient's unknowns, by patient, way and variable."""

    def encode(self, complete: Array) -> Array:
        """The numbers that `predict` takes."""

    def predict(self, encoded: Array) -> Array:
        """The probabilities for complete patients."""
