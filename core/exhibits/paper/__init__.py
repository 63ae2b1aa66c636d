"""Exhibits about a paper, and the talk."""
