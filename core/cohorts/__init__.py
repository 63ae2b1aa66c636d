"""The open cohorts' sources, and simulation."""
