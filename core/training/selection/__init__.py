"""The papers' ways of choosing predictors."""
