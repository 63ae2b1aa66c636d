"""Pointing at a table's columns by name."""

from ..clinical.variable import plain
from ..errors import InputError
from .table import Table


def find_column(table: Table, label: object) -> str:
    """Case and punctuation need not match. A data frame's label need not be text."""
    name = str(label)
    found = [other for other, heading in table.by_name.items() if plain(name) in (plain(other), plain(heading.header))]
    if len(found) > 1 and name in found and [heading.header for heading in table.headings].count(name) <= 1:
        return name
    if len(found) == 1 or (found and all(table.column(other).equals(table.column(found[0])) for other in found)):
        return found[0]
    if found:
        raise InputError(f'Several columns are called "{name}". Rename one of them.')
    raise InputError(f'There is no column "{name}". The columns are: {", ".join(table.names[:40])}.')


def column_meant(table: Table, label: object) -> str:
    """As `find_column`, but the first of several that share a header can be named by it."""
    return str(label) if str(label) in table.by_name else find_column(table, label)


def columns_called(table: Table, *names: str) -> list[str]:
    wanted = set(map(plain, names))
    return [name for name, heading in table.by_name.items() if plain(heading.header.partition("(")[0]) in wanted]
