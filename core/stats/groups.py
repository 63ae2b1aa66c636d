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
        # From summaries, because scipy warns of a group whose values are all alike.
        summaries = (part for group in (first, second) for part in (group.mean(), group.std(ddof=1), len(group)))
        return "t", float(stats.ttest_ind_from_stats(*summaries).pvalue)
    table = np.array([[np.sum(group == level) for level in np.union1d(first, second)] for group in (first, second)])
    result = stats.chi2_contingency(table, correction=False)
    if table.shape == (2, 2) and result.expected_freq.min() < 5:
        return "Fisher", float(stats.fisher_exact(table).pvalue)
    return "chi-square", float(result.pvalue)
