"""Measurements against peers and at scale. Run one with `python -m benchmarks.NAME`."""
