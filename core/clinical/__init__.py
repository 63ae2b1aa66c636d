"""Variables, formulas, staging rules and established scores."""
