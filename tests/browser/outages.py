"""A server whose connection can be cut, and which says what it still holds."""

import contextlib
import json
import os
import signal
import socket
import threading
import time

from playwright.sync_api import expect

from tests.browser.serving import dashboard

# Counts without collecting, so that what an idle server would go on holding is seen.
_CENSUS = """
import collections, gc, json, os, signal

OURS = ("riskdesk", "streamlit")

def census(*_):
    kinds = collections.Counter(map(type, gc.get_objects()))
    with open({draft!r}, "w") as file:
        json.dump({{kind.__name__: n for kind, n in kinds.items() if str(kind.__module__).startswith(OURS)}}, file)
    os.replace({draft!r}, {path!r})

signal.signal(signal.SIGUSR1, census)
"""


class Relay:
    """Passes connections on to a local port, except while it is cut."""

    def __init__(self, port):
        self.port, self.open, self.sockets = port, True, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if not self.open:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.port))
                self.sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    @staticmethod
    def _pass_on(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def cut(self):
        self.open = False
        while self.sockets:
            with contextlib.suppress(OSError), self.sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.open = True


class Census:
    def __init__(self, process, path):
        self.process, self.path = process, path

    def held(self, *classes):
        self.path.unlink(missing_ok=True)
        self.process.send_signal(signal.SIGUSR1)
        until(self.path.exists)
        counts = json.loads(self.path.read_text())
        return {name: counts[name] for name in classes if name in counts}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)


@contextlib.contextmanager
def forgetful_server(folder):
    """Gives a relay to, and a census of, a server that keeps a disconnected session for seconds and not minutes."""
    path = folder / "census.json"
    (folder / "sitecustomize.py").write_text(_CENSUS.format(path=str(path), draft=str(folder / "census.draft")))
    settings = {"PYTHONPATH": str(folder), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "6"}
    with dashboard(env=os.environ | settings) as (url, process):
        relay = Relay(int(url.rpartition(":")[2]))
        with relay.listener:
            yield relay, Census(process, path)
            relay.cut()


def connected(page, is_connected=True):
    state = expect(page.locator("[data-test-connection-state=CONNECTED]"))
    state.to_have_count(int(is_connected), timeout=90_000)
