"""Breath-by-breath exercise tests."""
