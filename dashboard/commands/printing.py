"""Results to standard output, which may be a full disk or a pipe whose reader has left."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from riskdesk.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    """Flushed at once, so that a failure comes before any word of success."""
    if sys.stdout is None:
        raise InputError("Cannot write to standard output: it is closed.")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # as after `| head`, which Typer ends in silence
    except OSError as error:
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def print_lines(*lines: str) -> None:
    with _standard_output() as output:
        print(*lines, sep="\n", file=output)


def print_json(result: dict[str, Any]) -> None:
    print_lines(json.dumps(result, indent=1, allow_nan=False))


def print_csv(table: "pd.DataFrame") -> None:
    from riskdesk.core.render.spreadsheet import csv_parts

    with _standard_output() as output:
        output.writelines(csv_parts(table, escape=False))


def drop_unwritable_output() -> None:
    """Python would try it again as it exits, add a second message and change the exit code."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
