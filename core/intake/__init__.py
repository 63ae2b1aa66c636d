"""A file or a form, read into a cohort."""
