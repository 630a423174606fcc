"""Voxloom: training data for speech recognisers."""
