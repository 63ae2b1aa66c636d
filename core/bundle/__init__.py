"""Trained models and their grouped evidence, on disk."""
