"""The errors that are shown to users as they stand, with no traceback."""

from typing import NamedTuple


class Remedy(NamedTuple):
    """Something that the user could say to settle an error. Each interface has its own way to say it."""

    about: str
    example: str | bool


class RiskdeskError(Exception):
    """A problem that the user can put right. The message names the cause."""


class InputError(RiskdeskError):
    """A file, value or option that cannot be used."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


class BundleError(RiskdeskError):
    """A bundle that is missing, damaged or from another format version."""
