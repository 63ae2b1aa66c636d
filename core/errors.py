"""The errors that are shown to users as they stand, with no traceback."""


class RiskdeskError(Exception):
    """A problem that the user can put right. The message names the cause."""


class InputError(RiskdeskError):
    """A file, value or option that cannot be used."""


class BundleError(RiskdeskError):
    """A bundle that is missing, damaged or from another format version."""
