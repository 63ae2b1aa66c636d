"""Exhibits about a model's people and performance."""
