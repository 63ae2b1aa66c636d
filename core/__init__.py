"""Everything but the user interface."""

import os

# onnxruntime reads this once, as it loads, and otherwise reports to Microsoft. Every way in imports this package
# first, and so does a training worker on another machine.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
