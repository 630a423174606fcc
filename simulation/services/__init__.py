"""Timing, simulation and studies, on the database."""
