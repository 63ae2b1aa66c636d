"""The files that a talk can be saved as."""

from collections.abc import Callable

from ..exhibits.paper.talk import Talk


def _deck(talk: Talk) -> bytes:
    from .deck import deck_bytes

    return deck_bytes(talk)


def _report(talk: Talk) -> bytes:
    from .report import report_html

    return report_html(talk).encode()


# Imported on demand, since python-pptx and Plotly's script are slow to load.
FORMATS: dict[str, Callable[[Talk], bytes]] = {".pptx": _deck, ".html": _report}
