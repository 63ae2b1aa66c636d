"""Exhibits about one patient."""
