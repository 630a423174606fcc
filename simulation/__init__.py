"""Conversations with controlled timing, and the search for the timing that trains the best model."""
