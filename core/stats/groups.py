"""Comparing one variable between two groups of people."""

import numpy as np

from .intervals import Array, ratio

# Above this, a standardised difference is commonly taken to matter.
NOTABLE_DIFFERENCE = 0.10


def standardised_difference(means: tuple[float, float], variances: tuple[float, float]) -> float:
    return float(ratio(means[1] - means[0], np.sqrt(sum(variances) / 2)))


def difference_p(first: Array, second: Array, categorical: bool, skewed: bool) -> tuple[str, float]:
    """The test's name and p-value: chi-square (Fisher's if a 2x2 table expects under 5), Wilcoxon or Student's t."""
    from scipy import stats  # slow to import, and needed only in training

    if not categorical:
        if skewed:
            return "Wilcoxon", float(stats.mannwhitneyu(first, second).pvalue)
        return "t", float(stats.ttest_ind(first, second).pvalue)
    table = np.array([[np.sum(group == level) for level in np.union1d(first, second)] for group in (first, second)])
    result = stats.chi2_contingency(table, correction=False)
    if table.shape == (2, 2) and result.expected_freq.min() < 5:
        return "Fisher", float(stats.fisher_exact(table).pvalue)
    return "chi-square", float(result.pvalue)


def bin_means(values: Array, smallest: int = 5, most: int = 100) -> Array:
    """Each value replaced by the mean of a bin of at least `smallest` people. Equal values share a bin."""
    distinct, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    size = max(smallest, len(values) // most)
    bins, current, filled = np.empty(len(distinct), dtype=int), 0, 0
    for index, count in enumerate(counts):
        bins[index], filled = current, filled + count
        if filled >= size:
            current, filled = current + 1, 0
    if filled:
        bins[bins == current] = max(current - 1, 0)
    member = bins[position]
    return (np.bincount(member, values) / np.bincount(member))[member]
