"""What stored data are declared with. A declaration both writes its JSON and checks it on reading."""

from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    Number = float
else:

    class Number(float):
        """A figure that may be undefined: NaN in memory, and null in JSON."""


class Record(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """Its fields are part of a stored format. Its class name and module are not."""
