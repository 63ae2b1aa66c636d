"""The one engine: a study and a cohort in, a bundle out."""
