"""Bundles, and scoring and explaining with them."""
