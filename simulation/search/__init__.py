"""Choosing the next timing to try, and what the trials show."""
