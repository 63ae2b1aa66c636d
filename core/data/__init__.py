"""Files, forms, open sources and simulations, turned into cohorts."""
