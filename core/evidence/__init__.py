"""Outcomes beside predictions."""
