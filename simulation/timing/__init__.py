"""δ, the offset from one turn's end to the next one's start: measured, fitted and tilted."""

from pathlib import Path

DEFAULT_PROFILE = "default"
SHIPPED = Path(__file__).with_name("default_profile.json")
