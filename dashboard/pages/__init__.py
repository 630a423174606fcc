"""Each module fills one page."""
