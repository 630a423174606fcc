"""From a draft and a transcript to scored segments. Start at `align.py`."""
