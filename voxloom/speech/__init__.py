"""Audio, text, cuts and recognisers: the public Python API. Nothing here knows Django."""

import os

# Dependencies read these when they are imported, and every route to them passes through here.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["PYANNOTE_METRICS_ENABLED"] = "0"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
