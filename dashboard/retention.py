"""Freeing what a visitor leaves behind. Streamlit on its own does so only when other visitors come and go."""

import asyncio
import gc
import time
from collections.abc import Coroutine
from contextvars import Context

import streamlit as st
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeState
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

_POLL_SECONDS = 1
# A session can be closed only while Streamlit still lists it, so it goes before its time to live is up.
_SHARE_OF_TIME_TO_LIVE = 0.75


def _server_loop() -> asyncio.AbstractEventLoop | None:
    """None when pages are run without a server."""
    if not (Runtime.exists() and isinstance(Runtime.instance().state, RuntimeState)):
        return None
    stopped = Runtime.instance().stopped
    assert isinstance(stopped, asyncio.Future)
    return stopped.get_loop()


def _session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


async def _close_when_left(session_id: str, patience: float) -> None:
    runtime, last_seen = Runtime.instance(), time.monotonic()
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if runtime.is_active_session(session_id):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen >= patience:
            break
    runtime.close_session(session_id)
    await _serve_nobody(runtime)
    await _collect()


class _Nobody:
    client_context = None

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        """There is no browser to send it to."""


async def _serve_nobody(runtime: Runtime) -> None:
    """Streamlit's main loop holds the last session that it served, and its messages, until it serves another."""
    empty = runtime.connect_session(_Nobody(), {})
    runtime.handle_backmsg(empty, BackMsg(app_heartbeat=True))
    await asyncio.sleep(_POLL_SECONDS)
    runtime.close_session(empty)


async def _collect() -> None:
    """Tables and sessions are caught in reference cycles, which an idle server would never look for."""
    await asyncio.sleep(_POLL_SECONDS)
    gc.collect()


def _start(job: Coroutine[None, None, None]) -> None:
    if loop := _server_loop():
        # In an empty context, since the script's own would keep its session alive.
        loop.call_soon_threadsafe(loop.create_task, job, context=Context())
    else:
        job.close()


def end_session_when_left() -> None:
    if not st.session_state.get("watched"):
        st.session_state["watched"] = True
        _start(_close_when_left(_session_id(), _SHARE_OF_TIME_TO_LIVE * st.get_option("server.disconnectedSessionTTL")))


def free_soon() -> None:
    _start(_collect())


def take_upload(key: str) -> tuple[str, bytes] | None:
    """The name and content of the file in an upload box. Streamlit's own copy is deleted."""
    file = st.session_state[key]
    if not isinstance(file, UploadedFile):
        return None
    if _server_loop():
        uploads = Runtime.instance().uploaded_file_mgr
        assert isinstance(uploads, MemoryUploadedFileManager)
        uploads.remove_file(_session_id(), file.file_id)
    return file.name, file.getvalue()
