"""The serve command."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Option

from riskdesk.core.errors import InputError
from riskdesk.dashboard.commands import options as o


def serve(
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    bundles: o.Bundles = None,
) -> None:
    """Open the dashboard, for this computer only."""
    if bundles:
        from riskdesk.core.bundle.store import EXTRA_BUNDLES

        if not any(bundles.glob("*/*/manifest.json")):
            raise InputError(f"{bundles} holds no bundles. Name the folder that was given to `riskdesk train --out`.")
        os.environ[EXTRA_BUNDLES] = str(bundles.resolve())
    from streamlit import net_util
    from streamlit.web import cli

    # Before refusing a page from another site, Streamlit asks Amazon for this computer's address. No option stops it.
    net_util.get_external_ip = cache(lambda: None)
    flags = [*(["--server.port", str(port)] if port else []), *(["--server.headless", "true"] if no_browser else [])]
    cli.main(["run", str(Path(__file__).parents[1] / "server.py"), *flags], prog_name="streamlit")
