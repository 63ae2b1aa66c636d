"""No library reports home, by any way in."""

import os
import subprocess
import sys

import pytest
from streamlit import net_util
from streamlit.web import cli
from streamlit.web.server.server_util import is_url_from_allowed_origins

from riskdesk.core import api
from riskdesk.dashboard.commands.serving import serve
from tests.support import ROOT

# Ends the process where onnxruntime would load, so that it never starts with telemetry on.
SENTRY = """
import os, sys

class Sentry:
    def find_spec(self, name, path=None, target=None):
        if name == "onnxruntime":
            os.write(1, f"setting: {os.environ.get('ORT_DISABLE_TELEMETRY')}".encode())
            os._exit(0)

sys.meta_path.insert(0, Sentry())
"""
WAYS_IN = {
    "command": "from riskdesk.dashboard.cli import main; main(['score', 'ckm-cvd', 'list.csv', '--model', 'forest'])",
    "python": "from riskdesk.core import api; api.score(api.model('ckm-cvd', model='forest'), 'list.csv')",
    "streamlit": (
        "from streamlit.testing.v1 import AppTest\n"
        f"AppTest.from_file({str(ROOT / 'dashboard' / 'app.py')!r}, default_timeout=120).run()\n"
        "import onnxruntime"
    ),
    # All that a worker on another machine does is to unpickle its job.
    "worker": "import pickle; pickle.loads(b'criskdesk.core.model.scorers\\nGraph\\n.'); import onnxruntime",
    "tests": f"import sys; sys.path.append({str(ROOT)!r}); import tests.conftest, onnxruntime",
}


@pytest.mark.parametrize("way, inherited", [*((way, None) for way in WAYS_IN), ("python", "0")])
def test_telemetry_is_off_before_onnxruntime_loads(tmp_path, way, inherited):
    api.template("ckm-cvd", example=True).to_csv(tmp_path / "list.csv", index=False)
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    if inherited:
        environment["ORT_DISABLE_TELEMETRY"] = inherited
    done = subprocess.run(
        [sys.executable, "-c", SENTRY + WAYS_IN[way]], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout == "setting: 1", done.stderr


def test_another_sites_page_is_refused_without_asking_for_this_computers_address(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("external address"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(cli, "main", lambda *arguments, **options: None)
    serve()
    assert not is_url_from_allowed_origins("https://elsewhere.invalid") and not asked
