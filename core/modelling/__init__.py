"""Preprocessing, selectors and learners."""
