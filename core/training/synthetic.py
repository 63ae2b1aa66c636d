"""Invented patients that resemble a cohort, for wherever a method would otherwise keep real ones."""

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from ..clinical.values import Array
from ..stats.disclosure import inner_range

_JITTER = 0.01
_TAIL = 0.001


def copula_draws(matrix: Array, categorical: Array, count: int, seed: int) -> Array:
    """Draws with the cohort's margins and rank correlations. Jitter keeps a number from being anyone's own."""
    random = np.random.default_rng(seed)
    scores = ndtri(rankdata(matrix, axis=0) / (len(matrix) + 1))
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    correlation = scores.T @ scores / len(scores) * 0.999
    np.fill_diagonal(correlation, 1)
    ranks = ndtr(random.standard_normal((count, matrix.shape[1])) @ np.linalg.cholesky(correlation).T)
    columns = []
    for column, rank, is_category in zip(matrix.T, ranks.clip(_TAIL, 1 - _TAIL).T, categorical, strict=True):
        # A draw from the far tail would be close to one outlier's value.
        column = column if is_category else column.clip(*inner_range(column))
        drawn = np.quantile(column, rank, method="inverted_cdf" if is_category else "linear")
        noise = 0 if is_category else _JITTER * random.standard_normal(count) * np.minimum(column.std(), np.abs(drawn))
        columns.append(drawn + noise)
    return np.column_stack(columns)


def representative_rows(probabilities: Array, features: Array, risks: Array, target: Array, size: int) -> Array:
    """Positions of `size` draws: one near the mean of each slice of the cohort's risks.

    Among the draws nearest each slice, those are taken that bring the mean probabilities to `target` and the mean
    standardised features to zero.
    """
    # Repeated so that the slices are equal: slices of three and of four people would bias the mean.
    slices = np.repeat(np.sort(risks), size).reshape(size, -1).mean(axis=1)
    drawn_risks = probabilities @ np.arange(probabilities.shape[1])
    # A point of probability weighs as much as a third of a standard deviation.
    traits = np.hstack([(probabilities - target) * 30, features])
    nearest = [np.argsort(np.abs(drawn_risks - risk))[: len(traits) // size // 2] for risk in slices]
    chosen = np.array([options[0] for options in nearest])
    for _ in range(4):
        for position, options in enumerate(nearest):
            others = traits[chosen].sum(axis=0) - traits[chosen[position]]
            chosen[position] = options[((others + traits[options]) ** 2).sum(axis=1).argmin()]
    return chosen
