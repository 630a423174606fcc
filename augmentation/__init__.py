"""Synthetic speech for an under-represented group: paraphrase, synthesise, verify, ablate."""
