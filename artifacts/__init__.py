"""The bundled models: one folder for each study and cohort."""
