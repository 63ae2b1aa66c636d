"""The calculator, and what is done with it: one patient, lists, validation and saved work."""
